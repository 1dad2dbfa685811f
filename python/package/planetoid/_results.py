"""Results that are several arrays."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import sort_lists

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix

Floats: TypeAlias = NDArray[np.floating[Any]]
Rows: TypeAlias = NDArray[np.intp]


class Coordinates(NamedTuple):
    """What `Planet.coordinates` returns."""

    latitude_deg: Floats
    longitude_deg: Floats
    height: Floats


class Frames(NamedTuple):
    """What `Planet.frames` returns: unit vectors, each in the shape of the points."""

    up: Floats
    north: Floats
    east: Floats


@dataclass(eq=False)
class Neighbors:
    """What `NeighborIndex.within` returns: a list for each query, end to end and in no set order.

    Query `i` has `indices[offsets[i]:offsets[i + 1]]`, which are rows among `target_count` indexed
    points, at the same slice of `distances`. `found[i]` gives both.

    >>> earth = Planet(6371.0088)
    >>> points = earth.positions([0, 0, 0], [0, 1, 3])
    >>> found = NeighborIndex(earth, points).within(points, 150)
    >>> len(found), found.counts, found[2]
    (3, array([2, 2, 1]), (array([2]), array([0.])))
    """

    offsets: Rows
    indices: Rows
    distances: Floats
    target_count: int

    @property
    def counts(self) -> Rows:
        """The number of neighbours of each query."""
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> tuple[Rows, Floats]:
        results = slice(int(self.offsets[:-1][query]), int(self.offsets[1:][query]))
        return self.indices[results], self.distances[results]

    def __iter__(self) -> Iterator[tuple[Rows, Floats]]:
        return (self[query] for query in range(len(self)))

    def sorted(self) -> Neighbors:
        """A copy in which each list has its closest first, and of equal distances the lower row."""
        indices, distances = sort_lists(self.offsets, self.indices, self.distances)
        return replace(self, offsets=self.offsets.copy(), indices=indices, distances=distances)

    def to_csr(self) -> csr_matrix[np.floating[Any]]:
        """A sparse matrix of distances, with a row for each query. It needs SciPy.

        It is what scikit-learn's DBSCAN takes with `metric="precomputed"`: each row has its closest
        first, and a distance of 0 is stored. OPTICS, HDBSCAN and `LocalOutlierFactor` raise an
        error if a row has too few neighbours.

        >>> from sklearn.cluster import DBSCAN
        >>> earth = Planet(6371.0088)
        >>> points = earth.positions([0, 0, 0], [0, 1, 3])
        >>> graph = NeighborIndex(earth, points).within(points, 150).to_csr()
        >>> DBSCAN(eps=150, min_samples=2, metric="precomputed").fit_predict(graph)
        array([ 0,  0, -1])
        """
        from scipy.sparse import csr_matrix

        found = self.sorted()
        shape = (len(found), found.target_count)
        return csr_matrix((found.distances, found.indices, found.offsets), shape=shape)
