/* With --jar: the records at their statements, and the requests as spans. */
#pragma once

#include "model/requests.h"
#include "model/run.h"
#include "pipeline/intake.h"
#include "summary/summary.h"

/* Leaves both empty without --jar, and says in the account if the jars do not fit the logs. */
void lag_find_requests(struct lag_intake *intake, const struct lag_summary *summary,
                       struct lag_program *program, struct lag_requests *ret);

/* By shape: a site that printed it, or LAG_NONE. NULL without records. To be freed. */
uint32_t *lag_find_sites_of_shapes(const struct lag_summary *summary,
                                   const struct lag_requests *requests);

/* The run borrows the requests and the templates. */
void lag_requests_as_spans(const struct lag_summary *summary, const struct lag_templates *templates,
                           const struct lag_requests *requests, struct lag_run *ret);
