/* What the steps from classes to a program share. */
#pragma once

#include "infer/bytecode/symbols.h"
#include "model/program.h"

/* Where a site lies in the code, which for a wrapper's is at the caller. */
struct lag_site_use {
    struct lag_use use;
    uint32_t end; /* of its elements */
};

struct lag_code_study {
    const struct lag_classes *classes;
    struct lag_hierarchy hierarchy;
    struct lag_symbols symbols;
    struct lag_program *program;

    struct lag_map variable_of;                /* by the hash of its columns */
    lag_indexes fields;                        /* by variable: the member, or LAG_NONE */
    lag_indexes roots;                         /* by element: the parameter that a hole is of */
    LAG_VECTOR(struct lag_site_use) site_uses; /* by site */

    uint32_t *routine_of;   /* by method */
    lag_indexes methods;    /* by routine */
    lag_uses point_uses;    /* by point; a junction has no instruction */
    struct lag_map started; /* the lambdas that run on another thread, as methods */
};

/* A string of the classes, as one of the program. */
uint32_t lag_keep_name(struct lag_code_study *study, uint32_t string);
uint32_t lag_keep_class_name(struct lag_code_study *study, uint32_t string);

/* Adds one if the method has none. */
uint32_t lag_routine_for(struct lag_code_study *study, uint32_t method);

/* Makes routines of all that call those from `first` on, directly or through others. */
void lag_add_callers(struct lag_code_study *study, uint32_t first, unsigned depth);

/* The steps, in order. */
void lag_find_sites(struct lag_code_study *study);
void lag_find_channels(struct lag_code_study *study);
void lag_order_routines(struct lag_code_study *study);
void lag_find_top_levels(struct lag_code_study *study);
