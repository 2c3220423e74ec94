/* What `sessions` prints, and when: sessions as they close, epochs as they end, or a live view. */
#pragma once

#include "analysis/session_totals.h"
#include "cli/command.h"
#include "pipeline/sessions/sessions.h"
#include "report/sessions.h"

struct session_printer {
    const struct settings *settings;
    struct lag_output *output;
    struct lag_session_writer writer;
    struct lag_session_counter counter;
    bool lists;
    bool has_epochs;
    bool is_live;
    size_t left; /* of the sessions to list */

    struct lag_session_totals total;
    struct lag_session_totals in_epoch;
    struct lag_session_totals last_epoch; /* for the live view */
    int64_t epoch;
    lag_time last_start;
    lag_time next_draw;
    char *warning; /* the last, which the live view would wipe from the screen */
};

void session_printer_init(struct session_printer *printer, struct session *session);
void session_printer_deinit(struct session_printer *printer);

void print_session(struct session_printer *printer, const struct lag_session *session,
                   const struct lag_feed *feed);
void print_warning(struct session_printer *printer, const char *warning);
void print_round(struct session_printer *printer, const struct lag_session_progress *progress);
void print_end(struct session_printer *printer);
