#include "support/written_log.h"

#define MORNING (INT64_C(1711360800) * LAG_SECOND)

void add_line(lag_buffer *log, lag_time time, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    LAG_AUTO_FREE char *text = lag_format_list(format, arguments);
    va_end(arguments);

    lag_append_instant(log, MORNING + time / LAG_MILLISECOND * LAG_MILLISECOND);
    lag_append_format(log, " %s\n", text);
}

json_t *diagnose_log(lag_buffer *log)
{
    write_file("app.log", lag_buffer_text(log));
    lag_vector_deinit(log);
    return parse_items(shell_ok("sort -s -k1,1 -o app.log app.log && "
                                "lagstitch diagnose --json app.log"));
}

const char *first_alarm(const json_t *items)
{
    const json_t *first = json_array_get(items, 1);

    if (!first || strcmp(string_field(first, "severity"), "note") == 0)
        return "none";
    return string_field(first, "kind");
}
