#!/bin/sh
# Usage: no_spills.sh PTXAS ARCHITECTURE FOLDER
# Assembles every kernel in the folder's PTX, lists its registers, and fails if any are spilled.
set -eu
for ptx in "$3"/*.ptx; do
    echo "File $(basename "$ptx")"
    "$1" -v -arch="$2" -o /dev/null "$ptx" 2>&1 || echo "Failed"
done | awk '
    /^File/ { file = $2 }
    /^Failed|error/ { print; bad++ }
    /Compiling entry/ { name = $7; kernels++ }
    /spill stores/ { spilled = $5 + $9; bad += spilled > 0 }
    /Used/ { print file, name, $5, "registers,", spilled, "bytes spilled" }
    END { exit bad > 0 || kernels == 0 }'
