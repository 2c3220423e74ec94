#include "infer/language/english.h"

#include "base/memory.h"

enum {
    MOST_KEYS_IN_PROSE = 10,
    OPENING_SIZE = 12,
    SHORTEST_PLURAL = 4,
    SHORTEST_PARTICIPLE = 5,
};

static const char *const verbs[] = {
    [LAG_VERB_QUEUED] =
        "accepted added adding assigned created creating enqueued got pending queued received "
        "registered scheduled scheduling submitted submitting",
    [LAG_VERB_STARTED] = "allocate began begin beginning begins begun dispatched dispatching "
                         "executing handling launched launching opened "
                         "processing running spawning start started starting starts",
    [LAG_VERB_DONE] = "answered complete completed completes done ended finish finished finishes "
                      "delivered handled processed served "
                      "succeeded succeeds success",
    [LAG_VERB_STOPPED] = "closed deleted destroyed exited removed stopped terminated",
    [LAG_VERB_CANCELLED] =
        "canceled canceling cancelled cancelling kill killed killing preempted revoked",
    [LAG_VERB_FAILED] =
        "aborted aborting bounced crashed dead deferred denied died error exception fail failed "
        "failing fails failure "
        "lost raised refused rejected threw timed unavailable unreachable unusable",
};

static const char *const function_words =
    "a about after all already also an and any are as at be been before between but by can do each "
    "every for from "
    "got has have i if in into is it its last less more new next no not now of off old on only "
    "onto or other out over "
    "per since so than that the then this to took under until up upon via vs was we were when "
    "while will with within "
    "without found sent read wrote run ran left lost done got free get put hit";

static const char *const quantity_words =
    "age amount average avg byte capacity code core count cpu delay depth duration elapsed end "
    "errno error factor "
    "height interval latency len length level limit line load max maximum mean memory min minimum "
    "mode num offset "
    "percent period port position priority progress rate ratio result retry score signal size "
    "start state status sum "
    "threshold time timeout timestamp total type usage value version weight width";

static bool has_ending(struct lag_text word, const char *ending, size_t shortest)
{
    size_t size = strlen(ending);

    return word.size >= shortest &&
           lag_text_equal_nocase(lag_text_skip(word, word.size - size), lag_text_of(ending));
}

static bool is_participle(struct lag_text word)
{
    return has_ending(word, "ed", SHORTEST_PARTICIPLE - 1) ||
           has_ending(word, "ing", SHORTEST_PARTICIPLE);
}

static enum lag_verb verb_of(struct lag_text word)
{
    for (enum lag_verb verb = LAG_VERB_QUEUED; verb <= LAG_VERB_FAILED; verb++) {
        if (lag_text_listed(word, verbs[verb]))
            return verb;
    }
    return LAG_VERB_NONE;
}

bool lag_is_plural(struct lag_text word)
{
    if (!has_ending(word, "s", SHORTEST_PLURAL) ||
        lag_is_one_of(lag_to_lower(word.data[word.size - 2]), "siu"))
        return false;
    return !verb_of(word) &&
           !lag_text_listed(word,
                            "always belongs contains does ends exists exits gets goes holds needs "
                            "remains requires returns runs says takes uses waits");
}

struct lag_text lag_singular(struct lag_text plural)
{
    static const char *const long_endings[] = {"sses", "ches", "shes", "xes"};

    for (size_t i = 0; i < LAG_COUNT_OF(long_endings); i++) {
        if (lag_text_ends_with(plural, long_endings[i]))
            return lag_text_head(plural, plural.size - 2);
    }
    return lag_text_head(plural, plural.size - 1);
}

struct lag_text lag_last_word(struct lag_text name)
{
    const char *end = lag_text_end(name);
    const char *start = end;

    while (start > name.data && lag_is_lower(start[-1]))
        start--;

    if (start < end) {
        start -= start > name.data && lag_is_upper(start[-1]);
    } else {
        while (start > name.data && lag_is_upper(start[-1]))
            start--;
    }
    return lag_text_between(start, end);
}

