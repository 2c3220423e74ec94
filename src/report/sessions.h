/* Sessions one by one, and their totals. */
#pragma once

#include "model/session_totals.h"
#include "report/output.h"

/* Zeroed but for its first three members, it is ready. */
struct lag_session_writer {
    struct lag_output *output;
    bool with_trees;
    bool is_transitive;
    lag_buffer text;
    lag_indexes queue;
};

/* Only the file and member of the source are used. */
void lag_write_session_json(struct lag_session_writer *writer, const struct lag_session *session,
                            const struct lag_source *source, int64_t epoch);

/* A line, and with trees a line for each transaction. */
void lag_write_session(struct lag_session_writer *writer, const struct lag_session *session);
void lag_session_writer_deinit(struct lag_session_writer *writer);

/* These order the rankings, and show the `most` commonest of each. `start` is LAG_NO_TIME for the
 * total. */
void lag_write_session_totals(struct lag_output *output, struct lag_session_totals *totals,
                              lag_time start, size_t most);
void lag_write_session_totals_json(struct lag_output *output, struct lag_session_totals *totals,
                                   lag_time start, size_t most);
void lag_write_service_graph_dot(struct lag_output *output, struct lag_session_totals *totals,
                                 size_t most);
