/* Predictions, and fixes with their savings. */
#pragma once

#include "model/finding.h"
#include "model/prediction.h"
#include "report/output.h"

struct lag_prediction_view {
    const struct lag_prediction *prediction;
    const char *run; /* or NULL */
    bool has_changes;
    bool has_curve;
    const lag_fixes *fixes;
    const lag_sources *sources;
    size_t most;
};

void lag_write_prediction(struct lag_output *output, const struct lag_prediction_view *view);
void lag_write_prediction_json(struct lag_output *output, const struct lag_prediction_view *view);

/* The members `actual_s` to `curve` of an object. */
void lag_json_prediction(struct lag_output *output, const struct lag_prediction *prediction);

void lag_write_fixes(struct lag_output *output, const lag_fixes *fixes, size_t most,
                     bool with_runs);

/* The member `fixes`. */
void lag_json_fixes(struct lag_output *output, const lag_fixes *fixes, const lag_sources *sources);

/* A fix that has held for some windows of that length. */
void lag_write_advice(struct lag_output *output, const struct lag_fix *fix, size_t windows,
                      lag_time length, bool as_json);
