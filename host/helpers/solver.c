/* Dot products and norms in one call. They go straight to wide sums, which are on the stack unless
 * there are many, or several threads. */
#include "sheaf/solver.h"

#include "dispatch/cpu.h"
#include "dispatch/team.h"
#include "simd/float_mode.h"

enum { BLOCK = 1024, SUMS_ON_STACK = 4 };

typedef struct sums_job sums_job;

/* Adds the values from `first` on, of which there are at most the job's `block`. */
typedef void block_adder(const sums_job *job, size_t first, size_t count, wide_room *sums);

struct sums_job {
    block_adder *add;
    sum_form form;
    size_t sum_count, block;
    const void *x;
    const void *const *ys; /* one for each sum of products; for complex numbers, one in all */
    size_t n;

    isa isa;
    size_t workers;
    wide_room *sums; /* each worker's, and at the end the totals */
    wide_room few[SUMS_ON_STACK];
    buffer many;
};

static const void *values_from(const sums_job *job, const void *array, size_t first)
{
    return (const char *)array + first * width_of(job->form.type);
}

static void add_real_block(const sums_job *job, size_t first, size_t count, wide_room *sums)
{
    for (size_t i = 0; i < job->sum_count; i++)
        wide_sum_add_tile(&job->form, sum_in(&sums[i]),
                          &(tile){values_from(job, job->x, first), count,
                                  job->ys ? values_from(job, job->ys[i], first) : NULL,
                                  job->form.type, job->isa});
}

static void split_block(const sums_job *job, const void *array, size_t first, size_t count,
                        double parts[2][BLOCK / 2])
{
    _Alignas(BLOCK_ALIGNMENT) double room[BLOCK];
    const double *pairs =
        as_reals(job->isa, job->form.type, values_from(job, array, 2 * first), 2 * count, room);
    kernels_for(job->isa, SHEAF_F64)->split_complex(pairs, count, parts[0], parts[1]);
}

/* Sum i has part i % 2 of x, times part i / 2 of any y. */
static void add_complex_block(const sums_job *job, size_t first, size_t count, wide_room *sums)
{
    _Alignas(BLOCK_ALIGNMENT) double x[2][BLOCK / 2];
    _Alignas(BLOCK_ALIGNMENT) double y[2][BLOCK / 2];
    const sum_form of_doubles = sum_form_of(job->form.powers, SHEAF_F64);
    split_block(job, job->x, first, count, x);
    if (job->ys)
        split_block(job, *job->ys, first, count, y);
    for (size_t i = 0; i < job->sum_count; i++)
        wide_sum_add_tile(&of_doubles, sum_in(&sums[i]),
                          &(tile){x[i % 2], count, y[i / 2], SHEAF_F64, job->isa});
}

static sheaf_status add_share(void *shared, size_t worker)
{
    const sums_job *job = shared;
    const span share = even_share(job->n, worker, job->workers);
    wide_room *sums = job->sums + worker * job->sum_count;
    for (size_t i = 0; i < job->sum_count; i++)
        memset(&sums[i], 0, wide_sum_size(&job->form));
    for (size_t done = 0; done < share.count; done += job->block)
        job->add(job, share.begin + done, lesser(job->block, share.count - done), sums);
    return SHEAF_OK;
}

static sheaf_status check_array(const void *array, const char *name, sheaf_type type, size_t n)
{
    if (n > PTRDIFF_MAX / 16)
        return FAIL(SHEAF_ERR_ARGUMENT, "%zu values are more than memory can hold", n);
    if (n > 0 && (!array || !is_aligned(type, (uintptr_t)array)))
        return FAIL(SHEAF_ERR_ARGUMENT, "%s is %s", name,
                    array ? "not aligned as its elements" : "null");
    return SHEAF_OK;
}

/* The caller releases `many`, even after a failure. */
static sheaf_status run(sums_job *job, size_t y_count)
{
    sheaf_ctx *ctx = NULL;
    job->many = (buffer){0};
    TRY(check_array(job->x, "x", job->form.type, job->n));
    for (size_t i = 0; i < y_count; i++)
        TRY(check_array(job->ys[i], "y", job->form.type, job->n));
    TRY(ctx_resolve(&ctx));
    job->isa = ctx->isa;
    job->workers = threads_for(ctx, job->n * greater(y_count, 1));
    const size_t all = job->workers * job->sum_count;
    TRY(buffer_reserve(&job->many, all > SUMS_ON_STACK ? all * sizeof *job->sums : 0, 0));
    job->sums = all > SUMS_ON_STACK ? (wide_room *)job->many.bytes : job->few;
    TRY(team_run(job->workers, add_share, job));
    for (size_t i = job->sum_count; i < all; i++)
        wide_sum_add_digits(&job->form, sum_in(&job->sums[i % job->sum_count]),
                            wide_sum_digits(&job->form, sum_in(&job->sums[i])));
    return SHEAF_OK;
}

/* Member by member, since an initialiser would clear all the sums on the stack. */
static void begin(sums_job *job, powers p, sheaf_type type, const void *x, const void *const *ys,
                  size_t sum_count, size_t n)
{
    job->add = add_real_block;
    job->form = sum_form_of(p, type);
    job->sum_count = sum_count;
    job->block =
        sum_count > 1 ? BLOCK : LONGEST_TILE; /* so that x stays in the first-level cache */
    job->x = x;
    job->ys = ys;
    job->n = n;
}

static double rounded(const sums_job *job, const wide_sum *sum)
{
    exact square;
    if (job->form.powers.x != 2 || wide_infinity_or_nan(sum->cells) != 0)
        return wide_sum_round(&job->form, sum);
    exact_from_span(&square, &job->form, wide_sum_digits(&job->form, sum));
    return exact_round_sqrt(&square, SHEAF_F64);
}

