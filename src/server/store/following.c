/* Which log a file that others write belongs to, and copying what is new in it. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "custody/copying.h"
#include "pipeline/intake.h"
#include "server/store/watching.h"

#define TIME_HELD (10 * LAG_MINUTE)
#define TIME_HELD_WITHOUT_A_NAME (10 * LAG_SECOND)

enum {
    MOST_HELD = 256,
    HEAD_SIZE = 1024,
};

/* What the manifest knows of an inode. */
struct original {
    bool is_known;
    int64_t log;        /* 0 if it was passed over */
    struct lag_uuid id; /* none if that log was deleted */
    bool is_moved;      /* it is not at the path where the log began */
    int64_t size;
    lag_time changed;
    uint64_t head;
};

static lag_time change_of(const struct stat *status)
{
    return status->st_ctim.tv_sec * LAG_SECOND + status->st_ctim.tv_nsec;
}

static struct original look_up(struct lag_store *store, const struct lag_sighting *sighting)
{
    struct original original = {0};
    int column = 0;
    LAG_AUTO_ROWS struct lag_rows rows = lag_select(
        &store->manifest,
        "SELECT log, id, origin != ?, originals.size, changed, head FROM originals LEFT JOIN logs "
        "ON number = log "
        "WHERE device = ? AND originals.inode = ?",
        lag_sql_string(sighting->path), lag_sql_integer((int64_t)sighting->status.st_dev),
        lag_sql_integer((int64_t)sighting->status.st_ino));

    original.is_known = lag_next_row(&rows);
    if (!original.is_known)
        return original;
    original.log = lag_column_integer(&rows, column++);
    lag_parse_uuid(lag_column_bytes(&rows, column++), &original.id);
    original.is_moved = lag_column_integer(&rows, column++);
    original.size = lag_column_integer(&rows, column++);
    original.changed = lag_column_integer(&rows, column++);
    original.head = (uint64_t)lag_column_integer(&rows, column);
    return original;
}

static uint64_t head_of(int file, int64_t size)
{
    char head[HEAD_SIZE];
    ssize_t count = pread(file, head, (size_t)LAG_MIN(size, HEAD_SIZE), 0);

    return lag_hash((struct lag_text){head, (size_t)LAG_MAX(count, 0)});
}

/* Rotation by copying makes a file that is the log so far, or less of it. */
static bool is_same_log(const struct lag_store *store, const struct lag_uuid *id, int file,
                        bool may_be_shorter)
{
    LAG_AUTO_CLOSE int copy = lag_open_stored_log(store, id, O_RDONLY);

    return copy >= 0 &&
           (lag_copy_continues(file, copy) || (may_be_shorter && lag_copy_continues(copy, file)));
}

/* What a file is, once it is unpacked. */
struct nature {
    bool is_log;
    bool is_packed;
    int copy; /* to compare a packed one with */
    bool is_in_copy;
};

static bool judge_content(void *context, struct lag_content *content)
{
    struct nature *nature = context;
    struct lag_window *window = content->window;
    LAG_AUTO_VECTOR lag_buffer held = {0};

    nature->is_log = lag_format_detect(content);
    nature->is_packed = !window->stream->seek;
    if (!nature->is_packed || nature->copy < 0)
        return false;

    do {
        lag_reserve(&held, window->size);
        nature->is_in_copy = pread(nature->copy, held.items, window->size, (off_t)window->offset) ==
                                 (ssize_t)window->size &&
                             memcmp(held.items, window->data, window->size) == 0;
    } while (nature->is_in_copy && lag_window_advance(window, window->size));
    return false;
}

static struct nature nature_of(const struct lag_sighting *sighting, int file, int copy)
{
    struct nature nature = {.copy = copy};

    lag_glance_at(&(struct lag_file){(char *)sighting->path, (uint64_t)sighting->status.st_size,
                                     .spool = file},
                  judge_content, &nature);
    return nature;
}

/* Looks among the logs from the same path, or from the one that it was rotated from. Returns
 * whether it is there. */
