/* The examples' whole error handling. */
#ifndef EXAMPLES_MUST_H
#define EXAMPLES_MUST_H

#include <sheaf/sheaf.h>
#include <stdio.h>
#include <stdlib.h>

static inline void must(sheaf_status status)
{
    if (status != SHEAF_OK) {
        (void)fprintf(stderr, "%s\n", sheaf_last_error());
        exit(EXIT_FAILURE);
    }
}

#endif
