#include "support/simulator.h"

#include "support/harness.h"

enum {
    FOREMAN = 0, /* the other logs have the numbers of their kilns */
    KILNS = 4,
    SLOTS = 2 * KILNS,
    FIRINGS = 3,
    POTS_IN_FIRING = 48,
    POTS = FIRINGS * POTS_IN_FIRING,
    FIRST_POT = 100,
    TROUBLED_FIRING = 2,
    MOST_TRIES = 3,
    LOOP_TURNS = 20,

    LEAST_KIB = 850,
    KIB_SPREAD = 300,
    NOISE_MS = 100,
    STRAGGLER_FACTOR = 16,
    WORKER_FACTOR = 4,
};

#define OPENING_TIME (1711360800 * LAG_SECOND)
#define LATENCY (5 * LAG_MILLISECOND)
#define HANDOVER (4 * LATENCY)
#define SETTLING (200 * LAG_MILLISECOND)
#define HOLD_UP (15 * LAG_SECOND)
#define TIME_TO_FAIL (6 * LAG_SECOND)
#define WARM_UP (4 * LAG_SECOND)
#define ONSET (1500 * LAG_MILLISECOND)

struct line {
    lag_time time;
    size_t sequence;
    unsigned log;
    char *text;
};

struct pot {
    unsigned number;
    unsigned kib;
    lag_time noise;
    lag_time due;
    unsigned tries;
    bool queued;
    bool over;
};

struct pottery {
    enum planted_cause cause;
    struct simulated_run truth;
    struct pot pots[POTS];
    lag_time free_at[SLOTS];
    bool used[SLOTS];
    unsigned firing;
    lag_time now;   /* when all that has been started is over */
    lag_time onset; /* of a pause or a death */
    LAG_VECTOR(struct line) lines;
};

static bool afflicts_kiln(const struct pottery *pottery, enum planted_cause cause, unsigned kiln)
{
    return pottery->cause == cause && pottery->truth.kiln == kiln;
}

static bool afflicts_pot(const struct pottery *pottery, enum planted_cause cause,
                         const struct pot *pot)
{
    return pottery->cause == cause && pottery->truth.pot == pot->number;
}

LAG_PRINTF(4, 5)
static void say(struct pottery *pottery, unsigned log, lag_time time, const char *format, ...)
{
    va_list arguments;

    if (afflicts_kiln(pottery, PLANT_DEAD_WORKER, log) && time > pottery->onset)
        return;

    va_start(arguments, format);
    char *text = lag_format_list(format, arguments);
    va_end(arguments);

    struct line line = {time, pottery->lines.count, log, text};
    lag_push(&pottery->lines, line);
}

static unsigned kiln_of(unsigned slot)
{
    return slot % KILNS + 1;
}

static unsigned size_of(const struct pottery *pottery, const struct pot *pot, unsigned kiln)
{
    if (afflicts_pot(pottery, PLANT_STRAGGLER, pot))
        return pot->kib * STRAGGLER_FACTOR;
    return afflicts_kiln(pottery, PLANT_SKEW, kiln) ? pot->kib * WORKER_FACTOR : pot->kib;
}

static bool cracks(const struct pottery *pottery, const struct pot *pot)
{
    return afflicts_pot(pottery, PLANT_FINAL_FAILURE, pot) ||
           (afflicts_pot(pottery, PLANT_RETRIES, pot) && pot->tries < MOST_TRIES);
}

static lag_time duration_of(const struct pottery *pottery, const struct pot *pot, unsigned slot)
{
    lag_time duration = size_of(pottery, pot, kiln_of(slot)) * LAG_MILLISECOND + pot->noise;

    if (cracks(pottery, pot))
        return TIME_TO_FAIL + pot->noise;
    if (afflicts_kiln(pottery, PLANT_SLOW_WORKER, kiln_of(slot)))
        return duration * WORKER_FACTOR;
    return pottery->cause == PLANT_WARM_UP && !pottery->used[slot] ? duration + WARM_UP : duration;
}

static void start_pot(struct pottery *pottery, struct pot *pot, unsigned kiln, lag_time time)
{
    unsigned kib = size_of(pottery, pot, kiln);

    if (pot->number == pottery->truth.pot)
        pottery->truth.pot_kib = kib;
    pot->tries++;

    say(pottery, FOREMAN, time, "INFO pottery.Foreman: Starting pot %u in firing %u on kiln %u",
        pot->number, pottery->firing, kiln);
    say(pottery, kiln, time + LATENCY, "INFO pottery.Oven: Running pot %u", pot->number);
    say(pottery, kiln, time + LATENCY, "INFO pottery.Oven: Read %u KiB of clay for pot %u", kib,
        pot->number);
}

