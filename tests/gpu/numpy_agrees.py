#!/usr/bin/env python3
"""Checks the binary against NumPy on .npy files: numpy_agrees.py BINARY [LOG2_LENGTH]."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# Float sums are grouped differently from NumPy's, so they are compared with a sum in float64.
FLOAT_TOLERANCE: float = 1e-6


def expected(command: str, values: Array) -> Array:
    wide = np.float64 if values.dtype.kind == "f" else None
    match command:
        case "sort":
            return np.sort(values)
        case "sort --indices":
            return np.argsort(values, kind="stable")
        case "scan":
            return np.cumsum(values, dtype=wide)
        case "scan --op max":
            return np.maximum.accumulate(values)
        case "reduce":
            return np.array([values.sum(dtype=wide)])
        case "reduce --op min":
            return np.array([values.min()])
        case "unique":
            return np.unique(values)
        case "unique --counts":
            fields = [("value", values.dtype.str), ("count", "<i8")]
            return np.array(list(zip(*np.unique(values, return_counts=True))), fields)
        case "histogram --bins 1000":
            return np.histogram(values, 1000)[0]
        case "histogram --bins 70000 --range -0.1 0.9":
            return np.histogram(values, 70000, (-0.1, 0.9))[0]
        case "top -k 1000":
            return np.sort(values)[::-1][:1000]
        case "top -k 9 --smallest --indices --axis 1":
            return np.argsort(values, 1, kind="stable")[:, :9]
        case "sort --axis 0":
            return np.sort(values, 0)
        case "sort --indices --axis -1":
            return np.argsort(values, -1, kind="stable")
        case "scan --op max --axis 1":
            return np.maximum.accumulate(values, 1)
        case "reduce --op min --axis -2":
            return np.asarray(values.min(-2))
    raise ValueError(command)


def agrees(binary: str, command: str, values: Array, folder: Path) -> bool:
    output = folder / "output.npy"
    subprocess.run([binary, *command.split(), folder / "input.npy", "-o", output], check=True)
    found, wanted = np.load(output), expected(command, values)
    if found.shape != wanted.shape:
        return False
    if values.dtype.kind == "f" and command in ("scan", "reduce"):
        return found.dtype == values.dtype and np.allclose(found, wanted, FLOAT_TOLERANCE, 0)
    return found.dtype == wanted.dtype and np.array_equal(found, wanted)


def main() -> int:
    binary = sys.argv[1]
    length = 1 << int(sys.argv[2] if len(sys.argv) > 2 else 28)
    short = min(length, 100_003)
    rng = np.random.default_rng(0)
    main_job = ["sort", "scan", "reduce", "top -k 1000"]
    others = ["sort --indices", "scan --op max", "reduce --op min", "unique", "unique --counts"]
    others += ["histogram --bins 1000", "histogram --bins 70000 --range -0.1 0.9"]
    axes = ["top -k 9 --smallest --indices --axis 1", "sort --axis 0", "sort --indices --axis -1"]
    axes += ["scan --op max --axis 1", "reduce --op min --axis -2"]
    cases: list[tuple[Array, list[str]]] = [
        (rng.integers(0, 1 << 32, length, np.uint32), main_job),
        (rng.random(length, np.float32), main_job),
        (rng.integers(-1000, 1000, short, np.int32), main_job + others),
        (rng.integers(0, 1 << 40, short, np.uint64), main_job + others),
        (rng.integers(-(1 << 40), 1 << 40, short, np.int64), main_job + others),
        (rng.random(short, np.float64), main_job + others),
        # Many of these lie on an edge, or beside one.
        (rng.random(short, np.float32).round(3), others),
        (rng.random(short, np.float64).round(3), others),
        (rng.random((7, short // 300, 40), np.float32).astype(np.float16), axes),
        (rng.integers(-99, 99, (short // 30, 30), np.int64).T, axes),
    ]

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for values, commands in cases:
            np.save(Path(folder) / "input.npy", values)
            for command in commands:
                right = agrees(binary, command, values, Path(folder))
                failures += not right
                verdict = "agrees" if right else "DIFFERS"
                print(f"{command} of {values.size} {values.dtype}: NumPy {verdict}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
