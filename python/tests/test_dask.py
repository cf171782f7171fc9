"""The results of `warpwise.dask` beside NumPy's, on the synchronous scheduler."""

import doctest
import warnings

import dask
import dask.array as da
import frameworks
import numpy as np
import pytest
from compare import ALL_TYPES, BFLOAT16, NUMPY_TYPES, assert_same, draw_items, stable_order

import warpwise as ww
import warpwise.dask as wd
from warpwise import _places
from warpwise.dask import _exchange, _quantile

METHODS = [*_places._OTHERS, *_places._PLOTTING_POSITIONS, *_places._ROUNDINGS]
CHUNKINGS = [
    (0,),
    (0, 0, 0),
    (1,),
    (90,),
    (0, 1, 0, 0, 1),
    (0, 70, 0),
    (40, 40, 40),
    (1, 0, 150, 2, 0, 33, 7),
    (3,) * 19,
]


@pytest.fixture(autouse=True)
def synchronous():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module", params=["numpy", "cupy"])
def xp(request):
    return frameworks.open_framework(request.param)


def chunked(xp, a, chunks):
    if a.dtype == BFLOAT16 and xp.module is not np:
        pytest.skip("needs NumPy's bfloat16")
    return da.from_array(xp.put(a), (tuple(chunks),), asarray=False, name=False)


def items(dtype, size, seed=0, *, exact=False):
    a = draw_items(np.random.default_rng(seed), np.dtype(dtype), size, exact=exact)
    a.flags.writeable = False
    return a


def check(xp, lazy, expected, **how):
    """Each array and each of its chunks is what it claims to be, and the values are right."""
    blocks = dask.compute(*(list(it.to_delayed().flat) for it in lazy))
    for array, found, wanted in zip(lazy, blocks, expected, strict=True):
        assert type(array._meta) is xp.module.ndarray
        assert {it.dtype.name for it in found} == {array.dtype.name}
        if array.ndim == 1 and not np.isnan(array.shape[0]):
            assert tuple(map(len, found)) == array.chunks[0]
        whole = found[0] if len(found) == 1 else np.concatenate(found, dtype=array.dtype)
        assert_same(xp, whole, wanted, **how)


def check_sort(xp, lazy, a, descending=False):
    order = stable_order(a, descending=descending)
    results = wd.sort(lazy, descending=descending, return_index=True)
    check(xp, results, (a[order], order), bits=True)


def check_topk(xp, lazy, a, k, largest):
    order = stable_order(a, descending=largest, nans_lead=True)[:k]
    best = wd.topk(lazy, k, largest=largest)
    assert isinstance(best, ww.TopK)
    check(xp, best, (a[order], order), bits=True)


def check_quantile(xp, lazy, a, q, **options):
    with warnings.catch_warnings(action="ignore"):
        expected = np.quantile(a, q, **options)
    check(xp, [wd.quantile(lazy, q, **options)], [expected])


def test_the_docstring_runs():
    assert doctest.testmod(wd) == (0, 3)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ALL_TYPES, ids=str)
def test_sorts_of_each_type(xp, dtype, descending):
    for seed in range(2):
        a = items(dtype, 250, seed)
        check_sort(xp, chunked(xp, a, (100, 0, 17, 133)), a, descending)


@pytest.mark.parametrize("chunks", CHUNKINGS, ids=str)
def test_each_function_takes_any_chunks(xp, chunks):
    a = np.random.default_rng(1).integers(-9, 9, sum(chunks)).astype(np.float32)
    lazy = chunked(xp, a, chunks)
    check(xp, [wd.sort(lazy)], [np.sort(a)])
    check(xp, [wd.argsort(lazy, descending=True)], [stable_order(a, descending=True)])
    check(xp, [wd.cumsum(lazy)], [np.cumsum(a)])
    check_sort(xp, lazy, a)
    for k in {0, min(2, len(a)), len(a)}:
        check_topk(xp, lazy, a, k, True)
    if len(a):
        check_quantile(xp, lazy, a, [0, 0.3, 1])


def test_both_zeros_and_all_nans_keep_their_order(xp):
    pool = np.array([0, 1 << 31, 0x7FC00000, 0xFFC00001, 0x7F800001], np.uint32).view(np.float32)
    a = np.random.default_rng(2).choice(pool, 600)
    lazy = chunked(xp, a, (100,) * 6)
    for descending in (False, True):
        expected = a[stable_order(a, descending=descending)]
        check(xp, [wd.sort(lazy, descending=descending)], [expected], bits=True)


