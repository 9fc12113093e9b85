/* What a combine function is.
 *
 * A *combiner* is one CombineFn: its parameters, and steps that work on a block of state. A
 * sheaf_fn is a list of them. Combiners see only contiguous tiles, and know nothing of threads or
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

/* The operand that a device passes to a reduction as x. */
typedef enum reduced_operand { REDUCED_X, REDUCED_MAGNITUDE, REDUCED_Y } reduced_operand;

typedef enum quantile_side { QUANTILE_ESTIMATE, QUANTILE_LOW, QUANTILE_HIGH } quantile_side;

/* Asks for the quantiles at `count` probabilities, which are evenly spaced if `at` is null. */
typedef struct quantile_request {
    const double *at;
    size_t count;
    quantile_side side;
} quantile_request;

/* Steps run in the default floating-point mode, except reset and destroy. State starts as zeros and
 * is then reset; `reset` also empties a used state. Once `reserve` has passed, add, merge and
 * absorb cannot fail, unless the combiner is `fallible`. One with no state has only `extract`, and
 * perhaps `source`. */
typedef struct combiner_steps {
    void (*reset)(const combiner *self, void *state);
    sheaf_status (*add)(const combiner *self, void *state, const tile *t);
    /* `other` has taken at least one value. */
    sheaf_status (*merge)(const combiner *self, void *state, const void *other);
    /* `count` is the number of values taken. */
    sheaf_status (*extract)(const combiner *self, const void *state, uint64_t count, results *out);
    /* Only states that have taken values are saved. A user's function may lack both steps. */
    sheaf_status (*encode)(const combiner *self, const void *state, byte_writer *out);
    /* Decodes into an empty state, and refuses bytes that would break one of its invariants. */
    sheaf_status (*decode)(const combiner *self, void *state, uint64_t count, byte_reader *in);

    /* The rest are optional. */

    /* Returns each combiner whose state this one reads, and null after the last. Parts share the
     * states of equal sources. `extract` gets an array of pointers to those states. */
    const combiner *(*source)(const combiner *self, size_t number);
    /* For a state that is a sum. The first adds the state to a wide sum, and the second adds digits
     * of a wide sum to the state. See wide_sum.h. */
    void (*copy_sum)(const combiner *self, const void *state, wide_sum *to);
    void (*add_digits)(const combiner *self, void *state, digit_span more);
    /* Reserves memory for `total` values in all. No result changes. */
    sheaf_status (*reserve)(const combiner *self, void *state, uint64_t total);
    /* Reserves the memory for a merge that depends on what `other` holds. */
    sheaf_status (*reserve_merge)(const combiner *self, void *state, const void *other);
    sheaf_status (*compact)(const combiner *self, void *state);
    /* A state that needs no destroying holds no pointer, and may be copied as bytes. */
    void (*destroy)(const combiner *self, void *state);
    /* For combiners that differ in more than their description shows. */
    bool (*equal)(const combiner *self, const combiner *other);
    /* Puts the quantiles, or guaranteed bounds on them, of a state that has taken `count` > 0
     * values. */
    sheaf_status (*quantiles)(const combiner *self, const void *state, uint64_t count,
                              quantile_request asked, results *out);
    /* For a combiner that runs on a device, but not as a reduction. `plan` describes the job for a
     * batch, and `absorb` merges the job's partials into the state. */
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
    size_t state_size;
    atomic_size_t references;

    /* What it takes. */
    sheaf_type input;
    sheaf_type tile_type;  /* of the values that its steps get: the input's, or that widened */
    bool wants_second;     /* its tiles need the second operand */
    bool wants_indices;    /* its tiles need the elements' indices */
    bool takes_long_tiles; /* it is much quicker with tiles longer than LONGEST_TILE */
    bool takes_gaps;       /* dropped elements may stay in its tiles, replaced by `gap` */
    uint64_t gap;          /* an element that changes no result */

    /* What it gives. */
    sheaf_type output;
    size_t most_results;
    bool gives_quantiles; /* its results are at the probabilities of `list`, or evenly spaced */

    /* How it runs on the CPU. */
    bool custom; /* it runs the caller's code, so its description does not parse */
    /* Add and absorb may fail, so they are given a state that can be discarded. A custom combiner's
     * merge may fail too, and then changes nothing. */
    bool fallible;
    /* It takes longer to process a tile than memory takes to deliver one. It runs before the other
     * combiners, so that its work overlaps the loading of the tile. */
    bool is_compute_bound;
    /* An optional shortcut that adds one value, which may be misaligned. It needs no `reserve`, and
     * works in any floating-point mode. */
    void (*add_one)(const combiner *self, void *state, const void *value);

    /* How it runs on a device. */
    bool host_only;          /* it cannot, even though its steps have `plan` */
    bool job_takes_ranges;   /* its job can leave a state for each of many ranges of a batch */
    uint32_t reduction;      /* ONLY(r) if a device computes it as reduction r, or else 0 */
    reduced_operand reduced; /* what that reduction takes as x */

    /* How its state is stored, sent and saved. */
    cell_form cell;        /* its compact form in grids and tables, if it has one */
    bool state_is_counts;  /* its state is only u64 counts, so a packet merges it by adding */
    bool needs_format_2;   /* Sheaf 1.0 cannot parse its description */
    bool varies_in_format; /* some of its states need format 2, and others do not */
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
    /* The part's own state, or the states of its sources. A repeat is a store that an earlier part
     * has too. */
    size_t store_count;
    store stores[MOST_SOURCES];
    bool is_repeat[MOST_SOURCES];
} part;

