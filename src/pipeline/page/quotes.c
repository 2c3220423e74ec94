/* Rereads the page's lines, the most wanted first, for as long as their texts fit. */
#include "pipeline/page/page.h"
#include "pipeline/reread.h"

enum {
    /* More than the page keeps of either, so that no secret is cut before it is masked. */
    LONGEST_MESSAGE = 8000,
    BYTES_BESIDES_A_TEXT = 12,
};

struct quotes {
    struct lag_text *items; /* without data if the line could not be read */
    struct lag_arena arena;
    lag_buffer text;
};

static void keep_quote(void *context, size_t index, const struct lag_record *record)
{
    struct quotes *quotes = context;
    struct lag_text later_lines = lag_text_head(record->message, LONGEST_MESSAGE);
    lag_buffer *text = &quotes->text;

    text->count = 0;
    lag_append(text, lag_text_head(record->headline, LONGEST_MESSAGE));
    lag_text_split(&later_lines, '\n');
    if (later_lines.size) {
        lag_append_char(text, '\n');
        lag_append(text, later_lines);
    }
    quotes->items[index] = (struct lag_text){
        lag_arena_copy(&quotes->arena, lag_buffer_text(text).data, text->count), text->count};
}

static int compare_by_rank(const void *a, const void *b, void *context)
{
    const struct lag_page_line *lines = context;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;

    return LAG_COMPARE(lines[left].rank, lines[right].rank) ?: LAG_COMPARE(left, right);
}

/* A text is about as long as its template, so there is no need to read far more than can fit. */
static void choose_lines(const struct lag_page *page, lag_indexes *ret)
{
    size_t limit = lag_page_limit(page, 1);
    size_t size = lag_page_size(page);
    size_t count = 0;

    for (uint32_t i = 0; i < page->lines.count; i++)
        lag_push(ret, i);
    lag_sort(ret, compare_by_rank, page->lines.items);

    for (; count < ret->count && (size < limit || !page->lines.items[ret->items[count]].rank);
         count++) {
        const char *template =
            page->templates->list.items[page->lines.items[ret->items[count]].template].text;

        size += strlen(template) / 2 + BYTES_BESIDES_A_TEXT;
    }
    ret->count = count;
}

void lag_page_quote_lines(struct lag_page *page, const struct lag_study *study)
{
    size_t limit = lag_page_limit(page, 1);
    LAG_AUTO_VECTOR lag_indexes order = {0};

    choose_lines(page, &order);

    LAG_AUTO_FREE struct lag_place *places = lag_new_array(struct lag_place, order.count);
    struct quotes quotes = {lag_new_array(struct lag_text, order.count)};

    for (size_t i = 0; i < order.count; i++)
        places[i] = page->lines.items[order.items[i]].place;
    lag_reread(study->intake, &study->summary.sources, places, order.count, keep_quote, &quotes);

    for (size_t i = 0; i < order.count; i++) {
        if (page->lines.items[order.items[i]].rank && lag_page_size(page) >= limit)
            break;
        if (quotes.items[i].data)
            lag_page_add_text(page, order.items[i], quotes.items[i]);
    }
    free(quotes.items);
    free(quotes.text.items);
    lag_arena_deinit(&quotes.arena);
}
