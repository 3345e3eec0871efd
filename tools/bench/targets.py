"""The project's goals for speed and memory on an H100, each with the figures that it is judged on."""

import re
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from results import COUNT_SWEEP_CASES, SWEEP_CASES, Case, Results, Table, ratio

MANY_KEYS = 1 << 26
COPY = Case("copy_u32", MANY_KEYS, 0)
COPY_SHARES = {**{1 << log: 0.95 for log in range(1, 8)}, 256: 0.88, 512: 0.72, 1024: 0.60, 4096: 0.36}
# Microseconds for 2^14, 2^16, ... 2^26 uniform keys on an H100 80GB HBM3 with driver 580. These programs do not run
# here: the figures are quoted from one earlier run, at the better of plain launches and a graph.
QUOTED_PEERS = "the best of CUB 3.6 (radix and merge sort) and libcusort, quoted"
QUOTED_MICROSECONDS = {
    "sort_u32": (24, 38, 45, 56, 113, 367, 1320),
    "sort_u32_u32": (32, 48, 55, 68, 191, 607, 2177),
}
# The same for top-k of f32, by rows, length and k.
QUOTED_TOP_K_PEERS = "the best of CUB 3.6, DeepSelect and TensorRT-LLM, quoted"
QUOTED_TOP_K_MICROSECONDS = {
    (65536, 256, 8): 41,
    (1, 200_000, 40): 20,
    (16, 200_000, 40): 28,
    (256, 128_256, 50): 67,
    (33, 54_822, 2051): 36,
    (1, 1 << 24, 1000): 88,
}
# The same for 2^26 pairs in segments, by their lengths.
QUOTED_SEGMENT_PEERS = "the best of CUB 3.6, bb_segsort and SplitSort, quoted"
QUOTED_SEGMENT_MICROSECONDS = {
    "fixed": {8: 555, 32: 561, 100: 724, 256: 836, 1024: 1126, 4096: 1293, 65536: 2787},
    "uniform": {32: 1295, 512: 1140, 8192: 1608},
}
# Times CUB's speed, for the rows of these matrices of the SuiteSparse collection.
MATRIX_GOALS = {"bcsstk13": 1.0, "rajat01": 1.0, "Erdos971": 0.8}
# Times CUB's speed for 64-bit keys: from 2^14 to 2^20 keys, and from 2^22 on.
WIDE_KEY_GOALS = {"sort_u64": (2.5, 2.0), "sort_u64_u32": (2.2, 1.5)}
CAPACITY = 1 << 24
MOST_SLOWDOWN = 1.05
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
    groups = (
        applications,
        uniform_keys,
        distributions,
        gpu_counts,
        queues,
        chunks,
        shader_header,
        segments_and_rows,
        small_segmented_sorts,
        top_k,
        half_keys,
        steps_around_a_sort,
        cliffs,
        patterns,
        registers,
        earlier_binary,
        batches_and_shapes,
        through_wgpu,
        compile_times,
        costs,
    )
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


def shader_header(results: Results) -> Iterator[Target]:
    def best(table: Table) -> float | None:
        return max((table.rate(case) or 0 for case in table.starting("block_")), default=None)

    figures = {"the best shape of each": ratio(best(results.vksort), best(results.cub))}
    yield Target("`vksWorkgroupSort` of 1024 keys, times CUB's block sorts", 1.5, figures)


def speedups(results: Results, peer: Table, cases: Iterable[Case]) -> Figures:
    return {str(case): results.speedup(case, peer) for case in cases}


def family(results: Results, peer: Table, *prefixes: str) -> Figures:
    """Takes the cases of both programs, so that one that failed in either shows as missing."""
    return speedups(results, peer, results.vksort.starting(*prefixes) + peer.starting(*prefixes))


def against_quoted(results: Results, times: dict[Case, int]) -> Figures:
    return {str(case): ratio(time, results.vksort.microseconds.get(case)) for case, time in times.items()}


def geometric_mean(what: str, goal: float, figures: Figures) -> Target:
    values = [value for value in figures.values() if value is not None]
    mean = statistics.geometric_mean(values) if values and len(values) == len(figures) else None
    return Target(f"{what}, geometric mean", goal, {f"{len(values)} cases": mean})


def never_slower(what: str, figures: Figures, mean_goal: float) -> Iterator[Target]:
    yield Target(what, 1.0, figures)
    yield geometric_mean(what, mean_goal, figures)


