/* Which log a file that others write belongs to, through renaming, copying and compressing. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/hash.h"
#include "custody/copying.h"
#include "pipeline/intake.h"
#include "server/store/originals.h"

enum {
    MOST_CANDIDATES = 32,
};

/* A file that is being placed, and what it is once it is unpacked. */
struct placing {
    struct lag_store *store;
    const struct lag_sighting *sighting;
    int file;
    char *stem; /* the path that it would have been rotated from */

    bool is_log;
    bool is_packed;
    char head[LAG_HEAD_SIZE];
    size_t head_size;
};

struct comparison {
    int copy;
    uint64_t room;
    bool is_same;
    bool is_whole;
};

static void glance(const struct placing *placing, lag_content_visitor *visit, void *context)
{
    const struct lag_sighting *sighting = placing->sighting;

    lag_glance_at(&(struct lag_file){(char *)sighting->path, (uint64_t)sighting->status.st_size,
                                     .spool = placing->file},
                  visit, context);
}

static bool judge_content(void *context, struct lag_content *content)
{
    struct placing *placing = context;

    placing->is_log = lag_format_detect(content);
    placing->is_packed = !content->window->stream->seek;
    placing->head_size = LAG_MIN(content->window->size, sizeof(placing->head));
    if (placing->head_size)
        memcpy(placing->head, content->window->data, placing->head_size);
    return false;
}

/* What was written after the last look, and packed before the next, is added to the copy. */
static bool compare_and_extend(void *context, struct lag_content *content)
{
    struct comparison *comparison = context;
    struct lag_window *window = content->window;

    LAG_AUTO_VECTOR lag_buffer held = {0};

    do {
        lag_reserve(&held, window->size + 1);

        ssize_t count = pread(comparison->copy, held.items, window->size, (off_t)window->offset);
        comparison->is_same = count >= 0 && memcmp(held.items, window->data, (size_t)count) == 0;
        if (!comparison->is_same)
            break;

        size_t rest = window->size - (size_t)count;
        comparison->is_whole =
            rest <= comparison->room && pwrite(comparison->copy, window->data + count, rest,
                                               (off_t)window->offset + count) == (ssize_t)rest;
        comparison->room -= LAG_MIN(comparison->room, rest);
    } while (comparison->is_whole && lag_window_advance(window, window->size));
    return false;
}

/* Rotation by copying makes a file that is the log so far, or less of it. */
static bool is_same_log(const struct placing *placing, int copy,
                        const struct lag_original *original)
{
    struct stat status;

    if (fstat(copy, &status) == 0 &&
        lag_identity_of(&status) == lag_identity_of(&placing->sighting->status))
        return true;
    if (original->is_shared)
        return original->is_moved && lag_copy_continues(copy, placing->file);
    return lag_copy_continues(placing->file, copy) ||
           (original->is_moved && lag_copy_continues(copy, placing->file));
}

static off_t size_of(int file)
{
    struct stat status;

    return fstat(file, &status) == 0 ? status.st_size : 0;
}

/* Returns whether the packed file is that log. Such a file gets no log of its own. */
static bool unpack_into(const struct placing *placing, const struct lag_original *candidate,
                        struct lag_error **error)
{
    LAG_AUTO_CLOSE int copy = lag_open_stored_log(placing->store, &candidate->id, O_RDWR);
    struct comparison comparison = {copy,
                                    candidate->is_shared ? 0 : lag_store_room(placing->store)};
    off_t size = size_of(copy);

    if (size)
        glance(placing, compare_and_extend, &comparison);
    if (size_of(copy) > size)
        lag_book_size(placing->store, candidate->log, (uint64_t)size_of(copy));
    if (candidate->is_shared)
        return comparison.is_same && comparison.is_whole;
    if (comparison.is_same && !comparison.is_whole)
        *error = lag_no_room(placing->store);
    return comparison.is_same;
}

