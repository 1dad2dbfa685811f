//! The class `NeighborIndex`.

use std::sync::OnceLock;

use numpy::PyUntypedArray;
use planetoid::{NeighborIndex as Tree, Neighbors, Planet as Sphere};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Given, Kind, all_float32};
use crate::batches::{Queries, Targets};
use crate::coerce::{count, number};
use crate::column::with_points;
use crate::error::{exception, invalid};
use crate::planet::Planet;
use crate::search;

const MAX_RESULTS: usize = Neighbors::<f64>::DEFAULT_LIMIT;

/// A copy of `points`, to be searched by distance along the surface of `planet`.
///
/// The points have shape (n, 3), or more axes, as a grid of shape (y, x, 3) has. Those are numbered
/// in C order, so `np.unravel_index(rows, (y, x))` gives the places of results in the grid.
///
/// Results are exactly those of brute force over `Planet.distance_matrix`. A point that is not
/// finite has no neighbours, and is nobody's.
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
    with_points(py, points, points.rows(), |points| {
        let tree = py.detach(|| Tree::new(planet, points)).map_err(exception)?;
        Ok(Targets { planet: *planet, tree, spare: None.into() })
    })
}

fn queries<'py>(py: Python<'py>, points: Given<'py>, radius: Given<'py>) -> PyResult<Queries<'py>> {
    Ok([
        Argument::new(py, "points", Kind::Vector, points)?,
        Argument::new(py, "radius", Kind::Number, radius)?,
    ])
}

impl NeighborIndex {
    /// The targets in `f32`, if the points and all arrays among `arguments` are.
    fn single_for(&self, arguments: &[Argument<'_>]) -> Option<&Targets<f32>> {
        self.single.as_ref().filter(|_| all_float32(arguments))
    }

    fn double(&self, py: Python<'_>) -> PyResult<&Targets<f64>> {
        if let Some(targets) = self.double.get() {
            return Ok(targets);
        }
        // Built outside the lock, which a fork from another thread could otherwise leave held.
        let points = Given::Object(self.points.bind(py).clone().into_any());
        let points = Argument::new(py, "points", Kind::Vector, points)?;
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
        let list = given.array().expect("it has a shape").call_method1("reshape", (len, 3))?;
        let copy = list.call_method1("copy", ("F",))?;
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
    #[pyo3(signature = (points, k = 1, *, radius = None, out = None))]
    fn nearest<'py>(
        &self,
        py: Python<'py>,
        points: Given<'py>,
        #[pyo3(from_py_with = count)] k: usize,
        radius: Option<Given<'py>>,
        out: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let queries = queries(py, points, radius.unwrap_or(Given::Number(f64::INFINITY)))?;
        match self.single_for(&queries) {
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
    #[pyo3(
        signature = (points, radius, *, max_results = MAX_RESULTS),
        text_signature = "($self, points, radius, *, max_results=268435456)"
    )]
    fn within<'py>(
        &self,
        py: Python<'py>,
        points: Given<'py>,
        radius: Given<'py>,
        #[pyo3(from_py_with = count)] max_results: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let queries = queries(py, points, radius)?;
        match self.single_for(&queries) {
            Some(targets) => search::within(py, targets, &queries, max_results),
            None => search::within(py, self.double(py)?, &queries, max_results),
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
