#include "custody/monitor/process.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "custody/monitor/wording.h"

#define USUAL_PATH "/usr/local/bin:/usr/bin:/bin"

enum {
    USUAL_DESCRIPTOR_LIMIT = 1024,
};

static int check_program(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return errno;
    return S_ISREG(status.st_mode) ? 0 : EACCES;
}

int lag_find_program(const char *name, char **ret)
{
    int number = ENOENT;

    if (strchr(name, '/') || !*name) {
        *ret = lag_duplicate(name);
        return check_program(name);
    }

    for (const char *at = getenv("PATH") ?: USUAL_PATH;; at++) {
        struct lag_text folder = lag_text_between(at, strchrnul(at, ':'));

        *ret = lag_format("%.*s%s/%s", LAG_TEXT_ARGS(folder), folder.size ? "" : ".", name);
        if (check_program(*ret) == 0)
            return 0;
        if (access(*ret, F_OK) == 0)
            number = EACCES;
        free(*ret);
        *ret = NULL;

        at = lag_text_end(folder);
        if (!*at)
            return number;
    }
}

int lag_cannot_run(const char *name, int number)
{
    struct lag_error *error = lag_error_from_errno(number, "run it", name);

    lag_notify("%s%s", error->message, number == ENOEXEC ? "; start a script with #!" : "");
    lag_error_destroy(error);
    return number == ENOENT ? LAG_EXIT_NOT_FOUND : LAG_EXIT_CANNOT_RUN;
}

static void close_from(int first)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    for (int descriptor = first; descriptor < USUAL_DESCRIPTOR_LIMIT; descriptor++)
        close(descriptor);
}

void lag_close_all_but(const int *kept, size_t count)
{
    int highest = -1;

    for (size_t i = 0; i < count; i++)
        highest = LAG_MAX(highest, kept[i]);
    for (int descriptor = 0; descriptor < highest; descriptor++) {
        bool is_kept = false;

        for (size_t i = 0; i < count; i++)
            is_kept |= kept[i] == descriptor;
        if (!is_kept)
            close(descriptor);
    }
    close_from(highest + 1);
}

int lag_wait_for(pid_t process)
{
    int status;

    return TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) == process ? status : -1;
}
