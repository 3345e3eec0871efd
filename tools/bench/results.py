"""Reads the CSV files that run.sh writes."""

import csv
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
        self.title = next((line.removeprefix("# ") for line in lines if line.startswith("#")), "")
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


@dataclass
class Results:
    vksort: Table
    compute: Table
    cub: Table
    torch: Table
    sweep: Table
    counts: Table
    shapes: Table
    compile: Table

    @staticmethod
    def read(folder: Path) -> "Results":
        return Results(*(Table(folder / f"{part.name}.csv") for part in fields(Results)))

    def speedup(self, case: Case, peer: Table) -> float | None:
        return ratio(self.vksort.rate(case), peer.rate(case))


COUNT_SWEEP_CASES = ("sweep_count_u32", "sweep_count_u32_u32")
SWEEP_CASES = ("sweep_chunks_u32", "sweep_segments_u32", "sweep_chunks_u32_u32", "sweep_segments_u32_u32")


def ratio(a: float | None, b: float | None) -> float | None:
    return None if a is None or b is None else a / b
