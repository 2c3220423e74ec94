#include "model/overview.h"

void lag_overview_deinit(struct lag_overview *overview)
{
    lag_for_each (latencies, &overview->latencies) {
        free(latencies->spans.items);
        free(latencies->nodes.items);
    }
    free(overview->latencies.items);
    free(overview->frames.items);
    free(overview->calls.items);
    lag_paths_deinit(&overview->paths);
}
