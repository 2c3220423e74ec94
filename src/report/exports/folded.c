#include "report/exports/exports.h"

enum {
    /* What lies deeper counts for the frame at this depth, or the text would grow as its square. */
    MOST_FRAMES = 256,
};

/* A chain of operations from a root. */
struct frame {
    uint32_t caller;
    uint32_t depth;
    char *label;
    double time;
};

struct folder {
    const struct lag_run *run;
    LAG_VECTOR(struct frame) frames;
    struct lag_map operations;
    struct lag_map frame_of_call;
};

/* A semicolon parts frames, and the last blank comes before the count. */
static char *label_for(const struct lag_run *run, uint32_t span)
{
    char *label = lag_operation_label(run, span);

    for (char *at = strchr(label, ';'); at; at = strchr(at, ';'))
        *at = ',';
    return label;
}

static uint32_t frame_for(struct folder *folder, uint32_t caller, uint32_t span)
{
    uint32_t depth = caller == LAG_NONE ? 1 : folder->frames.items[caller].depth + 1;
    uint32_t operation = *lag_map_at(&folder->operations, lag_operation_key(folder->run, span),
                                     (uint32_t)folder->operations.count);

    if (depth > MOST_FRAMES)
        return caller;

    uint32_t index = *lag_map_at(&folder->frame_of_call, lag_pair(caller, operation),
                                 (uint32_t)folder->frames.count);
    if (index == folder->frames.count)
        lag_push(&folder->frames, (struct frame){caller, depth, label_for(folder->run, span)});
    return index;
}

static void write_stack(struct lag_output *output, const struct folder *folder, uint32_t index)
{
    const struct frame *frames = folder->frames.items;
    const char *labels[MOST_FRAMES];
    size_t count = 0;

    for (uint32_t at = index; at != LAG_NONE; at = frames[at].caller)
        labels[count++] = frames[at].label;
    while (count) {
        lag_put_name(output, labels[--count]);
        lag_put(output, "%s", count ? ";" : " ");
    }
    lag_put(output, "%.0f", frames[index].time / LAG_MICROSECOND);
    lag_end_line(output);
}

void lag_export_folded(struct lag_export *export, const struct lag_paths *paths)
{
    const struct lag_run *run = paths->run;
    LAG_AUTO_FREE uint32_t *frame_of = lag_new_indexes(run->spans.count);
    struct folder folder = {run};

    lag_reserve(&folder.frames, 1);
    lag_for_each (step, &paths->steps) {
        uint32_t parent = run->spans.parent[step->span];
        uint32_t frame =
            frame_for(&folder, parent == LAG_NONE ? LAG_NONE : frame_of[parent], step->span);

        frame_of[step->span] = frame;
        folder.frames.items[frame].time += (double)step->self;
    }

    for (uint32_t i = 0; i < folder.frames.count; i++) {
        if (folder.frames.items[i].time >= LAG_MICROSECOND)
            write_stack(export->output, &folder, i);
    }
    export->spans += paths->steps.count;

    lag_for_each (frame, &folder.frames)
        free(frame->label);
    free(folder.frames.items);
    lag_map_deinit(&folder.operations);
    lag_map_deinit(&folder.frame_of_call);
}