def applications(results: Results) -> Iterator[Target]:
    figures = family(results, results.cub, "app_")
    short_keys = {str(case) for case, bits in results.key_bits.items() if bits <= 16}
    short = {case: figure for case, figure in figures.items() if case in short_keys}
    longer = {case: figure for case, figure in figures.items() if case not in short_keys}
    # The depths would count twice with their twins that have a count on the GPU.
    distinct = {case: figure for case, figure in figures.items() if not case.startswith("app_gpu_count_")}
    yield geometric_mean("Application keys, times CUB", 1.55, distinct)
    yield Target("Application keys of more than 16 bits, times CUB", 1.0, longer)
    yield Target("Application keys of up to 16 bits, times CUB", 0.95, short)
    yield Target("A draw order from 16-bit depths, times CUB", 1.3, family(results, results.cub, "app_draw_order"))
    yield Target("Float depths with indices, times CUB", 1.5, family(results, results.cub, "app_depths"))


def uniform_keys(results: Results) -> Iterator[Target]:
    for name, quoted in QUOTED_MICROSECONDS.items():
        times = {Case(name, 1 << log, 0): time for log, time in zip(range(14, 27, 2), quoted, strict=True)}
        yield Target(f"`{name}`, 2^14 to 2^26, times {QUOTED_PEERS}", 1.1, against_quoted(results, times))
    past_one_tile = Case("sort_u32_u32", 1 << 14, 0)
    time = results.vksort.microseconds.get(past_one_tile)
    yield Target("2^14 pairs, us", 22, {str(past_one_tile): time}, at_most=True)
    smallest = [Case(name, 1 << 10, 0) for name in (*QUOTED_MICROSECONDS, *WIDE_KEY_GOALS)]
    yield Target("2^10 keys, times CUB", 1.0, speedups(results, results.cub, smallest))
    for name, goals in WIDE_KEY_GOALS.items():
        for goal, logs in zip(goals, [(14, 16, 18, 20), (22, 24, 26, 27)]):
            figures = speedups(results, results.cub, [Case(name, 1 << log, 0) for log in logs])
            yield Target(f"`{name}`, 2^{logs[0]} to 2^{logs[-1]}, times CUB", goal, figures)


def distributions(results: Results) -> Iterator[Target]:
    yield Target("Ordinary data, times CUB", 1.0, family(results, results.cub, "ordinary_"))
    yield Target("Keys from files, times CUB", 1.0, family(results, results.cub, "file_sort_", "file_argsort_"))
    yield Target("Awkward data, times CUB", 0.9, family(results, results.cub, "awkward_"))


def gpu_counts(results: Results) -> Iterator[Target]:
    def time(source: str, suffix: str, keys: int) -> float | None:
        return results.vksort.microseconds.get(Case(f"{source}_count_{suffix}", keys, CAPACITY))

    def extra(suffix: str) -> float | None:
        on_gpu, on_host = time("gpu", suffix, 1_000_000), time("host", suffix, 1_000_000)
        return None if on_gpu is None or on_host is None else on_gpu - on_host

    suffixes = ("u32", "u32_u32")
    million = {suffix: extra(suffix) for suffix in suffixes}
    thousand = {suffix: time("gpu", suffix, 1000) for suffix in suffixes}
    yield Target("A GPU-side count of a million in 2^24, us more than a host count", 10, million, at_most=True)
    yield Target("A GPU-side count of a thousand in 2^24, us", 25, thousand, at_most=True)


def queues(results: Results) -> Iterator[Target]:
    graphics, compute = results.vksort, results.compute
    families = ("app_", "sort_", "awkward_", "gpu_count_", "host_count_")
    cases = graphics.starting(*families) + compute.starting(*families)
    figures = {str(case): ratio(compute.rate(case), graphics.rate(case)) for case in cases}
    yield Target("Time on the graphics queue, as a multiple of a compute queue's", 1.1, figures, at_most=True)


def segments_and_rows(results: Results) -> Iterator[Target]:
    yield from never_slower("Segments, times CUB", family(results, results.cub, "segments_"), 4.0)
    yield from never_slower("Rows and top-k, times PyTorch", family(results, results.torch, "rows_", "top_"), 2.0)
    times = {
        Case(f"segments_{kind}_u32_u32", MANY_KEYS, length): time
        for kind, quoted in QUOTED_SEGMENT_MICROSECONDS.items()
        for length, time in quoted.items()
    }
    yield from never_slower(f"Segments of pairs, times {QUOTED_SEGMENT_PEERS}", against_quoted(results, times), 1.6)


def small_segmented_sorts(results: Results) -> Iterator[Target]:
    for matrix, goal in MATRIX_GOALS.items():
        figures = family(results, results.cub, f"file_segments_{matrix}_")
        yield Target(f"Rows of the sparse matrix {matrix}, times CUB", goal, figures)
    tiles = results.vksort.named("file_segments_playbot_500000_tile_offsets_u32_u32")
    times: Figures = {str(case): results.vksort.microseconds[case] for case in tiles}
    yield Target("Screen tiles of splats with values, us", 100, times, at_most=True)


