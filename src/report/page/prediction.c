#include "report/page/bottlenecks.h"
#include "report/predictions.h"

/* Its members are those of `whatif --json`. */
void lag_page_add_prediction(struct lag_page *page, const struct lag_prediction *prediction,
                             const lag_fixes *fixes)
{
    struct lag_output *output = &page->parts[LAG_PART_PREDICTIONS];

    lag_json_open(output, NULL, '{');
    lag_json_count(output, "run", page->runs.kept);
    lag_json_prediction(output, prediction);
    lag_json_fixes(output, fixes, page->sources);
    lag_json_end_item(output);
}
