# shellcheck shell=bash disable=SC2154 # test.sh sets `depth` and `visit`.
# The rows of the tests, the longest first. Sourced by test.sh.
#
#     row NAME TARGET [VARIABLE=VALUE]... [-- FILTER...] [--quick [FILTER]...]
#     command_row NAME [--quick] COMMAND...
#
# `make test-all` runs every row. `make test` runs those with --quick, and of them only the tests that it names, if any.
# Time goes to compiling pipelines, so a quick row should keep to few kinds of element and few tunings.

# The numbers of the families are those of `Family` in src/policy/families.rs.
tiny=VKSORT_TEST_TUNING=family=7
minimum_limits=max_invocations=128,shared_bytes=16384
# Some control flow makes its compiler take all memory. That should fail the row, not the machine.
swiftshader=(VK_ICD_FILENAMES="$PWD/.deps/swiftshader/vk_swiftshader_icd.json" prlimit --as=$((12 << 30)))

# device NAME SUBGROUP_PATH MODULE [VARIABLE=VALUE]... [--quick]: that module of tests/sorts/cover.rs.
device() {
    local name=$1 path=$2 module=cover::$3:: quick=()
    local filters=("$module" cover::bare_chunks)
    shift 3
    if [[ $depth == thorough ]]; then filters=(cover:: known_ branches::); fi
    if [[ ${*: -1} == --quick ]]; then
        quick=(--quick "${module}whole_buffer")
        set -- "${@:1:$#-1}"
    fi
    row "$name" sorts "$tiny" VKSORT_TEST_EXPECT="$path" "$@" -- "${filters[@]}" "${quick[@]}"
}

# Each random sort may need pipelines of its own.
if [[ $depth == quick ]]; then few_cases=(VKSORT_TEST_CASES="${VKSORT_TEST_CASES:-3}"); fi
row sorts sorts "$tiny" VKSORT_TEST_EXPECT=native:8 "${few_cases[@]}" \
    -- --skip cover:: --skip untuned_ --skip branches:: --skip loop_budget:: --skip policies:: \
    --quick lengths::pairs distributions::pairs rows::pairs whole_buffer::pairs known_answers:: known_faults:: \
    errors:: harness:: recording:: batch:: any_shape::one_prepare falcor::what_it_asserts random:: \
    half_keys::a_ whole::gpu_count --skip short_lengths --skip every_algorithm --skip more_workgroups --skip nothing_to
row branches sorts "$tiny" VKSORT_TEST_EXPECT=native:8 -- branches:: loop_budget:: policies:: \
    --quick branches:: --skip counts:: --skip split:: --skip finish:: --skip unordered_atomics --skip indices_
# It alone takes several minutes, so it runs only under --thorough.
if [[ $depth == thorough || $visit == note_tests ]]; then row long-loops sorts -- --ignored loop_budget::; fi
row cli cli --quick archives:: bad_input:: bench::csv completions:: headers:: keys::floats outputs:: probe:: \
    profiles:: replacing:: sort:: streams::a_ tune:: \
    --skip no_room --skip the_self_test --skip any_axis --skip top_k_of_segments --skip the_last_axis
row plumbing plumbing --quick --skip pieces:: --skip any_shape::

device nvidia shared:32 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=1,emulated_lanes=32 --quick
device amd shared:64 few_pipelines_for_keys VKSORT_TEST_TUNING=family=2,emulated_lanes=64
device intel native:8 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=3
device apple shared:32 few_pipelines_for_keys VKSORT_TEST_TUNING=family=4,emulated_lanes=32
device mobile shared:128 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=5,emulated_lanes=128
device cpu native:8 few_pipelines_for_pairs VKSORT_TEST_TUNING=
device minimum-limits native:8 few_pipelines_for_keys "VKSORT_TEST_TUNING=family=0,$minimum_limits"
device swiftshader native:4 key32_value32 "${swiftshader[@]}" --quick
device gpu-assisted native:8 few_pipelines_for_keys VKSORT_TEST_LAYER=gpu-assisted --quick
device 4-lanes native:4 key64 LP_NATIVE_VECTOR_WIDTH=128 --quick
device 16-lanes native:16 key64_value32 LP_NATIVE_VECTOR_WIDTH=512
device 64-lanes shared:64 key32_value64 "$tiny,emulated_lanes=64"
device 128-lanes shared:128 record "$tiny,emulated_lanes=128" --quick
device no-subgroups shared:8 key64_value64 VKSORT_TEST_SUBGROUPS=shared
device 32-lanes shared:32 key16 "$tiny,emulated_lanes=32"
# At this width lavapipe reports 32 lanes and runs 16.
device misreported shared key32 LP_NATIVE_VECTOR_WIDTH=1024 --quick
device one-thread native:8 key16_value64 LP_NUM_THREADS=1 --quick
device vulkan-1.1 native:8 key16_value32 VKSORT_TEST_FEATURES=none "$tiny,$minimum_limits" --quick

row validation validation --quick
row manual manual --quick
row faults faults --quick
row units lib --quick --skip scratch_grows
row cli-units bin --quick
command_row doc --quick cargo test --locked --doc
command_row examples --quick tools/check-examples.sh
command_row capi --quick tools/check-capi.sh
command_row crates tools/check-crates.sh

row primitives primitives VKSORT_TEST_EXPECT=native:8 --quick
for lanes in 4 16; do
    row "primitives-$lanes" primitives VKSORT_TEST_EXPECT="native:$lanes" LP_NATIVE_VECTOR_WIDTH=$((32 * lanes))
done
for lanes in 4 8 16 32 64 128; do
    row "primitives-shared-$lanes" primitives VKSORT_TEST_EXPECT="shared:$lanes" \
        VKSORT_TEST_TUNING="emulated_lanes=$lanes"
done

steps=(-- --skip recording::)
few_steps=("${steps[@]}" every_kind_of_count searched unsorted out_of_range halves sum::around sum::at_every)
row steps steps --quick
row steps-small-device steps VKSORT_TEST_EXPECT=native:4 LP_NATIVE_VECTOR_WIDTH=128 \
    VKSORT_TEST_TUNING=$minimum_limits "${steps[@]}"
row steps-128-lanes steps VKSORT_TEST_EXPECT=shared:128 VKSORT_TEST_TUNING=emulated_lanes=128 "${steps[@]}"
row steps-gpu-assisted steps VKSORT_TEST_LAYER=gpu-assisted "${few_steps[@]}"
row steps-swiftshader steps "${swiftshader[@]}" "${few_steps[@]}"

row untuned sorts -- scratch:: untuned_ falcor::its_own_cases --quick scratch::untuned_chunks
row gpu-scratch sorts VKSORT_TEST_TUNING=family=1,emulated_lanes=32 -- scratch::
row shaders shaders --quick --skip every_include
for program in valid_spirv shipped_spirv; do
    row "$program" "$program" --quick
done
