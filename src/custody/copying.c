#include "custody/copying.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    SAMPLE_SIZE = 4096,
    BLOCK_SIZE = 64 * 1024,
};

static bool agree_at(int original, int copy, off_t offset, size_t size)
{
    char theirs[SAMPLE_SIZE];
    char ours[SAMPLE_SIZE];

    return TEMP_FAILURE_RETRY(pread(original, theirs, size, offset)) == (ssize_t)size &&
           TEMP_FAILURE_RETRY(pread(copy, ours, size, offset)) == (ssize_t)size &&
           memcmp(theirs, ours, size) == 0;
}

/* Only the two ends are compared, so that the cost does not grow with the log. */
bool lag_copy_continues(int original, int copy)
{
    struct stat status;

    if (fstat(copy, &status) != 0)
        return false;

    off_t size = LAG_MIN(status.st_size, (off_t)SAMPLE_SIZE);
    return agree_at(original, copy, 0, (size_t)size) &&
           agree_at(original, copy, status.st_size - size, (size_t)size);
}

int lag_copy_growth(int original, int copy, uint64_t most, uint64_t *ret)
{
    char block[BLOCK_SIZE];
    struct stat status;

    *ret = 0;
    if (fstat(copy, &status) != 0)
        return errno;

    while (*ret < most) {
        off_t offset = status.st_size + (off_t)*ret;
        size_t wanted = LAG_MIN(most - *ret, sizeof(block));
        ssize_t count = TEMP_FAILURE_RETRY(pread(original, block, wanted, offset));

        /* What a short write leaves is read again. */
        if (count > 0)
            count = TEMP_FAILURE_RETRY(pwrite(copy, block, (size_t)count, offset));
        if (count <= 0)
            return count ? errno : 0;
        *ret += (uint64_t)count;
    }
    return 0;
}
