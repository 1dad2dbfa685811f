"""Every form of argument gives the answer of the plain form, or a clear error."""

import numpy as np
import pandas as pd
import pytest

from planetoid import Planet
from support import (
    ON_DEGREES,
    OPERATIONS,
    RADIUS,
    ROW_OPERATIONS,
    arguments,
    arrays,
    assert_same,
    places,
)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def in_record(array):
    """Unaligned, with strides that are no multiple of 8."""
    records = np.zeros(array.shape, [("tag", "u1"), ("value", "f8")])
    records["value"] = array
    return records["value"]


FORMS = {
    "list": np.ndarray.tolist,
    "pandas": lambda array: pd.Series(array) if array.ndim == 1 else pd.DataFrame(array),
    "C order": np.ascontiguousarray,
    "read-only": read_only,
    "strided": lambda array: np.repeat(array, 2, axis=0)[::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "record": in_record,
    "objects": lambda array: array.astype(object),
    "long double": lambda array: array.astype(np.longdouble),
    "memoryview": memoryview,
    "nothing masked": np.ma.array,
}


def test_every_operation_is_listed():
    methods = {name for name, value in vars(Planet).items() if callable(value) and name[0] != "_"}
    assert methods == set(OPERATIONS)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", OPERATIONS)
def test_forms(earth, name, form):
    plain, call = arguments(earth, name, 1100), getattr(earth, name)
    assert_same(call(*map(FORMS[form], plain)), call(*plain))


@pytest.mark.parametrize("form", ["C order", "strided", "reversed", "byte-swapped"])
@pytest.mark.parametrize("name", [name for name in OPERATIONS if len(OPERATIONS[name]) > 1])
def test_float32_is_widened_beside_float64(earth, name, form):
    (*first, last), call = arguments(earth, name, 1100), getattr(earth, name)
    narrow = [array.astype(np.float32) for array in first]
    expected = call(*(array.astype(np.float64) for array in narrow), last)
    assert_same(call(*map(FORMS[form], narrow), last), expected)


@pytest.mark.parametrize("name", ROW_OPERATIONS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_row_alone_has_the_same_bits(earth, name, dtype):
    columns = [column.astype(dtype) for column in arguments(earth, name, 2100)]
    keywords = {"dtype": dtype} if name in ON_DEGREES else {}
    whole = arrays(getattr(earth, name)(*columns, **keywords))
    assert all(array.dtype == dtype for array in whole)
    for row in [0, 1023, 1024, 2099]:
        alone = getattr(earth, name)(*(column[row] for column in columns), **keywords)
        assert_same(alone, tuple(array[row] for array in whole))


@pytest.mark.parametrize("name", ROW_OPERATIONS)
@pytest.mark.parametrize(
    "shapes", [[(1500,), ()], [(), (1500,)], [(70, 1), (30,)], [(2, 1, 700), (3, 1)], [(0,), (1,)]]
)
def test_broadcasting(earth, name, shapes):
    kinds, call = ROW_OPERATIONS[name], getattr(earth, name)
    shapes = [shapes[place % 2] for place in range(len(kinds))]
    given = [arguments(earth, name, shape)[place] for place, shape in enumerate(shapes)]
    rows = np.broadcast_shapes(*shapes)
    tails = [(3,) * (kind == "point") for kind in kinds]
    flat = [
        np.broadcast_to(array, rows + tail).reshape(-1, *tail).copy("F")
        for array, tail in zip(given, tails, strict=True)
    ]
    expected = tuple(array.reshape(rows + array.shape[1:]) for array in arrays(call(*flat)))
    assert_same(call(*given), expected)


def test_rows_past_a_long_strip(earth):
    degrees = (*places(2**20 + 77, 1), *places(2**20 + 77, 2))
    a, b = earth.positions(*degrees[:2]), earth.positions(*degrees[2:])
    expected = earth.distances(np.ascontiguousarray(a), b)
    assert_same(earth.distances(a, b), expected)
    assert_same(earth.distances_deg(*degrees), expected)


def test_points_are_column_major_and_lone_numbers_are_scalars(earth):
    assert earth.positions(*places(5)).flags.f_contiguous
    assert earth.positions(1, 2).shape == (3,)
    assert type(earth.distances_deg(1, 2, 3, 4)) is np.float64


@pytest.mark.parametrize(
    "lat",
    [
        np.ma.array([10, 999, 30], mask=[0, 1, 0]),
        pd.Series([10, None, 30], dtype="Float64"),
        pd.array([10, None, 30], dtype="Int64"),
        [10, None, 30],
        [10, np.inf, 30],
    ],
)
def test_missing_values_give_nan_in_their_row(earth, lat):
    expected = earth.distances_deg([10, 0, 30], 0, 0, 0) * [1, np.nan, 1]
    assert_same(earth.distances_deg(lat, 0, 0, 0), expected)


def test_masks_are_never_dropped(earth):
    point = np.ma.array([1.0, 2.0, 3.0], mask=[0, 1, 0])
    assert np.isnan(earth.distances(point, [1, 0, 0]))
    assert np.isnan(earth.distances_deg(np.ma.masked, 0, 0, 0))
    for nested in [[point], [[point, point]], ([1, 2, 3], point)]:
        with pytest.raises(TypeError, match=r"`a` .* list of masked arrays"):
            earth.distances(nested, [1, 0, 0])
    with pytest.raises(TypeError, match="list of masked arrays"):
        earth.positions([np.ma.array(1.0), 2.0], 0)
    with pytest.raises(ValueError, match=r"`lat_deg` .* masked element"):
        earth.positions([np.ma.array(1, mask=True), 2], 0)


@pytest.mark.parametrize(
    ("value", "error"),
    [
        (None, TypeError),
        ("12", TypeError),
        ([1j], TypeError),
        (np.datetime64("2020"), TypeError),
        ({"a": 1}, TypeError),
        ([[1], [2, 3]], ValueError),
        (10**400, ValueError),
    ],
)
def test_what_is_not_numbers_is_refused_by_name(earth, value, error):
    with pytest.raises(error, match="`lon_deg` is not an array of real numbers"):
        earth.positions(0, value)


@pytest.mark.skipif(np.__version__ < "2", reason="SKIPPED: NumPy 1 has no such arrays")
def test_too_many_dimensions(earth):
    with pytest.raises(ValueError, match="over 32 dimensions"):
        earth.positions(np.zeros((1,) * 33), 0)


def test_bad_shapes(earth):
    for points in [1.0, np.zeros((5, 2)), np.zeros((3, 5)), []]:
        with pytest.raises(ValueError, match="`b` must have x, y and z along its last axis"):
            earth.distances([1, 0, 0], points)
    with pytest.raises(ValueError, match=r"`a` of shape \(4, 3\) and `b` of shape \(5, 3\) cannot"):
        earth.distances(np.ones((4, 3)), np.ones((5, 3)))


@pytest.mark.parametrize("name", ["distances_deg", "distance_matrix_deg"])
def test_a_bad_latitude_is_named_with_its_row(earth, name):
    lat = np.zeros(5000)
    lat[4321] = -122
    with pytest.raises(ValueError, match=r"`lat2`: row 4321 has latitude -122, beyond .* swapped"):
        getattr(earth, name)(0, 0, lat, 0)


def test_results_too_large_for_memory(earth):
    many = np.broadcast_to([1.0, 0, 0], (2**28, 3))
    with pytest.raises(MemoryError):
        earth.distance_matrix(many, many)
    with pytest.raises(MemoryError):
        earth.pairwise_distances(many)
    with pytest.raises(MemoryError):
        earth.distances(many[:, None], many)
    endless = np.broadcast_to([1.0, 0, 0], (2**40, 3))
    with pytest.raises(ValueError, match="more rows than can be counted"):
        earth.distances(endless[:, None], endless)
    with pytest.raises(ValueError, match="pairs can be counted"):
        earth.pairwise_distances(endless)


def test_a_far_centre_does_not_round_distances_from_degrees(earth):
    far = Planet(RADIUS, center=(1e12, 0, 0))
    for name in ["distances_deg", "distance_matrix_deg", "pairwise_distances_deg"]:
        degrees = arguments(earth, name, 20)
        assert_same(getattr(far, name)(*degrees), getattr(earth, name)(*degrees))
