#include "report/objects.h"

#include "report/json.h"

static uint32_t join_type(struct lag_type_graph *graph, const struct lag_type *type)
{
    uint32_t at = 0;

    while (at < graph->types.count && (graph->types.items[at].kind != type->kind ||
                                       strcmp(graph->types.items[at].name, type->name) != 0))
        at++;
    if (at == graph->types.count)
        lag_push(&graph->types, (struct lag_type){.name = lag_arena_copy(&graph->arena, type->name,
                                                                         strlen(type->name)),
                                                  .kind = type->kind});

    struct lag_type *joined = &graph->types.items[at];
    if (type->aliases && !joined->aliases)
        joined->aliases = lag_arena_copy(&graph->arena, type->aliases, strlen(type->aliases));
    joined->count += type->count;
    return at;
}

static void join_link(struct lag_type_graph *graph, struct lag_type_link link)
{
    lag_for_each (known, &graph->links) {
        if (known->upper == link.upper && known->lower == link.lower && known->kind == link.kind)
            return;
    }
    lag_push(&graph->links, link);
}

void lag_type_graph_add(struct lag_type_graph *graph, const struct lag_run *run)
{
    LAG_AUTO_FREE uint32_t *joined = lag_new_indexes(run->types.count);

    for (size_t i = 0; i < run->types.count; i++)
        joined[i] = join_type(graph, &run->types.items[i]);
    lag_for_each (link, &run->type_links)
        join_link(graph, (struct lag_type_link){joined[link->upper], joined[link->lower],
                                                link->kind, link->basis});
}

void lag_type_graph_deinit(struct lag_type_graph *graph)
{
    free(graph->types.items);
    free(graph->links.items);
    lag_arena_deinit(&graph->arena);
}

static void put_parents(struct lag_output *output, const struct lag_type_graph *graph,
                        uint32_t type)
{
    const char *separator = "";

    lag_for_each (link, &graph->links) {
        if (link->lower != type)
            continue;
        lag_put(output, "%s%s ", separator, link->kind == LAG_LINK_CONTAINS ? "in" : "on");
        lag_put_name(output, graph->types.items[link->upper].name);
        lag_put(output, " (by %s)", lag_basis_name(link->basis));
        separator = ", ";
    }
}

static char *full_name(const struct lag_type *type)
{
    return lag_format("%s%s%s", type->name, type->aliases ? " = " : "", type->aliases ?: "");
}

void lag_write_types(struct lag_output *output, const struct lag_type_graph *graph, size_t most)
{
    size_t widest = strlen("TYPE");

    lag_for_each (type, &graph->types) {
        LAG_AUTO_FREE char *name = full_name(type);

        widest = LAG_MAX(widest, strlen(name));
    }

    lag_set_style(output, LAG_STYLE_DIM);
    lag_put(output, "%-*s  %9s  %-8s  PARENTS", (int)widest, "TYPE", "OBJECTS", "KIND");
    lag_set_style(output, LAG_STYLE_PLAIN);
    lag_end_line(output);

    for (uint32_t i = 0; i < graph->types.count && i < most; i++) {
        const struct lag_type *type = &graph->types.items[i];
        LAG_AUTO_FREE char *name = full_name(type);
        size_t used = lag_put_name(output, name);

        lag_put_blanks(output, widest - LAG_MIN(used, widest));
        lag_put(output, "  %9s  %-8s  ", lag_say_count(type->count).text,
                lag_span_kind_name(type->kind));
        put_parents(output, graph, i);
        while (lag_last(&output->pending) == ' ')
            output->pending.count--;
        lag_end_line(output);
    }
}

void lag_write_types_json(struct lag_output *output, const struct lag_type_graph *graph,
                          size_t most)
{
    for (uint32_t i = 0; i < graph->types.count && i < most; i++) {
        const struct lag_type *type = &graph->types.items[i];

        lag_json_open(output, NULL, '{');
        lag_json_string(output, "type", type->name);
        lag_json_list(output, "aliases", type->aliases);
        lag_json_word(output, "kind", lag_span_kind_name(type->kind));
        lag_json_count(output, "count", type->count);

        lag_json_open(output, "parents", '[');
        lag_for_each (link, &graph->links) {
            if (link->lower != i)
                continue;
            lag_json_open(output, NULL, '{');
            lag_json_string(output, "type", graph->types.items[link->upper].name);
            lag_json_word(output, "kind",
                          link->kind == LAG_LINK_CONTAINS ? "contained in"
                                                          : lag_link_kind_name(link->kind));
            lag_json_word(output, "basis", lag_basis_name(link->basis));
            lag_json_close(output, '}');
        }
        lag_json_close(output, ']');
        lag_json_end_item(output);
    }
}

void lag_write_types_dot(struct lag_output *output, const struct lag_type_graph *graph)
{
    lag_put(output, "digraph types {\n");
    for (uint32_t i = 0; i < graph->types.count; i++) {
        const struct lag_type *type = &graph->types.items[i];
        LAG_AUTO_FREE char *name = full_name(type);
        bool is_resource = type->kind == LAG_SPAN_RESOURCE || type->kind == LAG_SPAN_HOST;

        lag_put(output, "    t%u [shape=%s, label=\"", i, is_resource ? "ellipse" : "box");
        lag_put_dot_text(output, name);
        lag_put(output, "\\n%s\"];\n", lag_say_count(type->count).text);
    }

    lag_for_each (link, &graph->links) {
        lag_put(output, "    t%u -> t%u [label=\"%s\"%s];\n", link->upper, link->lower,
                lag_basis_name(link->basis),
                link->kind == LAG_LINK_CONTAINS ? "" : ", style=dashed");
    }
    lag_put(output, "}");
    lag_end_line(output);
}
