//! The class `NeighborIndex`.

use std::sync::OnceLock;

use numpy::PyUntypedArray;
use planetoid::{Error, NeighborIndex as Tree, Neighbors, Planet as Sphere};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Given, Kind, all_float32};
use crate::coerce::{count, number};
use crate::column::with_points;
use crate::error::{exception, invalid};
use crate::planet::Planet;
use crate::queries::{Queries, Targets};
use crate::rows::{self, Inputs, Outputs};
use crate::{search, totals};

const MAX_RESULTS: usize = Neighbors::<f64>::DEFAULT_LIMIT;

/// A copy of `points`, to be searched by distance along the surface of `planet`.
///
/// The points have shape (n, 3), or more axes, as a grid of shape (y, x, 3) has. Those are numbered
/// in C order, so `np.unravel_index(rows, (y, x))` gives the places of results in the grid.
///
/// Results are exactly those of brute force over `Planet.distance_matrix`. A point that is not
/// finite has no neighbours, and is nobody's. In a call with no `points`, the indexed ones ask, and
/// each is left out of its own result.
///
/// >>> earth = Planet(6371.0088)
/// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
/// >>> len(index)
/// 3
#[pyclass(frozen, module = "planetoid")]
pub struct NeighborIndex {
    /// The planet that distances are measured on.
    #[pyo3(get)]
    planet: Py<Planet>,
    /// The indexed points, read-only and of shape (n, 3).
    #[pyo3(get)]
    points: Py<PyUntypedArray>,
    /// Only for `float32` points.
    single: Option<Targets<f32>>,
    /// For `float32` points, this waits for the first `float64` query.
    double: OnceLock<Targets<f64>>,
}

fn build<T: Float>(
    py: Python<'_>,
    planet: &Sphere<T>,
    points: &Argument<'_>,
) -> PyResult<Targets<T>> {
    with_points(py, planet.threads(), points, |points| {
        let tree = py.detach(|| Tree::new(planet, points)).map_err(exception)?;
        Ok(Targets::new(tree, planet.threads()))
    })
}

/// The row operation that changes only the layout.
fn copy<T: Float>(
    _: &Sphere<T>,
    from: Inputs<'_, '_, T>,
    to: Outputs<'_, '_, T>,
) -> Result<(), Error> {
    to.zip(from).for_each(|(to, from)| to.copy_from_slice(from));
    Ok(())
}

/// An argument that has a default only so that `points`, which comes before it, can have one.
fn required<'py>(name: &str, given: Option<Given<'py>>) -> PyResult<Given<'py>> {
    given.ok_or_else(|| {
        PyTypeError::new_err(format!("`{name}` is missing; with no points, pass it as `{name}=`"))
    })
}

impl NeighborIndex {
    fn queries<'py>(
        &self,
        py: Python<'py>,
        points: Option<Given<'py>>,
        radius: Given<'py>,
    ) -> PyResult<Queries<'py>> {
        let are_targets = points.is_none();
        let points = Argument::new(
            py,
            "points",
            Kind::Vector,
            points.unwrap_or_else(|| self.own_points(py)),
        )?;
        Queries::new(py, [points, Argument::new(py, "radius", Kind::Number, radius)?], are_targets)
    }

    fn own_points<'py>(&self, py: Python<'py>) -> Given<'py> {
        Given::Object(self.points.bind(py).clone().into_any())
    }

    /// The targets in `f32`, if the points and all arrays among `arguments` are.
    fn single_for<'a, 'py: 'a>(
        &self,
        arguments: impl IntoIterator<Item = &'a Argument<'py>>,
    ) -> Option<&Targets<f32>> {
        self.single.as_ref().filter(|_| all_float32(arguments))
    }

    fn double(&self, py: Python<'_>) -> PyResult<&Targets<f64>> {
        if let Some(targets) = self.double.get() {
            return Ok(targets);
        }
        // Built outside the lock, which a fork from another thread could otherwise leave held.
        let points = Argument::new(py, "points", Kind::Vector, self.own_points(py))?;
        let targets = build(py, self.planet.get().double(), &points)?;
        Ok(self.double.get_or_init(|| targets))
    }
}

