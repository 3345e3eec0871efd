#!/usr/bin/env bash
# Compiles the shipped SPIR-V with other vendors' drivers. See docs/compilers.md, or pass --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools/compilers/fetch.sh
exec cargo run --locked --quiet --package vksort-compilers -- "$@"
