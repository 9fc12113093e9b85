#!/bin/sh
# A project fetches Sheaf from a git repository, and builds it with Clang.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

git init --quiet --initial-branch=main repository
(cd "$checkout" && cp -r CMakeLists.txt bench cmake docs host include kernels tests "$work/repository")
git -C repository add .
git -C repository -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Copy
build user built -DREPOSITORY="file://$work/repository" -DCMAKE_C_COMPILER=clang
runs_first built/first
if find built/_deps/sheaf-build -type f \( -path '*/bin/*' -o -name '*sheaf_mpi*.a' -o -name '*.mod' \) | grep .; then
    echo "a subproject should build only the library"
    exit 1
fi
