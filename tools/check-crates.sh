#!/usr/bin/env bash
# Runs the examples that are crates of their own, and the tests of the wgpu crate, under the validation layer.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/with-validation.sh cargo run --locked --quiet --package vksort-raw-handles-example
tools/with-validation.sh cargo run --locked --quiet --package vksort-own-shader-example
tools/with-validation.sh cargo test --locked --quiet --package vksort-wgpu --all-features
