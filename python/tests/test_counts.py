"""Distinct items, histograms and nonzero items, against NumPy."""

import numpy as np
import pytest
from compare import BFLOAT16, NUMPY_TYPES, agree, arrays, axes_of, widened
from hypothesis import given
from hypothesis import strategies as st

import warpwise as ww

FLAGS = st.fixed_dictionaries(
    dict.fromkeys(["return_index", "return_inverse", "return_counts", "equal_nan"], st.booleans())
)


@given(arrays(), FLAGS)
def test_unique(xp, a, flags):
    def distinct(a, **flags):
        everything = flags | {"return_index": True}
        values, index, *rest = np.unique(widened(a), **everything)
        extras = [index] * flags["return_index"] + rest
        return (values.astype(a.dtype), *extras) if extras else values.astype(a.dtype)

    agree(xp, "unique", a, reference=distinct, **flags)


@given(
    arrays([np.dtype("f4"), np.dtype("i2"), np.dtype(bool)], dims=(1, 3), exact=True),
    st.data(),
    FLAGS,
)
def test_unique_slices(xp, a, data, flags):
    axis = data.draw(axes_of(a).filter(lambda axis: axis is not None))
    agree(xp, "unique", a.astype(a.dtype.newbyteorder("=")), axis=axis, **flags)


@given(arrays())
def test_flatnonzero(xp, a):
    agree(xp, "flatnonzero", a, reference=lambda a: np.flatnonzero(widened(a)))


@given(
    arrays(NUMPY_TYPES[2:], dims=(1, 1)),
    st.sampled_from([0, 0, 5, 400, -1]),
    st.booleans(),
    st.data(),
)
def test_bincount(xp, a, minlength, is_weighted, data):
    if a.dtype.kind in "iu":
        a = (a % 100).astype(a.dtype) - a.dtype.type(
            data.draw(st.sampled_from([0, 0, 0, a.dtype.kind == "i"]))
        )
    weights = np.arange(a.size) / 4 if is_weighted else None
    if minlength >= 0 or a.dtype.kind != "f":
        agree(xp, "bincount", a, weights, minlength)


def test_more_bins_than_the_histogram_takes(xp, monkeypatch):
    monkeypatch.setattr(ww._count, "_MAX_COUNTED_BINS", 8)
    a = np.random.default_rng(4).integers(0, 50, 300).astype(np.uint8)
    agree(xp, "bincount", a)
    agree(xp, "histogram", a, 9)


def test_bad_arguments_of_bincount(xp):
    agree(xp, "bincount", np.ones((2, 2), int))
    agree(xp, "bincount", np.ones(2, int), np.ones(3))
    with pytest.raises(ValueError, match="bins"):
        ww.bincount(xp.put(np.array([2**62])))
    assert ww.bincount([], minlength=2).tolist() == [0, 0]


BINS = st.sampled_from(
    [10, 1, 7, 300, 0, 2.5, "auto", "sqrt", [-1, 0, 0, 1], [-np.inf, 0.5, 200], [1, 0], [3]]
)
RANGES = st.sampled_from([None, None, (-1, 1), (0.1, 100.3), (2, 2), (1, 0), (0, np.inf)])


@given(
    arrays(NUMPY_TYPES[1:], exact=True),
    BINS,
    RANGES,
    st.booleans(),
    st.sampled_from([None, None, "f4", "i8"]),
)
def test_histogram(xp, a, bins, bounds, density, weight_type):
    a = np.asarray(a // (1 << 8 * a.itemsize - 8), a.dtype) if a.dtype.kind in "iu" else a
    weights = weight_type and (np.arange(a.size) % 5).astype(weight_type).reshape(a.shape)
    agree(xp, "histogram", a, bins, bounds, density, weights, rtol=1e-14 * density)


def test_histograms_at_the_limits_of_their_types(xp):
    near = 2**60 + np.arange(8)
    agree(xp, "histogram", near, near[::2].copy())
    agree(xp, "histogram", np.random.default_rng(5).normal(size=999).astype(np.float16), 12)
    agree(xp, "histogram", np.linspace(0, 1, 1001, dtype=np.float32), 1000)
    counts, edges = ww.histogram(xp.put(np.array([0, 1, 1, 4], BFLOAT16)), 2)
    assert (xp.get(counts).tolist(), xp.get(edges).tolist()) == ([3, 1], [0, 2, 4])


@pytest.mark.parametrize("least", [-1, 0, 40, 300])
def test_small_ids_are_looked_up(xp, monkeypatch, least):
    monkeypatch.setattr(ww._unique, "_MIN_TABLE_USES", 1)
    a = np.random.default_rng(6).integers(least, least + 50, (9, 11), np.int16).T
    agree(xp, "unique", a, return_inverse=True)
