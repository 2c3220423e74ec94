/* Where the time of the costliest type of request goes. Every diagnosis of traces ends with it. */
#include "findings/detector.h"
#include "findings/requests/detector.h"

enum {
    MOST_OPERATIONS_NAMED = 3,
};

void lag_note_request_breakdown(struct lag_request_inquiry *inquiry)
{
    const struct lag_paths *paths = inquiry->paths;
    const struct lag_request_type *type = paths->types.items;

    if (!paths->types.count)
        return;

    LAG_AUTO_FREE char *request = lag_request_label(paths, type);
    struct lag_finding *finding = lag_add_request_finding(
        inquiry, "time", type, 0,
        lag_format("%s takes %s on average", request, lag_say_duration(type->mean).text));

    lag_mark_ordinary(finding);
    lag_append_string(&finding->detail, "It waits for");
    for (size_t i = 0; i < type->shares.count && i < MOST_OPERATIONS_NAMED; i++) {
        LAG_AUTO_FREE char *span = lag_operation_label(paths->run, type->shares.items[i].example);

        lag_append_format(&finding->detail, "%s %s (%.0f%%)", i ? "," : "", span,
                          type->shares.items[i].of_time * 100);
    }
    lag_append_string(&finding->detail,
                      type->shares.count > MOST_OPERATIONS_NAMED ? " and others." : ".");
    lag_cite_span(finding, paths->run, type->shares.items[0].example);
}
