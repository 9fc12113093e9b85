#ifndef SHEAF_TESTS_FUZZ_H
#define SHEAF_TESTS_FUZZ_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "sheaf/sheaf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define EXPECT(holds) ((holds) ? (void)0 : abort())

/* A function may rightly ask for far more results than a fuzzer has time to look at. */
static inline bool has_few_results(const sheaf_fn *fn)
{
    size_t results = 0;
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++)
        results += sheaf_fn_part_length(fn, part);
    return results <= 10000;
}

#endif