static void finish_pot(struct pottery *pottery, struct pot *pot, unsigned kiln, lag_time start,
                       lag_time end)
{
    say(pottery, kiln, end, "INFO pottery.Oven: Finished pot %u", pot->number);
    say(pottery, FOREMAN, end + LATENCY,
        "INFO pottery.Foreman: Finished pot %u in firing %u on kiln %u in %lld ms", pot->number,
        pottery->firing, kiln, (long long)((end + LATENCY - start) / LAG_MILLISECOND));
    pot->over = true;
}

static void fail_pot(struct pottery *pottery, struct pot *pot, unsigned kiln, lag_time time,
                     const char *reason)
{
    say(pottery, kiln, time,
        "ERROR pottery.Oven: Failed pot %u\n%s\n\tat pottery.Oven.heat(Oven.java:41)", pot->number,
        reason);
    say(pottery, FOREMAN, time + LATENCY,
        "WARN pottery.Foreman: Failed pot %u in firing %u on kiln %u: %s", pot->number,
        pottery->firing, kiln, reason);

    pot->due = time + HANDOVER;
    pot->over = pot->tries == MOST_TRIES;
    if (pot->over)
        say(pottery, FOREMAN, pot->due, "ERROR pottery.Foreman: Giving up on pot %u", pot->number);
}

static void fire_pot(struct pottery *pottery, struct pot *pot, unsigned slot, lag_time start)
{
    unsigned kiln = kiln_of(slot);

    start_pot(pottery, pot, kiln, start);

    lag_time end = start + duration_of(pottery, pot, slot);
    bool meets_onset = start <= pottery->onset && end + HANDOVER > pottery->onset;
    bool is_lost = meets_onset && afflicts_kiln(pottery, PLANT_DEAD_WORKER, kiln);

    if (is_lost)
        end = pottery->onset + HOLD_UP;
    else if (meets_onset && afflicts_kiln(pottery, PLANT_PAUSE, kiln))
        end += HOLD_UP;

    if (is_lost)
        fail_pot(pottery, pot, kiln, end, "no heartbeat");
    else if (cracks(pottery, pot))
        fail_pot(pottery, pot, kiln, end, "pottery.CrackedGlazeException: the glaze split");
    else
        finish_pot(pottery, pot, kiln, start, end);

    pottery->used[slot] = true;
    pottery->free_at[slot] = is_lost ? LAG_END_OF_TIME : end + HANDOVER;
    pottery->now = LAG_MAX(pottery->now, end + HANDOVER);
}

static unsigned first_free_slot(const struct pottery *pottery)
{
    unsigned first = 0;

    for (unsigned slot = 1; slot < SLOTS; slot++) {
        if (pottery->free_at[slot] < pottery->free_at[first])
            first = slot;
    }
    return first;
}

/* The one that can start soonest, or NULL when the firing is over. */
static struct pot *next_pot(struct pottery *pottery, lag_time time)
{
    struct pot *pots = &pottery->pots[(pottery->firing - 1) * POTS_IN_FIRING];
    struct pot *next = NULL;

    for (struct pot *pot = pots; pot < pots + POTS_IN_FIRING; pot++) {
        if (!pot->over && (!next || LAG_MAX(pot->due, time) < LAG_MAX(next->due, time)))
            next = pot;
    }
    return next;
}

static void queue_pot(struct pottery *pottery, struct pot *pot, lag_time time)
{
    say(pottery, FOREMAN, time - LATENCY, "INFO pottery.Foreman: Queued pot %u in firing %u",
        pot->number, pottery->firing);
    pot->queued = true;
    pot->due = afflicts_pot(pottery, PLANT_STARVED_WORK, pot) ? time + HOLD_UP : time;
}

