# shellcheck shell=sh
# Sourced by the package tests. It starts them in a new folder, with a copy of a user's project.
set -eu
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/docs/examples" "$work/user"
cp "$checkout/tests/package/CMakeLists.txt" "$work/user"
cd "$work"

# build SOURCE FOLDER [OPTION...]
build() {
    source=$1 folder=$2
    shift 2
    cmake -S "$source" -B "$folder" "$@" >/dev/null
    cmake --build "$folder" --parallel 2 >/dev/null
}

runs_first() { "$1" | grep '^sum 1, quartiles'; }
runs_ocean() { "$checkout/tests/on_ranks.sh" 2 "$1" | grep '^step 5: mean'; }

check_symbols() {
    case $1 in
    *.so)
        readelf --dynamic "$1" | grep "SONAME.*$(basename "$1").1]"
        if readelf --dynamic "$1" | grep -i 'NEEDED.*\(opencl\|cuda\|nvrtc\|netcdf\|csv\|stdc++\)'; then
            echo "drivers are opened at run time, and only the command links the others"
            exit 1
        fi
        pattern='^\(sheaf_.*@@\)\?SHEAF_1\(\.1\)\?$'
        nm --dynamic --defined-only "$1" >symbols
        ;;
    *)
        pattern='^sheaf_'
        nm --extern-only --defined-only "$1" >symbols
        ;;
    esac
    grep -q ' sheaf_' symbols
    if awk 'NF == 3 { print $3 }' symbols | grep -v "$pattern"; then
        echo "those symbols should not be exported"
        exit 1
    fi
}

# Uses all that is installed under a prefix: through pkg-config, CMake and the command.
# shellcheck disable=SC2046,SC2086 # compilers and flags are several words
check_prefix() {
    libraries=$(dirname "$(find "$1" -name pkgconfig)")
    export PKG_CONFIG_PATH="$libraries/pkgconfig"
    rpath=-Wl,-rpath,$libraries
    components='' languages=''
    find "$libraries" -regex '.*/libsheaf\(_mpi\)?\.\(so\|a\)' | while read -r library; do
        check_symbols "$library"
    done
    for compiler in "cc -std=c99" "c++ -x c++"; do
        $compiler -Wall -Wextra -pedantic -Werror user/first.c $(pkg-config --cflags --libs sheaf) "$rpath"
        runs_first ./a.out
        for header in "$1"/include/sheaf/*.h; do
            $compiler -fsyntax-only -Wall -pedantic -Werror -DOMPI_SKIP_MPICXX -I"$1/include" \
                $(pkg-config --silence-errors --cflags sheaf-mpi) "$header"
        done
    done
    if pkg-config --exists sheaf-mpi; then
        cc user/ocean_mpi.c $(pkg-config --cflags --libs sheaf-mpi) -lm "$rpath"
        runs_ocean ./a.out
        components=mpi
    fi
    if pkg-config --exists sheaf-fortran-mpi; then
        mpifort user/ocean_fortran.f90 $(pkg-config --cflags --libs sheaf-fortran-mpi) "$rpath"
        runs_ocean ./a.out
        gfortran -fsyntax-only "$1"/share/sheaf/fortran/sheaf_c.f90 \
            "$1"/share/sheaf/fortran/sheaf_handles.f90 "$1"/share/sheaf/fortran/sheaf_grids.f90 \
            "$1"/share/sheaf/fortran/sheaf_solver.f90 "$1"/share/sheaf/fortran/sheaf_along.F90 \
            "$1"/share/sheaf/fortran/sheaf.F90
        components="mpi;fortran_mpi" languages=Fortran
    fi
    build user built -DCMAKE_PREFIX_PATH="$1" -DCOMPONENTS="$components" -DMORE_LANGUAGES=$languages
    runs_first built/first
    for program in built/ocean_*; do
        [ ! -e "$program" ] || runs_ocean "$program"
    done
    test -s "$(echo "$1"/share/man/man1/sheaf.1*)"
    printf '1\n2\n' | "$1/bin/sheaf" combine sum --on cpu+opencl+cuda | grep '^sum.3$'
}

# A git repository of the working tree, whether or not that is committed.
copy_to_repository() {
    git init --quiet --initial-branch=main repository
    (cd "$checkout" && cp -r CMakeLists.txt README.md pyproject.toml bench cmake docs host include kernels tests "$work/repository")
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Copy
}
