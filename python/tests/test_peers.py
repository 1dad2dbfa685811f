"""Answers against GeographicLib, SciPy's rotations and the textbook."""

import numpy as np
import pandas as pd
import pytest
from geographiclib.geodesic import Geodesic
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from planetoid import Planet
from support import CLOSE, RADIUS, places, radians

SPHERE = Geodesic(RADIUS, 0)


def solve(problem, *columns):
    return pd.DataFrame(problem(*row) for row in zip(*columns, strict=True))


@pytest.mark.parametrize("backend", ["portable", "AVX2", "AVX-512"])
@pytest.mark.parametrize(("dtype", "bound"), [(np.float64, 4e-15), (np.float32, 1.6e-6)])
def test_distances_match_geographiclib(backend, dtype, bound):
    """The bound is the crate's for a position plus its bound for a distance."""
    try:
        earth = Planet(RADIUS, backend=backend)
    except ValueError:
        pytest.skip(f"SKIPPED: this processor has no {backend}")
    awkward = [(90, 0, -90, 0), (0, 0, 0, 180), (0, 179.5, 0, -179.5), (10, 20, 10, 20.000001)]
    degrees = np.hstack([[*places(500, 1), *places(500, 2)], np.transpose(awkward)]).astype(dtype)
    expected = solve(SPHERE.Inverse, *degrees.tolist()).s12
    rows = earth.distances(
        earth.positions(*degrees[:2], dtype=dtype), earth.positions(*degrees[2:], dtype=dtype)
    )
    diagonal = earth.distance_matrix_deg(*degrees, dtype=dtype).diagonal()
    for actual in [rows, earth.distances_deg(*degrees, dtype=dtype), diagonal]:
        assert actual.dtype == dtype
        assert_allclose(actual, expected, rtol=0, atol=bound * RADIUS)


def test_navigation_matches_geographiclib(earth):
    start, end = places(300, 1), places(300, 2)
    a, b = earth.positions(*start), earth.positions(*end)
    path = solve(SPHERE.Inverse, *start, *end)
    assert_allclose(earth.bearings(a, b), path.azi1 % 360, **CLOSE)
    assert_allclose(earth.destinations(a, path.azi1, path.s12), b, **CLOSE)
    third = solve(SPHERE.Direct, *start, path.azi1, path.s12 / 3)
    lat, lon, height = earth.coordinates(earth.interpolate(a, b, 1 / 3))
    assert_allclose([lat, lon, height], [third.lat2, third.lon2, np.zeros(300)], **CLOSE)


def test_tracks_match_geographiclib(earth):
    start, bearings = places(300, 1), places(300, 2)[1]
    along, across = np.random.default_rng(3).uniform(-2000, 4000, (2, 300))
    end = solve(SPHERE.Direct, *start, bearings, np.full(300, 3000.0))
    foot = solve(SPHERE.Direct, *start, bearings, along)
    aside = solve(SPHERE.Direct, foot.lat2, foot.lon2, foot.azi2 + 90, across)
    nearest = solve(SPHERE.Direct, *start, bearings, along.clip(0, 3000))
    track = earth.positions(*start), earth.positions(end.lat2, end.lon2)
    points = earth.positions(aside.lat2, aside.lon2)
    assert_allclose(earth.cross_track_distances(points, *track), across, **CLOSE)
    assert_allclose(earth.along_track_distances(points, *track), along, **CLOSE)
    expected = earth.positions(nearest.lat2, nearest.lon2)
    assert_allclose(earth.nearest_on_segments(points, *track), expected, **CLOSE)


def test_positions_and_frames_match_the_textbook(earth):
    lat, lon = places(300)
    phi, lam = radians(lat, lon).T
    up = np.column_stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)])
    east = np.column_stack([-np.sin(lam), np.cos(lam), np.zeros(300)])
    points = earth.positions(lat, lon, 12)
    assert_allclose(points, up * (RADIUS + 12), **CLOSE)
    frames = earth.frames(points)
    assert_allclose([frames.up, frames.north, frames.east], [up, np.cross(up, east), east], **CLOSE)
    found = earth.coordinates(points)
    assert_allclose([found.latitude_deg, found.longitude_deg], [lat, lon], **CLOSE)
    assert_allclose(found.height, 12, **CLOSE)


def test_center_and_rotation_match_scipy(earth):
    turn = Rotation.from_rotvec([0.3, -1.0, 0.5])
    moved = Planet(RADIUS, center=np.array([1, 2, 3]), rotation=turn.as_quat())
    expected = turn.apply(earth.positions(*places(50))) + np.array([1, 2, 3])
    assert_allclose(moved.positions(*places(50)), expected, **CLOSE)


def test_how_far_a_sphere_is_from_wgs84(earth):
    """The manual's figure. It is worst for a short way north at the equator."""
    degrees = np.hstack([[*places(500, 1), *places(500, 2)], [[0], [0], [0.01], [0]]])
    errors = earth.distances_deg(*degrees) / solve(Geodesic.WGS84.Inverse, *degrees).s12 * 1000 - 1
    assert errors.abs().idxmax() == 500
    assert round(100 * errors[500], 2) == 0.56
