/*
 * A sign is a record with a verb and a subject. One sign says little, so how each template is used
 * over the whole run is learnt first; lifetimes.c then reads each object's signs in that light.
 */
#pragma once

#include "infer/objects/inference.h"

/* How one template is used. */
struct lag_habit {
    uint32_t records;
    uint32_t rounds; /* objects, counted anew each time that one begins again */
    uint32_t objects;
    uint32_t repeaters;    /* objects of which it tells more than once */
    uint32_t firsts;       /* objects for which it is the first to tell of an end */
    uint32_t sequels;      /* objects that it starts after a good end, and that then end again */
    uint32_t near_sequels; /* those for which that end is in the same log */
    double time_in_sequels;
    double time_before_sequels;

    uint32_t last_round;
    uint32_t last_object;
    uint32_t last_repeater;
};

struct lag_biographer {
    struct lag_inference *inference;
    uint32_t *signs;  /* rows, by subject and then time */
    uint32_t *starts; /* of each object's signs */
    struct lag_habit *habits;
    uint32_t round;
    bool *outspoken; /* by type: messages name it when it ends, so threads' names need not count */
};

struct lag_signs {
    uint32_t *rows;
    size_t count;
};

void lag_biographer_init(struct lag_biographer *biographer, struct lag_inference *inference);
void lag_biographer_deinit(struct lag_biographer *biographer);

static inline struct lag_signs lag_signs_of(const struct lag_biographer *biographer,
                                            uint32_t object)
{
    return (struct lag_signs){biographer->signs + biographer->starts[object],
                              biographer->starts[object + 1] - biographer->starts[object]};
}

static inline struct lag_habit *lag_habit_of(const struct lag_biographer *biographer, uint32_t row)
{
    return &biographer->habits[lag_statement_of(biographer->inference, row)->template];
}

static inline bool lag_is_aside(const struct lag_inference *inference, uint32_t row)
{
    return inference->rows.items[row].subject & LAG_ASIDE;
}

static inline bool lag_has_duration(const struct lag_inference *inference, uint32_t row)
{
    return lag_statement_of(inference, row)->duration_hole >= 0;
}

/* The sign's verb, unless it cannot be about the life of its subject. */
enum lag_verb lag_heeded_verb(const struct lag_biographer *biographer,
                              const struct lag_object *object, uint32_t row);

/* Gives every object its life, by the verbs that are heeded at the time. */
void lag_write_lives(struct lag_inference *inference);
