#!/usr/bin/env bash
# Builds the CLI, probes the device, sorts a file of random keys, and compares the result with sort(1)'s.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
count=1000000

vksort() {
    echo "\$ vksort $*"
    cargo run --locked --quiet --release -- "$@"
}

keys_of() {
    tail -c $((count * 4)) "$1" | od -An -v -w4 -tu4
}

cargo build --locked --release
vksort probe --self-test
{
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<u4', 'fortran_order': False, 'shape': ($count,), }"
    head -c $((count * 4)) /dev/urandom
} >"$work/keys.npy"
vksort sort "$work/keys.npy" -o "$work/sorted.npy" --validate
cmp <(keys_of "$work/keys.npy" | LC_ALL=C sort -n) <(keys_of "$work/sorted.npy")
echo "All $count keys are where sort(1) puts them."
