#!/usr/bin/env bash
# Runs the rows of tools/matrix.sh, one for each core at a time. See docs/testing.md.
# Usage: tools/test.sh [--thorough] [ROW]...
set -euo pipefail
cd "$(dirname "$0")/.."

thorough=
if [[ ${1:-} == --thorough ]]; then
    thorough=1
    shift
fi
wanted=("$@")
started=()
left_out=()
logs=${CARGO_TARGET_DIR:-target}/test-logs

lavapipe=$(compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' | paste -sd:) || {
    echo "lavapipe is missing: run \`make setup\`" >&2
    exit 1
}

# ran_every_filter LOG COMMAND...: `cargo test` passes even if a filter matches nothing, as after a test was renamed.
ran_every_filter() {
    local log=$1 ran filter filters=()
    if [[ " $* " != *" cargo test "* ]]; then return; fi
    while (($#)) && [[ $1 != -- ]]; do shift; done
    while (($#)); do
        case $1 in
        --skip | --test-threads) shift ;;
        -*) ;;
        *) filters+=("$1") ;;
        esac
        shift
    done
    ran=$(sed -n '/ \.\.\. ignored/d; s/^test \(.*\) \.\.\. .*/\1/p' "$log")
    for filter in "${filters[@]:-}"; do
        if [[ -z $ran || $ran != *"$filter"* ]]; then
            echo "No test ran${filter:+ that matches $filter}." >>"$log"
            return 1
        fi
    done
}

run_row() {
    local name=$1 log=$logs/$1.log start=$SECONDS verdict=FAILED
    shift
    if env -u VK_DRIVER_FILES VK_ICD_FILENAMES="$lavapipe" LP_NATIVE_VECTOR_WIDTH=256 "$@" &>"$log" &&
        ran_every_filter "$log" "$@"; then
        verdict=ok
        touch "$logs/$name.passed"
    fi
    printf '%-18s %-6s %4d s\n' "$name" "$verdict" $((SECONDS - start))
}

is_wanted() {
    ((${#wanted[@]} == 0)) || [[ " ${wanted[*]} " == *" $1 "* ]]
}

# row NAME [VARIABLE=VALUE]... COMMAND...: on lavapipe at 8 lanes, unless the variables say otherwise.
row() {
    if ! is_wanted "$1"; then return; fi
    while (($(jobs -pr | wc -l) >= $(nproc))); do wait -n || true; done
    started+=("$1")
    run_row "$@" &
}

not_run() {
    if is_wanted "$1"; then left_out+=("NOT RUN: $1: $2"); fi
}

rm -rf "$logs"
mkdir -p "$logs"
cargo test --locked --no-run
# Background jobs ignore an interrupt, so pass it on to the whole process group.
trap 'trap - INT; kill -TERM 0' INT
# shellcheck source=tools/matrix.sh
source tools/matrix.sh
wait

if ((${#left_out[@]})); then printf '%s\n' "${left_out[@]}" >&2; fi
failed=()
for name in "${started[@]}"; do
    if [[ -e $logs/$name.passed ]]; then continue; fi
    failed+=("$name")
    printf '\n== %s\n' "$logs/$name.log" >&2
    tail -n 200 "$logs/$name.log" >&2
done
if ((${#failed[@]})); then
    echo "FAILED. To run these rows again: tools/test.sh ${thorough:+--thorough }${failed[*]}" >&2
    exit 1
elif ((${#started[@]} < ${#wanted[@]})); then
    echo "Of the rows ${wanted[*]}, only these are in tools/matrix.sh: ${started[*]}" >&2
    exit 2
fi
echo "All ${#started[@]} rows passed in $SECONDS s."
