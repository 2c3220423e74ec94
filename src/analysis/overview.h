/* Latency in time, by node and as a histogram; the calls between services; the flame graph. */
#pragma once

#include "model/overview.h"

void lag_survey_run(const struct lag_run *run, struct lag_overview *ret);

/* One step of that. */
void lag_measure_latencies(const struct lag_run *run, struct lag_overview *overview);
