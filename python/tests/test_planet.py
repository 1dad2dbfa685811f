"""A planet's settings, and pickles."""

import pickle

import numpy as np
import pytest

from planetoid import NeighborIndex, Planet
from support import assert_same, places

SETTINGS = {
    "center": (1.0, 2.0, 3.0),
    "rotation": (0.0, 1.0, 0.0, 2.0),
    "axes": "y_up_left_handed",
    "inverted": True,
    "threads": False,
}


@pytest.mark.parametrize(
    ("settings", "north", "east"),
    [
        ({}, [0, 0, 1], [0, 1, 0]),
        ({"axes": "z_up_left_handed"}, [0, 0, 1], [0, -1, 0]),
        ({"axes": "y_up_right_handed"}, [0, 1, 0], [1, 0, 0]),
        ({"axes": "y_up_left_handed"}, [0, 1, 0], [-1, 0, 0]),
        ({"inverted": True}, [0, 0, 1], [0, -1, 0]),
    ],
)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_axes_and_faces(settings, north, east, dtype):
    poles = Planet(1, **settings).positions(dtype([90, 0]), dtype([0, 90]), dtype=dtype)
    assert poles.tolist() == [north, east]


def test_settings_are_kept_shown_and_compared():
    planet = Planet(5, **SETTINGS)
    assert {name: getattr(planet, name) for name in SETTINGS} == SETTINGS
    assert repr(Planet(5)) == "Planet(5.0)"
    assert eval(repr(planet)) == planet
    assert len({planet, Planet(5, **SETTINGS), Planet(5)}) == 2
    assert Planet(5, backend="portable").backend == "portable"


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"radius": -1}, ValueError, "`radius` must be positive and finite, but is -1.0"),
        ({"radius": 10**400}, ValueError, "too large"),
        ({"radius": "1"}, TypeError, "real number"),
        ({"center": (0, np.nan, 0)}, ValueError, "`center` must be finite"),
        ({"center": (0, 0)}, ValueError, "length 3"),
        ({"rotation": (0, 0, 0, 0)}, ValueError, "`rotation` must be other than zero"),
        ({"axes": "up"}, ValueError, "`axes` must be one of .*z_up_right_handed"),
        ({"backend": "GPU"}, ValueError, "`backend` must be one of .*portable"),
        ({"threads": 4}, TypeError, "bool"),
    ],
)
def test_bad_settings(settings, error, message):
    with pytest.raises(error, match=message):
        Planet(**{"radius": 1} | settings)


def test_a_planet_too_large_for_float32():
    planet = Planet(1e30)
    assert planet.positions(np.float32(90), 0).tolist() == [0, 0, 1e30]
    with pytest.raises(ValueError, match=r"needs float64 arrays.*`radius`"):
        planet.positions(90, 0, dtype=np.float32)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_pickles(protocol, dtype):
    planet = Planet(5, **SETTINGS)
    points = planet.positions(*places(100)).astype(dtype)
    index = NeighborIndex(planet, points)
    saved = pickle.dumps((index, index.within(points, 1), planet.frames(points)), protocol)
    loaded, found, frames = pickle.loads(saved)
    assert loaded.planet == planet
    assert_same(loaded.nearest(points, 3), index.nearest(points, 3))
    assert_same(found.indices, loaded.within(points, 1).indices)
    assert_same(frames, planet.frames(points))
    assert b"_native" not in saved
    assert b"_results" not in saved


def test_a_pickle_holds_only_the_arguments():
    planet = Planet(5, backend="portable", **SETTINGS)
    assert planet.__reduce__()[1] == (Planet, (5.0,), SETTINGS)
    index = NeighborIndex(planet, [[1, 0, 0]])
    assert index.__reduce__() == (NeighborIndex, (planet, index.points))
