"""Times PyTorch's row sort and sorted top-k on the cases that `vksort bench --export FOLDER` wrote.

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


def main(folder: Path, seconds: float) -> None:
    print(f"# torch {torch.__version__}, {torch.cuda.get_device_name()}")
    print("case,keys,parameter,microseconds,gkeys_per_s")
    for line in (folder / "cases.txt").read_text().splitlines():
        name, keys, length, layout, key_type, _, top_k, key_file, *_ = line.split()
        if layout != "rows":
            continue
        if int(keys) % int(length):
            print(f"{name} is left out: {keys} keys are not whole rows of {length}", file=sys.stderr)
            continue
        data = bytearray((folder / key_file).read_bytes())
        scores = torch.frombuffer(data, dtype=DTYPES[key_type], count=int(keys)).reshape(-1, int(length)).cuda()
        if int(top_k):
            us = microseconds(partial(torch.topk, scores, int(top_k), sorted=True), seconds)
        else:
            us = microseconds(partial(torch.sort, scores, descending=True, stable=True), seconds)
        print(f"{name},{keys},{length},{us:.1f},{int(keys) / us / 1e3:.3f}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 0.3)
