/*
 * The worker timeline. Where there are too many stretches, those that hold most of the critical
 * paths stay as they are, and so do the long ones. The others are merged with their neighbours.
 */
#include "report/page/bottlenecks.h"

enum {
    MOST_STRETCHES = 200000,
    FEWEST_STRETCHES = 64,
    MOST_LANES = 1000,
    MOST_MESSAGES = 10000,
    LEAST_BYTES_OF_A_STRETCH = 16,

    /* Of the stretches aimed at, one in so many. */
    STRETCHES_FOR_A_LANE = 16,
    STRETCHES_FOR_A_MESSAGE = 8,
    STRETCHES_FOR_A_CRITICAL_ONE = 3,
};

#define LEAST_SCORE (0.5 / LAG_PARTS_OF_A_SHARE)

struct lane {
    uint32_t id;
    double share;
    double time;
    lag_indexes edges; /* in order, and without gaps */
};

struct rated_edge {
    double rating;
    uint32_t edge;
};

typedef LAG_VECTOR(struct rated_edge) rated_edges;

struct survey {
    const struct lag_participation *whole;
    LAG_VECTOR(struct lane) lanes; /* the most critical first, as are the other two */
    rated_edges critical;
    rated_edges messages;
    size_t stretch_count;
    size_t message_count;
};

/* One or more edges that follow each other. */
struct stretch {
    const struct lag_edge *longest_work;
    uint32_t count;
    lag_time length;
    lag_time waiting;
    lag_time unknown;
    double weight;
};

/* One attempt to fit the room. Names are its own, so that it can be taken back whole. */
struct draft {
    const struct survey *survey;
    struct lag_output *output;
    size_t lane_count;
    lag_time grain;
    bool *is_kept;    /* by edge */
    uint32_t *row_of; /* by lane */
    struct lag_strings names;
    size_t exact_count;
};

static const struct lag_edge *edge_at(const struct survey *survey, uint32_t index)
{
    return &survey->whole->snapshot->edges.items[index];
}

static double weight_of(const struct survey *survey, uint32_t index)
{
    return survey->whole->scores.items[index] * (double)lag_edge_length(edge_at(survey, index));
}

static int compare_lanes(const void *a, const void *b, void *context)
{
    const struct lane *left = a;
    const struct lane *right = b;

    int order = LAG_COMPARE(right->share, left->share);

    order = order ?: LAG_COMPARE(right->time, left->time);
    return order ?: LAG_COMPARE(left->id, right->id);
}

/* Ties are shuffled, so that those which are kept come from the whole run. */
static int compare_ratings(const void *a, const void *b, void *context)
{
    const struct rated_edge *left = a;
    const struct rated_edge *right = b;

    return LAG_COMPARE(right->rating, left->rating)
               ?: LAG_COMPARE(lag_mix(left->edge), lag_mix(right->edge));
}

static void survey_edge(struct survey *survey, uint32_t index)
{
    const struct lag_edge *edge = edge_at(survey, index);
    struct lane *lane = &survey->lanes.items[edge->is.lane];
    double score = survey->whole->scores.items[index];

    if (edge->is.to != LAG_NONE) {
        survey->message_count++;
        if (score >= LEAST_SCORE)
            lag_push(&survey->messages, (struct rated_edge){score, index});
        return;
    }

    survey->stretch_count++;
    lag_push(&lane->edges, index);
    lane->share += weight_of(survey, index) * survey->whole->scale;
    lane->time += lag_is_waiting(edge) ? 0 : (double)lag_edge_length(edge);
    if (score >= LEAST_SCORE)
        lag_push(&survey->critical, (struct rated_edge){weight_of(survey, index), index});
}

static void survey_init(struct survey *survey, const struct lag_participation *whole)
{
    *survey = (struct survey){whole};
    for (uint32_t lane = 0; lane < whole->snapshot->lane_count; lane++)
        lag_push(&survey->lanes, (struct lane){lane});
    for (uint32_t i = 0; survey->lanes.count && i < whole->snapshot->edges.count; i++)
        survey_edge(survey, i);
    lag_sort(&survey->lanes, compare_lanes, NULL);
    lag_sort(&survey->critical, compare_ratings, NULL);
    lag_sort(&survey->messages, compare_ratings, NULL);
}

