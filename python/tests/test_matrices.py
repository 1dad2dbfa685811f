"""Shapes of matrices, and the seams between their bands."""

import numpy as np
import pytest

from support import assert_same, places


@pytest.mark.parametrize("count", [0, 1, 2, 300, 4500])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_pairwise_is_the_upper_triangle(earth, count, dtype):
    points = earth.positions(*places(count)).astype(dtype)
    expected = earth.distance_matrix(points, points)[~np.tri(count, dtype=bool)]
    assert_same(earth.pairwise_distances(points), expected)


@pytest.mark.parametrize(("height", "width"), [(3000, 3001), (17, 600_000)])
def test_bands_join_up(earth, height, width):
    a, b = earth.positions(*places(height, 1)), earth.positions(*places(width, 2))
    for row, point in zip(earth.distance_matrix(a, b), a, strict=True):
        assert np.array_equal(row, earth.distance_matrix(point, b))


@pytest.mark.parametrize(
    ("a", "b"), [((), ()), ((4,), ()), ((2, 5), (3,)), ((0,), (4,)), ((4,), (0,))]
)
def test_a_matrix_has_the_axes_of_both_sets(earth, a, b):
    first, second = earth.positions(*places(a, 1)), earth.positions(*places(b, 2))
    flat = earth.distance_matrix(first.reshape(-1, 3), second.reshape(-1, 3))
    assert_same(earth.distance_matrix(first, second), flat.reshape(a + b))


def test_pairwise_needs_a_list(earth):
    with pytest.raises(ValueError, match=r"must be of shape \(n, 3\), but is \(2, 2, 3\)"):
        earth.pairwise_distances(np.ones((2, 2, 3)))
    with pytest.raises(ValueError, match="`lat_deg` and `lon_deg` must broadcast to shape"):
        earth.pairwise_distances_deg([[1, 2]], 0)
