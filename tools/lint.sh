#!/usr/bin/env bash
# Formatting and lints of the Rust, shell and Python code. `tools/setup/run.sh ci` installs the tools.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tools/setup/wasm.sh
source tools/setup/wasm.sh
PATH=$PWD/.deps/python/bin:$PATH

cargo fmt --all --check
for features in compile-shaders compile-shaders,headless default; do
    cargo clippy --locked --quiet --all-targets --no-default-features --features "$features" -- -D warnings
done
cargo clippy --locked --quiet --all-targets --workspace --exclude vksort -- -D warnings
RUSTDOCFLAGS='-D warnings' cargo doc --locked --quiet --no-deps
(
    use_wasm_rust
    cargo clippy --locked --quiet --target "$wasm_target" --package vksort-wgpu --package vksort-viewer \
        --package vksort-pages -- -D warnings
)

mapfile -t shell_files < <(git ls-files '*.sh' .ci/run)
shellcheck --external-sources "${shell_files[@]}"

mapfile -t python_files < <(git ls-files '*.py')
ruff format --check --quiet "${python_files[@]}"
ruff check --quiet "${python_files[@]}"
mypy --strict --ignore-missing-imports --cache-dir target/mypy "${python_files[@]}"
