#!/bin/sh
# Usage: same_on_any_ranks.sh PROGRAM PATTERN RANKS...
# On one rank it must print a line that has the pattern, and on the others just the same.
set -eu
on_ranks=$(dirname "$0")/on_ranks.sh
program=$1
alone=$("$on_ranks" 1 "$program")
echo "$alone" | grep "$2"
shift 2
for ranks in "$@"; do
    shared=$("$on_ranks" "$ranks" "$program")
    if [ "$shared" != "$alone" ]; then
        printf 'On %s ranks it printed\n%s\n' "$ranks" "$shared"
        exit 1
    fi
done
