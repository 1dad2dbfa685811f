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

# Whether these are float32 or float64 is known only at run time. An array of `np.floating` would be
# accepted as neither.
Floats: TypeAlias = NDArray[Any]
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

    # The planet's setting, for `sorted`. It is not a field, since it is no part of the result.
    _threads = True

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
        indices, distances = sort_lists(self.offsets, self.indices, self.distances, self._threads)
        found = replace(self, offsets=self.offsets.copy(), indices=indices, distances=distances)
        found._threads = self._threads
        return found

    def to_csr(self) -> csr_matrix[Any]:
        """A sparse matrix of distances, with a row for each query. It needs SciPy.

        It is what scikit-learn's estimators take with `metric="precomputed"`: each row has its
        closest first, and a distance of 0 is stored. OPTICS, HDBSCAN and `LocalOutlierFactor` raise
        an error if a row has too few neighbours.

        >>> earth = Planet(6371.0088)
        >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
        >>> index.within(radius=150).to_csr().toarray()[:2].round()
        array([[  0., 111.,   0.],
               [111.,   0.,   0.]])
        """
        from scipy.sparse import csr_matrix

        found = self.sorted()
        shape = (len(found), found.target_count)
        return csr_matrix((found.distances, found.indices, found.offsets), shape=shape)