/* Each flag summarises its combiners, so that an add need not look through them. */
struct sheaf_fn {
    atomic_size_t references;
    sheaf_type input;
    char *description;
    size_t state_size;

    /* What its tiles need. */
    bool wants_second;       /* some combiner takes the second operand */
    bool wants_indices;      /* some combiner takes the elements' indices */
    bool wants_long_tiles;   /* some combiner takes long tiles */
    bool has_fields;         /* some part takes a field of a record */
    bool converts_input;     /* some combiner takes a field, or values that must be widened */
    bool needs_packed_tiles; /* some combiner does not take gaps */

    /* How it runs. */
    bool custom;        /* some part runs the caller's code */
    bool fallible;      /* some combiner's add may fail */
    bool lacks_add_one; /* one value cannot be added by the combiners' shortcuts alone */
    isa isa;            /* for adds that have no context */

    /* How its state is stored, sent and saved. sheaf/transport.h explains images and packets. */
    bool lacks_narrow_cells; /* some part has no narrow cell, or the input is not numbers */
    bool lacks_image;        /* some state is a user's or holds pointers, so it has no image */
    bool lacks_coder;        /* some combiner has no `encode` step */
    bool varies_in_format;   /* whether it needs format 2 depends on the state */

    size_t store_count;
    store *stores; /* each once, with those that are compute-bound first */
    size_t part_count;
    part parts[];
};

#define EACH_STATEFUL(p, fn) \
    for (const store *(p) = (fn)->stores; (p) < (fn)->stores + (fn)->store_count; (p)++)

/* The encode and decode steps for a state that is one number, every bit pattern of which is
 * valid. */
sheaf_status encode_verbatim(const combiner *self, const void *state, byte_writer *out);
sheaf_status decode_verbatim(const combiner *self, void *state, uint64_t count, byte_reader *in);

/* Makes a function of one part, from copies of the `size` bytes at `prototype`, its texts and its
 * list. */
sheaf_status fn_create(const combiner *prototype, size_t size, sheaf_fn **fn);

/* Makes a function with the same parts, which take their input `offset` bytes further into elements
 * of type `input`. */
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

/* Puts an input value, which has the combiner's tile type, as a result. */
static inline sheaf_status put_value(results *out, const combiner *c, const void *value)
{
    return (c->tile_type == c->input ? put_element : put_widened)(out, c->input, value);
}

#endif
