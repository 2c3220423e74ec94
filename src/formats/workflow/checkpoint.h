/*
 * All that is known of a workflow's log so far, as bytes: to read on from when the log has grown,
 * or to use in place of the log. It holds no messages, but its strings still have their secrets.
 *
 * The bytes are the version, the type, a table of words, the reader, and the lowest four bytes of
 * the hash of all that, lowest first. They do not depend on where earlier readings stopped.
 */
#pragma once

#include "formats/workflow/workflow.h"

enum {
    LAG_CHECKPOINT_VERSION = 1
};

/*
 * Reads on from `earlier` (empty, damaged, or of another version or type: from the start) through
 * the last line that has its newline, or with `is_complete` to the very end. Appends the new
 * checkpoint to `into`, and returns the number of bytes that it went through. The content must be
 * of a workflow type, with its window at the start. Where the stream can seek, the earlier bytes
 * are not read again.
 *
 * It also starts again if `earlier` ends in the middle of a line, or if no line of the log ends
 * there any more. A stream that cannot seek back for that leaves the checkpoint of an empty log.
 */
uint64_t lag_advance_checkpoint(const struct lag_content *content, struct lag_clock clock,
                                size_t line_limit, struct lag_text earlier, bool is_complete,
                                lag_buffer *into);

/*
 * The log as lag_read_workflow_log() would give it for those bytes, with that path (copied) and
 * that source in all its places. NULL if the checkpoint is damaged or of another version.
 */
struct lag_workflow_log *lag_open_checkpoint(struct lag_text checkpoint, const char *path,
                                             uint32_t source);
