"""Prints what the wgpu crate adds to a page's download, and how long its first sort takes in Chromium.

Usage: tools/browser/build.sh tools/browser/pages && .deps/python/bin/python tools/browser/measure.py
"""

import gzip
from collections.abc import Callable

import brotli
from chromium import SITE, run_program

ENCODINGS: dict[str, Callable[[bytes], bytes]] = {"raw": bytes, "gzip": gzip.compress, "Brotli": brotli.compress}
RUNS = 3


def download_bytes(program: str, encoding: str) -> int:
    return sum(len(ENCODINGS[encoding](file.read_bytes())) for file in (SITE / program).iterdir())


def added_bytes(encoding: str) -> int:
    return download_bytes("first_sort", encoding) - download_bytes("baseline", encoding)


def main() -> None:
    for encoding in ENCODINGS:
        print(f"The crate adds {added_bytes(encoding):,} bytes, {encoding}.")
    for _ in range(RUNS):
        run_program("first_sort/")


if __name__ == "__main__":
    main()
