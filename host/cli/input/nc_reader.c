/* A variable of a NetCDF or HDF5 file, through libnetcdf. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats.h"
#include "nc.h"

/* libnetcdf reads a classic header in pieces, the last of which may pass the end of a short file.
 */
enum { PADDING_BYTES = 1 << 16 };

enum { CACHE_SLOTS = 16411 }; /* a prime, as HDF5 advises */

typedef struct netcdf_file {
    int id;
    void *mapped; /* a classic file, and the padding */
    size_t mapped_size;
    nc_variable variable;
    cf_rules rules;
    buffer scratch;
} netcdf_file;

/* A variable may be shorter than its unlimited dimension. libnetcdf then puts all the fill at the
 * end of what it reads, which is right only if the axes before that dimension have one index each.
 */
static void read_box(nc_variable v, const cf_rules *rules, const box *b, block *to, buffer *scratch)
{
    const size_t outer_axes = last_unlimited_axis(v);
    const size_t piece_count = count_of(b->rank - outer_axes, b->shape + outer_axes);
    const strides dense = dense_strides(b->rank, b->shape, false);
    box piece = *b;
    to->count = count_of(b->rank, b->shape);
    char *stored = reserve(&to->elements, to->count * rules->packed.size);
    for (size_t done = 0; done < to->count; done += piece_count) {
        for (size_t axis = 0; axis < outer_axes; axis++) {
            // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty box has no pieces
            piece.start[axis] = b->start[axis] + done / dense.of[axis] % b->shape[axis];
            piece.shape[axis] = 1;
        }
        must_netcdf(nc_get_vara(v.group, v.id, piece.start, piece.shape,
                                stored + done * rules->packed.size),
                    v.file_name);
    }
    apply_cf_rules(rules, to, scratch);
}

static void read_netcdf(source *s, const box *b, block *to)
{
    netcdf_file *file = s->state;
    read_box(file->variable, &file->rules, b, to, &file->scratch);
    if (file->mapped) /* or the pages would count as this process's memory */
        (void)madvise(file->mapped, file->mapped_size, MADV_DONTNEED);
}

static void copy_units(nc_variable v, char units[LONGEST_NAME + 1])
{
    char *text = text_attribute(v, "units");
    (void)snprintf(units, LONGEST_NAME + 1, "%s", text);
    free(text);
}

/* FNV-1a, over each string and its terminator. */
static uint64_t hash_labels(nc_variable v, size_t count)
{
    char **labels = zeroed(count, sizeof *labels);
    uint64_t hash = 0xCBF29CE484222325;
    must_netcdf(nc_get_var_string(v.group, v.id, labels), v.file_name);
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; labels[i] && (j == 0 || labels[i][j - 1] != '\0'); j++)
            hash = (hash ^ (unsigned char)labels[i][j]) * 0x100000001B3;
    nc_free_string(count, labels);
    free(labels);
    return hash;
}

static coordinates read_coordinates(const source *s, size_t axis)
{
    const netcdf_file *file = s->state;
    const box all = {1, {0}, {s->layout.shape[axis]}};
    nc_variable v;
    nc_type type = NC_NAT;
    if (all.shape[0] > CHUNK_VALUES || !find_coordinate(file->variable, axis, &v))
        return (coordinates){NULL};
    must_netcdf(nc_inq_vartype(v.group, v.id, &type), s->name);
    if (dtype_of_netcdf(v.group, type).size == 0)
        return (coordinates){.fingerprint = type == NC_STRING ? hash_labels(v, all.shape[0]) : 0};
    const cf_rules rules = read_cf_rules(v, s->name, true);
    coordinates found = {zeroed(all.shape[0], sizeof(double)),
                         type_of(rules.unpacked) == SHEAF_F32};
    block read = {0};
    buffer scratch = {0};
    read_box(v, &rules, &all, &read, &scratch);
    const bool is_exact =
        convert_block(&read, rules.unpacked, SHEAF_F64, EXACTLY, found.values) == read.count;
    copy_units(v, found.units);
    block_free(&read);
    free(scratch.bytes);
    if (!is_exact) {
        free(found.values);
        found.values = NULL;
    }
    return found;
}

static void close_netcdf(source *s)
{
    netcdf_file *file = s->state;
    (void)nc_close(file->id);
    if (file->mapped)
        munmap(file->mapped, file->mapped_size);
    free(file->scratch.bytes);
}

static const reader netcdf_reader = {read_netcdf, close_netcdf, read_coordinates};

bool variable_of(const source *s, nc_variable *v)
{
    if (s->reader == &netcdf_reader)
        *v = ((const netcdf_file *)s->state)->variable;
    return s->reader == &netcdf_reader;
}

