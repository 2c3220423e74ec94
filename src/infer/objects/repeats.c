/*
 * Retries under a new id. If work that failed is followed by work that is announced in the very
 * same words but for its id, and such twins are rare otherwise, the second is a retry of the first.
 */
#include "infer/objects/inference.h"

#include "base/hash.h"
#include "base/statistics.h"

enum {
    MOST_TWINS_OF_SUCCESSES_PERCENT = 20,
};

struct announcement {
    uint64_t words;
    lag_time start;
    uint32_t span;
};

typedef LAG_VECTOR(struct announcement) announcements;

/* The tokens of the row, but for those that hold the object's name; 0 if there are none. */
static uint64_t words_of(const struct lag_inference *inference, uint32_t row, const char *name,
                         lag_buffer *scratch)
{
    const struct lag_summary *summary = inference->summary;
    const char *marks = lag_shape_of(inference, row)->marks;
    struct lag_values values;

    lag_values_of(inference, row, &values);
    scratch->count = 0;
    for (unsigned i = 0; i < values.count; i++) {
        if (marks[i] == LAG_MARK_TOKEN &&
            !strstr(lag_string(&summary->tokens, (uint32_t)values.items[i]), name))
            lag_append_format(scratch, "%llu ", (unsigned long long)values.items[i]);
    }
    return scratch->count ? lag_hash(lag_buffer_text(scratch)) : 0;
}

static int compare_announcements(const void *a, const void *b, void *context)
{
    const struct announcement *left = a;
    const struct announcement *right = b;
    int order = LAG_COMPARE(left->words, right->words) ?: LAG_COMPARE(left->start, right->start);

    return order ?: LAG_COMPARE(left->span, right->span);
}

static void find_announcements(const struct lag_inference *inference, const struct lag_run *run,
                               announcements *all)
{
    LAG_AUTO_VECTOR lag_buffer scratch = {0};

    lag_for_each (member, &lag_type_at(inference, inference->work_type)->members) {
        const struct lag_life *life = lag_life_of(inference, *member);
        uint32_t span = lag_object_at(inference, *member)->span;
        uint64_t words = words_of(inference, life->arrival, run->spans.name[span], &scratch);

        if (words && life->start != LAG_NO_TIME && run->spans.kind[span] == LAG_SPAN_WORK)
            lag_push(all, (struct announcement){words, life->start, span});
    }
    lag_sort(all, compare_announcements, NULL);
}

static bool are_twins_rare(const struct lag_run *run, const announcements *all)
{
    size_t successes = 0;
    size_t repeated = 0;

    for (size_t i = 0; i < all->count; i++) {
        if (run->spans.outcome[all->items[i].span] != LAG_OUTCOME_OK)
            continue;
        successes++;
        repeated += i + 1 < all->count && all->items[i + 1].words == all->items[i].words;
    }
    return successes && !lag_at_least(repeated, successes, MOST_TWINS_OF_SUCCESSES_PERCENT);
}

static bool has_unlinked_failures(const struct lag_inference *inference)
{
    const struct lag_object_type *work = lag_type_at(inference, inference->work_type);

    if (work->container_count &&
        lag_type_at(inference, work->containers[0].type)->kind == LAG_SPAN_UNIT)
        return false;
    lag_for_each (member, &work->members) {
        if (lag_life_of(inference, *member)->ending == LAG_VERB_FAILED)
            return true;
    }
    return false;
}

void lag_emit_repeats(const struct lag_inference *inference, struct lag_run *run)
{
    LAG_AUTO_VECTOR announcements all = {0};

    if (inference->work_type == LAG_NONE || !has_unlinked_failures(inference))
        return;

    find_announcements(inference, run, &all);
    if (!are_twins_rare(run, &all))
        return;

    for (size_t i = 1; i < all.count; i++) {
        const struct announcement *earlier = &all.items[i - 1];

        if (earlier->words == all.items[i].words &&
            run->spans.outcome[earlier->span] == LAG_OUTCOME_FAILED &&
            all.items[i].start + run->tick >= run->spans.end[earlier->span])
            lag_push(&run->links, (struct lag_link){all.items[i].span, earlier->span,
                                                    LAG_LINK_RETRY_OF, LAG_BASIS_ORDER});
    }
}
