#!/usr/bin/env bash
# Builds each program of a crate for the browser, as a page in target/site/PROGRAM, with the crate's index.html.
# Usage: tools/browser/build.sh CRATE_FOLDER...
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/setup/wasm.sh
source tools/setup/wasm.sh
site=${CARGO_TARGET_DIR:-target}/site

use_wasm_rust
for crate in "$@"; do
    built=$(cargo build --locked --release --target "$wasm_target" --manifest-path "$crate/Cargo.toml" \
        --message-format json-render-diagnostics)
    while read -r program; do
        page=$site/$(basename "$program" .wasm)
        cargo run --locked --quiet --package vksort-bind -- "$program" "$page"
        cp "$crate/index.html" "$page"
    done < <(sed -nE 's/.*"executable":"([^"]+)".*/\1/p' <<<"$built")
done
