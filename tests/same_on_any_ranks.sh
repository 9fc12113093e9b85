#!/bin/sh
# Usage: same_on_any_ranks.sh PROGRAM
set -eu
on_ranks=$(dirname "$0")/on_ranks.sh
alone=$("$on_ranks" 1 "$1")
echo "$alone" | grep 'step.*mean'
for ranks in 4 6; do
    shared=$("$on_ranks" $ranks "$1")
    if [ "$shared" != "$alone" ]; then
        printf 'On %s ranks it printed\n%s\n' $ranks "$shared"
        exit 1
    fi
done
