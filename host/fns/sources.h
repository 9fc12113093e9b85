/* The files of kernels/opencl with their includes, which the build turns into strings. */
#ifndef SHEAF_FNS_SOURCES_H
#define SHEAF_FNS_SOURCES_H

extern const char census_cl[];
extern const char counting_cl[];
extern const char exact_sum_cl[];
extern const char expression_cl[];
extern const char fast_sum_cl[];
extern const char fold_cl[];
extern const char locate_cl[];
extern const char product_sum_cl[];
extern const char scaled_product_cl[];
extern const char sketch_cl[];

#endif
