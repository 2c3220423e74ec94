/*
 * What all tests share: cmocka, a scratch folder, and running commands as a user would.
 *
 * Strings and results returned here are freed when the test ends.
 */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "base/buffer.h"

/* The test runs in an empty folder of its own, which is removed afterwards. */
#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int enter_scratch(void **state);
int leave_scratch(void **state);

struct result {
    int status;
    const char *out;
    const char *err;
};

/*
 * Runs a bash command with pipefail. `lagstitch` is on its PATH, and $ROOT is the project. A
 * sanitizer's report fails the test.
 */
struct result shell(const char *format, ...) LAG_PRINTF(1, 2);

/* Fails unless the command exits with 0. Returns its standard output. */
const char *shell_ok(const char *format, ...) LAG_PRINTF(1, 2);

/* An array with an element for each line. Fails on a line that is not JSON. */
json_t *parse_items(const char *lines);

/* These fail when the field is absent. Null gives NULL. */
const char *string_field(const json_t *object, const char *key);
double number_field(const json_t *object, const char *key);

/* Creates the folders above the file too. */
void write_file(const char *path, struct lag_text content);
const char *read_file(const char *path);

/* Takes over a string from malloc. */
const char *until_test_ends(char *string);

#define assert_contains(text, part) check_contains((text), (part), true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains((text), (part), false, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool expected, const char *file, int line);

/* The same sequence for a seed on every machine. Returns a number below `limit`. */
uint32_t random_below(uint64_t *seed, uint32_t limit);
