"""Scans and reductions, against NumPy."""

import numpy as np
import pytest
from compare import BFLOAT16, INTEGERS, NUMPY_TYPES, agree, arrays, axes_of, axis_sets_of, widened
from hypothesis import given
from hypothesis import strategies as st

import warpwise as ww


def through_float32(function):
    def call(a, *args, **kwargs):
        result = function(widened(a), *args, **kwargs)
        return result.astype(BFLOAT16) if a.dtype == BFLOAT16 else result

    return call


@given(arrays(exact=True), st.data())
def test_cumsum(xp, a, data):
    agree(xp, "cumsum", a, data.draw(axes_of(a)), reference=through_float32(np.cumsum))


@given(arrays(), st.data(), st.sampled_from([("cummin", np.minimum), ("cummax", np.maximum)]))
def test_running_extremes(xp, a, data, which):
    def running(a, axis):
        return which[1].accumulate(a.reshape(-1) if axis is None or a.ndim == 0 else a, axis or 0)

    agree(xp, which[0], a, data.draw(axes_of(a)), reference=through_float32(running))


@given(arrays(exact=True), st.data(), st.booleans())
def test_sum(xp, a, data, keepdims):
    axis = data.draw(axis_sets_of(a))
    agree(xp, "sum", a, axis, keepdims=keepdims, reference=through_float32(np.sum))


@given(arrays(INTEGERS), st.sampled_from([*INTEGERS, bool]), st.sampled_from(["sum", "cumsum"]))
def test_sums_of_a_given_type_wrap(xp, a, dtype, name):
    agree(xp, name, a, dtype=dtype)


@given(arrays(NUMPY_TYPES[:3], exact=True), st.sampled_from(["f4", float, bool]))
def test_floats_are_cast_before_a_sum(xp, a, dtype):
    agree(xp, "cumsum", a, dtype=dtype)


@given(arrays(), st.data(), st.sampled_from(["min", "max"]), st.booleans())
def test_extremes(xp, a, data, name, keepdims):
    reference = through_float32(getattr(np, name))
    agree(xp, name, a, data.draw(axis_sets_of(a)), keepdims=keepdims, reference=reference)


@given(arrays(), st.data(), st.sampled_from(["argmin", "argmax"]), st.booleans())
def test_places_of_extremes(xp, a, data, name, keepdims):
    def place(a, *args, **kwargs):
        return getattr(np, name)(widened(a), *args, **kwargs)

    agree(xp, name, a, data.draw(axes_of(a)), keepdims=keepdims, reference=place)


@given(arrays(NUMPY_TYPES, exact=True), st.data(), st.sampled_from(["sum", "min", "max"]))
def test_initial_and_where(xp, a, data, name):
    rng = np.random.default_rng(a.size)
    masks = [
        rng.random(a.shape) < 0.5,
        rng.random(a.shape[-1:]) < 0.5,
        False,
        np.ones(6, bool),
        np.ones(1),
    ]
    options = data.draw(
        st.fixed_dictionaries(
            {}, optional={"initial": st.sampled_from([1, 0, 300]), "where": st.sampled_from(masks)}
        )
    )
    agree(xp, name, a, data.draw(axis_sets_of(a)), **options)


@pytest.mark.parametrize("name", ["cumsum", "sum", "max", "argmax", "median"])
def test_out(xp, name):
    a = np.arange(6, dtype=np.int32).reshape(2, 3)
    expected = getattr(np, name)(a, axis=1)
    out = xp.put(np.zeros(expected.shape[::-1], expected.dtype).T)
    assert getattr(ww, name)(xp.put(a), axis=1, out=out) is out
    np.testing.assert_array_equal(xp.get(out), expected)
    with pytest.raises(ValueError, match="out has the shape"):
        getattr(ww, name)(xp.put(a), axis=0, out=xp.put(np.zeros(5)))
    with pytest.raises(TypeError, match="out must be"):
        getattr(ww, name)(xp.put(a), out=[])


def test_long_sums_of_floats(xp):
    a = np.random.default_rng(3).random(30_001, np.float32)
    for name in ("sum", "cumsum"):
        agree(xp, name, a, rtol=1e-4)
    assert xp.get(ww.cumsum(xp.put(np.ones(5000, np.float16))))[-1] == 5000


def test_more_dimensions_than_one_copy_takes(xp):
    a = np.arange(3**8, dtype=np.int16).reshape((3,) * 8)[(slice(None, None, 2),) * 8].T
    agree(xp, "cumsum", a)
    agree(xp, "flatnonzero", a)
    agree(xp, "sum", a, 3, where=a % 3 == 0)
