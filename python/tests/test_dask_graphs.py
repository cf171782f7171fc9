"""The graphs of `warpwise.dask`: their laziness, keys and sizes, and what each task holds."""

import collections
import operator

import dask.array as da
import numpy as np
import pytest
from dask.local import get_sync
from dask.order import order as priorities
from dask.utils import key_split
from distributed.stealing import fast_tasks
from interpreter import run

import warpwise.dask as wd
from warpwise.dask import _brackets, _exchange
from warpwise.dask._graph import FAN_IN, Graph, levels
from warpwise.dask._orders import Order

CALLS = {
    "sort": wd.sort,
    "argsort": wd.argsort,
    "cumsum": wd.cumsum,
    "topk": lambda a: wd.topk(a, 100).values,
    "quantile": lambda a: wd.quantile(a, [0.1, 0.5]),
}
#: With a fan of 6, these make 6 groups of 6.
CHUNKS, CHUNK_LEN, FAN = 36, 400, 6
COUNT = CHUNKS * CHUNK_LEN
RISING = np.arange(COUNT, dtype=np.float32)
ORDERS = {
    "random": np.random.default_rng(0).permutation(RISING),
    "sorted": RISING,
    "reversed": RISING[::-1],
    "equal": np.ones_like(RISING),
    # Neighbouring chunks go to buckets that are a group apart, and the other way round.
    "transposed": RISING.reshape(FAN, FAN, -1).swapaxes(0, 1).ravel(),
}
EVEN, UNEVEN = (CHUNK_LEN,) * CHUNKS, (800,) * 17 + (0, 1) * 9 + (791,)


def arrays_in(result):
    if isinstance(result, tuple):
        return [array for part in result for array in arrays_in(part)]
    return [result] if isinstance(result, np.ndarray) else []


def keys_held(results):
    """Only keys are float32. A view holds all that it is a view of."""
    owners = [it if it.base is None else it.base for it in arrays_in(results)]
    return sum({id(it): it.size for it in owners if it.dtype == np.float32}.values())


def measure(lazy, a, chunks):
    """The result, and the most keys that a task took or gave. No task may change its inputs."""
    parts = [part.copy() for part in np.split(a, np.cumsum(chunks)[:-1])]
    graph = {("input", at): part for at, part in enumerate(parts)}
    result, loads = lazy(da.Array(graph, "input", (chunks,), meta=a[:0])), []

    def before(key, _, state):
        inputs = tuple(state["cache"][it] for it in state["dependencies"][key])
        for array in arrays_in(inputs):
            array.flags.writeable = False
        loads.append(keys_held(inputs))

    def after(_, value, *__):
        loads.append(keys_held(value))

    callbacks = [(None, None, before, after, None)]
    blocks = get_sync(dict(result.dask), result.__dask_keys__(), callbacks=callbacks)
    return np.concatenate(blocks), max(loads)


def test_the_error_without_dask_names_the_extra():
    program = """
        import sys
        sys.modules["dask"] = None
        try:
            import warpwise.dask
        except ImportError as error:
            print(error)
    """
    assert "warpwise[dask]" in run(program).stdout


def test_building_computes_nothing_and_keys_are_the_same_in_each_process():
    program = """
        import dask, dask.array as da, warpwise.dask as wd
        from warpwise import _devices
        dask.config.set(scheduler=lambda *_, **__: 1 / 0)
        a = da.arange(900, chunks=9)
        for it in (wd.sort(a), wd.argsort(a), wd.cumsum(a), *wd.topk(a, 3), wd.quantile(a, 0.5)):
            print(dask.base.tokenize(sorted(map(str, it.dask))))
        print(_devices._gpus, _devices._has_no_gpu)
    """
    first, second = run(program).stdout, run(program).stdout
    assert first == second
    assert first.endswith("{} False\n")


def test_other_arguments_give_other_keys():
    a = da.arange(12.0, chunks=4)
    results = [
        *(call(it) for it in (a, a + 1) for call in (wd.sort, wd.argsort, wd.cumsum)),
        wd.sort(a, descending=True),
        wd.cumsum(a, dtype="f4"),
        *(it for k in (2, 3, 9) for largest in (True, False) for it in wd.topk(a, k, -1, largest)),
        *(wd.quantile(a, q) for q in (0.5, 0.6, [0.5])),
        wd.quantile(a, 0.5, method="lower"),
        wd.quantile(a, 0.5, keepdims=True),
    ]
    assert len({it.name for it in results}) == len(results)


