from typing import Literal, SupportsFloat, SupportsIndex, TypeAlias, final, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from ._results import Coordinates, Floats, Frames, Neighbors, Rows

__all__ = ["NeighborIndex", "Planet", "__version__", "sort_lists"]
__version__: str

_Axes: TypeAlias = Literal[
    "z_up_right_handed", "z_up_left_handed", "y_up_right_handed", "y_up_left_handed"
]
_Backend: TypeAlias = Literal["portable", "AVX2", "AVX-512"]
# A call on single rows gives a NumPy scalar instead. Its arguments' types seldom show that.
_Numbers: TypeAlias = Floats
_Out: TypeAlias = Floats | None
_Outs: TypeAlias = tuple[Floats, Floats, Floats] | None

@final
class Planet:
    def __new__(
        cls,
        radius: SupportsFloat,
        *,
        center: ArrayLike = (0.0, 0.0, 0.0),
        rotation: ArrayLike = (0.0, 0.0, 0.0, 1.0),
        axes: _Axes = "z_up_right_handed",
        inverted: bool = False,
        threads: bool = True,
        backend: _Backend | None = None,
    ) -> Planet: ...
    @property
    def radius(self) -> float: ...
    @property
    def center(self) -> tuple[float, float, float]: ...
    @property
    def rotation(self) -> tuple[float, float, float, float]: ...
    @property
    def axes(self) -> _Axes: ...
    @property
    def inverted(self) -> bool: ...
    @property
    def threads(self) -> bool: ...
    @property
    def backend(self) -> _Backend: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def positions(
        self,
        lat_deg: ArrayLike,
        lon_deg: ArrayLike,
        height: ArrayLike = 0.0,
        *,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> Floats: ...
    def coordinates(self, points: ArrayLike, *, out: _Outs = None) -> Coordinates: ...
    def frames(self, points: ArrayLike, *, out: _Outs = None) -> Frames: ...
    def distances(self, a: ArrayLike, b: ArrayLike, *, out: _Out = None) -> _Numbers: ...
    @overload
    def distances_deg(self, lat1: float, lon1: float, lat2: float, lon2: float) -> np.float64: ...
    @overload
    def distances_deg(
        self,
        lat1: ArrayLike,
        lon1: ArrayLike,
        lat2: ArrayLike,
        lon2: ArrayLike,
        *,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> _Numbers: ...
    def bearings(self, starts: ArrayLike, ends: ArrayLike, *, out: _Out = None) -> _Numbers: ...
    def destinations(
        self, starts: ArrayLike, bearings_deg: ArrayLike, distances: ArrayLike, *, out: _Out = None
    ) -> Floats: ...
    def interpolate(
        self, starts: ArrayLike, ends: ArrayLike, fractions: ArrayLike, *, out: _Out = None
    ) -> Floats: ...
    def cross_track_distances(
        self, points: ArrayLike, starts: ArrayLike, ends: ArrayLike, *, out: _Out = None
    ) -> _Numbers: ...
    def along_track_distances(
        self, points: ArrayLike, starts: ArrayLike, ends: ArrayLike, *, out: _Out = None
    ) -> _Numbers: ...
    def nearest_on_segments(
        self, points: ArrayLike, starts: ArrayLike, ends: ArrayLike, *, out: _Out = None
    ) -> Floats: ...
    def distance_matrix(self, a: ArrayLike, b: ArrayLike, *, out: _Out = None) -> _Numbers: ...
    def distance_matrix_deg(
        self,
        lat1: ArrayLike,
        lon1: ArrayLike,
        lat2: ArrayLike,
        lon2: ArrayLike,
        *,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> _Numbers: ...
    def pairwise_distances(self, points: ArrayLike, *, out: _Out = None) -> Floats: ...
    def pairwise_distances_deg(
        self,
        lat_deg: ArrayLike,
        lon_deg: ArrayLike,
        *,
        dtype: DTypeLike | None = None,
        out: _Out = None,
    ) -> Floats: ...

@final
class NeighborIndex:
    def __new__(cls, planet: Planet, points: ArrayLike) -> NeighborIndex: ...
    @property
    def planet(self) -> Planet: ...
    @property
    def points(self) -> Floats: ...
    def __len__(self) -> int: ...
    def nearest(
        self,
        points: ArrayLike | None = None,
        k: SupportsIndex = 1,
        *,
        radius: ArrayLike | None = None,
        out: tuple[Floats, Rows] | None = None,
    ) -> tuple[Floats, Rows]: ...
    def within(
        self,
        points: ArrayLike | None = None,
        radius: ArrayLike = ...,
        *,
        max_results: SupportsIndex = 268435456,
    ) -> Neighbors: ...
    def count_within(self, points: ArrayLike | None = None, radius: ArrayLike = ...) -> Rows: ...
    def sum_within(
        self, points: ArrayLike | None = None, radius: ArrayLike = ..., values: ArrayLike = ...
    ) -> _Numbers: ...
    def clusters(self, radius: SupportsFloat, min_samples: SupportsIndex = 5) -> Rows: ...
    def pairs(
        self, radius: SupportsFloat, *, max_results: SupportsIndex = 268435456
    ) -> tuple[Rows, Rows, Floats]: ...

def sort_lists(
    offsets: Rows, indices: Rows, distances: ArrayLike, threads: bool
) -> tuple[Rows, Floats]: ...
