#include "selection/columns.h"

sheaf_status targets_begin(column_targets *t, const column_job *job)
{
    const size_t asked = job->asked.count;
    *t = (column_targets){job};
    TRY(buffer_reserve(&t->memory, asked * (sizeof *t->points + 4 * sizeof(int64_t)), 0));
    t->points = (sorted_point *)t->memory.bytes;
    t->found = (int64_t *)(t->points + asked);
    if (!job->has_weights) {
        t->indices = (uint64_t *)t->found + 2 * asked;
        return SHEAF_OK;
    }
    t->probabilities = (double *)(t->found + 2 * asked);
    for (; t->count < asked; t->count++) {
        t->points[t->count] = (sorted_point){t->count};
        t->probabilities[t->count] = job->asked.at[job->order[t->count].place];
    }
    return SHEAF_OK;
}

void targets_set_count(column_targets *t, uint64_t values)
{
    const column_job *job = t->job;
    if (values == t->values)
        return;
    t->values = values;
    t->count = 0;
    for (size_t i = 0; i < job->asked.count; i++) {
        const sorted_point p = point_at(job->method, job->asked.at[job->order[i].place], values);
        for (uint64_t index = p.index; index <= p.index + (p.fraction > 0); index++)
            if (t->count == 0 || index > t->indices[t->count - 1])
                t->indices[t->count++] = index;
        t->points[i] =
            (sorted_point){t->count - 1 - (t->indices[t->count - 1] - p.index), p.fraction};
    }
}

span targets_find_ends(column_targets *t, key_span extremes)
{
    size_t first = 0;
    size_t end = t->count;
    while (first < end && t->probabilities[first] == 0)
        t->found[first++] = extremes.least;
    while (first < end && t->probabilities[end - 1] == 1)
        t->found[--end] = extremes.greatest;
    return (span){first, end - first};
}

static sheaf_status put_integer_at(sheaf_type output, int128 value, char *to)
{
    results r;
    TRY(results_begin(&r, &(sheaf_output){output}));
    r.source = "a quantile";
    TRY(put_integer(&r, value));
    memcpy(to, results_data(&r), width_of(output));
    return SHEAF_OK;
}

sheaf_status targets_put(const column_targets *t, size_t visited, bool is_empty)
{
    const column_job *job = t->job;
    const key_kind kind = key_kind_of(job->layout.fn->input);
    const size_t width = width_of(job->output);
    char *row =
        job->rows + numbers_from(&job->layout.order, visited, 1).first * job->asked.count * width;
    for (size_t i = 0; i < job->asked.count; i++) {
        char *to = row + job->order[i].place * width;
        if (is_empty) {
            store_bits(to, width, is_float(job->output) ? bits_of_real(job->output, NAN) : 0);
            continue;
        }
        const int64_t *keys = &t->found[t->points[i].index];
        const double fraction = t->points[i].fraction;
        if (fraction == 0 && !kind.is_float)
            TRY(put_integer_at(job->output, integer_of_key(kind, *keys), to));
        else
            store_bits(to, width,
                       bits_of_real(job->output,
                                    fraction == 0 ? real_of_key(*keys)
                                                  : interpolate(kind, keys[0], keys[1], fraction)));
    }
    return SHEAF_OK;
}

void select_indices(const cpu_kernels *kernels, void *keys, size_t width, size_t count,
                    const uint64_t *indices, size_t wanted, uint64_t before)
{
    enum { NEAR = 256 }; /* if indices are this close, it is quicker to sort between them */
    if (wanted == 0)
        return;
    if (indices[wanted - 1] - *indices < NEAR * wanted) {
        kernels->select_range(keys, count, *indices - before, indices[wanted - 1] - before + 1);
        return;
    }
    const size_t half = wanted / 2;
    const size_t middle = indices[half] - before;
    kernels->select_range(keys, count, middle, middle + 1);
    select_indices(kernels, keys, width, middle, indices, half, before);
    select_indices(kernels, (char *)keys + (middle + 1) * width, width, count - middle - 1,
                   indices + half + 1, wanted - half - 1, indices[half] + 1);
}
