/* A template stands for one logging statement: its fixed words, and a typed hole for each value. */
#pragma once

#include "base/units.h"
#include "model/record.h"
#include "model/source.h"

enum lag_hole_kind {
    LAG_HOLE_ID,
    LAG_HOLE_MEASUREMENT,
    LAG_HOLE_OTHER,
};

struct lag_hole {
    enum lag_hole_kind kind;
    const char *name; /* an id's noun or a measurement's unit; may be NULL */
};

struct lag_template {
    const char *text;
    const char *shown; /* its statement's own pattern if that is known; else the text */
    LAG_VECTOR(struct lag_hole) holes;
    uint64_t count;
    enum lag_level level; /* the highest among its records */
    struct lag_place first;
};

struct lag_templates {
    LAG_VECTOR(struct lag_template) list; /* commonest first */
    uint32_t *of_shape;                   /* the template of each shape of the summary */
    struct lag_arena arena;
};

const char *lag_hole_kind_name(enum lag_hole_kind kind);
void lag_templates_deinit(struct lag_templates *templates);
