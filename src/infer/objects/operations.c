/* Which spans of work do the same kind of thing, and so can be held against each other. */
#include "infer/objects/inference.h"

#include "base/hash.h"
#include "base/statistics.h"

enum {
    LEAST_ON_A_ROUTE = 5,
    MOST_ON_RARE_ROUTES_PERCENT = 20,
};

struct route {
    uint32_t span;
    uint32_t key;
};

struct classifier {
    const struct lag_inference *inference;
    struct lag_spans *spans;
    LAG_VECTOR(struct route) routes;
    struct lag_map of_shape;
    struct lag_map users; /* by route */
    lag_buffer text;
};

struct lag_text lag_route_in(const struct lag_inference *inference, uint32_t row)
{
    const struct lag_summary *summary = inference->summary;
    const char *marks = lag_shape_of(inference, row)->marks;
    struct lag_values values;

    lag_values_of(inference, row, &values);
    for (unsigned i = 0; i < values.count; i++) {
        struct lag_text token = marks[i] == LAG_MARK_TOKEN
                                    ? lag_strings_text(&summary->tokens, (uint32_t)values.items[i])
                                    : lag_text_of("");

        if (lag_text_starts_with(token, "/"))
            return lag_text_split(&token, '?');
    }
    return lag_text_of("");
}

static bool is_in_code_name(char c)
{
    return lag_is_letter(c) || c == '_' || c == '.' || c == ':';
}

static bool names_operation(struct lag_text word, struct lag_text previous)
{
    struct lag_text inside =
        word.size > 2 ? (struct lag_text){word.data + 1, word.size - 2} : lag_text_of("");

    if (lag_text_listed(lag_last_word(previous),
                        "action class handler job method op operation rule step task type") ||
        lag_text_is(previous, "name"))
        return true;
    return inside.size && !lag_text_all(inside, lag_is_lower) && lag_text_any(inside, lag_is_lower);
}

/* A template may have a hole for the name of the operation. A worker's name there is no such thing.
 */
static uint32_t operation_in(struct classifier *classifier, uint32_t row)
{
    const struct lag_inference *inference = classifier->inference;
    uint32_t shape = inference->rows.items[row].shape;
    uint32_t *known = lag_map_at(&classifier->of_shape, shape, LAG_NONE);
    const struct lag_statement *statement = lag_statement_of(inference, row);
    struct lag_text text = inference->summary->shapes.items[shape].key.text;
    struct lag_text previous = {0};

    if (*known != LAG_NONE)
        return *known;

    classifier->text.count = 0;
    lag_append_number(&classifier->text, statement->template);
    for (const char *at = text.data; at < lag_text_end(text) && !statement->names.count; at++) {
        struct lag_text word =
            lag_text_between(at, lag_skip_while(at, lag_text_end(text), is_in_code_name));

        if (word.size && names_operation(word, previous))
            lag_append(&classifier->text, word);
        previous = word.size ? word : previous;
        at += word.size;
    }
    *known = (uint32_t)lag_hash(lag_buffer_text(&classifier->text)) / 2;
    return *known;
}

/* Pods of one workload are peers. Those of two may word different work alike. */
static struct lag_text workload_in(const struct classifier *classifier, uint32_t row)
{
    return lag_stream_workload(lag_source_of(classifier->inference, row)->stream);
}

/* "/orders/17/items" and "/orders/9/items" are one route. */
static void add_route(struct classifier *classifier, uint32_t span, uint32_t row)
{
    struct lag_text rest = lag_route_in(classifier->inference, row);
    uint32_t operation = operation_in(classifier, row);

    classifier->text.count = 0;
    lag_append_number(&classifier->text, operation);
    lag_append(&classifier->text, workload_in(classifier, row));
    while (rest.size) {
        struct lag_text segment = lag_text_split(&rest, '/');

        lag_append(&classifier->text,
                   lag_text_any(segment, lag_is_digit) ? lag_text_of("") : segment);
        lag_append_char(&classifier->text, '/');
    }

    uint32_t key = (uint32_t)lag_hash(lag_buffer_text(&classifier->text));
    lag_push(&classifier->routes, (struct route){span, key});
    lag_map_tally(&classifier->users, key);
}

/* Paths and words that seldom repeat are data, and say nothing of what is done. */
static void apply_routes(struct classifier *classifier)
{
    size_t rare = 0;

    lag_for_each (route, &classifier->routes)
        rare += lag_map_tally_of(&classifier->users, route->key) < LEAST_ON_A_ROUTE;

    bool pools_rare = lag_at_least(rare, classifier->routes.count, MOST_ON_RARE_ROUTES_PERCENT);
    lag_for_each (route, &classifier->routes) {
        if (!pools_rare || lag_map_tally_of(&classifier->users, route->key) >= LEAST_ON_A_ROUTE)
            classifier->spans->operation[route->span] = route->key;
    }
}

/* How the work is first announced. Without that, its first line is a matter of chance. */
static uint32_t telling_row(const struct lag_inference *inference, const struct lag_object *object,
                            const struct lag_life *life)
{
    bool is_announced = object->first_time <= life->start &&
                        !lag_verb_ends(lag_verb_in(inference, object->first_row));

    if (lag_type_at(inference, object->type)->has_steps)
        return life->opening;
    if (is_announced || lag_verb_in(inference, object->first_row) == LAG_VERB_QUEUED)
        return object->first_row;
    return lag_verb_in(inference, life->opening) == LAG_VERB_STARTED ? life->opening
                                                                     : life->closing;
}

static void classify(struct classifier *classifier, uint32_t index, const struct lag_life *life,
                     uint32_t span)
{
    const struct lag_inference *inference = classifier->inference;
    const struct lag_object *object = lag_object_at(inference, index);
    const struct lag_object_type *type = lag_type_at(inference, object->type);
    uint32_t *operation = &classifier->spans->operation[span];

    if (type->form == LAG_ID_FIELDED) {
        *operation = inference->vocabulary->names.items[object->key].operation;
    } else if (type->has_kinds) {
        *operation = object->spelling;
    } else if (!type->container_count || type->has_steps) {
        uint32_t row = telling_row(inference, object, life);

        *operation = lag_statement_of(inference, row)->template ^
                     (uint32_t)lag_hash(workload_in(classifier, row));
        add_route(classifier, span, row);
    }
}

void lag_emit_operations(const struct lag_inference *inference, struct lag_run *run)
{
    struct classifier classifier = {inference, &run->spans};

    if (inference->work_type == LAG_NONE)
        return;

    lag_for_each (member, &lag_type_at(inference, inference->work_type)->members)
        classify(&classifier, *member, lag_life_of(inference, *member),
                 lag_object_at(inference, *member)->span);
    lag_for_each (try, &inference->earlier_tries) {
        if (try->span != LAG_NONE)
            classify(&classifier, try->object, &try->life, try->span);
    }
    apply_routes(&classifier);

    free(classifier.routes.items);
    free(classifier.text.items);
    lag_map_deinit(&classifier.users);
    lag_map_deinit(&classifier.of_shape);
}
