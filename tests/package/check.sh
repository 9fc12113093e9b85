#!/bin/sh
# Usage: check.sh BUILD_FOLDER
# Installs that build, moves it, and uses it through CMake, pkg-config, C++ and the command.
set -eu
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --prefix "$work/installed" >/dev/null
prefix=$work/moved
mv "$work/installed" "$prefix"
library=$(find "$prefix" -name libsheaf.so -o -name libsheaf.a)
folder=$(dirname "$library")

case $library in
*.so) nm --dynamic --defined-only "$library" ;;
*) nm --extern-only --defined-only "$library" ;;
esac | awk 'NF == 3 { print $3 }' >"$work/symbols"
grep -q '^sheaf_combine$' "$work/symbols"
if grep -v '^sheaf_' "$work/symbols"; then
    echo "those symbols should not be exported"
    exit 1
fi

cmake -S "$here" -B "$work/user" -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build "$work/user" >/dev/null
"$work/user/first" | grep '^sum 1, '

flags=$(PKG_CONFIG_PATH=$folder/pkgconfig pkg-config --cflags --libs sheaf)
for compiler in "cc -std=c11" "c++ -x c++"; do
    # shellcheck disable=SC2086 # both hold several words
    $compiler -Wall -Wextra -pedantic -Werror "$here/../../docs/examples/first.c" $flags -o "$work/first"
    LD_LIBRARY_PATH=$folder "$work/first" | grep '^sum 1, '
done

printf '1\n2\n' | "$prefix/bin/sheaf" combine sum --on cpu+opencl | grep '^sum.3$'
