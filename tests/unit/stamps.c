/* Time stamps in every form, and the reader's memory of the last one. */
#include <stdio.h>

#include "formats/stamp.h"
#include "support/harness.h"

enum {
    LINE_ROOM = 128,
    RANDOM_STAMPS = 4000,
    CHANGES_IN = 4,
};

#define ISO "2024-03-25 10:00:00"
#define TEN_O_CLOCK (1711360800 * LAG_SECOND)

struct reading {
    lag_time time; /* LAG_NO_TIME when refused */
    size_t size;
};

struct stamp_case {
    const char *text;
    const char *instant; /* NULL when it must be refused */
};

static const struct lag_stamp_form *form_like(const char *example)
{
    for (size_t i = 0; i < lag_stamp_form_count; i++) {
        if (strcmp(lag_stamp_forms[i].example, example) == 0)
            return &lag_stamp_forms[i];
    }
    fail_msg("no form like %s", example);
    return NULL;
}

static struct reading read_with(struct lag_stamp_reader *reader, const char *text)
{
    char line[LINE_ROOM] = {0};
    lag_time time = 0;

    assert_true(strlen(text) + LAG_STAMP_PREFIX_SIZE < sizeof(line));
    memcpy(line, text, strlen(text) + 1);

    const char *end = lag_stamp_read(reader, line, &time);
    return end ? (struct reading){time, (size_t)(end - line)} : (struct reading){LAG_NO_TIME, 0};
}

/* The file was last written an hour after the examples of the forms. */
static struct reading read_fresh(const struct lag_stamp_form *form, const char *text, lag_time zone)
{
    struct lag_stamp_reader reader;

    lag_stamp_reader_init(&reader, form, (struct lag_clock){{zone}}, TEN_O_CLOCK + LAG_HOUR);
    return read_with(&reader, text);
}

static void check_cases(const char *example, const struct stamp_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct reading reading = read_fresh(form_like(example), cases[i].text, 0);
        LAG_AUTO_VECTOR lag_buffer found = {0};

        if (reading.time != LAG_NO_TIME)
            lag_append_instant(&found, reading.time);
        if (strcmp(lag_buffer_string(&found), cases[i].instant ?: "") != 0)
            fail_msg("\"%s\" gave \"%s\"", cases[i].text, lag_buffer_string(&found));
        assert_int_equal(reading.size, cases[i].instant ? strlen(cases[i].text) : 0);
    }
}

static void every_form_reads_its_example(void **state)
{
    for (size_t i = 0; i < lag_stamp_form_count; i++) {
        const struct lag_stamp_form *form = &lag_stamp_forms[i];
        struct reading reading = read_fresh(form, form->example, 0);

        if (reading.time != TEN_O_CLOCK || reading.size != strlen(form->example))
            fail_msg("%s misreads %s", form->pattern, form->example);
    }
}

static void fractions_keep_nanoseconds(void **state)
{
    static const struct stamp_case cases[] = {
        {ISO ".5", "2024-03-25T10:00:00.500Z"},
        {ISO ",123", "2024-03-25T10:00:00.123Z"},
        {ISO ":123", "2024-03-25T10:00:00.123Z"},
        {ISO ".123456", "2024-03-25T10:00:00.123456Z"},
        {ISO ".123456789987", "2024-03-25T10:00:00.123456789Z"},
    };

    check_cases(ISO, cases, LAG_COUNT_OF(cases));
}

static void zones_are_taken_off(void **state)
{
    static const struct stamp_case cases[] = {
        {"2024-03-25T10:00:00Z", "2024-03-25T10:00:00.000Z"},
        {ISO "+05:30", "2024-03-25T04:30:00.000Z"},
        {ISO ".250 -0800", "2024-03-25T18:00:00.250Z"},
        {ISO "+14", "2024-03-24T20:00:00.000Z"},
        {ISO " CEST", "2024-03-25T08:00:00.000Z"},
        {ISO " MSK", "2024-03-25T07:00:00.000Z"},
        {ISO " ACDT", "2024-03-24T23:30:00.000Z"},
        {ISO " PDT", "2024-03-25T17:00:00.000Z"},
        {ISO " GMT+01:00", "2024-03-25T09:00:00.000Z"},
    };

    check_cases(ISO, cases, LAG_COUNT_OF(cases));
}