#[pymethods]
impl NeighborIndex {
    #[new]
    fn new<'py>(py: Python<'py>, planet: Py<Planet>, points: Given<'py>) -> PyResult<Self> {
        let given = Argument::new(py, "points", Kind::Vector, points)?;
        if given.rows().is_empty() {
            return Err(invalid("points", "of shape (n, 3) or (..., n, 3)", "one point"));
        }
        let len: usize = given.rows().iter().product();
        if u32::try_from(len).is_err() {
            // The crate would say so only after the copy.
            return Err(invalid("points", "of a length that a u32 can index", len));
        }
        let (given, kinds) = ([given], &[Kind::Vector]);
        let copies = if all_float32(&given) {
            rows::run(py, planet.get().single()?, copy, &given, kinds, None)?
        } else {
            rows::run(py, planet.get().double(), copy, &given, kinds, None)?
        };
        let copy = copies[0].call_method1("reshape", (len, 3))?;
        copy.getattr("flags")?.setattr("writeable", false)?;
        let points = [Argument::new(py, "points", Kind::Vector, Given::Object(copy.clone()))?];
        let (single, double) = if all_float32(&points) {
            (Some(build(py, planet.get().single()?, &points[0])?), OnceLock::new())
        } else {
            (None, build(py, planet.get().double(), &points[0])?.into())
        };
        Ok(Self { planet, points: copy.cast_into()?.unbind(), single, double })
    }

    /// The distances and rows of the `k` nearest to each point, along a last axis of length `k`.
    ///
    /// The closest comes first, and of equal distances the lower row. Where fewer than `k` are
    /// within `radius`, which is one number or one for each point, the rest are `inf` and
    /// `len(index)`, as in SciPy.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
    /// >>> distances, rows = index.nearest(earth.positions(0, 0.9), 3, radius=150)
    /// >>> distances.round(), rows
    /// (array([ 11., 100.,  inf]), array([1, 0, 3]))
    /// >>> index.nearest()[1].tolist()
    /// [[1], [0], [1]]
    #[pyo3(signature = (points = None, k = 1, *, radius = None, out = None))]
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        points: Option<Given<'py>>,
        #[pyo3(from_py_with = count)] k: usize,
        radius: Option<Given<'py>>,
        out: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let queries = self.queries(py, points, radius.unwrap_or(Given::Number(f64::INFINITY)))?;
        match self.single_for(&queries.arguments) {
            Some(targets) => search::nearest(py, targets, &queries, k, out),
            None => search::nearest(py, self.double(py)?, &queries, k, out),
        }
    }

    /// The `Neighbors` at most `radius` from each point: one number, or one for each point.
    ///
    /// More than `max_results` in all raise `MemoryError`.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
    /// >>> found = index.within(earth.positions(0, [0.9, 3]), 150).sorted()
    /// >>> found.offsets, found.indices, found.distances.round()
    /// (array([0, 2, 3]), array([1, 0, 2]), array([ 11., 100.,   0.]))
    /// >>> index.within(radius=150).indices
    /// array([1, 0])
    #[pyo3(
        signature = (points = None, radius = None, *, max_results = MAX_RESULTS),
        text_signature = "($self, points=None, radius=..., *, max_results=268435456)"
    )]
    fn within<'py>(
        &self,
        py: Python<'py>,
        points: Option<Given<'py>>,
        radius: Option<Given<'py>>,
        #[pyo3(from_py_with = count)] max_results: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let queries = self.queries(py, points, required("radius", radius)?)?;
        match self.single_for(&queries.arguments) {
            Some(targets) => search::within(py, targets, &queries, max_results),
            None => search::within(py, self.double(py)?, &queries, max_results),
        }
    }

    /// The number of indexed points at most `radius` from each point, however many they are.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
    /// >>> index.count_within(earth.positions(0, [0.9, 3]), 150)
    /// array([2, 1])
    /// >>> index.count_within(radius=150)
    /// array([1, 1, 0])
    #[pyo3(
        signature = (points = None, radius = None),
        text_signature = "($self, points=None, radius=...)"
    )]
    fn count_within<'py>(
        &self,
        py: Python<'py>,
        points: Option<Given<'py>>,
        radius: Option<Given<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let queries = self.queries(py, points, required("radius", radius)?)?;
        match self.single_for(&queries.arguments) {
            Some(targets) => totals::count_within(py, targets, &queries),
            None => totals::count_within(py, self.double(py)?, &queries),
        }
    }

    /// The sum of `values` over the indexed points at most `radius` from each point, or 0 if there
    /// are none.
    ///
    /// `values` has a number for each indexed point, in C order. A NaN there reaches only the sums
    /// that it is part of.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
    /// >>> index.sum_within(earth.positions(0, [0.9, 3]), 150, [10, 20, 40])
    /// array([30., 40.])
    /// >>> index.sum_within(radius=150, values=[10, 20, 40])
    /// array([20., 10.,  0.])
    #[pyo3(
        signature = (points = None, radius = None, values = None),
        text_signature = "($self, points=None, radius=..., values=...)"
    )]
    fn sum_within<'py>(
        &self,
        py: Python<'py>,
        points: Option<Given<'py>>,
        radius: Option<Given<'py>>,
        values: Option<Given<'py>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (radius, values) = (required("radius", radius)?, required("values", values)?);
        let queries = self.queries(py, points, radius)?;
        let values = Argument::new(py, "values", Kind::Number, values)?;
        match self.single_for(queries.arguments.iter().chain([&values])) {
            Some(targets) => totals::sum_within(py, targets, &queries, &values),
            None => totals::sum_within(py, self.double(py)?, &queries, &values),
        }
    }

    /// The cluster of each indexed point by DBSCAN, numbered from 0, or -1 for noise.
    ///
    /// The labels are those of scikit-learn's `DBSCAN(eps=radius, min_samples=min_samples)`, so a
    /// point counts toward its own `min_samples`. One that is not finite is noise.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions(0, [0, 50, 1, 3, 51]))
    /// >>> index.clusters(150, min_samples=2)
    /// array([ 0,  1,  0, -1,  1])
    #[pyo3(signature = (radius, min_samples = 5))]
    fn clusters<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = number)] radius: f64,
        #[pyo3(from_py_with = number)] min_samples: isize,
    ) -> PyResult<Bound<'py, PyAny>> {
        if min_samples < 1 {
            return Err(invalid("min_samples", "1 or more", min_samples));
        }
        match &self.single {
            Some(targets) => totals::clusters(py, targets, radius, min_samples as usize),
            None => totals::clusters(py, self.double(py)?, radius, min_samples as usize),
        }
    }

    /// Each pair of indexed points at most `radius` apart, once: `first`, `second` and `distances`.
    ///
    /// `first` never falls, and is below `second`. More than `max_results` raise `MemoryError`.
    ///
    /// >>> earth = Planet(6371.0088)
    /// >>> index = NeighborIndex(earth, earth.positions([0, 0, 0], [0, 1, 3]))
    /// >>> first, second, distances = index.pairs(250)
    /// >>> first, second, distances.round()
    /// (array([0, 1]), array([1, 2]), array([111., 222.]))
    #[pyo3(
        signature = (radius, *, max_results = MAX_RESULTS),
        text_signature = "($self, radius, *, max_results=268435456)"
    )]
    fn pairs<'py>(
        &self,
        py: Python<'py>,
        #[pyo3(from_py_with = number)] radius: f64,
        #[pyo3(from_py_with = count)] max_results: usize,
    ) -> PyResult<Bound<'py, PyTuple>> {
        match &self.single {
            Some(targets) => search::pairs(py, targets, radius, max_results),
            None => search::pairs(py, self.double(py)?, radius, max_results),
        }
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.points.bind(py).as_any().len()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let (planet, dtype) =
            (self.planet.bind(py).repr()?, self.points.bind(py).getattr("dtype")?);
        Ok(format!("<NeighborIndex of {} {dtype} points on {planet}>", self.__len__(py)?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), (&self.planet, &self.points)).into_pyobject(py)
    }
}
