#include "report/exports/exports.h"

/* A semicolon parts frames, and the last blank comes before the count. */
static void put_frame(struct lag_output *output, const struct lag_run *run, uint32_t span)
{
    LAG_AUTO_FREE char *label = lag_operation_label(run, span);

    for (char *at = strchr(label, ';'); at; at = strchr(at, ';'))
        *at = ',';
    lag_put_name(output, label);
}

static void write_stack(struct lag_output *output, const struct lag_run *run,
                        const lag_frames *frames, uint32_t index)
{
    uint32_t spans[LAG_MOST_FRAMES];
    size_t count = 0;

    for (uint32_t at = index; at != LAG_NONE; at = frames->items[at].caller)
        spans[count++] = frames->items[at].example;
    while (count) {
        put_frame(output, run, spans[--count]);
        lag_put(output, "%s", count ? ";" : " ");
    }
    lag_put(output, "%.0f", frames->items[index].self / LAG_MICROSECOND);
    lag_end_line(output);
}

void lag_export_folded(struct lag_export *export, const struct lag_run *run,
                       const lag_frames *frames)
{
    for (uint32_t i = 0; i < frames->count; i++) {
        if (frames->items[i].self >= LAG_MICROSECOND)
            write_stack(export->output, run, frames, i);
    }
    export->spans += frames->count;
}