static void survey_deinit(struct survey *survey)
{
    lag_for_each (lane, &survey->lanes)
        free(lane->edges.items);
    free(survey->lanes.items);
    free(survey->critical.items);
    free(survey->messages.items);
}

static void put_name(struct draft *draft, const char *key, const struct lag_strings *names,
                     uint32_t id)
{
    lag_page_put_index(draft->output, key,
                       id == LAG_NONE ? id
                                      : lag_intern(&draft->names, lag_strings_text(names, id)));
}

static void extend(struct stretch *stretch, const struct survey *survey, uint32_t index)
{
    const struct lag_edge *edge = edge_at(survey, index);
    lag_time length = lag_edge_length(edge);

    stretch->count++;
    stretch->length += length;
    stretch->weight += weight_of(survey, index);
    stretch->waiting += lag_is_waiting(edge) ? length : 0;
    stretch->unknown += edge->is.type == LAG_TYPE_UNKNOWN ? length : 0;
    if ((edge->is.type > LAG_TYPE_UNKNOWN || edge->is.operator_id != LAG_NONE) &&
        (!stretch->longest_work || length > lag_edge_length(stretch->longest_work)))
        stretch->longest_work = edge;
}

/* It goes by what fills most of it. The viewer knows waiting and unknown as -1 and -2. */
static void put_what_it_is(struct draft *draft, const struct stretch *stretch)
{
    const struct lag_activities *activities = draft->survey->whole->snapshot->activities;
    const struct lag_edge *work = stretch->longest_work;
    lag_time working = stretch->length - stretch->waiting - stretch->unknown;
    bool is_work = work && working >= LAG_MAX(stretch->waiting, stretch->unknown);

    if (is_work)
        put_name(draft, NULL, &activities->types, work->is.type);
    else
        lag_json_integer(
            draft->output, NULL,
            -1 - (stretch->waiting > stretch->unknown ? LAG_TYPE_WAITING : LAG_TYPE_UNKNOWN));
    put_name(draft, NULL, &activities->operators,
             work && (is_work || stretch->count == 1) ? work->is.operator_id : LAG_NONE);
}

/* Leaves it empty. */
static void put_stretch(struct draft *draft, struct stretch *stretch)
{
    if (!stretch->count)
        return;

    lag_json_integer(draft->output, NULL, stretch->length);
    put_what_it_is(draft, stretch);
    lag_put_parts(draft->output, stretch->weight / (double)LAG_MAX(stretch->length, 1));
    lag_json_count(draft->output, NULL, stretch->count);
    draft->exact_count += stretch->count == 1;
    *stretch = (struct stretch){0};
}

static void put_stretches(struct draft *draft, const struct lane *lane)
{
    struct stretch stretch = {0};

    lag_json_open(draft->output, "stretches", '[');
    lag_for_each (index, &lane->edges) {
        bool stands_alone = draft->is_kept[*index] ||
                            lag_edge_length(edge_at(draft->survey, *index)) >= draft->grain;

        if (stands_alone)
            put_stretch(draft, &stretch);
        extend(&stretch, draft->survey, *index);
        if (stands_alone || stretch.length >= draft->grain)
            put_stretch(draft, &stretch);
    }
    put_stretch(draft, &stretch);
    lag_json_close(draft->output, ']');
}

static void put_lanes(struct draft *draft)
{
    const struct survey *survey = draft->survey;
    const struct lag_snapshot *snapshot = survey->whole->snapshot;

    lag_json_open(draft->output, "lanes", '[');
    for (uint32_t row = 0; row < draft->lane_count; row++) {
        const struct lane *lane = &survey->lanes.items[row];
        uint32_t worker = snapshot->activities->worker_of.items[lane->id];
        lag_time start =
            lane->edges.count ? edge_at(survey, lane->edges.items[0])->is.start : snapshot->start;

        draft->row_of[lane->id] = row;
        lag_json_open(draft->output, NULL, '{');
        lag_json_count(draft->output, "id", lane->id);
        put_name(draft, "worker", &snapshot->activities->workers, worker);
        lag_json_share(draft->output, "critical", lane->share);
        lag_json_integer(draft->output, "start", start - snapshot->start);
        put_stretches(draft, lane);
        lag_json_close(draft->output, '}');
    }
    lag_json_close(draft->output, ']');
}