/* An empty copy is what a server leaves when it dies just after it began a log. */
static bool continues(const struct placing *placing, const struct lag_original *candidate,
                      bool is_captured)
{
    LAG_AUTO_CLOSE int copy = lag_open_stored_log(placing->store, &candidate->id, O_RDONLY);

    if (copy < 0)
        return false;
    if (candidate->is_monitored && !candidate->is_moved)
        return true;
    if (!size_of(copy))
        return !candidate->is_moved && !is_captured;
    return is_same_log(placing, copy, candidate);
}

typedef LAG_VECTOR(struct candidate {
    struct lag_original original;
    bool is_captured;
    bool is_of_stem;
}) candidate_list;

/* Newest first. A packed file may also come from an earlier step of the rotation, as NAME.1. */
static void list_candidates(const struct placing *placing, candidate_list *ret)
{
    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&placing->store->manifest,
                   "SELECT number, id, origin != ?1, state = '" LAG_STATE_OPEN
                   "', is_shared, command IS NOT NULL, origin IN (?1, ?2) "
                   "FROM logs INDEXED BY logs_by_origin WHERE origin = ?1 OR origin BETWEEN ?2 AND "
                   "?2 || ?3 ORDER BY +number DESC LIMIT ?4",
                   lag_sql_string(placing->sighting->path), lag_sql_string(placing->stem),
                   lag_sql_string(placing->is_packed ? "/" : ""), lag_sql_integer(MOST_CANDIDATES));

    while (lag_next_row(&rows)) {
        struct candidate candidate = {0};
        int column = 0;

        candidate.original.log = lag_column_integer(&rows, column++);
        lag_parse_uuid(lag_column_bytes(&rows, column++), &candidate.original.id);
        candidate.original.is_moved = lag_column_integer(&rows, column++);
        candidate.original.is_monitored = lag_column_integer(&rows, column++);
        candidate.original.is_shared = lag_column_integer(&rows, column++);
        candidate.is_captured = lag_column_integer(&rows, column++);
        candidate.is_of_stem = lag_column_integer(&rows, column);
        lag_push(ret, candidate);
    }
}

static bool find_earlier_copy(const struct placing *placing, struct lag_original *ret,
                              struct lag_error **error)
{
    LAG_AUTO_VECTOR candidate_list candidates = {0};

    list_candidates(placing, &candidates);
    lag_for_each (candidate, &candidates) {
        if (candidate->is_of_stem &&
            continues(placing, &candidate->original, candidate->is_captured)) {
            *ret = candidate->original;
            return true;
        }
        if (placing->is_packed && !candidate->original.is_monitored &&
            unpack_into(placing, &candidate->original, error)) {
            ret->log = LAG_PACKED_COPY_OF_LOG;
            return true;
        }
    }
    return false;
}

/* A monitor has linked it into custody, perhaps by another path. */
static bool find_link(const struct placing *placing, struct lag_original *ret)
{
    const struct stat *wanted = &placing->sighting->status;
    struct lag_original found = {.is_shared = true};
    struct stat status;

    if (wanted->st_nlink < 2)
        return false;

    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&placing->store->manifest,
                   "SELECT number, id, state = '" LAG_STATE_OPEN "' FROM logs WHERE is_shared");
    while (lag_next_row(&rows) && lag_parse_uuid(lag_column_bytes(&rows, 1), &found.id)) {
        if (lag_stat_stored_log(placing->store, &found.id, &status) &&
            lag_identity_of(&status) == lag_identity_of(wanted)) {
            found.log = lag_column_integer(&rows, 0);
            found.is_monitored = lag_column_integer(&rows, 2);
            *ret = found;
            return true;
        }
    }
    return false;
}

