#include "server/store/watching.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>
#include <sys/inotify.h>
#include <unistd.h>

struct lag_error *lag_watcher_init(struct lag_watcher *watcher, struct lag_store *store, const struct lag_watch_rules *rules)
{
    *watcher = (struct lag_watcher){store, rules, -1, realpath(store->folder, NULL)};
    if (!watcher->own_folder)
        return lag_error_from_errno(errno, "open it", store->folder);

    lag_for_each (folder, &rules->folders) {
        char *path = realpath(*folder, NULL);
        struct stat status;

        if (!path)
            return lag_error_from_errno(errno, "watch it", *folder);
        lag_push(&watcher->folders, path);
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            return lag_error_create("%s: it is no folder; watch the one that it is in, with --include", *folder);
    }

    /* It only hastens the next round, so it may be missing. */
    if (watcher->folders.count)
        watcher->events = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    return NULL;
}

void lag_watcher_deinit(struct lag_watcher *watcher)
{
    lag_for_each (held, &watcher->held)
        lag_held_original_deinit(held);
    lag_for_each (folder, &watcher->folders)
        free(*folder);
    free(watcher->held.items);
    free(watcher->folders.items);
    free(watcher->own_folder);
    lag_close(&watcher->events);
    lag_map_deinit(&watcher->seen);
}

static bool is_shunned(const struct lag_watcher *watcher, const char *path)
{
    size_t size = strlen(watcher->own_folder);

    return (strncmp(path, watcher->own_folder, size) == 0 && (!path[size] || path[size] == '/')) ||
           lag_path_excluded(path, &watcher->rules->excludes);
}

bool lag_is_watched_path(const struct lag_watcher *watcher, const char *path)
{
    const lag_patterns *includes = &watcher->rules->includes;

    return !is_shunned(watcher, path) && (!includes->count || lag_path_excluded(path, includes));
}

static void take_entry(struct lag_watcher *watcher, FTS *tree, FTSENT *entry, const char *folder)
{
    const char *below = entry->fts_path + strlen(folder);
    const char *run = watcher->rules->run ?: lag_text_after_last(lag_text_of(folder), '/').data;

    if (entry->fts_level && (entry->fts_name[0] == '.' || is_shunned(watcher, entry->fts_path)))
        fts_set(tree, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_D)
        (void)inotify_add_watch(watcher->events, entry->fts_path, IN_CREATE | IN_MOVED_TO | IN_ONLYDIR);
    else if (entry->fts_info == FTS_F && lag_is_watched_path(watcher, entry->fts_path))
        lag_follow_file(watcher, &(struct lag_sighting){entry->fts_path, NULL, run, below, *entry->fts_statp});
    else if (entry->fts_info == FTS_DNR && entry->fts_errno != ENOENT)
        lag_store_notice(watcher->store, lag_error_from_errno(entry->fts_errno, "list it", entry->fts_path));
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Links are not followed: whoever can write to the folder could have any file served. */
static void search_folder(struct lag_watcher *watcher, char *folder)
{
    FTS *tree = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, compare_entries);

    for (FTSENT *entry; tree && (entry = fts_read(tree));)
        take_entry(watcher, tree, entry, folder);
    if (tree)
        fts_close(tree);
}

static void close_unseen_logs(struct lag_watcher *watcher)
{
    struct lag_manifest *manifest = &watcher->store->manifest;

    lag_begin_change(manifest);
    for (int64_t log = 0; (log = lag_execute(manifest, "SELECT number FROM logs WHERE NOT is_settled AND number > ? AND "
                                                       "state = '" LAG_STATE_WATCHED "' ORDER BY number LIMIT 1", lag_sql_integer(log)));) {
        if (!lag_map_tally_of(&watcher->seen, (uint64_t)log))
            lag_execute(manifest, "UPDATE logs SET state = '" LAG_STATE_CLOSED "' WHERE number = ?", lag_sql_integer(log));
    }
    lag_store_notice(watcher->store, lag_end_change(manifest));
}

void lag_copy_watched_files(struct lag_watcher *watcher)
{
    char events[sizeof(struct inotify_event) + NAME_MAX + 1];

    while (watcher->events >= 0 && read(watcher->events, events, sizeof(events)) > 0)
        continue;

    lag_map_deinit(&watcher->seen);
    lag_for_each (folder, &watcher->folders)
        search_folder(watcher, *folder);
    if (watcher->rules->discovers)
        lag_discover_logs(watcher);
    lag_drain_held_files(watcher);
    close_unseen_logs(watcher);
}