def top_k_case(shape: tuple[int, int, int], suffix: str) -> Case:
    rows, length, k = shape
    return Case(f"top_{k}_{suffix}", rows * length, length)


def top_k_slowdowns(results: Results, shapes: Iterable[tuple[int, int, int]], *suffixes: str) -> Figures:
    """Times as multiples of the time for normal f32 scores of the same shape."""
    time = results.vksort.microseconds.get
    pairs = [(top_k_case(shape, suffix), top_k_case(shape, "f32")) for shape in shapes for suffix in suffixes]
    return {str(case): ratio(time(case), time(normal)) for case, normal in pairs}


def top_k(results: Results) -> Iterator[Target]:
    times = {top_k_case(shape, "f32"): time for shape, time in QUOTED_TOP_K_MICROSECONDS.items()}
    yield from never_slower(f"Top-k of f32, times {QUOTED_TOP_K_PEERS}", against_quoted(results, times), 1.2)
    kinds = ("rounded_f32", "masked_f32", "half_masked_f32", "rising_f32")
    figures = top_k_slowdowns(results, QUOTED_TOP_K_MICROSECONDS, *kinds)
    yield Target("Top-k of rounded, masked and rising rows, multiple of the normal time", 2.0, figures, at_most=True)


def half_keys(results: Results) -> Iterator[Target]:
    figures = top_k_slowdowns(results, [(256, 128_256, 50)], "bf16", "f16")
    yield Target("Top-k of 256 x 128,256 half floats, share of the f32 time", 0.65, figures, at_most=True)
    pairs = family(results, results.cub, "sort_u16_u32", "ordinary_normal_bf16_u32")
    yield Target("16-bit keys with values, times CUB", 0.95, pairs)
    alone = speedups(results, results.cub, results.vksort.named("sort_u16") + results.cub.named("sort_u16"))
    yield Target("16-bit keys alone, times CUB", 0.9, alone)


def steps_around_a_sort(results: Results) -> Iterator[Target]:
    ours = results.vksort

    def copies(cases: Iterable[Case]) -> Figures:
        return {str(case): ratio(ours.rate(Case("step_copy_u32", case.keys, 0)), ours.rate(case)) for case in cases}

    offsets = ours.starting("step_offsets_")
    # With a segment for each key, the offsets alone are as many bytes as a copy writes.
    few, many = ([case for case in offsets if (case.parameter < case.keys) == is_few] for is_few in (True, False))
    yield Target("Offsets, time in copies of 32-bit keys", 1.0, copies(few), at_most=True)
    yield Target("Offsets of as many segments as keys, time in copies", 1.0, copies(many), at_most=True)
    yield Target("Prefix sum, time in copies", 1.7, copies(ours.starting("step_sum_")), at_most=True)
    yield Target("Gather, times `torch.index_select`", 1.0, family(results, results.torch, "step_gather"))


def cliffs(results: Results) -> Iterator[Target]:
    sweep = results.sweep
    for name in SWEEP_CASES:
        steps = [(a, b) for a, b in pairwise(sweep.named(name)) if 4 <= a.parameter == b.parameter - 1]
        figures = {f"length {a.parameter} to {b.parameter}": ratio(sweep.rate(a), sweep.rate(b)) for a, b in steps}
        yield Target(f"`{name}`, growth of the time per key with one more key", 2.0, figures, at_most=True)
    counts = results.counts
    for name in COUNT_SWEEP_CASES:
        steps = list(pairwise(counts.named(name)))
        figures = {f"{a.keys} to {b.keys} keys": ratio(counts.rate(a), counts.rate(b)) for a, b in steps}
        yield Target(f"`{name}`, growth of the time per key with 15% more keys", 1.25, figures, at_most=True)


def patterns(results: Results) -> Iterator[Target]:
    figures = results.patterns.column("times_random", results.patterns.rows)
    yield Target("Patterns of keys, multiple of the time for random keys", 3.0, figures, at_most=True)


def registers(results: Results) -> Iterator[Target]:
    figures = results.vksort.column("groups_fit", results.vksort.rows)
    yield Target("Hot kernels, share of the intended workgroups that their registers let fit", 1.0, figures)


def slowdowns(results: Results) -> Figures:
    """Each case's time as a multiple of the earlier binary's."""
    now = results.vksort.microseconds
    return {str(case): ratio(now.get(case), time) for case, time in results.before.microseconds.items()}


