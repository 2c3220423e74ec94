#include "report/page/exhibits.h"

void lag_page_add_citations(struct lag_page *page, const struct lag_finding *finding,
                            const struct lag_exhibit *exhibit)
{
    for (size_t i = 0; i < finding->evidence.count; i++) {
        lag_page_add_source(page, finding->evidence.items[i].place.source);
        for (size_t at = 0; at < exhibit->citations[i].count; at++)
            lag_page_add_line(page, &exhibit->citations[i].around[at], 0);
    }
}

static void put_citation(struct lag_page *page, struct lag_output *output,
                         const struct lag_evidence *evidence, const struct lag_citation *citation)
{
    lag_json_open(output, NULL, '{');
    lag_json_count(output, "source", evidence->place.source);
    lag_page_put_index(output, "span", citation->span);
    lag_json_count(output, "own", citation->own);
    lag_json_open(output, "lines", '[');
    for (size_t i = 0; i < citation->count; i++)
        lag_json_count(output, NULL, lag_page_add_line(page, &citation->around[i], 0));
    lag_json_close(output, ']');
    lag_json_close(output, '}');
}

static void put_dot(const struct lag_page *page, struct lag_output *output,
                    enum lag_picture_kind kind, const struct lag_dot *dot)
{
    lag_json_open(output, NULL, '[');
    if (kind == LAG_PICTURE_OVER_TIME || kind == LAG_PICTURE_ACTIVITY)
        lag_page_put_time(page, output, NULL, (lag_time)dot->x);
    else
        lag_json_number(output, NULL, dot->x);
    if (kind == LAG_PICTURE_ACTIVITY)
        lag_json_number(output, NULL, dot->y);
    else
        lag_page_put_duration(output, NULL, dot->y);
    lag_page_put_index(output, NULL, dot->span);
    lag_json_count(output, NULL, dot->stands_out);
    lag_json_close(output, ']');
}

static void put_picture(const struct lag_page *page, struct lag_output *output,
                        const struct lag_picture *picture)
{
    lag_json_open(output, "picture", '{');
    lag_json_word(output, "kind", lag_picture_kind_name(picture->kind));
    lag_json_string(output, "caption", picture->caption);
    lag_json_open(output, "labels", '[');
    lag_for_each (label, &picture->labels)
        lag_json_string(output, NULL, *label);
    lag_json_close(output, ']');
    lag_json_open(output, "dots", '[');
    lag_for_each (dot, &picture->dots)
        put_dot(page, output, picture->kind, dot);
    lag_json_close(output, ']');
    lag_json_close(output, '}');
}

void lag_page_add_exhibit(struct lag_page *page, const struct lag_diagnosis_view *view,
                          size_t index, const struct lag_exhibit *exhibit)
{
    const struct lag_finding *finding = &view->diagnosis->findings.items[index];
    struct lag_output *output = &page->parts[LAG_PART_EXHIBITS];
    LAG_CLEANUP(lag_output_deinit) struct lag_output command = {0};

    lag_put_next_command(&command, view, finding);
    lag_json_open(output, NULL, '{');
    lag_json_count(output, "rank", index + 1);
    lag_page_put_index(output, "run", exhibit->run);
    lag_page_put_index(output, "focus", exhibit->focus);
    lag_page_put_time(page, output, "start", finding->start);
    lag_page_put_time(page, output, "end", finding->end);
    lag_json_optional_text(output, "command", lag_buffer_text(&command.pending));
    put_picture(page, output, &finding->picture);

    lag_json_open(output, "citations", '[');
    for (size_t i = 0; i < finding->evidence.count; i++)
        put_citation(page, output, &finding->evidence.items[i], &exhibit->citations[i]);
    lag_json_close(output, ']');
    lag_json_end_item(output);
}

void lag_page_add_template(struct lag_page *page, const struct lag_mark *first,
                           const uint32_t counts[LAG_TEMPLATE_BUCKETS])
{
    uint32_t line = lag_page_add_line(page, first, 1);
    struct lag_output *output = lag_page_begin_row(page, LAG_PART_TEMPLATES);

    lag_json_count(output, NULL, line);
    lag_json_count(output, NULL, page->templates->list.items[first->template].level);
    lag_json_count(output, NULL, page->templates->list.items[first->template].count);
    lag_json_open(output, NULL, '[');
    for (size_t i = 0; i < LAG_TEMPLATE_BUCKETS; i++)
        lag_json_count(output, NULL, counts[i]);
    lag_json_close(output, ']');
    lag_page_end_row(output);
    page->template_rows.kept++;
}