/* Mapping a classic file saves copying it through libnetcdf's own buffer. */
static void open_classic(netcdf_file *file, const stream *from)
{
    file->mapped_size = (size_t)from->size + PADDING_BYTES;
    file->mapped = mmap(NULL, file->mapped_size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (file->mapped == MAP_FAILED ||
        mmap(file->mapped, (size_t)from->size, PROT_READ, MAP_PRIVATE | MAP_FIXED,
             fileno(from->file), 0) == MAP_FAILED)
        die(EXIT_BAD_INPUT, "%s: cannot map it: %s", from->name, strerror(errno));
    must_netcdf(nc_open_mem("classic", NC_NOWRITE, file->mapped_size, file->mapped, &file->id),
                from->name);
}

/* The path is absolute and has no double slash, so libnetcdf cannot take it for a URL. */
static void open_path(const source *s, netcdf_file *file, const char *path)
{
    stream whole;
    stream_open(&whole, path);
    whole.name = s->stream.name;
    if (is_whole_classic_file(&whole))
        open_classic(file, &whole);
    else
        must_netcdf(nc_open(path, NC_NOWRITE, &file->id), whole.name);
    stream_close(&whole);
}

/* libnetcdf needs a file with a name, and it reads a backslash in that as a slash. */
static void open_file(source *s, netcdf_file *file)
{
    char *path = s->stream.pipe || strcmp(s->path, "-") == 0 ? NULL : realpath(s->path, NULL);
    const bool needs_copy = !path || strchr(path, '\\');
    if (needs_copy) {
        free(path);
        path = formatted("%s/sheaf-XXXXXX", P_tmpdir);
        FILE *copy = fdopen(mkstemp(path), "wb");
        if (!copy)
            die(EXIT_BAD_INPUT, "%s: cannot keep a temporary copy: %s", s->name, strerror(errno));
        remove_on_failure(path);
        stream_rewind(&s->stream, true);
        stream_copy_rest(&s->stream, copy);
        (void)fclose(copy);
    }
    open_path(s, file, path);
    if (needs_copy) {
        unlink(path);
        keep_on_failure();
    }
    free(path);
}

/* libnetcdf makes up such a name for each axis of a plain HDF5 file. */
static bool is_made_up(const char *name)
{
    return strncmp(name, "phony_dim_", strlen("phony_dim_")) == 0;
}

static void read_axes(source *s, nc_variable v)
{
    int dimensions[NC_MAX_VAR_DIMS];
    int rank = 0;
    layout *l = &s->layout;
    must_netcdf(nc_inq_var(v.group, v.id, NULL, NULL, &rank, dimensions, NULL), s->name);
    if (rank > SHEAF_MAX_RANK)
        die(EXIT_BAD_INPUT, "%s: it has %d dimensions, and the limit is %d", s->name, rank,
            SHEAF_MAX_RANK);
    for (; l->rank < (size_t)rank; l->rank++) {
        char *name = l->names[l->rank];
        must_netcdf(nc_inq_dim(v.group, dimensions[l->rank], name, &l->shape[l->rank]), s->name);
        if (is_made_up(name))
            *name = '\0';
    }
    if (count_of(l->rank, l->shape) > INT64_MAX / sizeof(double))
        die(EXIT_BAD_INPUT, "%s: its shape %s is too large", s->name, text_of_shape(l).text);
}

/* A compressed chunk must be read whole. The values' chunks are read once, so a cache would only
 * add a copy. */
static void read_chunking(source *s, nc_variable v)
{
    size_t chunk[SHEAF_MAX_RANK] = {0};
    int storage = NC_CONTIGUOUS;
    size_t filters = 0;
    must_netcdf(nc_inq_var_chunking(v.group, v.id, &storage, chunk), s->name);
    if (storage != NC_CHUNKED)
        return;
    must_netcdf(nc_inq_var_filter_ids(v.group, v.id, &filters, NULL), s->name);
    if (filters > 0 || count_of(s->layout.rank, chunk) <= CHUNK_VALUES)
        memcpy(s->layout.storage_chunk, chunk, sizeof chunk);
    if (last_unlimited_axis(v) > 0) /* it is read in pieces, from the chunks of a box */
        must_netcdf(nc_set_var_chunk_cache(
                        v.group, v.id,
                        sizeof(double) * greater(CHUNK_VALUES, count_of(s->layout.rank, chunk)),
                        CACHE_SLOTS, 0),
                    s->name);
    else if (s->role == ROLE_VALUES)
        must_netcdf(nc_set_var_chunk_cache(v.group, v.id, 0, 1, 0), s->name);
}

void open_netcdf(source *s)
{
    netcdf_file *file = s->state = zeroed(1, sizeof *file);
    open_file(s, file);
    s->reader = &netcdf_reader;
    file->variable = find_variable(file->id, s->variable, s->stream.name);
    file->rules = read_cf_rules(file->variable, s->name, s->quiet);
    s->stored = file->rules.unpacked;
    copy_units(file->variable, s->units);
    read_axes(s, file->variable);
    read_chunking(s, file->variable);
}
