#ifndef SHEAF_CLI_OPTIONS_H
#define SHEAF_CLI_OPTIONS_H

#include "messages.h"

typedef struct options {
    const char *on, *mask, *with, *by, *save;
    sheaf_type type; /* 0 unless given */
    bool raw, skip_nan, keep_keys, exact, count, json, report;
    bool quiet; /* the files have been read before, so their notes are not repeated */
    char **operands;
    size_t operand_count;
} options;

/* argv[0] is the command's name. It takes the long options named in `allowed`, which has a space
 * around each. --help and --version are answered here. */
options options_parse(int argc, char **argv, const char *allowed);

/* That of --on, or else of SHEAF_CONTEXT, or else the CPU. */
sheaf_ctx *context_for(const options *o);

#endif
