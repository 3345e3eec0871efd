"""Runs the programs in pages/. Each compares its own results, and the browser must not complain."""

import re
import subprocess

import pytest
from chromium import ROOT, SITE, run_program
from measure import added_bytes

MOST_ADDED_BYTES = 1_500_000


@pytest.mark.parametrize("name", ["gpu-tiles", "tiny-tiles", "shapes", "steps", "self-test"])
def test_cases(name: str) -> None:
    run_program(f"cases/?{name}")


def test_a_program_that_fails_is_noticed() -> None:
    with pytest.raises(AssertionError, match="no cases are called"):
        run_program("cases/?nothing")


def test_tint_accepts_every_module() -> None:
    command = ["cargo", "run", "--locked", "--quiet", "--package", "vksort-pages", "--example", "write_shaders"]
    modules = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    (SITE / "tint/modules.txt").write_bytes(modules)
    report = run_program("tint/")
    assert report.count(": ok") == modules.count(b"\f") > report.count("with subgroups: ok") > 0


def test_the_page_goes_on_while_a_million_pairs_are_prepared() -> None:
    report = run_program("first_sort/")
    assert re.search(r"^prepare: .* [1-9]\d* turns", report, re.MULTILINE), report


def test_the_crate_stays_small() -> None:
    assert 0 < added_bytes("raw") < MOST_ADDED_BYTES
