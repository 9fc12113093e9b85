/* What a combine function is.
 *
 * A *combiner* is one CombineFn: its parameters, and steps that work on a block of state. A
 * sheaf_fn is a list of them. Combiners see only plain tiles, and know nothing of threads or
 * devices. */
#ifndef SHEAF_CORE_FN_H
#define SHEAF_CORE_FN_H

#include <stdatomic.h>

#include "common/reductions.h"
#include "core/bytes.h"
#include "core/cell_form.h"
#include "core/device_job.h"
#include "core/results.h"
#include "sheaf/fn.h"

enum { STATE_ALIGNMENT = 16, MOST_SOURCES = 5 };

typedef struct combiner combiner;

/* What a device is to give a reduction as its x. */
typedef enum reduced_operand { REDUCED_X, REDUCED_MAGNITUDE, REDUCED_Y } reduced_operand;

typedef enum quantile_side { QUANTILE_ESTIMATE, QUANTILE_LOW, QUANTILE_HIGH } quantile_side;

/* Asks for the quantiles at `count` probabilities, which are evenly spaced if `at` is null. */
typedef struct quantile_question {
    const double *at;
    size_t count;
    quantile_side side;
} quantile_question;

/* Steps run in the default floating-point mode, except reset and destroy. State starts as zeros.
 * Once `reserve` has passed, add, merge and absorb cannot fail, unless the combiner is `fallible`.
 * One with no state has only `extract`, and perhaps `source`. */
typedef struct combiner_steps {
    void (*reset)(const combiner *self, void *state);
    sheaf_status (*add)(const combiner *self, void *state, const tile *t);
    /* `other` has taken at least one value. */
    sheaf_status (*merge)(const combiner *self, void *state, const void *other);
    /* `count` is the number of values taken. */
    sheaf_status (*extract)(const combiner *self, const void *state, uint64_t count, results *out);
    /* Only states that have taken values are saved. A user's function may lack both steps. */
    sheaf_status (*encode)(const combiner *self, const void *state, byte_writer *out);
    /* Into an empty state, refusing any bytes that break one of its invariants. */
    sheaf_status (*decode)(const combiner *self, void *state, uint64_t count, byte_reader *in);

    /* The rest are optional. */

    /* The combiners inside it whose states it reads, and then null. Parts share equal ones.
     * `extract` gets an array of pointers to their states. */
    const combiner *(*source)(const combiner *self, size_t number);
    /* For a state that is a sum: it is added to a wide sum, or digits are added to it. */
    void (*copy_sum)(const combiner *self, const void *state, wide_sum *to);
    void (*add_digits)(const combiner *self, void *state, digit_span more);
    /* Makes room for `total` values in all, changing nothing that can be seen. */
    sheaf_status (*reserve)(const combiner *self, void *state, uint64_t total);
    /* The same for a merge, where the room depends on what `other` holds. */
    sheaf_status (*reserve_merge)(const combiner *self, void *state, const void *other);
    sheaf_status (*compact)(const combiner *self, void *state);
    /* A state that needs no destroying holds no pointer, and may be copied as bytes. */
    void (*destroy)(const combiner *self, void *state);
    /* For combiners that differ in more than their description shows. */
    bool (*equal)(const combiner *self, const combiner *other);
    /* Quantiles, or certain bounds on them, of a state that has taken `count` > 0 values. */
    sheaf_status (*quantiles)(const combiner *self, const void *state, uint64_t count,
                              quantile_question asked, results *out);
    /* The device side, unless it is a reduction: the job for a batch, and how to take in its
     * partials. */
    device_job (*plan)(const combiner *self, const device_batch *batch);
    sheaf_status (*absorb)(const combiner *self, void *state, const device_batch *batch,
                           const void *partials);
} combiner_steps;