static void run_firing(struct pottery *pottery)
{
    say(pottery, FOREMAN, pottery->now, "INFO pottery.Foreman: Starting firing %u",
        pottery->firing);
    if (pottery->cause == PLANT_STALL && pottery->firing == TROUBLED_FIRING)
        pottery->now += HOLD_UP;
    for (unsigned slot = 0; slot < SLOTS; slot++)
        pottery->free_at[slot] = LAG_MAX(pottery->free_at[slot], pottery->now + HANDOVER);

    for (;;) {
        unsigned slot = first_free_slot(pottery);
        lag_time time = pottery->free_at[slot];
        struct pot *pot = next_pot(pottery, time);

        if (!pot)
            break;
        if (pot->queued)
            fire_pot(pottery, pot, slot, LAG_MAX(time, pot->due));
        else
            queue_pot(pottery, pot, time);
    }

    say(pottery, FOREMAN, pottery->now, "INFO pottery.Foreman: Finished firing %u",
        pottery->firing);
    pottery->now += SETTLING;
}

static void begin_trouble(struct pottery *pottery)
{
    for (int turn = 0; pottery->cause == PLANT_RETRY_LOOP && turn < LOOP_TURNS; turn++) {
        say(pottery, FOREMAN, pottery->now,
            "WARN pottery.Supplies: Cannot reach the glaze store, retrying");
        pottery->now += HOLD_UP / LOOP_TURNS;
    }
    if (pottery->cause == PLANT_IDLE_TIME)
        pottery->now += HOLD_UP;
    pottery->onset = pottery->now + ONSET;
}

static void draw_lots(struct pottery *pottery, uint64_t seed)
{
    for (unsigned i = 0; i < POTS; i++) {
        pottery->pots[i].number = FIRST_POT + i;
        pottery->pots[i].kib = LEAST_KIB + random_below(&seed, KIB_SPREAD);
        pottery->pots[i].noise = random_below(&seed, NOISE_MS) * LAG_MILLISECOND;
    }

    pottery->truth.kiln = 1 + random_below(&seed, KILNS);
    pottery->truth.pot = FIRST_POT + (TROUBLED_FIRING - 1) * POTS_IN_FIRING +
                         random_below(&seed, POTS_IN_FIRING / 2);
}

static void run_pottery(struct pottery *pottery, enum planted_cause cause, uint64_t seed)
{
    *pottery = (struct pottery){.cause = cause, .now = SETTLING, .onset = LAG_END_OF_TIME};
    draw_lots(pottery, seed);

    for (unsigned kiln = 1; kiln <= KILNS; kiln++) {
        say(pottery, kiln, 0, "INFO pottery.Oven: Started kiln %u", kiln);
        say(pottery, FOREMAN, LATENCY, "INFO pottery.Foreman: Registered kiln %u", kiln);
    }

    for (pottery->firing = 1; pottery->firing <= FIRINGS; pottery->firing++) {
        if (pottery->firing == TROUBLED_FIRING)
            begin_trouble(pottery);
        run_firing(pottery);
    }

    for (unsigned kiln = 1; kiln <= KILNS; kiln++)
        say(pottery, kiln, pottery->now, "INFO pottery.Oven: Shutting down");
    say(pottery, FOREMAN, pottery->now, "INFO pottery.Foreman: Shutting down");
}

static void pottery_deinit(struct pottery *pottery)
{
    lag_for_each (line, &pottery->lines)
        free(line->text);
    free(pottery->lines.items);
}

static int compare_lines(const void *a, const void *b, void *context)
{
    const struct line *left = a;
    const struct line *right = b;

    return LAG_COMPARE(left->time, right->time) ?: LAG_COMPARE(left->sequence, right->sequence);
}

static void write_log(const struct pottery *pottery, const char *folder, unsigned log)
{
    LAG_AUTO_VECTOR lag_buffer text = {0};
    LAG_AUTO_FREE char *path = log == FOREMAN ? lag_format("%s/foreman.log", folder)
                                              : lag_format("%s/kiln-%u.log", folder, log);

    lag_for_each (line, &pottery->lines) {
        if (line->log == log) {
            lag_append_instant(&text, OPENING_TIME + line->time);
            lag_append_format(&text, " %s\n", line->text);
        }
    }
    write_file(path, lag_buffer_text(&text));
}

struct simulated_run simulate(const char *folder, enum planted_cause cause, uint64_t seed)
{
    LAG_CLEANUP(pottery_deinit) struct pottery healthy;
    LAG_CLEANUP(pottery_deinit) struct pottery pottery;

    run_pottery(&healthy, PLANT_NOTHING, seed);
    run_pottery(&pottery, cause, seed);

    lag_sort(&pottery.lines, compare_lines, NULL);
    for (unsigned log = FOREMAN; log <= KILNS; log++)
        write_log(&pottery, folder, log);

    pottery.truth.length = pottery.now;
    pottery.truth.lost = pottery.now - healthy.now;
    return pottery.truth;
}
