"""Launches of the Triton kernels, each with what NumPy makes of its input."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import kernels
import numpy as np
from numpy.typing import DTypeLike, NDArray

RANDOM = np.random.default_rng(0)
TYPES = {"float16": "fp16", "float32": "fp32", "int32": "i32", "int8": "i8", "uint8": "fp8e5"}


@dataclass
class Array:
    items: NDArray[Any]
    is_written: bool = True

    @property
    def type(self) -> str:
        """As Triton spells it."""
        return TYPES[self.items.dtype.name]


@dataclass
class Mapped:
    array: Array
    tile: tuple[int, int]


Value = Array | Mapped | int | float


@dataclass
class Job:
    name: str
    kernel: Any
    grid: tuple[int, int]
    arguments: list[Value]
    constants: dict[str, int]
    expected: dict[int, NDArray[Any]]
    tolerance: float = 0
    warps: int = 4
    cluster: int = 1
    targets: tuple[int, ...] = (80, 90)


def normal(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    return RANDOM.standard_normal(shape).astype(dtype)


def whole(dtype: DTypeLike, *shape: int) -> NDArray[Any]:
    return RANDOM.integers(-100, 100, shape).astype(dtype)


def room_for(items: NDArray[Any]) -> Array:
    return Array(np.zeros_like(items), is_written=False)


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    weights: NDArray[Any] = np.exp(scores - scores.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


def row_jobs(width: int, block: int) -> Iterator[Job]:
    """With a block shorter than its threads, Triton has several hold each item."""
    grid, sizes = (3, 1), {"BLOCK": block}

    def job(kernel: Any, arguments: list[Value], expected: dict[int, NDArray[Any]]) -> Job:
        tolerance = 0 if expected[max(expected)].dtype == np.int32 else 2e-3
        name = f"{kernel.__name__} of {width}"
        return Job(name, kernel, grid, arguments, sizes, expected, tolerance)

    x = normal(np.float32, 3, width)
    yield job(kernels.softmax, [Array(x), room_for(x), width], {1: softmax(x)})

    x, gain = normal(np.float16, 3, width), normal(np.float16, width)
    wide = x.astype(np.float32)
    means = wide.mean(axis=1)
    scales = np.sqrt(wide.var(axis=1) + 1e-5)
    y = ((wide - means[:, None]) / scales[:, None] * gain).astype(np.float16)
    arguments: list[Value] = [Array(x), Array(gain), room_for(y), room_for(means), width]
    yield job(kernels.layer_norm, arguments, {2: y, 3: means})

    x = whole(np.int32, 3, 3 * width)
    yield job(kernels.scan, [Array(x), room_for(x), 3 * width], {1: x.cumsum(1, np.int32)})

    x = whole(np.int32, 3, block)
    yield job(kernels.sort, [Array(x), room_for(x)], {1: np.sort(x)})

    arguments = [Array(x), room_for(x[0]), Array(np.zeros(2, np.int32))]
    yield job(kernels.locked_sum, arguments, {1: x.sum(0, np.int32)})


def product_jobs() -> Iterator[Job]:
    side, depth, sizes = 128, 144, {"TILE": 64, "DEPTH": 32}
    halves = normal(np.float16, 2, side * depth)
    # The top byte of an f16 is an e5m2.
    bytes_ = (halves.view(np.uint16) >> 8).astype(np.uint8)
    as_e5m2 = (bytes_.astype(np.uint16) << 8).view(np.float16)
    singles, integers = normal(np.float32, 2, side * depth), whole(np.int8, 2, side * depth)
    for stored, values, result, tolerance in [
        (halves, halves, np.float32, 1e-4),
        (singles, singles, np.float32, 5e-2),
        (bytes_, as_e5m2, np.float32, 1e-4),
        (integers, integers, np.int32, 0),
    ]:
        a, b = values.astype(np.float64)
        c = (a.reshape(side, depth) @ b.reshape(depth, side)).astype(result)
        arguments: list[Value] = [Array(stored[0]), Array(stored[1]), room_for(c), side, depth]
        name = f"product of {Array(stored).type}"
        yield Job(name, kernels.product, (2, 2), arguments, sizes, {2: c}, tolerance)

    # The last tiles hang over the edges.
    side, depth = 200, 232
    a, b = normal(np.float16, 2, side, depth)
    c = (a.astype(np.float64) @ b.astype(np.float64).T).astype(np.float32)
    for tile, warps, cluster in [(64, 4, 1), (128, 8, 1), (128, 4, 2)]:
        tiles, sizes = -(-side // tile), {"TILE": tile, "DEPTH": 64}
        factors = [Mapped(Array(factor), (tile, 64)) for factor in (a, b)]
        arguments = [*factors, Mapped(room_for(c), (tile, tile)), depth]
        name = f"mapped product by {cluster} x {warps} warps"
        kernel, grid = kernels.mapped_product, (tiles, tiles)
        yield Job(name, kernel, grid, arguments, sizes, {2: c}, 1e-4, warps, cluster, (90,))
    arguments, kernel = [Array(a), Array(b), room_for(c), side, depth], kernels.self_mapped_product
    yield Job("self-mapped product", kernel, (2, 2), arguments, sizes, {2: c}, 1e-4, targets=(90,))


def attention_job(tile: int, head: int, warps: int) -> Job:
    length, scale = 3 * tile, head**-0.5
    q, k, v = normal(np.float16, 3, length, head)
    scores = q.astype(np.float64) @ k.astype(np.float64).T * scale
    out = (softmax(np.where(np.tri(length, dtype=bool), scores, -np.inf)) @ v).astype(np.float16)
    arguments: list[Value] = [Array(q), Array(k), Array(v), room_for(out), scale]
    name, sizes = f"attention in tiles of {tile}", {"TILE": tile, "HEAD": head}
    return Job(name, kernels.attention, (3, 1), arguments, sizes, {3: out}, 2e-3, warps)


def jobs() -> Iterator[Job]:
    yield from row_jobs(25, 32)
    yield from row_jobs(400, 512)
    yield from product_jobs()
    yield attention_job(32, 32, 4)
    yield attention_job(64, 64, 4)
