/* A few requests run a statement that the others of their type skip, or run it far more often. */
#include "base/statistics.h"
#include "findings/detector.h"
#include "findings/requests/detector.h"

#define LEAST_LOSS (10 * LAG_MILLISECOND)

enum {
    LEAST_REQUESTS = 20,
    LEAST_SKIPPING = 3,
    TIMES_THE_USUAL = 4,
    MOST_PERCENT = 25,
};

/* One statement in one request. */
struct tally {
    uint32_t site;
    uint32_t count;
    uint32_t span;
    lag_time time; /* from the record before each of its own, on the thread */
};

typedef LAG_VECTOR(struct tally) tallies;

static void tally_request(const struct lag_run *run, uint32_t root, tallies *into)
{
    LAG_AUTO_MAP struct lag_map index_of = {0};
    uint32_t end = lag_trace_end(run, root);

    lag_reserve(into, 1);
    for (uint32_t span = root + 1; span < end; span++) {
        const struct lag_visit *visit = lag_visit_of_span(run, span);

        for (uint32_t i = 0; i < visit->member_count; i++) {
            const struct lag_placed_record *record = lag_visit_record(run->requests, visit, i);
            uint32_t index = *lag_map_at(&index_of, record->site, (uint32_t)into->count);

            if (index == into->count)
                lag_push(into, (struct tally){record->site, .span = span});
            into->items[index].count++;
            if (i && record->time != LAG_NO_TIME)
                into->items[index].time +=
                    record->time - lag_visit_record(run->requests, visit, i - 1)->time;
        }
    }
}

static int compare_tallies(const void *a, const void *b, void *context)
{
    const struct tally *left = a;
    const struct tally *right = b;

    return LAG_COMPARE(left->site, right->site)
               ?: LAG_COMPARE(left->count, right->count) ?: LAG_COMPARE(left->span, right->span);
}

struct suspect {
    uint32_t site;
    uint32_t usual;
    uint32_t most;
    lag_time total;
    lag_delays delays;
};

/* The tallies are those of one site, fewest first. Requests without it have none. */
static struct suspect examine(const struct tally *own, size_t count, size_t requests)
{
    size_t absent = requests - count;
    struct tally usual = requests / 2 < absent ? (struct tally){0} : own[requests / 2 - absent];
    struct suspect suspect = {own->site, usual.count, own[count - 1].count};

    for (size_t i = 0; i < count; i++) {
        lag_time lost = own[i].time - own[i].time / own[i].count * usual.count;

        if (own[i].count <= usual.count * TIMES_THE_USUAL)
            continue;
        lag_push(&suspect.delays, (struct lag_delay){own[i].span, lost});
        suspect.total += lost;
    }
    return suspect;
}

/* Most of them must have lost time there, or one stall would be blamed on the statement. */
static bool is_guilty(const struct suspect *suspect, const struct lag_request_type *type,
                      lag_time usual_request)
{
    lag_time least = LAG_MAX(LEAST_LOSS, LAG_MIN(type->median, usual_request) / 2);
    size_t slowed = 0;

    lag_for_each (delay, &suspect->delays)
        slowed += delay->lost >= least;
    return slowed * 2 > suspect->delays.count && (suspect->usual || slowed >= LEAST_SKIPPING) &&
           !lag_at_least(suspect->delays.count, type->paths.count, MOST_PERCENT);
}

static struct lag_phrase say_times(uint32_t count)
{
    if (count > 1)
        return lag_say_amount(count, "time");
    return count ? (struct lag_phrase){"once"} : (struct lag_phrase){"never"};
}

static void report(struct lag_request_inquiry *inquiry, const struct lag_request_type *type,
                   struct suspect *suspect)
{
    const struct lag_run *run = inquiry->paths->run;
    LAG_AUTO_FREE char *label = lag_request_label(inquiry->paths, type);
    LAG_AUTO_FREE char *site = lag_site_label(run->requests->program, suspect->site);
    LAG_AUTO_VECTOR lag_buffer pattern = {0};
    struct lag_finding *finding = lag_add_delay_finding(
        inquiry, "unusual sequence", &suspect->delays,
        lag_format("%zu of %s requests of %s %s", suspect->delays.count,
                   lag_say_count(type->paths.count).text, label,
                   suspect->usual ? "repeat a step" : "take a step that the others skip"));

    lag_append_pattern(&pattern, run->requests->program, suspect->site);
    lag_explain(finding, "They log \"%s\" (%s) %s%s, and the usual request %s.",
                lag_buffer_string(&pattern), site, suspect->most > 1 ? "up to " : "",
                say_times(suspect->most).text, say_times(suspect->usual).text);
    lag_explain(finding, "That costs each of them %s.", lag_say_duration(finding->lost).text);
    lag_cite_worst(finding, run, &suspect->delays);
}

/* Statements that come together have one cause, so a type gets only its worst. */
static void judge_type(struct lag_request_inquiry *inquiry, const struct lag_request_type *type,
                       lag_time usual_request)
{
    LAG_AUTO_VECTOR tallies all = {0};
    struct suspect worst = {0};

    lag_for_each (path, &type->paths)
        tally_request(inquiry->paths->run, inquiry->paths->paths.items[*path].root, &all);
    lag_sort(&all, compare_tallies, NULL);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].site == all.items[first].site)
            end++;

        struct suspect suspect = examine(&all.items[first], end - first, type->paths.count);
        bool is_worse = suspect.total > worst.total && is_guilty(&suspect, type, usual_request);

        free(is_worse ? worst.delays.items : suspect.delays.items);
        worst = is_worse ? suspect : worst;
    }
    if (worst.delays.count)
        report(inquiry, type, &worst);
    free(worst.delays.items);
}

void lag_detect_unusual_sequences(struct lag_request_inquiry *inquiry)
{
    const struct lag_requests *requests = inquiry->paths->run->requests;
    lag_time usual_request = requests ? lag_usual_request(requests) : 0;

    lag_for_each (type, &inquiry->paths->types) {
        if (requests && type->paths.count >= LEAST_REQUESTS)
            judge_type(inquiry, type, usual_request);
    }
}
