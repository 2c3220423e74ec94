/*
 * Template mining over the distinct shapes of a summary, with one configuration for all logs.
 * Wordings that differ in one word are merged when that place shows enough different words.
 */
#pragma once

#include "model/program.h"
#include "model/template.h"
#include "summary/summary.h"

/* A shape with a known statement shares its template with the others of that, and with no more. */
struct lag_known_sites {
    const struct lag_program *program;
    const uint32_t *of_shape; /* NULL if none is known */
};

void lag_mine_templates(const struct lag_summary *summary, const struct lag_known_sites *known,
                        struct lag_templates *ret);