def earlier_binary(results: Results) -> Iterator[Target]:
    yield Target("Every case, multiple of the earlier binary's time", MOST_SLOWDOWN, slowdowns(results), at_most=True)
    now, before = (table.column("compile_ms", table.rows) for table in (results.compile, results.compile_before))
    figures = {case: ratio(now.get(case), time) for case, time in before.items()}
    yield Target("A first `prepare`, multiple of the earlier binary's time", 1.0, figures, at_most=True)


def batches_and_shapes(results: Results) -> Iterator[Target]:
    times = results.shapes.microseconds

    def shares(ours: str, theirs: str, kind: str) -> Figures:
        peers = results.shapes.starting(f"{theirs}_{kind}")
        cases = {peer._replace(name=peer.name.replace(theirs, ours, 1)): peer for peer in peers}
        return {str(case): ratio(times.get(case), times[peer]) for case, peer in cases.items()}

    batch = shares("batch_together", "batch_in_turn", "")
    yield Target("64 sorts of 20,000 pairs in a batch, share of their time in turn", 0.25, batch, at_most=True)
    for what, way, kind in [
        ("Keys in rows of any shape", "shape_any", "u32"),
        ("Argsort of any shape", "shape_any", "argsort_"),
        ("Argsort of any shape, prepared for top-k too", "shape_any_k", "argsort_"),
        ("Top-k of any shape", "shape_any_k", "top_"),
    ]:
        yield Target(f"{what}, times the exact sort's time", 1.25, shares(way, "shape_exact", kind), at_most=True)


def through_wgpu(results: Results) -> Iterator[Target]:
    table, times = results.wgpu, results.wgpu.microseconds

    def lead(case: Case) -> float | None:
        peers = [case._replace(name=case.name.replace("vksort", f"lampshade {kind}")) for kind in ("arrays", "records")]
        return ratio(min((times[peer] for peer in peers if peer in times), default=None), times[case])

    for setup, what, goal in [("native", "Through wgpu", 4), ("browser", "At WebGPU's default limits", 6)]:
        leads = {str(case): lead(case) for case in table.starting(f"{setup}:vksort:") if not case.parameter}
        yield Target(f"{what}, times lampshade's best", goal, leads)
    raw = {case: case._replace(name=case.name.rpartition(":")[2]) for case in table.starting("native:vksort:")}
    costs = {str(case): ratio(times[case], results.vksort.microseconds.get(twin)) for case, twin in raw.items()}
    yield Target("Through wgpu, times the time of raw Vulkan", 1.5, costs, at_most=True)
    ready = table.column("ready_ms", table.starting("native:vksort:", "browser:vksort:"))
    yield Target("A first sort of 2^20 pairs through wgpu, with no cache, ms", 4000, ready, at_most=True)


def compile_times(results: Results) -> Iterator[Target]:
    table = results.compile
    for what, name, bound in [
        ("2^24 pairs", "sort_u32_u32", 1500),
        ("chunks of pairs", "chunks_u32_u32", 700),
        ("chunks of keys", "chunks_u32", 500),
    ]:
        figures = table.column("compile_ms", table.named(name))
        yield Target(f"Compile time of {what}, with no cache, ms", bound, figures, at_most=True)


def costs(results: Results) -> Iterator[Target]:
    rows, column = results.vksort.rows, results.vksort.column
    on_chip = results.vksort.starting("chunks_", "execute_")
    yield Target("Host time of `record`, us", 20, column("record_us", rows), at_most=True)
    yield Target("Host time of `rebind`, us", 20, column("rebind_us", rows), at_most=True)
    yield Target("Scratch of chunks up to 4096, bytes", 0, column("scratch_bytes", on_chip), at_most=True)
    allowed = {case: bound for case in rows if (bound := scratch_bound(case))}
    used = column("scratch_bytes", allowed)
    shares = {str(case): ratio(used.get(str(case)), bound) for case, bound in allowed.items()}
    yield Target("Scratch, share of its bound", 1.0, shares, at_most=True)


def scratch_bound(case: Case) -> float | None:
    """One copy of the data, room to merge up to 2^21 elements, 25% for tables, 1 MiB, and 16 bytes a segment."""
    match = re.fullmatch(
        r"(sort|records|gpu_count|host_count|segments_fixed|rows_argsort|top_\w+?)_(?:u|f|bf)(16|32|64)(_u32)?",
        case.name,
    )
    if not match:
        return None
    kind, key_bits, values = match.groups()
    capacity = case.parameter if kind.endswith("_count") else case.keys
    element_bytes = int(key_bits) // 8 + (4 if values or kind.startswith(("rows", "top")) else 0)
    bound = (capacity + min(capacity, 1 << 21)) * element_bytes + capacity * max(element_bytes, 4) * 0.25 + MIB
    return bound + (16 * -(-case.keys // case.parameter) if kind == "segments_fixed" else 0)
