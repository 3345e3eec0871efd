#!/usr/bin/env bash
# Stands in for another system's C compiler and archiver under `cargo check`, which reads no object file.
# The cc crate only expects a Windows library to exist afterwards.
for argument in "$@"; do
    if [[ $argument == -out:* ]]; then : >"${argument#-out:}"; fi
done
