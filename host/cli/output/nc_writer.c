/* Results as NetCDF-4, with a variable for each part. */
#include "nc_writer.h"

#include <math.h>

#include "write.h"

void require_netcdf(const char *path) {}

static void put_text(const nc_writer *w, int id, const char *name, const char *text)
{
    if (*text != '\0')
        must_netcdf(nc_put_att_text(w->file, id, name, strlen(text), text), w->path);
}

/* The name, with a number after it if a variable or a dimension has it already. */
static name_text unused_name(const nc_writer *w, const char *stem, const char *ending)
{
    name_text t;
    int id = 0;
    (void)snprintf(t.text, sizeof t.text, "%.200s%s%.40s", stem, *stem && *ending ? "_" : "",
                   ending);
    const size_t length = strlen(t.text);
    for (size_t n = 2; nc_inq_varid(w->file, t.text, &id) == NC_NOERR ||
                       nc_inq_dimid(w->file, t.text, &id) == NC_NOERR;
         n++)
        (void)snprintf(t.text + length, sizeof t.text - length, "_%zu", n);
    return t;
}

/* Its coordinates are the probabilities of quantiles, or the lower edges of bins. */
static void define_result_axis(nc_writer *w, size_t part)
{
    const results *r = w->results;
    const size_t width = r->parts[part].width;
    int *dimension = &w->dimensions[r->layout.rank];
    size_t edge_count = 0;
    double *edges = edges_of(r->fn, part, &edge_count);
    double *labels = edges ? edges : probabilities_of(r->fn, part);
    const name_text name = unused_name(w, edges ? "bin" : labels ? "quantile" : "place", "");
    must_netcdf(nc_def_dim(w->file, name.text, width, dimension), w->path);
    if (labels && width == (edges ? edge_count - 1 : sheaf_fn_part_length(r->fn, part))) {
        int id = 0;
        must_netcdf(nc_def_var(w->file, name.text, NC_DOUBLE, 1, dimension, &id), w->path);
        put_text(w, id, "long_name", edges ? "lower edge of the bin" : "probability");
        must_netcdf(nc_put_var_double(w->file, id, labels), w->path);
    }
    free(labels);
}

static bool is_among(const char *name, const char *spaced_names)
{
    char spaced[64];
    (void)snprintf(spaced, sizeof spaced, " %s ", name);
    return strstr(spaced_names, spaced) != NULL;
}

static void describe(const nc_writer *w, int id, const char *part, const char *variable)
{
    const results *r = w->results;
    const char *units = r->files ? r->files->units : "";
    char *squared = formatted("(%s)^2", units);
    if (is_among(part,
                 " sum min max mean stddev norm1 norm2 max_abs top bottom sample weighted_mean "
                 "quantiles binned_quantiles weighted_quantiles tdigest "))
        put_text(w, id, "units", units);
    else if (*units && is_among(part, " variance weighted_variance "))
        put_text(w, id, "units", squared);
    free(squared);

    char axes[SHEAF_MAX_RANK * (LONGEST_NAME + 8)] = "";
    for (size_t axis = 0; r->files && axis < lesser(r->files->layout.rank, SHEAF_MAX_RANK); axis++)
        if ((r->layout.rank == 0 || has_axis(r->files->combined, axis)) &&
            *r->files->layout.names[axis])
            (void)snprintf(axes + strlen(axes), sizeof axes - strlen(axes), "%s%s",
                           *axes ? ", " : " over ", r->files->layout.names[axis]);
    char *long_name = formatted("%s%s%s%s", part, *variable ? " of " : "", variable, axes);
    put_text(w, id, "long_name", long_name);
    put_text(w, id, "coordinates", w->auxiliaries);
    free(long_name);
}

/* NetCDF has no f16. */
static nc_type netcdf_type_for(const nc_writer *w, sheaf_type type)
{
    for (nc_type t = NC_BYTE; t < NC_STRING; t++)
        if (t != NC_CHAR && type_of(dtype_of_netcdf(w->file, t)) == type)
            return t;
    return NC_FLOAT;
}

/* Integers get a fill value only if they need one, since xarray then reads them as floats. */
static void write_values(const nc_writer *w, int id, const part_results *p, nc_type stored)
{
    const sheaf_type type = type_of(dtype_of_netcdf(w->file, stored));
    const size_t size = sheaf_type_size(type);
    const size_t count = w->results->cells * p->width;
    char *values = zeroed(count, size);
    uint64_t fill = 0;
    must_netcdf(nc_inq_var_fill(w->file, id, NULL, &fill), w->path);
    if (is_float(type) || p->is_absent)
        must_netcdf(nc_put_att(w->file, id, "_FillValue", stored, 1, &fill), w->path);
    for (size_t i = 0; i < count; i++) {
        const number n = number_load(dtype_of(p->type), result_at(p, i));
        if (is_absent(p, i) || isnan(n))
            memcpy(values + i * size, &fill, size);
        else
            number_store(n, type, EXACTLY, values + i * size);
    }
    if (count > 0)
        must_netcdf(nc_put_var(w->file, id, values), w->path);
    free(values);
}

/* A lone result keeps the variable's own name, as it does in CDO and xarray. */
static void write_part(nc_writer *w, size_t part, const char *variable)
{
    const results *r = w->results;
    const part_results *p = &r->parts[part];
    const nc_type stored = netcdf_type_for(w, p->type);
    int id = 0;
    if (p->width != 1)
        define_result_axis(w, part);
    const name_text name = unused_name(w, variable, r->part_count == 1 && *variable ? "" : p->name);
    must_netcdf(nc_def_var(w->file, name.text, stored, (int)r->layout.rank + (p->width != 1),
                           w->dimensions, &id),
                w->path);
    describe(w, id, p->name, variable);
    write_values(w, id, p, stored);
}

void write_netcdf(const results *r, const char *path, const char *temporary)
{
    nc_writer w = {r, path};
    char variable[NC_MAX_NAME + 1] = "";
    source *first = r->files ? value_files_take(r->files, 0) : NULL;
    must_netcdf(nc_create(temporary, NC_NETCDF4 | NC_CLOBBER, &w.file), path);
    put_text(&w, NC_GLOBAL, "sheaf_function", sheaf_fn_describe(r->fn));
    for (size_t axis = 0; axis < r->layout.rank; axis++)
        must_netcdf(nc_def_dim(w.file, unused_name(&w, name_of_axis(r, axis).text, "").text,
                               r->layout.shape[axis], &w.dimensions[axis]),
                    path);
    if (first && variable_of(first, &w.origin)) {
        must_netcdf(nc_inq_varname(w.origin.group, w.origin.id, variable), first->name);
        copy_coordinates(&w);
    }
    for (size_t part = 0; part < r->part_count; part++)
        write_part(&w, part, variable);
    must_netcdf(nc_close(w.file), path);
    if (first)
        source_close(first);
}
