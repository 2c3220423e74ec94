/* Opening a file down to its contents: through compression, archives and text encodings. */
#pragma once

#include "input/files.h"
#include "input/window.h"

enum {
    LAG_DEFAULT_ARCHIVE_DEPTH = 2,
};

/* A plain file, or one member of an archive. It lives only during the visit. */
struct lag_content {
    const struct lag_file *file;
    const char *member; /* its path inside the archive, or NULL */
    const char *name;   /* file and member, for messages */
    lag_time modified;
    bool binary;
    struct lag_window *window; /* at the start of the decoded bytes */
};

struct lag_unpacker {
    /* Returns whether to go on to the next member. An error left in the window is reported. */
    bool (*visit)(void *context, struct lag_content *content);
    /* If set, hears of the file's own bytes as they are read. */
    void (*advance)(void *context, uint64_t bytes);
    void *context;
    const lag_patterns *excludes;
    unsigned most_depth;
    lag_errors *errors;
};

void lag_unpack(const struct lag_file *file, const struct lag_unpacker *unpacker);

/* Whether the file's bytes are its text, so that ranges of it can be read apart. */
bool lag_file_is_plain(const struct lag_file *file);