static bool find_earlier_copy(struct lag_store *store, const struct lag_sighting *sighting,
                              int file, bool is_packed, struct original *ret)
{
    LAG_AUTO_FREE char *stem =
        lag_format("%.*s", LAG_TEXT_ARGS(lag_rotation_stem(lag_text_of(sighting->path))));
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&store->manifest,
                   "SELECT number, id, origin != ?1 FROM logs WHERE command IS NULL AND origin IN "
                   "(?1, ?2) AND size ORDER BY number DESC",
                   lag_sql_string(sighting->path), lag_sql_string(stem));
    struct lag_uuid id;

    while (lag_next_row(&rows) && lag_parse_uuid(lag_column_bytes(&rows, 1), &id)) {
        LAG_AUTO_CLOSE int copy = lag_open_stored_log(store, &id, O_RDONLY);

        if (is_packed && nature_of(sighting, file, copy).is_in_copy)
            return true;
        if (is_same_log(store, &id, file, lag_column_integer(&rows, 2))) {
            ret->log = lag_column_integer(&rows, 0);
            ret->id = id;
            return true;
        }
    }
    return false;
}

/* A monitor has linked it into custody. */
static bool is_in_custody(struct lag_store *store, const struct lag_sighting *sighting)
{
    struct stat folder;

    return sighting->status.st_nlink > 1 && stat(store->folder, &folder) == 0 &&
           folder.st_dev == sighting->status.st_dev &&
           lag_execute(&store->manifest, "SELECT 1 FROM logs WHERE inode = ?",
                       lag_sql_integer((int64_t)sighting->status.st_ino));
}

/* Gives the file a log, unless it is to be passed over. */
static struct lag_error *place(struct lag_store *store, const struct lag_sighting *sighting,
                               int file, struct original *ret)
{
    struct nature nature = nature_of(sighting, file, -1);
    struct lag_deposit deposit = {lag_new_uuid(), (char *)sighting->run, (char *)sighting->name,
                                  (char *)sighting->path, .start = LAG_NO_TIME};

    *ret = (struct original){0};
    if (!nature.is_log || is_in_custody(store, sighting) ||
        find_earlier_copy(store, sighting, file, nature.is_packed, ret))
        return NULL;

    struct lag_error *error = lag_store_room(store)
                                  ? lag_create_log(store, &deposit, LAG_STATE_WATCHED)
                                  : lag_no_room(store);
    ret->id = deposit.id;
    ret->log = lag_find_log(store, &deposit.id);
    return error;
}

/* The copy takes the original's date, by which stamps without a year are read. Returns whether it
 * has all. */
static bool copy_growth(struct lag_store *store, const struct lag_sighting *sighting, int file,
                        const struct original *original)
{
    LAG_AUTO_CLOSE int copy = lag_open_stored_log(store, &original->id, O_RDWR);
    uint64_t copied = 0;
    int failure = copy < 0 ? errno : lag_copy_growth(file, copy, lag_store_room(store), &copied);
    struct stat status = {0};

    (void)fstat(copy, &status);
    if (copied) {
        (void)futimens(copy,
                       (struct timespec[]){{.tv_nsec = UTIME_OMIT}, sighting->status.st_mtim});
        lag_execute(&store->manifest,
                    "UPDATE logs SET size = ?, state = '" LAG_STATE_WATCHED
                    "', is_settled = 0 WHERE number = ?",
                    lag_sql_integer(status.st_size), lag_sql_integer(original->log));
    }
    if (failure && failure != ENOSPC && failure != EDQUOT)
        return lag_store_notice(store, lag_error_from_errno(failure, "copy it", sighting->path));
    return status.st_size >= sighting->status.st_size ||
           lag_store_notice(store, lag_no_room(store));
}

static void remember(struct lag_store *store, const struct lag_sighting *sighting, int file,
                     int64_t log, bool is_whole)
{
    const struct stat *status = &sighting->status;

    lag_execute(&store->manifest, "INSERT OR REPLACE INTO originals VALUES (?, ?, ?, ?, ?, ?)",
                lag_sql_integer((int64_t)status->st_dev), lag_sql_integer((int64_t)status->st_ino),
                lag_sql_row(log), lag_sql_integer(status->st_size),
                lag_sql_integer(is_whole ? change_of(status) : 0),
                lag_sql_integer((int64_t)head_of(file, status->st_size)));
}

/* A log that was deleted stays so until its file is another. One that was passed over gets a second
 * look while it is short. */
