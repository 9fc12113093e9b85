/* Work that is timed at two sizes, with its peak memory. */
#ifndef SHEAF_BENCH_GROWTH_H
#define SHEAF_BENCH_GROWTH_H

#include "bench.h"

enum { GROWTH = 10 };

/* `larger` is GROWTH times `smaller` in the size that is named. Prints a row of a table. With
 * `is_flat`, the time should not grow. */
void compare_growth(const char *work, const char *size, bool is_flat, timed *smaller,
                    timed *larger);

void growth_of_tables(void);
void growth_of_sets(void);
void growth_of_samples(void);

#endif
