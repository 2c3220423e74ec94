#include "support/harness.h"

#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    OPEN_FOLDERS = 16,
    BLOCK_SIZE = 4096,
    FOLDER_MODE = 0755,
    SIGNAL_STATUS = 128,
};

static char *scratch;
static LAG_VECTOR(char *) strings;
static LAG_VECTOR(json_t *) documents;

const char *until_test_ends(char *string)
{
    lag_push(&strings, string);
    return string;
}

int enter_scratch(void **state)
{
    scratch = lag_format("%s/lagstitch-test-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    if (!mkdtemp(scratch) || chmod(scratch, FOLDER_MODE) != 0 || chdir(scratch) != 0)
        return -1;
    return mkdir("here", FOLDER_MODE) || chdir("here");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    return remove(path);
}

int leave_scratch(void **state)
{
    int status = chdir("/") || nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);

    lag_for_each (string, &strings)
        free(*string);
    lag_for_each (document, &documents)
        json_decref(*document);
    lag_vector_deinit(&strings);
    lag_vector_deinit(&documents);
    free(scratch);
    return status;
}

const char *read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    lag_buffer content = {0};
    char block[BLOCK_SIZE];

    assert_non_null(file);
    for (size_t size = BLOCK_SIZE; size == BLOCK_SIZE;) {
        size = fread(block, 1, BLOCK_SIZE, file);
        lag_append(&content, (struct lag_text){block, size});
    }
    assert_int_equal(fclose(file), 0);
    return until_test_ends(lag_buffer_take(&content));
}

void write_file(const char *path, struct lag_text content)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        LAG_AUTO_FREE char *folder = lag_format("%.*s", (int)(slash - path), path);

        (void)mkdir(folder, FOLDER_MODE);
    }

    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(content.data ?: "", 1, content.size, file), content.size);
    assert_int_equal(fclose(file), 0);
}

static struct result run_command(const char *command)
{
    const char *out = until_test_ends(lag_format("%s/out", scratch));
    const char *err = until_test_ends(lag_format("%s/err", scratch));
    const char *script = until_test_ends(lag_format(
        "export ROOT=$1 PATH=$2:$PATH; exec </dev/null >\"$3\" 2>\"$4\"; set --\n%s", command));
    const char *arguments[] = {"bash",       "-o",           "pipefail", "-c", script, "bash",
                               PROJECT_ROOT, PROGRAM_FOLDER, out,        err,  NULL};
    pid_t child = 0;
    int status = 0;

    assert_int_equal(posix_spawnp(&child, "bash", NULL, NULL, (char **)arguments, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);

    struct result result = {WIFEXITED(status) ? WEXITSTATUS(status)
                                              : SIGNAL_STATUS + WTERMSIG(status),
                            read_file(out), read_file(err)};
    if (strstr(result.err, "Sanitizer") || strstr(result.err, "runtime error:"))
        fail_msg("%s\n%s", command, result.err);
    return result;
}

struct result shell(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *command = until_test_ends(lag_format_list(format, arguments));
    va_end(arguments);

    return run_command(command);
}

const char *shell_ok(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *command = until_test_ends(lag_format_list(format, arguments));
    va_end(arguments);

    struct result result = run_command(command);
    if (result.status)
        fail_msg("%s\nexited with %d:\n%s", command, result.status, result.err);
    return result.out;
}

json_t *parse_items(const char *lines)
{
    json_t *items = json_array();

    lag_push(&documents, items);
    for (struct lag_text rest = lag_text_of(lines); rest.size;) {
        struct lag_text line = lag_text_split(&rest, '\n');
        json_error_t error;
        json_t *item =
            json_loadb(line.data, line.size, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, &error);

        if (!item)
            fail_msg("%s in: %.*s", error.text, LAG_TEXT_ARGS(line));
        json_array_append_new(items, item);
    }
    return items;
}

const char *string_field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    if (!json_is_string(value) && !json_is_null(value))
        fail_msg("no string or null under \"%s\"", key);
    return json_string_value(value);
}

double number_field(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);

    if (!json_is_number(value))
        fail_msg("no number under \"%s\"", key);
    return json_number_value(value);
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == expected)
        return;
    print_error("expected %s\"%s\" in:\n%s\n", expected ? "" : "no ", part, text ?: "(null)");
    _fail(file, line);
}

/* SplitMix64. */
uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return (uint32_t)((bits ^ bits >> 31) % limit);
}
