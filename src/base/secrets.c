#include "base/secrets.h"

enum {
    SHORTEST_KNOWN_SECRET = sizeof(LAG_MASK) - 1,
};

/* A key ends in one of these, so that "max_tokens" and "token_count" are none. */
#define KEY_ENDING                                                                         \
    "(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|sig|auth)|secret|token|credentials?|" \
    "signature|"                                                                           \
    "(?:api|access|account|private|secret|signing|licen[cs]e)[_.-]?key(?:[_-]?id)?|"       \
    "(?:j|php)sess(?:ion)?id|authorization|cookie)"

#define VALUE "(?!\\[masked)(?:\"\\K[^\"]+|'\\K[^']+|\\\\\"\\K[^\\\\\"]+|\\K[^\\s\"'\\\\,;&]+)"

/* What comes before \K stays. */
static const char usual_secrets[] =
    /* A user and password in a URL, or a token in their place. */
    "://\\K(?:[^/\\s:@\"]*:[^/\\s\"]*|(?=[^@]*\\d)[\\w-]{16,})(?=@)"
    /* Headers, to the end of their line or quotes. */
    "|(?i:authorization|cookie)\\\\?[\"']?\\s*[=:]\\s*\\[?\\\\?[\"']?\\K(?!masked)[^\\r\\n\"'\\\\]+"
    "|\\b(?:[Bb]earer|Basic) \\K(?=[A-Za-z]*[\\d=.]|\\w{20})[\\w.~+/=-]{8,}"
    /* key=value, "key": "value", --key value, and "key is value" if that has a digit. */
    "|(?i:" KEY_ENDING
    ")\\\\?[\"']?\\s*(?:=>|=|:)\\s*(?!\\d{1,3}\\b|null\\b|true\\b|false\\b)" VALUE
    "|--[\\w-]*?(?i:" KEY_ENDING ") +(?!-)" VALUE "|(?i:" KEY_ENDING
    ")(?: is)? (?=[\"']?[^\\s\\d]*\\d)(?=\\S{8})" VALUE
    /* Tokens that are known by their form. */
    "|\\beyJ[\\w-]{8,}\\.[\\w-]+(?:\\.[\\w-]*)?"
    "|\\b(?:A[KS]IA[A-Z\\d]{16}|AIza[\\w-]{35})\\b"
    "|\\b(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|sk-)[\\w-]{16,}"
    "|PRIVATE KEY-----\\K[\\w\\s+/=\\\\]+";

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

    masker->usual = compile(usual_secrets);
    masker->secret_key = compile("(?i)" KEY_ENDING "$");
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
}

static bool is_in_token(char c)
{
    return lag_is_alnum(c) || c == '_' || c == '-';
}

static void remember(struct lag_masker *masker, struct lag_text secret)
{
    masker->count++;
    if (secret.size >= SHORTEST_KNOWN_SECRET && lag_text_any(secret, lag_is_digit) &&
        lag_text_all(secret, is_in_token))
        lag_intern(&masker->known, secret);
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

    lag_for_each (match, &masker->matches) {
        if (mask_matches(masker, *match, text, &masker->texts[spare])) {
            text = lag_buffer_text(&masker->texts[spare]);
            spare = !spare;
        }
    }
    return text;
}

struct lag_text lag_mask_value(struct lag_masker *masker, struct lag_text key,
                               struct lag_text value)
{
    if (!masker->usual || !lag_match_find(masker->key_match, key, 0))
        return value;
    remember(masker, value);
    return lag_text_of(LAG_MASK);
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
