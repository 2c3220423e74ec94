#include "pipeline/factory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "input/scratch.h"

struct lag_error *lag_load_factory_config(const char *path, struct lag_factory_config *ret)
{
    LAG_AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;

    *ret = (struct lag_factory_config){0};
    if (descriptor < 0 && errno == ENOENT)
        return lag_read_factory_config(lag_text_of(""), path, ret);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return lag_error_from_errno(errno, "read it", path);
    if (!S_ISREG(status.st_mode) || status.st_size >= LAG_WINDOW_BLOCK)
        return lag_error_create("%s: this is no factory's configuration; name the small JSON file "
                                "that its --config-file does",
                                path);

    struct lag_file_stream file = lag_file_stream_of(descriptor, 0, UINT64_MAX, path);
    LAG_CLEANUP(lag_window_deinit) struct lag_window window;

    lag_window_init(&window, &file.stream);
    while (lag_window_advance(&window, 0))
        continue;
    return lag_window_take_error(&window)
               ?: lag_read_factory_config(lag_window_text(&window), path, ret);
}

struct lag_error *lag_save_factory_config(const char *path, const struct lag_factory_config *config)
{
    LAG_AUTO_FREE char *target = realpath(path, NULL);

    return lag_replace_file(target ?: path, lag_buffer_text(&config->text));
}
