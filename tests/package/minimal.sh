#!/bin/sh
# Usage: minimal.sh BUILD_FOLDER
# Builds a static library with no OpenCL and no tests, and checks its package.
set -eu
here=$(dirname "$(realpath "$0")")
cmake -S "$here/../.." -B "$1" -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF -DSHEAF_OPENCL=OFF \
    -DCMAKE_BUILD_TYPE=Debug >/dev/null
cmake --build "$1" --parallel 2 >/dev/null
"$here/check.sh" "$1"
"$1/bin/sheaf" combine sum --on opencl 2>&1 | grep SHEAF_OPENCL=OFF
