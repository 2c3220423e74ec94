/*
 * A custody folder, which monitors and one server share without ever talking to each other:
 *
 *   version          its format
 *   logs/ID          the bytes of a log
 *   deposits/ID      what the monitor knows of it, until the manifest has the last word of that
 *   address          the URL of the server that last held the folder
 *   full             there while the server refuses new logs; it holds the reason
 *   manifest.sqlite  the server's own
 */
#pragma once

#include "base/error.h"
#include "base/uuid.h"

enum {
    LAG_CUSTODY_VERSION = 1,
};

#define LAG_LOGS_FOLDER "logs"
#define LAG_DEPOSITS_FOLDER "deposits"
#define LAG_ADDRESS_FILE "address"
#define LAG_FULL_FILE "full"

/* $LAGSTITCH_DIR, or else the user's own. To be freed; NULL without a home. */
char *lag_default_custody_folder(void);

/* Makes what is missing, for the owner alone. A folder of a later version is refused. */
struct lag_error *lag_prepare_custody_folder(const char *folder);

/* To be freed. */
char *lag_custody_log_path(const char *folder, const struct lag_uuid *id);
