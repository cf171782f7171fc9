"""Sorts, top-k, searches and quantiles, against NumPy."""

import numpy as np
import pytest
from compare import (
    ALL_TYPES,
    BFLOAT16,
    FLOATS,
    NUMPY_TYPES,
    agree,
    arrays,
    axes_of,
    axis_sets_of,
    draw_items,
    stable_order,
    widened,
)
from hypothesis import given
from hypothesis import strategies as st

import warpwise as ww

METHODS = [
    "linear",
    "lower",
    "higher",
    "nearest",
    "midpoint",
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "median_unbiased",
    "normal_unbiased",
]


def sorted_pair(a, axis, descending=False, nans_lead=False):
    np.sort(a, axis)
    order = stable_order(a, axis, descending=descending, nans_lead=nans_lead)
    return np.take_along_axis(a.reshape(-1) if axis is None else a, order, axis or 0), order


@given(arrays(), st.data(), st.booleans())
def test_sort_and_argsort(xp, a, data, descending):
    options = {"axis": data.draw(axes_of(a)), "descending": descending}

    def pair(a, return_index=True, **options):
        return sorted_pair(a, **options)

    agree(xp, "sort", a, reference=lambda a, **it: pair(a, **it)[0], bits=True, **options)
    agree(xp, "sort", a, reference=pair, bits=True, return_index=True, **options)
    if a.ndim:
        agree(xp, "argsort", a, reference=lambda a, **it: pair(a, **it)[1], **options)


@given(arrays(NUMPY_TYPES), st.data())
def test_the_sorts_are_numpys_stable_ones(xp, a, data):
    for name in ("sort", "argsort"):
        agree(xp, name, a, data.draw(axes_of(a)), kind="stable", bits=True)


@pytest.mark.skipif(np.lib.NumpyVersion(np.__version__) < "2.5.0", reason="NumPy cannot descend")
@given(arrays(NUMPY_TYPES, dims=(1, 2)))
def test_descending_is_numpys(xp, a):
    agree(xp, "argsort", a, stable=True, descending=True)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "bubble"},
        {"kind": 3},
        {"order": "x"},
        {"kind": "heap", "stable": True},
        {"axis": 0.5},
    ],
)
def test_bad_options_of_a_sort(xp, options):
    agree(xp, "sort", np.arange(3), **options)


@given(arrays(), st.data(), st.booleans())
def test_topk(xp, a, data, largest):
    def best(a, k, axis, largest):
        pair = sorted_pair(a, axis, largest, nans_lead=True)
        if not 0 <= k <= pair[0].shape[axis or 0]:
            raise ValueError
        return tuple(it.take(range(k), axis or 0) for it in pair)

    k = data.draw(st.sampled_from([1, 2, 1, 2, 0, 3, 20, -1]))
    agree(xp, "topk", a, k, data.draw(axes_of(a)), largest, reference=best, bits=True)


@pytest.mark.parametrize("dtype", [BFLOAT16, np.dtype("f4"), np.dtype("i8")])
def test_long_lines(xp, dtype):
    a = draw_items(np.random.default_rng(1), dtype, 20_000, exact=False)
    agree(
        xp,
        "sort",
        a,
        -1,
        reference=lambda a, axis, **_: sorted_pair(a, axis),
        return_index=True,
        bits=True,
    )
    values, indices = ww.topk(xp.put(a), 2100, largest=False)
    np.testing.assert_array_equal(xp.get(indices), stable_order(a)[:2100])
    assert xp.get(values).tobytes() == a[stable_order(a)[:2100]].tobytes()


@given(arrays(dims=(1, 1)), st.data(), st.sampled_from(["left", "right"]), st.booleans())
def test_searchsorted(xp, a, data, side, with_sorter):
    v = data.draw(
        arrays([a.dtype.newbyteorder("=")])
        | arrays(ALL_TYPES)
        | st.sampled_from([0, -0.0, 300, [1, 2.5]])
    )
    order = stable_order(a)

    def places(a, v, side, sorter):
        return np.searchsorted(widened(a), widened(np.asarray(v)), side, sorter)

    keys, sorter = (a, order) if with_sorter else (a[order], None)
    agree(xp, "searchsorted", keys, v, side, sorter, reference=places)


@pytest.mark.parametrize(
    "options",
    [
        {"side": "up"},
        {"sorter": [0, 1]},
        {"sorter": [0, 3, 1]},
        {"sorter": [0, -1, 1]},
        {"sorter": [0.0, 1, 2]},
    ],
)
def test_bad_options_of_a_search(xp, options):
    agree(xp, "searchsorted", np.arange(3), 1, **options)


def without_overflow(a):
    """NumPy's gap between two integers wraps, and is exact beyond 2^53."""
    return (a >> 8 * a.itemsize // 2).astype(a.dtype) if a.dtype.kind in "iu" else a


@given(arrays(NUMPY_TYPES), st.data(), st.booleans())
def test_median(xp, a, data, keepdims):
    axis = data.draw(axis_sets_of(a))
    if a.size or not isinstance(axis, tuple):
        agree(xp, "median", a, axis, keepdims=keepdims)


FRACTIONS = st.sampled_from([0.5, 0.0, 1.0, 0.25, 1 / 3, 0.9]) | st.floats(0, 1)


@given(arrays(NUMPY_TYPES), st.data(), st.sampled_from(METHODS), st.booleans())
def test_quantile(xp, a, data, method, keepdims):
    lists = st.lists(FRACTIONS, min_size=1, max_size=4)
    q = data.draw(
        FRACTIONS
        | lists
        | lists.map(np.float32)
        | st.sampled_from([0, 1, [[0.1], [1]], 1.5, np.nan])
    )
    a, axis = np.asarray(without_overflow(a)), data.draw(axis_sets_of(a))

    def native(*args, **kwargs):
        result = np.quantile(*args, **kwargs)
        return result.astype(result.dtype.newbyteorder("="))

    if a.size or not isinstance(axis, tuple):
        agree(xp, "quantile", a, q, axis, method=method, keepdims=keepdims, reference=native)


@pytest.mark.parametrize("method", [*METHODS, "cubic"])
def test_each_method_at_each_place(xp, method):
    for count in (1, 2, 5, 8):
        agree(xp, "quantile", np.arange(count) ** 2, np.arange(81) / 80, method=method)


@pytest.mark.parametrize("dtype", [*FLOATS[1:], np.dtype("i2")])
def test_quantiles_of_a_long_array_are_selected(xp, dtype):
    a = (np.random.default_rng(2).normal(size=9000) * 100).astype(dtype)
    agree(xp, "median", a)
    agree(xp, "quantile", a, [0.001, 0.5, 0.77])
    if dtype.kind == "f":
        a[77] = np.nan
        agree(xp, "median", a)


def test_the_gap_between_integers_does_not_wrap(xp):
    assert xp.get(ww.quantile(xp.put(np.int8([-128, 127])), 0.5)) == -0.5


def test_quantiles_of_bfloat16(xp):
    a = xp.put(np.array([1, 2, 4, 8], BFLOAT16))
    for found, expected in (ww.median(a), 3), (ww.quantile(a, 0.25), 1.75):
        assert (xp.get(found), xp.get(found).dtype) == (expected, BFLOAT16)
