/*
 * Takes the lines of a file out of their envelopes, and sorts them by the program that printed
 * them. Each such stream is then a log of its own, with its own layout and whole stack traces.
 * They wait in one scratch file, so memory does not grow with the input.
 */
#pragma once

#include "formats/envelope.h"
#include "formats/text_log.h"

enum {
    /* The lines of any more stay together, envelopes and all. */
    LAG_MOST_STREAMS = 2000,
};

/*
 * Visits each stream as a content with origins, until the visitor says no; that is also the result.
 * `lines` gives the file line by line. `unsorted` counts the lines past the last stream.
 * An error is left in the content's window.
 */
bool lag_visit_streams(const struct lag_content *content, struct lag_text_log *lines,
                       struct lag_envelope_reader *envelopes, struct lag_tally *unsorted,
                       lag_content_visitor *visit, void *context);
