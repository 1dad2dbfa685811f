"""Each row of the manual's "Coming from other packages", ported as it says, beside the original."""

import os

import astropy.units as u
import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord, search_around_sky
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import DBSCAN, HDBSCAN, OPTICS
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import BallTree, LocalOutlierFactor, NearestNeighbors, radius_neighbors_graph

from planetoid import NeighborIndex, Planet
from support import CLOSE, RADIUS, places, radians

# A peer's `arcsin` loses more than we do near the antipode.
ARCSINE = {"rtol": 0, "atol": 1e-7}

TARGETS, QUERIES = places(3000, 1), places(1000, 2)


@pytest.fixture
def index(earth):
    return NeighborIndex(earth, earth.positions(*TARGETS))


@pytest.fixture
def points(earth):
    return earth.positions(*QUERIES)


# scikit-learn


@pytest.fixture
def ball_tree():
    return BallTree(radians(*TARGETS), metric="haversine")


def test_haversine_distances():
    a, b = places(300, 1), places(200, 2)
    angles = haversine_distances(radians(*a), radians(*b))
    assert_allclose(Planet(RADIUS).distance_matrix_deg(*a, *b), angles * RADIUS, **ARCSINE)
    assert_allclose(Planet(1).distance_matrix_deg(*a, *b) * RADIUS, angles * RADIUS, **ARCSINE)


def test_ball_tree_query(ball_tree, index, points):
    angles, rows = ball_tree.query(radians(*QUERIES), 5)
    distances, found = index.nearest(points, 5)
    assert_allclose(distances, angles * RADIUS, **CLOSE)
    assert_array_equal(found, rows)


@pytest.mark.parametrize("radius", [500.0, np.linspace(0, 900, 1000)], ids=["one", "each"])
def test_ball_tree_query_radius(ball_tree, index, points, radius):
    search = radians(*QUERIES), radius / RADIUS
    found = index.within(points, radius)
    assert [set(rows) for rows, _ in found] == list(map(set, ball_tree.query_radius(*search)))
    counts = ball_tree.query_radius(*search, count_only=True)
    assert_array_equal(index.count_within(points, radius), counts)

    rows, angles = ball_tree.query_radius(*search, return_distance=True, sort_results=True)
    assert_array_equal(found.sorted().indices, np.concatenate(rows))
    assert_allclose(found.sorted().distances, np.concatenate(angles) * RADIUS, **CLOSE)


def test_kneighbors_of_the_fitted_points(index):
    angles, rows = NearestNeighbors(metric="haversine").fit(radians(*TARGETS)).kneighbors(None, 3)
    distances, found = index.nearest(k=3)
    assert_allclose(distances, angles * RADIUS, **CLOSE)
    assert_array_equal(found, rows)


@pytest.mark.parametrize("itself", [False, True])
def test_radius_neighbors_graph(index, itself):
    theirs = radius_neighbors_graph(
        radians(*TARGETS), 500 / RADIUS, mode="distance", metric="haversine", include_self=itself
    ).sorted_indices()
    ours = index.within(index.points if itself else None, 500).to_csr().sorted_indices()
    assert ours.shape == theirs.shape
    assert_array_equal(ours.indptr, theirs.indptr)
    assert_array_equal(ours.indices, theirs.indices)
    assert_allclose(ours.data, theirs.data * RADIUS, **CLOSE)


def assert_clusters_match(earth, lat, lon, reach, min_samples):
    index = NeighborIndex(earth, earth.positions(lat, lon))
    ours, graph = index.clusters(reach, min_samples), index.within(index.points, reach).to_csr()
    on_graph = DBSCAN(eps=reach, min_samples=min_samples, metric="precomputed")
    assert_array_equal(ours, on_graph.fit_predict(graph))
    theirs = DBSCAN(eps=reach / RADIUS, min_samples=min_samples, metric="haversine")
    assert_array_equal(ours, theirs.fit_predict(radians(lat, lon)))
    return ours


def test_dbscan_counts_duplicates(earth):
    lat, lon = (np.concatenate([column, column[:40], column[:40]]) for column in places(2000))
    assert assert_clusters_match(earth, lat, lon, 0.5, 3).max() == 39
    assert assert_clusters_match(earth, lat, lon, 300, 4).max() > 39


@pytest.mark.skipif(
    "PLANETOID_AIRPORTS" not in os.environ,
    reason="SKIPPED: set PLANETOID_AIRPORTS to a CSV file with latitude_deg and longitude_deg",
)
def test_airports_cluster_as_with_haversine(earth):
    airports = pd.read_csv(os.environ["PLANETOID_AIRPORTS"])
    labels = assert_clusters_match(earth, airports.latitude_deg, airports.longitude_deg, 50, 5)
    assert labels.max() > 100


def test_scikit_learn_finds_the_graph_sorted(earth):
    points = earth.positions(*places(500)).astype(np.float32)
    index = NeighborIndex(earth, points)
    graph = index.within(points, 3000).to_csr()
    rows = NearestNeighbors(metric="precomputed").fit(graph).kneighbors(graph, 3)[1]
    assert_array_equal(rows, index.nearest(points, 3)[1])


