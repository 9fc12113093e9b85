/* What the files that call libnetcdf share. */
#ifndef SHEAF_CLI_NC_H
#define SHEAF_CLI_NC_H

#include <netcdf.h>
#include <netcdf_filter.h>
#include <netcdf_mem.h>

#include "source.h"

typedef struct nc_variable {
    int group, id;
    const char *file_name; /* for messages */
} nc_variable;

void must_netcdf(int status, const char *file_name);

/* The variable of a source; false if that is not NetCDF. */
bool variable_of(const source *s, nc_variable *v);

/* nc_variables.c. With a null name, the file's only data variable. */
nc_variable find_variable(int file, const char *name, const char *file_name);

/* Looks in the variable's group, and then in those above it. */
bool find_neighbour(nc_variable of, const char *name, nc_variable *found);

/* The variable that has the name of that axis, and no other axis. */
bool find_coordinate(nc_variable of, size_t axis, nc_variable *found);

/* The last of its axes that can grow, or 0 if none can. */
size_t last_unlimited_axis(nc_variable v);

/* An enumeration counts as its integers. The size is 0 for what is not a number. */
dtype dtype_of_netcdf(int group, nc_type type);

/* The caller frees it. It is empty if the variable has no such attribute of text. */
char *text_attribute(nc_variable v, const char *name);

/* nc_conventions.c: what the CF conventions make of the stored numbers. */
enum { MOST_MISSING_VALUES = 64 };

typedef struct cf_rules {
    dtype packed;   /* as stored, and unsigned if _Unsigned says so */
    dtype unpacked; /* the same, unless there is a scale or an offset */
    size_t test_count;
    struct {
        comparison is_missing;
        number limit;
    } tests[MOST_MISSING_VALUES + 3];
    bool scales, shifts, scales_in_f32;
    double scale, offset;
} cf_rules;

cf_rules read_cf_rules(nc_variable v, const char *name, bool quiet);

/* The block holds the stored numbers. It may trade its memory for the scratch. */
void apply_cf_rules(const cf_rules *rules, block *b, buffer *scratch);

/* nc_classic.c. False if the file is not classic NetCDF. libnetcdf would read zeros past the end of
 * one that is cut short, so this dies of that. The stream is at the file's start. */
bool is_whole_classic_file(stream *from);

#endif
