#!/bin/sh
# Usage: under_oclgrind.sh PROGRAM CONTEXT SOURCE
# Runs the source's tests on the least device that OpenCL allows. Oclgrind exits 0 whatever it finds,
# so a test passes only if its log is empty. Each has a process of its own, because Oclgrind keeps the
# shadow of a freed buffer for the next.
set -eu
log=$(mktemp)
trap 'head -n 100 "$log"; rm -f "$log"' EXIT
names=$(grep -oP '\bTEST\(\K\w+' "$3")
for name in $names; do
    oclgrind --data-races --uninitialized --check-api --local-mem-size 32768 --log "$log" "$1" "$2" "$name"
    test ! -s "$log"
done
