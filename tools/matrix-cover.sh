# shellcheck shell=bash disable=SC2034,SC2154 # It shares its variables with `row` in test.sh.
# Fails if a test is in no row of the matrix, or if a row has a filter that matches no test. Sourced by test.sh.

listed() {
    "$@" --list --format terse | sed 's/: test$//' | sort
}

# runnable PROGRAM [FILTER]...: the tests that it would run.
runnable() {
    if [[ ${2:-} == --ignored ]]; then listed "$@"; else comm -23 <(listed "$@") <(listed "$1" --ignored); fi
}

# due PROGRAM: all its tests but those that are left to a GPU. Only a run prints why a test is ignored.
due() {
    local ignored
    mapfile -t ignored < <(listed "$1" --ignored)
    runnable "$1"
    if ((${#ignored[@]})); then
        "$1" --exact "${ignored[@]}" | sed -nE '/ignored, needs a GPU$/d; s/^test (.*) \.\.\. ignored.*/\1/p'
    fi
}

# A test program passes even if a filter matches nothing, as after a test was renamed.
check_filters() {
    local tests
    tests=$(runnable "$program" "$@")
    while (($#)); do
        if [[ $1 == --skip ]]; then
            shift
        elif [[ $1 != --ignored && $tests != *"$1"* ]]; then
            gaps+=("The row $name runs no test that matches $1.")
        fi
        shift
    done
    if [[ -z $tests ]]; then gaps+=("The row $name runs no test."); fi
}

note_tests() {
    check_filters "${filters[@]}"
    if ((${#quick_filters[@]})); then check_filters "${quick_filters[@]}"; fi
    runnable "$program" "${filters[@]}" >>"$logs/${program##*/}.listed"
}

gaps=()
visit=note_tests
# shellcheck source=tools/matrix.sh
source tools/matrix.sh
for name in "${!programs[@]}"; do
    in_rows=$logs/${programs[$name]##*/}.listed
    touch "$in_rows"
    while read -r test; do
        gaps+=("No row runs the test $test of $name.")
    done < <(due "${programs[$name]}" | grep -vxFf "$in_rows")
    rm "$in_rows"
done
if ((${#gaps[@]})); then
    printf '%s\n' "${gaps[@]}" "FAILED. Mend tools/matrix.sh." >&2
    exit 1
fi