bool lag_could_name_object(struct lag_text word)
{
    if (!word.size || is_participle(word) || lag_is_plural(word) || verb_of(word))
        return false;
    return !lag_text_listed(word, function_words) && !lag_text_listed(word, quantity_words);
}

bool lag_is_gerund_noun(struct lag_text previous, struct lag_text word, struct lag_text next)
{
    if (!has_ending(word, "ing", SHORTEST_PARTICIPLE) || verb_of(word))
        return false;
    return verb_of(previous) || lag_text_listed(previous, "for in of") ||
           (!previous.size && verb_of(next));
}

bool lag_is_state_word(struct lag_text word)
{
    return is_participle(word) ||
           (word.size > 1 && lag_text_any(word, lag_is_upper) && !lag_text_any(word, lag_is_lower));
}

bool lag_is_resource_noun(struct lag_text noun)
{
    return lag_text_listed(
        noun,
        "agent backend broker consumer host machine node peer pid pod relay replica runner server "
        "slot thread upstream worker");
}

bool lag_introduces_resource(struct lag_text word)
{
    return lag_is_resource_noun(word) || lag_text_listed(word, "executor hostname instance");
}

bool lag_could_be_name(struct lag_text word)
{
    return word.size > 1 && !is_participle(word) && !verb_of(word) &&
           !lag_text_listed(word, function_words) && !lag_text_listed(word, quantity_words) &&
           !lag_text_listed(
               word,
               "active busy down false idle name nil none null pool process ready true unknown");
}

/* The words of a message, as prose: not the parts of names from code, and not the keys of values.
 */
struct reader {
    struct lag_text text;
    const char *at;
    struct lag_text word;
    struct lag_text previous;
    const char *event_name_end; /* a message that is one word, such as "job_failed", is prose */
    bool in_first_sentence;
    bool is_warning; /* or worse */
};

static bool is_in_code_name(const struct reader *reader)
{
    const char *start = reader->word.data;
    const char *end = lag_text_end(reader->word);

    if (end <= reader->event_name_end)
        return false;

    bool has_underscore = (start > reader->text.data && start[-1] == '_') ||
                          (end < lag_text_end(reader->text) && *end == '_');

    if (has_underscore && lag_is_lower(*start))
        return true;
    if (start - reader->text.data >= 2 && start[-1] == '.' && lag_is_letter(start[-2]))
        return true;
    return lag_text_end(reader->text) - end >= 2 && end[0] == '.' && lag_is_letter(end[1]);
}

/* "failed=0", "error code 3", "error: none" and "running: Set()" report on other things. */
static bool is_key(const struct reader *reader)
{
    static const char *const sequels[] = {
        "=",      " = ",   ": \1",   ":\1",     "':",  "\":", ": none",
        ": null", ": nil", ": None", ": <nil>", ": [", ": {"};
    struct lag_text rest = lag_text_between(lag_text_end(reader->word), lag_text_end(reader->text));

    for (size_t i = 0; i < LAG_COUNT_OF(sequels); i++) {
        if (lag_text_starts_with(rest, sequels[i]) && (!reader->is_warning || i <= 1))
            return true;
    }
    if (lag_text_starts_with(rest, " code \1"))
        return !reader->is_warning;
    if (!lag_text_starts_with(rest, ": "))
        return false;

    const char *after_name =
        lag_skip_while(rest.data + strlen(": "), lag_text_end(rest), lag_is_letter);
    return after_name < lag_text_end(rest) && *after_name == '(';
}

/* In "120 passed, 0 failed" the number is a count, as no noun stands before it. */
static bool is_counted(const struct reader *reader)
{
    struct lag_text before = lag_text_between(reader->text.data, reader->word.data);

    return lag_text_ends_with(before, ", \1 ") || lag_text_ends_with(before, ": \1 ") ||
           lag_text_ends_with(before, " with \1 ") || lag_text_ends_with(before, " and \1 ");
}

