#!/bin/sh
# Usage: on_ranks.sh RANKS PROGRAM [ARG...]
# On this machine alone, and with more ranks than cores. MPI leaks, so leaks are not sought.
# SHEAF_MPI_KIND=mpich chooses MPICH's launcher instead of Open MPI's.
ranks=$1
shift
# Runs that start together would race to make the same folder.
TMPDIR=$(mktemp -d)
trap 'rm -rf "$TMPDIR"' EXIT
export TMPDIR ASAN_OPTIONS=detect_leaks=0 OMP_NUM_THREADS=1
if [ "${SHEAF_MPI_KIND-}" = mpich ]; then
    UCX_TLS=self,posix mpiexec.mpich -launcher fork -localhost 127.0.0.1 -n "$ranks" "$@"
else
    mpirun -n "$ranks" --oversubscribe --bind-to none --allow-run-as-root --mca pml ob1 \
        --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca oob_tcp_if_include lo \
        --mca mpi_yield_when_idle 1 "$@"
fi
