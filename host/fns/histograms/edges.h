/* What histogram and weighted_histogram share. The edges are the combiner's list. A *place* is a
 * bin, or one of the three counters for values below the edges, values above them, and NaNs. */
#ifndef SHEAF_FNS_HISTOGRAMS_EDGES_H
#define SHEAF_FNS_HISTOGRAMS_EDGES_H

#include "core/arguments.h"
#include "core/fn.h"

typedef sheaf_status place_putter(const void *state, size_t place, results *out);

typedef struct histogram {
    combiner base;
    place_putter *put_place; /* see `bin_edges` for the places */
    double step, scale;
} histogram;

static inline size_t places_of(const combiner *self)
{
    return self->list_length - 1 + PLACES_OUTSIDE;
}

/* Finds the places of up to BIN_BLOCK values of a tile, from index `first` on, and returns how
 * many. */
size_t find_places(const combiner *self, const tile *t, size_t first, uint64_t *places);

/* Steps. */
sheaf_status histogram_extract(const combiner *self, const void *state, uint64_t count,
                               results *out);
device_job histogram_plan(const combiner *self, const device_batch *batch);

/* A saved histogram lists only the places that are not empty, each preceded by the number of empty
 * places before it. This reads that number, and adds it to `place`. */
sheaf_status get_place(const combiner *self, byte_reader *in, size_t *place);

/* If `edges` is null, the bins are evenly spaced from `low` to `high`. */
typedef struct histogram_spec {
    const double *edges;
    size_t bins;
    double low, high;
    bool gives_outside;
} histogram_spec;

/* The prototype has its steps, name, output and flags. If its state's size is 0, the state is a
 * count for each place. */
sheaf_status histogram_create(const histogram *prototype, sheaf_type input, histogram_spec spec,
                              sheaf_fn **fn);
sheaf_status histogram_parse(const histogram *prototype, arguments *args, sheaf_type input,
                             sheaf_fn **fn);

#endif
