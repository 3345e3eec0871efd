#!/usr/bin/env bash
# Runs the examples under the validation layer. Each checks its own result.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/with-validation.sh cargo run --locked --quiet --example embed
tools/with-validation.sh cargo run --locked --quiet --example neighbours
cargo test --locked --quiet --example splats
