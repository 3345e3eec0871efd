"""Reads the CSV files that run.sh writes."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    keys: int
    parameter: int

    def __str__(self) -> str:
        return f"{self.name}/{self.keys}/{self.parameter}"


class Table:
    """One program's output. A missing file is an empty table; of repeated cases the fastest counts."""

    def __init__(self, path: Path) -> None:
        lines = path.read_text().splitlines() if path.exists() else []
        self.comments = [line.removeprefix("# ") for line in lines if line.startswith("#")]
        self.title = next(iter(self.comments), "")
        self.rows: dict[Case, dict[str, str]] = {}
        self.microseconds: dict[Case, float] = {}
        for row in csv.DictReader(line for line in lines if not line.startswith("#")):
            # The output of several runs repeats the header.
            if row["case"] == "case":
                continue
            case = Case(row["case"], int(row["keys"]), int(row["parameter"]))
            # Times have one decimal, and a sort with nothing to do can print as 0.
            time = max(float(row["microseconds"]), 0.05)
            if time < self.microseconds.get(case, float("inf")):
                self.rows[case], self.microseconds[case] = row, time

    def starting(self, *prefixes: str) -> list[Case]:
        return [case for case in self.rows if case.name.startswith(prefixes)]

    def named(self, name: str) -> list[Case]:
        return sorted(case for case in self.rows if case.name == name)

    def rate(self, case: Case) -> float | None:
        """G keys/s."""
        return case.keys / self.microseconds[case] / 1e3 if case in self.rows else None

    def column(self, name: str, cases: Iterable[Case]) -> dict[str, float | None]:
        """Leaves out the cases whose cell is empty."""
        return {str(case): float(self.rows[case][name]) for case in cases if self.rows[case].get(name)}


def read_key_bits(path: Path) -> dict[Case, int]:
    """Reads the list that `vksort bench --export` writes."""
    lines = [line.split() for line in path.read_text().splitlines()] if path.exists() else []
    return {Case(words[0], int(words[1]), int(words[2])): int(words[-1]) - int(words[-2]) for words in lines}


@dataclass
class Results:
    vksort: Table
    before: Table
    compute: Table
    cub: Table
    torch: Table
    sweep: Table
    counts: Table
    shapes: Table
    patterns: Table
    wgpu: Table
    compile: Table
    compile_before: Table
    # How many bits of its keys each case compares, for the cases that the peers ran.
    key_bits: dict[Case, int]

    @staticmethod
    def read(folder: Path) -> "Results":
        tables = {part.name: Table(folder / f"{part.name}.csv") for part in fields(Results) if part.type is Table}
        return Results(**tables, key_bits=read_key_bits(folder / "cases.txt"))

    def tables(self) -> list[Table]:
        return [table for table in vars(self).values() if isinstance(table, Table)]

    def speedup(self, case: Case, peer: Table) -> float | None:
        return ratio(self.vksort.rate(case), peer.rate(case))


COUNT_SWEEP_CASES = ("sweep_count_u32", "sweep_count_u32_u32")
SWEEP_CASES = ("sweep_chunks_u32", "sweep_segments_u32", "sweep_chunks_u32_u32", "sweep_segments_u32_u32")


def ratio(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a / b
