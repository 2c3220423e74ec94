/* Help, manual, completion, mistakes on the command line, and behaviour on a terminal. */
#include "support/harness.h"

#define SKEW "\"$ROOT\"/examples/spark-skew"
#define ESCAPE "\33["

#define LIST_COMMANDS "lagstitch --help | sed -nE 's/^  ([a-z-]+)  .*/\\1/p'"
#define LIST_FLAGS "lagstitch %s --help | sed -nE 's/^  (-., )?(--[a-z-]+).*/\\2/p'"

/* Prints what the shell offers, a word a line, at the end of a command line. */
typedef const char *completer(const char *line);

/* Takes the first line off `rest`. */
static const char *next_line(struct lag_text *rest)
{
    struct lag_text line = lag_text_split(rest, '\n');

    return until_test_ends(lag_format("%.*s", LAG_TEXT_ARGS(line)));
}

static struct lag_text list_commands(void)
{
    const char *commands = shell_ok(LIST_COMMANDS);

    assert_contains(commands, "diagnose\n");
    return lag_text_of(commands);
}

static void expect_flags_in(const char *text, const char *command)
{
    const char *flags = shell_ok(LIST_FLAGS, command);

    assert_contains(flags, "--json\n");
    for (struct lag_text rest = lag_text_of(flags); rest.size;)
        assert_contains(text, next_line(&rest));
}

static void the_manual_is_clean_and_has_every_command_and_flag(void **state)
{
    struct result page = shell("lagstitch manual | groff -man -ww -Tascii -P-cbou -rHY=0");

    assert_int_equal(page.status, 0);
    assert_string_equal(page.err, "");
    assert_contains(page.out, "EXIT STATUS");

    for (struct lag_text rest = list_commands(); rest.size;) {
        const char *command = next_line(&rest);

        assert_contains(page.out, command);
        expect_flags_in(page.out, command);
    }
}

static const char *complete_in_bash(const char *line)
{
    return shell_ok("source completion.bash && COMP_LINE='%s' && COMP_WORDS=($COMP_LINE) && "
                    "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) && "
                    "function=$(complete -p lagstitch | sed -E 's/.*-F (\\S+).*/\\1/') && "
                    "{ $function; printf '%%s\\n' \"${COMPREPLY[@]}\"; }",
                    line);
}

static const char *complete_in_fish(const char *line)
{
    return shell_ok("HOME=$PWD XDG_CONFIG_HOME=$PWD XDG_DATA_HOME=$PWD fish --no-config -c "
                    "'source completion.fish; complete -C \"%s\"' | cut -f1",
                    line);
}

/* Zsh completes only in its line editor, so this types the line and a tab into a terminal. */
static const char *complete_in_zsh(const char *line)
{
    write_file(".zshrc", lag_text_of("autoload -U compinit && compinit -u\n"
                                     "source ./completion.zsh\n"
                                     "complete_and_quit() {\n"
                                     "    zle list-choices\n"
                                     "    BUFFER=exit\n"
                                     "    zle -R\n"
                                     "    zle accept-line\n"
                                     "}\n"
                                     "zle -N complete_and_quit\n"
                                     "bindkey '^I' complete_and_quit\n"));
    write_file("type.zsh", lag_text_of("zmodload zsh/zpty\n"
                                       "zpty editor zsh -d -i\n"
                                       "zpty -w -n editor $1$'\\t'\n"
                                       "zpty -r editor\n"
                                       "exit 0\n"));

    return shell_ok("ZDOTDIR=$PWD TERM=xterm timeout 60 zsh -f type.zsh '%s'", line);
}

static void expect_completion(const char *shell_name, completer *complete)
{
    shell_ok("lagstitch completion %s >completion.%s", shell_name, shell_name);

    for (struct lag_text rest = list_commands(); rest.size;) {
        const char *command = next_line(&rest);

        expect_flags_in(complete(until_test_ends(lag_format("lagstitch %s --", command))), command);
    }
    assert_contains(complete("lagstitch s"), "summarize");
    assert_contains(complete("lagstitch records --date-order d"), "dmy");
    assert_lacks(complete("lagstitch records --"), "--dot");
}

static void bash_completes_commands_flags_and_values(void **state)
{
    expect_completion("bash", complete_in_bash);
}

static void zsh_completes_commands_flags_and_values(void **state)
{
    expect_completion("zsh", complete_in_zsh);
}

static void fish_completes_commands_flags_and_values(void **state)
{
    expect_completion("fish", complete_in_fish);
}

static void the_version_is_the_manuals(void **state)
{
    struct lag_text version = lag_text_of(shell_ok("lagstitch --version | grep '[0-9]\\.[0-9]'"));

    assert_contains(shell_ok("lagstitch manual"), next_line(&version));
}

