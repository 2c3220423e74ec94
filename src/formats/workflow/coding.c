#include "formats/workflow/coding.h"

/* The fraction of a second, or a zone, may carry a stamp past the last instant. */
#define LATEST_INSTANT (LAG_LATEST_TIME + LAG_DAY)
#define GREATEST_AMOUNT 1e19

enum {
    NO_WORD,
    NEXT_WORD,
    FIRST_OLD_WORD,
};

struct entry {
    const char *word;
    uint32_t index;
};

static uint64_t reference_to(struct lag_workflow_coder *coder, const char *word)
{
    if (!coder->codec.into || !word)
        return NO_WORD;

    uint64_t id = lag_intern(coder->words, lag_text_of(word));
    return id == coder->words_used ? NEXT_WORD : FIRST_OLD_WORD + id;
}

void lag_code_word(struct lag_workflow_coder *coder, const char **word)
{
    struct lag_codec *codec = &coder->codec;
    uint64_t reference = lag_code_number(codec, reference_to(coder, *word), UINT32_MAX);

    if (reference == NO_WORD)
        return;

    uint64_t id = reference == NEXT_WORD ? coder->words_used++ : reference - FIRST_OLD_WORD;
    lag_code_require(codec, id < lag_strings_count(coder->words));
    if (!codec->into && !codec->cursor.failed)
        *word = lag_string(coder->words, (uint32_t)id);
}

static int compare_entries(const void *a, const void *b, void *context)
{
    const struct entry *left = a;
    const struct entry *right = b;

    return LAG_COMPARE(left->index, right->index) ?: strcmp(left->word ?: "", right->word ?: "");
}

static void code_entry(struct lag_workflow_coder *coder, struct entry *entry)
{
    lag_code_word(coder, &entry->word);
    lag_code_field(&coder->codec, entry->index, UINT32_MAX);
}

/* The order of the slots depends on addresses, and that of a checkpoint must not. */
void lag_code_word_map(struct lag_workflow_coder *coder, struct lag_map *map, size_t limit)
{
    LAG_AUTO_VECTOR LAG_VECTOR(struct entry) entries = {0};

    for (size_t i = 0; i < map->slot_count; i++) {
        const struct lag_map_slot *slot = &map->slots[i];

        if (slot->used) /* NOLINTNEXTLINE(performance-no-int-to-ptr): the keys are pointers */
            lag_push(&entries, (struct entry){(const char *)(uintptr_t)slot->key, slot->value});
    }
    lag_sort(&entries, compare_entries, NULL);
    lag_code_items(coder, &entries, code_entry);
    if (coder->codec.into)
        return;

    lag_for_each (entry, &entries) {
        lag_code_require(&coder->codec, entry->index < limit);
        lag_map_at(map, (uintptr_t)entry->word, entry->index);
    }
}

void lag_code_buffer(struct lag_workflow_coder *coder, lag_buffer *buffer)
{
    struct lag_text text = lag_code_text(&coder->codec, lag_buffer_text(buffer));

    if (!coder->codec.into)
        lag_append(buffer, text);
}

/* Steps wrap around, so that a false one overflows nothing before it is checked. */
static uint64_t step_between(uint64_t from, uint64_t to)
{
    return lag_zigzag((int64_t)(to - from));
}

static uint64_t after_step(uint64_t from, uint64_t step)
{
    return from + (uint64_t)lag_unzigzag(step);
}

void lag_code_place(struct lag_workflow_coder *coder, struct lag_place *place)
{
    struct lag_codec *codec = &coder->codec;
    struct lag_place last = coder->place;
    uint64_t lines = place->line ? step_between(last.line, place->line) + 1 : 0;

    lag_code_field(codec, lines, UINT64_MAX);
    if (!lines)
        return;

    uint64_t bytes = lag_code_number(codec, step_between(last.offset, place->offset), UINT64_MAX);
    *place = (struct lag_place){coder->end.source, (uint32_t)after_step(last.line, lines - 1),
                                after_step(last.offset, bytes)};
    coder->place = *place;
    lag_code_require(codec, place->line && place->line <= coder->end.line &&
                                place->offset < coder->end.offset);
}

