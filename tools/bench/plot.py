"""Plots the results of run.sh: speed.png, application keys against CUB, and sweep.png, the sweeps that were run.

Usage: plot.py RESULTS PICTURES
"""

import statistics
import sys
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from results import COUNT_SWEEP_CASES, SWEEP_CASES, Case, Results

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7")
COUNT_SWEEP_LABELS = ("keys", "with values")
SWEEP_LABELS = ("chunks", "segments", "chunks with values", "segments with values")


def finish(axes: Axes, title: str, x_label: str, y_label: str) -> None:
    axes.set_xscale("log", base=2)
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)


def application_speedups(results: Results) -> dict[Case, float]:
    # As in the target's mean, the depths count once.
    cases = [case for case in results.vksort.starting("app_") if not case.name.startswith("app_gpu_count_")]
    return {case: speedup for case in cases if (speedup := results.speedup(case, results.cub))}


def label_of(case: Case) -> str:
    count = f"{case.keys / 1e6:g} M" if case.keys >= 500_000 else f"{case.keys:,}"
    return f"{case.name.removeprefix('app_').replace('_', ' ')}, {count}"


def plot_speed(results: Results) -> Figure:
    speedups = application_speedups(results)
    figure = Figure(figsize=(9, 1.4 + 0.22 * len(speedups)), layout="constrained")
    axes = figure.add_subplot()
    colours = [COLOURS[0] if speedup >= 1 else COLOURS[1] for speedup in speedups.values()]
    bars = axes.barh([label_of(case) for case in speedups], list(speedups.values()), color=colours)
    axes.bar_label(bars, fmt="%.2f", padding=3)
    axes.axvline(1, color="black", linestyle=":")
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.01)
    mean, losses = statistics.geometric_mean(speedups.values()), sum(speedup < 1 for speedup in speedups.values())
    axes.set_xlabel(f"Times CUB's speed. Geometric mean {mean:.2f}; slower in {losses} of {len(speedups)}")
    figure.suptitle(f"Application keys, on the graphics queue. {results.cub.title}")
    return figure


def plot_lengths(results: Results, axes: Axes) -> None:
    for name, label, colour in zip(SWEEP_CASES, SWEEP_LABELS, COLOURS):
        cases = results.sweep.named(name)
        picoseconds = [results.sweep.microseconds[case] * 1e6 / case.keys for case in cases]
        axes.plot([case.parameter for case in cases], picoseconds, ".-", color=colour, label=label)
    finish(axes, f"u32 keys by the length of each run. {results.sweep.title}", "Length", "Picoseconds per key")


def plot_counts(results: Results, axes: Axes) -> None:
    for name, label, colour in zip(COUNT_SWEEP_CASES, COUNT_SWEEP_LABELS, COLOURS):
        cases = results.counts.named(name)
        rates = [results.counts.rate(case) or 0 for case in cases]
        axes.plot([case.keys for case in cases], rates, ".-", color=colour, label=label)
    finish(axes, f"Whole buffers of u32 keys. {results.counts.title}", "Keys", "G keys/s")


def plot_sweeps(results: Results) -> Figure:
    plots = [plot for plot, table in [(plot_lengths, results.sweep), (plot_counts, results.counts)] if table.rows]
    figure = Figure(figsize=(11, 4.2 * len(plots)), layout="constrained")
    for row, plot in enumerate(plots, start=1):
        plot(results, figure.add_subplot(len(plots), 1, row))
    return figure


def main(folder: Path, pictures: Path) -> None:
    results = Results.read(folder)
    pictures.mkdir(parents=True, exist_ok=True)
    has_speed, has_sweep = bool(application_speedups(results)), bool(results.sweep.rows or results.counts.rows)
    missing = []
    for name, plot, has_data in [("speed.png", plot_speed, has_speed), ("sweep.png", plot_sweeps, has_sweep)]:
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
