/* From slices and flows to activities and messages. */
#include "formats/activities/trace_events.h"
#include "formats/traces/reader.h"

struct joiner {
    struct lag_trace_events *events;
    struct lag_activities *activities;
    uint32_t *lane_of; /* by thread; LAG_NONE for one that does nothing */
    LAG_VECTOR(const struct lag_slice *) kernels; /* by end */
};

static int compare_slices(const void *a, const void *b, void *context)
{
    const struct lag_slice *left = a;
    const struct lag_slice *right = b;

    int order = LAG_COMPARE(left->thread, right->thread);

    order = order ?: LAG_COMPARE(left->start, right->start);
    return order ?: LAG_COMPARE(left->busy_until, right->busy_until);
}

/* Until it is worked out, `busy_until` keeps the order of the file. */
static void sort_slices(struct lag_trace_events *events)
{
    for (size_t i = 0; i < events->slices.count; i++)
        events->slices.items[i].busy_until = (lag_time)i;
    lag_sort(&events->slices, compare_slices, NULL);
}

static void close_slices(struct lag_trace_events *events)
{
    LAG_AUTO_VECTOR LAG_VECTOR(struct lag_slice *) open = {0};

    lag_for_each (slice, &events->slices) {
        if (slice->phase == 'B')
            lag_push(&open, slice);
        else if (slice->phase == 'E' && open.count && lag_last(&open)->thread == slice->thread)
            open.items[--open.count]->end = slice->start;
        else if (slice->phase == 'E')
            lag_note_fault(&events->reading->halved, slice->line);
    }
    lag_for_each (slice, &open)
        lag_note_fault(&events->reading->halved, (*slice)->line);
}

/* TensorFlow shows every stream once more in "stream:all". */
static void keep_real_slices(struct joiner *joiner)
{
    struct lag_trace_events *events = joiner->events;
    uint32_t thread = LAG_NONE;
    lag_time busy_until = LAG_NO_TIME;
    size_t kept = 0;

    lag_for_each (slice, &events->slices) {
        if (slice->end != LAG_NO_TIME && slice->thread != thread) {
            LAG_AUTO_FREE char *title = lag_thread_title(events, slice->thread);

            thread = slice->thread;
            busy_until = LAG_NO_TIME;
            joiner->lane_of[thread] = strstr(title, "/stream:all ")
                                          ? LAG_NONE
                                          : lag_add_lane(joiner->activities, lag_text_of(title));
        }
        if (slice->end == LAG_NO_TIME || joiner->lane_of[thread] == LAG_NONE)
            continue;
        busy_until = LAG_MAX(busy_until, slice->end);
        slice->busy_until = busy_until;
        events->slices.items[kept++] = *slice;
    }
    events->slices.count = kept;
}

static int compare_ends(const void *a, const void *b, void *context)
{
    const struct lag_slice *left = *(const struct lag_slice *const *)a;
    const struct lag_slice *right = *(const struct lag_slice *const *)b;

    return LAG_COMPARE(left->end, right->end) ?: LAG_COMPARE(left, right);
}

static void find_kernels(struct joiner *joiner)
{
    lag_for_each (slice, &joiner->events->slices) {
        if (lag_text_listed(lag_strings_text(&joiner->events->words, slice->category),
                            "kernel gpu_memcpy gpu_memset memcpy memset"))
            lag_push(&joiner->kernels, slice);
    }
    lag_sort(&joiner->kernels, compare_ends, NULL);
}

/* The last kernel that ended during a call such as cudaStreamSynchronize, or NULL. */
static const struct lag_slice *awaited_by(const struct joiner *joiner, const struct lag_slice *call)
{
    struct lag_text name = lag_strings_text(&joiner->events->words, call->name);
    size_t low = 0;
    size_t high = joiner->kernels.count;

    if (!lag_text_ends_with(name, "Synchronize") ||
        (!lag_text_starts_with(name, "cu") && !lag_text_starts_with(name, "hip")))
        return NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (joiner->kernels.items[middle]->end <= call->end)
            low = middle + 1;
        else
            high = middle;
    }
    return low && joiner->kernels.items[low - 1]->end > call->start ? joiner->kernels.items[low - 1]
                                                                    : NULL;
}

static void report(const struct joiner *joiner, struct lag_activity activity, const char *type,
                   uint32_t line)
{
    activity.type = lag_activity_type(joiner->activities, lag_text_of(type));
    lag_report_activity(joiner->events->reading, activity, line);
}

