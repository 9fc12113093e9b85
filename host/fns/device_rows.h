/* The rows that device/bins.cl fills, for quantiles and for histograms. */
#ifndef SHEAF_FNS_DEVICE_ROWS_H
#define SHEAF_FNS_DEVICE_ROWS_H

#include "common/device_bins.h"
#include "core/device_job.h"
#include "core/sum_rows.h"

static inline size_t device_rows_bytes(size_t rows, sheaf_type weight)
{
    return rows * cells_per_row(weight) * sizeof(int64_t);
}

/* Zeros the job's partials, and that much of its scratch. */
void append_clearing(device_job *job, size_t groups, size_t scratch_bytes);

/* Reads the sums of weights from a device's partials, of which the first `used` rows are filled. */
typedef struct device_rows {
    const int64_t *cells;
    size_t rows;
    digit_range digits; /* the digits outside this range are zero in every row */
    int64_t row[WEIGHT_CELLS];
} device_rows;

void device_rows_begin(device_rows *r, const void *cells, size_t rows, size_t used);

/* The span is valid until the next call. */
digit_span device_row(device_rows *r, size_t row);

#endif