/* A function with parameters has this as the first member of its own struct. */
struct combiner {
    const combiner_steps *steps;
    const char *name;
    const char *parameters; /* as in a spec, or null */
    const double *list;     /* a parameter that is many numbers, or null */
    size_t list_length;
    sheaf_type input, output;
    sheaf_type tile_type; /* of the values that its steps get: the input's, or that widened */
    size_t most_results;
    size_t state_size;
    bool wants_second, wants_indices;
    /* Add and absorb may fail, so they are given a state that can be dropped. A custom combiner's
     * merge may fail too, and then changes nothing. */
    bool fallible;
    bool custom;    /* it runs the caller's code, so its description does not parse */
    bool host_only; /* it has no kernel for a device, whatever its steps say */
    bool heavy; /* slower than memory, so it goes first and its work hides the wait for a tile */
    bool takes_long_tiles; /* and is much quicker with them */
    bool gives_quantiles;  /* at the probabilities of `list`, or else evenly spaced */
    bool ranged;           /* its job can be given ranges */
    uint32_t reduction;    /* ONLY the one that a device computes for it, or 0 */
    reduced_operand reduced;
    bool is_counts;  /* its state is only u64 counts, which merge by adding */
    bool takes_gaps; /* which are filled with `gap`, an element that changes no result */
    uint64_t gap;
    bool needs_format_2;   /* Sheaf 1.0 cannot parse its description */
    bool varies_in_format; /* some of its states need format 2, and others do not */
    cell_form cell;
    /* A shortcut for one value, even misaligned, which needs no reserve and no floating-point mode;
     * or null. */
    void (*add_one)(const combiner *self, void *state, const void *value);
    atomic_size_t references;
};

/* A combiner with state, as a function holds it. */
typedef struct store {
    const combiner *combiner;
    size_t state_offset;
    size_t field_offset; /* of its input, within the function's */
} store;

typedef struct part {
    combiner *combiner;
    size_t field_offset;
    bool without_defaults;
    /* Its own state, or its sources'. A repeat is one that an earlier part has too. */
    size_t store_count;
    store stores[MOST_SOURCES];
    bool is_repeat[MOST_SOURCES];
} part;

struct sheaf_fn {
    atomic_size_t references;
    sheaf_type input;
    char *description;
    size_t state_size;
    bool wants_second, wants_indices, fallible, has_fields, custom;
    bool converts; /* some combiner's values are not the input as it is */
    bool wants_long_tiles, varies_in_format;
    bool lacks_add_one, lacks_coder, lacks_image, lacks_gaps, lacks_narrow_cells;
    isa isa; /* for adds that have no context */
    size_t store_count;
    store *stores; /* each once, with the heavy ones first */
    size_t part_count;
    part parts[];
};

#define EACH_STATEFUL(p, fn) \
    for (const store *(p) = (fn)->stores; (p) < (fn)->stores + (fn)->store_count; (p)++)

/* The coder of a state that is one number, every bit pattern of which is valid. */
sheaf_status encode_verbatim(const combiner *self, const void *state, byte_writer *out);
sheaf_status decode_verbatim(const combiner *self, void *state, uint64_t count, byte_reader *in);

/* Makes a function of one part, from copies of the `size` bytes at `prototype`, its texts and its
 * list. */
sheaf_status fn_create(const combiner *prototype, size_t size, sheaf_fn **fn);

/* The same parts, taking their input `offset` bytes further into elements of type `input`. */
sheaf_status fn_derive(const sheaf_fn *inner, sheaf_type input, size_t offset,
                       bool without_defaults, sheaf_fn **fn);

sheaf_fn *fn_retain(const sheaf_fn *fn);
bool fn_equal(const sheaf_fn *a, const sheaf_fn *b);
sheaf_status fn_check_mergeable(const sheaf_fn *fn, const sheaf_fn *other);

/* Finds a part by a number that the caller gave. */
sheaf_status fn_part(const sheaf_fn *fn, size_t number, const part **found);

static inline bool takes_field(const sheaf_fn *fn, const combiner *c)
{
    return c->input != fn->input;
}

/* Puts one of the values that the combiner was given. */
static inline sheaf_status put_value(results *out, const combiner *c, const void *value)
{
    return (c->tile_type == c->input ? put_element : put_widened)(out, c->input, value);
}

#endif
