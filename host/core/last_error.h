/* Only a call that fails may change sheaf_last_error(). So work that recovers from a failure within
 * it saves the message first, and restores it on success. This uses only the public interface. */
#ifndef SHEAF_CORE_LAST_ERROR_H
#define SHEAF_CORE_LAST_ERROR_H

#include <string.h>

#include "core/status.h"

typedef struct saved_error {
    char message[MESSAGE_BYTES];
} saved_error;

static inline void save_last_error(saved_error *saved)
{
    const char *message = sheaf_last_error();
    memcpy(saved->message, message, strlen(message) + 1);
}

/* Gives the status back. */
static inline sheaf_status restore_on_success(const saved_error *saved, sheaf_status status)
{
    return status == SHEAF_OK ? sheaf_fail(SHEAF_OK, saved->message) : status;
}

#endif
