#!/usr/bin/env bash
# Writes an archive of the installed C API for this system, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/.."
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
name=vksort-$(cargo pkgid | sed 's/.*[#@]//')-$(rustc --print host-tuple)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake -S capi -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_LIBDIR=lib \
    -DVKSORT_CARGO_TARGET_DIR="$target" >/dev/null
cmake --build "$work/build" >&2
cmake --install "$work/build" --prefix "$work/$name" >/dev/null
mkdir -p "$target/dist"
tar -czf "$target/dist/$name.tar.gz" --owner 0 --group 0 -C "$work" "$name"
echo "$target/dist/$name.tar.gz"
