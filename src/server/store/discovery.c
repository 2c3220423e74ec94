/* The logs that the user's processes hold open, found through /proc, as in Stitch. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "server/store/watching.h"

#define RUN_OF_DISCOVERIES "discovered"
#define DELETED " (deleted)"

enum {
    MOST_INFORMATION = 4096,
    OCTAL = 8,
};

/* Empty if the process is gone. */
static const char *read_about(const char *process, const char *name, lag_buffer *into)
{
    LAG_AUTO_FREE char *path = lag_format("/proc/%s/%s", process, name);
    LAG_AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);

    into->count = 0;
    if (file >= 0)
        lag_error_destroy(lag_read_small_file(file, path, MOST_INFORMATION, into));
    return lag_buffer_string(into);
}

/* Of the files that are written to: standard output and error, those that are appended to, and
 * those named as logs. */
static bool is_written_as_log(const char *process, const char *descriptor, const char *path)
{
    LAG_AUTO_FREE char *name = lag_format("fdinfo/%s", descriptor);
    LAG_AUTO_VECTOR lag_buffer information = {0};
    const char *field = strstr(read_about(process, name, &information), "flags:");
    unsigned long flags = field ? strtoul(field + strlen("flags:"), NULL, OCTAL) : O_RDONLY;
    const char *base = lag_text_after_last(lag_text_of(path), '/').data;

    return (flags & O_ACCMODE) != O_RDONLY && base[0] != '.' &&
           (flags & O_APPEND || lag_text_listed(lag_text_of(descriptor), "1 2") ||
            strcasestr(base, "log") || strstr(base, "debug") || strstr(path, "/log/") ||
            strstr(path, "/logs/"));
}

static void look_at_descriptor(struct lag_watcher *watcher, const char *process,
                               const char *descriptor)
{
    LAG_AUTO_FREE char *handle = lag_format("/proc/%s/fd/%s", process, descriptor);
    char path[PATH_MAX] = "";
    ssize_t size = readlink(handle, path, sizeof(path) - 1);
    struct lag_sighting sighting = {path, handle, watcher->rules->run ?: RUN_OF_DISCOVERIES};

    if (size > 0 && lag_text_ends_with(lag_text_of(path), DELETED))
        path[(size_t)size - strlen(DELETED)] = '\0';
    if (path[0] != '/' || !lag_is_watched_path(watcher, path) ||
        stat(handle, &sighting.status) != 0 || !S_ISREG(sighting.status.st_mode) ||
        !is_written_as_log(process, descriptor, path))
        return;

    LAG_AUTO_VECTOR lag_buffer command = {0};
    struct lag_text program = lag_text_trim(lag_text_of(read_about(process, "comm", &command)));
    LAG_AUTO_FREE char *name = lag_format("%.*s-%s/%s", LAG_TEXT_ARGS(program), process,
                                          lag_text_after_last(lag_text_of(path), '/').data);

    sighting.name = name;
    lag_follow_file(watcher, &sighting);
}

static bool is_numbered(const struct dirent *entry)
{
    return lag_text_all(lag_text_of(entry->d_name), lag_is_digit);
}

/* The server's own output tells of logs, and would feed on itself. */
static void look_at_process(struct lag_watcher *watcher, const char *process)
{
    LAG_AUTO_FREE char *path = lag_format("/proc/%s/fd", process);
    struct stat status;

    if (stat(path, &status) != 0 || status.st_uid != geteuid() ||
        strtol(process, NULL, 0) == getpid())
        return;

    DIR *descriptors = opendir(path);
    for (const struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        if (is_numbered(entry))
            look_at_descriptor(watcher, process, entry->d_name);
    }
    if (descriptors)
        closedir(descriptors);
}

void lag_discover_logs(struct lag_watcher *watcher)
{
    DIR *processes = opendir("/proc");

    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        if (is_numbered(entry))
            look_at_process(watcher, entry->d_name);
    }
    if (processes)
        closedir(processes);
}
