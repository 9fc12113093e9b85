#!/bin/sh
# Usage: installed.sh BUILD_FOLDER
# Installs that build, moves it, and uses it.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

cmake --install "$1" --prefix "$work/installed" >/dev/null
mv installed moved
check_prefix "$work/moved"
