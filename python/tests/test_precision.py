"""Which calls work in float32, and which in float64."""

import numpy as np
import pandas as pd
import pytest

from support import ON_DEGREES, OPERATIONS, RADIUS, arguments, arrays, assert_same, places


def test_a_step_south_in_float32_degrees_reads_as_south(earth):
    lat, lon = np.float32([51.5, 51.49999]), np.float32([-0.1, -0.1])
    step = pytest.approx(RADIUS * np.radians(float(lat[0] - lat[1])), abs=1e-11)
    start, end = earth.positions(lat, lon)
    assert earth.bearings(start, end) == pytest.approx(180, abs=1e-6)
    assert round(earth.distances(start, end) * 1000, 2) == 1.27
    assert earth.distances_deg(lat[0], lon[0], lat[1], lon[1]) == step
    assert earth.distance_matrix_deg(lat, lon, lat, lon)[0, 1] == step
    assert earth.pairwise_distances_deg(lat, lon)[0] == step


@pytest.mark.parametrize("name", ON_DEGREES)
def test_degrees_give_float64(earth, name):
    narrow, call = np.float32(arguments(earth, name, 1100)), getattr(earth, name)
    expected = call(*narrow.astype(np.float64))
    assert expected.dtype == np.float64
    assert_same(call(*narrow), expected)
    for dtype in [None, float, np.float64]:
        assert_same(call(*narrow, dtype=dtype), expected)
    assert_same(call(*narrow, out=np.zeros_like(expected)), expected)


@pytest.mark.parametrize("given", [np.float32, np.float64])
@pytest.mark.parametrize("name", ON_DEGREES)
def test_float32_on_request(earth, name, given):
    degrees, call = given(arguments(earth, name, 1100)), getattr(earth, name)
    expected = call(*degrees.astype(np.float32), dtype=np.float32)
    assert expected.dtype == np.float32
    np.testing.assert_allclose(expected, call(*degrees), rtol=0, atol=0.01)
    for dtype in [np.float32, "float32", np.dtype("f4")]:
        assert_same(call(*degrees, dtype=dtype), expected)
    assert_same(call(*degrees, out=np.zeros_like(expected)), expected)
    assert_same(call(*degrees, out=(np.zeros_like(expected),)), expected)
    assert_same(call(*degrees, dtype=np.float32, out=np.zeros_like(expected)), expected)


def test_float32_degrees_on_request_are_worked_on_in_float32(earth):
    a, b = (earth.positions(*places(500, seed), dtype=np.float32) for seed in [1, 2])
    distances = earth.distances_deg(*places(500, 1), *places(500, 2), dtype=np.float32)
    assert_same(distances, earth.distances(a, b))


@pytest.mark.parametrize(("dtype", "other"), [("float32", "float64"), ("float64", "float32")])
@pytest.mark.parametrize("name", ON_DEGREES)
def test_dtype_and_out_must_agree(earth, name, dtype, other):
    degrees, call = arguments(earth, name, 5), getattr(earth, name)
    out = np.zeros_like(call(*degrees), other)
    with pytest.raises(TypeError, match=f"`dtype` is {dtype}, but `out` has dtype {other}"):
        call(*degrees, dtype=dtype, out=out)
    assert not out.any()


@pytest.mark.parametrize("dtype", [int, np.float16, complex, np.dtype("f4").newbyteorder()])
def test_other_dtypes_are_refused(earth, dtype):
    with pytest.raises(TypeError, match="`dtype` must be float32 or float64, but is"):
        earth.positions(0, 0, dtype=dtype)


@pytest.mark.parametrize("name", [name for name in OPERATIONS if name not in ON_DEGREES])
def test_calls_on_points_follow_their_arrays_and_not_out(earth, name):
    wide, call = arguments(earth, name, 5), getattr(earth, name)
    narrow = arrays(call(*(array.astype(np.float32) for array in wide)))
    assert all(array.dtype == np.float32 for array in narrow)
    with pytest.raises(TypeError, match="dtype, float64, but has float32"):
        call(*wide, out=narrow)


@pytest.mark.parametrize(
    ("bearing", "distance", "dtype"),
    [
        (np.float32([1]), np.float32([2]), np.float32),
        (np.float32([1]), 2.0, np.float32),
        (np.float32(1), 2, np.float32),
        (np.array([1], ">f4"), np.ma.array(np.float32([2])), np.float32),
        (pd.Series([1], dtype="float32"), 2, np.float32),
        (1, 2, np.float32),
        (np.float32([1]), np.float64([2]), np.float64),
        (np.float32([1]), np.float64(2), np.float64),
        (np.float32([1]), [2.0], np.float64),
        (np.int8([1]), np.uint64([2]), np.float64),
        (np.float16([1]), 2, np.float64),
    ],
)
def test_what_keeps_float32_points_in_float32(earth, bearing, distance, dtype):
    start = np.float32([6000, 1000, 2000])
    expected = earth.destinations(start.astype(dtype), dtype(1), dtype(2))
    assert expected.dtype == dtype
    assert_same(earth.destinations(start, bearing, distance).reshape(3), expected)


def test_one_float64_array_widens_both_sets_of_a_matrix(earth):
    narrow, wide = earth.positions(*places(9, 1), dtype="f4"), earth.positions(*places(7, 2))
    expected = earth.distance_matrix(narrow.astype(np.float64), wide)
    assert_same(earth.distance_matrix(narrow, wide), expected)
