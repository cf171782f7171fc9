"""Triton kernels of the usual kinds. All are correct."""

import triton
import triton.language as tl


@triton.jit
def softmax(source: tl.tensor, target: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(source + at, mask=columns < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, axis=0))
    tl.store(target + at, weights / tl.sum(weights, axis=0), mask=columns < width)


@triton.jit
def layer_norm(
    source: tl.tensor,
    gain: tl.tensor,
    target: tl.tensor,
    means: tl.tensor,
    width: tl.tensor,
    BLOCK: tl.constexpr,
) -> None:
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    inside = columns < width
    x = tl.load(source + row * width + columns, mask=inside, other=0.0).to(tl.float32)
    mean = tl.sum(x, axis=0) / width
    centred = tl.where(inside, x - mean, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred, axis=0) / width + 1e-5)
    tl.store(means + row, mean)
    y = centred * scale * tl.load(gain + columns, mask=inside)
    tl.store(target + row * width + columns, y, mask=inside)


@triton.jit
def scan(source: tl.tensor, target: tl.tensor, width: tl.tensor, BLOCK: tl.constexpr) -> None:
    carry = 0
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        at = tl.program_id(0) * width + columns
        items = tl.load(source + at, mask=columns < width, other=0)
        tl.store(target + at, carry + tl.cumsum(items, axis=0), mask=columns < width)
        carry += tl.sum(items, axis=0)


@triton.jit
def sort(source: tl.tensor, target: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + at, tl.sort(tl.load(source + at)))


@triton.jit
def locked_sum(source: tl.tensor, totals: tl.tensor, lock: tl.tensor, BLOCK: tl.constexpr) -> None:
    """Adds each row to `totals`. The first to take the lock overwrites them instead."""
    columns, used = tl.arange(0, BLOCK), lock + 1
    row = tl.load(source + tl.program_id(0) * BLOCK + columns)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    if tl.load(used) == 0:
        tl.atomic_xchg(used, 1)
    else:
        row += tl.load(totals + columns)
    tl.store(totals + columns, row)
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """`c = a @ b`, all by rows."""
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), c.dtype.element_ty)
    for start in range(0, k, DEPTH):
        steps = start + tl.arange(0, DEPTH)
        left = tl.load(a + rows[:, None] * k + steps[None, :], mask=steps[None, :] < k, other=0.0)
        right = tl.load(
            b + steps[:, None] * n + columns[None, :], mask=steps[:, None] < k, other=0.0
        )
        total = tl.dot(left, right, total, out_dtype=c.dtype.element_ty)
    tl.store(c + rows[:, None] * n + columns[None, :], total)


@triton.jit
def mapped_product(
    a: tl.tensor_descriptor,
    b: tl.tensor_descriptor,
    c: tl.tensor_descriptor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """`c = a @ b.T`, through tensor maps."""
    row, column = tl.program_id(0) * TILE, tl.program_id(1) * TILE
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        total = tl.dot(a.load([row, start]), b.load([column, start]).T, total)
    c.store([row, column], total)


@triton.jit
def self_mapped_product(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    TILE: tl.constexpr,
    DEPTH: tl.constexpr,
) -> None:
    """The same, with maps that each block makes for itself."""
    left = tl.make_tensor_descriptor(a, [n, k], [k, 1], [TILE, DEPTH])
    right = tl.make_tensor_descriptor(b, [n, k], [k, 1], [TILE, DEPTH])
    result = tl.make_tensor_descriptor(c, [n, n], [n, 1], [TILE, TILE])
    mapped_product(left, right, result, k, TILE, DEPTH)


@triton.jit
def attention(
    q: tl.tensor,
    k: tl.tensor,
    v: tl.tensor,
    out: tl.tensor,
    scale: tl.tensor,
    TILE: tl.constexpr,
    HEAD: tl.constexpr,
) -> None:
    """Causal, with a running softmax."""
    rows, features = tl.program_id(0) * TILE + tl.arange(0, TILE), tl.arange(0, HEAD)
    queries = tl.load(q + rows[:, None] * HEAD + features[None, :])
    greatest, mass = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, HEAD), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        columns = start + tl.arange(0, TILE)
        at = columns[:, None] * HEAD + features[None, :]
        scores = tl.dot(queries, tl.trans(tl.load(k + at))) * scale
        scores = tl.where(rows[:, None] >= columns[None, :], scores, -float("inf"))
        raised = tl.maximum(greatest, tl.max(scores, axis=1))
        weights, decay = tl.exp(scores - raised[:, None]), tl.exp(greatest - raised)
        mass, greatest = mass * decay + tl.sum(weights, axis=1), raised
        total = tl.dot(weights.to(q.dtype.element_ty), tl.load(v + at), total * decay[:, None])
    tl.store(out + rows[:, None] * HEAD + features[None, :], total / mass[:, None])