@pytest.mark.parametrize(
    ("name", "most"),
    [
        ("sort", (2700, 59_000)),
        ("argsort", (2700, 59_000)),
        ("cumsum", (400, 4000)),
        ("topk", (120, 1100)),
        ("quantile", (330, 3200)),
    ],
)
def test_the_number_of_tasks(name, most):
    for chunks, limit in zip((100, 1000), most, strict=True):
        a = da.zeros(chunks << 20, chunks=1 << 20)
        tasks = dict(CALLS[name](a).dask)
        assert len(tasks) - chunks <= limit
        fans = [len(task.dependencies) for task in tasks.values() if hasattr(task, "dependencies")]
        assert max(fans) <= _exchange.MAX_FAN + 2


def test_the_scheduler_knows_that_taking_a_part_is_quick():
    graph = Graph(da.zeros(1))
    assert key_split(graph.part(graph.chunks()[0], 0).key) in fast_tasks


@pytest.mark.parametrize("chunks", [20, 100])
def test_the_parcels_of_a_sender_are_taken_apart_together(chunks):
    """A worker that has spilled them then reads them once, and not once for each receiver."""
    tasks = dict(wd.sort(da.zeros(chunks * 100, chunks=100)).dask)
    turns, parts = priorities(tasks), collections.defaultdict(list)
    for key, task in tasks.items():
        if getattr(task, "func", None) is operator.getitem:
            parts[task.dependencies].append(turns[key])
    assert len(parts) >= chunks
    assert all(max(own) - min(own) < 2 * len(own) for own in parts.values())


def test_a_running_sum_is_shallow_and_needs_no_later_chunk():
    a = da.zeros(1000, chunks=1)
    result = wd.cumsum(a)
    needs = result.dask.get_all_dependencies()

    def depth(key):
        return 1 + max(map(depth, needs[key]), default=0)

    assert depth((result.name, 999)) < 15
    culled = result.dask.cull({(result.name, 5)})
    assert {key[1] for key in culled if key[0] == a.name} == set(range(6))


@pytest.mark.parametrize(
    ("order", "chunks", "fan"),
    [
        *((order, EVEN, FAN) for order in ORDERS),
        ("sorted", UNEVEN, FAN),
        ("equal", UNEVEN, 3),
        ("transposed", EVEN, 4),
        ("equal", EVEN, CHUNKS),
    ],
    ids=lambda it: {EVEN: "even", UNEVEN: "uneven"}.get(it),
)
def test_no_task_of_a_sort_holds_over_three_chunks(monkeypatch, order, chunks, fan):
    monkeypatch.setattr(_exchange, "MAX_FAN", fan)
    a = ORDERS[order]
    found, load = measure(wd.argsort, a, chunks)
    np.testing.assert_array_equal(found, np.argsort(a, kind="stable"))
    assert load <= 3 * max(chunks)


@pytest.mark.parametrize("order", ["random", "sorted", "equal"])
def test_no_task_of_a_quantile_holds_over_two_chunks(order):
    a, q = ORDERS[order], [0.01, 0.5, 0.77]
    found, load = measure(lambda it: wd.quantile(it, q), a, EVEN)
    np.testing.assert_array_equal(found, np.quantile(a, q))
    assert load <= 2 * CHUNK_LEN


@pytest.mark.parametrize("k", [CHUNK_LEN // 2, 10 * CHUNK_LEN])
def test_no_task_of_topk_holds_over_three_chunks(k):
    a = ORDERS["random"][: 12 * CHUNK_LEN]
    found, load = measure(lambda it: wd.topk(it, k).values, a, EVEN[:12])
    np.testing.assert_array_equal(found, np.sort(a)[::-1][:k])
    assert load <= 3 * CHUNK_LEN


@pytest.mark.parametrize("distinct", [1, 5, 10**9])
@pytest.mark.parametrize("count", [3, 40, 300])
def test_brackets_hold_their_ranks_within_the_margins(count, distinct):
    rng, precision = np.random.default_rng(count), 50
    lens = rng.choice([0, 1, 300, 5000], count) + 2000 * (np.arange(count) == 1)
    chunks = [np.sort(rng.integers(0, distinct, n)) for n in lens]
    graph = Graph(da.zeros(1))
    columns = [graph.add("columns", tuple, [it]) for it in chunks]
    tops = _brackets.sample(graph, Order.ASCENDING, columns, precision)
    samples = get_sync(graph._tasks, [it.key for it in tops])
    assert sum(len(it.codes) for it in samples) <= FAN_IN * levels(count) * precision

    ranks = np.linspace(0, lens.sum() - 1, 200).astype(np.int64)
    brackets = _brackets.bracket(samples, ranks, ranks + 1)
    starts, ends = sum(_brackets.cut(Order.ASCENDING, brackets, *it) for it in enumerate(chunks))
    margins = np.array([ranks - starts, ends - (ranks + 1)])
    assert 0 <= margins.min() <= margins.max() <= lens.sum() / precision
