"""Pickles that a release has written open, whole, in every later one.

Each file in `pickles/` is a dictionary of everything that pickles, written by the release and in
the protocol that its name gives. Never write one again: add files for a release that stores more.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from planetoid import Coordinates, Frames, NeighborIndex, Neighbors, Planet
from support import assert_same

DEFAULTS = {
    "radius": 6371.0088,
    "center": (0.0, 0.0, 0.0),
    "rotation": (0.0, 0.0, 0.0, 1.0),
    "axes": "z_up_right_handed",
    "inverted": False,
    "threads": True,
}
EVERY_OPTION = {
    "radius": 5.0,
    "center": (1.0, 2.0, 3.0),
    "rotation": (0.0, 2.0, 0.0, 0.0),
    "axes": "y_up_left_handed",
    "inverted": True,
    "threads": False,
}
# From the centre of that planet: along x, along y, against x, and a missing point.
POINTS = [[6, 2, 3], [1, 7, 3], [-4, 2, 3], [np.nan, 0, 0]]
QUARTER_TURN = 5 * np.pi / 2


@pytest.fixture(params=[1, 2, 4, 5], ids="protocol {}".format)
def stored(request):
    path = Path(__file__).parent / "pickles" / f"0.2.0-protocol-{request.param}.pickle"
    return pickle.loads(path.read_bytes())


def settings(planet):
    assert type(planet) is Planet
    return {name: getattr(planet, name) for name in DEFAULTS}


def test_a_planet_with_defaults(stored):
    assert settings(stored["defaults"]) == DEFAULTS
    assert stored["defaults"].positions(90, 0).tolist() == [0, 0, 6371.0088]


def test_a_planet_with_every_option(stored):
    planet = stored["every option"]
    assert settings(planet) == EVERY_OPTION
    assert planet.positions([90, 0], 0).tolist() == [[1, 7, 3], [1, 2, -2]]
    # It was made with `backend="portable"`, which is not stored.
    assert planet.backend == Planet(1).backend


@pytest.mark.parametrize(
    "axes", ["z_up_right_handed", "z_up_left_handed", "y_up_right_handed", "y_up_left_handed"]
)
def test_each_name_of_axes(stored, axes):
    assert settings(stored[axes]) == DEFAULTS | {"axes": axes}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_an_index(stored, dtype):
    index = stored[f"{dtype} index"]
    assert type(index) is NeighborIndex
    assert settings(index.planet) == EVERY_OPTION
    assert_same(index.points, np.array(POINTS, dtype))
    distances, rows = index.nearest(index.points[0], 4)
    assert rows.tolist() == [0, 1, 2, 4]
    assert distances.dtype == dtype
    expected = [0, QUARTER_TURN, 2 * QUARTER_TURN, np.inf]
    assert_allclose(distances, expected, rtol=4 * np.finfo(dtype).eps)


def test_neighbors(stored):
    found = stored["neighbors"]
    assert type(found) is Neighbors
    assert_same(found.offsets, np.int64([0, 2, 5, 7, 7]))
    assert_same(found.indices, np.int64([0, 1, 1, 0, 2, 2, 1]))
    assert_allclose(found.distances / QUARTER_TURN, [0, 1, 0, 1, 1, 0, 1], rtol=1e-15)
    assert found.target_count == 4
    assert found.to_csr().shape == (4, 4)


def test_coordinates_and_frames(stored):
    coordinates, frames = stored["coordinates"], stored["frames"]
    assert type(coordinates) is Coordinates
    assert coordinates.latitude_deg.tolist() == [0, 90]
    assert coordinates.longitude_deg.tolist() == [90, 0]
    assert coordinates.height.tolist() == [28, -36]
    assert type(frames) is Frames
    assert frames.up.tolist() == [1, 0, 0]
    assert frames.north.tolist() == [0, 0, 1]
    assert frames.east.tolist() == [0, 1, 0]
