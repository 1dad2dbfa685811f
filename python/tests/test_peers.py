"""Answers against scikit-learn, SciPy and GeographicLib."""

import os

import numpy as np
import pandas as pd
import pytest
from geographiclib.geodesic import Geodesic
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation
from sklearn.cluster import DBSCAN
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import BallTree, NearestNeighbors

from planetoid import NeighborIndex, Planet
from support import RADIUS, places

SPHERE = Geodesic(RADIUS, 0)
# A micrometre, for chains of several calls; a peer's `arcsin` loses more near the antipode.
CLOSE = {"rtol": 0, "atol": 1e-9}
ARCSINE = {"rtol": 0, "atol": 1e-7}


def radians(lat, lon):
    return np.radians(np.column_stack([lat, lon]))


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


def test_matrices_match_scikit_learn_and_scipy(earth):
    a, b = places(300, 1), places(200, 2)
    expected = haversine_distances(radians(*a), radians(*b)) * RADIUS
    assert_allclose(earth.distance_matrix_deg(*a, *b), expected, **ARCSINE)
    points = earth.positions(*a)
    assert_allclose(earth.distance_matrix(points, earth.positions(*b)), expected, **ARCSINE)
    expected = 2 * RADIUS * np.arcsin(pdist(points) / (2 * RADIUS))
    assert_allclose(earth.pairwise_distances(points), expected, **ARCSINE)
    assert_allclose(earth.pairwise_distances_deg(*a), expected, **ARCSINE)


def test_searches_match_ball_tree(earth):
    targets, queries = places(3000, 1), places(1000, 2)
    tree = BallTree(radians(*targets), metric="haversine")
    index, points = NeighborIndex(earth, earth.positions(*targets)), earth.positions(*queries)

    angles, rows = tree.query(radians(*queries), 5)
    assert_allclose(index.nearest(points, 5)[0], angles * RADIUS, **CLOSE)
    assert_array_equal(index.nearest(points, 5)[1], rows)

    for radius in [500.0, np.linspace(0, 900, 1000)]:
        rows, angles = tree.query_radius(
            radians(*queries), radius / RADIUS, return_distance=True, sort_results=True
        )
        found = index.within(points, radius).sorted()
        assert_array_equal(found.counts, [len(row) for row in rows])
        assert_array_equal(found.indices, np.concatenate(rows))
        assert_allclose(found.distances, np.concatenate(angles) * RADIUS, **CLOSE)


def test_pairs_and_padding_match_ckdtree(earth):
    points = earth.positions(*places(3000))
    tree, index = cKDTree(points), NeighborIndex(earth, points)
    chord = 2 * RADIUS * np.sin(300 / (2 * RADIUS))
    first, second, distances = index.pairs(300)
    assert sorted(zip(first, second, strict=True)) == sorted(tree.query_pairs(chord))
    assert_array_equal(distances, earth.distance_matrix(points, points)[first, second])

    chords, rows = tree.query(points, 4, distance_upper_bound=chord)
    distances, found = index.nearest(points, 4, radius=300)
    assert_array_equal(found, rows)
    assert_array_equal(np.isinf(distances), np.isinf(chords))


def assert_clusters_match(earth, lat, lon, reach, min_samples):
    points = earth.positions(lat, lon)
    graph = NeighborIndex(earth, points).within(points, reach).to_csr()
    ours = DBSCAN(eps=reach, min_samples=min_samples, metric="precomputed").fit_predict(graph)
    theirs = DBSCAN(eps=reach / RADIUS, min_samples=min_samples, metric="haversine")
    assert_array_equal(ours, theirs.fit_predict(radians(lat, lon)))
    return ours


def test_dbscan_counts_duplicates(earth):
    lat, lon = (np.concatenate([column, column[:40], column[:40]]) for column in places(2000))
    assert assert_clusters_match(earth, lat, lon, 0.5, 3).max() == 39
    assert assert_clusters_match(earth, lat, lon, 300, 4).max() > 39


def test_scikit_learn_finds_the_graph_sorted(earth):
    points = earth.positions(*places(500)).astype(np.float32)
    index = NeighborIndex(earth, points)
    graph = index.within(points, 3000).to_csr()
    rows = NearestNeighbors(metric="precomputed").fit(graph).kneighbors(graph, 3)[1]
    assert_array_equal(rows, index.nearest(points, 3)[1])


@pytest.mark.skipif(
    "PLANETOID_AIRPORTS" not in os.environ,
    reason="SKIPPED: set PLANETOID_AIRPORTS to a CSV file with latitude_deg and longitude_deg",
)
def test_airports_cluster_as_with_haversine(earth):
    airports = pd.read_csv(os.environ["PLANETOID_AIRPORTS"])
    labels = assert_clusters_match(earth, airports.latitude_deg, airports.longitude_deg, 50, 5)
    assert labels.max() > 100
