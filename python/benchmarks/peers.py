"""The quickest ways that we know to do each job with other packages, from degrees.

None pays for a step that its user could skip: distances stay in the unit that they come in,
and results stay in the order in which they were found.
"""

from typing import Any, TypeAlias

import dbscan
import numkong
import numpy as np
import vesin
from numpy.typing import NDArray
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import BallTree

Array: TypeAlias = NDArray[Any]

# Multiplying by this is quicker than `np.radians`.
RADIANS = np.pi / 180
# The radius that numkong's haversine assumes, in metres.
NUMKONG_RADIUS = 6335439.0
# On a sphere of this radius, the arcsine of a chord is half the angle, with no scaling pass.
HALF = 0.5


def vectors(lat: Array, lon: Array) -> Array:
    lat, lon = lat * RADIANS, lon * RADIANS
    ring = HALF * np.cos(lat)
    return np.stack([ring * np.cos(lon), ring * np.sin(lon), HALF * np.sin(lat)], axis=1)


def radians(lat: Array, lon: Array) -> Array:
    return np.stack([lat * RADIANS, lon * RADIANS], axis=1)


def half_angles(chords: Array) -> Array:
    np.arcsin(chords, out=chords)
    return chords


def numkong_matrix(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    out = np.empty((len(lat1), len(lat2)))
    lats, lons = lat2 * RADIANS, lon2 * RADIANS
    one_lat, one_lon = np.empty_like(lats), np.empty_like(lons)
    for row, lat, lon in zip(out, lat1 * RADIANS, lon1 * RADIANS, strict=True):
        one_lat.fill(lat)
        one_lon.fill(lon)
        numkong.haversine(one_lat, one_lon, lats, lons, out=row)
    return out


def numkong_chord_matrix(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    out = np.empty((len(lat1), len(lat2)))
    numkong.cdist(vectors(lat1, lon1), vectors(lat2, lon2), "euclidean", out=out)
    return half_angles(out)


def scipy_matrix(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    return half_angles(cdist(vectors(lat1, lon1), vectors(lat2, lon2)))


def sklearn_matrix(lat1: Array, lon1: Array, lat2: Array, lon2: Array) -> Array:
    return np.asarray(haversine_distances(radians(lat1, lon1), radians(lat2, lon2)))


def numkong_rows(*degrees: Array) -> Array:
    """In strips, so that the radians never leave the cache."""
    strip = 8192
    out, scratch = np.empty(len(degrees[0])), np.empty((4, strip))
    for start in range(0, len(out), strip):
        rows = slice(start, start + strip)
        converted = scratch[:, : len(out[rows])]
        for column, to in zip(degrees, converted, strict=True):
            np.multiply(column[rows], RADIANS, out=to)
        numkong.haversine(*converted, out=out[rows])
    return out


def numpy_rows(*degrees: Array) -> Array:
    lat1, lon1, lat2, lon2 = (column * RADIANS for column in degrees)
    across = np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return half_angles(np.sqrt(np.sin((lat2 - lat1) / 2) ** 2 + across))


def sorted_vectors(lat: Array, lon: Array) -> Array:
    """With near ones together, by a radix sort on cells, which more than repays a tree."""
    cells = ((lat + 90) / 2).astype(np.uint16) * 256 + ((lon + 180) / 2).astype(np.uint16)
    order = np.argsort(cells, kind="stable")
    return vectors(lat[order], lon[order])


def pykdtree_nearest(lat: Array, lon: Array, k: int) -> Array:
    points = sorted_vectors(lat, lon)
    return half_angles(KDTree(points).query(points, k)[0])


def scipy_nearest(lat: Array, lon: Array, k: int) -> Array:
    points = sorted_vectors(lat, lon)
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    return half_angles(np.asarray(tree.query(points, k)[0]))


def sklearn_nearest(lat: Array, lon: Array, k: int) -> Array:
    points = radians(lat, lon)
    return np.asarray(BallTree(points, metric="haversine").query(points, k)[0])


def scipy_pairs(lat: Array, lon: Array, angle: float) -> Array:
    """Each pair once, and with no distances."""
    tree = cKDTree(sorted_vectors(lat, lon), balanced_tree=False, compact_nodes=False)
    return tree.query_pairs(np.sin(angle / 2), output_type="ndarray")


def sklearn_within(lat: Array, lon: Array, angle: float) -> Array:
    """With no distances."""
    points = radians(lat, lon)
    return np.asarray(BallTree(points, metric="haversine").query_radius(points, angle))


def vesin_pairs(lat: Array, lon: Array, angle: float) -> Array:
    """Each pair once, with its chord."""
    search = vesin.NeighborList(cutoff=np.sin(angle / 2), full_list=False, n_threads=1)
    first, _, _ = search.compute(
        sorted_vectors(lat, lon), np.zeros((3, 3)), periodic=False, quantities="ijd"
    )
    return np.asarray(first)


def scipy_counts(lat: Array, lon: Array, askers: int, angle: float) -> Array:
    """For the first few points."""
    points = vectors(lat, lon)
    tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
    return np.asarray(tree.query_ball_point(points[:askers], np.sin(angle / 2), return_length=True))


def dbscan_labels(lat: Array, lon: Array, angle: float, min_samples: int) -> Array:
    return np.asarray(dbscan.DBSCAN(vectors(lat, lon), np.sin(angle / 2), min_samples)[0])
