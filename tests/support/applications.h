/*
 * Invented applications for trying the search of `steer`. Each has 3 to 6 types of request over 4
 * to 8 services, and 500 to 800 spans that can be switched.
 *
 * Calls may be parallel, optional or repeated, a few spans have dozens of children, and some are
 * shared between callers. All times are log-normal, 3% of the spans have a Pareto tail, and 1% of
 * the requests meet a pause. The decoys are three slow but steady spans, and three that are slow
 * now and then by a third as much as the planted one. That is slow in 10 to 35% of its calls, by 2
 * to 6 deviations of its request's healthy time, and in 70% of the applications under an attribute.
 */
#pragma once

#include "model/steering.h"

struct application_truth {
    char *request; /* labels, as lag_operation_label() gives them */
    char *span;
    const char *attribute; /* or NULL */
};

/* A fully traced recording, with so many requests of each type. */
void record_application(uint64_t seed, size_t requests, struct lag_run *run,
                        struct application_truth *truth);

void application_truth_deinit(struct application_truth *truth);

/* The weightiest that still holds for that type of request, or NULL. */
const struct lag_lead *first_lead_of(const struct lag_steering *steering, const char *request);

/* Whether that is the planted span, and its search is over. */
bool has_found(const struct lag_steering *steering, const struct application_truth *truth);
