/* The state of all of a function's parts. An accumulator has one, and so has each partial. */
#ifndef SHEAF_CORE_STATE_H
#define SHEAF_CORE_STATE_H

#include "core/fn.h"

typedef struct state {
    const sheaf_fn *fn;
    uint64_t count;
    bool is_half_merged; /* a merge failed after it had changed some parts */
    _Alignas(STATE_ALIGNMENT) char parts[];
} state;

/* Null if there is no memory. The function must outlive the state. */
state *state_create(const sheaf_fn *fn);
void state_free(state *s);
void state_reset(state *s);

static inline void *state_of(const state *s, const store *p)
{
    return (char *)s->parts + p->state_offset;
}

/* Refuses a state that is half merged. */
sheaf_status state_check(const state *s);

/* Refuses more values than one state can count. */
sheaf_status check_total(uint64_t count, uint64_t more);

/* Makes room for `more` values. Adds must then stay within it. */
sheaf_status state_reserve(state *s, uint64_t more);

/* `room` must have the size that prepare_room gives. The tile may have gaps only if the function
 * takes them. */
sheaf_status state_add(state *s, const tile *t, char *room);

/* Reserves, then merges. */
sheaf_status state_merge(state *s, const state *other);

/* The saved form is the count, and then each part's states. Decoding needs an empty state. */
sheaf_status state_encode(const state *s, byte_writer *out);
sheaf_status state_decode(state *s, byte_reader *in);

/* Encodes the state after the first `size` bytes of a buffer, and adds its length to `size`. */
sheaf_status state_append(const state *s, buffer *bytes, size_t *size);

/* Puts the results of some of its parts, in the default floating-point mode. */
sheaf_status state_extract(const state *s, const part *parts, size_t count, results *out);

#endif
