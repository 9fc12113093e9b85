#!/bin/sh
# A project fetches Sheaf from a git repository, and builds it with Clang.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

copy_to_repository
build user built -DREPOSITORY="file://$work/repository" -DCMAKE_C_COMPILER=clang
runs_first built/first
if find built/_deps/sheaf-build -type f \( -path '*/bin/*' -o -name '*sheaf_mpi*.a' -o -name '*.mod' \) | grep .; then
    echo "a subproject should build only the library"
    exit 1
fi
