/* The functions, which docs/queries.md describes. */
#pragma once

#include "jx/evaluation.h"

void lag_jx_select(const struct lag_jx_call *call, struct lag_jx_sink sink);
void lag_jx_project(const struct lag_jx_call *call, struct lag_jx_sink sink);

/* Likewise, but the list can only be the first argument. */
void lag_jx_project_in_order(const struct lag_jx_call *call, struct lag_jx_sink sink);

void lag_jx_range(const struct lag_jx_call *call, struct lag_jx_sink sink);
void lag_jx_distinct(const struct lag_jx_call *call, struct lag_jx_sink sink);
void lag_jx_walk(const struct lag_jx_call *call, struct lag_jx_sink sink);

/* A sink's `take`, whose context is an int64_t. */
bool lag_jx_count_item(struct lag_jx *jx, void *count, struct lag_jx_value item);

struct lag_jx_value lag_jx_len(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_sum(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_min(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_max(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_percentile(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_sort(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_reverse(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_group(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_schema(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_keys(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_values_of(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_items(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_like(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_capture(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_format(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_template(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_join(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_basename(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_dirname(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_escape(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_number(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_ceil(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_floor(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_round(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_default(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_eval(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_fetch(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_listdir(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_objects(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_requests(const struct lag_jx_call *call);
struct lag_jx_value lag_jx_findings(const struct lag_jx_call *call);