@pytest.mark.parametrize(("fan", "count"), [(2, 3), (2, 9), (3, 11), (4, 21), (64, 67)])
def test_sorts_in_stages(xp, monkeypatch, fan, count):
    monkeypatch.setattr(_exchange, "MAX_FAN", fan)
    chunks = np.random.default_rng(count).choice([0, 1, 9, 30], count).tolist()
    a = items("f4", sum(chunks), count)
    check_sort(xp, chunked(xp, a, chunks), a, descending=count == 11)


def test_the_sorted_array_has_even_chunks_and_can_be_sliced(xp):
    a = np.zeros(103, np.int8)
    result = wd.argsort(chunked(xp, a, (0, 100, 0, 3)))
    assert result.chunks == ((25, 26, 26, 26),)
    check(xp, [result[20:30]], [np.arange(20, 30)])
    assert wd.sort(chunked(xp, a[:2], (0, 0, 2, 0, 0))).chunks == ((1, 1),)


def test_bytes_in_the_other_order():
    xp, a = frameworks.open_framework("numpy"), np.arange(90, 0, -1).astype(">i4")
    lazy = chunked(xp, a, (30, 20, 40))
    check_sort(xp, lazy, a)
    check_topk(xp, lazy, a, 4, False)
    check_quantile(xp, lazy, a, [0.4])
    check(xp, [wd.cumsum(lazy)], [np.cumsum(a)])


@pytest.mark.parametrize("largest", [True, False])
@pytest.mark.parametrize("dtype", ALL_TYPES, ids=str)
def test_topk_of_each_type(xp, dtype, largest):
    a = items(dtype, 130, 3)
    for k in (5, 40, 70):
        check_topk(xp, chunked(xp, a, (40, 3, 0, 37, 20, 30)), a, k, largest)


@pytest.mark.parametrize("dtype", NUMPY_TYPES, ids=str)
def test_cumsum_of_each_type(xp, dtype):
    a = items(dtype, 100, 4, exact=True)
    lazy = chunked(xp, a, (0, 9, 30, 0, 1, 20, 11, 4, 25))
    with np.errstate(all="ignore"):
        check(xp, [wd.cumsum(lazy)], [np.cumsum(a)])


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float16", "float64"])
def test_cumsum_in_a_given_type(xp, dtype):
    a = np.random.default_rng(5).integers(0, 30, 60) * (np.arange(60) > 24)
    check(xp, [wd.cumsum(chunked(xp, a, (10,) * 6), dtype=dtype)], [np.cumsum(a, dtype=dtype)])


@pytest.mark.parametrize("dtype", [np.dtype("f2"), BFLOAT16], ids=str)
def test_half_floats_are_carried_in_float32(xp, dtype):
    a = np.array([4096] + [1] * 63, dtype)
    expected = np.cumsum(a, dtype=np.float32).astype(dtype)
    check(xp, [wd.cumsum(chunked(xp, a, (2,) * 32))], [expected])


@pytest.mark.parametrize("method", METHODS)
def test_quantiles_by_each_method(xp, method):
    a = np.random.default_rng(6).standard_normal(401).astype(np.float32)
    lazy = chunked(xp, a, (200, 0, 150, 51))
    check_quantile(xp, lazy, a, [1, 0.5, 0.001, 0.25, 0.5, 0], method=method)


@pytest.mark.parametrize("dtype", ALL_TYPES, ids=str)
def test_quantiles_of_each_type_are_those_of_one_array(xp, dtype):
    for seed, method in enumerate(["nearest", "higher" if dtype == np.bool_ else "linear"]):
        a = items(dtype, 150, seed)
        result = wd.quantile(chunked(xp, a, (60, 1, 89)), [0, 0.37, 1], method=method)
        check(xp, [result], [ww.quantile(a, [0, 0.37, 1], method=method)])


@pytest.mark.parametrize("keepdims", [False, True])
@pytest.mark.parametrize(
    "q", [0.3, 1, np.float64(0.3), [], [0.5], [[0.1, 0.2], [0.9, 0.4]]], ids=str
)
def test_the_shape_and_type_of_quantiles_follow_q(xp, q, keepdims):
    a = np.arange(50, dtype=np.float32)
    result = wd.quantile(chunked(xp, a, (20, 30)), q, keepdims=keepdims)
    expected = ww.quantile(a, q, keepdims=keepdims)
    assert result.shape == expected.shape
    check(xp, [result], [expected])


