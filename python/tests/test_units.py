"""A value that carries a unit is refused wherever it is passed, and labelled arrays are not."""

from array import array
from collections import deque

import astropy.units as u
import numpy as np
import pandas as pd
import pint
import pytest
import xarray as xr
from astropy.coordinates import Latitude
from astropy.table import Column, MaskedColumn
from astropy.utils.masked import Masked

from planetoid import NeighborIndex, Planet
from support import OPERATIONS, arguments, arrays, assert_same, places

PINT = pint.UnitRegistry()
ADVICE = r" has a unit.*degrees.*planet's radius.*\.to\(unit\)\.value.*\.to\(unit\)\.magnitude"

# `float` takes the last three without complaint.
QUANTITIES = {
    "astropy": lambda value: u.Quantity(value, u.arcsec, dtype=None),
    "astropy, dimensionless": lambda value: u.Quantity(value, u.one, dtype=None),
    "pint": lambda value: PINT.Quantity(value, "arcsec"),
    "pint, dimensionless": lambda value: PINT.Quantity(value, ""),
}


@pytest.fixture(params=QUANTITIES)
def quantity(request):
    return QUANTITIES[request.param]


@pytest.fixture
def index(earth):
    return NeighborIndex(earth, earth.positions(*places(5)))


def test_a_search_of_one_arcsecond():
    sky = Planet(180 / np.pi)
    stars = sky.positions([0, 0.5 / 3600, 0.5], 0)
    index = NeighborIndex(sky, stars)
    with pytest.raises(TypeError, match="`radius`" + ADVICE):
        index.within(stars[0], 1 * u.arcsec)
    for radius in [(1 * u.arcsec).to("deg").value, (1 * PINT.arcsec).to("deg").magnitude]:
        assert index.within(stars[0], radius).sorted().indices.tolist() == [0, 1]


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_argument_and_output_of_a_planet(earth, name, quantity):
    plain, call = arguments(earth, name, 5), getattr(earth, name)
    for place, value in enumerate(plain):
        with pytest.raises(TypeError, match=r"`\w+`" + ADVICE):
            call(*plain[:place], quantity(value), *plain[place + 1 :])
    *others, last = arrays(call(*plain))
    with pytest.raises(TypeError, match="`out`" + ADVICE):
        call(*plain, out=(*others, quantity(last)) if others else quantity(last))


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("radius", lambda i, q: Planet(q(1.0))),
        ("center", lambda i, q: Planet(1, center=q([1.0, 2.0, 3.0]))),
        ("center", lambda i, q: Planet(1, center=(1, 2, q(3.0)))),
        ("rotation", lambda i, q: Planet(1, rotation=[0, 0, 0, q(1.0)])),
        ("points", lambda i, q: NeighborIndex(i.planet, q(i.points))),
        ("points", lambda i, q: i.nearest(q(i.points))),
        ("k", lambda i, q: i.nearest(i.points, q(2))),
        ("radius", lambda i, q: i.nearest(i.points, radius=q(1.0))),
        ("out", lambda i, q: i.nearest(i.points, out=tuple(map(q, i.nearest(i.points))))),
        ("points", lambda i, q: i.within(q(i.points), 1)),
        ("radius", lambda i, q: i.within(i.points, q(np.ones(5)))),
        ("max_results", lambda i, q: i.within(i.points, 1, max_results=q(99))),
        ("radius", lambda i, q: i.pairs(q(1.0))),
        ("max_results", lambda i, q: i.pairs(1, max_results=q(99))),
    ],
)
def test_settings_and_searches(index, quantity, name, call):
    with pytest.raises(TypeError, match=ADVICE) as raised:
        call(index, quantity)
    raised.match(f"[`']{name}[`']")


def objects(*items):
    held = np.empty(len(items), object)
    for place, item in enumerate(items):
        held[place] = item
    return held


CONTAINERS = {
    "list": lambda q: [1.0, q(2.0)],
    "tuple": lambda q: (q(1.0), 2.0),
    "deque": lambda q: deque([1.0, q(2.0)]),
    "list of arrays": lambda q: [np.ones(2), q(np.ones(2))],
    "nested lists": lambda q: [[(1.0, 2.0)], [(1.0, q(2.0))]],
    "objects": lambda q: objects(1.0, q(2.0)),
    "list of objects": lambda q: [objects(1.0, q(2.0))],
    "pandas objects": lambda q: pd.Series(objects(1.0, q(2.0))),
    "xarray": lambda q: xr.DataArray(q(np.ones(2))),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_inside_a_container(earth, quantity, container):
    with pytest.raises(TypeError, match="`lon_deg`" + ADVICE):
        earth.positions(0, CONTAINERS[container](quantity))


@pytest.mark.parametrize(
    "value",
    [
        Latitude([1.0], u.rad),
        Column([1.0], unit="rad"),
        MaskedColumn([1.0], unit="rad"),
        Masked([1.0] * u.rad),
        np.ma.array([1.0] * u.rad),
        pd.Series([1.0] * u.rad),
        PINT.arcsec,
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_carriers_of_a_unit(earth, value):
    with pytest.raises(TypeError, match="`lat_deg`" + ADVICE):
        earth.positions(value, 0)


class Tensor:
    """Like PyTorch's, whose `data` is another of its kind."""

    @property
    def data(self):
        return Tensor()

    def __array__(self, dtype=None, copy=None):
        return np.array([10.0, 20.0])


@pytest.mark.parametrize(
    "lat",
    [
        xr.DataArray([10.0, 20.0], attrs={"units": "degrees_north", "unit": 1}),
        xr.DataArray([10.0, 20.0], coords={"units": [1, 2]}, dims="units"),
        xr.DataArray([10.0, 20.0], dims="lat").assign_coords(lat=[10.0, 20.0]).lat,
        pd.Series([10.0, 20.0], index=["unit", "units"]),
        Column([10.0, 20.0]),
        MaskedColumn([10.0, 20.0]),
        Tensor(),
        deque([10, 20]),
        range(10, 30, 10),
        array("d", [10, 20]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_what_carries_no_unit_works(earth, lat):
    assert_same(earth.positions(lat, 30), earth.positions([10, 20], 30))


def test_a_list_that_holds_itself(earth):
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="`lat_deg` is nested over 64 deep"):
        earth.positions(endless, 0)


def test_a_sequence_that_is_not_registered_as_one(earth):
    class Angles:
        def __len__(self):
            return 1

        def __getitem__(self, index):
            return [[1.0] * u.arcsec][index]

    with pytest.raises(TypeError, match="unit"):
        earth.positions(Angles(), 0.0)