/* Gives the first `count` sums, or the root of a sum of squares. */
static sheaf_status end(sums_job *job, sheaf_status status, size_t count, double *results)
{
    const float_mode callers = float_mode_enter();
    for (size_t i = 0; status == SHEAF_OK && i < count; i++)
        store_bits(&results[i], sizeof *results,
                   bits_of_real(SHEAF_F64, rounded(job, sum_in(&job->sums[i]))));
    float_mode_leave(callers);
    buffer_release(&job->many);
    return status;
}

static sheaf_status real_sums(powers p, sheaf_type type, const void *x, const void *const *ys,
                              size_t count, size_t n, double *result)
{
    REQUIRE(result);
    sums_job job;
    begin(&job, p, type, x, ys, count, n);
    return end(&job, run(&job, ys ? count : 0), count, result);
}

static void join(const sums_job *job, size_t into, size_t from, bool subtracts)
{
    int64_t room[REAL_CELLS(MOST_FACTORS)];
    const digit_span d = wide_sum_digits(&job->form, sum_in(&job->sums[from]));
    wide_sum_add_digits(&job->form, sum_in(&job->sums[into]),
                        subtracts ? negated_digits(d, room) : d);
}

static sheaf_status complex_sums(sheaf_type type, const void *x, const void *const *y, size_t n,
                                 bool conjugates, double *result)
{
    enum { REAL_REAL, IMAGINARY_REAL, REAL_IMAGINARY, IMAGINARY_IMAGINARY };
    REQUIRE(result);
    sums_job job;
    begin(&job, (powers){1, y != NULL}, type, x, y, y ? 4 : 2, n);
    job.add = add_complex_block;
    job.block = BLOCK / 2;
    const sheaf_status status = run(&job, y != NULL);
    if (status == SHEAF_OK && y) {
        join(&job, REAL_REAL, IMAGINARY_IMAGINARY, !conjugates);
        join(&job, REAL_IMAGINARY, IMAGINARY_REAL, conjugates);
        memcpy(&job.sums[1], &job.sums[REAL_IMAGINARY], wide_sum_size(&job.form));
    }
    return end(&job, status, 2, result);
}

static const powers products = {1, 1};
static const powers squares = {2};
static const powers magnitudes = {1, .of_magnitudes = true};

sheaf_status sheaf_dots_f64(const double *x, const double *const *ys, size_t count, size_t n,
                            double *dots)
{
    if (count == 0)
        return SHEAF_OK;
    REQUIRE(ys);
    return real_sums(products, SHEAF_F64, x, (const void *const *)ys, count, n, dots);
}

sheaf_status sheaf_acc_add_dots_f64(sheaf_acc *const *accs, const double *x,
                                    const double *const *ys, size_t count, size_t n)
{
    if (count == 0)
        return SHEAF_OK;
    REQUIRE(accs);
    REQUIRE(ys);
    sums_job job;
    begin(&job, products, SHEAF_F64, x, (const void *const *)ys, count, n);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(accs[i]);
        TRY(acc_check_sum(accs[i], &job.form, n, "weighted_sum"));
    }
    const sheaf_status status = run(&job, count);
    for (size_t i = 0; status == SHEAF_OK && i < count; i++)
        acc_add_sum(accs[i], &job.form, sum_in(&job.sums[i]), n);
    return end(&job, status, 0, NULL);
}

sheaf_status sheaf_dot_f64(const double *x, const double *y, size_t n, double *dot)
{
    return real_sums(products, SHEAF_F64, x, &(const void *){y}, 1, n, dot);
}

sheaf_status sheaf_norm1_f64(const double *x, size_t n, double *norm)
{
    return real_sums(magnitudes, SHEAF_F64, x, NULL, 1, n, norm);
}

sheaf_status sheaf_norm2_f64(const double *x, size_t n, double *norm)
{
    return real_sums(squares, SHEAF_F64, x, NULL, 1, n, norm);
}

sheaf_status sheaf_complex_sum_f64(const double *x, size_t n, double sum[2])
{
    return complex_sums(SHEAF_F64, x, NULL, n, false, sum);
}

sheaf_status sheaf_complex_dotc_f64(const double *x, const double *y, size_t n, double dot[2])
{
    return complex_sums(SHEAF_F64, x, &(const void *){y}, n, true, dot);
}

sheaf_status sheaf_complex_dotu_f64(const double *x, const double *y, size_t n, double dot[2])
{
    return complex_sums(SHEAF_F64, x, &(const void *){y}, n, false, dot);
}

sheaf_status sheaf_dot_f32(const float *x, const float *y, size_t n, double *dot)
{
    return real_sums(products, SHEAF_F32, x, &(const void *){y}, 1, n, dot);
}

sheaf_status sheaf_norm1_f32(const float *x, size_t n, double *norm)
{
    return real_sums(magnitudes, SHEAF_F32, x, NULL, 1, n, norm);
}

sheaf_status sheaf_norm2_f32(const float *x, size_t n, double *norm)
{
    return real_sums(squares, SHEAF_F32, x, NULL, 1, n, norm);
}

sheaf_status sheaf_complex_sum_f32(const float *x, size_t n, double sum[2])
{
    return complex_sums(SHEAF_F32, x, NULL, n, false, sum);
}

sheaf_status sheaf_complex_dotc_f32(const float *x, const float *y, size_t n, double dot[2])
{
    return complex_sums(SHEAF_F32, x, &(const void *){y}, n, true, dot);
}

sheaf_status sheaf_complex_dotu_f32(const float *x, const float *y, size_t n, double dot[2])
{
    return complex_sums(SHEAF_F32, x, &(const void *){y}, n, false, dot);
}