void lag_code_instant(struct lag_workflow_coder *coder, lag_time *instant)
{
    uint64_t last = (uint64_t)coder->instant;
    uint64_t step = *instant == LAG_NO_TIME ? 0 : step_between(last, (uint64_t)*instant) + 1;

    lag_code_field(&coder->codec, step, UINT64_MAX);
    *instant = step ? (lag_time)after_step(last, step - 1) : LAG_NO_TIME;
    if (!step)
        return;

    coder->instant = *instant;
    lag_code_require(&coder->codec, *instant >= LAG_EARLIEST_TIME && *instant <= LATEST_INSTANT);
}

void lag_code_optional_index(struct lag_workflow_coder *coder, uint32_t *index)
{
    *index = (uint32_t)lag_code_number(&coder->codec, (uint32_t)(*index + 1), UINT32_MAX) - 1;
}

static void code_duration(struct lag_codec *codec, lag_time *duration)
{
    *duration = lag_code_time(codec, *duration);
    lag_code_require(codec, *duration == LAG_NO_TIME || *duration >= 0);
}

static void code_amount(struct lag_codec *codec, double *amount)
{
    *amount = lag_code_double(codec, *amount);
    lag_code_require(codec, *amount >= 0 && *amount <= GREATEST_AMOUNT);
}

static void code_attempt(struct lag_workflow_coder *coder, struct lag_attempt *attempt)
{
    struct lag_codec *codec = &coder->codec;

    lag_code_optional_index(coder, &attempt->task);
    lag_code_optional_index(coder, &attempt->rule);
    lag_code_word(coder, &attempt->worker);
    lag_code_word(coder, &attempt->category);
    lag_code_word(coder, &attempt->command);
    attempt->pid = lag_code_integer(codec, attempt->pid);
    attempt->exit = lag_code_integer(codec, attempt->exit);
    lag_code_field(codec, attempt->outcome, LAG_OUTCOME_CANCELLED);
    lag_code_field(codec, attempt->was_put_back, true);

    code_amount(codec, &attempt->cores);
    code_amount(codec, &attempt->megabytes_of_memory);
    code_amount(codec, &attempt->megabytes_of_disk);
    code_amount(codec, &attempt->seconds_allowed);
    code_amount(codec, &attempt->bytes);

    lag_code_instant(coder, &attempt->ready);
    lag_code_instant(coder, &attempt->start);
    lag_code_instant(coder, &attempt->exited);
    lag_code_instant(coder, &attempt->end);
    code_duration(codec, &attempt->sending);
    code_duration(codec, &attempt->execution);
    code_duration(codec, &attempt->fetching);
    lag_code_place(coder, &attempt->arrival);
    lag_code_place(coder, &attempt->opening);
    lag_code_place(coder, &attempt->closing);
}

/* Only merging tells when it was last heard. */
static void code_worker(struct lag_workflow_coder *coder, struct lag_worker *worker)
{
    lag_code_word(coder, &worker->address);
    lag_code_word(coder, &worker->id);
    lag_code_word(coder, &worker->host);
    lag_code_word(coder, &worker->loss);
    code_amount(&coder->codec, &worker->cores);
    lag_code_instant(coder, &worker->start);
    lag_code_instant(coder, &worker->end);
    lag_code_place(coder, &worker->opening);
    lag_code_place(coder, &worker->closing);
    lag_code_require(&coder->codec, worker->address && worker->start != LAG_NO_TIME);
}

static void code_rule(struct lag_workflow_coder *coder, struct lag_rule *rule)
{
    lag_code_word(coder, &rule->command);
    lag_code_word(coder, &rule->category);
    lag_code_word(coder, &rule->inputs);
    lag_code_word(coder, &rule->outputs);
    lag_code_field(&coder->codec, rule->is_local, true);
    lag_code_field(&coder->codec, rule->state, LAG_RULE_STATE_COUNT - 1);
    lag_code_place(coder, &rule->definition);
    lag_code_place(coder, &rule->last_change);
}

