/* Arrays as they lie in memory: strides, masks, second operands, indices and fields. */
#include "support/layouts.h"
#include "support/oracle.h"
#include "support/samples.h"

static void any_layout_gives_what_a_plain_copy_gives(void **state)
{
    for (size_t round = 0; round < 160; round++) {
        const layout *l = random_layout(nth_type(round), round % 41 == 0 ? 400000 : 6000);
        check_layout(ctx, l, host_view(l, &l->values), host_view(l, &l->second),
                     host_view(l, &l->mask));
    }
}

static void a_halo_is_left_out(void **state)
{
    enum { PLANES = 5, ROWS = 130, LENGTH = 300, HALO = 2 };
    double(*field)[ROWS + 2 * HALO][LENGTH + 2 * HALO] =
        scratch((PLANES + 2 * HALO) * sizeof *field);
    memset(field, 0xFF, (PLANES + 2 * HALO) * sizeof *field);
    size_t n = 0;
    for (size_t i = 0; i < PLANES; i++)
        for (size_t j = 0; j < ROWS; j++)
            for (size_t k = 0; k < LENGTH; k++)
                field[i + HALO][j + HALO][k + HALO] = (double)++n;
    const sheaf_acc *acc = acc_of(
        "sum,argmax",
        sheaf_strided(SHEAF_F64, &field[HALO][HALO][HALO], 3, (size_t[]){PLANES, ROWS, LENGTH},
                      (ptrdiff_t[]){sizeof field[0], sizeof field[0][0], sizeof(double)}));
    SAME(result(acc, 0), (number)n * (n + 1) / 2);
    SAME(result(acc, 1), n - 1);
}

static void blocks_of_a_decomposition_agree_on_argmin(void **state)
{
    const int32_t grid[4][4] = {{5, 5, 5, 5}, {5, 5, 5, 1}, {1, 5, 5, 5}, {5, 1, 5, 5}};
    sheaf_acc *acc = empty_acc(parsed("argmin", SHEAF_I32));
    for (int64_t column = 0; column < 4; column += 2) {
        const sheaf_add_options options = {
            .size = sizeof options, .index_origin = column, .index_strides = (int64_t[]){4, 1}};
        OK(sheaf_acc_add_with(
            ctx, acc,
            sheaf_strided(SHEAF_I32, &grid[0][column], 2, (size_t[]){4, 2}, (ptrdiff_t[]){16, 4}),
            &options));
    }
    SAME(result(acc, 0), 7);
}

static void parts_take_their_own_fields(void **state)
{
    enum { LENGTH = 5001 };
    struct __attribute__((packed)) particle {
        char tag;
        double mass;
        int32_t charge;
    } *particles = scratch(LENGTH * sizeof *particles);
    uint8_t *flags = scratch(LENGTH);
    for (int i = 0; i < LENGTH; i++) {
        particles[i] = (struct particle){'p', i / 2.0, -i};
        flags[i] = i % 2;
    }
    const sheaf_view mask = sheaf_array(SHEAF_U8, flags, LENGTH);
    const sheaf_view records = sheaf_array(SHEAF_RECORD(sizeof *particles), particles, LENGTH);
    const char *spec = "count,sum(field=f64@1),min(field=i32@9),argmax(field=f64@1)";
    const sheaf_acc *all = acc_of(spec, records);
    const sheaf_acc *odd = acc_with(
        spec, records, &(sheaf_add_options){.size = sizeof(sheaf_add_options), .mask = &mask});
    for (size_t part = 0; part < 4; part++) {
        SAME(result(all, part), ((number[]){5001, 6251250, -5000, 5000})[part]);
        SAME(result(odd, part), ((number[]){2500, 3125000, -4999, 4999})[part]);
    }
}

static void counts_pass_32_bits(void **state)
{
    if (strcmp(ctx_spec, "cpu:threads=3") != 0)
        skip(); /* it takes seconds, so it runs once */
    const size_t count = ((size_t)1 << 32) + 5;
    const sheaf_acc *acc =
        acc_of("count,sum", sheaf_strided(SHEAF_I32, &(int32_t){1}, 1, &count, &(ptrdiff_t){0}));
    SAME(result(acc, 0), 4294967301);
    SAME(result(acc, 1), 4294967301);
}

RUN_TESTS(TEST(any_layout_gives_what_a_plain_copy_gives), TEST(a_halo_is_left_out),
          TEST(blocks_of_a_decomposition_agree_on_argmin), TEST(parts_take_their_own_fields),
          TEST(counts_pass_32_bits))
