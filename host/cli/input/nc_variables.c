/* Finds variables in a NetCDF file, and reads what they say of themselves. */
#include "nc.h"

enum { MOST_LISTED = 60, DEEPEST_GROUP = 64 };

/* The paths of a file's data variables. */
typedef struct listing {
    size_t count;
    nc_variable last;
    char text[6144];
} listing;

void must_netcdf(int status, const char *file_name)
{
    if (status != NC_NOERR)
        die(EXIT_BAD_INPUT, "%s: %s%s", file_name, nc_strerror(status),
            status == NC_EHDFERR || status == NC_ENOTNC
                ? "; the file may be damaged, cut short, or open for writing"
                : "");
}

dtype dtype_of_netcdf(int group, nc_type type)
{
    static const dtype atomic[NC_STRING + 1] = {
        [NC_BYTE] = {'i', 1},  [NC_SHORT] = {'i', 2},  [NC_INT] = {'i', 4},  [NC_INT64] = {'i', 8},
        [NC_UBYTE] = {'u', 1}, [NC_USHORT] = {'u', 2}, [NC_UINT] = {'u', 4}, [NC_UINT64] = {'u', 8},
        [NC_FLOAT] = {'f', 4}, [NC_DOUBLE] = {'f', 8}};
    if (type > NC_STRING && nc_inq_enum(group, type, NULL, &type, NULL, NULL) != NC_NOERR)
        return (dtype){0};
    return atomic[type];
}

char *text_attribute(nc_variable v, const char *name)
{
    nc_type type = NC_NAT;
    size_t length = 0;
    char *text = NULL;
    (void)nc_inq_att(v.group, v.id, name, &type, &length);
    if (type == NC_STRING && length == 1) {
        must_netcdf(nc_get_att_string(v.group, v.id, name, &text), v.file_name);
        char *copy = formatted("%s", text ? text : "");
        nc_free_string(1, &text);
        return copy;
    }
    text = zeroed(type == NC_CHAR ? length + 1 : 1, 1);
    if (type == NC_CHAR)
        must_netcdf(nc_get_att_text(v.group, v.id, name, text), v.file_name);
    return text;
}

bool find_neighbour(nc_variable of, const char *name, nc_variable *found)
{
    *found = of;
    while (nc_inq_varid(found->group, name, &found->id) != NC_NOERR)
        if (nc_inq_grp_parent(found->group, &found->group) != NC_NOERR)
            return false;
    return true;
}

bool find_coordinate(nc_variable of, size_t axis, nc_variable *found)
{
    char name[NC_MAX_NAME + 1];
    int dimensions[NC_MAX_VAR_DIMS];
    int theirs[NC_MAX_VAR_DIMS];
    int rank = 0;
    must_netcdf(nc_inq_vardimid(of.group, of.id, dimensions), of.file_name);
    must_netcdf(nc_inq_dimname(of.group, dimensions[axis], name), of.file_name);
    if (!find_neighbour(of, name, found))
        return false;
    must_netcdf(nc_inq_var(found->group, found->id, NULL, NULL, &rank, theirs, NULL), of.file_name);
    return rank == 1 && theirs[0] == dimensions[axis];
}

size_t last_unlimited_axis(nc_variable v)
{
    int dimensions[NC_MAX_VAR_DIMS];
    int rank = 0;
    size_t last = 0;
    must_netcdf(nc_inq_var(v.group, v.id, NULL, NULL, &rank, dimensions, NULL), v.file_name);
    do {
        int count = 0;
        must_netcdf(nc_inq_unlimdims(v.group, &count, NULL), v.file_name);
        int *unlimited = zeroed((size_t)count, sizeof *unlimited);
        must_netcdf(nc_inq_unlimdims(v.group, &count, unlimited), v.file_name);
        for (size_t axis = 0; axis < (size_t)rank; axis++)
            for (int i = 0; i < count; i++)
                last = unlimited[i] == dimensions[axis] ? greater(last, axis) : last;
        free(unlimited);
    } while (nc_inq_grp_parent(v.group, &v.group) == NC_NOERR);
    return last;
}

