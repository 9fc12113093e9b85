#!/bin/sh
# Usage: static.sh [OPTION...]
# Builds static libraries with no back end for devices, NetCDF or CSV, installs them, and uses them.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

build "$checkout" static -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF -DSHEAF_EXAMPLES=OFF \
    -DSHEAF_OPENCL=OFF -DSHEAF_CUDA=OFF -DSHEAF_NETCDF=OFF -DSHEAF_CSV=OFF -DCMAKE_BUILD_TYPE=None "$@"
cmake --install static --prefix "$work/installed" >/dev/null
check_prefix "$work/installed"
installed/bin/sheaf combine sum --on opencl 2>&1 | grep SHEAF_OPENCL=OFF
installed/bin/sheaf combine sum --on cuda 2>&1 | grep SHEAF_CUDA=OFF
printf 'CDF\001' | installed/bin/sheaf combine sum 2>&1 | grep 'without libnetcdf'
installed/bin/sheaf combine sum --out sum.nc 2>&1 | grep 'without libnetcdf'
echo a | installed/bin/sheaf combine sum --var a 2>&1 | grep 'without libcsv'