static bool goes_on(const struct lag_store *store, const struct lag_sighting *sighting, int file,
                    const struct original *original)
{
    if (original->id.text[0])
        return is_same_log(store, &original->id, file, original->is_moved);
    return original->is_known && (original->log || original->size >= HEAD_SIZE) &&
           sighting->status.st_size >= original->size &&
           head_of(file, original->size) == original->head;
}

/* Returns the file's log, or 0. */
static int64_t take_growth(struct lag_store *store, const struct lag_sighting *sighting, int file,
                           struct original original)
{
    if (!goes_on(store, sighting, file, &original) &&
        !lag_store_notice(store, place(store, sighting, file, &original)))
        return 0;

    bool has_log = original.id.text[0];
    bool is_whole = !has_log || copy_growth(store, sighting, file, &original);

    remember(store, sighting, file, original.log, is_whole);
    return has_log ? original.log : 0;
}

static void follow(struct lag_watcher *watcher, const struct lag_sighting *sighting, int file,
                   struct original original)
{
    pthread_mutex_lock(&watcher->store->writing);

    int64_t log =
        sighting->status.st_size ? take_growth(watcher->store, sighting, file, original) : 0;
    pthread_mutex_unlock(&watcher->store->writing);
    lag_map_tally(&watcher->seen, (uint64_t)log);
}

static bool is_same_file(int descriptor, const struct stat *wanted)
{
    struct stat status;

    return fstat(descriptor, &status) == 0 && status.st_dev == wanted->st_dev &&
           status.st_ino == wanted->st_ino;
}

static void hold(struct lag_watcher *watcher, const struct lag_sighting *sighting, int file)
{
    lag_for_each (held, &watcher->held) {
        if (is_same_file(held->descriptor, &sighting->status)) {
            held->last_growth = lag_now();
            return;
        }
    }
    if (watcher->held.count < MOST_HELD &&
        time(NULL) - sighting->status.st_mtime < TIME_HELD / LAG_SECOND)
        lag_push(&watcher->held,
                 (struct lag_held_original){
                     fcntl(file, F_DUPFD_CLOEXEC, 0), lag_now(), lag_duplicate(sighting->path),
                     lag_duplicate(sighting->run), lag_duplicate(sighting->name)});
}

static bool is_unchanged(const struct original *original, const struct stat *status)
{
    return original->is_known && original->size == status->st_size &&
           original->changed == change_of(status);
}

void lag_follow_file(struct lag_watcher *watcher, const struct lag_sighting *sighting)
{
    struct original original = look_up(watcher->store, sighting);

    if (is_unchanged(&original, &sighting->status)) {
        lag_map_tally(&watcher->seen, (uint64_t)original.log);
        return;
    }

    /* The name may have been given to a link since it was looked at. */
    LAG_AUTO_CLOSE int file =
        open(sighting->handle ?: sighting->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file < 0 && errno != ENOENT)
        lag_store_notice(watcher->store, lag_error_from_errno(errno, "open it", sighting->path));
    if (file < 0 || !is_same_file(file, &sighting->status))
        return;
    hold(watcher, sighting, file);
    follow(watcher, sighting, file, original);
}

void lag_held_original_deinit(struct lag_held_original *held)
{
    lag_close(&held->descriptor);
    free(held->path);
    free(held->run);
    free(held->name);
}

/* Returns whether it is worth holding on to. One without a name takes up the disk for as long. */
static bool drain(struct lag_watcher *watcher, struct lag_held_original *held)
{
    struct lag_sighting sighting = {held->path, NULL, held->run, held->name};

    if (fstat(held->descriptor, &sighting.status) != 0)
        return false;

    struct original original = look_up(watcher->store, &sighting);
    if (sighting.status.st_size && !is_unchanged(&original, &sighting.status)) {
        follow(watcher, &sighting, held->descriptor, original);
        held->last_growth = lag_now();
    }
    return lag_now() - held->last_growth <
           (sighting.status.st_nlink ? TIME_HELD : TIME_HELD_WITHOUT_A_NAME);
}

void lag_drain_held_files(struct lag_watcher *watcher)
{
    size_t kept = 0;

    lag_for_each (held, &watcher->held) {
        if (drain(watcher, held))
            watcher->held.items[kept++] = *held;
        else
            lag_held_original_deinit(held);
    }
    watcher->held.count = kept;
}
