/* Notes on what the results leave out, or only estimate. */
#include <inttypes.h>
#include <math.h>

#include "print.h"

bool read_outside(const sheaf_acc *acc, size_t part, uint64_t outside[3])
{
    const sheaf_type type = sheaf_fn_part_type(sheaf_acc_fn(acc), part);
    return sheaf_histogram_outside(acc, part, &(sheaf_output){type, outside, 3}) == SHEAF_OK;
}

void note_accuracy(const results *r, const sheaf_acc *acc, bool exact)
{
    uint64_t rank_error = 0;
    for (size_t part = 0; part < r->part_count; part++) {
        const sheaf_type type = r->parts[part].type;
        uint64_t outside[3];
        if (read_outside(acc, part, outside) && (outside[0] | outside[1] | outside[2]) != 0)
            note("outside the bins of %s: %s below, %s above and %s NaN", r->parts[part].name,
                 text_of(type, &outside[0]).text, text_of(type, &outside[1]).text,
                 text_of(type, &outside[2]).text);
    }
    if (sheaf_quantiles_rank_error(acc, &rank_error) == SHEAF_OK && rank_error > 0 && !exact)
        note("quantiles are within %" PRIu64 " ranks, of %" PRIu64 " values", rank_error,
             sheaf_acc_count(acc));
}

/* A grid does not say what fell outside its bins, but its counts show that. */
static void note_outside_cells(const results *r, size_t part)
{
    const part_results *p = &r->parts[part];
    size_t edge_count = 0;
    int64_t outside = 0;
    free(edges_of(r->fn, part, &edge_count));
    if (edge_count != p->width + 1)
        return;
    for (size_t cell = 0; cell < r->cells; cell++)
        outside += r->counts[cell];
    for (size_t i = 0; i < r->cells * p->width; i++)
        outside -= *(int64_t *)result_at(p, i);
    if (outside > 0)
        note("%" PRId64
             " values are outside the bins or NaN; outside=yes counts them for each cell",
             outside);
}

static void note_quantiles_of_cells(const results *r, const part_results *p, bool exact)
{
    enum { SKETCH_IS_EXACT = 1024 };
    size_t short_cells = 0;
    int64_t most = 0;
    for (size_t cell = 0; cell < r->cells; cell++) {
        const size_t count = (size_t)r->counts[cell];
        short_cells +=
            count > 0 && count < p->width && isnan(result_as_real(p, (cell + 1) * p->width - 1));
        most = r->counts[cell] > most ? r->counts[cell] : most;
    }
    if (short_cells > 0 && !exact)
        note("%zu cells have fewer values than quantiles, and give just their values; at= gives "
             "every probability",
             short_cells);
    if (most > SKETCH_IS_EXACT && !exact)
        note("quantiles of more than %d values are estimates; see --exact", SKETCH_IS_EXACT);
}

void note_accuracy_of_cells(const results *r, bool exact)
{
    for (size_t part = 0; part < r->part_count; part++) {
        if (strcmp(r->parts[part].name, "histogram") == 0)
            note_outside_cells(r, part);
        if (strcmp(r->parts[part].name, "quantiles") == 0 && is_number(r->parts[part].type))
            note_quantiles_of_cells(r, &r->parts[part], exact);
    }
}
