#!/bin/sh
# Runs a test on the least device that OpenCL allows. Oclgrind exits 0 whatever it finds, so the
# test passes only if its log is empty.
set -eu
log=$(mktemp)
trap 'cat "$log"; rm -f "$log"' EXIT
oclgrind --data-races --uninitialized --check-api --local-mem-size 32768 --log "$log" "$@"
test ! -s "$log"
