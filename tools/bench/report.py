"""Prints the results of run.sh as Markdown: each target as met or missed, then every ratio.

Usage: report.py RESULTS
"""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from results import Case, Results, Table, ratio
from targets import MOST_SLOWDOWN, all_targets


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    if lines:
        print(f"\n## {title}\n", f"| {' | '.join(header)} |", "|---" * len(header) + "|", *lines, sep="\n")


def number(value: float | None, decimals: int = 2) -> str:
    return "" if value is None else f"{value:.{decimals}f}"


def size(keys: int) -> str:
    return f"2^{keys.bit_length() - 1}" if keys.bit_count() == 1 else f"{keys:,}"


def print_targets(results: Results) -> None:
    rows = []
    for target in all_targets(results):
        case, value = target.worst() or ("", None)
        goal = f"{'at most' if target.at_most else 'at least'} {target.bound:g}"
        rows.append([target.what, goal, number(value, 3), case, target.verdict()])
    print_table("Targets", ["Target", "Goal", "Worst", "At", "Verdict"], rows)


def print_chunks(results: Results) -> None:
    ours, cub = results.vksort, results.cub
    copy_rate = next((ours.rate(case) for case in ours.named("copy_u32")), None)

    def row(case: Case) -> list[str]:
        execute, baseline, pairs = (
            case._replace(name=name) for name in ("execute_u32", "baseline_u32", "chunks_u32_u32")
        )
        peers = [cub.rate(peer) or 0 for peer in cub.starting("chunks_") if peer[1:] == case[1:]]
        rates = [ours.rate(execute), ours.rate(baseline), max(peers, default=None), ours.rate(pairs)]
        share = ratio(ours.rate(case), copy_rate)
        return [str(case.parameter), number(ours.rate(case), 1), number(share), *(number(rate, 1) for rate in rates)]

    header = ["Chunk", "vksort", "Share of copy", "`execute`", "One key per invocation", "CUB", "vksort with values"]
    print_table(f"Chunks, G keys/s (copy: {number(copy_rate, 1)})", header, map(row, ours.named("chunks_u32")))


def print_ratios(results: Results, title: str, cases: Iterable[Case], peer_name: str, peer: Table) -> None:
    def row(case: Case) -> list[str]:
        times = [number(table.microseconds.get(case), 1) for table in (results.vksort, peer)]
        return [
            f"`{case.name}`",
            size(case.keys),
            str(case.parameter or ""),
            *times,
            number(results.speedup(case, peer)),
        ]

    header = ["Case", "Keys", "Parameter", "vksort, us", f"{peer_name}, us", f"Times {peer_name}"]
    print_table(title, header, map(row, cases))


def print_patterns(table: Table) -> None:
    kinds: dict[Case, dict[str, float]] = {}
    for case, time in table.microseconds.items():
        kind, _, pattern = case.name.partition(":")
        kinds.setdefault(case._replace(name=kind), {})[pattern] = time

    def row(kind: Case, times: dict[str, float]) -> list[str]:
        slowest, random = max(times, key=times.__getitem__), times.get("uniform")
        shape = [f"`{kind.name}`", size(kind.keys), str(kind.parameter or "")]
        return [*shape, number(random, 1), slowest, number(ratio(times[slowest], random))]

    header = ["Sort", "Keys", "Parameter", "Random keys, us", "Slowest pattern", "Times random"]
    print_table("Patterns", header, (row(kind, times) for kind, times in sorted(kinds.items())))


def print_slower_than_before(results: Results) -> None:
    before = results.before
    slower = [case for case in before.rows if (results.speedup(case, before) or 1) < 1 / MOST_SLOWDOWN]
    print_ratios(results, "Slower than the earlier binary", slower, "before", before)


def main(folder: Path) -> None:
    results = Results.read(folder)
    ours, cub, torch = results.vksort, results.cub, results.torch
    if not any(table.rows for table in results.tables()):
        sys.exit(f"{folder} holds no results")
    print("# Benchmark\n", *(f"- {table.title}" for table in (ours, cub, torch) if table.title), sep="\n")
    print_targets(results)
    print_slower_than_before(results)
    print_table("Kernels that lose workgroups", ["Pipeline"], ([line] for line in ours.comments if "MISS" in line))
    print_patterns(results.patterns)
    times = results.wgpu.microseconds.items()
    print_table("Through wgpu", ["Case", "us"], ([f"`{case}`", number(time, 1)] for case, time in times))
    print_chunks(results)
    for title, prefixes in [
        ("Application keys", ["app_"]),
        ("Whole buffers", ["sort_"]),
        ("Ordinary data", ["ordinary_", "file_sort_", "file_argsort_"]),
        ("Awkward data", ["awkward_"]),
        ("Segments", ["segments_", "file_segments_"]),
        ("Records, GPU-side counts and odd lengths", ["records_", "gpu_count_", "host_count_", "cliff_"]),
    ]:
        print_ratios(results, title, sorted(ours.starting(*prefixes)), "CUB", cub)
    print_ratios(results, "Rows and top-k", ours.starting("rows_", "top_"), "PyTorch", torch)
    print_ratios(results, "Steps around a sort", ours.starting("step_"), "PyTorch", torch)
    for name, peer in [("CUB", cub), ("PyTorch", torch)]:
        cases = [case for case in ours.rows if not case.name.endswith("copy_u32")]
        losses = [case for case in cases if (results.speedup(case, peer) or 1) < 1]
        print_ratios(results, f"Where {name} is faster", losses, name, peer)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
