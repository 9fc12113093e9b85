#!/usr/bin/env bash
# Usage: under_each_algorithm.sh RANKS PROGRAM
# Runs it under every algorithm that MPI can be told to use for an allreduce, blocking or not.
set -euo pipefail
run() {
    echo "${*:3}"
    env "${@:3}" "$(dirname "$0")/on_ranks.sh" "$1" "$2" >/dev/null
}

if [[ ${SHEAF_MPI_KIND-} != mpich ]]; then
    for algorithm in 1 2 3 4 5 6; do
        run "$@" OMPI_MCA_coll_tuned_use_dynamic_rules=1 OMPI_MCA_coll_tuned_allreduce_algorithm=$algorithm \
            OMPI_MCA_coll_libnbc_iallreduce_algorithm=$((1 + algorithm % 4))
    done
    exit
fi

# Each pair is a blocking algorithm, and a nonblocking one. Where one cannot apply, MPICH falls back.
for pair in nb:sched_naive smp:sched_smp recursive_doubling:sched_recursive_doubling \
    reduce_scatter_allgather:sched_reduce_scatter_allgather nb:tsp_recexch_single_buffer \
    nb:tsp_recexch_multiple_buffer nb:tsp_tree nb:tsp_ring nb:tsp_recexch_reduce_scatter_recexch_allgatherv; do
    run "$@" MPIR_CVAR_DEVICE_COLLECTIVES=none MPIR_CVAR_IALLREDUCE_{RECEXCH,TREE}_KVAL=4 \
        MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM="${pair%:*}" MPIR_CVAR_IALLREDUCE_INTRA_ALGORITHM="${pair#*:}"
done
