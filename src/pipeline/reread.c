#include "pipeline/reread.h"

#include "pipeline/remote/quoting.h"

struct batch {
    struct lag_intake *intake;
    const lag_sources *sources;
    const struct lag_place *places;
    lag_record_found *found;
    void *context;

    /* The wanted places of the file in hand, by source and then offset. */
    const uint32_t *wanted;
    size_t count;
    size_t pending;
    enum lag_remark_kind *fates; /* by source: what to remark if it is not found whole */
};

#define FOUND LAG_REMARK_KIND_COUNT

static const struct lag_source *source_of(const struct batch *batch, uint32_t index)
{
    return &batch->sources->items[batch->places[index].source];
}

static int compare_wanted(const void *a, const void *b, void *context)
{
    const struct batch *batch = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return strcmp(source_of(batch, left)->file, source_of(batch, right)->file)
               ?: lag_place_compare(batch->places[left], batch->places[right]);
}

/* Returns whether a record still starts at each place. */
static bool read_places(struct batch *batch, struct lag_content *content, const uint32_t *wanted,
                        size_t count)
{
    struct lag_record record = {.offset = UINT64_MAX};
    LAG_CLEANUP(lag_text_log_deinit) struct lag_text_log log;

    lag_intake_start_text(batch->intake, content, &log);
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = batch->places[wanted[i]].offset;

        if (record.offset != offset) {
            lag_text_log_move(&log, offset);
            if (!lag_text_log_next(&log, UINT64_MAX, &record) || record.offset != offset)
                return false;
        }
        batch->found(batch->context, wanted[i], &record);
    }
    return true;
}

static bool visit_content(void *context, struct lag_content *content)
{
    struct batch *batch = context;

    for (size_t start = 0, end = 0; start < batch->count; start = end) {
        uint32_t index = batch->places[batch->wanted[start]].source;
        const struct lag_source *source = &batch->sources->items[index];

        while (end < batch->count && batch->places[batch->wanted[end]].source == index)
            end++;
        if (batch->fates[index] == FOUND ||
            strcmp(source->member ?: "", content->member ?: "") != 0 ||
            strcmp(source->stream ?: "", content->stream ?: "") != 0)
            continue;

        batch->fates[index] = LAG_REMARK_CHANGED;
        if (lag_fingerprint(content->window, source->size) != source->fingerprint)
            continue;

        if (read_places(batch, content, &batch->wanted[start], end - start))
            batch->fates[index] = FOUND;
        batch->pending -= LAG_MIN(batch->pending, end - start);
        break;
    }
    return batch->pending;
}

/* Errors are dropped: the scan has told of them, or the source is remarked on as gone. */
static void read_file(struct batch *batch, const char *path)
{
    const struct lag_file *file = lag_file_with_path(&batch->intake->files, path);
    struct lag_account errors = {0};
    struct lag_file elsewhere;

    /* A summary names files, and one that came from a server could name any. */
    bool may_look = !batch->intake->options->opens_no_paths && !batch->intake->listing.logs.count;
    if (!file && may_look && lag_file_look_up(path, &elsewhere))
        file = &elsewhere;
    if (file)
        lag_intake_open(batch->intake, file, &errors, visit_content, batch);
    lag_account_deinit(&errors);
}

static void remark_on_missing(const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        uint32_t index = batch->places[batch->wanted[i]].source;

        if (batch->fates[index] != FOUND) {
            LAG_AUTO_FREE char *path = lag_source_path(&batch->sources->items[index]);

            lag_remark(&batch->intake->account, batch->fates[index], 1, path, 0);
        }
        batch->fates[index] = FOUND;
    }
}

void lag_reread(struct lag_intake *intake, const lag_sources *sources,
                const struct lag_place *places, size_t count, lag_record_found *found,
                void *context)
{
    LAG_AUTO_FREE enum lag_remark_kind *fates = lag_new_array(enum lag_remark_kind, sources->count);
    LAG_AUTO_VECTOR lag_indexes order = {0};
    struct batch batch = {intake, sources, places, found, context, .fates = fates};

    for (size_t i = 0; i < sources->count; i++)
        fates[i] = LAG_REMARK_GONE;
    for (uint32_t i = 0; i < count; i++)
        lag_push(&order, i);
    lag_sort(&order, compare_wanted, &batch);

    for (size_t start = 0, end = 0; start < order.count; start = end) {
        const char *path = source_of(&batch, order.items[start])->file;

        while (end < order.count && strcmp(source_of(&batch, order.items[end])->file, path) == 0)
            end++;

        if (lag_held_log(intake, lag_file_with_path(&intake->files, path)))
            continue;
        batch.wanted = &order.items[start];
        batch.count = end - start;
        batch.pending = batch.count;
        read_file(&batch, path);
        remark_on_missing(&batch);
    }
    if (intake->listing.logs.count)
        lag_reread_held_places(intake, sources, places, count, found, context);
}
