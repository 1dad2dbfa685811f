"""`out=` in any layout, over inputs, and after errors."""

import tracemalloc

import numpy as np
import pytest

from planetoid import NeighborIndex
from support import OPERATIONS, arguments, arrays, assert_same, places

LAYOUTS = {
    "C": lambda array: np.zeros_like(array, order="C"),
    "F": lambda array: np.zeros_like(array, order="F"),
    "strided": lambda array: np.zeros_like(np.repeat(array, 2, axis=0))[::-2],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_out_is_filled_and_returned(earth, name, layout):
    given, call = arguments(earth, name, 1100), getattr(earth, name)
    expected = call(*given)
    out = tuple(map(LAYOUTS[layout], arrays(expected)))
    result = call(*given, out=out if len(out) > 1 else out[0])
    assert all(a is b for a, b in zip(arrays(result), out, strict=True))
    assert_same(out, expected)
    assert_same(call(*given, out=out), expected)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_out_of_nearest(earth, layout):
    points = earth.positions(*places(100))
    index = NeighborIndex(earth, points)
    out = tuple(map(LAYOUTS[layout], index.nearest(points, 3)))
    index.nearest(points, 3, out=out)
    assert_same(out, index.nearest(points, 3))


@pytest.mark.parametrize("disguise", [np.asarray, lambda array: np.frombuffer(array.data)])
@pytest.mark.parametrize("shift", [0, 1, 2000])
def test_out_may_overlap_an_input(earth, shift, disguise):
    memory = places(7000)[0]
    expected = earth.distances_deg(memory[:5000], 0, 10, 20)
    out = disguise(memory)[shift : shift + 5000]
    assert_same(earth.distances_deg(memory[:5000], 0, 10, 20, out=out), expected)


def test_points_move_in_place(earth):
    points = earth.positions(*places(3000))
    expected = earth.destinations(points, 45, 100)
    earth.destinations(points, 45, 100, out=points)
    assert_same(points, expected)


def test_a_matrix_may_overwrite_its_points(earth):
    out = np.zeros((200, 200))
    points = earth.positions(*places(200), out=out[:3].T)
    expected = earth.distance_matrix(points, points)
    assert_same(earth.distance_matrix(points, points, out=out), expected)


def test_results_may_share_an_array_but_not_its_elements(earth):
    points, table = earth.positions(*places(10)), np.zeros((10, 3))
    earth.coordinates(points, out=tuple(table.T))
    assert_same(tuple(table.T), earth.coordinates(points))
    with pytest.raises(ValueError, match="overlap each other"):
        earth.coordinates(points, out=(table[:, 0], table[:, 1], table[:, 0]))
    with pytest.raises(TypeError, match="for each result, of which there are 3"):
        earth.coordinates(points, out=table)


def test_out_may_be_a_file(earth, tmp_path):
    out = np.memmap(tmp_path / "matrix", np.float64, "w+", shape=(50, 50))
    earth.distance_matrix_deg(*places(50), *places(50), out=out).flush()
    expected = earth.distance_matrix_deg(*places(50), *places(50))
    assert_same(np.fromfile(tmp_path / "matrix").reshape(50, 50), expected)


@pytest.mark.parametrize(
    ("out", "error", "message"),
    [
        ([0.0, 0.0], TypeError, "plain array, but is a list"),
        (np.ma.zeros(2), TypeError, "plain array, but is a MaskedArray"),
        (np.zeros(2, np.float16), TypeError, "dtype, float64, but has float16"),
        (np.zeros(3), ValueError, r"shape, \(2,\), but has \(3,\)"),
        (np.frombuffer(bytes(16)), ValueError, "read-only"),
    ],
)
def test_an_unfit_out_is_refused(earth, out, error, message):
    with pytest.raises(error, match=message):
        earth.distances_deg([1, 2], 0, 0, 0, out=out)


def test_an_error_in_the_last_row_leaves_out_alone(earth):
    bad, out = np.r_[np.zeros(300_000), -91], np.full(300_001, 7.0)
    with pytest.raises(ValueError, match="row 300000"):
        earth.distances_deg(0, 0, bad, 0, out=out)
    index = NeighborIndex(earth, [[1, 0, 0]])
    with pytest.raises(ValueError, match="row 300000"):
        index.nearest([1, 0, 0], radius=bad, out=(out[:, None], np.zeros((300_001, 1), np.intp)))
    assert (out == 7).all()


def peak_bytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_no_large_arrays_are_made_on_the_way(earth):
    degrees, rows = places(10**6), np.empty(10**6)
    points, matrix = earth.positions(*degrees), np.empty((1000, 1000))
    table = np.empty((10**6, 4))

    def calls():
        earth.distances_deg(*degrees, 0, 0, out=rows)
        earth.positions(*degrees, out=points)
        earth.distances(points, points, out=rows)
        earth.positions(*degrees, out=table[:, :3])
        earth.distances(points, points, out=table[::-1, 3])
        earth.distance_matrix(points[:1000], points[:1000], out=matrix)

    assert peak_bytes(calls) < 100_000
    assert_same(table, np.column_stack([points, rows[::-1]]))


def test_mixed_precisions_make_no_large_arrays(earth):
    lat, lon = places(10**6)
    narrow, rows = lat.astype(np.float32), np.empty(10**6)
    assert peak_bytes(lambda: earth.distances_deg(narrow, lon, 0, 0, out=rows)) < 100_000
    assert_same(rows, earth.distances_deg(narrow.astype(np.float64), lon, 0, 0))
