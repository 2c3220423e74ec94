#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum {
    MOST_STEPS = 1000000,
    LONGEST_REASON = 200,
    GROUP_NUMBER_SIZE = 2,
};

struct lag_regex {
    char *pattern;
    pcre2_code *code;
    pcre2_match_context *limits;
    uint32_t group_count;
    const char **names; /* by group */
};

struct lag_match {
    const struct lag_regex *regex;
    pcre2_match_data *data;
    const char *subject;
    bool gave_up;
};

/* An entry of the table is the number of a group, high byte first, and then its name. */
static void read_names(struct lag_regex *regex)
{
    const uint8_t *entry;
    uint32_t count;
    uint32_t entry_size;

    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);

    regex->names = lag_new_array(const char *, regex->group_count + 1);
    for (uint32_t i = 0; i < count; i++, entry += entry_size)
        regex->names[entry[0] << CHAR_BIT | entry[1]] = (const char *)entry + GROUP_NUMBER_SIZE;
}

struct lag_error *lag_regex_create(const char *pattern, struct lag_regex **ret)
{
    int status;
    size_t offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_DUPNAMES | PCRE2_NEVER_BACKSLASH_C, &status, &offset, NULL);

    if (!code) {
        PCRE2_UCHAR reason[LONGEST_REASON];

        pcre2_get_error_message(status, reason, sizeof(reason));
        return lag_error_create("%s at column %zu", (const char *)reason, offset + 1);
    }

    *ret = lag_new(struct lag_regex);
    **ret = (struct lag_regex){lag_duplicate(pattern), code, pcre2_match_context_create(NULL)};
    if (!(*ret)->limits)
        lag_out_of_memory();

    /* Where there is no JIT, matching is only slower. */
    (void)pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    pcre2_set_match_limit((*ret)->limits, MOST_STEPS);
    read_names(*ret);
    return NULL;
}

void lag_regex_destroy(struct lag_regex *regex)
{
    if (!regex)
        return;
    pcre2_code_free(regex->code);
    pcre2_match_context_free(regex->limits);
    free(regex->names);
    free(regex->pattern);
    free(regex);
}

const char *lag_regex_pattern(const struct lag_regex *regex)
{
    return regex->pattern;
}

unsigned lag_regex_group_count(const struct lag_regex *regex)
{
    return regex->group_count;
}

const char *lag_regex_group_name(const struct lag_regex *regex, unsigned group)
{
    return regex->names[group];
}

struct lag_match *lag_match_create(const struct lag_regex *regex)
{
    struct lag_match *match = lag_new(struct lag_match);

    match->regex = regex;
    match->data = pcre2_match_data_create_from_pattern(regex->code, NULL);
    if (!match->data)
        lag_out_of_memory();
    return match;
}

void lag_match_destroy(struct lag_match *match)
{
    if (match)
        pcre2_match_data_free(match->data);
    free(match);
}

static int search(struct lag_match *match, struct lag_text text, size_t from, uint32_t options)
{
    return pcre2_match(match->regex->code, (PCRE2_SPTR)text.data, text.size, from, options,
                       match->data, match->regex->limits);
}

bool lag_match_find(struct lag_match *match, struct lag_text text, size_t from)
{
    int status = search(match, text, from, 0);

    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = search(match, text, from, PCRE2_NO_JIT);
    match->subject = text.data;
    match->gave_up = status < 0 && status != PCRE2_ERROR_NOMATCH;
    return status > 0;
}

bool lag_match_gave_up(const struct lag_match *match)
{
    return match->gave_up;
}

struct lag_text lag_match_group(const struct lag_match *match, unsigned group)
{
    const size_t *bounds = pcre2_get_ovector_pointer(match->data) + 2 * (size_t)group;

    if (bounds[0] == PCRE2_UNSET || bounds[1] < bounds[0])
        return (struct lag_text){0};
    return (struct lag_text){match->subject + bounds[0], bounds[1] - bounds[0]};
}