/* Marks the variables that this one names as its coordinates, bounds and the like. */
static void mark_auxiliaries(nc_variable v, bool *is_auxiliary)
{
    static const char *const attributes[] = {"coordinates", "bounds", "climatology", "grid_mapping",
                                             "cell_measures"};
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++) {
        char *names = text_attribute(v, attributes[i]);
        char *rest = NULL;
        int id = 0;
        for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest))
            if (nc_inq_varid(v.group, name, &id) == NC_NOERR && id != v.id)
                is_auxiliary[id] = true;
        free(names);
    }
}

static void list_if_data(listing *list, nc_variable v, const char *prefix)
{
    char name[NC_MAX_NAME + 1];
    nc_type type = NC_NAT;
    int rank = 0;
    nc_variable coordinate;
    must_netcdf(nc_inq_var(v.group, v.id, name, &type, &rank, NULL, NULL), v.file_name);
    if (dtype_of_netcdf(v.group, type).size == 0 ||
        (rank == 1 && find_coordinate(v, 0, &coordinate) && coordinate.group == v.group &&
         coordinate.id == v.id))
        return;
    const size_t used = strlen(list->text);
    if (list->count <= MOST_LISTED)
        (void)snprintf(list->text + used, sizeof list->text - used,
                       list->count == MOST_LISTED ? "%s..." : "%s%s%s", used > 0 ? ", " : "",
                       prefix, name);
    list->count++;
    list->last = v;
}

static void list_group(listing *list, nc_variable v, const char *prefix, size_t depth)
{
    int count = 0;
    if (depth > DEEPEST_GROUP)
        die(EXIT_BAD_INPUT, "%s: its groups are nested more than %d deep", v.file_name,
            DEEPEST_GROUP);
    must_netcdf(nc_inq_nvars(v.group, &count), v.file_name);
    bool *is_auxiliary = zeroed((size_t)count, sizeof(bool));
    for (v.id = 0; v.id < count; v.id++)
        mark_auxiliaries(v, is_auxiliary);
    for (v.id = 0; v.id < count; v.id++)
        if (!is_auxiliary[v.id])
            list_if_data(list, v, prefix);
    free(is_auxiliary);

    must_netcdf(nc_inq_grps(v.group, &count, NULL), v.file_name);
    int *groups = zeroed((size_t)count, sizeof *groups);
    must_netcdf(nc_inq_grps(v.group, NULL, groups), v.file_name);
    for (int i = 0; i < count; i++) {
        char name[NC_MAX_NAME + 1];
        must_netcdf(nc_inq_grpname(groups[i], name), v.file_name);
        char *path = formatted("%s%s/", prefix, name);
        list_group(list, (nc_variable){groups[i], 0, v.file_name}, path, depth + 1);
        free(path);
    }
    free(groups);
}

static bool follow_path(nc_variable *v, const char *path)
{
    for (const char *slash = NULL; (slash = strchr(path, '/')); path = slash + 1) {
        char name[NC_MAX_NAME + 1];
        (void)snprintf(name, sizeof name, "%.*s", (int)(slash - path), path);
        if (*name != '\0' && nc_inq_grp_ncid(v->group, name, &v->group) != NC_NOERR)
            return false;
    }
    return nc_inq_varid(v->group, path, &v->id) == NC_NOERR;
}

nc_variable find_variable(int file, const char *name, const char *file_name)
{
    const nc_variable root = {file, 0, file_name};
    nc_variable v = root;
    listing list = {0};
    if (name && follow_path(&v, name))
        return v;
    list_group(&list, root, "", 0);
    if (name)
        die(EXIT_BAD_INPUT, "%s: there is no variable '%s'. Its data variables are: %s", file_name,
            name, list.count > 0 ? list.text : "none");
    if (list.count != 1)
        die(EXIT_BAD_INPUT, "%s: it has %zu data variables; pick one with FILE:NAME or --var%s%s",
            file_name, list.count, list.count > 0 ? ": " : "", list.text);
    return list.last;
}
