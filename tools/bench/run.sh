#!/usr/bin/env bash
# Runs vksort, CUB and PyTorch on the same inputs, one after another, and reports ratios and targets.
#
#   tools/bench/run.sh RESULTS [--filter REGEX] [--data DIR] [--max-keys N]
#
# RESULTS receives vksort.csv, sweep.csv, cub.csv, torch.csv and report.md. A program that fails does not stop
# the others, and makes the exit status 1. Settings, from the environment:
#   VKSORT         the binary (target/release/vksort)
#   PARTS          what to run ("vksort sweep cub torch")
#   CASE_SECONDS   time for each case (0.3)
#   SWEEP_SECONDS  time for each length of the sweep (0.05)
#   NVCC, PYTHON   the tools (nvcc, python3)
set -uo pipefail

if [ $# -eq 0 ] || [[ $1 == -* ]]; then
    sed -n '2,/^set /s/^# \?//p' "$0" >&2
    exit 2
fi
here=$(dirname "$0")
results=$1
shift
vksort=${VKSORT:-$here/../../target/release/vksort}
parts=${PARTS:-vksort sweep cub torch}
seconds=${CASE_SECONDS:-0.3}
python=${PYTHON:-python3}
status=0

mkdir -p "$results" || exit
work=$(mktemp -d) || exit
trap 'rm -rf "$work"' EXIT

wanted() { [[ " $parts " == *" $1 "* ]]; }

# Runs one part, if it is wanted, into its CSV file.
part() {
    local name=$1 start=$SECONDS
    shift
    wanted "$name" || return 0
    "$@" >"$results/$name.csv" || {
        echo "$name failed" >&2
        status=1
    }
    echo "$name took $((SECONDS - start)) s" >&2
}

# shellcheck disable=SC2317,SC2329  # called through `part`
cub() { wait "$compiler" && "$work/cub_baseline" "$work/inputs" "$seconds"; }

# The compiler needs no GPU time, so it works while vksort runs.
if wanted cub; then
    "${NVCC:-nvcc}" -O3 -std=c++17 -arch=native "$here/cub_baseline.cu" -o "$work/cub_baseline" &
    compiler=$!
fi
if wanted cub || wanted torch; then
    "$vksort" bench --export "$work/inputs" "$@" || status=1
fi
part vksort "$vksort" bench --csv --costs --seconds "$seconds" "$@"
part sweep "$vksort" bench --csv --sweep --seconds "${SWEEP_SECONDS:-0.05}"
part torch "$python" "$here/torch_baseline.py" "$work/inputs" "$seconds"
part cub cub
"$python" "$here/report.py" "$results" >"$results/report.md" || status=1
exit $status
