#!/bin/sh
# Usage: one_read.sh SHEAF
# Counts the bytes that the GPU shape loads from global memory for six statistics, under Oclgrind.
set -eu
values=16384
seq $values | sed 's/$/.1/' |
    oclgrind --inst-counts "$1" combine count,sum,min,max,mean,variance --on opencl:shape=gpu |
    awk -v input=$((8 * values)) '
        /load global/ { gsub(/[(,]/, ""); loaded += $5 }
        END {
            printf "%.2f times the input was loaded\n", loaded / input
            exit loaded < input || loaded > 1.5 * input
        }'
