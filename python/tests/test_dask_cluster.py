"""`warpwise.dask` on worker processes, which these tests start on the loopback address."""

import logging
import os
import signal

import dask
import dask.array as da
import frameworks
import numpy as np
import pytest
from compare import assert_same
from distributed import Client, Event, LocalCluster, Queue, futures_of

import warpwise.dask as wd

WORKERS = 2
#: Seconds, after which a test fails instead of hanging.
TIMEOUT = 120


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=WORKERS,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard, the scheduler would take a fixed port for HTTP.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.ERROR,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["numpy", "cupy"])
def xp(request, client):
    # Workers cannot import this file, so what they run is local, and goes by value.
    def let_cupy_travel():
        """Dask's own way to send CuPy's arrays needs RMM or Numba. With neither, it pickles."""
        from distributed.protocol import dask_deserialize, dask_serialize

        try:
            import distributed.protocol.cupy  # noqa: F401
        except ImportError:
            for table in (dask_serialize, dask_deserialize):
                table.register_lazy("cupy", lambda: None)

    framework = frameworks.open_framework(request.param)
    if request.param == "cupy":
        let_cupy_travel()
        client.wait_for_workers(WORKERS, TIMEOUT)
        client.run(let_cupy_travel)
    return framework


def keys(count):
    return np.random.default_rng(count).integers(-500, 500, count).astype(np.float32)


@pytest.mark.parametrize("chunks", [(900, 0, 2500, 1, 1599), (20,) * 70], ids=["direct", "staged"])
def test_workers_give_what_numpy_gives(client, xp, chunks):
    a, q = keys(sum(chunks)), [0, 0.25, 0.999]
    lazy = da.from_array(a, (chunks,)).map_blocks(xp.module.asarray, meta=xp.put(a[:0]))
    order, best = np.argsort(a, kind="stable"), np.argsort(-a, kind="stable")[:9]
    results = (wd.sort(lazy), wd.argsort(lazy), wd.cumsum(lazy), wd.quantile(lazy, q))
    found = dask.compute(*results, *wd.topk(lazy, 9), scheduler=client)
    assert_same(xp, found, (a[order], order, np.cumsum(a), np.quantile(a, q), a[best], best))


def test_a_sort_outlives_a_worker(client):
    def pause_in_buckets():
        from warpwise.dask import _sort

        def gather(*arguments):
            _sort.gather = original
            Queue("paused").put(os.getpid())
            Event("resume").wait(TIMEOUT)
            return original(*arguments)

        original, _sort.gather = _sort.gather, gather

    a = keys(8000)
    client.wait_for_workers(WORKERS, TIMEOUT)
    addresses = {pid: address for address, pid in client.run(os.getpid).items()}
    client.run(pause_in_buckets)
    paused = Queue("paused", client)
    values, indices = client.persist(wd.sort(da.from_array(a, 1000), return_index=True))

    # This worker is within the sort of a bucket, and has parcels that no other has.
    victim = paused.get(TIMEOUT)
    assert victim in addresses
    assert not any(future.done() for future in futures_of(values))
    holders = client.run_on_scheduler(
        lambda dask_scheduler: [
            [worker.address for worker in task.who_has or ()]
            for task in dask_scheduler.tasks.values()
            if task.prefix.name == "split-stage" and task.nbytes > 1000
        ]
    )
    assert [addresses[victim]] in map(list, holders)
    os.kill(victim, signal.SIGKILL)
    Event("resume", client).set()

    found = [it.result(TIMEOUT) for it in client.compute([values, indices])]
    np.testing.assert_array_equal(found[0], np.sort(a))
    np.testing.assert_array_equal(found[1], np.argsort(a, kind="stable"))
    assert victim not in client.run(os.getpid).values()
