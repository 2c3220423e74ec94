/*
 * The logs of an invented pottery, with a planted cause of slowness. A foreman hands the pots of
 * each firing to kilns that have two slots, and starts the next firing when all are done.
 */
#pragma once

#include "base/clock.h"

enum planted_cause {
    PLANT_NOTHING,
    PLANT_STRAGGLER,     /* one pot is far larger than the rest */
    PLANT_SLOW_WORKER,   /* one kiln is slow for pots of the usual size */
    PLANT_SKEW,          /* one kiln gets large pots */
    PLANT_RETRIES,       /* one pot fails twice, and then succeeds */
    PLANT_FINAL_FAILURE, /* one pot fails until it is given up */
    PLANT_RETRY_LOOP,    /* the foreman cannot reach a service between two firings */
    PLANT_PAUSE,         /* one kiln freezes, and then goes on */
    PLANT_DEAD_WORKER,   /* one kiln dies, which the foreman notices late */
    PLANT_STALL,         /* the foreman starts a firing, and then is silent */
    PLANT_IDLE_TIME,     /* there is nothing to do between two firings */
    PLANT_STARVED_WORK,  /* one pot is passed over in the queue */
    PLANT_WARM_UP,       /* the first pot in every slot is slow */
    PLANT_COUNT,
};

/* What really happened. Causes that need a kiln or a pot use these two. */
struct simulated_run {
    unsigned kiln;
    unsigned pot;
    unsigned pot_kib;
    lag_time length;
    lag_time lost; /* against the same seed with nothing planted */
};

/* Writes foreman.log and kiln-N.log into the folder. */
struct simulated_run simulate(const char *folder, enum planted_cause cause, uint64_t seed);
