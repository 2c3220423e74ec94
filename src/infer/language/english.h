/* The plain English that inference may know. No word here belongs to one system. */
#pragma once

#include "model/record.h"

/* What a message says has happened to its subject. */
enum lag_verb {
    LAG_VERB_NONE,
    LAG_VERB_QUEUED,
    LAG_VERB_STARTED,
    LAG_VERB_DONE,
    LAG_VERB_STOPPED, /* it is over, well or badly */
    LAG_VERB_CANCELLED,
    LAG_VERB_FAILED,
};

struct lag_sense {
    enum lag_verb verb;
    enum lag_verb weak_verb; /* going by grammar alone: "Rendering" starts and "Rendered" ends */
    bool trouble;
    bool waits;
    bool holds; /* it says who has what others wait for */
    bool names_lock;
    bool unlocks;
    bool is_of_connection; /* which is open for long, and mostly idle */
    bool retry;
    bool farewell; /* what a program says as it goes */
};

static inline bool lag_verb_ends(enum lag_verb verb)
{
    return verb >= LAG_VERB_DONE;
}

/*
 * A long message that goes on as a dump of data is prose only up to there. The fields of a
 * structured record, which follow a tab, are never a dump.
 */
struct lag_text lag_prose_of(struct lag_text shape);

/* `shape` is a message with markers for its values. */
struct lag_sense lag_sense_of(struct lag_text shape, enum lag_level level);

/* The last word of "WorkerPool" or "job_name". */
struct lag_text lag_last_word(struct lag_text name);

/* Whether a word before a number could say what the number identifies. */
bool lag_could_name_object(struct lag_text word);

/* In "Starting booking 7" and "Booking 7 failed", a word in -ing is a noun after all. */
bool lag_is_gerund_noun(struct lag_text previous, struct lag_text word, struct lag_text next);

bool lag_is_plural(struct lag_text word);
struct lag_text lag_singular(struct lag_text plural);

/* Words in capitals and participles tell a state, so they are never a template's variable part. */
bool lag_is_state_word(struct lag_text word);

/* Whether the noun is one for something that work runs on. */
bool lag_is_resource_noun(struct lag_text noun);

/* Whether a name after this word is that of something that work runs on. */
bool lag_introduces_resource(struct lag_text word);

/* Whether the word could be a proper name, being none of the English known here. */
bool lag_could_be_name(struct lag_text word);