static void report_slice(const struct joiner *joiner, const struct lag_slice *slice)
{
    const struct lag_strings *words = &joiner->events->words;
    const struct lag_slice *kernel = awaited_by(joiner, slice);
    uint32_t lane = joiner->lane_of[slice->thread];
    uint32_t operator_id =
        lag_activity_operator(joiner->activities, lag_strings_text(words, slice->name));

    report(joiner, (struct lag_activity){slice->start, slice->end, lane, LAG_NONE, 0, operator_id},
           kernel ? "waiting" : lag_string(words, slice->category), slice->line);
    if (kernel)
        report(joiner,
               (struct lag_activity){kernel->end, slice->end, joiner->lane_of[kernel->thread], lane,
                                     0, LAG_NONE},
               "control", slice->line);
}

/* The index of the thread's first slice that starts at that time or later, or of what follows. */
static size_t first_slice_from(const struct lag_trace_events *events, uint32_t thread,
                               lag_time time)
{
    struct lag_slice wanted = {time, .thread = thread, .busy_until = LAG_NO_TIME};
    size_t low = 0;
    size_t high = events->slices.count;

    while (low < high) {
        size_t middle = low + (high - low) / 2;

        if (compare_slices(&events->slices.items[middle], &wanted, NULL) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct lag_slice *slice_at(const struct lag_trace_events *events, uint32_t thread,
                                        size_t index)
{
    return index < events->slices.count && events->slices.items[index].thread == thread
               ? &events->slices.items[index]
               : NULL;
}

/*
 * A kernel is often launched long before its stream gets to it. Such a message held nothing up, so
 * it counts as waiting, and the stream's short pause before the kernel as scheduling.
 */
static void report_flow(const struct joiner *joiner, const struct lag_flow_point *from,
                        const struct lag_flow_point *to)
{
    const struct lag_trace_events *events = joiner->events;
    size_t index = first_slice_from(events, to->thread, to->time);
    const struct lag_slice *next = slice_at(events, to->thread, index);
    const struct lag_slice *before = slice_at(events, to->thread, index - 1);
    lag_time received = to->binds_to_next && next ? next->start : to->time;
    lag_time busy_until = before ? before->busy_until : LAG_NO_TIME;
    bool opens_slice = next && next->start == received;
    bool was_queued = opens_slice && busy_until > from->time && busy_until <= received;
    uint32_t lane = joiner->lane_of[to->thread];

    if (joiner->lane_of[from->thread] == LAG_NONE || from->thread == to->thread ||
        (!opens_slice && busy_until < received))
        return;
    report(joiner,
           (struct lag_activity){from->time, received, joiner->lane_of[from->thread], lane, 0,
                                 LAG_NONE},
           was_queued ? "waiting" : "data", to->line);
    if (was_queued)
        report(joiner, (struct lag_activity){busy_until, received, lane, LAG_NONE, 0, LAG_NONE},
               "scheduling", to->line);
}

static int rank_of(char phase)
{
    return phase == 's' ? 0 : 1 + (phase == 'f');
}

static int compare_points(const void *a, const void *b, void *context)
{
    const struct lag_flow_point *left = a;
    const struct lag_flow_point *right = b;

    int order = LAG_COMPARE(left->flow, right->flow);

    order = order ?: LAG_COMPARE(left->time, right->time);
    order = order ?: LAG_COMPARE(rank_of(left->phase), rank_of(right->phase));
    return order ?: LAG_COMPARE(left->line, right->line);
}

/* An id may be used again. An end that comes just before its only start has a wrong clock. */
static void report_flows(const struct joiner *joiner)
{
    struct lag_trace_events *events = joiner->events;
    const struct lag_flow_point *points = events->points.items;

    lag_sort(&events->points, compare_points, NULL);
    for (size_t first = 0, end = 1; first < events->points.count; first = end++) {
        while (end < events->points.count && points[end].flow == points[first].flow)
            end++;
        if (end - first == 1)
            lag_note_fault(&events->reading->halved, points[first].line);
        if (end - first == 2 && points[first].phase != 's' && points[first + 1].phase == 's')
            report_flow(joiner, &points[first + 1], &points[first]);

        for (size_t i = first + 1; i < end; i++) {
            if (points[i - 1].phase != 'f' && points[i].phase != 's')
                report_flow(joiner, &points[i - 1], &points[i]);
        }
    }
}

void lag_join_trace_events(struct lag_trace_events *events)
{
    struct joiner joiner = {events, events->reading->activities,
                            lag_new_indexes(lag_strings_count(&events->threads))};

    sort_slices(events);
    close_slices(events);
    keep_real_slices(&joiner);
    find_kernels(&joiner);
    lag_for_each (slice, &events->slices)
        report_slice(&joiner, slice);
    report_flows(&joiner);
    free(joiner.lane_of);
    free(joiner.kernels.items);
}
