"""Searches against brute force, across blocks, and at their limits."""

import time
from dataclasses import replace

import numpy as np
import pytest

from planetoid import NeighborIndex
from support import assert_same, pings, places


@pytest.fixture
def index(earth):
    return NeighborIndex(earth, earth.positions(*places(20)))


@pytest.mark.parametrize("count", [0, 1, 500, 2**17 + 100])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_searches_equal_brute_force(earth, count, dtype):
    targets = earth.positions(*places(10, 1)).astype(dtype)[[*range(10), 3, 3]]
    points = earth.positions(*places(count, 2)).astype(dtype, order="C")
    index, matrix = NeighborIndex(earth, targets), earth.distance_matrix(points, targets)
    order = np.argsort(matrix, axis=1, kind="stable")
    ranked = np.take_along_axis(matrix, order, axis=1)
    assert_same(index.nearest(points, 4), (ranked[:, :4], order[:, :4]))

    for radius in [5000.0, np.linspace(0, 9000, count, dtype=dtype)]:
        inside = ranked <= np.asarray(radius, dtype)[..., None]
        found = index.within(points, radius).sorted()
        assert_same((found.indices, found.distances), (order[inside], ranked[inside]))
        assert_same(found.offsets, np.r_[0, inside.sum(axis=1).cumsum()])
        expected = np.where(inside, ranked, np.inf), np.where(inside, order, 12)
        assert_same(index.nearest(points, 12, radius=radius), expected)


def test_long_lists(earth):
    targets, points = earth.positions(*places(3000, 1)), earth.positions(*places(4000, 2))
    matrix = earth.distance_matrix(points, targets)
    graph = NeighborIndex(earth, targets).within(points, 12_000).to_csr()
    assert graph.nnz > 2**22
    assert np.array_equal(graph.toarray(), np.where(matrix <= 12_000, matrix, 0))


def test_a_search_from_one_point_leaves_nothing_behind(index):
    batch = index.within(index.points, 6000).sorted()
    for row, point in enumerate(index.points):
        assert_same(index.within(point, 6000).sorted()[0], batch[row])
    assert_same(index.within(index.points, 6000).sorted().indices, batch.indices)


def test_shapes(earth, index):
    grid = earth.positions(*places((4, 5)))
    flat = index.nearest(grid.reshape(-1, 3), 2)
    assert_same(index.nearest(grid, 2), tuple(array.reshape(4, 5, 2) for array in flat))
    assert_same(index.nearest(grid[0, 0], 2), tuple(array[0] for array in flat))
    assert index.nearest(grid, 0)[0].shape == (4, 5, 0)
    assert index.nearest(grid)[0].shape == (4, 5, 1)
    assert index.within(grid, 5000).to_csr().shape == (20, 20)
    assert index.within(index.points[0], [0, np.inf]).counts.tolist() == [1, 20]


@pytest.mark.parametrize("layout", [np.asarray, np.ascontiguousarray, np.asfortranarray, list])
@pytest.mark.parametrize("shape", [(4, 5), (2, 3, 4), (1, 1)])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_grid_is_indexed_in_c_order(earth, layout, shape, dtype):
    grid = earth.positions(*places(shape), dtype=dtype)
    index = NeighborIndex(earth, layout(grid))
    assert len(index) == np.prod(shape)
    assert_same(index.points, np.array([grid[place] for place in np.ndindex(shape)]))
    rows = index.nearest(grid)[1][..., 0]
    assert_same(np.unravel_index(rows, shape), tuple(np.indices(shape, np.intp)))


def test_an_empty_grid(earth):
    assert NeighborIndex(earth, np.empty((4, 0, 3))).points.shape == (0, 3)


def test_missing_neighbours_are_padded(earth):
    index = NeighborIndex(earth, [[1, 0, 0], [np.nan, 0, 0]])
    distances, rows = index.nearest([[1, 0, 0], [np.nan, 0, 0]], 3)
    assert distances.tolist() == [[0, np.inf, np.inf], [np.inf] * 3]
    assert rows.tolist() == [[0, 2, 2], [2] * 3]


def test_an_empty_index(earth):
    index = NeighborIndex(earth, np.empty((0, 3)))
    assert_same(index.nearest([1, 0, 0]), (np.array([np.inf]), np.intp([0])))
    assert index.within([1, 0, 0], np.inf).to_csr().shape == (1, 0)
    assert [len(array) for array in index.pairs(1)] == [0, 0, 0]


def test_float64_queries_of_float32_points_are_answered_in_float64(earth):
    narrow, wide = earth.positions(*places(50, 1)).astype("f4"), earth.positions(*places(50, 2))
    index, widened = NeighborIndex(earth, narrow), NeighborIndex(earth, narrow.astype("f8"))
    assert_same(index.nearest(wide, 3), widened.nearest(wide, 3))
    assert index.nearest(narrow)[0].dtype == index.pairs(1000)[2].dtype == np.float32
    assert widened.nearest(narrow)[0].dtype == np.float64
    assert index.within(narrow, np.ones(50)).distances.dtype == np.float64


