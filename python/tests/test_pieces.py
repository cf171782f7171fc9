"""NumPy arrays that are larger than a cap on GPU memory."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import frameworks
import numpy as np
import pytest
from compare import BFLOAT16, agree, draw_items, stable_order

import warpwise as ww

CAP = 200_000
TYPES = [np.dtype(name) for name in ("f8", ">f4", "i8", "u4")]


@pytest.fixture(autouse=True)
def capped(plain_emulator):
    ww.set_memory_cap(CAP)
    yield
    ww.set_memory_cap(None)


@pytest.fixture
def xp():
    return frameworks.open_framework("numpy")


def too_large(dtype, *, exact=False, seed=0):
    """With many ties, zeros of both signs and NaNs of several kinds."""
    dtype = np.dtype(dtype)
    native, rng = dtype.newbyteorder("="), np.random.default_rng(seed)
    size = (CAP // dtype.itemsize // 30 + 1) * 10
    parts = [draw_items(rng, native, size, exact=exact) for _ in range(3)]
    return rng.permutation(np.concatenate(parts)).astype(dtype)


@pytest.mark.parametrize("dtype", [*TYPES, BFLOAT16], ids=str)
def test_sorts_keep_numpys_ties(xp, dtype):
    a = too_large(dtype)
    agree(xp, "sort", a, reference=lambda a: a[stable_order(a)], bits=True)
    order = stable_order(a, descending=True)
    values, indices = ww.sort(a, descending=True, return_index=True)
    assert (values.dtype, values.tobytes()) == (a.dtype, a[order].tobytes())
    assert indices.dtype == np.int64
    np.testing.assert_array_equal(indices, order)


def test_an_array_of_any_layout_is_flattened(xp):
    a = too_large("i8").reshape(10, -1).T[::-1]
    agree(xp, "argsort", a, axis=None, kind="stable")
    unaligned = np.frombuffer(b"\0" + a.tobytes(), a.dtype, offset=1)
    agree(xp, "cumsum", unaligned)
    agree(xp, "sum", a, axis=(1, 0), keepdims=True, initial=5)


@pytest.mark.parametrize("k", [0, 20, 9000])
def test_topk(k):
    a = too_large("f8")
    for largest in (True, False):
        order = stable_order(a, descending=largest, nans_lead=True)[:k]
        values, indices = ww.topk(a, k, largest=largest)
        assert values.tobytes() == a[order].tobytes()
        np.testing.assert_array_equal(indices, order)


@pytest.mark.parametrize("dtype", [*TYPES, np.dtype(bool), np.dtype("i1")], ids=str)
def test_scans_reductions_and_selections(xp, dtype):
    a = too_large(dtype, exact=True)
    for name in ("cumsum", "sum", "min", "max", "flatnonzero"):
        agree(xp, name, a)
    agree(xp, "cummax", a, reference=lambda a: np.maximum.accumulate(a))


def test_dtype_and_out(xp):
    a = np.arange(CAP).astype(np.int16)
    agree(xp, "sum", a, dtype=np.float64)
    agree(xp, "cumsum", a, dtype=np.uint8)
    out = np.empty(CAP, np.int32)
    assert ww.cumsum(a, out=out) is out
    np.testing.assert_array_equal(out, np.cumsum(a, dtype=np.int32))


@pytest.mark.parametrize("equal_nan", [True, False])
def test_unique(xp, equal_nan):
    a = too_large("f8").reshape(10, -1)
    a[::3, 7] = np.nan
    extras = {"return_index": True, "return_inverse": True, "return_counts": True}
    agree(xp, "unique", a, equal_nan=equal_nan, **extras)
    agree(xp, "unique", a, equal_nan=equal_nan)


def test_counts(xp):
    a = np.random.default_rng(0).integers(0, 300, CAP // 7)
    agree(xp, "bincount", a, minlength=310)
    agree(xp, "bincount", a)
    for options in ({}, {"bins": [3, 9, 200], "density": True}, {"bins": "sturges"}):
        agree(xp, "histogram", a / 3, rtol=1e-12, **options)
    agree(xp, "histogram", a, bins=7, range=(5, 50))


def test_bad_arguments_are_refused_as_ever(xp):
    a = np.arange(-1, CAP)
    for name, options in [("sort", {"axis": 1}), ("cumsum", {"axis": -2}), ("bincount", {})]:
        agree(xp, name, a, **options)
    with pytest.raises(ValueError, match="k is"):
        ww.topk(a, a.size + 1)
    with pytest.raises(ValueError, match="out has the shape"):
        ww.cumsum(a, out=np.empty(3, a.dtype))
    with pytest.raises(ValueError, match="must not be negative"):
        ww.set_memory_cap(-1)


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda a: ww.sort(a.reshape(2, -1)), "work along an axis cannot go"),
        (lambda a: ww.sum(a, where=a > 0), "with `where` cannot go"),
        (lambda a: ww.histogram(a, weights=a), "with weights cannot go"),
        (lambda a: ww.sort(pytest.importorskip("torch").asarray(a)), "not NumPy's cannot go"),
        (ww.median, f"the cap on GPU memory is {CAP} bytes"),
    ],
)
def test_what_cannot_go_in_pieces_says_so(call, reason):
    a = np.ones(CAP)
    with pytest.raises(MemoryError, match=reason):
        call(a)
    ww.set_memory_cap(None)
    assert call(a) is not None


def test_a_result_is_writable_and_outlives_what_was_kept():
    sums = ww.cumsum(np.ones(CAP, np.int32))[5:]
    ww.release_memory()
    sums += 1
    assert sums[[0, -1]].tolist() == [7, CAP + 1]


def test_a_result_is_freed_with_its_last_reference():
    gc.disable()
    try:
        result = weakref.ref(ww.cumsum(np.ones(CAP)))
        assert result() is None
    finally:
        gc.enable()


def test_threads_share_the_cap():
    sizes = [CAP // 20, CAP // 4, CAP // 17, CAP] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda size: ww.cumsum(np.ones(size))[-1], sizes)) == sizes