static bool next_word(struct reader *reader)
{
    const char *end = lag_text_end(reader->text);

    reader->previous = reader->word;
    while (reader->at < end) {
        if (!lag_is_letter(*reader->at)) {
            if (*reader->at == '.' && reader->at + 1 < end && reader->at[1] == ' ' &&
                reader->previous.size)
                reader->in_first_sentence = false;
            reader->at++;
            continue;
        }

        reader->word = lag_text_between(reader->at, lag_skip_while(reader->at, end, lag_is_letter));
        reader->at = lag_text_end(reader->word);
        if (!is_in_code_name(reader) && !is_key(reader) && !is_counted(reader))
            return true;
    }
    return false;
}

static bool is_in_state_name(char c)
{
    return lag_is_letter(c) || c == '_';
}

/* Of "from RUNNING to FAILED" and "RUNNING -> FAILED", only the new state counts. */
static struct lag_text new_state_in(struct lag_text text)
{
    const char *end = lag_text_end(text);
    const char *from = text.size ? memmem(text.data, text.size, " from ", strlen(" from ")) : NULL;
    const char *arrow = text.size ? memmem(text.data, text.size, " -> ", strlen(" -> ")) : NULL;

    if (from) {
        const char *old = from + strlen(" from ");
        struct lag_text rest = lag_text_between(lag_skip_while(old, end, is_in_state_name), end);

        if (rest.data > old && lag_text_starts_with(rest, " to "))
            return rest;
    }
    if (arrow && arrow > text.data && lag_is_upper(arrow[-1]))
        return lag_text_between(arrow, end);
    return text;
}

static bool is_last_word(const struct reader *reader)
{
    struct reader ahead = *reader;

    return !next_word(&ahead) || lag_text_listed(ahead.word, "in after with successfully");
}

/* In a line that is no warning, "sent the error report" must not spoil "completed". */
static bool gives_verdict(const struct reader *reader, enum lag_verb standing)
{
    if (reader->is_warning || standing == LAG_VERB_CANCELLED || lag_is_state_word(reader->word))
        return true;
    return lag_text_listed(reader->previous, "got outcome result state status with") ||
           (!lag_verb_ends(standing) && is_last_word(reader));
}

/* The first verb stands, unless a later one in its sentence gives the outcome. */
static bool overrules(const struct reader *reader, enum lag_verb verb, enum lag_verb standing)
{
    if (!standing)
        return true;
    if (!reader->in_first_sentence || verb <= standing || !lag_verb_ends(verb))
        return false;
    if (verb == LAG_VERB_STOPPED)
        return !lag_verb_ends(standing) && is_last_word(reader);
    if (verb == LAG_VERB_FAILED)
        return gives_verdict(reader, standing);
    return lag_verb_ends(standing) || is_last_word(reader);
}

static enum lag_verb weak_verb_of(struct lag_text word)
{
    if (lag_text_listed(word, "during ignored ignoring missing nothing retrying skipped skipping "
                              "trying using waiting warning"))
        return LAG_VERB_NONE;
    if (has_ending(word, "ing", SHORTEST_PARTICIPLE))
        return LAG_VERB_STARTED;
    if (is_participle(word) || lag_text_listed(word, "built made paid sent sold written wrote"))
        return LAG_VERB_DONE;
    return LAG_VERB_NONE;
}

/* As a status, words tell of an end that would not elsewhere. */
static enum lag_verb verb_of_status(const struct reader *reader)
{
    struct lag_text before = lag_text_between(reader->text.data, reader->word.data);

    if (!lag_text_ends_with(before, "="))
        return LAG_VERB_NONE;
    before.size--;
    if (!lag_text_listed(lag_last_word(before), "outcome result state status"))
        return LAG_VERB_NONE;
    if (lag_text_listed(reader->word, "ok passed sent successful"))
        return LAG_VERB_DONE;
    return lag_text_listed(reader->word, "expired timeout") ? LAG_VERB_FAILED : LAG_VERB_NONE;
}

