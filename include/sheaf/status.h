/* The version, and how calls fail. */
#ifndef SHEAF_STATUS_H
#define SHEAF_STATUS_H

#include <stddef.h>
#include <stdint.h>

#define SHEAF_VERSION "1.1.0"

#ifdef __cplusplus
#define SHEAF_API extern "C" __attribute__((visibility("default")))
#else
#define SHEAF_API __attribute__((visibility("default")))
#endif

typedef enum sheaf_status {
    SHEAF_OK = 0,
    SHEAF_ERR_ARGUMENT = 1,    /* a null pointer, a wrong type or shape, a bad spec */
    SHEAF_ERR_MEMORY = 2,      /* the host is out of memory */
    SHEAF_ERR_CAPACITY = 3,    /* the output is too small; the call reports the size needed */
    SHEAF_ERR_OVERFLOW = 4,    /* an integer result does not fit its type, or a count does not */
    SHEAF_ERR_MISMATCH = 5,    /* the functions, shapes or kinds of state differ */
    SHEAF_ERR_CORRUPT = 6,     /* saved bytes are damaged or cut short */
    SHEAF_ERR_UNSUPPORTED = 7, /* this context, processor or build cannot do that */
    SHEAF_ERR_DEVICE = 8,      /* a device is missing, or failed */
    SHEAF_ERR_CALLBACK = 9,    /* for the caller's own callbacks to return */
    SHEAF_ERR_LAW = 10,        /* a function is not a lawful CombineFn */
    SHEAF_ERR_MPI = 11         /* MPI is not running, or one of its calls failed */
} sheaf_status;

/* This thread's last failure: what was wrong, with the values. Valid until its next failure. */
SHEAF_API const char *sheaf_last_error(void);

/* For callbacks: sets this thread's last error, and returns the status. */
SHEAF_API sheaf_status sheaf_fail(sheaf_status status, const char *message);

/* The version of the library that is linked, in the form of SHEAF_VERSION. */
SHEAF_API const char *sheaf_version(void);

#endif
