/* Making feeds of files, and noticing those that appear, move or vanish while they are followed. */
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "input/feeds.h"

enum {
    HEAD_SIZE = 4096,
    SPARE_DESCRIPTORS = 64,
};

static uint64_t identity_of(const struct lag_file *file)
{
    return file->inode ^ (uint64_t)lag_mix(file->device + 1) << 32;
}

static struct lag_feed *add_feed(struct lag_feeds *feeds, const struct lag_file *file,
                                 enum lag_feed_kind kind)
{
    struct lag_feed *feed = lag_new(struct lag_feed);

    *feed = (struct lag_feed){
        .index = (uint32_t)feeds->all.count,
        .kind = kind,
        .path = lag_duplicate(file->path),
        .name = lag_duplicate(strcmp(file->path, LAG_STANDARD_INPUT) == 0 ? "standard input"
                                                                          : file->path),
        .modified = file->modified,
        .identity = identity_of(file),
        .descriptor = file->spool,
        .shares_descriptor = file->spool >= 0,
        .size = file->size,
        .starts_anew = true,
        .last_news = feeds->rules.follows ? lag_now() : 0,
        .gate = {feeds->rules.lateness, LAG_NO_TIME},
    };
    lag_push(&feeds->all, feed);
    lag_push(&feeds->open, feed);
    return feed;
}

static void keep_error(struct lag_feeds *feeds, struct lag_error *error)
{
    if (error)
        lag_push(feeds->rules.errors, error);
}

/* Unpacking cannot pause, and these must be read side by side, so their text goes to disk first. */
static bool spool_content(void *context, struct lag_content *content)
{
    struct lag_feeds *feeds = context;
    struct lag_error *error = feeds->scratch < 0 ? lag_scratch_create(&feeds->scratch) : NULL;

    if (content->binary) {
        feeds->first_binary = feeds->first_binary ?: lag_duplicate(content->name);
        feeds->binary_count++;
    }
    if (error || content->binary) {
        keep_error(feeds, error);
        return !error;
    }

    struct lag_feed *feed = add_feed(feeds, content->file, LAG_FEED_FINISHED);
    feed->descriptor = feeds->scratch;
    feed->shares_descriptor = true;
    feed->base = feeds->scratch_size;
    feed->member = content->member ? lag_duplicate(content->member) : NULL;
    free(feed->name);
    feed->name = lag_duplicate(content->name);

    do {
        error = lag_write_all(feeds->scratch, lag_window_text(content->window), "a temporary file");
        feeds->scratch_size += error ? 0 : content->window->size;
    } while (!error && lag_window_advance(content->window, content->window->size));
    feed->size = feeds->scratch_size - feed->base;
    keep_error(feeds, error);
    return !error;
}

static void unpack(struct lag_feeds *feeds, const struct lag_file *file)
{
    struct lag_unpacker unpacker = {
        spool_content,      NULL, feeds, feeds->rules.excludes, feeds->rules.archive_depth,
        feeds->rules.errors};

    lag_unpack(file, &unpacker);
}

void lag_feeds_unpack_pipe(struct lag_feeds *feeds, struct lag_feed *feed, struct lag_text head)
{
    LAG_AUTO_CLOSE int copy = -1;
    LAG_AUTO_VECTOR lag_buffer block = {0};
    struct lag_error *error =
        lag_scratch_create(&copy) ?: lag_write_all(copy, head, "a temporary file");

    while (!error && !feed->has_ended) {
        block.count = 0;
        lag_feed_wait(feed);
        error = lag_feed_read(feed, LAG_WINDOW_BLOCK, &block)
                    ?: lag_write_all(copy, lag_buffer_text(&block), "a temporary file");
    }
    keep_error(feeds, error);
    feed->has_ended = true;
    if (!error)
        unpack(feeds, &(struct lag_file){feed->path, feed->offset, feed->modified, .spool = copy});
}