static void take_word_of_waiting(struct lag_sense *sense, struct lag_text word)
{
    sense->waits |=
        lag_text_listed(word, "blocked contention deadlock stuck wait waited waiting waits");
    sense->holds |= lag_text_listed(word, "blocker blocking held holder holding holds");
    sense->unlocks |= lag_text_listed(lag_last_word(word), "unlock unlocked");
    sense->names_lock |= lag_text_listed(lag_last_word(word),
                                         "deadlock latch lease lock locked locks mutex semaphore");
}

static void take_word(struct lag_sense *sense, const struct reader *reader)
{
    struct lag_text word = reader->word;
    enum lag_verb verb = verb_of(word) ?: verb_of_status(reader);

    if (lag_text_listed(reader->previous, "no not without if never") ||
        (lag_text_listed(reader->previous, "on") &&
         lag_text_listed(word, "error exception failure start success"))) {
        sense->trouble |= lag_text_listed(reader->previous, "not") && verb == LAG_VERB_DONE;
        return;
    }

    take_word_of_waiting(sense, word);
    sense->is_of_connection |= word.data < reader->text.data + OPENING_SIZE &&
                               lag_text_listed(word, "channel connection session socket");
    if (!sense->weak_verb && reader->in_first_sentence)
        sense->weak_verb = weak_verb_of(word);
    if (verb && overrules(reader, verb, sense->verb))
        sense->verb = verb;
    sense->trouble |= (verb == LAG_VERB_FAILED && (sense->verb == verb || reader->is_warning)) ||
                      lag_text_listed(word, "cannot unable");
    sense->trouble |= lag_text_is(word, "not") && lag_text_listed(reader->previous, "can could");
    sense->retry |= lag_text_listed(word, "deferred reconnecting requeued retried retrying") ||
                    (lag_text_listed(word, "retry") && !sense->verb);
    sense->farewell |= lag_text_listed(
        word,
        "bye exit exiting goodbye shutdown shutting signal sigterm stopped stopping terminating");
}

struct lag_text lag_prose_of(struct lag_text shape)
{
    size_t signs = 0;
    size_t first = 0;

    for (size_t i = 0; i < shape.size && shape.data[i] != '\t'; i++) {
        if (shape.data[i] == '=' || shape.data[i] == '{' ||
            (shape.data[i] == ':' && i && lag_is_one_of(shape.data[i - 1], "'\"")))
            first = signs++ ? first : i;
    }
    return signs > MOST_KEYS_IN_PROSE ? lag_text_head(shape, first) : shape;
}

static bool is_in_event_name(char c)
{
    return lag_is_letter(c) || c == '_' || c == '.';
}

static const char *event_name_end(struct lag_text text)
{
    const char *end = lag_skip_while(text.data, lag_text_end(text), is_in_event_name);

    return end < lag_text_end(text) && *end == '\t' ? end : text.data;
}

struct lag_sense lag_sense_of(struct lag_text shape, enum lag_level level)
{
    struct lag_text text = new_state_in(lag_prose_of(shape));
    struct reader reader = {.text = text,
                            .at = text.data,
                            .event_name_end = event_name_end(text),
                            .in_first_sentence = true,
                            .is_warning = level >= LAG_LEVEL_WARN};
    struct lag_sense sense = {0};

    while (next_word(&reader))
        take_word(&sense, &reader);

    if (lag_exception_in(level >= LAG_LEVEL_WARN ? shape : lag_prose_of(shape)).size ||
        level == LAG_LEVEL_FATAL || (level == LAG_LEVEL_ERROR && !sense.verb && !sense.farewell)) {
        sense.verb = LAG_VERB_FAILED;
        sense.trouble = true;
    }

    /* Debug output talks of errors that are none. */
    if (level == LAG_LEVEL_TRACE || level == LAG_LEVEL_DEBUG) {
        sense.trouble = false;
        if (sense.verb == LAG_VERB_FAILED)
            sense.verb = LAG_VERB_NONE;
    }
    return sense;
}
