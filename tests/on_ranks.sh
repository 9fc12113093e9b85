#!/bin/sh
# Usage: on_ranks.sh RANKS PROGRAM [ARG...]
# Open MPI, on this machine alone and with more ranks than cores. It leaks, so leaks are not sought.
ranks=$1
shift
# Runs that start together would race to make the same folder.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1
mpirun -n "$ranks" --oversubscribe --bind-to none --allow-run-as-root --mca pml ob1 \
    --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo \
    --mca mpi_yield_when_idle 1 "$@"
