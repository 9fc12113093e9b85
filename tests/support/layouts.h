/* Random strided arrays, with plain copies of what an add should take from them. */
#ifndef SHEAF_TESTS_LAYOUTS_H
#define SHEAF_TESTS_LAYOUTS_H

#include "harness.h"

typedef struct strided {
    sheaf_type type;
    char *memory;
    size_t size, first;
    ptrdiff_t strides[SHEAF_MAX_RANK];
    void *dense; /* the same elements, in C order */
} strided;

typedef struct layout {
    size_t rank, count;
    size_t shape[SHEAF_MAX_RANK];
    strided values, second, mask;
    bool masked;
    int64_t index_strides[SHEAF_MAX_RANK];
    sheaf_add_options options; /* all but the mask and the second operand */
} layout;

layout *random_layout(sheaf_type type, size_t most_elements);
/* Dense values, with as many doubles for a second operand, and no options. */
layout *plain_layout(sheaf_view values);
/* Gives the array any distribution, where its strides let its elements differ. */
void redraw(const layout *l, const strided *s);
sheaf_view host_view(const layout *l, const strided *s);

int64_t offset_of(const layout *l, const int64_t *strides, size_t position);

/* The layout's options, with its mask and its second operand in host memory. */
sheaf_add_options *all_options(const layout *l);

/* By all the options but the NaN rule for the second operand. */
bool keeps_value(const layout *l, size_t position);
bool keeps_pair(const layout *l, size_t position);

/* What the options keep, as plain arrays. */
typedef struct kept_elements {
    sheaf_view values, second;
    int64_t *indices;
} kept_elements;
kept_elements elements_kept(const layout *l);
/* Of the "min" or the "max". */
int64_t lowest_index_of(const char *extreme, kept_elements k);

/* Adds the three views, which hold the layout's arrays, and checks the results by plain loops. */
void check_layout(sheaf_ctx *on, const layout *l, sheaf_view values, sheaf_view second,
                  sheaf_view mask);

#endif
