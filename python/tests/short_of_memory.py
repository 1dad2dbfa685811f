"""Makes the call that its argument names with ever more memory to spare, until it succeeds.

It prints how often the call raised `MemoryError`. `test_memory.py` runs it in a process of its own.
"""

import itertools
import resource
import sys
from dataclasses import astuple
from pathlib import Path

import numpy as np

from planetoid import NeighborIndex, Neighbors, Planet
from support import RADIUS, assert_same, places

STEP = 2**17

earth = Planet(RADIUS, threads=False)
lat, lon = places(100_000)
points = earth.positions(lat, lon)
narrow = points.astype(np.float32, order="C")
few, many = NeighborIndex(earth, points[:300]), NeighborIndex(earth, points)
found = many.within(points[:2], np.inf)

CALLS = {
    "positions": lambda: earth.positions(lat, lon),
    "a list": lambda: earth.distances_deg([0.0] * len(lon), lon, 10, 20),
    "a strided out": lambda: earth.positions(lat, lon, out=np.empty((len(lat), 3))),
    "a copied out": lambda: earth.positions(lat[None], lon, out=np.empty((1, len(lat), 3))),
    "frames": lambda: earth.frames(narrow),
    "distance_matrix": lambda: earth.distance_matrix(narrow, points[:3]),
    "a wide matrix": lambda: earth.distance_matrix_deg(lat[:3], lon[:3], lat, lon),
    "pairwise_distances": lambda: earth.pairwise_distances_deg(lat[:1000], lon[:1000]),
    "an index": lambda: NeighborIndex(earth, points).nearest(points[0], 3),
    "a widened index": lambda: NeighborIndex(earth, narrow).nearest(points[0], 3),
    "nearest": lambda: few.nearest(narrow, 3, radius=lon + 2000),
    "nearest of one": lambda: many.nearest(points[0], len(many)),
    "within": lambda: few.within(points[:20_000], 4000),
    "pairs": lambda: many.pairs(50),
    "count_within": lambda: few.count_within(narrow, 4000),
    "sum_within": lambda: many.sum_within(radius=50, values=lat),
    "clusters": lambda: many.clusters(50, 2),
    "sorted": found.sorted,
}


def address_space():
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def with_spare_memory(spare, call):
    """The result of `call`, or None if it raises `MemoryError`."""
    limits = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (address_space() + spare, limits[1]))
    try:
        return call()
    except MemoryError:
        return None
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def comparable(result):
    return astuple(result) if isinstance(result, Neighbors) else result


if __name__ == "__main__":
    call = CALLS[sys.argv[1]]
    expected = call()
    for refusals in itertools.count():
        result = with_spare_memory(refusals * STEP, call)
        if result is not None:
            break
    assert_same(comparable(result), comparable(expected))
    print(refusals)
