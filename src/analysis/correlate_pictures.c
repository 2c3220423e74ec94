/* Pictures of an operation's time against what explains it. */
#include "analysis/observations.h"

enum {
    MOST_ROWS = 6,
};

struct value {
    uint32_t text; /* LAG_NONE for the samples without the key */
    double sum;
    double count;
};

static void add_dot(struct lag_picture *picture, const struct lag_sampling *sampling,
                    uint32_t sample, double x, bool stands_out)
{
    uint32_t example = sampling->examples.items[sample];

    lag_push(&picture->dots,
             (struct lag_dot){x, sampling->outcomes.items[sample],
                              example == LAG_NONE ? sampling->spans.items[sample] : example,
                              stands_out});
}

void lag_draw_against_number(const struct lag_observations *table, uint32_t key, double threshold,
                             bool rises, struct lag_picture *ret)
{
    ret->kind = table->keys.items[key].is_time ? LAG_PICTURE_OVER_TIME : LAG_PICTURE_SCATTER;
    lag_add_label(ret, lag_duplicate(lag_string(&table->names, key)));
    lag_for_each (seen, &table->keys.items[key].seen)
        add_dot(ret, table->sampling, seen->sample, seen->number,
                rises ? seen->number >= threshold : seen->number <= threshold);
    lag_thin_picture(ret);
}

static int compare_by_mean(const void *a, const void *b, void *context)
{
    const struct value *left = a;
    const struct value *right = b;

    return LAG_COMPARE(right->sum / right->count, left->sum / left->count)
               ?: LAG_COMPARE(left->text, right->text);
}

static char *label_of(const struct lag_observations *table, uint32_t key, const struct value *value)
{
    const char *name = lag_string(&table->names, key);

    if (value->text == LAG_NONE)
        return lag_format("no %s", name);
    return lag_format("%s=%s", name, lag_string(&table->values, value->text));
}

void lag_draw_by_value(const struct lag_observations *table, uint32_t key, double bar,
                       struct lag_picture *ret)
{
    const lag_samples *outcomes = &table->sampling->outcomes;
    LAG_AUTO_FREE uint32_t *text_of = lag_new_indexes(outcomes->count);
    LAG_AUTO_VECTOR LAG_VECTOR(struct value) values = {0};
    LAG_AUTO_MAP struct lag_map index_of = {0};

    lag_reserve(&values, 1);
    lag_for_each (seen, &table->keys.items[key].seen)
        text_of[seen->sample] = seen->value;
    for (size_t sample = 0; sample < outcomes->count; sample++) {
        uint32_t index = *lag_map_at(&index_of, text_of[sample], (uint32_t)values.count);

        if (index == values.count)
            lag_push(&values, (struct value){text_of[sample]});
        values.items[index].sum += outcomes->items[sample];
        values.items[index].count++;
    }
    lag_sort(&values, compare_by_mean, NULL);

    ret->kind = LAG_PICTURE_STRIPS;
    for (uint32_t i = 0; i < values.count; i++) {
        *lag_map_at(&index_of, values.items[i].text, i) = i;
        if (i + 1 < MOST_ROWS || (i + 1 == MOST_ROWS && values.count == MOST_ROWS))
            lag_add_label(ret, label_of(table, key, &values.items[i]));
    }
    if (values.count > MOST_ROWS)
        lag_add_label(ret, lag_format("%zu other values", values.count - ret->labels.count));

    for (uint32_t sample = 0; sample < outcomes->count; sample++) {
        uint32_t index = lag_map_get(&index_of, text_of[sample]);

        add_dot(ret, table->sampling, sample, LAG_MIN(index, MOST_ROWS - 1U),
                values.items[index].sum / values.items[index].count > bar);
    }
    lag_thin_picture(ret);
}

void lag_draw_sampling(const struct lag_run *run, const struct lag_sampling *sampling,
                       struct lag_picture *ret)
{
    LAG_AUTO_VECTOR lag_samples outcomes = {0};

    lag_for_each (outcome, &sampling->outcomes)
        lag_push(&outcomes, *outcome);

    double median = lag_median(&outcomes);
    ret->kind = LAG_PICTURE_OVER_TIME;
    for (uint32_t sample = 0; sample < sampling->spans.count; sample++)
        add_dot(ret, sampling, sample, (double)run->spans.start[sampling->spans.items[sample]],
                sampling->outcomes.items[sample] > median * 2);
    lag_thin_picture(ret);
}