@pytest.mark.parametrize(
    "estimator",
    [
        OPTICS(metric="precomputed"),
        HDBSCAN(metric="precomputed", copy=True),
        LocalOutlierFactor(metric="precomputed"),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_other_estimators_need_enough_neighbours_in_every_row(earth, estimator):
    points = earth.positions(*places(60))
    with pytest.raises(ValueError, match=r"neighbors"):
        estimator.fit(NeighborIndex(earth, points).within(points, 2000).to_csr())
    assert len(estimator.fit_predict(earth.distance_matrix(points, points))) == 60


# SciPy


def arc(chord):
    return 2 * RADIUS * np.arcsin(chord / (2 * RADIUS))


def chord(arc):
    return 2 * RADIUS * np.sin(arc / (2 * RADIUS))


def test_scipy_measures_chords(earth):
    airports = earth.positions([51.47, 40.6413], [-0.4543, -73.7781])
    assert pdist(airports).round() == 5367
    assert earth.pairwise_distances(airports).round() == 5540


def test_cdist_and_pdist(earth):
    a, b = earth.positions(*places(300, 1)), earth.positions(*places(200, 2))
    assert_allclose(earth.distance_matrix(a, b), arc(cdist(a, b)), **ARCSINE)
    assert_allclose(earth.pairwise_distances(a), arc(pdist(a)), **ARCSINE)
    assert_allclose(earth.pairwise_distances_deg(*places(300, 1)), arc(pdist(a)), **ARCSINE)


@pytest.mark.parametrize("k", [1, 4])
def test_kd_tree_query(index, points, k):
    chords, rows = KDTree(index.points).query(points, k, distance_upper_bound=chord(300))
    distances, found = index.nearest(points, k, radius=300)
    assert found.shape == (1000, k)
    assert_array_equal(found.squeeze(), rows)
    padding = np.isinf(chords)
    assert 0 < padding.mean() < 1
    assert_array_equal(np.isinf(distances.squeeze()), padding)
    assert_allclose(distances.squeeze()[~padding], arc(chords[~padding]), **CLOSE)


def test_only_scipys_upper_bound_is_exclusive(index, points):
    tree = KDTree(index.points)
    assert tree.query(index.points[7], distance_upper_bound=0) == (np.inf, 3000)
    distances, rows = index.nearest(points)
    assert_array_equal(index.nearest(points, radius=distances[:, 0])[1], rows)


def test_kd_tree_query_ball_point(index, points):
    theirs = KDTree(index.points).query_ball_point(points, chord(500))
    assert [np.sort(rows).tolist() for rows, _ in index.within(points, 500)] == list(theirs)
    counts = KDTree(index.points).query_ball_point(points, chord(500), return_length=True)
    assert_array_equal(index.count_within(points, 500), counts)


def test_kd_tree_query_pairs(earth, index):
    first, second, distances = index.pairs(300)
    theirs = KDTree(index.points).query_pairs(chord(300))
    assert sorted(zip(first, second, strict=True)) == sorted(theirs)
    assert_array_equal(distances, earth.distance_matrix(index.points, index.points)[first, second])


# astropy

SKY = Planet(180 / np.pi)
CATALOG, A, B = (
    SkyCoord(ra=lon * u.deg, dec=lat * u.deg) for lat, lon in [TARGETS, QUERIES, places(1000, 3)]
)


def on_sky(coordinates):
    return SKY.positions(coordinates.dec.deg, coordinates.ra.deg)


def test_separation():
    ours = SKY.distances_deg(A.dec.deg, A.ra.deg, B.dec.deg, B.ra.deg)
    assert_allclose(ours, A.separation(B).deg, **CLOSE)


def test_position_angle():
    theirs = A.position_angle(B)
    assert theirs.unit == u.rad
    assert_allclose(SKY.bearings(on_sky(A), on_sky(B)), theirs.deg, **CLOSE)


def test_directional_offset_by():
    angle, separation = A.position_angle(B), A.separation(B) / 3
    theirs = A.directional_offset_by(angle, separation)
    dec, lon, _ = SKY.coordinates(SKY.destinations(on_sky(A), angle.deg, separation.deg))
    assert lon.min() < 0
    assert_allclose([dec, lon % 360], [theirs.dec.deg, theirs.ra.deg], **CLOSE)


@pytest.mark.parametrize("frame", ["icrs", "fk4"])
def test_match_to_catalog_sky(frame):
    a = A.transform_to(frame)
    their_rows, their_separations, _ = a.match_to_catalog_sky(CATALOG)
    index = NeighborIndex(SKY, on_sky(CATALOG))
    separations, rows = index.nearest(on_sky(a.transform_to(CATALOG.frame)))
    assert_array_equal(rows[:, 0], their_rows)
    assert_allclose(separations[:, 0], their_separations.deg, **CLOSE)


def test_search_around_sky():
    limit = 200 * u.arcmin
    first, second, separations, _ = search_around_sky(A, CATALOG, limit)
    found = NeighborIndex(SKY, on_sky(CATALOG)).within(on_sky(A), limit.to("deg").value)
    our_first = np.repeat(np.arange(len(found)), found.counts)
    ours, theirs = np.lexsort([found.indices, our_first]), np.lexsort([second, first])
    assert len(theirs) > 1000
    assert_array_equal([our_first[ours], found.indices[ours]], [first[theirs], second[theirs]])
    assert_allclose(found.distances[ours], separations.deg[theirs], **CLOSE)
