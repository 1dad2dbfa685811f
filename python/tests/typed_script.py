"""An ordinary script. `.ci/python` checks it with `mypy --strict`, and `test_docs.py` runs it."""

import math

import numpy as np
from numpy.typing import NDArray

from planetoid import NeighborIndex, Planet

earth = Planet(6371.0088)
lat, lon = np.array([51.47, 51.1481, 49.0097]), np.array([-0.4543, -0.1903, 2.5479])
points: NDArray[np.float64] = earth.positions(lat, lon)
narrow: NDArray[np.float32] = earth.positions(lat, lon, dtype=np.float32)
index = NeighborIndex(earth, points)


def to_paris(lat: float, lon: float) -> float:
    return earth.distances_deg(lat, lon, 48.86, 2.35)


def all_to_paris() -> NDArray[np.float64]:
    return earth.distances_deg(lat, lon, 48.86, 2.35)


def latitudes(points: NDArray[np.float32]) -> NDArray[np.float32]:
    return earth.coordinates(points).latitude_deg


def gaps() -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    distances, rows = index.nearest(k=1)
    return distances[:, 0], rows[:, 0]


def mean_nearby(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return index.sum_within(points, 50, values) / index.count_within(points, 50)


def farthest() -> float:
    return float(earth.distance_matrix(points, points).max())


assert round(to_paris(51.47, -0.4543)) == round(all_to_paris()[0]) == 352
assert math.isclose(float(earth.distances(points[0], points[2])), farthest())
assert np.allclose(latitudes(narrow), lat)
assert gaps()[1].tolist() == [1, 0, 1]
assert mean_nearby(np.array([1.0, 3.0, 5.0])).tolist() == [2, 2, 5]
labels: list[int] = index.clusters(50, min_samples=2).tolist()
assert labels == [0, 0, -1]
assert [len(rows) for rows, _ in index.within(radius=50).sorted()] == [1, 1, 0]
assert index.within(radius=50).to_csr().nnz == 2 * len(index.pairs(50)[0])