static bool is_rotation_of_deleted_log(const struct placing *placing)
{
    if (strcmp(placing->stem, placing->sighting->path) == 0)
        return false;

    LAG_AUTO_ROWS struct lag_rows rows =
        lag_select(&placing->store->manifest, "SELECT size, head FROM tombstones WHERE stem = ?",
                   lag_sql_integer((int64_t)lag_hash(lag_text_of(placing->stem))));
    while (lag_next_row(&rows)) {
        struct lag_text head = lag_text_head((struct lag_text){placing->head, placing->head_size},
                                             (size_t)lag_column_integer(&rows, 0));

        if (lag_hash(head) == (uint64_t)lag_column_integer(&rows, 1))
            return true;
    }
    return false;
}

/* Should the change in hand be lost, the deposit still gives the file its name and origin. */
static struct lag_error *begin_log(const struct placing *placing, struct lag_original *ret)
{
    struct lag_store *store = placing->store;
    const struct lag_sighting *sighting = placing->sighting;
    struct lag_deposit deposit = {lag_new_uuid(),
                                  (char *)sighting->run,
                                  (char *)sighting->name,
                                  (char *)sighting->path,
                                  .start = LAG_NO_TIME,
                                  .end = time(NULL) * LAG_SECOND,
                                  .exit = -1};
    struct lag_error *error =
        lag_store_room(store) ? lag_write_deposit(store->folder, &deposit) : lag_no_room(store);

    if (error)
        return error;

    LAG_AUTO_CLOSE int copy = lag_open_stored_log(store, &deposit.id, O_WRONLY | O_CREAT | O_EXCL);
    if (copy < 0)
        return lag_error_from_errno(errno, "create a file in it", store->folder);
    ret->id = deposit.id;
    ret->log = lag_add_log(store, &deposit, LAG_STATE_WATCHED);
    return NULL;
}

static struct lag_error *place_anew(struct placing *placing, struct lag_original *ret)
{
    uint64_t head = lag_head_of(placing->file, placing->sighting->status.st_size);
    struct lag_error *error = NULL;

    *ret = (struct lag_original){0};
    glance(placing, judge_content, placing);

    /* A packed file may yield nothing until more of it is written. */
    if (!placing->is_log) {
        ret->head = placing->head_size ? head : 0;
        return NULL;
    }
    if (!find_link(placing, ret) && !find_earlier_copy(placing, ret, &error)) {
        if (is_rotation_of_deleted_log(placing))
            ret->log = LAG_COPY_OF_DELETED_LOG;
        else
            error = begin_log(placing, ret);
    }
    ret->head = head;
    return error;
}

/* A log that was deleted stays so until its file is another. One that was passed over gets a second
 * look while it is short. */
static bool goes_on(const struct placing *placing, struct lag_original *original)
{
    LAG_AUTO_CLOSE int copy =
        original->id.text[0] ? lag_open_stored_log(placing->store, &original->id, O_RDONLY) : -1;

    if (copy >= 0)
        return is_same_log(placing, copy, original);

    /* Trouble with opening it is reported when it is copied to. */
    if (original->id.text[0] && errno != ENOENT)
        return true;
    if (original->log == LAG_PACKED_COPY_OF_LOG &&
        original->size != placing->sighting->status.st_size)
        return false;
    original->id = (struct lag_uuid){0};
    return (original->log || original->size >= LAG_HEAD_SIZE) &&
           placing->sighting->status.st_size >= original->size &&
           lag_head_of(placing->file, original->size) == original->head;
}

struct lag_error *lag_place_file(struct lag_store *store, const struct lag_sighting *sighting,
                                 int file, struct lag_original *original)
{
    LAG_AUTO_FREE char *stem =
        lag_format("%.*s", LAG_TEXT_ARGS(lag_rotation_stem(lag_text_of(sighting->path))));
    struct placing placing = {store, sighting, file, stem};
    struct lag_error *error = NULL;
    lag_time birth = lag_birth_of(file);

    if (original->is_known && original->birth == birth && goes_on(&placing, original))
        original->head = lag_head_of(file, sighting->status.st_size);
    else
        error = place_anew(&placing, original);
    original->birth = birth;
    return error;
}
