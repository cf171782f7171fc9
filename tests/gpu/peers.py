#!/usr/bin/env python3
"""Runs `warpwise bench --table`, and adds PyTorch's and CuPy's times: peers.py BINARY [FLAG]...

The flags go to the benchmark. It prints the benchmark's JSON, with `torch_us` and `cupy_us` in each
result. Both are called as their users call them, on inputs of the same shapes and kinds.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

# Imported by name, so that this is type-checked where they are not installed.
torch: Any = import_module("torch")
cupy: Any = import_module("cupy")

Call = Callable[[], object]
Result = dict[str, Any]

TABLES: tuple[str, ...] = ("top", "top-hard", "rows", "axes", "rest")
WARM_UPS: int = 3
# A call that takes longer than this is timed once more, and no further.
SLOW_US: float = 50_000.0
# As in the benchmark: the normal items above this are not masked.
UNMASKED: float = 2.326


def time_us(call: Call) -> float:
    start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) * 1e3


def median_us(call: Call | None, calls: int) -> float | None:
    if call is None:
        return None
    time_us(call)
    if (second := time_us(call)) > SLOW_US:
        return second
    return statistics.median([time_us(call) for _ in range(WARM_UPS + calls)][WARM_UPS:])


def items(result: Result) -> Any:
    """The input, with its lines along axis 1. An array of rows has no third axis."""
    outer, length, inner = result["shape"]
    flat = torch.randn(outer * length * inner, device="cuda")
    match result["keys"]:
        case "ascending":
            one = torch.ones(1, device="cuda").view(torch.int32)
            steps = torch.arange(flat.numel(), dtype=torch.int32, device="cuda")
            flat = (one + steps).view(flat.dtype)
        case "equal":
            flat.fill_(1.0)
        case "masked":
            flat[flat <= UNMASKED] = -torch.inf
    dtype = torch.bfloat16 if result["work"].endswith("bf16") else torch.float32
    return flat.to(dtype).view(outer, length, inner).squeeze(2)


def calls(result: Result) -> tuple[Call | None, Call | None]:
    """PyTorch's call and CuPy's, where they have one."""
    tensor = items(result)
    # CuPy has no bfloat16.
    array = cupy.from_dlpack(tensor) if tensor.dtype == torch.float32 else None
    match result["work"].rpartition("-")[0]:
        case "top":
            return lambda: torch.topk(tensor, result["k"]), None
        case "row-sort":
            # One row is sorted as an array, for which both have faster code.
            line = tensor.squeeze(0)
            argsort = None if array is None else lambda: cupy.argsort(array.squeeze())
            return lambda: torch.sort(line, stable=True), argsort
        case "axis-scan":
            return lambda: torch.cumsum(tensor, 1), lambda: cupy.cumsum(array, 1)
        case "axis-sum":
            return lambda: torch.sum(tensor, 1), lambda: cupy.sum(array, 1)
        case "axis-argmax":
            return lambda: torch.argmax(tensor, 1), lambda: cupy.argmax(array, 1)
        case "median":
            return lambda: torch.median(tensor), lambda: cupy.median(array)
        case "deciles":
            # `torch.quantile` refuses so many items.
            deciles = cupy.linspace(0.1, 0.9, 9)
            return None, lambda: cupy.quantile(array, deciles, method="lower")
        case "search":
            keys, queries = torch.randint(1 << 31, (2, result["len"]), device="cuda").int()
            keys = keys.sort().values
            queries = queries.sort().values if result["keys"] == "sorted" else queries
            pair = cupy.from_dlpack(keys), cupy.from_dlpack(queries)
            return (
                lambda: torch.searchsorted(keys, queries, out_int32=True),
                lambda: cupy.searchsorted(*pair),
            )
    return None, None


def main() -> None:
    binary, *flags = sys.argv[1:]
    tables = [] if "--table" in flags else [f"--table={table}" for table in TABLES]
    command = [binary, "bench", "--json", *tables, *flags]
    report = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    for result in report["results"]:
        times = [median_us(call, report["timed_calls"]) for call in calls(result)]
        result["torch_us"], result["cupy_us"] = times
    report["torch_version"], report["cupy_version"] = torch.__version__, cupy.__version__
    json.dump(report, sys.stdout, indent=1)
    print()


if __name__ == "__main__":
    main()