def test_the_index_keeps_its_own_points(earth):
    points = earth.positions(*places(9))
    index = NeighborIndex(earth, points)
    points[:] = 0
    assert_same(index.points, earth.positions(*places(9)))
    assert not index.points.flags.writeable
    assert index.planet is earth
    assert repr(index) == "<NeighborIndex of 9 float64 points on Planet(6371.0088)>"


def test_lists_by_query(index):
    found = index.within(index.points, 6000)
    assert_same(np.concatenate([rows for rows, _ in found]), found.indices)
    assert_same(
        found[-1], (found.indices[found.offsets[19] :], found.distances[found.offsets[19] :])
    )
    with pytest.raises(IndexError):
        found[20]


def test_changing_the_matrix_leaves_the_lists_alone(index):
    found = index.within(index.points, 6000)
    before = tuple(array.copy() for array in (found.offsets, found.indices, found.distances))
    found.to_csr().eliminate_zeros()
    assert_same((found.offsets, found.indices, found.distances), before)


def test_garbled_lists_are_refused(index):
    found = index.within(index.points, 6000)
    with pytest.raises(ValueError, match="`offsets` must rise"):
        replace(found, offsets=found.offsets * 2).sorted()
    with pytest.raises(ValueError, match="differ in shape"):
        replace(found, distances=found.distances[1:]).sorted()


def test_the_limit_is_exact_across_blocks(earth, index):
    points = earth.positions(*places(2**17 + 1000))
    total = len(index.within(points, 2000).indices)
    assert len(index.within(points, 2000, max_results=total).indices) == total
    with pytest.raises(MemoryError, match=f"limit of {total - 1};.*`max_results`"):
        index.within(points, 2000, max_results=total - 1)
    assert len(index.pairs(np.inf, max_results=190)[0]) == 190
    with pytest.raises(MemoryError, match="limit of 189"):
        index.pairs(np.inf, max_results=189)


@pytest.mark.parametrize("count", [50, 1000, 2000])
def test_the_limit_is_exact_where_one_list_is_nearly_all(earth, count):
    index = NeighborIndex(earth, earth.positions(*places(70_000)))
    for longest in [3000, np.inf]:
        points, radii = index.points[:count], np.r_[longest, np.zeros(count - 1)]
        counts = index.count_within(points, radii)
        assert_same(index.within(points, radii, max_results=counts.sum()).counts, counts)
        with pytest.raises(MemoryError, match=f"limit of {counts.sum() - 1};"):
            index.within(points, radii, max_results=counts.sum() - 1)


def test_a_refusal_does_not_wait_for_every_count(earth):
    index = NeighborIndex(earth, earth.positions(*pings(400_000)))
    start = time.process_time()
    index.count_within(index.points[:40_000], 3)
    a_tenth_of_the_counts = time.process_time() - start
    start = time.process_time()
    with pytest.raises(MemoryError, match="limit of"):
        index.within(radius=3)
    assert time.process_time() - start < a_tenth_of_the_counts


def test_a_radius_in_the_wrong_unit_meets_the_default_limit(earth):
    index = NeighborIndex(earth, earth.positions(*places(100_000)))
    with pytest.raises(MemoryError, match=f"limit of {2**28}"):
        index.within(index.points, 50_000)


@pytest.mark.parametrize(
    ("search", "error", "message"),
    [
        (lambda i: i.within([1, 0, 0], -1), ValueError, "`radius` must be zero or more, but is -1"),
        (lambda i: i.within(i.points[:2], [1, np.nan]), ValueError, "NaN in row 1"),
        (lambda i: i.within(i.points, [1, 2]), ValueError, "cannot be broadcast"),
        (
            lambda i: i.within([1, 0, 0], 1, max_results=-1),
            ValueError,
            "results must be zero or more",
        ),
        (lambda i: i.pairs(np.nan), ValueError, "`radius` must be zero or more"),
        (lambda i: i.pairs(np.ones(20)), TypeError, None),
        (lambda i: i.nearest([1, 0, 0], -1), ValueError, "results must be zero or more, but is -1"),
        (lambda i: i.nearest([1, 0, 0], 1.5), TypeError, "integer"),
        (lambda i: i.nearest([1, 0, 0], 2**55), MemoryError, None),
        (lambda i: i.nearest([1, 0, 0], 2**200), ValueError, "too large"),
        (lambda i: i.nearest([[51, 0]]), ValueError, "`Planet.positions` makes points"),
        (lambda i: NeighborIndex(i.planet, [1, 0, 0]), ValueError, r"shape \(n, 3\)"),
        (lambda i: NeighborIndex(i.points, i.points), TypeError, "Planet"),
        (lambda i: NeighborIndex(i.planet, np.broadcast_to(1.0, (2**32, 3))), ValueError, "u32"),
        (
            lambda i: NeighborIndex(i.planet, np.broadcast_to(1.0, (2**16, 2**16, 3))),
            ValueError,
            "u32",
        ),
    ],
)
def test_refusals(index, search, error, message):
    with pytest.raises(error, match=message):
        search(index)
