/* The debug logs of managers and workers, which quote the messages that pass between them. */
#pragma once

#include "formats/workflow/reader.h"

struct lag_debug_reader {
    struct lag_workflow_reader *base;
    uint32_t described;             /* the attempt that is being sent, or LAG_NONE */
    bool awaits_command;            /* the next line is its command */
    uint32_t rule_submitted;        /* which the next new task is for, or LAG_NONE */
    uint32_t listing_worker;        /* whose resources follow line by line, or LAG_NONE */
    const char *failed_peer;        /* the address of the last worker that could not be heard */
    struct lag_trait missing_input; /* of the next task to change state, if it has a name */
    struct lag_map output_of; /* by kept name, in the cache or the sandbox: the latest trait */
};

/* Whether the line has the header of a debug log. */
bool lag_is_debug_line(struct lag_text line);

void lag_take_manager_line(struct lag_debug_reader *reader, struct lag_text message);
void lag_take_worker_line(struct lag_debug_reader *reader, struct lag_text message);

/* A message from the manager to the worker with that address, and one that goes the other way. */
void lag_take_order(struct lag_debug_reader *reader, const char *worker, struct lag_text message);
void lag_take_report(struct lag_debug_reader *reader, struct lag_worker *worker,
                     struct lag_text message);

/* False unless a command was due. */
bool lag_take_command(struct lag_debug_reader *reader, struct lag_text message);

void lag_note_missing_output(struct lag_debug_reader *reader, struct lag_text name);
