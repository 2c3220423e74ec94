/* Where the time of the costliest type of request goes. Every diagnosis of traces ends with it. */
#include "findings/detector.h"
#include "findings/requests/detector.h"

enum {
    MOST_OPERATIONS_NAMED = 3,
    MOST_OPERATIONS_DRAWN = 5,
};

void lag_draw_shares(struct lag_finding *finding, const struct lag_paths *paths,
                     const struct lag_request_type *type,
                     const struct lag_operation_share *outstanding)
{
    struct lag_picture *picture = &finding->picture;
    lag_time rest = type->mean;

    *picture =
        (struct lag_picture){LAG_PICTURE_BARS, lag_duplicate("Mean time on the critical path")};
    for (size_t i = 0; i < type->shares.count && i < MOST_OPERATIONS_DRAWN; i++) {
        const struct lag_operation_share *share = &type->shares.items[i];
        double row = lag_add_label(picture, lag_operation_label(paths->run, share->example));

        lag_push(&picture->dots,
                 (struct lag_dot){row, (double)share->mean, share->example, share == outstanding});
        rest -= share->mean;
    }
    if (type->shares.count > MOST_OPERATIONS_DRAWN) {
        double row = lag_add_label(
            picture, lag_format("%zu others", type->shares.count - MOST_OPERATIONS_DRAWN));

        lag_push(&picture->dots, (struct lag_dot){row, (double)rest, LAG_NONE});
    }
}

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
    lag_draw_shares(finding, paths, type, NULL);
}
