"""Counts, sums and clusters, and calls in which the indexed points ask."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN

from planetoid import NeighborIndex
from support import RADIUS, assert_same, pings, places, radians


@pytest.fixture
def index(earth):
    return NeighborIndex(earth, earth.positions(*places(20)))


@pytest.mark.parametrize("count", [0, 1, 500, 2**17 + 100])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_counts_and_sums_equal_brute_force(earth, count, dtype):
    targets = earth.positions(*places(30, 1), dtype=dtype)[[*range(30), 3, 3]]
    points = earth.positions(*places(count, 2)).astype(dtype, order="C")
    index, matrix = NeighborIndex(earth, targets), earth.distance_matrix(points, targets)
    # Whole numbers, so that their sums are exact in any order.
    values = np.arange(64, dtype=dtype)[::2] ** 2
    for radius in [5000.0, np.linspace(0, 21_000, count, dtype=dtype)]:
        inside = matrix <= np.asarray(radius, dtype)[..., None]
        assert_same(index.count_within(points, radius), inside.sum(axis=1))
        assert_same(index.sum_within(points, radius, values), inside @ values)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_with_no_points_each_indexed_one_is_left_out_of_its_own_result(earth, dtype):
    points = earth.positions(*places(300), dtype=dtype)[[*range(300), *[7] * 10]]
    points[20] = np.nan
    index, matrix = NeighborIndex(earth, points), earth.distance_matrix(points, points)
    np.fill_diagonal(matrix, np.nan)
    order = np.argsort(matrix, axis=1, kind="stable")
    ranked = np.take_along_axis(matrix, order, axis=1)
    values = np.arange(310, dtype=dtype)
    for radius in [0.0, 2000.0, np.inf, np.linspace(0, 5000, 310, dtype=dtype)]:
        limits = np.asarray(radius, dtype)[..., None]
        inside = ranked <= limits
        expected = np.where(inside, ranked, np.inf)[:, :4], np.where(inside, order, 310)[:, :4]
        assert_same(index.nearest(k=4, radius=radius), expected)
        found = index.within(radius=radius).sorted()
        assert_same((found.indices, found.distances), (order[inside], ranked[inside]))
        assert_same(index.count_within(radius=radius), inside.sum(axis=1))
        assert_same(found.counts, inside.sum(axis=1))
        assert_same(index.sum_within(radius=radius, values=values), (matrix <= limits) @ values)


def test_a_value_that_is_not_finite_reaches_only_its_neighbours(earth):
    index = NeighborIndex(earth, earth.positions(0, [0, 1, 50, 51]))
    sums = index.sum_within(radius=200, values=np.ma.array([np.inf, 2, 3, 4], mask=[0, 0, 0, 1]))
    assert_array_equal(sums, [2, np.inf, np.nan, 3])


def test_shapes(earth, index):
    grid = earth.positions(*places((4, 5)))
    counts = index.count_within(grid.reshape(-1, 3), 6000)
    assert_same(index.count_within(grid, 6000), counts.reshape(4, 5))
    assert_same(index.count_within(grid[0, 0], 6000), counts[0])
    assert index.count_within(grid[0, 0], [0, 6000, np.inf]).tolist() == [1, counts[0], 20]
    values = np.arange(20.0).reshape(4, 5)
    assert_same(NeighborIndex(earth, grid).sum_within(grid, 0, np.asfortranarray(values)), values)
    assert index.sum_within(grid[0, 0], np.inf, values) == 190


def test_an_empty_index(earth):
    index = NeighborIndex(earth, np.empty((0, 3)))
    assert index.count_within([1, 0, 0], np.inf) == index.sum_within([1, 0, 0], np.inf, []) == 0
    assert index.nearest(k=2)[0].shape == (0, 2)
    assert index.count_within(radius=1).shape == index.clusters(1).shape == (0,)


def test_float64_values_are_summed_in_float64(earth):
    index = NeighborIndex(earth, earth.positions(0, [0, 1], dtype=np.float32))
    assert index.sum_within(radius=200, values=[1, 2**40 + 1]).tolist() == [2**40 + 1, 1]


def test_there_is_no_limit_on_pairs(earth):
    # Their pairs are just over the crate's default limit for sums.
    count = 2**15 + 2
    index = NeighborIndex(earth, np.ones((count, 3), np.float32))
    assert (index.count_within(radius=0) == count - 1).all()
    assert (index.sum_within(radius=0, values=np.ones(count, np.float32)) == count - 1).all()
    assert not index.clusters(0).any()


@pytest.mark.parametrize(("radius", "min_samples"), [(0.01, 5), (0.003, 1), (0.02, 60)])
def test_clusters_have_scikit_learns_labels(earth, radius, min_samples):
    lat, lon = pings(20_000)
    labels = NeighborIndex(earth, earth.positions(lat, lon)).clusters(radius, min_samples)
    theirs = DBSCAN(eps=radius / RADIUS, min_samples=min_samples, metric="haversine")
    assert_same(labels, theirs.fit_predict(radians(lat, lon)))
    assert labels.max() > 10


def test_a_missing_point_is_noise(earth):
    index = NeighborIndex(earth, earth.positions([0, np.nan, 0, np.nan], 0, dtype=np.float32))
    assert index.clusters(1, min_samples=1).tolist() == [0, -1, 0, -1]


def test_a_mean_is_a_sum_over_a_count(earth):
    lat, lon = pings(3000)
    index = NeighborIndex(earth, earth.positions(lat, lon))
    means = index.sum_within(index.points, 2, lat) / index.count_within(index.points, 2)
    assert_allclose(means, [lat[rows].mean() for rows, _ in index.within(index.points, 2)])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda i: i.count_within(5.0), TypeError, "with no points, pass it as `radius=`"),
        (lambda i: i.within(), TypeError, "`radius` is missing"),
        (lambda i: i.sum_within(radius=1), TypeError, "`values` is missing"),
        (lambda i: i.count_within(i.points[:2], [1, -1]), ValueError, "-1.0 in row 1"),
        (lambda i: i.count_within(radius=np.ones((20, 1))), ValueError, "each indexed point"),
        (lambda i: i.nearest(radius=[1, 2]), ValueError, r"but is of shape \(2,\)"),
        (lambda i: i.sum_within(i.points[:2], 1, [1, 2]), ValueError, r"\(2,\) for 20 points"),
        (lambda i: i.sum_within(radius=1, values=["a"] * 20), TypeError, "`values` is not"),
        (lambda i: i.clusters(-1), ValueError, "`radius` must be zero or more, but is -1"),
        (lambda i: i.clusters(np.nan), ValueError, "`radius` must be zero or more"),
        (lambda i: i.clusters(1, 0), ValueError, "`min_samples` must be 1 or more, but is 0"),
        (lambda i: i.clusters(1, 2.5), TypeError, "integer"),
    ],
)
def test_refusals(index, call, error, message):
    with pytest.raises(error, match=message):
        call(index)
