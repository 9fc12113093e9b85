#!/bin/sh
# Usage: ./run [test | bench [SUITE...]]
# With no arguments it tests, times and tunes the first GPU through each back end that finds one. The
# most telling results come first, and whatever has not run after 570 seconds is left out.
set -eu
here=$(dirname "$(realpath "$0")")
export LD_LIBRARY_PATH="$here/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" SHEAF_TESTS_DIR="$here"
export CMOCKA_TEST_ABORT=1
deadline=$(($(date +%s) + 570))
failed="" left_out=""

# Containers often have NVIDIA's driver without the file that tells the loader about it.
if [ -z "${OCL_ICD_VENDORS-}" ] && [ -e /dev/nvidiactl ] && ! grep -qs nvidia /etc/OpenCL/vendors/*; then
    export OCL_ICD_VENDORS=libnvidia-opencl.so.1
fi
"$here/bin/sheaf" devices
back_ends=$("$here/bin/sheaf" devices 2>/dev/null | sed -n 's/^\(cuda\|opencl\):0.*/\1/p' | sort)

# step SECONDS PROGRAM [ARG...]
step() {
    seconds=$((deadline - $(date +%s)))
    [ "$seconds" -lt "$1" ] || seconds=$1
    shift
    if [ "$seconds" -le 0 ]; then
        left_out="$left_out, $*"
        return
    fi
    echo "== $*"
    program=$1
    shift
    timeout "$seconds" "$here/bin/$program" "$@" || failed="$failed, $program $*"
}

tests() {
    for name in "$@"; do
        for back_end in $back_ends; do
            step 90 "test_$name" "$back_end"
        done
    done
}

first_tests() {
    tests each_kernel
    case $back_ends in cuda*)
        step 30 test_cuda cuda
        step 30 example_cuda_heat
        ;;
    esac
}

other_tests() { tests cases kernels moments quantiles missing types views axes grids keys groups selection counting custom guest; }

case ${1-all} in
all)
    first_tests
    step 150 sheaf_bench gpu
    tests resident device_cells
    step 90 sheaf_bench gpu-fields --benchmark_repetitions=3
    step 180 sheaf_bench sweep --benchmark_repetitions=3
    other_tests
    ;;
test)
    first_tests
    tests resident device_cells
    other_tests
    ;;
bench)
    shift
    exec "$here/bin/sheaf_bench" "$@"
    ;;
*)
    echo "Usage: ./run [test | bench [SUITE...]]" >&2
    exit 2
    ;;
esac
[ -z "$left_out" ] || echo "There was no time for:${left_out#,}" >&2
if [ -n "$failed" ]; then
    echo "Failed, or ran out of time:${failed#,}" >&2
    exit 1
fi
