#!/bin/sh
# Usage: ./run [test | bench [SUITE...]]
# Tests and times the first GPU, or else the first OpenCL device. With no arguments it does both.
set -eu
here=$(dirname "$(realpath "$0")")
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" SHEAF_TESTS_DIR="$here"

# Containers often have NVIDIA's driver without the file that tells the loader about it.
if [ -z "${OCL_ICD_VENDORS-}" ] && [ -e /dev/nvidiactl ] && ! grep -qs nvidia /etc/OpenCL/vendors/*; then
    export OCL_ICD_VENDORS=libnvidia-opencl.so.1
fi
"$here/bin/sheaf" devices

failed=""
if [ "${1-test}" = test ]; then
    for name in each_kernel cases kernels moments quantiles views custom keys groups selection guest resident; do
        "$here/bin/test_$name" opencl || failed="$failed $name"
    done
    for name in offload saved; do
        "$here/bin/test_$name" cpu || failed="$failed $name"
    done
fi
if [ $# -eq 0 ]; then
    "$here/bin/sheaf_bench" device || failed="$failed benchmark"
elif [ "$1" = bench ]; then
    shift
    "$here/bin/sheaf_bench" "$@"
elif [ "$1" != test ]; then
    echo "Usage: ./run [test | bench [SUITE...]]" >&2
    exit 2
fi
if [ -n "$failed" ]; then
    echo "Failed:$failed" >&2
    exit 1
fi
