#include "cli/change_options.h"

#define USUAL_SPEED_UP 2.0
#define LEAST_SPEED_UP 0.001

enum {
    MOST_CORES = 1000000,
};

static const char *keep(struct settings *settings, struct lag_text name)
{
    return lag_arena_copy(&settings->change_names, name.data, name.size);
}

static const char *add_change(struct settings *settings, enum lag_change_kind kind,
                              struct lag_text name, double factor)
{
    struct lag_text rest = name;
    struct lag_text prefix = lag_text_split(&rest, ':');
    enum lag_target target = LAG_TARGET_COUNT - 1;

    while (target && !(rest.size && lag_text_is(prefix, lag_target_name(target))))
        target--;
    lag_push(
        &settings->changes,
        (struct lag_change){kind, target, keep(settings, target ? rest : name), .factor = factor});
    return name.size ? NULL : "a name";
}

static const char *parse_faster(struct settings *settings, const char *value)
{
    const char *sign = strrchr(value, '=');
    char *end = NULL;
    double speed_up = sign ? strtod(sign + 1, &end) : USUAL_SPEED_UP;

    if (sign &&
        (end == sign + 1 || (*end && strcmp(end, "x") != 0) || !(speed_up >= LEAST_SPEED_UP)))
        return "NAME or NAME=FACTOR, such as 'stage 4=3'";
    return add_change(settings, LAG_CHANGE_FASTER,
                      sign ? lag_text_between(value, sign) : lag_text_of(value), 1 / speed_up);
}

static const char *parse_without(struct settings *settings, const char *value)
{
    return add_change(settings, LAG_CHANGE_FASTER, lag_text_of(value), 0);
}

static const char *parse_level(struct settings *settings, const char *value)
{
    return add_change(settings, LAG_CHANGE_LEVEL, lag_text_of(value), 1);
}

static const char *parse_colocate(struct settings *settings, const char *value)
{
    struct lag_text other = lag_text_of(value);
    struct lag_text name = lag_text_trim(lag_text_split(&other, ','));

    other = lag_text_trim(other);
    lag_push(&settings->changes,
             (struct lag_change){LAG_CHANGE_COLOCATE, LAG_TARGET_WORKER, keep(settings, name),
                                 keep(settings, other), 0});
    return name.size && other.size ? NULL : "two workers parted by a comma";
}

static const char *parse_counts(const char *value, lag_indexes *ret)
{
    struct lag_text rest = lag_text_of(value);

    do {
        struct lag_text word = lag_text_trim(lag_text_split(&rest, ','));
        LAG_AUTO_FREE char *text = lag_format("%.*s", LAG_TEXT_ARGS(word));
        size_t count;

        if (!parse_count(text, 1, MOST_CORES, &count))
            return "whole numbers from 1, such as 4,8,16";
        lag_push(ret, (uint32_t)count);
    } while (rest.size);
    return NULL;
}

static const char *parse_cores(struct settings *settings, const char *value)
{
    return parse_counts(value, &settings->cores);
}

static const char *parse_executors(struct settings *settings, const char *value)
{
    return parse_counts(value, &settings->executors);
}

const struct option change_options[] = {
    {"faster", 0, "NAME[=N]",
     "Make an operator, type, worker or span N times as fast (default 2). May be repeated, as may "
     "the next three.",
     .parse = parse_faster},
    {"without", 0, "NAME", "Let it take no time at all, as in --without collection.",
     .parse = parse_without},
    {"level", 0, "NAME", "Cut what it took to the median of its siblings.", .parse = parse_level},
    {"colocate", 0, "A,B", "Let what these two workers send each other take no time.",
     .parse = parse_colocate},
    {"cores", 0, "N,...", "Schedule the work again on so many cores in all.", .parse = parse_cores},
    {"executors", 0, "N,...", "Likewise on so many workers, of the size that they had.",
     .parse = parse_executors},
    {"run", 0, "NAME", "Look at this run only.", .field = offsetof(struct settings, run)},
    {0},
};