@pytest.mark.parametrize("by_sorting", [False, True])
def test_many_quantiles_and_a_nan(xp, monkeypatch, by_sorting):
    if by_sorting:
        monkeypatch.setattr(_quantile, "_MAX_SAMPLES", 0)
    a = np.random.default_rng(7).integers(0, 99, 300).astype(np.float64)
    for given in (a, np.where(np.arange(300) == 123, np.nan, a)):
        check_quantile(xp, chunked(xp, given, (100, 0, 170, 30)), given, np.linspace(0, 1, 77))


def test_chunks_of_unknown_sizes(xp):
    whole = np.random.default_rng(8).integers(-20, 20, 200).astype(np.int16)
    whole[40:80] = -1
    lazy = chunked(xp, whole, (40,) * 5)

    def above(bound):
        # Dask forgets the kind of the chunks here.
        return lazy[lazy > bound].map_blocks(lambda chunk: chunk, meta=lazy._meta)

    some, a = above(0), whole[whole > 0]
    check_sort(xp, some, a)
    check_topk(xp, some, a, 50, True)
    check_quantile(xp, some, a, [0.2, 0.9])
    check(xp, [wd.cumsum(some)], [np.cumsum(a)])

    none = above(99)
    check_sort(xp, none, a[:0])
    with pytest.raises(ValueError, match="k is 1, and must be from 0 to the array's length, 0"):
        wd.topk(none, 1).values.compute()
    with pytest.raises(IndexError, match="no quantile"):
        wd.quantile(none, 0.5).compute()


def test_results_feed_further_steps_on_threads(xp):
    a = np.random.default_rng(9).integers(0, 99, 120)
    lazy = chunked(xp, a, (30,) * 4) + 1
    with dask.config.set(scheduler="threads", num_workers=2):
        result = wd.cumsum(wd.sort(lazy)[::2] - wd.quantile(lazy, 0.5, method="lower"))
        expected = np.cumsum(np.sort(a + 1)[::2] - np.quantile(a + 1, 0.5, method="lower"))
        assert_same(xp, result.compute(), expected)


LINE = da.arange(6, chunks=2)
CALLS = [wd.sort, wd.argsort, wd.cumsum, lambda a: wd.topk(a, 1), lambda a: wd.quantile(a, 0.5)]


@pytest.mark.parametrize(
    ("a", "error", "words"),
    [
        (np.arange(3), TypeError, "must be a Dask array"),
        (LINE.reshape(3, 2), ValueError, "one dimension, and has 2"),
        (LINE.sum(), ValueError, "one dimension, and has 0"),
        (LINE.astype(complex), TypeError, "complex128 are not supported"),
        (da.ma.masked_less(LINE, 2), TypeError, "MaskedArray"),
    ],
)
def test_a_bad_array_is_refused_at_once(a, error, words):
    for call in CALLS:
        with pytest.raises(error, match=words):
            call(a)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: wd.sort(LINE, 1), np.exceptions.AxisError, "axis 1"),
        (lambda: wd.argsort(LINE, kind="bubble"), ValueError, "sort kind"),
        (lambda: wd.cumsum(LINE, dtype=object), TypeError, "object are not supported"),
        (lambda: wd.topk(LINE, 7), ValueError, "k is 7"),
        (lambda: wd.topk(LINE[LINE > 0], -1), ValueError, "k is -1"),
        (lambda: wd.topk(LINE, 1.0), TypeError, "integer"),
        (lambda: wd.quantile(LINE, 1.5), ValueError, r"range \[0, 1\]"),
        (lambda: wd.quantile(LINE, np.nan), ValueError, r"range \[0, 1\]"),
        (lambda: wd.quantile(LINE, LINE / 9), TypeError, "q must be known"),
        (lambda: wd.quantile(LINE, 0.5, method="best"), ValueError, "not a valid method"),
        (lambda: wd.quantile(LINE > 2, 0.5), TypeError, "cannot be interpolated"),
        (lambda: wd.quantile(LINE[:0], 0.5), IndexError, "no quantile"),
    ],
)
def test_a_bad_argument_is_refused_at_once(call, error, words):
    with pytest.raises(error, match=words):
        call()
