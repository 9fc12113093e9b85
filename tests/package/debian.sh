#!/bin/sh
# Usage: debian.sh BUILD_FOLDER
# Makes a Debian package of that build, unpacks it, and uses it.
# shellcheck source=tests/package/common.sh
. "$(dirname "$0")/common.sh"

command -v dpkg-deb || exit 77
cpack --config "$1/CPackConfig.cmake" -B "$work" >/dev/null
dpkg-deb --field sheaf_*.deb Depends | grep libc6
dpkg-deb --extract sheaf_*.deb unpacked
check_prefix "$work/unpacked/usr"
