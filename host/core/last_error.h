/* Only a call that fails may change sheaf_last_error(). These restore the message after a failure
 * that is handled inside a call. They use only the public interface. */
#ifndef SHEAF_CORE_LAST_ERROR_H
#define SHEAF_CORE_LAST_ERROR_H

#include <string.h>

#include "core/status.h"

#define WITH_SAVED_ERROR(call, restores_after_failure)                 \
    __extension__({                                                    \
        char saved_error[MESSAGE_BYTES];                               \
        memccpy(saved_error, sheaf_last_error(), '\0', MESSAGE_BYTES); \
        const sheaf_status outcome = (call);                           \
        if (outcome == SHEAF_OK || (restores_after_failure))           \
            (void)sheaf_fail(SHEAF_OK, saved_error);                   \
        outcome;                                                       \
    })

/* The status of work that may fail within and still succeed. */
#define RECOVERING(call) WITH_SAVED_ERROR(call, 0)

/* The status of a call whose failure is only an answer. It never changes the message. */
#define QUIETLY(call) WITH_SAVED_ERROR(call, 1)

#endif
