/* How every call reports a failure: a status, and a message for this thread. */
#ifndef SHEAF_CORE_STATUS_H
#define SHEAF_CORE_STATUS_H

#include "sheaf/status.h"

enum { MESSAGE_BYTES = 4096 }; /* room for the start of a compiler's log */

/* The arguments may include sheaf_last_error(). */
__attribute__((format(printf, 1, 2), cold)) void set_last_error(const char *format, ...);

/* Counts this thread's failures, to tell whether a callback has left a message. */
uint64_t errors_so_far(void);

#define FAIL(status, ...) (set_last_error(__VA_ARGS__), (sheaf_status)(status))

#define TRY(call)                          \
    do {                                   \
        const sheaf_status tried = (call); \
        if (tried != SHEAF_OK)             \
            return tried;                  \
    } while (0)

#define REQUIRE(pointer)                                                           \
    do {                                                                           \
        if ((pointer) == NULL)                                                     \
            return FAIL(SHEAF_ERR_ARGUMENT, "%s: %s is null", __func__, #pointer); \
    } while (0)

/* Refuses an output that has a capacity but no data. */
#define REQUIRE_DATA(out, what)                                                                    \
    TRY((out)->data || (out)->capacity == 0                                                        \
            ? SHEAF_OK                                                                             \
            : FAIL(SHEAF_ERR_ARGUMENT, "the data of the %s is null, with a capacity of %zu", what, \
                   (out)->capacity))

#endif
