#include "model/record.h"

static const struct {
    const char *name;
    const char *spellings;
} levels[LAG_LEVEL_COUNT] = {
    [LAG_LEVEL_NONE] = {NULL, ""},
    [LAG_LEVEL_TRACE] = {"TRACE", "trace finest finer verbose trc trac trce t v"},
    [LAG_LEVEL_DEBUG] = {"DEBUG", "debug fine dbg debu dbug d"},
    [LAG_LEVEL_INFO] = {"INFO", "info information notice note config log inf i"},
    [LAG_LEVEL_WARN] = {"WARN", "warn warning wrn w"},
    [LAG_LEVEL_ERROR] = {"ERROR", "error severe err erro eror e"},
    [LAG_LEVEL_FATAL] = {"FATAL",
                         "fatal critical crit alert emerg emergency panic dpanic fata pani ftl f"},
};

const char *lag_level_name(enum lag_level level)
{
    return levels[level].name;
}

enum lag_level lag_level_of(struct lag_text word)
{
    if (word.size == 1 && !lag_is_upper(word.data[0]))
        return LAG_LEVEL_NONE;

    for (enum lag_level level = LAG_LEVEL_TRACE; level < LAG_LEVEL_COUNT; level++) {
        if (lag_text_listed(word, levels[level].spellings))
            return level;
    }
    return LAG_LEVEL_NONE;
}

enum lag_level lag_level_of_priority(unsigned long priority)
{
    static const enum lag_level by_priority[] = {
        LAG_LEVEL_FATAL, LAG_LEVEL_FATAL, LAG_LEVEL_FATAL, LAG_LEVEL_ERROR,
        LAG_LEVEL_WARN,  LAG_LEVEL_INFO,  LAG_LEVEL_INFO,  LAG_LEVEL_DEBUG,
    };

    return priority < LAG_COUNT_OF(by_priority) ? by_priority[priority] : LAG_LEVEL_NONE;
}

static bool is_in_class_name(char c)
{
    return lag_is_alnum(c) || c == '.' || c == '$' || c == '_';
}

static bool is_exception_name(struct lag_text name)
{
    static const char *const endings[] = {"Exception", "Error", "Throwable"};
    struct lag_text simple = lag_text_after_last(name, '.');

    if (!simple.size || !lag_is_upper(simple.data[0]))
        return false;

    for (size_t i = 0; i < LAG_COUNT_OF(endings); i++) {
        if (name.size > strlen(endings[i]) && lag_text_ends_with(name, endings[i]))
            return true;
    }
    return false;
}

struct lag_text lag_exception_in(struct lag_text text)
{
    const char *end = lag_text_end(text);

    for (const char *at = text.data; at < end; at++) {
        struct lag_text name = lag_text_between(at, lag_skip_while(at, end, is_in_class_name));

        if (is_exception_name(name))
            return name;
        at += name.size;
    }
    return lag_text_of("");
}