static void a_path_alone_means_diagnose(void **state)
{
    assert_string_equal(shell_ok("lagstitch " SKEW), shell_ok("lagstitch diagnose " SKEW));
    assert_string_equal(shell_ok("lagstitch --json " SKEW),
                        shell_ok("lagstitch diagnose " SKEW " --json"));
}

static void no_arguments_are_wrong_usage(void **state)
{
    struct result result = shell("lagstitch");

    assert_int_equal(result.status, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, "Usage");
}

static void wrong_usage_exits_with_2_and_points_the_way(void **state)
{
    static const struct {
        const char *arguments;
        const char *hint;
    } mistakes[] = {
        {"diagnos logs", "diagnose"},
        {"summarise logs", "summarize"},
        {"tempaltes logs", "templates"},
        {"diagnose --jsno logs", "--json"},
        {"objects --type logs", "--types"},
        {"records --sinse=2024-03-05 logs", "--since"},
        {"diagnose", "PATH"},
        {"show logs", "NAME"},
        {"summarize logs", "-o"},
        {"completion csh", "fish"},
        {"records logs --top", "--top"},
        {"records --top -1 logs", "-1"},
        {"records --top 99999999999999999999 logs", "--top"},
        {"records --threads 0 logs", "--threads"},
        {"records --since teatime logs", "teatime"},
        {"records --since 2024-02-30 logs", "2024-02-30"},
        {"records --since 2024-03-06 --until 2024-03-05 logs", "--until"},
        {"records --tz Atlantis logs", "+02:00"},
        {"records --where colour logs", "level"},
        {"records --date-order ydm logs", "dmy"},
        {"records --max-record lots logs", "MiB"},
        {"records --json=yes logs", "--json"},
    };

    write_file("logs/app.log", lag_text_of("2024-03-05 10:00:00,000 INFO api: opened\n"));
    for (size_t i = 0; i < LAG_COUNT_OF(mistakes); i++) {
        struct result result = shell("lagstitch %s", mistakes[i].arguments);

        if (result.status != 2)
            fail_msg("lagstitch %s: status %d", mistakes[i].arguments, result.status);
        assert_string_equal(result.out, "");
        assert_contains(result.err, mistakes[i].hint);
    }
}

/* Returns all that a terminal would be sent. */
static const char *on_terminal(const char *command)
{
    write_file("command", lag_text_of(command));
    return shell_ok("env -u NO_COLOR TERM=xterm SHELL=$BASH script -qec 'bash command' /dev/null");
}

static void colour_is_for_terminals_that_want_it(void **state)
{
    const char *without = on_terminal("NO_COLOR=1 lagstitch " SKEW " 2>/dev/null");

    assert_contains(without, "TID 170");
    assert_lacks(without, ESCAPE);
    assert_contains(on_terminal("lagstitch " SKEW " 2>/dev/null"), ESCAPE);
    assert_contains(on_terminal("NO_COLOR= lagstitch " SKEW " 2>/dev/null"), ESCAPE);
    assert_lacks(on_terminal("TERM=dumb lagstitch " SKEW " 2>/dev/null"), ESCAPE);
    assert_lacks(on_terminal("lagstitch --json " SKEW " 2>/dev/null"), ESCAPE);
    assert_lacks(on_terminal("lagstitch " SKEW " 2>/dev/null | cat"), ESCAPE);
}

/* The first write overfills the pipe, so the pause begins only once the program is reading. */
#define SLOW_READ \
    "{ cat big.log; sleep 1; cat big.log; } | lagstitch templates --threads 1 - big.log"

static void a_long_read_shows_progress_on_a_terminal_only(void **state)
{
    shell_ok("seq 40000 | sed 's/.*/2024-03-05 10:00:00,000 INFO api: order & sent/' >big.log");

    const char *screen = on_terminal(SLOW_READ " >report");

    assert_contains(screen, "\rReading");
    assert_contains(strrchr(screen, '\r'), ESCAPE "K");
    assert_lacks(strrchr(screen, '\r'), "Reading");
    assert_contains(read_file("report"), "120,000");
    assert_lacks(read_file("report"), "Reading");

    assert_lacks(on_terminal(SLOW_READ " 2>errors"), "Reading");
    assert_string_equal(read_file("errors"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_manual_is_clean_and_has_every_command_and_flag),
        IN_SCRATCH(bash_completes_commands_flags_and_values),
        IN_SCRATCH(zsh_completes_commands_flags_and_values),
        IN_SCRATCH(fish_completes_commands_flags_and_values),
        IN_SCRATCH(the_version_is_the_manuals),
        IN_SCRATCH(a_path_alone_means_diagnose),
        IN_SCRATCH(no_arguments_are_wrong_usage),
        IN_SCRATCH(wrong_usage_exits_with_2_and_points_the_way),
        IN_SCRATCH(colour_is_for_terminals_that_want_it),
        IN_SCRATCH(a_long_read_shows_progress_on_a_terminal_only),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
