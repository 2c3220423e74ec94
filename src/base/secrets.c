#include "base/secrets.h"

#include "base/secret_patterns.h"

enum {
    SHORTEST_KNOWN_SECRET = sizeof(LAG_MASK) - 1,
};

static struct lag_regex *compile(const char *pattern)
{
    struct lag_regex *regex = NULL;

    /* The patterns are our own, so only a lack of memory can make this fail. */
    if (lag_regex_create(pattern, &regex))
        lag_out_of_memory();
    return regex;
}

void lag_masker_init(struct lag_masker *masker, bool masks_usual, const lag_regexes *patterns)
{
    *masker = (struct lag_masker){0};
    lag_for_each (pattern, patterns)
        lag_push(&masker->matches, lag_match_create(*pattern));
    if (!masks_usual)
        return;

    masker->usual = compile(lag_usual_secrets);
    masker->secret_key = compile(lag_secret_key_ending);
    masker->key_match = lag_match_create(masker->secret_key);
    lag_push(&masker->matches, lag_match_create(masker->usual));
}

void lag_masker_deinit(struct lag_masker *masker)
{
    lag_for_each (match, &masker->matches)
        lag_match_destroy(*match);
    if (masker->usual) {
        lag_match_destroy(masker->key_match);
        lag_regex_destroy(masker->secret_key);
        lag_regex_destroy(masker->usual);
    }
    free(masker->matches.items);
    free(masker->texts[0].items);
    free(masker->texts[1].items);
    lag_strings_deinit(&masker->known);
    lag_strings_deinit(&masker->literals);
}

static bool is_in_token(char c)
{
    return lag_is_alnum(c) || c == '_' || c == '-';
}

/* The parts of an id such as "job_0012" are each of letters or of digits. */
static bool mixes_letters_and_digits(struct lag_text text)
{
    size_t turns = 0;

    for (size_t i = 1; i < text.size; i++)
        turns += lag_is_alnum(text.data[i - 1]) && lag_is_alnum(text.data[i]) &&
                 lag_is_digit(text.data[i - 1]) != lag_is_digit(text.data[i]);
    return turns > 1 || (turns && lag_text_all(text, lag_is_alnum));
}

static void remember(struct lag_masker *masker, struct lag_text secret)
{
    masker->count++;
    if (secret.size >= SHORTEST_KNOWN_SECRET && lag_text_all(secret, is_in_token) &&
        mixes_letters_and_digits(secret))
        lag_intern(&masker->known, secret);
}

/* Only where it is no part of a longer word. Returns whether anything was masked. */
static bool mask_literal(struct lag_text secret, struct lag_text text, lag_buffer *into)
{
    const char *end = lag_text_end(text);
    const char *done = text.data;

    into->count = 0;
    for (const char *at = done;
         at < end && (at = memmem(at, (size_t)(end - at), secret.data, secret.size));
         at += secret.size) {
        if ((at > text.data && lag_is_alnum(at[-1])) ||
            (at + secret.size < end && lag_is_alnum(at[secret.size])))
            continue;
        lag_append(into, lag_text_between(done, at));
        lag_append_string(into, LAG_MASK);
        done = at + secret.size;
    }
    if (into->count)
        lag_append(into, lag_text_between(done, end));
    return into->count;
}

/* Returns whether anything was masked. A search that cannot finish masks all the rest. */
static bool mask_matches(struct lag_masker *masker, struct lag_match *match, struct lag_text text,
                         lag_buffer *into)
{
    const char *done = text.data;

    into->count = 0;
    for (size_t from = 0; from < text.size && lag_match_find(match, text, from);) {
        struct lag_text secret = lag_match_group(match, 0);

        from = LAG_MAX((size_t)(lag_text_end(secret) - text.data), from + 1);
        if (!secret.size || secret.data < done)
            continue;
        lag_append(into, lag_text_between(done, secret.data));
        lag_append_string(into, LAG_MASK);
        remember(masker, secret);
        done = lag_text_end(secret);
    }

    if (text.size && lag_match_gave_up(match))
        lag_append_string(into, LAG_MASK);
    else if (into->count)
        lag_append(into, lag_text_between(done, lag_text_end(text)));
    return into->count;
}

struct lag_text lag_mask(struct lag_masker *masker, struct lag_text text)
{
    size_t spare = text.data == masker->texts[0].items;

    for (uint32_t i = 0; i < lag_strings_count(&masker->literals); i++) {
        if (mask_literal(lag_strings_text(&masker->literals, i), text, &masker->texts[spare])) {
            text = lag_buffer_text(&masker->texts[spare]);
            spare = !spare;
        }
    }
    lag_for_each (match, &masker->matches) {
        if (mask_matches(masker, *match, text, &masker->texts[spare])) {
            text = lag_buffer_text(&masker->texts[spare]);
            spare = !spare;
        }
    }
    return text;
}

bool lag_mentions_secret_key(struct lag_masker *masker, struct lag_text text)
{
    return masker->usual && lag_match_find(masker->key_match, text, 0);
}

bool lag_is_secret_key(struct lag_masker *masker, struct lag_text key)
{
    for (size_t from = 0; masker->usual && lag_match_find(masker->key_match, key, from);) {
        struct lag_text ending = lag_match_group(masker->key_match, 0);

        if (lag_text_end(ending) == lag_text_end(key))
            return true;
        from = (size_t)(ending.data - key.data) + 1;
    }
    return false;
}

void lag_mask_everywhere(struct lag_masker *masker, struct lag_text secret)
{
    lag_intern(&masker->literals, secret);
}

struct lag_text lag_mask_value(struct lag_masker *masker, struct lag_text key,
                               struct lag_text value)
{
    if (!lag_is_secret_key(masker, key))
        return value;
    remember(masker, value);
    return lag_text_of(LAG_MASK);
}

struct lag_text lag_mask_variable(struct lag_masker *masker, struct lag_text name,
                                  struct lag_text value)
{
    if (lag_text_is(name, "PWD") || !value.size)
        return value;
    if (lag_text_ends_with(name, "_KEY") || lag_text_contains(name, "SECRET"))
        return lag_text_of(LAG_MASK);
    return lag_mask(masker, lag_mask_value(masker, name, value));
}

/* From inside a string to after its closing quote. */
static const char *append_string(const struct lag_masker *masker, const char *at, const char *end,
                                 lag_buffer *into)
{
    const size_t size_of_unicode_escape = strlen("\\u003c");

    while (at < end && *at != '"') {
        struct lag_text word = lag_text_between(at, lag_skip_while(at, end, is_in_token));
        bool is_known = word.size >= SHORTEST_KNOWN_SECRET &&
                        lag_strings_find(&masker->known, word) != LAG_NONE;

        if (*at == '\\')
            word.size = at[1] == 'u' ? size_of_unicode_escape : 2;
        word.size = LAG_MAX(word.size, 1U);
        lag_append(into, is_known ? lag_text_of(LAG_MASK) : word);
        at += word.size;
    }
    lag_append_char(into, '"');
    return at + 1;
}

void lag_append_without_known_secrets(const struct lag_masker *masker, struct lag_text json,
                                      lag_buffer *into)
{
    const char *end = lag_text_end(json);
    const char *at = json.data;

    while (lag_strings_count(&masker->known) && at < end) {
        const char *quote = memchr(at, '"', (size_t)(end - at));

        if (!quote)
            break;
        lag_append(into, lag_text_between(at, quote + 1));
        at = append_string(masker, quote + 1, end, into);
    }
    lag_append(into, lag_text_between(at, end));
}
