/* Reading the records of a settled summary back, in order of place. */
#pragma once

#include "base/varint.h"
#include "summary/summary.h"

/* Shapes, contexts and tokens are the summary's numbers. */
struct lag_entry {
    lag_time time;
    struct lag_place place;
    uint32_t shape;
    uint32_t context; /* or LAG_NONE */
    uint32_t cause;   /* a token, or LAG_NONE */
    const char *values;
};

/* A copy of a replay resumes from the same record. */
struct lag_replay {
    const struct lag_summary *summary;
    const struct lag_settled_part *part;
    const char *at;
    struct lag_part_position last;
};

static inline struct lag_replay lag_replay_of(const struct lag_summary *summary,
                                              const struct lag_settled_part *part)
{
    return (struct lag_replay){
        summary, part, part->stream.items, {.line = part->lines_before, .context = LAG_NONE}};
}

/* Decodes the values that an entry of this part points at. Returns their end. */
static inline const char *lag_read_values(const struct lag_settled_part *part,
                                          const struct lag_shape *shape, const char *at,
                                          struct lag_values *ret)
{
    ret->count = shape->hole_count;
    for (unsigned i = 0; i < shape->hole_count; i++) {
        uint64_t value = lag_varint_take(&at);

        ret->items[i] = shape->marks[i] == LAG_MARK_TOKEN ? part->tokens.items[value] : value;
    }
    return at;
}

static inline bool lag_replay_next(struct lag_replay *replay, struct lag_entry *entry,
                                   struct lag_values *values)
{
    const struct lag_settled_part *part = replay->part;
    struct lag_part_position *last = &replay->last;
    const char *at = replay->at;

    if (at == part->stream.items + part->stream.count)
        return false;

    uint64_t head = lag_varint_take(&at);
    unsigned mode = head & LAG_HEAD_TIME_MASK;

    last->line += head & LAG_HEAD_LINES ? (uint32_t)lag_varint_take(&at) : 1;
    last->offset += lag_varint_take(&at);
    if (mode == LAG_TIME_MILLISECONDS || mode == LAG_TIME_NANOSECONDS)
        last->time += lag_unzigzag(lag_varint_take(&at)) *
                      (mode == LAG_TIME_MILLISECONDS ? LAG_MILLISECOND : 1);
    if (head & LAG_HEAD_CONTEXT) {
        uint64_t context = lag_varint_take(&at);

        last->context = context ? part->contexts.items[context - 1] : LAG_NONE;
    }

    entry->time = mode == LAG_TIME_ABSENT ? LAG_NO_TIME : last->time;
    entry->place = (struct lag_place){part->source, last->line, last->offset};
    entry->shape = part->shapes.items[head >> LAG_HEAD_BITS];
    entry->context = last->context;
    entry->cause = head & LAG_HEAD_CAUSE ? part->tokens.items[lag_varint_take(&at)] : LAG_NONE;
    entry->values = at;
    replay->at = lag_read_values(part, &replay->summary->shapes.items[entry->shape], at, values);
    return true;
}

/* The values of the first record that has this shape. */
static inline void lag_shape_example(const struct lag_summary *summary,
                                     const struct lag_shape *shape, struct lag_values *ret)
{
    const struct lag_settled_part *part = &summary->parts.items[shape->first_part];

    lag_read_values(part, shape, part->stream.items + shape->first_values, ret);
}
