/* The area-weighted zonal mean depth of the ETOPO40 ocean, from the folder in SHEAF_DATA_DIR. */
#include "support/cells.h"
#include "support/oracle.h"

enum { LATITUDES = 270, LONGITUDES = 540, CELLS = LATITUDES * LONGITUDES };

/* The array is the end of its .npy file. */
static sheaf_view loaded(const char *name, sheaf_type type)
{
    const size_t size = CELLS * sheaf_type_size(type);
    void *data = scratch(size);
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/etopo40_%s.npy",
                   getenv("SHEAF_DATA_DIR") ? getenv("SHEAF_DATA_DIR") : "", name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        printf("SHEAF_DATA_DIR does not name the data\n");
        exit(SKIPPED);
    }
    assert_int_equal(fseek(file, -(long)size, SEEK_END), 0);
    assert_int_equal(fread(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return matrix(sheaf_array(type, data, CELLS), LATITUDES, LONGITUDES);
}

static void every_latitude_equals_mpfr(void **state)
{
    const sheaf_view depth = loaded("elevation", SHEAF_F32);
    const sheaf_view area = loaded("cell_area", SHEAF_F64);
    const sheaf_view ocean = loaded("ocean_mask", SHEAF_U8);
    const sheaf_add_options options = {sizeof options, &ocean, &area};
    const double *means = along_axes("weighted_mean", depth, 2, &options, SHEAF_F64).data;
    size_t all_wet = 0;
    for (size_t row = 0; row < LATITUDES; row++) {
        float x[LONGITUDES];
        double w[LONGITUDES];
        size_t wet = 0;
        for (size_t i = row * LONGITUDES; i < (row + 1) * LONGITUDES; i++) {
            x[wet] = ((const float *)depth.data)[i];
            w[wet] = ((const double *)area.data)[i];
            wet += ((const uint8_t *)ocean.data)[i];
        }
        trying("row %zu", row);
        SAME(means[row], oracle_moment("weighted_mean", sheaf_array(SHEAF_F32, x, wet),
                                       sheaf_array(SHEAF_F64, w, wet), 0, SHEAF_F64));
        all_wet += wet;
    }
    const sheaf_member_report report = report_of(ctx, 0);
    SAME(all_wet, 96239);
    SAME(report.values_in_runs, CELLS);
    SAME(report.terms_spilled, 0);
}

RUN_TESTS(TEST(every_latitude_equals_mpfr))
