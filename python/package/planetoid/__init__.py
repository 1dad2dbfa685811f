"""Great-circle distances, navigation and neighbour search on NumPy arrays.

>>> earth = Planet(6371.0088)
>>> airports = earth.positions([51.47, 49.0097, 40.6413], [-0.4543, 2.5479, -73.7781])
>>> earth.pairwise_distances(airports).round()
array([ 347., 5540., 5833.])
>>> distances, rows = NeighborIndex(earth, airports).nearest(earth.positions(48.86, 2.35), 2)
>>> rows
array([1, 0])

Arguments are anything that `np.asarray` takes, and broadcast as in NumPy. Points have x, y and z
along their last axis. A call on points gives float32 if every array given is, and otherwise
float64. A call on latitudes and longitudes gives float64, unless `dtype=` or `out=` is float32.
Values that carry a unit, as astropy's and pint's do, raise `TypeError`.
"""

from ._native import NeighborIndex, Planet, __version__
from ._results import Coordinates, Frames, Neighbors

__all__ = ["Coordinates", "Frames", "NeighborIndex", "Neighbors", "Planet", "__version__"]

# Pickles name a class by its module, and should not depend on a private one.
Coordinates.__module__ = Frames.__module__ = Neighbors.__module__ = __name__
