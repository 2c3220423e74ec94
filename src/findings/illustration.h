/* Finds a finding again in its run, and draws it. Only a report pays for this. */
#pragma once

#include "model/finding.h"

struct lag_locator {
    const struct lag_run *run;
    struct lag_map span_at; /* by the places that findings cite */
};

/* The run must have its marks. */
void lag_locator_init(struct lag_locator *locator, const struct lag_run *run,
                      const lag_findings *findings);
void lag_locator_deinit(struct lag_locator *locator);

/* The span that it tells most of, or LAG_NONE. */
uint32_t lag_span_of_evidence(const struct lag_locator *locator,
                              const struct lag_evidence *evidence);

bool lag_is_about_run(const struct lag_locator *locator, const struct lag_finding *finding);

/* The span to show first, or LAG_NONE. Gives the finding a picture if it has none. */
uint32_t lag_illustrate(const struct lag_locator *locator, struct lag_finding *finding);
