#include "results.h"

#include <math.h>

sheaf_view results_for(sheaf_type type, size_t count)
{
    return sheaf_array(type, shared_array(count * sheaf_type_size(type)), count);
}

double result_at(sheaf_view results, size_t i)
{
    return results.type == SHEAF_F32 ? ((const float *)results.data)[i]
                                     : ((const double *)results.data)[i];
}

void check_all(sheaf_view ours, sheaf_view theirs)
{
    const double tolerance = ours.type == SHEAF_F32 ? 1e-5 : 1e-9;
    for (size_t i = 0; i < ours.shape[0]; i++)
        if (!(fabs(result_at(ours, i) - result_at(theirs, i)) <=
              tolerance * fmax(1, fabs(result_at(theirs, i)))))
            must(sheaf_fail(SHEAF_ERR_MISMATCH, "a cell's result differs from the peer's"));
}

sheaf_output output_to(sheaf_view results)
{
    return (sheaf_output){results.type, (void *)results.data, results.shape[0], 0};
}
