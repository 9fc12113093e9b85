#include <sheaf/sheaf.h>
#include <stdio.h>

int main(void)
{
    const double x[] = {1e100, 0.25, 0.5, 0.25, -1e100};
    double sum = 0;
    double q[5];
    if (sheaf_sum_f64(x, 5, &sum) != SHEAF_OK || sheaf_quantiles_f64(x, 5, 5, q) != SHEAF_OK)
        return puts(sheaf_last_error()), 1;
    printf("sum %g, quartiles %g %g %g %g %g\n", sum, q[0], q[1], q[2], q[3], q[4]);
}
