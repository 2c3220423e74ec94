#include "formats/stack_trace.h"

#include "model/record.h"

enum {
    LONGEST_CAUSE = 240,
};

static bool is_in_go_name(char c)
{
    return lag_is_alnum(c) || lag_is_one_of(c, "./_-%");
}

/* "main.(*Pool).Get(0xc000010000, {0x0, 0x0})". */
static bool is_go_frame(struct lag_text line)
{
    struct lag_text name =
        lag_text_between(line.data, lag_skip_while(line.data, lag_text_end(line), is_in_go_name));

    return lag_text_ends_with(line, ")") && lag_is_one_of(*lag_text_end(name), "([") &&
           (lag_text_has(name, '.') || lag_text_is(name, "panic"));
}

static bool starts_with_exception(struct lag_text line)
{
    struct lag_text name = lag_text_split(&line, ':');

    return lag_exception_in(name).size == name.size;
}

bool lag_continues_record(struct lag_text line)
{
    static const char *const openings[] = {
        "Caused by: ",
        "Traceback (most recent call last):",
        "During handling of the above exception",
        "The above exception was the direct cause",
        "created by ",
        "[signal ",
    };

    line = lag_without_line_end(line);
    if (!line.size || lag_is_blank(line.data[0]))
        return true;

    for (size_t i = 0; i < LAG_COUNT_OF(openings); i++) {
        if (lag_text_starts_with(line, openings[i]))
            return true;
    }
    if (lag_text_starts_with(line, "goroutine ") && lag_text_ends_with(line, "]:"))
        return true;
    return starts_with_exception(line) || is_go_frame(line);
}

struct lag_text lag_find_cause(struct lag_text lines)
{
    while (lines.size) {
        struct lag_text line =
            lag_text_head(lag_without_line_end(lag_text_split(&lines, '\n')), LONGEST_CAUSE);

        /* A traceback names its exception at its end. */
        if (!line.size || lag_is_blank(line.data[0]) || lag_text_contains(line, "Traceback"))
            continue;
        if (lag_text_starts_with(line, "panic: ") || lag_text_starts_with(line, "fatal error: "))
            return line;

        struct lag_text name = lag_exception_in(line);
        if (name.size)
            return lag_text_between(name.data, lag_text_end(line));
    }
    return lines;
}
