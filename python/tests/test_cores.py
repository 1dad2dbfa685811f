"""Large calls use the pool's threads in any layout, and give what one thread gives."""

import os
import time
from dataclasses import astuple
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from planetoid import NeighborIndex, Neighbors, Planet
from support import RADIUS, assert_same, places

COUNT = 1_000_000


@cache
def inputs(threads):
    earth, (lat, lon) = Planet(RADIUS, threads=threads), places(COUNT)
    points = earth.positions(lat, lon)
    index = NeighborIndex(earth, points[:50_000])
    c_order, narrow = np.ascontiguousarray(points), points.astype(np.float32)
    found = index.within(radius=200)
    return SimpleNamespace(**locals())


CALLS = {
    "positions": lambda x: x.earth.positions(x.lat, x.lon),
    "distances_deg": lambda x: x.earth.distances_deg(x.lat, x.lon, x.lat[::-1], 0),
    "one against many": lambda x: x.earth.distances(x.points[0], x.points),
    "C order": lambda x: x.earth.coordinates(x.c_order),
    "mixed precision": lambda x: x.earth.distances(x.narrow, x.points),
    "an outer product": lambda x: x.earth.bearings(x.points[:999, None], x.c_order[:1001]),
    "a short last axis": lambda x: x.earth.distances(x.points[:, None], x.points[:2]),
    "a strided out": lambda x: x.earth.positions(x.lat, x.lon, out=np.empty((COUNT, 3))),
    "a copied out": lambda x: x.earth.positions(x.lat[None], x.lon, out=np.empty((1, COUNT, 3))),
    "a wide matrix": lambda x: x.earth.distance_matrix(x.points[:2], x.c_order),
    "a tall matrix": lambda x: x.earth.distance_matrix(x.c_order, x.points[:2]),
    "pairwise_distances": lambda x: x.earth.pairwise_distances(x.points[:4200]),
    "an index": lambda x: NeighborIndex(x.earth, x.c_order[:300_000]).points,
    "nearest": lambda x: x.index.nearest(x.c_order[:200_000], 2),
    "within": lambda x: x.index.within(radius=300),
    "sorted": lambda x: x.found.sorted(),
    "pairs": lambda x: x.index.pairs(400),
    "count_within": lambda x: x.index.count_within(radius=1000),
    "sum_within": lambda x: x.index.sum_within(radius=1000, values=x.lat[:50_000]),
    "clusters": lambda x: x.index.clusters(200),
}


def with_share_of_others(call, threads):
    """The call's result, and the share of its processor time that other threads spent."""
    arguments = inputs(threads)
    # The pool's threads stay awake for a moment after a call.
    time.sleep(0.005)
    everyone, own = time.process_time(), time.thread_time()
    result = call(arguments)
    own, everyone = time.thread_time() - own, time.process_time() - everyone
    return astuple(result) if isinstance(result, Neighbors) else result, 1 - own / everyone


@pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2,
    reason="SKIPPED: needs Linux and two cores",
)
@pytest.mark.parametrize("name", CALLS)
def test_threads_take_part(name):
    # On a busy machine the pool may get no core, and then stands back for a quarter of a second.
    for _ in range(100):
        result, share = with_share_of_others(CALLS[name], threads=True)
        if share > 0.25:
            break
        time.sleep(0.3)
    assert share > 0.25
    expected, share = with_share_of_others(CALLS[name], threads=False)
    assert share < 0.1
    assert_same(result, expected)


@pytest.mark.parametrize("shape", [(40_001,), (20_001, 2), (3, 7, 2003), (5, 1, 3001, 3)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_jobs_may_start_anywhere_in_an_array(earth, shape, dtype):
    lat, lon = (np.asfortranarray(degrees, dtype)[::-1] for degrees in places(shape))
    expected = earth.positions(lat.astype(float).ravel(), lon.astype(float).ravel())
    assert_same(earth.positions(lat, lon).reshape(-1, 3), expected)
    table = np.zeros((*shape, 7))
    earth.positions(lat, lon, out=table[::-1, ..., 1::2])
    assert_same(table[::-1, ..., 1::2].reshape(-1, 3), expected)
    assert not table[..., ::2].any()


def test_a_large_triangle_is_that_of_the_matrix(earth):
    points = earth.positions(*places(4161))
    upper = ~np.tri(len(points), dtype=bool)
    assert_same(earth.pairwise_distances(points), earth.distance_matrix(points, points)[upper])
