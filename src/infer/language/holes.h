/* What the words around a hole say about its value. Decided once for each shape. */
#pragma once

#include "base/units.h"
#include "summary/shape.h"

enum lag_preposition {
    LAG_PREPOSITION_NONE,
    LAG_PREPOSITION_ON,  /* "on executor 3", or after a noun such as "worker" */
    LAG_PREPOSITION_IN,  /* "in batch 3" */
    LAG_PREPOSITION_FOR, /* after a noun for whoever asked, such as "client" */
};

/* A number that says whether something went well. */
enum lag_verdict {
    LAG_VERDICT_NONE,
    LAG_VERDICT_EXIT_CODE,
    LAG_VERDICT_STATUS,
};

/* Statuses from 500 on are the server's failures in HTTP, and in the protocols before it. */
static inline bool lag_verdict_is_bad(enum lag_verdict verdict, uint64_t number)
{
    return verdict == LAG_VERDICT_EXIT_CODE ? number != 0 : number / 100 == 5;
}

struct lag_hole_reading {
    struct lag_text noun; /* what it would identify; empty for a measurement */
    enum lag_preposition preposition;
    enum lag_verdict verdict;
    char mark;
    bool in_dump; /* or in the query of a URL */
    bool measures;

    /* For a measurement. */
    enum lag_dimension dimension;
    const struct lag_unit *unit; /* NULL for a count */
    struct lag_text counted;     /* in the singular */
    bool lasted;                 /* a duration that something took */
    bool continues;              /* a duration straight after a unit */
    bool took;                   /* and the words alone say that it is over */
    bool is_of_part; /* its key, such as db_time, says that it is not all that was taken */
    bool waited;     /* a duration that was spent waiting, if the message speaks of that */
    bool bare;       /* a duration with no word before it */
    bool unit_guessed;
    struct lag_text key; /* of a duration whose unit is guessed */
};

/* Fills one reading for each marker, and returns how many. Their texts lie in the shape. */
unsigned lag_read_holes(struct lag_text shape, struct lag_hole_reading readings[LAG_MOST_HOLES]);

/* The unit written after the hole that ends at `at`, with the blank before it; else empty. */
struct lag_text lag_unit_after(const char *at, const char *end);
