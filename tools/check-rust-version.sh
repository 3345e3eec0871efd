#!/usr/bin/env bash
# Compiles what users build with the oldest Rust that Cargo.toml promises.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup/rust.sh
source tools/setup/rust.sh
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

use_rust "$version"
cargo check --locked --quiet --all-targets --package vksort --package vksort-capi
echo "Rust $version compiles vksort."
