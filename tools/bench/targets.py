"""The project's goals for speed and memory on an H100, each with the figures that it is judged on."""

import re
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from results import SWEEP_CASES, WHOLE_BUFFER_CASES, Case, Results, Table, ratio

MANY_KEYS = 1 << 26
COPY = Case("copy_u32", MANY_KEYS, 0)
COPY_SHARES = {**{1 << log: 0.95 for log in range(1, 8)}, 256: 0.88, 512: 0.72, 1024: 0.60, 4096: 0.36}
SMALL_SIZES, LARGE_SIZES = (14, 16, 18, 20), (22, 24, 26, 27)
# Times CUB's speed: at every size, at the small sizes, and at the large ones.
WHOLE_BUFFER_GOALS = dict(
    zip(WHOLE_BUFFER_CASES, [(0.75, 1.8, 1.4), (0.75, 1.5, 1.1), (0.6, 2.5, 2.0), (0.6, 2.2, 1.5)])
)
MIB = 1 << 20

Figures = dict[str, float | None]


@dataclass
class Target:
    what: str
    bound: float
    # None where a case that the target needs has no result.
    figures: Figures
    at_most: bool = False

    def worst(self) -> tuple[str, float] | None:
        measured = [(label, value) for label, value in self.figures.items() if value is not None]
        return (max if self.at_most else min)(measured, key=lambda figure: figure[1], default=None)

    def verdict(self) -> str:
        values = [value for value in self.figures.values() if value is not None]
        missed = sum(value > self.bound if self.at_most else value < self.bound for value in values)
        if missed:
            return f"**missed** in {missed} of {len(self.figures)}"
        if not values:
            return "not measured"
        return "met" if len(values) == len(self.figures) else f"incomplete: {len(values)} of {len(self.figures)} ran"


def all_targets(results: Results) -> list[Target]:
    groups = (chunks, whole_buffers, distributions, segments_and_rows, cliffs, costs)
    return [target for group in groups for target in group(results)]


def chunks(results: Results) -> Iterator[Target]:
    ours = results.vksort

    def shares(name: str, lengths: Iterable[int], of: float = 1.0) -> Figures:
        cases = [Case(name, MANY_KEYS, length) for length in lengths]
        return {str(case): ratio(ratio(ours.rate(case), ours.rate(COPY)), of) for case in cases}

    for goal in sorted(set(COPY_SHARES.values()), reverse=True):
        lengths = [length for length, share in COPY_SHARES.items() if share == goal]
        span = f"{lengths[0]} to {lengths[-1]}" if len(lengths) > 1 else str(lengths[0])
        yield Target(f"Chunks of {span}, share of the copy rate", goal, shares("chunks_u32", lengths))
        if lengths[-1] <= 1024:
            yield Target(f"`execute` at {span}, share of the copy rate", 0.9 * goal, shares("execute_u32", lengths))
    pairs = shares("chunks_u32_u32", [2, 4, 8, 16, 32, 64], of=0.5)
    yield Target("Chunks of pairs up to 64, share of half the copy rate", 0.8, pairs)
    case = Case("chunks_u32_u32", MANY_KEYS, 1024)
    yield Target("Chunks of 1024 pairs, G pairs/s", 50, {str(case): ours.rate(case)})


def speedups(results: Results, peer: Table, cases: Iterable[Case]) -> Figures:
    return {str(case): results.speedup(case, peer) for case in cases}


def family(results: Results, peer: Table, *prefixes: str) -> Figures:
    """Takes the cases of both programs, so that one that failed in either shows as missing."""
    return speedups(results, peer, results.vksort.starting(*prefixes) + peer.starting(*prefixes))


def whole_buffers(results: Results) -> Iterator[Target]:
    for name, goals in WHOLE_BUFFER_GOALS.items():
        for goal, logs in zip(goals, [(10, *SMALL_SIZES, *LARGE_SIZES), SMALL_SIZES, LARGE_SIZES]):
            figures = speedups(results, results.cub, [Case(name, 1 << log, 0) for log in logs])
            yield Target(f"`{name}`, 2^{logs[0]} to 2^{logs[-1]}, times CUB", goal, figures)


def distributions(results: Results) -> Iterator[Target]:
    yield Target("Ordinary data, times CUB", 1.0, family(results, results.cub, "ordinary_"))
    yield Target("Keys from files, times CUB", 1.0, family(results, results.cub, "file_sort_", "file_argsort_"))
    yield Target("Awkward data, times CUB", 0.6, family(results, results.cub, "awkward_"))


def segments_and_rows(results: Results) -> Iterator[Target]:
    for what, figures, mean_goal in [
        ("Segments, times CUB", family(results, results.cub, "segments_"), 4.0),
        ("Rows and top-k, times PyTorch", family(results, results.torch, "rows_", "top_"), 2.0),
    ]:
        values = [value for value in figures.values() if value is not None]
        mean = statistics.geometric_mean(values) if values and len(values) == len(figures) else None
        yield Target(what, 1.0, figures)
        yield Target(f"{what}, geometric mean", mean_goal, {f"{len(values)} cases": mean})


def cliffs(results: Results) -> Iterator[Target]:
    sweep = results.sweep
    for name in SWEEP_CASES:
        steps = [(a, b) for a, b in pairwise(sweep.named(name)) if 4 <= a.parameter == b.parameter - 1]
        figures = {f"length {a.parameter} to {b.parameter}": ratio(sweep.rate(a), sweep.rate(b)) for a, b in steps}
        yield Target(f"`{name}`, growth of the time per key with one more key", 2.0, figures, at_most=True)


def costs(results: Results) -> Iterator[Target]:
    rows = results.vksort.rows

    def column(name: str, cases: Iterable[Case]) -> Figures:
        return {str(case): float(rows[case][name]) for case in cases if rows[case].get(name)}

    on_chip = results.vksort.starting("chunks_", "execute_")
    keys_alone = [case for case in on_chip if case.parameter <= 1024 and case.name != "chunks_u32_u32"]
    compile_times = column("compile_ms", keys_alone)
    yield Target("Compile time of chunks of keys up to 1024, ms", 500, compile_times, at_most=True)
    yield Target("Host time of `record`, us", 20, column("record_us", rows), at_most=True)
    yield Target("Host time of `rebind`, us", 20, column("rebind_us", rows), at_most=True)
    yield Target("Scratch of chunks up to 4096, bytes", 0, column("scratch_bytes", on_chip), at_most=True)
    allowed = {case: bound for case in rows if (bound := scratch_bound(case))}
    used = column("scratch_bytes", allowed)
    shares = {str(case): ratio(used.get(str(case)), bound) for case, bound in allowed.items()}
    yield Target("Scratch, share of its bound", 1.0, shares, at_most=True)


def scratch_bound(case: Case) -> float | None:
    """One copy of the data, plus 5% and 1 MiB; twice that up to 2^22 keys; and 16 bytes a segment."""
    match = re.fullmatch(r"(sort|records|gpu_count|segments_fixed|rows_argsort|top_\d+)_[uf](32|64)(_u32)?", case.name)
    if not match:
        return None
    kind, key_bits, values = match.groups()
    capacity = case.parameter if kind == "gpu_count" else case.keys
    element_bytes = int(key_bits) // 8 + (4 if values or kind.startswith(("rows", "top")) else 0)
    bound = (capacity * element_bytes * 1.05 + MIB) * (2 if capacity <= 1 << 22 else 1)
    return bound + (16 * -(-case.keys // case.parameter) if kind == "segments_fixed" else 0)
