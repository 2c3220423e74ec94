/*
 * Writes the records of invented sessions as TSV: time, session, transaction, service and filler.
 * Each service's records arrive with a delay of its own. The number of sessions goes to standard
 * error.
 *
 *     stream RECORDS_A_SECOND SECONDS [paced]
 *
 * A paced stream stamps its records by the wall clock, and writes each when it is due.
 */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/bytes.h"

enum {
    SECOND_US = 1000000,
    MICROSECOND_NS = 1000,
    BATCHES_A_SECOND = 1000,
    SERVICES = 200,
    MOST_DELAY_US = 2 * SECOND_US,
    MEAN_RECORDS_OF_A_SESSION = 18,
    RECORDS_OF_A_SESSION_A_SECOND = 40,
    DEEPEST = 6,
    ID_DIGITS = 20,
    FILLER_SIZE = 275,
    PIPE_SIZE = 1 << 20,
};

#define FIXED_ORIGIN_US (UINT64_C(1700000000) * SECOND_US)

struct visit {
    uint64_t number; /* 0 between two sessions */
    uint32_t depth;
    uint32_t path[DEEPEST];
};

struct stream {
    struct visit *visits;
    uint32_t visit_count;
    uint64_t sessions;
    uint64_t draws;
    lag_buffer text;
};

void lag_out_of_memory(void)
{
    abort();
}

static uint32_t draw(struct stream *stream, uint32_t limit)
{
    stream->draws = stream->draws * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((stream->draws >> 32) * limit >> 32);
}

/* To a child, a next sibling or an uncle; or it stays for a second record. */
static void step(struct stream *stream, struct visit *visit)
{
    uint32_t choice = draw(stream, 6);

    if (!visit->number) {
        *visit = (struct visit){++stream->sessions, 1};
    } else if (choice == 0 && visit->depth > 2) {
        visit->path[--visit->depth - 1]++;
    } else if (choice == 1 && visit->depth > 1) {
        visit->path[visit->depth - 1]++;
    } else if (choice <= 2 && visit->depth < DEEPEST) {
        visit->path[visit->depth++] = 0;
    }
}

static void add_record(struct stream *stream, uint64_t arrival_us)
{
    struct visit *visit = &stream->visits[draw(stream, stream->visit_count)];
    lag_buffer *text = &stream->text;

    step(stream, visit);

    uint32_t service =
        lag_mix(visit->number % SERVICES + (uint64_t)visit->depth * SERVICES) % SERVICES;
    lag_append_number(text, arrival_us - (uint64_t)service * (MOST_DELAY_US / SERVICES));
    lag_append_string(text, "\tSID");
    lag_append_padded(text, visit->number, ID_DIGITS);
    for (uint32_t i = 0; i < visit->depth; i++) {
        lag_append_char(text, i ? '-' : '\t');
        lag_append_number(text, visit->path[i]);
    }
    lag_append_string(text, "\tsvc");
    lag_append_number(text, service);
    lag_append_char(text, '\t');
    lag_reserve(text, text->count + FILLER_SIZE);
    memset(text->items + text->count, 'x', FILLER_SIZE);
    text->count += FILLER_SIZE;
    lag_append_char(text, '\n');

    if (!draw(stream, MEAN_RECORDS_OF_A_SESSION))
        visit->number = 0;
}

static void sleep_until(uint64_t time_us)
{
    struct timespec time = {(time_t)(time_us / SECOND_US),
                            (long)(time_us % SECOND_US) * MICROSECOND_NS};

    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &time, NULL);
}

int main(int count, char **arguments)
{
    uint64_t rate = count > 2 ? strtoul(arguments[1], NULL, 10) : 0;
    uint64_t batches = rate ? strtoul(arguments[2], NULL, 10) * BATCHES_A_SECOND : 0;
    bool is_paced = count > 3;
    uint64_t origin_us = is_paced ? (uint64_t)(time(NULL) + 1) * SECOND_US : FIXED_ORIGIN_US;
    struct stream stream = {.visit_count = (uint32_t)(rate / RECORDS_OF_A_SESSION_A_SECOND + 1)};
    bool is_written = batches;

    stream.visits = lag_new_array(struct visit, stream.visit_count);
    (void)fcntl(STDOUT_FILENO, F_SETPIPE_SZ, PIPE_SIZE);
    for (uint64_t batch = 0; batch < batches && is_written; batch++) {
        uint64_t arrival_us = origin_us + batch * (SECOND_US / BATCHES_A_SECOND);

        stream.text.count = 0;
        for (uint64_t i = 0; i < rate / BATCHES_A_SECOND; i++)
            add_record(&stream, arrival_us + draw(&stream, SECOND_US / BATCHES_A_SECOND));
        if (is_paced)
            sleep_until(arrival_us);
        is_written = fwrite(stream.text.items, 1, stream.text.count, stdout) == stream.text.count;
    }

    (void)fprintf(stderr, "%llu\n", (unsigned long long)stream.sessions);
    free(stream.visits);
    free(stream.text.items);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