static void put_messages(struct draft *draft, size_t most)
{
    const struct survey *survey = draft->survey;
    struct lag_output *output = draft->output;

    lag_json_open(output, "messages", '[');
    for (size_t i = 0; i < survey->messages.count && i < most; i++) {
        const struct lag_edge *edge = edge_at(survey, survey->messages.items[i].edge);

        if (draft->row_of[edge->is.lane] == LAG_NONE || draft->row_of[edge->is.to] == LAG_NONE)
            continue;
        lag_json_open(output, NULL, '[');
        lag_json_count(output, NULL, draft->row_of[edge->is.lane]);
        lag_json_count(output, NULL, draft->row_of[edge->is.to]);
        lag_json_integer(output, NULL, edge->is.start - survey->whole->snapshot->start);
        lag_json_integer(output, NULL, lag_edge_length(edge));
        lag_put_parts(output, survey->messages.items[i].rating);
        lag_json_close(output, ']');
    }
    lag_json_close(output, ']');
}

/* A critical stretch counts twice, as it may cut a merged one in two. */
static void choose_detail(struct draft *draft, size_t most)
{
    const struct survey *survey = draft->survey;
    const struct lag_snapshot *snapshot = survey->whole->snapshot;
    size_t kept = LAG_MIN(survey->critical.count, most / STRETCHES_FOR_A_CRITICAL_ONE);
    size_t lanes = LAG_MIN(most / STRETCHES_FOR_A_LANE, (size_t)MOST_LANES);

    draft->lane_count = LAG_MIN(survey->lanes.count, lanes);
    if (survey->stretch_count <= most)
        return;

    size_t for_each_lane = (most - 2 * kept) / LAG_MAX(draft->lane_count, 1U);
    draft->grain = (snapshot->end - snapshot->start) / (lag_time)LAG_MAX(for_each_lane, 1U);
    for (size_t i = 0; i < kept; i++)
        draft->is_kept[survey->critical.items[i].edge] = true;
}

/* Times are nanoseconds from the start of the graph. Returns how many stretches are not merged. */
static size_t write_draft(struct lag_page *page, const struct survey *survey, size_t most)
{
    const struct lag_snapshot *snapshot = survey->whole->snapshot;
    struct lag_output *output = &page->parts[LAG_PART_LANES];
    LAG_AUTO_FREE bool *is_kept = lag_new_array(bool, snapshot->edges.count);
    LAG_AUTO_FREE uint32_t *row_of = lag_new_indexes(snapshot->lane_count);
    struct draft draft = {survey, output, .is_kept = is_kept, row_of};

    choose_detail(&draft, most);
    lag_json_open(output, NULL, '{');
    lag_json_count(output, "run", page->runs.kept);
    put_lanes(&draft);
    put_messages(&draft, LAG_MIN(most / STRETCHES_FOR_A_MESSAGE, (size_t)MOST_MESSAGES));

    lag_json_open(output, "names", '[');
    for (uint32_t i = 0; i < lag_strings_count(&draft.names); i++)
        lag_json_text(output, NULL, lag_strings_text(&draft.names, i));
    lag_json_close(output, ']');

    lag_json_count(output, "laneCount", survey->lanes.count);
    lag_json_count(output, "stretchCount", survey->stretch_count);
    lag_json_count(output, "exactCount", draft.exact_count);
    lag_json_count(output, "messageCount", survey->message_count);
    lag_json_end_item(output);
    lag_strings_deinit(&draft.names);
    return draft.exact_count;
}

void lag_page_add_lanes(struct lag_page *page, const struct lag_participation *whole, size_t limit)
{
    lag_buffer *written = &page->parts[LAG_PART_LANES].pending;
    size_t before = written->count;
    size_t room = limit - LAG_MIN(lag_page_size(page), limit);
    LAG_CLEANUP(survey_deinit) struct survey survey;

    survey_init(&survey, whole);
    page->stretches.all += survey.stretch_count;

    for (size_t most = LAG_MIN(room / LEAST_BYTES_OF_A_STRETCH, (size_t)MOST_STRETCHES);
         most >= FEWEST_STRETCHES; most -= most / 3) {
        size_t exact_count = write_draft(page, &survey, most);

        if (lag_page_size(page) <= limit) {
            page->stretches.kept += exact_count;
            return;
        }
        written->count = before;
    }
}