static void given_zone_yields_to_the_stamps_own(void **state)
{
    assert_int_equal(read_fresh(form_like(ISO), ISO, LAG_HOUR).time, TEN_O_CLOCK - LAG_HOUR);
    assert_int_equal(read_fresh(form_like(ISO), ISO "Z", LAG_HOUR).time, TEN_O_CLOCK);
}

static void words_of_the_message_are_no_zone(void **state)
{
    static const char *const lines[] = {ISO " -12 left",    ISO " ESTABLISHED", ISO " AMQP is up",
                                        ISO " p.m.Pool up", ISO " INFO up",     ISO " - up"};

    for (size_t i = 0; i < LAG_COUNT_OF(lines); i++) {
        struct reading reading = read_fresh(form_like(ISO), lines[i], 0);

        assert_int_equal(reading.time, TEN_O_CLOCK);
        assert_int_equal(reading.size, strlen(ISO));
    }
}

static void twelve_hour_clock(void **state)
{
    static const struct stamp_case cases[] = {
        {"Mar 25, 2024 12:05:00 AM", "2024-03-25T00:05:00.000Z"},
        {"Mar 25, 2024 9:05:00 AM", "2024-03-25T09:05:00.000Z"},
        {"Mar 25, 2024 12:05:00 PM", "2024-03-25T12:05:00.000Z"},
        {"March 25, 2024, 11:59:59pm", "2024-03-25T23:59:59.000Z"},
        {"Mar 25, 2024 3:00:00\u202fPM", "2024-03-25T15:00:00.000Z"},
        {"Mar 25, 2024 3:00:00 p.m.", "2024-03-25T15:00:00.000Z"},
        {"Mar 25, 2024 12:00:00 a.\u202fm.", "2024-03-25T00:00:00.000Z"},
        {"Mar 25, 2024 1:00:00 PM EST", "2024-03-25T18:00:00.000Z"},
    };

    check_cases("Mar 25, 2024 10:00:00", cases, LAG_COUNT_OF(cases));
}

static void missing_year_or_date_falls_before_the_files_time(void **state)
{
    static const struct stamp_case without_year[] = {
        {"Jan  1 00:00:01", "2024-01-01T00:00:01.000Z"},
        {"Dec 31 23:59:59", "2023-12-31T23:59:59.000Z"},
        {"Feb 29 12:00:00", "2024-02-29T12:00:00.000Z"},
        {"Mar 25 20:00:00", "2024-03-25T20:00:00.000Z"},
        {"Feb 30 12:00:00", NULL},
    };
    static const struct stamp_case without_date[] = {
        {"00:00:01", "2024-03-25T00:00:01.000Z"},
        {"23:59:59", "2024-03-24T23:59:59.000Z"},
    };

    check_cases("Mar 25 10:00:00", without_year, LAG_COUNT_OF(without_year));
    check_cases("10:00:00", without_date, LAG_COUNT_OF(without_date));
}

static void invalid_dates_are_refused(void **state)
{
    static const struct stamp_case cases[] = {
        {"2024-02-29 00:00:00", "2024-02-29T00:00:00.000Z"},
        {"2016-12-31 23:59:60", "2017-01-01T00:00:00.000Z"},
        {"2023-02-29 00:00:00"},
        {"2024-04-31 00:00:00"},
        {"2024-13-01 00:00:00"},
        {"2024-00-10 00:00:00"},
        {"2024-03-00 00:00:00"},
        {"2024-03-25 24:00:00"},
        {"2024-03-25 10:60:00"},
        {"2024-03-25 10:00:61"},
        {"2024-03-25 10:00:001"},
        {"9999-03-25 10:00:00"},
        {"2024-03-25 10:00"},
    };

    check_cases(ISO, cases, LAG_COUNT_OF(cases));
}

