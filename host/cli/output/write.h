/* The files of --out. */
#ifndef SHEAF_CLI_WRITE_H
#define SHEAF_CLI_WRITE_H

#include "results.h"

/* Dies, before the work is done, unless the path's ending names a format that can be written. */
void check_out_format(const char *path);
void write_results(const results *r, const char *path);

/* The formats write to a temporary file, and give `path` in their messages. */
void write_npy(const results *r, const char *path, const char *temporary);
void write_netcdf(const results *r, const char *path, const char *temporary);
void require_netcdf(const char *path);

#endif
