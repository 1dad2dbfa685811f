"""Inputs that several test files use."""

import numpy as np

RADIUS = 6371.0088

# A micrometre on Earth, for chains of several calls.
CLOSE = {"rtol": 0, "atol": 1e-9}

# Each row operation, and what its arguments are.
ROW_OPERATIONS = {
    "positions": ("lat", "lon", "number"),
    "coordinates": ("point",),
    "frames": ("point",),
    "distances": ("point", "point"),
    "distances_deg": ("lat", "lon", "lat", "lon"),
    "bearings": ("point", "point"),
    "destinations": ("point", "lon", "number"),
    "interpolate": ("point", "point", "number"),
    "cross_track_distances": ("point", "point", "point"),
    "along_track_distances": ("point", "point", "point"),
    "nearest_on_segments": ("point", "point", "point"),
}

MATRICES = {
    "distance_matrix": ("point", "point"),
    "distance_matrix_deg": ("lat", "lon", "lat", "lon"),
    "pairwise_distances": ("point",),
    "pairwise_distances_deg": ("lat", "lon"),
}

OPERATIONS = ROW_OPERATIONS | MATRICES

ON_DEGREES = [name for name, kinds in OPERATIONS.items() if "lat" in kinds]


def places(count, seed=0):
    """Latitudes and longitudes, evenly over the sphere."""
    random = np.random.default_rng(seed)
    return np.degrees(np.arcsin(random.uniform(-1, 1, count))), random.uniform(-180, 180, count)


def pings(count):
    """Latitudes and longitudes in one town, most of them at 50 stops, and many of them the same."""
    random = np.random.default_rng(0)
    stops = random.uniform(-0.05, 0.05, (50, 2))
    at_stops = stops[random.integers(0, 50, count)] + random.normal(0, 3e-4, (count, 2))
    between = random.uniform(-0.05, 0.05, (count, 2))
    offsets = np.where(random.random((count, 1)) < 0.8, at_stops, between).round(5)
    return 48.86 + offsets[:, 0], 2.35 + offsets[:, 1]


def radians(lat, lon):
    return np.radians(np.column_stack([lat, lon]))


def arguments(planet, name, count):
    """Arguments for an operation, with `count` rows: a number or a shape."""

    def make(seed, kind):
        lat, lon = places(count, seed)
        return {"lat": lat, "lon": lon, "number": lon / 90, "point": planet.positions(lat, lon)}[
            kind
        ]

    return [make(seed, kind) for seed, kind in enumerate(OPERATIONS[name])]


def arrays(result):
    """A result as a tuple of arrays, even if it is one."""
    return result if isinstance(result, tuple) else (result,)


def assert_same(actual, expected):
    """The same shapes, dtypes and values."""
    for a, b in zip(arrays(actual), arrays(expected), strict=True):
        np.testing.assert_array_equal(a, b, strict=True)
