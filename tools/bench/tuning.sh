#!/usr/bin/env bash
# Tunes from other families' rows, and compares each profile with NVIDIA's row on the benchmark's own cases.
#
#   tools/bench/tuning.sh RESULTS [START]...
#
# A START is a value for --tune that names a family. The default is family=0 and family=2, in about six minutes.
# RESULTS receives each one's profile, log and times. The exit status is 1 if a profile is over 5% slower than the row
# on the application keys.
# Settings, from the environment:
#   VKSORT         the binary (target/release/vksort)
#   TUNE_OPTIONS   more options for `vksort tune`
#   BENCH_OPTIONS  more options for `vksort bench`
#   REFERENCE      the row to compare with (family=1)
set -euo pipefail

if [ $# -eq 0 ] || [[ $1 == -* ]]; then
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
fi
results=$1
shift
if [ $# -eq 0 ]; then set -- family=0 family=2; fi
vksort=${VKSORT:-$(dirname "$0")/../../target/release/vksort}
read -ra tune_options <<<"${TUNE_OPTIONS:-}"
read -ra bench_options <<<"${BENCH_OPTIONS:-}"
cases='^(app_|chunks_u32(_u32)?/\d+/(16|128|1024)$|segments_uniform_u32_u32/)'
mkdir -p "$results"

# Each case has three rows: the reference, the start and the profile.
summarize() {
    awk -F, -v start="$1" '
        /^#/ || $1 == "case" { next }
        { group = $1; sub(/_.*/, "", group); turn = rows++ % 3 }
        turn == 0 { reference = $4; cases[group]++ }
        turn == 1 { before[group] += log($4 / reference) }
        turn == 2 { after[group] += log($4 / reference) }
        END {
            for (group in cases)
                printf "from %s, %2d %-8s cases: %.3f of the reference time before, %.3f after\n", start, cases[group],
                    group, exp(before[group] / cases[group]), exp(after[group] / cases[group])
            exit !(cases["app"] && exp(after["app"] / cases["app"]) <= 1.05)
        }'
}

status=0
for start in "$@"; do
    stem=$results/${start//[^a-z0-9_]/-}
    "$vksort" tune --tune "$start" -o "$stem.profile" "${tune_options[@]}" 2>&1 | tee "$stem.log"
    "$vksort" bench --csv --seconds 0.2 --filter "$cases" "${bench_options[@]}" --profile "$stem.profile" \
        --tune "${REFERENCE:-family=1}" --tune "$start" --tune default >"$stem.csv"
    summarize "$start" <"$stem.csv" | tee "$stem.txt" || status=1
done
exit "$status"
