/* Making a command's file and a log in custody one and the same, and parting them again. */
#pragma once

#include <sys/stat.h>

#include "custody/monitor/keeper.h"

/*
 * A symbolic link into custody. It leads to a second name of the log in a folder of its own, so
 * that a program which resolves the link and renames what it finds cannot reach logs/ID.
 */
struct lag_detour {
    char *folder; /* NULL if there is no detour */
    char *target;
    int link; /* the link itself, wherever it is moved */
};

static inline bool lag_is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* To be freed. */
char *lag_folder_of(const char *path);

/* Parts the file from the log of an earlier command, which this one would otherwise overwrite. */
struct lag_error *lag_protect_earlier_log(const char *folder, const char *origin);

/* Creates the log's origin as a hard link to it, or else as a detour. */
bool lag_redirect(const char *folder, const struct lag_kept_log *log, struct lag_detour *ret);

/* Puts an open file in the place of a log that is still empty, by a hard link. */
bool lag_link_into_custody(const char *folder, struct lag_kept_log *log, int original);

bool lag_detour_is_deleted(const struct lag_detour *detour);

/* Leaves plain files where the command believes that it wrote them, and frees the detour. */
struct lag_error *lag_end_detour(struct lag_detour *detour, const char *origin);
