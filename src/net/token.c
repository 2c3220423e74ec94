#include "net/token.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/home.h"
#include "base/uuid.h"
#include "input/scratch.h"

enum {
    SHORTEST_TOKEN = 16,
    LONGEST_TOKEN = 512,
};

char *lag_token_path(const char *given)
{
    const char *path = given ?: getenv("LAGSTITCH_TOKEN_FILE");

    return path && *path ? lag_duplicate(path) : lag_state_path("token");
}

/* What RFC 6750 allows of a bearer token, so that it cannot break out of its header. */
static bool is_in_token(char c)
{
    return lag_is_alnum(c) || lag_is_one_of(c, "-._~+/=");
}

struct lag_error *lag_read_token(const char *path, char **ret)
{
    LAG_AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    char bytes[LONGEST_TOKEN + 1];
    struct stat status;

    if (file < 0 && errno == ENOENT)
        return lag_error_create(
            "%s: there is no token here; copy the server's, or name it with --token-file", path);
    if (file < 0 || fstat(file, &status) != 0)
        return lag_error_from_errno(errno, "open it", path);
    if (status.st_mode & S_IRWXO || status.st_mode & S_IWGRP)
        return lag_error_create("%s: other users can get at this token; run chmod 600 on it", path);

    ssize_t size = read(file, bytes, sizeof(bytes));
    if (size < 0)
        return lag_error_from_errno(errno, "read it", path);

    struct lag_text token =
        lag_text_trim(lag_without_byte_order_mark((struct lag_text){bytes, (size_t)size}));
    if (token.size < SHORTEST_TOKEN || size > LONGEST_TOKEN || !lag_text_all(token, is_in_token))
        return lag_error_create(
            "%s: a token is one line of %d to %d letters and digits; remove the "
            "file, and serve makes a new one",
            path, SHORTEST_TOKEN, LONGEST_TOKEN);
    *ret = lag_format("%.*s", LAG_TEXT_ARGS(token));
    return NULL;
}

/* Servers that start together must agree, so the file appears whole, and only the first counts. */
struct lag_error *lag_provide_token(const char *path)
{
    if (access(path, F_OK) == 0)
        return NULL;

    LAG_AUTO_FREE char *folder = lag_duplicate(path);
    LAG_AUTO_FREE char *draft = lag_format("%s.XXXXXX", path);
    LAG_AUTO_FREE char *token = lag_format("%s.%s\n", lag_new_uuid().text, lag_new_uuid().text);

    lag_make_private_folders(dirname(folder));

    LAG_AUTO_CLOSE int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return lag_error_from_errno(errno, "create it", path);

    struct lag_error *error = lag_write_all(file, lag_text_of(token), path);
    if (!error && (fsync(file) != 0 || (link(draft, path) != 0 && errno != EEXIST)))
        error = lag_error_from_errno(errno, "create it", path);
    unlink(draft);
    return error;
}