static bool is_plain(const struct lag_feeds *feeds, const struct lag_file *file)
{
    LAG_AUTO_CLOSE int descriptor =
        file->spool >= 0 ? dup(file->spool) : open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    char bytes[HEAD_SIZE];
    ssize_t count = descriptor < 0 ? 0 : pread(descriptor, bytes, sizeof(bytes), 0);

    return lag_can_stream((struct lag_text){bytes, (size_t)LAG_MAX(count, 0)},
                          feeds->rules.follows);
}

/* A file that is held open can be read to its end after it is moved away or deleted. */
static void hold_open(struct lag_feed *feed)
{
    struct rlimit limit;

    feed->descriptor = open(feed->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (feed->descriptor >= 0 && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
        (rlim_t)feed->descriptor + SPARE_DESCRIPTORS > limit.rlim_cur) {
        lag_close(&feed->descriptor);
        feed->descriptor = -1;
    }
}

/* "app.log.1" and "app.log-0325.gz" that turn up beside "app.log" hold what was read already. */
static bool is_copy(const struct lag_feeds *feeds, const char *path)
{
    lag_for_each (feed, &feeds->open) {
        size_t size = strlen((*feed)->path);

        if (strncmp(path, (*feed)->path, size) == 0 && lag_is_one_of(path[size], ".-_") &&
            lag_is_digit(path[size + 1]))
            return true;
    }
    return false;
}

void lag_feeds_add(struct lag_feeds *feeds, const struct lag_file *file, bool is_newcomer)
{
    if (file->is_pipe) {
        add_feed(feeds, file, LAG_FEED_PIPE);
        return;
    }

    uint32_t *known = lag_map_at(&feeds->feed_of_identity, identity_of(file), LAG_NONE);
    bool grows = feeds->rules.follows && file->spool < 0;

    if (is_newcomer && is_copy(feeds, file->path))
        return;
    if (is_plain(feeds, file)) {
        *known = add_feed(feeds, file, grows ? LAG_FEED_GROWING : LAG_FEED_FINISHED)->index;
        if (grows)
            hold_open(lag_last(&feeds->all));
    } else if (!is_newcomer) {
        unpack(feeds, file);
    }
}

static void list_files(const struct lag_feeds *feeds, struct lag_files *ret)
{
    LAG_AUTO_VECTOR lag_patterns paths = {0};
    LAG_AUTO_VECTOR lag_errors errors = {0};

    lag_for_each (path, feeds->rules.paths) {
        if (!lag_is_pipe(*path))
            lag_push(&paths, *path);
    }

    /* In the middle of a rotation a file may be missing, and that is no error. */
    lag_files_find(ret, paths.items, paths.count, feeds->rules.excludes, &errors);
    lag_for_each (error, &errors)
        lag_error_destroy(*error);
}

/* Files are known by their inodes, so one that is renamed is read on, and not read again. */
void lag_feeds_list_again(struct lag_feeds *feeds)
{
    LAG_CLEANUP(lag_files_deinit) struct lag_files files = {0};
    LAG_AUTO_MAP struct lag_map before = feeds->feed_of_identity;

    list_files(feeds, &files);
    feeds->feed_of_identity = (struct lag_map){0};
    lag_for_each (feed, &feeds->open)
        (*feed)->is_unlisted = (*feed)->kind == LAG_FEED_GROWING;

    lag_for_each (file, &files.list) {
        const struct lag_map_slot *slot =
            before.count ? lag_map_probe(&before, identity_of(file)) : NULL;
        struct lag_feed *feed =
            slot && slot->used && slot->value != LAG_NONE ? feeds->all.items[slot->value] : NULL;

        if (!slot || !slot->used) {
            lag_feeds_add(feeds, file, true);
            continue;
        }
        lag_map_at(&feeds->feed_of_identity, identity_of(file), slot->value);
        if (feed)
            feed->is_unlisted = false;
        if (feed && feed->descriptor < 0) {
            free(feed->path);
            feed->path = lag_duplicate(file->path);
        }
    }
}
