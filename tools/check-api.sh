#!/usr/bin/env bash
# Fails when the Rust API, the C header or the CLI's flags differ from their committed listings.
# With --renew, rewrites the listings instead.
set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

rust_api() {
    # Rustdoc's JSON is unstable. RUSTC_BOOTSTRAP is set for rustdoc alone, since dependencies rebuild when they see it.
    local rustdoc=$target/unstable-rustdoc
    install -D /dev/stdin "$rustdoc" <<<$'#!/bin/sh\nRUSTC_BOOTSTRAP=1 exec rustdoc "$@"'
    RUSTDOC=$rustdoc cargo rustdoc --locked --quiet --lib -- -Z unstable-options --output-format json
    sed -n '/^\[features\]/,/^$/s/^\([a-z-]*\) = .*/feature \1/p' Cargo.toml
    cargo run --locked --quiet --package vksort-listings -- rust "$target/doc/vksort.json"
}

c_header() {
    cargo run --locked --quiet --package vksort-listings -- c capi
}

# The usage, flags, defaults and allowed values of one command, without the prose.
flags_of() {
    "$target/debug/vksort" "$@" -h | grep -oE \
        '^Usage: .*|^ +(-[A-Za-z], )?--[a-z-]+( \[?<[^>]+>\]?)?|\[(default: [^] ]*|possible values: [^]]*)\]' |
        sed "s/^ */vksort${1:+ $1}: /"
}

cli_flags() {
    cargo build --locked --quiet --bin vksort
    flags_of
    for command in $("$target/debug/vksort" -h | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z-]*\).*/\1/p'); do
        if [[ $command != help ]]; then flags_of "$command"; fi
    done
}

rust=$(rust_api)
header=$(c_header)
flags=$(cli_flags)
declare -A current=([tools/listings/rust.txt]=$rust [capi/include/vksort.h]=$header [tools/listings/cli.txt]=$flags)
status=0
for file in "${!current[@]}"; do
    if [[ ${1:-} == --renew ]]; then
        mkdir -p "$(dirname "$file")"
        printf '%s\n' "${current[$file]}" >"$file"
    elif ! diff -u --label "$file" --label "the code" "$file" - <<<"${current[$file]}"; then
        status=1
    fi
done
if ((status)); then
    echo "The public API changed. Run 'make api' to record that, and commit the result." >&2
    echo "Where a program would notice (-), give the upgrade step in CHANGELOG.md." >&2
fi
exit "$status"
