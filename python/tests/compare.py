"""Arrays of every type and layout, and comparing a call with NumPy's."""

import warnings

import ml_dtypes
import numpy as np
import pytest
from hypothesis import strategies as st

import warpwise as ww

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOATS = [np.dtype(name) for name in ("f2", "f4", "f8")]
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
NUMPY_TYPES = [*FLOATS, *INTEGERS, np.dtype(bool)]
ALL_TYPES = [BFLOAT16, *NUMPY_TYPES]


def is_float(dtype):
    return dtype == BFLOAT16 or dtype.kind == "f"


def draw_items(rng, dtype, size, *, exact):
    """Any bits, with many ties and edge cases; or small whole numbers, whose sums are `exact`."""
    if dtype.kind == "b":
        return rng.random(size) < rng.choice([0.1, 0.5, 1.0])
    bits = np.dtype(f"u{dtype.itemsize}")
    pool = rng.integers(0, np.iinfo(bits).max, rng.choice([2, 9, 500]), bits, True).view(dtype)
    if is_float(dtype):
        nans = (np.array(np.nan, dtype).view(bits) | np.arange(3, dtype=bits)).view(dtype)
        edges = np.concatenate([np.array([0.0, -0.0, np.inf, -np.inf, 1], dtype), nans, -nans])
        pool = rng.integers(-1, 2, pool.size).astype(dtype) if exact else pool
    else:
        edges = np.array([0, 1, np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
    pool = np.concatenate([pool, edges[rng.random(edges.size) < rng.choice([0, 0.2, 0.9])]])
    return rng.choice(pool, size)


@st.composite
def arrays(draw, types=ALL_TYPES, *, dims=(0, 4), exact=False):
    """Read-only ones, which may be transposed, strided, reversed, broadcast or byte-swapped."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    dtype = types[rng.integers(len(types))]
    ndim = rng.integers(dims[0], dims[1] + 1)
    extents = [0, 1, 1, 2, 2, 3, 3, 4, 5, 7] + [33, 90] * int(ndim <= 2)
    shape = rng.choice(extents, ndim).tolist()
    steps = rng.choice([1, 1, 1, 1, 1, 2, -1], ndim).tolist()
    stored = [1 if rng.random() < 0.05 else extent for extent in shape]
    room = [extent * abs(step) for extent, step in zip(stored, steps, strict=True)]
    a = draw_items(rng, dtype, int(np.prod(room)), exact=exact).reshape(room)
    if dtype != BFLOAT16 and rng.random() < 0.15:
        a = a.byteswap().view(dtype.newbyteorder())
    a = np.broadcast_to(a[(*(slice(None, None, step) for step in steps), ...)], shape)
    return a.transpose(rng.permutation(ndim)) if rng.random() < 0.3 else a


def axes_of(a):
    """One axis, which is now and then out of range, or none."""
    good = list(range(-a.ndim, a.ndim))
    return st.sampled_from([None, *good * 3, None, a.ndim, -a.ndim - 1])


def axis_sets_of(a):
    several = (
        st.lists(st.integers(-a.ndim, a.ndim - 1), max_size=3).map(tuple) if a.ndim else st.just(())
    )
    return axes_of(a) | several


def widened(a):
    """NumPy does not order the NaNs of bfloat16."""
    return a.astype(np.float32) if a.dtype == BFLOAT16 else a


def stable_order(a, axis=-1, *, descending=False, nans_lead=False):
    a = widened(a)
    if not descending:
        return np.argsort(a, axis, kind="stable")
    if axis is None:
        a, axis = a.reshape(-1), 0
    reversed_keys = -a if a.dtype.kind == "f" else ~a
    return np.lexsort([reversed_keys, ~np.isnan(a) if nans_lead else np.isnan(a)], axis)


def assert_same(xp, found, expected, *, bits=False, rtol=0):
    if isinstance(expected, tuple):
        assert isinstance(found, tuple)
        for one, other in zip(found, expected, strict=True):
            assert_same(xp, one, other, bits=bits, rtol=rtol)
        return
    found = xp.get(found)
    if xp.keeps_byte_order:
        assert found.dtype == expected.dtype or expected.ndim == 0
        assert isinstance(found, np.ndarray) == (expected.ndim > 0)
    assert (found.dtype.name, found.shape) == (expected.dtype.name, expected.shape)
    if bits:
        assert found.astype(expected.dtype).tobytes() == expected.tobytes()
    elif rtol:
        np.testing.assert_allclose(widened(found), widened(expected), rtol=rtol)
    else:
        np.testing.assert_array_equal(widened(found), widened(expected))


def agree(xp, name, *args, reference=None, bits=False, rtol=0, **kwargs):
    """The call gives what NumPy gives, or raises what that raises. No input changes."""

    def put(argument):
        return xp.put(argument) if isinstance(argument, np.ndarray) else argument

    ours, our_kwargs = [put(it) for it in args], {key: put(it) for key, it in kwargs.items()}
    with warnings.catch_warnings(action="ignore"):
        try:
            expected = (reference or getattr(np, name))(*args, **kwargs)
        except (TypeError, ValueError, IndexError, OverflowError) as error:
            with pytest.raises(
                next(it for it in type(error).__mro__ if it.__name__[0] not in "_U")
            ):
                getattr(ww, name)(*ours, **our_kwargs)
            return
        assert_same(xp, getattr(ww, name)(*ours, **our_kwargs), expected, bits=bits, rtol=rtol)
    assert xp.get(ours[0]).astype(args[0].dtype).tobytes() == args[0].tobytes()
