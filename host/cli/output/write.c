#include "write.h"

#include "save.h"

static bool ends_with(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

void check_out_format(const char *path)
{
    if (ends_with(path, ".nc") || ends_with(path, ".nc4"))
        require_netcdf(path);
    else if (!ends_with(path, ".npy"))
        die(EXIT_USAGE, "--out writes a file that ends in .npy or .nc, not '%s'", path);
}

void write_results(const results *r, const char *path)
{
    replacement file;
    for (size_t part = 0; part < r->part_count; part++)
        if (!is_number(r->parts[part].type))
            die(EXIT_BAD_INPUT, "--out writes numbers, and %s gives records", r->parts[part].name);
    replacement_begin(&file, path);
    (ends_with(path, ".npy") ? write_npy : write_netcdf)(r, path, file.temporary);
    replacement_commit(&file);
}
