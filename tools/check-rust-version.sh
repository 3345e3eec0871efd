#!/usr/bin/env bash
# Compiles what users build with the oldest Rust that Cargo.toml promises, from conda-forge or else from rustup.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
folder=$(realpath -m "${CARGO_TARGET_DIR:-target}")/rust-$version

if command -v micromamba >/dev/null; then
    if [[ ! -x $folder/toolchain/bin/cargo ]]; then
        # Its other dependencies are a C toolchain, which the system has.
        micromamba create --quiet --yes --prefix "$folder/toolchain" --channel conda-forge --no-deps \
            "rust=$version" "rust-std-$(rustc --print host-tuple)=$version"
    fi
    old=(env "PATH=$folder/toolchain/bin:$PATH")
else
    rustup toolchain install --no-self-update --profile minimal "$version"
    old=(rustup run "$version")
fi

"${old[@]}" rustc --version | grep -F "rustc $version."
"${old[@]}" cargo check --locked --quiet --target-dir "$folder/build" --all-targets --package vksort --package vksort-capi
echo "Rust $version compiles vksort."
