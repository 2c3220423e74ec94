/* Applies the user's rules. A declared id is looked for in the text of every record. */
#include "infer/objects/vocabulary.h"

#include <fnmatch.h>

#include "summary/replay.h"

struct finder {
    struct lag_vocabulary *vocabulary;
    struct lag_match **matches; /* by rule */
    lag_buffer text;
    size_t hole_starts[LAG_MOST_HOLES];
    size_t hole_ends[LAG_MOST_HOLES];
    unsigned hole_count;
    lag_buffer name;
};

void lag_id_rules_deinit(struct lag_id_rules *rules)
{
    lag_for_each (rule, &rules->declared)
        lag_regex_destroy(rule->regex);
    lag_vector_deinit(&rules->declared);
    lag_vector_deinit(&rules->ignored);
}

static void restore_text(struct finder *finder, const struct lag_entry *entry,
                         const struct lag_values *values)
{
    const struct lag_summary *summary = finder->vocabulary->summary;
    struct lag_text shape = summary->shapes.items[entry->shape].key.text;

    finder->text.count = 0;
    finder->hole_count = 0;
    for (size_t i = 0; i < shape.size; i++) {
        if (!lag_is_mark(shape.data[i])) {
            lag_append_char(&finder->text, shape.data[i]);
            continue;
        }

        unsigned hole = finder->hole_count++;
        finder->hole_starts[hole] = finder->text.count;
        lag_append_value(&finder->text, shape.data[i], values->items[hole], &summary->tokens);
        finder->hole_ends[hole] = finder->text.count;
    }
}

static uint64_t holes_within(const struct finder *finder, struct lag_text id)
{
    size_t start = (size_t)(id.data - finder->text.items);
    uint64_t holes = 0;

    for (unsigned i = 0; i < finder->hole_count; i++) {
        if (finder->hole_starts[i] < start + id.size && finder->hole_ends[i] > start)
            holes |= UINT64_C(1) << i;
    }
    return holes;
}

/* A bare number means nothing without its noun. */
static void add_id(struct finder *finder, const struct lag_id_rule *rule, struct lag_text id)
{
    struct lag_vocabulary *vocabulary = finder->vocabulary;
    uint32_t spelling = lag_vocabulary_spelling(vocabulary, LAG_ID_NAME, rule->name);

    finder->name.count = 0;
    if (!lag_text_any(id, lag_is_letter))
        lag_append_format(&finder->name, "%.*s ", LAG_TEXT_ARGS(rule->name));
    lag_append(&finder->name, id);
    vocabulary->spellings.items[spelling].declared = true;
    lag_add_name_term(vocabulary, lag_buffer_text(&finder->name), spelling);
}

/* Returns the holes that the ids take up. */
static uint64_t apply_rule(struct finder *finder, size_t index)
{
    const struct lag_id_rule *rule = &finder->vocabulary->rules->declared.items[index];
    struct lag_match *match = finder->matches[index];
    struct lag_text text = lag_buffer_text(&finder->text);
    uint64_t holes = 0;

    for (size_t from = 0; from < text.size && lag_match_find(match, text, from);) {
        struct lag_text id =
            lag_match_group(match, LAG_MIN(lag_regex_group_count(rule->regex), 1U));
        struct lag_text whole = lag_match_group(match, 0);

        if (id.size) {
            add_id(finder, rule, id);
            holes |= holes_within(finder, id);
        }
        from = whole.size ? LAG_MAX((size_t)(lag_text_end(whole) - text.data), from + 1) : from + 1;
    }
    return holes;
}

static uint64_t apply_rules(struct finder *finder)
{
    uint64_t holes = 0;

    for (size_t i = 0; i < finder->vocabulary->rules->declared.count; i++)
        holes |= apply_rule(finder, i);
    return holes;
}

static void search_record(struct finder *finder, const struct lag_entry *entry,
                          const struct lag_values *values)
{
    struct lag_vocabulary *vocabulary = finder->vocabulary;
    size_t first = vocabulary->terms.count;

    restore_text(finder, entry, values);

    struct lag_declared_ids ids = {.holes = apply_rules(finder)};
    size_t in_message = vocabulary->terms.count;

    if (entry->context != LAG_NONE) {
        finder->text.count = 0;
        finder->hole_count = 0;
        lag_append(&finder->text, lag_strings_text(&vocabulary->summary->contexts, entry->context));
        apply_rules(finder);
    }
    for (size_t i = in_message; i < vocabulary->terms.count; i++)
        vocabulary->terms.items[i].embedded = true;

    ids.terms = lag_terms_from(vocabulary, first);
    if (!ids.terms.count)
        return;
    lag_map_at(&vocabulary->declared_of, (uintptr_t)entry->values,
               (uint32_t)vocabulary->declared.count);
    lag_push(&vocabulary->declared, ids);
}

void lag_find_declared_ids(struct lag_vocabulary *vocabulary)
{
    size_t count = vocabulary->rules->declared.count;

    if (!count)
        return;

    struct finder finder = {vocabulary, lag_new_array(struct lag_match *, count)};
    for (size_t i = 0; i < count; i++)
        finder.matches[i] = lag_match_create(vocabulary->rules->declared.items[i].regex);

    lag_for_each (part, &vocabulary->summary->parts) {
        struct lag_replay replay = lag_replay_of(vocabulary->summary, part);
        struct lag_entry entry;
        struct lag_values values = {0};

        while (lag_replay_next(&replay, &entry, &values))
            search_record(&finder, &entry, &values);
    }

    for (size_t i = 0; i < count; i++)
        lag_match_destroy(finder.matches[i]);
    free(finder.matches);
    free(finder.text.items);
    free(finder.name.items);
}

bool lag_is_ignored(const struct lag_vocabulary *vocabulary, const char *label)
{
    lag_for_each (pattern, &vocabulary->rules->ignored) {
        if (fnmatch(*pattern, label, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool names_any_noun(const struct lag_vocabulary *vocabulary, const char *pattern)
{
    lag_for_each (noun, &vocabulary->nouns.texts) {
        if (fnmatch(pattern, noun->data, FNM_CASEFOLD) == 0)
            return true;
    }
    return fnmatch(pattern, LAG_NAMELESS_LABEL, FNM_CASEFOLD) == 0;
}

static bool has_found_any(const struct lag_vocabulary *vocabulary, const struct lag_id_rule *rule)
{
    lag_for_each (spelling, &vocabulary->spellings) {
        if (spelling->declared && lag_text_equal_nocase(lag_text_of(spelling->label), rule->name))
            return true;
    }
    return false;
}

void lag_find_idle_rules(const struct lag_vocabulary *vocabulary, lag_labels *ret)
{
    lag_for_each (rule, &vocabulary->rules->declared) {
        if (!has_found_any(vocabulary, rule))
            lag_push(ret, rule->typed);
    }
    lag_for_each (pattern, &vocabulary->rules->ignored) {
        if (!names_any_noun(vocabulary, *pattern))
            lag_push(ret, *pattern);
    }
}
