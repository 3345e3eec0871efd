"""Times PyTorch's row sort, sorted top-k and index_select on the cases that `vksort bench --export FOLDER` wrote.

Usage: torch_baseline.py FOLDER [SECONDS]

Method: the call is replayed from a CUDA graph, so that launch cost is hidden. Median of the later half.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

RUNS_PER_ROUND = 64
DTYPES = {"f32": torch.float32, "f16": torch.float16, "bf16": torch.bfloat16}


def microseconds(call: Callable[[], object], seconds: float) -> float:
    call()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        call()
    events = [[torch.cuda.Event(enable_timing=True) for _ in range(2)] for _ in range(RUNS_PER_ROUND)]
    times: list[float] = []
    deadline = time.monotonic() + seconds
    while not times or time.monotonic() < deadline:
        # These keep the GPU busy while the host queues the timed runs.
        for _ in events:
            graph.replay()
        for start, stop in events:
            start.record()
            graph.replay()
            stop.record()
        torch.cuda.synchronize()
        times += [start.elapsed_time(stop) * 1e3 for start, stop in events]
    return statistics.median(times[len(times) // 2 :])


def sort_of_rows(scores: torch.Tensor, top_k: int) -> Callable[[], object]:
    if top_k:
        return partial(torch.topk, scores, top_k, sorted=True)
    return partial(torch.sort, scores, descending=True, stable=True)


def gather(data: bytearray, row_bytes: int) -> Callable[[], object]:
    indices = torch.frombuffer(data, dtype=torch.int32).cuda()
    # Rows of one word are a vector, as a caller would hold them.
    rows = torch.rand(len(indices), row_bytes // 4, device="cuda").squeeze(1)
    return partial(torch.index_select, rows, 0, indices)


def main(folder: Path, seconds: float) -> None:
    print(f"# torch {torch.__version__}, {torch.cuda.get_device_name()}")
    print("case,keys,parameter,microseconds,gkeys_per_s")
    for line in (folder / "cases.txt").read_text().splitlines():
        name, keys, parameter, layout, key_type, _, top_k, key_file, *_ = line.split()
        if layout not in ("rows", "gather"):
            continue
        if layout == "rows" and int(keys) % int(parameter):
            print(f"{name} is left out: {keys} keys are not whole rows of {parameter}", file=sys.stderr)
            continue
        data = bytearray((folder / key_file).read_bytes())
        if layout == "rows":
            scores = torch.frombuffer(data, dtype=DTYPES[key_type], count=int(keys))
            call = sort_of_rows(scores.reshape(-1, int(parameter)).cuda(), int(top_k))
        else:
            call = gather(data, int(parameter))
        us = microseconds(call, seconds)
        print(f"{name},{keys},{parameter},{us:.1f},{int(keys) / us / 1e3:.3f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 0.3)
