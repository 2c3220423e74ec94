#include "server/store/originals.h"

#include <errno.h>
#include <fcntl.h>

uint64_t lag_identity_of(const struct stat *status)
{
    return lag_mix(status->st_dev) ^ status->st_ino;
}

lag_time lag_birth_of(int file)
{
    struct statx status;

    if (statx(file, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 ||
        !(status.stx_mask & STATX_BTIME))
        return 0;
    return status.stx_btime.tv_sec * LAG_SECOND + status.stx_btime.tv_nsec;
}

static lag_time change_of(const struct stat *status)
{
    return status->st_ctim.tv_sec * LAG_SECOND + status->st_ctim.tv_nsec;
}

struct lag_original lag_look_up_original(struct lag_store *store,
                                         const struct lag_sighting *sighting)
{
    struct lag_original original = {0};
    int column = 0;
    LAG_AUTO_ROWS struct lag_rows rows = lag_select(
        &store->manifest,
        "SELECT log, id, origin != ?, state = '" LAG_STATE_OPEN
        "', is_shared, originals.size, changed, birth, head "
        "FROM originals LEFT JOIN logs ON number = log WHERE device = ? AND originals.inode = ?",
        lag_sql_string(sighting->path), lag_sql_integer((int64_t)sighting->status.st_dev),
        lag_sql_integer((int64_t)sighting->status.st_ino));

    original.is_known = lag_next_row(&rows);
    if (!original.is_known)
        return original;
    original.log = lag_column_integer(&rows, column++);
    lag_parse_uuid(lag_column_bytes(&rows, column++), &original.id);
    original.is_moved = lag_column_integer(&rows, column++);
    original.is_monitored = lag_column_integer(&rows, column++);
    original.is_shared = lag_column_integer(&rows, column++);
    original.size = lag_column_integer(&rows, column++);
    original.changed = lag_column_integer(&rows, column++);
    original.birth = lag_column_integer(&rows, column++);
    original.head = (uint64_t)lag_column_integer(&rows, column);
    return original;
}

bool lag_is_unchanged(const struct lag_original *original, const struct stat *status)
{
    return original->is_known && original->size == status->st_size &&
           original->changed == change_of(status);
}

/* Writing the same row again would cost a synced commit. */
void lag_remember_original(struct lag_store *store, const struct lag_sighting *sighting,
                           const struct lag_original *original, bool is_whole)
{
    const struct stat *status = &sighting->status;

    lag_execute(&store->manifest,
                "INSERT OR REPLACE INTO originals SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8 "
                "EXCEPT SELECT * FROM originals WHERE device = ?1 AND inode = ?2",
                lag_sql_integer((int64_t)status->st_dev), lag_sql_integer((int64_t)status->st_ino),
                lag_sql_string(sighting->path), lag_sql_row(original->log),
                lag_sql_integer(status->st_size), lag_sql_integer(is_whole ? change_of(status) : 0),
                lag_sql_integer(original->birth), lag_sql_integer((int64_t)original->head));
}

static bool is_gone_from(const char *path, const struct stat *wanted)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR;
    return lag_identity_of(&status) != lag_identity_of(wanted);
}

typedef LAG_VECTOR(struct stat) status_list;

static void list_lost(struct lag_store *store, const struct lag_map *seen, status_list *ret)
{
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest, "SELECT device, inode, path FROM originals");

    while (lag_next_row(&rows)) {
        struct stat status = {.st_dev = (dev_t)lag_column_integer(&rows, 0),
                              .st_ino = (ino_t)lag_column_integer(&rows, 1)};

        if (!lag_map_tally_of(seen, lag_identity_of(&status)) &&
            is_gone_from(lag_column_string(&rows, 2), &status))
            lag_push(ret, status);
    }
}

void lag_forget_lost_originals(struct lag_store *store, const struct lag_map *seen)
{
    LAG_AUTO_VECTOR status_list lost = {0};

    list_lost(store, seen, &lost);
    lag_begin_change(&store->manifest);
    lag_for_each (status, &lost)
        lag_execute(&store->manifest, "DELETE FROM originals WHERE device = ? AND inode = ?",
                    lag_sql_integer((int64_t)status->st_dev),
                    lag_sql_integer((int64_t)status->st_ino));
    lag_store_notice(store, lag_end_change(&store->manifest));
}
