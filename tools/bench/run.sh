#!/usr/bin/env bash
# Runs vksort, CUB and PyTorch on the same inputs, one after another, and reports ratios and targets.
#
#   tools/bench/run.sh RESULTS [--filter REGEX] [--data DIR] [--max-keys N]
#
# RESULTS receives report.md, and a CSV file for each part. A part that fails does not stop the others, and makes the
# exit status 1. The options reach the first five parts:
#   vksort         the usual cases, on the graphics queue, with each pipeline's registers
#   before         the same cases by an earlier binary, if VKSORT_BEFORE names one
#   compute        the whole buffers among them, on a compute queue
#   cub, torch     the peers
#   sweep, counts  the sweeps over the length of runs and the count of a whole buffer
#   shapes         batches, and shapes chosen when recording beside exact ones
#   patterns       every kind of sort on patterns of keys, beside random keys
#   wgpu           a few sorts through wgpu, beside lampshade, with the driver's cache off
#   compile        compile times, with the driver's cache off; with VKSORT_BEFORE, that binary's too
# Settings, from the environment:
#   VKSORT         the binary (target/release/vksort)
#   VKSORT_BEFORE  a binary to compare with (none)
#   WGPU_BENCH     the binary of tools/wgpu-bench (target/release/vksort-wgpu-bench)
#   PARTS          what to run (all of them)
#   CASE_SECONDS   time for each case (0.3)
#   SWEEP_SECONDS  time for each step of the sweeps (0.05)
#   PATTERNS       quick or all (all)
#   CUB_BASELINE   cub_baseline.cu, already built (compiled here)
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
before=${VKSORT_BEFORE:-}
parts=${PARTS:-vksort before compute cub torch sweep counts shapes patterns wgpu compile}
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
cub() { wait && "${CUB_BASELINE:-$work/cub_baseline}" "$work/inputs" "$seconds"; }

# Each filter has a process of its own, so that it finds nothing compiled.
# shellcheck disable=SC2317,SC2329  # called through `part`
compile_times() {
    for filter in '^sort_u32_u32/16777216/' '^chunks_u32_u32/.*/1024$' '^chunks_u32/.*/(32|1024)$'; do
        __GL_SHADER_DISK_CACHE=0 MESA_SHADER_CACHE_DISABLE=true \
            "$1" bench --csv --costs --seconds 0 --filter "$filter" || return
    done
}

if wanted cub || wanted torch; then
    "$vksort" bench --export "$work/inputs" "$@" && cp "$work/inputs/cases.txt" "$results" || status=1
fi
# The compiler needs no GPU time, so it works while vksort runs.
if wanted cub && [ -z "${CUB_BASELINE:-}" ]; then
    flags=(-O3 -std=c++17 -arch=native)
    grep -qE ' (chunks|blocks|segments) ' "$work/inputs/cases.txt" || flags+=(-DWHOLE_BUFFERS_ONLY)
    "${NVCC:-nvcc}" "${flags[@]}" "$here/cub_baseline.cu" -o "$work/cub_baseline" &
fi
part vksort "$vksort" bench --csv --costs --compile-ahead --registers --seconds "$seconds" "$@"
[ -z "$before" ] || part before "$before" bench --csv --seconds "$seconds" "$@"
part compute "$vksort" bench --csv --compute-queue --seconds "$seconds" \
    --filter '^(app|sort|awkward|gpu_count|host_count)_' "$@"
part sweep "$vksort" bench --csv --sweep --seconds "${SWEEP_SECONDS:-0.05}"
part counts "$vksort" bench --csv --sweep-counts --seconds "${SWEEP_SECONDS:-0.05}"
part shapes "$vksort" bench --csv --shapes --costs --compile-ahead --seconds "${SWEEP_SECONDS:-0.05}"
part patterns "$vksort" bench --csv --patterns "${PATTERNS:-all}" --seconds 0.001
part wgpu env __GL_SHADER_DISK_CACHE=0 MESA_SHADER_CACHE_DISABLE=true \
    "${WGPU_BENCH:-$here/../../target/release/vksort-wgpu-bench}" --seconds "$seconds"
part compile compile_times "$vksort"
if [ -n "$before" ] && wanted compile; then
    parts+=" compile_before"
    part compile_before compile_times "$before"
fi
part torch "$python" "$here/torch_baseline.py" "$work/inputs" "$seconds"
part cub cub
"$python" "$here/report.py" "$results" >"$results/report.md" || status=1
exit $status
