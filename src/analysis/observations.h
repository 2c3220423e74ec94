/* What is known of each of some spans, key by key, for testing against their outcomes. */
#pragma once

#include "analysis/correlates.h"

struct lag_observation {
    uint32_t sample;
    uint32_t holder; /* the span that has the key */
    uint32_t value;  /* among the table's values */
    double number;   /* or NAN */
};

struct lag_observed_key {
    LAG_VECTOR(struct lag_observation) seen;
    bool is_time;
    bool is_counter;
    double chance; /* for a counter, by the test for series in time */
};

struct lag_observations {
    const struct lag_run *run;
    const struct lag_sampling *sampling;
    struct lag_strings names;
    struct lag_strings values;
    LAG_VECTOR(struct lag_observed_key) keys; /* by name */
    lag_buffer text;
    size_t tests;
};

/* The value is the table's text, which is then emptied. A sample keeps its first for a key. */
struct lag_observed_key *lag_observe(struct lag_observations *table, const char *name,
                                     struct lag_observation observation);

/* Of each span, its ancestors, its bystanders and where it ran. */
void lag_observe_attributes(struct lag_observations *table);

/* When each span began, as one more key. */
void lag_observe_time(struct lag_observations *table);

/* Tests every counter, and keeps those whose chance is no greater than this. */
void lag_observe_counters(struct lag_observations *table, double greatest_chance);

/* The outcomes against one key. Those from the threshold on, or up to it, stand out. */
void lag_draw_against_number(const struct lag_observations *table, uint32_t key, double threshold,
                             bool rises, struct lag_picture *ret);

/* A row for each of the slowest values. Those with a mean above `bar` stand out. */
void lag_draw_by_value(const struct lag_observations *table, uint32_t key, double bar,
                       struct lag_picture *ret);

void lag_observations_deinit(struct lag_observations *table);
