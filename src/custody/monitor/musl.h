/* What the shared sources use of glibc and musl lacks. The static build includes it first. */
#pragma once

#include <errno.h>
#include <string.h>

#ifndef __GLIBC__

#define ACCESSPERMS 0777
#define DEFFILEMODE 0666

/* The monitor has one thread. */
#define strerror_r(number, space, size) ((void)(space), strerror(number))

#define TEMP_FAILURE_RETRY(call)                 \
    ({                                           \
        long result_;                            \
        do                                       \
            result_ = (call);                    \
        while (result_ == -1 && errno == EINTR); \
        result_;                                 \
    })

#endif
