#!/usr/bin/env bash
# Compiles for Windows, macOS and Android as far as that goes without their linkers and SDKs: it type-checks the crate,
# with the CLI on the first two, and builds the C API's static library.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup/rust.sh
source tools/setup/rust.sh
# A release for which conda-forge has the standard library of every target.
version=1.93.1
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin aarch64-linux-android)

use_rust "$version" "${targets[@]}"
export RUSTFLAGS='-D warnings' CARGO_PROFILE_DEV_DEBUG=0
# A dependency of the CLI has parts in C and assembly.
export TARGET_CC=$PWD/tools/setup/no-compiler.sh TARGET_AR=$PWD/tools/setup/no-compiler.sh
for target in "${targets[@]}"; do
    if [[ $target == *android ]]; then features=headless; else features=cli; fi
    cargo check --locked --quiet --target "$target" --no-default-features --features "$features"
    cargo rustc --locked --quiet --target "$target" --package vksort-capi --lib --crate-type staticlib
done
echo "vksort compiles for ${targets[*]}."