static void epoch_in_any_unit(void **state)
{
    static const struct stamp_case cases[] = {
        {"1711360800.25", "2024-03-25T10:00:00.250Z"},
        {"1711360800123", "2024-03-25T10:00:00.123Z"},
        {"1711360800123456", "2024-03-25T10:00:00.123456Z"},
        {"1711360800123456789", "2024-03-25T10:00:00.123456789Z"},
        {"17113608001"},
        {"171136080"},
    };

    check_cases("1711360800", cases, LAG_COUNT_OF(cases));
}

static void flags_take_zones_and_partial_instants(void **state)
{
    struct lag_zone zone;
    lag_time time = 0;

    assert_false(lag_parse_zone("+15:00", &zone));
    assert_false(lag_parse_zone("", &zone));
    assert_false(lag_parse_zone("Europe", &zone));
    assert_true(lag_parse_zone("-03:30", &zone));
    assert_int_equal(zone.offset, -210 * LAG_MINUTE);

    assert_true(lag_parse_instant("2024-03-25", (struct lag_zone){0}, &time));
    assert_int_equal(time, TEN_O_CLOCK - 10 * LAG_HOUR);
    assert_true(lag_parse_instant("2024-03-25 11:00", (struct lag_zone){LAG_HOUR}, &time));
    assert_int_equal(time, TEN_O_CLOCK);
    assert_false(lag_parse_instant("yesterday", zone, &time));
}

/* Mostly the same stamp again, since only then is the reader's memory used. */
static void make_near_stamp(char line[LINE_ROOM], const char *example, uint64_t *seed)
{
    static const char *const fractions[] = {"", "", ".1", ".12", ",123"};
    static const char *const endings[] = {
        "",     " INFO a", " INFO b", " [main]", "] a",     ": a",   ":5 a", "\ta",   " PM a",
        " UTC", " CEST a", " CESS",   " EST a",  " +01:00", "+0200", "Z",    " 2023", "7"};
    const char *fraction = fractions[random_below(seed, LAG_COUNT_OF(fractions))];
    const char *ending = endings[random_below(seed, LAG_COUNT_OF(endings))];

    (void)snprintf(line, LINE_ROOM, "%s%s%s", example, fraction, ending);
    if (!random_below(seed, CHANGES_IN))
        line[random_below(seed, strlen(example))] = (char)('0' + random_below(seed, 10));
}

static void remembering_reader_agrees_with_a_fresh_one(void **state)
{
    uint64_t seed = 1;

    for (size_t i = 0; i < lag_stamp_form_count; i++) {
        const struct lag_stamp_form *form = &lag_stamp_forms[i];
        struct lag_stamp_reader reader;

        lag_stamp_reader_init(&reader, form, (struct lag_clock){0}, TEN_O_CLOCK + LAG_HOUR);
        for (int round = 0; round < RANDOM_STAMPS; round++) {
            char line[LINE_ROOM];

            make_near_stamp(line, form->example, &seed);

            struct reading used = read_with(&reader, line);
            struct reading fresh = read_fresh(form, line, 0);
            if (used.time != fresh.time || used.size != fresh.size)
                fail_msg("%s reads \"%s\" in two ways in round %d", form->pattern, line, round);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_reads_its_example),
        cmocka_unit_test(fractions_keep_nanoseconds),
        cmocka_unit_test(zones_are_taken_off),
        cmocka_unit_test(given_zone_yields_to_the_stamps_own),
        cmocka_unit_test(words_of_the_message_are_no_zone),
        cmocka_unit_test(twelve_hour_clock),
        cmocka_unit_test(missing_year_or_date_falls_before_the_files_time),
        cmocka_unit_test(invalid_dates_are_refused),
        cmocka_unit_test(epoch_in_any_unit),
        cmocka_unit_test(flags_take_zones_and_partial_instants),
        cmocka_unit_test(remembering_reader_agrees_with_a_fresh_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
