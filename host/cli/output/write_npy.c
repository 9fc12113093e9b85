/* Results as one .npy array: the cells' axes, and one more if a cell has several results. */
#include <errno.h>
#include <math.h>

#include "input/formats.h"
#include "write.h"

enum { HEADER_BYTES = 256, PREFIX_BYTES = 10 };

static void write_header(FILE *file, const results *r, sheaf_type type, size_t width)
{
    char shape[8 * 22] = "";
    for (size_t axis = 0; axis < r->layout.rank + (width != 1); axis++)
        (void)snprintf(shape + strlen(shape), sizeof shape - strlen(shape), "%zu, ",
                       axis < r->layout.rank ? r->layout.shape[axis] : width);
    char *header = formatted("{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%s), }",
                             dtype_of(type).kind, dtype_of(type).size, shape);
    (void)fprintf(file, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES - PREFIX_BYTES, 0,
                  HEADER_BYTES - PREFIX_BYTES - 1, header);
    free(header);
}

static void write_cell(FILE *file, const part_results *p, size_t cell, sheaf_type type,
                       const char *path)
{
    if (p->type == type && p->width > 0) {
        (void)fwrite(result_at(p, cell * p->width), sheaf_type_size(type), p->width, file);
        return;
    }
    for (size_t i = cell * p->width; i < (cell + 1) * p->width; i++) {
        const number n = is_absent(p, i) && is_float(type)
                             ? NAN
                             : number_load(dtype_of(p->type), result_at(p, i));
        uint64_t element = 0;
        if (!number_store(n, type, EXACTLY, &element))
            die(EXIT_BAD_INPUT,
                "%s: the parts must share the type %s, which cannot hold the %s %.21Lg; write "
                "NetCDF, or one part",
                path, sheaf_type_name(type), p->name, n);
        (void)fwrite(&element, sheaf_type_size(type), 1, file);
    }
}

void write_npy(const results *r, const char *path, const char *temporary)
{
    sheaf_type type = r->parts[0].type;
    size_t width = 0;
    for (size_t part = 0; part < r->part_count; part++) {
        type = common_type(type, r->parts[part].type);
        width += r->parts[part].width;
    }
    for (size_t part = 0; part < r->part_count && !is_float(type); part++)
        if (r->parts[part].is_absent)
            note("%s: some cells have no %s, and hold %s; NetCDF would mark them", path,
                 r->parts[part].name, strncmp(r->parts[part].name, "arg", 3) == 0 ? "-1" : "0");
    FILE *file = fopen(temporary, "wb");
    if (file) {
        write_header(file, r, type, width);
        for (size_t cell = 0; cell < r->cells; cell++)
            for (size_t part = 0; part < r->part_count; part++)
                write_cell(file, &r->parts[part], cell, type, path);
    }
    if (!file || ferror(file) || fclose(file) != 0)
        die(EXIT_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}
