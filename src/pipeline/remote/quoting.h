/* The resolver's reach to other machines: each server rereads its own places, and sends only those
 * records. */
#pragma once

#include "pipeline/remote/wire.h"
#include "pipeline/reread.h"

/* For those of the places that lie in logs which servers hold. */
void lag_reread_held_places(struct lag_intake *intake, const lag_sources *sources,
                            const struct lag_place *places, size_t count, lag_record_found *found,
                            void *context);

/* The server's side. It fails only if the request is at fault. */
struct lag_error *lag_answer_quotes(struct lag_text request, const struct lag_holder *holder,
                                    lag_buffer *into);
