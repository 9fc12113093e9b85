#include <omp.h>
#include <sheaf/sheaf.h>
#include <stdio.h>

enum { N = 1000000 };
static double x[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        x[i] = 0.1;
    for (int threads = 1; threads <= 4; threads *= 2) {
        double plain = 0;
        double exact = 0;
        omp_set_num_threads(threads);
#pragma omp parallel for reduction(+ : plain)
        for (int i = 0; i < N; i++)
            plain += x[i];
        if (sheaf_sum_f64(x, N, &exact) != SHEAF_OK)
            return puts(sheaf_last_error()), 1;
        printf("threads %d: plain %.11f, Sheaf %.11f\n", threads, plain, exact);
    }
}
