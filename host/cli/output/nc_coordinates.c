/* Copies coordinates, as they are stored and with their attributes, from the values' files. */
#include "nc_writer.h"

typedef struct copied {
    char name[NC_MAX_NAME + 1];
    nc_type type;
    int rank;
    int dimensions[SHEAF_MAX_RANK]; /* in the output */
    bool follows_files;             /* its first axis is the one along which they join */
    int id;
} copied;

/* False if it has an axis that was combined away, or is of a user's type. */
static bool plan_copy(const nc_writer *w, nc_variable v, copied *c)
{
    const results *r = w->results;
    int theirs[NC_MAX_VAR_DIMS];
    int origins[NC_MAX_VAR_DIMS];
    must_netcdf(nc_inq_var(v.group, v.id, c->name, &c->type, &c->rank, theirs, NULL), v.file_name);
    must_netcdf(nc_inq_vardimid(w->origin.group, w->origin.id, origins), v.file_name);
    if (c->rank > SHEAF_MAX_RANK || c->type > NC_STRING ||
        nc_inq_varid(w->file, c->name, &c->id) == NC_NOERR)
        return false;
    for (int i = 0; i < c->rank; i++) {
        size_t axis = 0;
        while (axis < r->layout.rank && origins[r->axis_in_files[axis]] != theirs[i])
            axis++;
        if (axis == r->layout.rank)
            return false;
        c->dimensions[i] = w->dimensions[axis];
        if (r->axis_in_files[axis] == 0 && r->files->count > 1) {
            if (i > 0)
                return false;
            c->follows_files = true;
        }
    }
    return true;
}

/* Whether the stored numbers of the two mean the same. */
static bool is_stored_alike(nc_variable a, nc_variable b, nc_type type)
{
    static const char *const texts[] = {"units", "calendar"};
    nc_type theirs = NC_NAT;
    bool is_alike = nc_inq_vartype(b.group, b.id, &theirs) == NC_NOERR && theirs == type;
    for (size_t i = 0; i < 2; i++) {
        char *x = text_attribute(a, texts[i]);
        char *y = text_attribute(b, texts[i]);
        is_alike &= strcmp(x, y) == 0;
        free(x);
        free(y);
    }
    if (!is_alike || dtype_of_netcdf(a.group, type).size == 0)
        return is_alike;
    const cf_rules x = read_cf_rules(a, a.file_name, true);
    const cf_rules y = read_cf_rules(b, b.file_name, true);
    return x.scale == y.scale && x.offset == y.offset;
}

/* Sets its shape in that file, and gives false if the file lacks it or has it in another form. */
static bool find_in_file(const source *s, nc_variable first, const copied *c, nc_variable *v,
                         box *b)
{
    nc_variable values;
    int dimensions[NC_MAX_VAR_DIMS];
    int rank = 0;
    if (!variable_of(s, &values) || !find_neighbour(values, c->name, v) ||
        !is_stored_alike(first, *v, c->type))
        return false;
    must_netcdf(nc_inq_var(v->group, v->id, NULL, NULL, &rank, dimensions, NULL), s->name);
    for (int i = 0; i < rank && rank == c->rank; i++)
        must_netcdf(nc_inq_dimlen(v->group, dimensions[i], &b->shape[i]), s->name);
    return rank == c->rank;
}

static void copy_values(const nc_writer *w, nc_variable v, const copied *c, const box *b)
{
    const size_t count = count_of(b->rank, b->shape);
    void *values = zeroed(count, sizeof(uint64_t));
    must_netcdf(nc_get_var(v.group, v.id, values), v.file_name);
    must_netcdf(nc_put_vara(w->file, c->id, b->start, b->shape, values), w->path);
    if (c->type == NC_STRING)
        nc_free_string(count, values);
    free(values);
}

/* Goes through the files that hold it: to see that they all do, or to copy it. */
static bool visit_files(const nc_writer *w, nc_variable first, const copied *c, bool copies)
{
    value_files *files = w->results->files;
    box b = {(size_t)c->rank};
    bool is_found = true;
    for (size_t i = 0; i < (c->follows_files ? files->count : 1) && is_found; i++) {
        source *s = value_files_take(files, i);
        nc_variable v;
        is_found = find_in_file(s, first, c, &v, &b);
        if (is_found && copies)
            copy_values(w, v, c, &b);
        if (!is_found)
            note("%s has no %s, since %s lacks it or has it in other units", w->path, c->name,
                 s->name);
        b.start[0] += b.shape[0];
        source_close(s);
    }
    return is_found;
}

/* Left out are those that name other variables, or that describe only the first file. */
static void copy_attributes(const nc_writer *w, nc_variable v, const copied *c)
{
    int count = 0;
    must_netcdf(nc_inq_varnatts(v.group, v.id, &count), v.file_name);
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1];
        nc_type type = NC_NAT;
        must_netcdf(nc_inq_attname(v.group, v.id, i, name), v.file_name);
        must_netcdf(nc_inq_atttype(v.group, v.id, name, &type), v.file_name);
        if (type > NC_STRING || strcmp(name, "bounds") == 0 || strcmp(name, "climatology") == 0 ||
            strcmp(name, "formula_terms") == 0 || strcmp(name, "actual_range") == 0 ||
            (strcmp(name, "_FillValue") == 0 && type != c->type))
            continue;
        must_netcdf(nc_copy_att(v.group, v.id, name, w->file, c->id), w->path);
    }
}

static bool copy_variable(const nc_writer *w, nc_variable v)
{
    copied c = {0};
    if (!plan_copy(w, v, &c) || !visit_files(w, v, &c, false))
        return false;
    must_netcdf(nc_def_var(w->file, c.name, c.type, c.rank, c.dimensions, &c.id), w->path);
    copy_attributes(w, v, &c);
    return visit_files(w, v, &c, true);
}

void copy_coordinates(nc_writer *w)
{
    const results *r = w->results;
    nc_variable v;
    for (size_t axis = 0; axis < r->layout.rank; axis++)
        if (find_coordinate(w->origin, r->axis_in_files[axis], &v))
            copy_variable(w, v);
    char *names = text_attribute(w->origin, "coordinates");
    char *rest = NULL;
    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        const size_t used = strlen(w->auxiliaries);
        if (used + strlen(name) + 2 <= sizeof w->auxiliaries &&
            find_neighbour(w->origin, name, &v) && copy_variable(w, v))
            (void)snprintf(w->auxiliaries + used, sizeof w->auxiliaries - used, "%s%s",
                           used > 0 ? " " : "", name);
    }
    free(names);
}
