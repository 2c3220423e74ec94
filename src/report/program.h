/* What was found in a program's code. */
#pragma once

#include "model/program.h"
#include "report/output.h"

/* By class and line. */
void lag_write_sites(struct lag_output *output, const struct lag_program *program, bool json,
                     size_t most);

/* The top-level methods that log most, each with its identifiers and order; then the pairs. */
void lag_write_program(struct lag_output *output, const struct lag_program *program, bool json,
                       size_t most);

/* The fields `site` and `caller`. Both are null for LAG_NONE. */
void lag_json_site(struct lag_output *output, const struct lag_program *program, uint32_t site);
