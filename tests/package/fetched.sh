#!/bin/sh
# A project fetches Sheaf from a git repository, and builds it with Clang.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

copy_to_repository
kernels_are_optimised() {
    cmake -S user -B built -DREPOSITORY="file://$work/repository" -DCMAKE_C_COMPILER=clang -DSHEAF_CUDA=OFF \
        -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@" >/dev/null
    grep -q -- '-O3.*cpu/kernels.c' built/compile_commands.json
}
kernels_are_optimised
if grep -- '-O3.*user/first.c' built/compile_commands.json || kernels_are_optimised -DCMAKE_C_FLAGS=-O0; then
    echo "the user's own flags should stand"
    exit 1
fi
build user built
runs_first built/first
if find built/_deps/sheaf-build -type f \( -path '*/bin/*' -o -name '*sheaf_mpi*.a' -o -name '*.mod' \) | grep .; then
    echo "a subproject should build only the library"
    exit 1
fi
