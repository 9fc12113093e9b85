/* Converts results to the caller's type, and holds them until all are known to be good. */
#ifndef SHEAF_CORE_RESULTS_H
#define SHEAF_CORE_RESULTS_H

#include <math.h>

#include "core/memory.h"
#include "core/types.h"

typedef struct results {
    sheaf_type type;
    const char *source; /* the function that is putting them, for messages */
    size_t count;
    char few[256]; /* short results need no allocation */
    buffer many;
    buffer work; /* working memory for the function that is putting them */
} results;

sheaf_status results_begin(results *r, const sheaf_output *out);

/* Checks that results of type `natural` can be given in the caller's type. */
sheaf_status results_expect(results *r, const char *source, sheaf_type natural);

/* These need the default floating-point mode. The element may be misaligned. An integer must
 * fit an i64 or a u64, unless the results are integers. */
sheaf_status put_integer(results *r, int128 value);
sheaf_status put_real(results *r, double value);
sheaf_status put_element(results *r, sheaf_type type, const void *element);
/* An element of `type` that has been widened. */
sheaf_status put_widened(results *r, sheaf_type type, const void *element);

/* Elements that already have the results' type. */
sheaf_status put_verbatim(results *r, const void *elements, size_t count);

/* Appends `count` results, and points `room` at them for the caller to fill. */
sheaf_status results_append(results *r, size_t count, char **room);

/* The nearest element of a float type. Every NaN becomes the positive quiet one. */
static inline uint64_t bits_of_real(sheaf_type type, double value)
{
    const double real = isnan(value) ? (double)NAN : value;
    return type == SHEAF_F64   ? load_bits(&real, sizeof real)
           : type == SHEAF_F32 ? load_bits(&(float){(float)real}, sizeof(float))
                               : half_of_real(real);
}

static inline const char *results_data(const results *r)
{
    return r->many.bytes ? r->many.bytes : r->few;
}

/* Sets the output's count, and fails if it has no room for that many. */
sheaf_status output_expect(sheaf_output *out, size_t count, const char *what);

/* results_give copies the results to the output if `status` is SHEAF_OK. results_end does that, and
 * then releases them. */
sheaf_status results_give(const results *r, sheaf_status status, sheaf_output *out);
void results_release(results *r);
sheaf_status results_end(results *r, sheaf_status status, sheaf_output *out);

#endif
