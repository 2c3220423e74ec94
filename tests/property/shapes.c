/* Shaping loses nothing, and the quick match never disagrees with it. */
#include "summary/shape.h"
#include "support/harness.h"

enum {
    RANDOM_LINES = 30000,
    MUTATIONS = 8,
    MOST_PIECES = 12,
    LINE_ROOM = 2 * LAG_SHAPE_ROOM,
    EXACT_DIGITS = 16,
};

struct shaped {
    char shape[LAG_SHAPE_ROOM];
    size_t size;
    struct lag_values values;
};

struct line {
    char text[LINE_ROOM];
    size_t size;
};

/* Pieces are glued together as they come, which makes the awkward tokens. */
static const char *const pieces[] = {" ",      " ",        " ",        " ",
                                     "=",      ",",        "(",        ")",
                                     "[",      "]",        "#",        ":",
                                     ".",      "/",        "//",       "-",
                                     "_",      "%",        "!",        "\t",
                                     "0",      "7",        "007",      "42",
                                     "1.5",    "0.050",    "3.",       "ms",
                                     "KiB",    "s",        "crate",    "Finished",
                                     "key:",   "a",        "é",        "0x1f",
                                     "\1",     "\3",       "hdfs:",    "10.0.0.1",
                                     "/tmp/x", "12345678", "worker-3", "18446744073709551616"};

static struct lag_text text_of(const struct line *line)
{
    return (struct lag_text){line->text, line->size};
}

static void add_piece(struct line *line, const char *piece)
{
    line->size = (size_t)(stpcpy(line->text + line->size, piece) - line->text);
}

static void make_line(struct line *line, uint64_t *seed)
{
    *line = (struct line){0};
    for (uint32_t left = random_below(seed, MOST_PIECES); left > 0; left--)
        add_piece(line, pieces[random_below(seed, LAG_COUNT_OF(pieces))]);
}

/* Puts a piece, or nothing, in place of up to two bytes. */
static void mutate(const struct line *line, struct line *ret, uint64_t *seed)
{
    size_t start = random_below(seed, line->size + 1);
    size_t end = start + random_below(seed, 3);

    *ret = (struct line){.size = start};
    memcpy(ret->text, line->text, start);
    if (random_below(seed, 4))
        add_piece(ret, pieces[random_below(seed, LAG_COUNT_OF(pieces))]);
    add_piece(ret, line->text + LAG_MIN(end, line->size));
}

static void shape_line(const struct line *line, struct lag_strings *tokens, struct shaped *ret)
{
    *ret = (struct shaped){0};
    ret->size =
        (size_t)(lag_shape_text(text_of(line), tokens, ret->shape, &ret->values) - ret->shape);
}

static struct lag_text shape_of(const struct shaped *shaped)
{
    return (struct lag_text){shaped->shape, shaped->size};
}

static bool is_in_decimal(char c)
{
    return lag_is_digit(c) || c == '.';
}

/* Decimals are only promised to 16 digits. */
static bool has_long_decimal(const struct line *line)
{
    const char *end = line->text + line->size;

    for (const char *at = line->text; at < end; at++) {
        struct lag_text number = lag_text_between(at, lag_skip_while(at, end, is_in_decimal));

        if (number.size > EXACT_DIGITS + 1 && lag_text_has(number, '.'))
            return true;
    }
    return false;
}

static char *round_trip(const struct line *line)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings tokens = {0};
    lag_buffer back = {0};
    struct shaped shaped;

    shape_line(line, &tokens, &shaped);
    lag_append_unshaped(&back, shape_of(&shaped), &shaped.values, &tokens);
    return lag_buffer_take(&back);
}

static void values_become_markers(void **state)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings tokens = {0};
    struct line line = {0};
    struct shaped shaped;

    add_piece(&line, "Moved crate 17 to /yard/north in 2.50s, key:0x1f.");
    shape_line(&line, &tokens, &shaped);

    assert_true(lag_text_is(shape_of(&shaped), "Moved crate \1 to \3 in \2s, key:\3."));
    assert_int_equal(shaped.values.items[0], 17);
    assert_string_equal(lag_string(&tokens, shaped.values.items[1]), "/yard/north");
    assert_true(lag_hole_number(LAG_MARK_DECIMAL, shaped.values.items[2]) == 2.5);
    assert_string_equal(lag_string(&tokens, shaped.values.items[3]), "0x1f");
}

static void unshaping_gives_the_line_back(void **state)
{
    uint64_t seed = 1;

    for (int round = 0; round < RANDOM_LINES; round++) {
        struct line line;

        make_line(&line, &seed);

        LAG_AUTO_FREE char *back = round_trip(&line);
        if (!has_long_decimal(&line))
            assert_string_equal(back, line.text);
    }
}

static void check_cut(const char *piece, size_t least_kept)
{
    struct line line = {0};

    while (line.size <= LAG_SHAPE_ROOM)
        add_piece(&line, piece);

    LAG_AUTO_FREE char *back = round_trip(&line);
    assert_in_range(strlen(back), least_kept, LAG_LONGEST_SHAPED_TEXT);
    assert_true(lag_text_starts_with(text_of(&line), back));
}

static void past_the_limits_the_head_comes_back(void **state)
{
    check_cut("crate ", LAG_LONGEST_SHAPED_TEXT - strlen("crate "));
    check_cut(" 42", LAG_MOST_HOLES * strlen(" 42"));
}

/* Returns whether it matched. */
static bool check_match(const struct line *line, const struct shaped *guess,
                        struct lag_strings *tokens)
{
    uint16_t literals[LAG_MOST_HOLES + 1] = {0};
    unsigned holes = 0;
    struct lag_values values;
    struct shaped truth;

    for (size_t i = 0; i < guess->size; i++) {
        if (lag_is_mark(guess->shape[i]))
            holes++;
        else
            literals[holes]++;
    }
    if (!lag_match_shape(text_of(line), guess->shape, literals, holes, tokens, &values))
        return false;

    shape_line(line, tokens, &truth);
    if (!lag_text_equal(shape_of(&truth), shape_of(guess)) || values.count != truth.values.count ||
        memcmp(values.items, truth.values.items, holes * sizeof(values.items[0])) != 0)
        fail_msg("\"%s\" has the shape \"%.*s\", but matched \"%.*s\"", line->text,
                 LAG_TEXT_ARGS(shape_of(&truth)), LAG_TEXT_ARGS(shape_of(guess)));
    return true;
}

static void matching_agrees_with_shaping(void **state)
{
    LAG_CLEANUP(lag_strings_deinit) struct lag_strings tokens = {0};
    uint64_t seed = 2;
    size_t own_matches = 0;
    size_t near_matches = 0;

    for (int round = 0; round < RANDOM_LINES; round++) {
        struct line line;
        struct line near;
        struct shaped shaped;

        make_line(&line, &seed);
        shape_line(&line, &tokens, &shaped);
        own_matches += check_match(&line, &shaped, &tokens);
        for (int i = 0; i < MUTATIONS; i++) {
            mutate(&line, &near, &seed);
            near_matches += check_match(&near, &shaped, &tokens);
        }
    }

    /* A match that always said no would never disagree. */
    assert_true(own_matches > RANDOM_LINES / 2);
    assert_true(near_matches > RANDOM_LINES / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_become_markers),
        cmocka_unit_test(unshaping_gives_the_line_back),
        cmocka_unit_test(past_the_limits_the_head_comes_back),
        cmocka_unit_test(matching_agrees_with_shaping),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