static bool is_sound(const struct lag_trait *trait)
{
    switch (trait->kind) {
    case LAG_TRAIT_MISSING_INPUT:
    case LAG_TRAIT_MISSING_OUTPUT:
    case LAG_TRAIT_SIGNAL:
    case LAG_TRAIT_LIMIT:
    case LAG_TRAIT_ENVIRONMENT:
        return !trait->value;
    case LAG_TRAIT_INPUT:
    case LAG_TRAIT_OUTPUT:
    case LAG_TRAIT_LAST_WORDS:
    case LAG_TRAIT_VARIABLE:
        return trait->name;
    case LAG_TRAIT_PROGRAM:
        return trait->name && trait->value;
    default:
        return false; /* the others come of concluding and stating */
    }
}

static void code_trait(struct lag_workflow_coder *coder, struct lag_trait *trait)
{
    lag_code_field(&coder->codec, trait->span, UINT32_MAX);
    lag_code_field(&coder->codec, trait->kind, LAG_TRAIT_ENVIRONMENT);
    lag_code_word(coder, &trait->name);
    lag_code_word(coder, &trait->value);
    lag_code_field(&coder->codec, trait->is_guessed, true);
    lag_code_place(coder, &trait->place);
    lag_code_require(&coder->codec, is_sound(trait));
}

static void code_line(struct lag_workflow_coder *coder, struct lag_attempt_line *line)
{
    lag_code_field(&coder->codec, line->attempt, UINT32_MAX);
    lag_code_place(coder, &line->place);
}

static void code_process(struct lag_workflow_coder *coder, struct lag_traced_process *process)
{
    process->pid = lag_code_integer(&coder->codec, process->pid);
    process->parent = lag_code_integer(&coder->codec, process->parent);
    process->exit = lag_code_integer(&coder->codec, process->exit);
    lag_code_word(coder, &process->signal);
    lag_code_word(coder, &process->command);
}

static void code_file(struct lag_workflow_coder *coder, struct lag_traced_file *file)
{
    lag_code_word(coder, &file->path);
    lag_code_word(coder, &file->error);
    lag_code_field(&coder->codec, file->is_missing, true);
    lag_code_field(&coder->codec, file->is_program, true);
    lag_code_place(coder, &file->place);
    lag_code_require(&coder->codec, file->path);
}

static void check_session(struct lag_codec *codec, const struct lag_workflow_session *session)
{
    lag_code_require(codec, (session->start == LAG_NO_TIME) == (session->end == LAG_NO_TIME));
    lag_code_require(codec, session->start <= session->end);
    lag_code_require(codec, session->rules.count <= LAG_MOST_RULES);
    lag_for_each (trait, &session->traits)
        lag_code_require(codec, trait->span < session->attempts.count);
    lag_for_each (line, &session->lines)
        lag_code_require(codec, line->attempt < session->attempts.count);
}

static void code_session(struct lag_workflow_coder *coder, struct lag_workflow_session *session)
{
    struct lag_codec *codec = &coder->codec;

    session->pid = lag_code_integer(codec, session->pid);
    session->port = lag_code_integer(codec, session->port);
    lag_code_word(coder, &session->manager);
    lag_code_instant(coder, &session->start);
    lag_code_instant(coder, &session->end);
    lag_code_place(coder, &session->opening);
    lag_code_place(coder, &session->closing);
    lag_code_place(coder, &session->last_line);
    lag_code_field(codec, session->was_aborted, true);

    lag_code_items(coder, &session->attempts, code_attempt);
    lag_code_items(coder, &session->workers, code_worker);
    lag_code_items(coder, &session->rules, code_rule);
    lag_code_items(coder, &session->traits, code_trait);
    lag_code_items(coder, &session->lines, code_line);
    lag_code_items(coder, &session->processes, code_process);
    lag_code_items(coder, &session->files, code_file);
    check_session(codec, session);
}

void lag_code_workflow_log(struct lag_workflow_coder *coder, struct lag_workflow_log *log)
{
    struct lag_codec *codec = &coder->codec;

    lag_code_field(codec, log->first_damaged_line, coder->end.line);
    lag_code_field(codec, log->damaged_lines, coder->end.line);
    lag_code_items(coder, &log->sessions, code_session);
    lag_for_each (session, &log->sessions)
        session->log = log;

    /* Concluding gives a trace its first process, if it has none. */
    lag_code_require(codec, log->sessions.count);
    if (lag_is_call_trace(log->type))
        lag_code_require(codec,
                         log->sessions.count == 1 && log->sessions.items[0].attempts.count == 1);
}
