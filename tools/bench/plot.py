"""Plots the results of run.sh: speed.png, whole buffers against CUB by size, and sweep.png, the length sweep.

Usage: plot.py RESULTS PICTURES
"""

import sys
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import SWEEP_CASES, WHOLE_BUFFER_CASES, Results

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
WHOLE_BUFFER_LABELS = ("u32", "u32 with values", "u64", "u64 with values")
SWEEP_LABELS = ("chunks", "segments", "chunks with values", "segments with values")


def finish(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)


def plot_speed(results: Results) -> Figure:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    rates, ratios = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    for name, label, colour in zip(WHOLE_BUFFER_CASES, WHOLE_BUFFER_LABELS, COLOURS):
        cases = [case for case in results.vksort.named(name) if case in results.cub.rows]
        sizes = [case.keys for case in cases]
        rates.plot(sizes, [results.vksort.rate(case) or 0 for case in cases], "o-", color=colour, label=label)
        rates.plot(sizes, [results.cub.rate(case) or 0 for case in cases], ":", color=colour)
        ratios.plot(sizes, [results.speedup(case, results.cub) or 0 for case in cases], "o-", color=colour, label=label)
    ratios.axhline(1, color="black", linestyle=":", label="CUB")
    finish(rates, "vksort (solid) and CUB (dotted)", "Keys", "G keys/s")
    finish(ratios, "vksort's speed as a multiple of CUB's", "Keys", "Times CUB")
    figure.suptitle(f"Whole buffers of uniform random keys. {results.cub.title}")
    return figure


def plot_sweep(results: Results) -> Figure:
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    axes = figure.add_subplot()
    for name, label, colour in zip(SWEEP_CASES, SWEEP_LABELS, COLOURS):
        cases = results.sweep.named(name)
        picoseconds = [results.sweep.microseconds[case] * 1e6 / case.keys for case in cases]
        axes.plot([case.parameter for case in cases], picoseconds, ".-", color=colour, label=label)
    finish(axes, f"u32 keys by the length of each run. {results.sweep.title}", "Length", "Picoseconds per key")
    return figure


def main(folder: Path, pictures: Path) -> None:
    results = Results.read(folder)
    pictures.mkdir(parents=True, exist_ok=True)
    has_speed = any(results.speedup(case, results.cub) for case in results.vksort.starting("sort_"))
    missing = []
    for name, plot, has_data in [("speed.png", plot_speed, has_speed), ("sweep.png", plot_sweep, results.sweep.rows)]:
        if has_data:
            plot(results).savefig(pictures / name, dpi=110)
        else:
            missing.append(name)
    if missing:
        sys.exit(f"{folder} holds no results for {' and '.join(missing)}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
