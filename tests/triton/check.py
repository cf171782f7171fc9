#!/usr/bin/env python3
"""Compiles the Triton kernels, runs each under `warpwise check --harmless warn`, and compares its
results with NumPy's. Needs no GPU: check.py PATH/TO/warpwise [PART OF A NAME]"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import triton
from jobs import Array, Job, Mapped, Value, jobs
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

SPEC_TYPES = {"fp16": "f16", "fp32": "f32", "i32": "i32", "i8": "i8", "fp8e5": "u8"}
SWIZZLES = [0, 32, 64, 128]


@dataclass
class Compiled:
    ptx: str
    threads: int
    shared_bytes: int
    scratch_bytes: int
    maps: Iterator[dict[str, int | list[int]]]


def triton_type(value: Value) -> str:
    if isinstance(value, Mapped):
        return f"tensordesc<{value.array.type}{list(value.tile)}>"
    if isinstance(value, Array):
        return f"*{value.type}"
    return "fp32" if isinstance(value, float) else "i32"


def compile_job(job: Job, target: int) -> Compiled:
    types = [triton_type(value) for value in job.arguments] + ["constexpr"] * len(job.constants)
    # As Triton's own launcher does, it tells the compiler which values 16 divides.
    aligned = {
        (index,): [["tt.divisibility", 16]]
        for index, value in enumerate(job.arguments)
        if isinstance(value, Array) or (isinstance(value, int) and value % 16 == 0)
    }
    signature = dict(zip(job.kernel.arg_names, types, strict=True))
    source = ASTSource(job.kernel, signature, job.constants, aligned)
    options = {"num_warps": job.warps, "num_ctas": job.cluster, "enable_fp_fusion": True}
    kernel = triton.compile(source, target=GPUTarget("cuda", target, 32), options=options)
    about = kernel.metadata
    maps = iter(about.tensordesc_meta or [])
    return Compiled(
        kernel.asm["ptx"], 32 * about.num_warps, about.shared, about.global_scratch_size, maps
    )


def specs(value: Value, file: Path, compiled: Compiled) -> list[str]:
    """The arguments that Triton makes of one value."""
    if isinstance(value, int | float):
        return [f"f32:{value}" if isinstance(value, float) else f"i32:{value}"]
    array = value.array if isinstance(value, Mapped) else value
    array.items.tofile(file)
    kind, content = SPEC_TYPES[array.type], f"@{file}" if array.is_written else "uninit"
    if isinstance(value, Array):
        return [f"{kind}[{array.items.size}]={content}"]
    layout, (rows, columns) = next(compiled.maps), array.items.shape
    tile, swizzle = layout["block_size"], layout["swizzle"]
    assert isinstance(tile, list) and isinstance(swizzle, int)
    tensor = f"tensor({tile[0]}x{tile[1]},swizzle={SWIZZLES[swizzle]})"
    shape = [f"i32:{rows}", f"i32:{columns}", f"i64:{columns}", "i64:1"]
    return [f"{tensor}:{kind}[{rows}x{columns}]={content}", *shape]


def check(binary: str, job: Job, target: int, folder: Path) -> int:
    """Returns the number of warnings."""
    compiled = compile_job(job, target)
    (folder / "kernel.ptx").write_text(compiled.ptx)
    grid = (job.grid[0] * job.cluster, job.grid[1])
    command = [binary, "check", str(folder / "kernel.ptx"), "--harmless=warn", "--json"]
    command += [f"--kernel={job.kernel.__name__}", f"--grid={grid[0]},{grid[1]}"]
    command += [f"--block={compiled.threads}", f"--shared={compiled.shared_bytes}"]
    command += [f"--cluster={job.cluster}"] if job.cluster > 1 else []
    arguments: list[str] = []
    for index, value in enumerate(job.arguments):
        if index in job.expected:
            command.append(f"--dump={len(arguments)}={folder / f'out{index}.bin'}")
        arguments += specs(value, folder / f"in{index}.bin", compiled)
    # Two hidden pointers: scratch for each block, and a profiler's.
    arguments += [f"u8[{compiled.scratch_bytes * grid[0] * grid[1]}]=uninit", "u64:0"]
    command += [f"--arg={argument}" for argument in arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout}{done.stderr}"
    for index, expected in job.expected.items():
        found = np.fromfile(folder / f"out{index}.bin", expected.dtype).reshape(expected.shape)
        np.testing.assert_allclose(found, expected, rtol=job.tolerance, atol=job.tolerance)
    return len(json.loads(done.stdout)["warnings"])


def main() -> None:
    binary, wanted = sys.argv[1], "".join(sys.argv[2:])
    runs = [(job, target) for job in jobs() if wanted in job.name for target in job.targets]
    for job, target in runs:
        with tempfile.TemporaryDirectory() as folder:
            warnings = check(binary, job, target, Path(folder))
        print(f"{job.name}, sm_{target}: agrees, with {warnings} harmless warnings")
    print(f"{len(runs)} passed, 0 failed")


if __name__ == "__main__":
    main()
