#!/bin/sh
# Runs two builds of cloth.c in turns, scene by scene, and prints both with their ratio.
# Usage: compare_cloth.sh OLD_PROGRAM NEW_PROGRAM [word]
set -eu

printf '%-16s %30s %20s %20s\n' '' 'ms a frame' 'greatest strain, %' 'mean strain, %'
printf '%-16s %10s %10s %8s %10s %9s %10s %9s\n' scene 1.0 now ratio 1.0 now 1.0 now
for scene in $("$2" --list | grep -F -- "${3:-}"); do
    old=$("$1" "$scene")
    new=$("$2" "$scene")
    printf '%s\n' "$old" '=' "$new" | awk -v scene="$scene" '
        BEGIN { n = 0 }
        $0 == "=" { n = 1 }
        $1 == scene { ms[n] = $4; top[n] = $6; mean[n] = $7 }
        $1 == "#" && $3 != "stages" { $1 = $2 = ""; notes = notes (n ? "  now" : "  1.0") $0 "\n" }
        END {
            printf "%-16s %10.3f %10.3f %8.2f %10.2f %9.2f %10.4f %9.4f\n%s", scene, ms[0], ms[1],
                ms[0] / ms[1], top[0], top[1], mean[0], mean[1], notes
        }'
done
