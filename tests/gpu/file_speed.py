#!/usr/bin/env python3
"""Times `warpwise sort` from file to file against NumPy and sort(1): file_speed.py BINARY.

It needs 25 GB in the temporary folder.
"""

import filecmp
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

RUNS: int = 3
GIB: int = 1 << 30
LINES: int = 10**7
# A child starts with its parent's peak, so a small process measures it.
PRINT_PEAK_KIB: str = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def median_seconds(work: Callable[[], object], output: Path, replaces: bool) -> float:
    def once() -> float:
        if not replaces:
            output.unlink(missing_ok=True)
        # No run pays for the writes of another.
        os.sync()
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return statistics.median(once() for _ in range(RUNS))


def sort_with_numpy() -> None:
    values = np.load("input.npy")
    values.sort()
    np.save("theirs.npy", values)


def sort_with_coreutils() -> None:
    command = ["sort", "-n", "input.txt", "-o", "theirs.txt"]
    subprocess.run(command, env=os.environ | {"LC_ALL": "C"}, check=True)


def our_command(binary: str, suffix: str) -> list[str]:
    return [binary, "sort", "--device=cuda", f"input.{suffix}", "-o", f"ours.{suffix}"]


def race(binary: str, name: str, suffix: str, rival: Callable[[], None]) -> None:
    def sort() -> None:
        subprocess.run(our_command(binary, suffix), check=True)

    our_file, their_file = Path(f"ours.{suffix}"), Path(f"theirs.{suffix}")
    for replaces, target in (False, "a new file"), (True, "an old file"):
        ours = median_seconds(sort, our_file, replaces)
        theirs = median_seconds(rival, their_file, replaces)
        print(f"{name} to {target}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} to 1")
    if suffix == "npy":
        same = np.array_equal(np.load(our_file), np.load(their_file))
    else:
        same = filecmp.cmp(our_file, their_file, shallow=False)
    if not same:
        sys.exit(f"{name}: the results differ")


def weigh(binary: str, name: str, suffix: str, data_bytes: int) -> None:
    measure = [sys.executable, "-c", PRINT_PEAK_KIB, *our_command(binary, suffix)]
    peak = int(subprocess.check_output(measure)) << 10
    print(f"{name}: {peak >> 20} MiB at most, {peak / data_bytes:.2f} times the data")


def main(binary: str) -> None:
    rng = np.random.default_rng(0)
    keys = rng.integers(0, 1 << 32, GIB // 4, np.uint32)
    for values in rng.standard_normal(GIB // 8), keys:
        np.save("input.npy", values)
        race(binary, f"1 GiB of {values.dtype}", "npy", sort_with_numpy)
        weigh(binary, f"1 GiB of {values.dtype}", "npy", GIB)

    text = "".join(f"{key}\n" for key in keys[:LINES].tolist())
    Path("input.txt").write_text(text)
    race(binary, "10^7 lines", "txt", sort_with_coreutils)
    weigh(binary, "10^7 lines", "txt", 8 * LINES)

    Path("input.txt").write_text(text * 10)
    weigh(binary, "10^8 lines", "txt", 80 * LINES)
    np.save("input.npy", np.tile(keys, 10))
    weigh(binary, "10 GiB of uint32", "npy", 10 * GIB)


if __name__ == "__main__":
    path = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(path)
