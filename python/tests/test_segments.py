"""Each function on segments, against a loop over them."""

from itertools import pairwise

import numpy as np
import pytest
from compare import INTEGERS, NUMPY_TYPES, agree, arrays, is_float, stable_order
from hypothesis import given
from hypothesis import strategies as st

import warpwise as ww

UFUNCS = {"sum": np.add, "min": np.minimum, "max": np.maximum}


@st.composite
def segmented(draw, **options):
    a = draw(arrays(dims=(1, 1), **options))
    offsets = sorted(draw(st.lists(st.integers(0, a.size), min_size=1, max_size=6)))
    return a, draw(st.sampled_from([offsets, *(np.array(offsets, dtype) for dtype in INTEGERS)]))


def pieces(a, offsets):
    return np.split(a, list(offsets))


def ends_of(dtype):
    if dtype.kind in "iu":
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return (-np.inf, np.inf) if is_float(dtype) else (False, True)


@given(segmented(), st.booleans(), st.booleans())
def test_segment_sort(xp, case, descending, return_index):
    def each(a, offsets, descending, return_index):
        orders = [stable_order(piece, descending=descending) for piece in pieces(a, offsets)]
        values = np.concatenate(list(map(np.take, pieces(a, offsets), orders)), dtype=a.dtype)
        return (values, np.concatenate(orders)) if return_index else values

    agree(
        xp,
        "segment_sort",
        *case,
        descending=descending,
        return_index=return_index,
        reference=each,
        bits=True,
    )


@given(segmented(), st.integers(0, 9), st.booleans())
def test_segment_topk(xp, case, k, largest):
    def each(a, offsets, k, largest):
        values = np.full((len(offsets) - 1, k), ends_of(a.dtype)[not largest], a.dtype)
        indices = np.full(values.shape, -1)
        for row, (start, end) in enumerate(pairwise(offsets)):
            order = stable_order(a[start:end], descending=largest, nans_lead=True)[:k]
            values[row, : order.size], indices[row, : order.size] = a[start:end][order], order
        return values, indices

    agree(xp, "segment_topk", *case, k, largest, reference=each, bits=True)


@given(segmented(types=NUMPY_TYPES, exact=True), st.sampled_from(list(UFUNCS)), st.booleans())
def test_segment_scan_and_reduce(xp, case, op, exclusive):
    dtype = UFUNCS[op].accumulate(case[0]).dtype
    nothing = np.array([0 if op == "sum" else ends_of(dtype)[op == "min"]], dtype)

    def folds(a, offsets):
        return [UFUNCS[op].accumulate(np.concatenate([nothing, it])) for it in pieces(a, offsets)]

    def scan(a, offsets, op, exclusive):
        return np.concatenate([it[:-1] if exclusive else it[1:] for it in folds(a, offsets)])

    def reduce(a, offsets, op):
        return np.array([it[-1] for it in folds(a, offsets)[1:-1]], dtype)

    agree(xp, "segment_scan", *case, op, exclusive=exclusive, reference=scan)
    agree(xp, "segment_reduce", *case, op, reference=reduce)


@pytest.mark.parametrize(
    ("offsets", "error", "cause"),
    [
        (np.array([0, 3, 2]), ValueError, "offset 2 is less"),
        (np.array([0, 5]), ValueError, "offset 1"),
        (np.array([-1, 2], np.int32), ValueError, "offset 0"),
        (np.array([0.0, 2]), TypeError, "integers"),
        (np.array([[0, 2]]), ValueError, "shape"),
        (np.array([], int), ValueError, "at least one"),
    ],
)
def test_bad_offsets(xp, offsets, error, cause):
    calls = ww.segment_sort, ww.segment_scan, ww.segment_reduce, lambda *it: ww.segment_topk(*it, 1)
    for call in calls:
        with pytest.raises(error, match=cause):
            call(xp.put(np.arange(4.0)), xp.put(offsets))


def test_an_unknown_operator(xp):
    with pytest.raises(ValueError, match="'mean'"):
        ww.segment_reduce(xp.put(np.arange(4)), [0, 4], "mean")
