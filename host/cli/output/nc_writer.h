#ifndef SHEAF_CLI_NC_WRITER_H
#define SHEAF_CLI_NC_WRITER_H

#include "input/nc.h"
#include "results.h"

typedef struct nc_writer {
    const results *results;
    const char *path;
    int file;
    int dimensions[SHEAF_MAX_RANK + 1]; /* those of the cells, and then that of a part's results */
    nc_variable origin;                 /* in the first file of values, if that is NetCDF */
    char auxiliaries[1024];             /* the names of the coordinates that are not axes */
} nc_writer;

/* nc_coordinates.c. Copies those of the origin's coordinates that lie along the remaining axes. */
void copy_coordinates(nc_writer *w);

#endif
