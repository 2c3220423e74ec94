/* The table of requests, its summaries, and the statement and request of each record. */
#pragma once

#include "model/requests.h"
#include "report/output.h"

struct lag_request_view {
    const struct lag_requests *requests;
    const lag_sources *sources;
    bool json;
    size_t most;
};

/* For people the longest first; else in order of start. */
void lag_write_requests(struct lag_output *output, const struct lag_request_view *view);

/* One request's key, signature and nodes, in a sentence or two. */
void lag_write_request_footing(struct lag_output *output, const struct lag_requests *requests,
                               uint32_t index);

void lag_write_placed_records(struct lag_output *output, const struct lag_request_view *view);

/* The fields `site`, `caller`, `request` and `basis`. The record may be NULL. */
void lag_json_placing(struct lag_output *output, const struct lag_requests *requests,
                      const struct lag_placed_record *record);

void lag_write_request_groups(struct lag_output *output, const struct lag_request_view *view,
                              enum lag_request_grouping grouping, const lag_request_groups *groups);

/* "app.log:538", and then " Cart:17" if its statement is known. To be freed. */
char *lag_label_with_site(const struct lag_places *places, const struct lag_requests *requests,
                          struct lag_place place);
