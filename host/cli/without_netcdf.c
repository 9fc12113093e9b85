#include "input/formats.h"
#include "output/write.h"

#define LACK "since it was built without libnetcdf (Debian's libnetcdf-dev)"

void open_netcdf(source *s)
{
    die(EXIT_BAD_INPUT, "%s: it is NetCDF or HDF5, which this sheaf cannot read, " LACK,
        s->stream.name);
}

void write_netcdf(const results *r, const char *path, const char *temporary)
{
    require_netcdf(path);
}

void require_netcdf(const char *path)
{
    die(EXIT_BAD_INPUT, "%s: this sheaf cannot write NetCDF, " LACK, path);
}
