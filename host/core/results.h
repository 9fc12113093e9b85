/* Converts results to the caller's type, and holds them until all are known to be good. */
#ifndef SHEAF_CORE_RESULTS_H
#define SHEAF_CORE_RESULTS_H

#include "core/memory.h"
#include "core/types.h"

typedef struct results {
    sheaf_type type;
    const char *source; /* the function that is putting them, for messages */
    size_t count;
    char few[256]; /* short results need no allocation */
    buffer many;
    buffer work; /* for the function that is putting them */
} results;

sheaf_status results_begin(results *r, const sheaf_output *out);

/* Checks that results of type `natural` can be given in the caller's type. */
sheaf_status results_expect(results *r, const char *source, sheaf_type natural);

/* These need the default floating-point mode. The element may be misaligned. */
sheaf_status put_integer(results *r, int64_t value);
sheaf_status put_real(results *r, double value);
sheaf_status put_element(results *r, sheaf_type type, const void *element);

sheaf_status put_elements(results *r, sheaf_type type, const void *elements, size_t count);
/* Elements that already have the results' type. */
sheaf_status put_verbatim(results *r, const void *elements, size_t count);

static inline const char *results_data(const results *r)
{
    return r->many.bytes ? r->many.bytes : r->few;
}

/* Sets the output's count, and fails if it has no room for that many. */
sheaf_status output_expect(sheaf_output *out, size_t count, const char *what);

/* Gives the results to the caller if `status` is SHEAF_OK. To end is that, and then to release. */
sheaf_status results_give(const results *r, sheaf_status status, sheaf_output *out);
void results_release(results *r);
sheaf_status results_end(results *r, sheaf_status status, sheaf_output *out);

#endif
