#!/usr/bin/env bash
# Usage: with_flang.sh BUILD
# Compiles the Fortran modules with flang, and runs their tests against the C library in BUILD.
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
sources=$tests/../host/fortran
build=$(realpath "$1")
flang=(flang-new-19 -mmlir -allow-assumed-rank -I"$sources")
mkdir -p "$build/flang" && cd "$build/flang"

cc -c -I"$tests/../include" -I"$build/include" -I/usr/lib/llvm-19/include/flang "$sources"/{glue,field_glue}.c
for file in "$sources"/sheaf_{c,handles,grids,solver}.f90 "$build/host/fortran/sheaf_along.F90" \
    "$sources"/{sheaf.F90,../../tests/fortran/mpi_f08.f90,sheaf_mpi.F90} "$tests/fortran/checks.f90"; do
    "${flang[@]}" -c "$file"
done
for test in test_fortran test_fields test_assumed_size; do
    "${flang[@]}" "$tests/fortran/$test.f90" {glue,field_glue,checks,sheaf}.o sheaf_{c,handles,grids,solver,along}.o \
        -L/usr/lib/llvm-19/lib -L"$build/lib" -lsheaf -Wl,-rpath,"$build/lib" -o $test
    ./$test
done
