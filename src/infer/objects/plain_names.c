/*
 * Names without digits, as in "worker alder" and "instance=shop-a". They are part of a shape, and
 * show as shapes that differ in nothing but the word after a noun for a resource.
 */
#include "infer/objects/vocabulary.h"

enum {
    MOST_SEPARATORS = 3,
};

struct candidate {
    uint32_t shape;
    uint32_t place; /* the shape with this word left out */
    struct lag_text noun;
    struct lag_text word;
};

struct search {
    struct lag_vocabulary *vocabulary;
    LAG_VECTOR(struct candidate) candidates; /* by shape */
    struct lag_strings places;
    struct lag_strings words;
    struct lag_map first_word_in; /* by place */
    struct lag_map varying;       /* places */
    lag_buffer text;
};

static bool is_in_name(char c)
{
    return lag_is_letter(c) || c == '-' || c == '_' || c == '.' || c == '@';
}

static struct lag_text word_at(const char *at, const char *end)
{
    struct lag_text word = lag_text_between(at, lag_skip_while(at, end, is_in_name));

    while (word.size && !lag_is_letter(word.data[word.size - 1]))
        word.size--;
    return word;
}

/* The noun that a word gives to the name after it, as "worker_name" gives "worker"; else empty. */
static struct lag_text noun_in(struct lag_text word)
{
    struct lag_text last = lag_last_word(word);

    if (lag_text_listed(last, "id name") && last.size < word.size) {
        word.size -= last.size;
        word.size -= !lag_is_letter(word.data[word.size - 1]);
        last = lag_last_word(word);
    }
    return lag_introduces_resource(last) ? last : lag_text_head(last, 0);
}

static struct lag_text name_after(const char *at, const char *end)
{
    for (int i = 0; i < MOST_SEPARATORS && at < end && lag_is_one_of(*at, " =:'\"[("); i++)
        at++;

    struct lag_text word = word_at(at, end);
    bool is_key = lag_text_end(word) < end && lag_is_one_of(*lag_text_end(word), "=(");

    return lag_text_head(word, !is_key && lag_could_be_name(word) ? word.size : 0);
}

static void add_candidate(struct search *search, struct lag_text shape, struct candidate candidate)
{
    search->text.count = 0;
    lag_append(&search->text, lag_text_between(shape.data, candidate.word.data));
    lag_append_char(&search->text, '\0');
    lag_append(&search->text, lag_text_between(lag_text_end(candidate.word), lag_text_end(shape)));
    candidate.place = lag_intern(&search->places, lag_buffer_text(&search->text));

    uint32_t word = lag_intern(&search->words, candidate.word);
    if (*lag_map_at(&search->first_word_in, candidate.place, word) != word)
        lag_map_tally(&search->varying, candidate.place);
    lag_push(&search->candidates, candidate);
}

static void search_shape(struct search *search, uint32_t index)
{
    struct lag_text shape = search->vocabulary->summary->shapes.items[index].key.text;
    const char *end = lag_text_end(lag_prose_of(shape));

    for (const char *at = shape.data; at < end; at++) {
        struct lag_text word = word_at(at, end);
        struct lag_text noun = word.size ? noun_in(word) : word;
        struct lag_text name = noun.size ? name_after(lag_text_end(word), end) : noun;

        if (name.size)
            add_candidate(search, shape, (struct candidate){index, .noun = noun, .word = name});
        at += word.size;
    }
}

/* A word that varies in one place is a name wherever it follows such a noun. */
static void keep_names(struct search *search)
{
    LAG_AUTO_FREE bool *is_name = lag_new_array(bool, lag_strings_count(&search->words));
    size_t kept = 0;

    lag_for_each (candidate, &search->candidates) {
        if (lag_map_tally_of(&search->varying, candidate->place))
            is_name[lag_strings_find(&search->words, candidate->word)] = true;
    }
    lag_for_each (candidate, &search->candidates) {
        if (is_name[lag_strings_find(&search->words, candidate->word)])
            search->candidates.items[kept++] = *candidate;
    }
    search->candidates.count = kept;
}

static void remove_word(lag_buffer *text, struct lag_text word)
{
    char *found = memmem(text->items, text->count, word.data, word.size);

    if (!found)
        return;
    text->count -= word.size;
    memmove(found, found + word.size, text->count - (size_t)(found - text->items));
}

/* Returns the first candidate of the next shape. */
static size_t give_names(struct search *search, size_t first, struct lag_map *template_of_text)
{
    struct lag_vocabulary *vocabulary = search->vocabulary;
    uint32_t shape = search->candidates.items[first].shape;
    struct lag_statement *statement = &vocabulary->statements[shape];
    size_t first_term = vocabulary->terms.count;
    size_t at = first;

    search->text.count = 0;
    lag_append_string(&search->text, vocabulary->templates->list.items[statement->template].text);
    for (; at < search->candidates.count && search->candidates.items[at].shape == shape; at++) {
        const struct candidate *candidate = &search->candidates.items[at];
        uint32_t spelling = lag_vocabulary_spelling(vocabulary, LAG_ID_NAME, candidate->noun);

        vocabulary->spellings.items[spelling].plain = true;
        lag_add_name_term(vocabulary, candidate->word, spelling);
        remove_word(&search->text, candidate->word);
    }

    statement->names = lag_terms_from(vocabulary, first_term);
    statement->template =
        *lag_map_at(template_of_text, lag_intern(&search->places, lag_buffer_text(&search->text)),
                    statement->template);
    statement->family = lag_family_of(vocabulary, statement);
    return at;
}

void lag_find_plain_names(struct lag_vocabulary *vocabulary)
{
    struct search search = {.vocabulary = vocabulary};
    LAG_AUTO_MAP struct lag_map template_of_text = {0};

    for (uint32_t i = 0; i < vocabulary->summary->shapes.count; i++)
        search_shape(&search, i);
    keep_names(&search);
    for (size_t at = 0; at < search.candidates.count;)
        at = give_names(&search, at, &template_of_text);

    free(search.candidates.items);
    free(search.text.items);
    lag_strings_deinit(&search.places);
    lag_strings_deinit(&search.words);
    lag_map_deinit(&search.first_word_in);
    lag_map_deinit(&search.varying);
}
