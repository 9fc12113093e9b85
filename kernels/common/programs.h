/* The files of kernels/device, which the build embeds. */
#ifndef SHEAF_COMMON_PROGRAMS_H
#define SHEAF_COMMON_PROGRAMS_H

#include "common/kind.h"

typedef struct program_text {
    const char *source;            /* with its includes */
    const char *ptx[KIND_F64 + 1]; /* for each element type that nvcc built it for */
} program_text;

extern const program_text bins_program, cells_program, bucket_counts_program, counting_program,
    expression_program, group_keys_program, pack_program, reduce_program, reduce_tiles_program,
    sketch_program;

#endif
