# shellcheck shell=bash
# What `make test` runs, the longest rows first. Sourced by test.sh.

sorts=(cargo test --locked --test sorts --)
small=VKSORT_TEST_TUNING=family=7
minimum_limits=max_invocations=128,shared_bytes=16384
swiftshader=$PWD/.deps/swiftshader/vk_swiftshader_icd.json

# device NAME SUBGROUP_PATH TESTS [VARIABLE=VALUE]...: those tests of tests/sorts/cover.rs, or all of them.
device() {
    local name=$1 path=$2 filters=("cover::$3" cover::bare_chunks)
    shift 3
    if [[ -n ${thorough:-} ]]; then filters=(cover:: known_ branches::); fi
    row "$name" "$small" VKSORT_TEST_EXPECT="$path" "$@" "${sorts[@]}" "${filters[@]}"
}

row sorts "$small" VKSORT_TEST_EXPECT=native:8 "${sorts[@]}" --skip options:: --skip cover:: --skip untuned_ \
    --skip branches:: --skip loop_budget:: --skip policies::
# The device rows hold every pair of options. All combinations take a third as long as all other rows together.
if [[ -n ${thorough:-} ]]; then
    row options "$small" VKSORT_TEST_EXPECT=native:8 "${sorts[@]}" options::every_combination
else
    not_run options "CI runs it with \`tools/test.sh --thorough options\`"
fi
row branches "$small" VKSORT_TEST_EXPECT=native:8 "${sorts[@]}" branches:: loop_budget:: policies::

# The numbers of the families are those of `Family` in src/policy/families.rs.
device nvidia shared:32 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=1,emulated_lanes=32
device amd shared:64 few_pipelines_for_keys VKSORT_TEST_TUNING=family=2,emulated_lanes=64
device intel native:8 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=3
device apple shared:32 few_pipelines_for_keys VKSORT_TEST_TUNING=family=4,emulated_lanes=32
device mobile shared:128 few_pipelines_for_pairs VKSORT_TEST_TUNING=family=5,emulated_lanes=128
device cpu native:8 few_pipelines_for_pairs VKSORT_TEST_TUNING=
device minimum-limits native:8 few_pipelines_for_keys "VKSORT_TEST_TUNING=family=0,$minimum_limits"
# Ubuntu has no package that holds SwiftShader.
if [[ -f $swiftshader || -n ${VKSORT_TEST_EVERY_ROW:-} ]]; then
    # Some control flow makes its compiler take all memory. That should fail the row, not the machine.
    device swiftshader native:4 key32_value32:: VK_ICD_FILENAMES="$swiftshader" prlimit --as=$((12 << 30))
else
    not_run swiftshader "install Chromium or Chrome, which bring it, then run \`make setup\`"
fi
device gpu-assisted native:8 few_pipelines_for_keys VKSORT_TEST_LAYER=gpu-assisted
device 4-lanes native:4 key64:: LP_NATIVE_VECTOR_WIDTH=128
device 16-lanes native:16 key64_value32:: LP_NATIVE_VECTOR_WIDTH=512
device 64-lanes shared:64 key32_value64:: "$small,emulated_lanes=64"
device 128-lanes shared:128 record:: "$small,emulated_lanes=128"
device no-subgroups shared:8 key64_value64:: VKSORT_TEST_SUBGROUPS=shared
device 32-lanes shared:32 key16:: "$small,emulated_lanes=32"
# At this width lavapipe reports 32 lanes and runs 16.
device misreported shared key32:: LP_NATIVE_VECTOR_WIDTH=1024
device one-thread native:8 key32_value32:: LP_NUM_THREADS=1
device vulkan-1.1 native:8 key16_value32:: VKSORT_TEST_FEATURES=none "$small,$minimum_limits"

# The loop below runs them natively at 8 lanes.
primitives=(cargo test --locked --test primitives)
for lanes in 4 16; do
    row "primitives-$lanes" VKSORT_TEST_EXPECT="native:$lanes" LP_NATIVE_VECTOR_WIDTH=$((32 * lanes)) "${primitives[@]}"
done
for lanes in 4 8 16 32 64 128; do
    row "primitives-shared-$lanes" VKSORT_TEST_EXPECT="shared:$lanes" \
        VKSORT_TEST_TUNING="emulated_lanes=$lanes" "${primitives[@]}"
done

# The loop below runs them natively at 8 lanes too.
steps=(cargo test --locked --test steps -- --skip recording::)
few_steps=("${steps[@]}" every_kind_of_count searched unsorted out_of_range sum::around sum::at_every)
row steps-small-device VKSORT_TEST_EXPECT=native:4 LP_NATIVE_VECTOR_WIDTH=128 VKSORT_TEST_TUNING=$minimum_limits \
    "${steps[@]}"
row steps-128-lanes VKSORT_TEST_EXPECT=shared:128 VKSORT_TEST_TUNING=emulated_lanes=128 "${steps[@]}"
row steps-gpu-assisted VKSORT_TEST_LAYER=gpu-assisted "${few_steps[@]}"
if [[ -f $swiftshader || -n ${VKSORT_TEST_EVERY_ROW:-} ]]; then
    row steps-swiftshader VK_ICD_FILENAMES="$swiftshader" prlimit --as=$((12 << 30)) "${few_steps[@]}"
fi

row untuned "${sorts[@]}" scratch:: falcor::its_own_cases
row gpu-scratch VKSORT_TEST_TUNING=family=1,emulated_lanes=32 "${sorts[@]}" scratch::
row units cargo test --locked --no-fail-fast --lib --bins
row doc cargo test --locked --doc
for path in tests/*.rs tests/*/main.rs; do
    target=$(basename "${path%/main.rs}" .rs)
    if [[ $target != sorts ]]; then row "$target" cargo test --locked --test "$target"; fi
done
for check in examples capi; do
    row "$check" "tools/check-$check.sh"
done
