"""Threads, signals, forks and workers."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest

from planetoid import NeighborIndex, Planet
from support import RADIUS, assert_same, pings, places

needs_unix = pytest.mark.skipif(sys.platform == "win32", reason="SKIPPED: needs Unix")


def long_call(name):
    """A call that takes several times the 50 ms between looks for a signal, and what it fills."""
    earth = Planet(RADIUS, threads=False, backend="portable")
    points = earth.positions(*places(12_000))
    if name == "nearest":
        index, queries = NeighborIndex(earth, points), np.broadcast_to(points, (400, 12_000, 3))
        out = np.zeros((400, 12_000, 1)), np.zeros((400, 12_000, 1), np.intp)
        return lambda: index.nearest(queries, out=out), out[0].reshape(-1)
    arguments, shape = {
        "distances": ((points[:, None], points + 1), (12_000, 12_000)),
        "distance_matrix": ((points, points + 1), (12_000, 12_000)),
        "pairwise_distances": ((points,), (12_000 * 11_999 // 2,)),
    }[name]
    out = np.zeros(shape)
    return lambda: getattr(earth, name)(*arguments, out=out), out.reshape(-1)


@needs_unix
@pytest.mark.parametrize("name", ["distances", "distance_matrix", "pairwise_distances", "nearest"])
def test_another_thread_runs_during_a_call_and_can_interrupt_it(name):
    call, out = long_call(name)
    # Queries are answered in no set order, so results are watched all through the array.
    watched = out[:: len(out) // 1000]
    watched[:] = -1

    def interrupt_once_started():
        while (watched == -1).all():
            pass
        signal.raise_signal(signal.SIGINT)

    # A shell's background jobs start with this signal ignored.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    watcher = threading.Thread(target=interrupt_once_started, daemon=True)
    watcher.start()
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        call()
        watcher.join()
    signal.signal(signal.SIGINT, previous)
    assert (watched == -1).any()


@pytest.fixture(scope="module")
def town():
    earth = Planet(RADIUS, threads=False, backend="portable")
    return NeighborIndex(earth, earth.positions(*pings(1_000_000)))


@needs_unix
@pytest.mark.parametrize(
    "call",
    [
        pytest.param(lambda i: i.nearest(k=30), id="nearest"),
        pytest.param(lambda i: i.within(radius=0.03), id="within"),
        pytest.param(lambda i: i.pairs(0.03, max_results=2**31), id="pairs"),
        pytest.param(lambda i: i.count_within(radius=3), id="count_within"),
        pytest.param(lambda i: i.sum_within(radius=0.3, values=i.points[:, 0]), id="sum_within"),
        pytest.param(lambda i: i.sum_within(i.points[:9000], 30, i.points[:, 0]), id="few sums"),
    ],
)
def test_a_signal_stops_a_call_of_many_seconds(town, call):
    """The clocks count this process's own work, so a busy machine does not upset them."""
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    start = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, 0.1)
    try:
        with pytest.raises(KeyboardInterrupt):
            call(town)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous)
    assert time.process_time() - start < 0.1 + 0.5
    assert town.count_within(town.points[0], np.inf) == len(town)


def test_threads_share_an_index_and_an_output(earth):
    points = earth.positions(*places(2000))
    index, out = NeighborIndex(earth, points.astype("f4")), np.zeros((2000, 2000))

    def work(start):
        rows = slice(start, start + 250)
        earth.distance_matrix(points[rows], points, out=out[rows])
        return index.nearest(points[rows], 3)[1]

    with ThreadPoolExecutor(4) as pool:
        rows = np.concatenate(list(pool.map(work, range(0, 2000, 250))))
    assert_same(rows, index.nearest(points, 3)[1])
    assert_same(out, Planet(RADIUS, threads=False).distance_matrix(points, points))


@pytest.mark.parametrize("order", ["F", "C"])
def test_threads_write_and_read_their_own_rows_of_one_table(order):
    earth, count = Planet(RADIUS, threads=False), 400_000
    lat, lon = places(count)
    points, table = earth.positions(lat, lon), np.zeros((count, 3), order=order)
    expected = np.column_stack([earth.distances(points, axis) for axis in np.eye(3)])

    def work(rows):
        for _ in range(20):
            for column, axis in enumerate(np.eye(3)):
                earth.distances(points[rows], axis, out=table[rows, column])
            heights = earth.coordinates(table[rows]).height
        return heights

    quarters = [slice(start, start + count // 4) for start in range(0, count, count // 4)]
    with ThreadPoolExecutor(4) as pool:
        heights = np.concatenate(list(pool.map(work, quarters)))
    assert_same(table, expected)
    assert_same(heights, earth.coordinates(expected).height)


def search(index):
    some = index.points[:1500]
    return *index.nearest(index.points, 3), index.planet.distance_matrix(some, some)


@needs_unix
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_fork_after_threads_have_started(earth):
    index = NeighborIndex(earth, earth.positions(*places(50_000)))
    expected = search(index)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(search, (index,)).get(timeout=120), expected)


def test_joblib(earth):
    points = earth.positions(*places(100_000))
    index = NeighborIndex(earth, points)
    jobs = (joblib.delayed(index.nearest)(half, 2) for half in np.split(points, 2))
    rows = np.concatenate([rows for _, rows in joblib.Parallel(2)(jobs)])
    assert_same(rows, index.nearest(points, 2)[1])


def test_scipy_is_imported_only_for_to_csr():
    script = """
import sys, planetoid
index = planetoid.NeighborIndex(planetoid.Planet(1), [[1, 0, 0]])
found = index.within([1, 0, 0], 1).sorted()
print("scipy" in sys.modules)
found.to_csr()
print("scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"False", b"True"]
