#ifndef SHEAF_CLI_OPTIONS_H
#define SHEAF_CLI_OPTIONS_H

#include "messages.h"

/* Those with a value are null unless given. */
typedef struct options {
    const char *on, *mask, *with, *by, *var, *axis, *fill, *save, *out, *header;
    sheaf_type type;    /* 0 unless given */
    size_t header_line; /* the number in `header` */
    bool raw, big_endian, decimal_comma, skip_nan, keep_keys, exact, count, json, plot, report;
    char **operands;
    size_t operand_count;
} options;

/* argv[0] is the command's name. It takes the long options named in `allowed`, which has a space
 * around each. --help and --version are answered here. */
options options_parse(int argc, char **argv, const char *allowed);

/* That of --on, or else of SHEAF_CONTEXT, or else the CPU. */
sheaf_ctx *context_for(const options *o);

#endif
