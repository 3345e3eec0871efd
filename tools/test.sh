#!/usr/bin/env bash
# Runs the rows of tools/matrix.sh, one for each core at a time. See docs/testing.md.
# Usage: tools/test.sh [--all | --thorough] [ROW]...
set -euo pipefail
cd "$(dirname "$0")/.."

depth=quick
if [[ ${1:-} == --all || ${1:-} == --thorough ]]; then
    depth=${1#--}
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

# Fills `programs` with the test program of each target. Rows run these directly, so that none waits for Cargo's lock.
build_tests() {
    local name path built
    built=$(cargo test --locked --no-run --message-format json-render-diagnostics)
    while read -r name path; do programs[$name]=$path; done < <(sed -nE \
        -e 's/.*"kind":\["test"\].*"name":"([^"]+)".*"executable":"([^"]+)".*/\1 \2/p' \
        -e 's/.*"kind":\["(lib|bin)"\].*"test":true\},"features".*"executable":"([^"]+)".*/\1 \2/p' <<<"$built")
}

# Splits a row of the matrix into `name`, `program`, `settings`, `filters` and `quick_filters`, and calls `$visit`.
row() {
    local name=$1 program=${programs[$2]:?$2 is no test target} settings=() filters=() quick_filters=() is_quick=
    shift 2
    while (($#)) && [[ $1 != -- && $1 != --quick ]]; do settings+=("$1") && shift; done
    if [[ ${1:-} == -- ]]; then shift; fi
    while (($#)) && [[ $1 != --quick ]]; do filters+=("$1") && shift; done
    if (($#)); then is_quick=1 quick_filters=("${@:2}"); fi
    "$visit"
}

start_tests() {
    local driver
    if [[ $depth == quick && ${#quick_filters[@]} != 0 ]]; then filters=("${quick_filters[@]}"); fi
    driver=$(printf '%s\n' "${settings[@]}" | sed -n 's/^VK_ICD_FILENAMES=//p')
    if [[ -n $driver && ! -f $driver && -z ${VKSORT_TEST_EVERY_ROW:-} ]]; then
        if is_wanted; then left_out+=("$name"); fi
    else
        start "${settings[@]}" "$program" "${filters[@]}"
    fi
}

# command_row NAME [--quick] COMMAND...
command_row() {
    local name=$1 is_quick=
    shift
    if [[ $1 == --quick ]]; then is_quick=1 && shift; fi
    if [[ $visit == start_tests ]]; then start "$@"; fi
}

is_wanted() {
    if ((${#wanted[@]})); then [[ " ${wanted[*]} " == *" $name "* ]]; else [[ $depth != quick || -n $is_quick ]]; fi
}

start() {
    if ! is_wanted; then return; fi
    while (($(jobs -pr | wc -l) >= $(nproc))); do wait -n || true; done
    started+=("$name")
    run "$@" &
}

# run [VARIABLE=VALUE]... COMMAND...: on lavapipe at 8 lanes, unless the variables say otherwise.
run() {
    local verdict=FAILED TIMEFORMAT='%0R %0U %0S' times elapsed user system
    if times=$({ time env -u VK_DRIVER_FILES VK_ICD_FILENAMES="$lavapipe" LP_NATIVE_VECTOR_WIDTH=256 "$@" \
        &>"$logs/$name.log"; } 2>&1); then
        verdict=ok
        touch "$logs/$name.passed"
    fi
    read -r elapsed user system <<<"${times##*$'\n'}"
    printf '%-22s %-6s %4d s, %4d CPU s\n' "$name" "$verdict" "$elapsed" $((user + system))
}

rm -rf "$logs"
mkdir -p "$logs"
declare -A programs
build_tests
# shellcheck source=tools/matrix-cover.sh
source tools/matrix-cover.sh
# Background jobs ignore an interrupt, so pass it on to the whole process group.
trap 'trap - INT; kill -TERM 0' INT
visit=start_tests
# shellcheck source=tools/matrix.sh
source tools/matrix.sh
wait

if ((${#left_out[@]})); then
    echo "NOT RUN: ${left_out[*]}. Install Chromium or Chrome, which bring SwiftShader, then run \`make setup\`." >&2
fi
failed=()
for name in "${started[@]}"; do
    if [[ -e $logs/$name.passed ]]; then continue; fi
    failed+=("$name")
    printf '\n== %s\n' "$logs/$name.log" >&2
    tail -n 200 "$logs/$name.log" >&2
done
if ((${#failed[@]})); then
    [[ $depth == quick ]] || failed=("--$depth" "${failed[@]}")
    echo "FAILED. To run these rows again: tools/test.sh ${failed[*]}" >&2
    exit 1
elif ((${#started[@]} < ${#wanted[@]})); then
    echo "Of the rows ${wanted[*]}, only these ran: ${started[*]}" >&2
    exit 2
fi
echo "All ${#started[@]} rows passed in $SECONDS s."
