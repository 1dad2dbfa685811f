//! Searches, a batch of queries at a time.

use std::ops::Range;

use planetoid::{Columns, Error, NeighborIndex as Tree, Neighbors, Search};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Given, Kind, View, broadcast};
use crate::column::{read_points, readers};
use crate::error::{exception, invalid};
use crate::output::{self, Output};
use crate::{lists, pace};

/// The queries in a batch, unless the targets are many.
const BATCH: usize = 1 << 18;

/// Near queries share their walk down the tree, so a batch must not be sparse among the targets.
const TARGETS_PER_QUERY: usize = 8;

/// About the most results in a batch of `nearest`.
const BATCH_RESULTS: usize = 1 << 23;

/// The points that ask, and their radius or radii.
pub type Queries<'py> = [Argument<'py>; 2];

pub fn queries<'py>(
    py: Python<'py>,
    points: Given<'py>,
    radius: Given<'py>,
) -> PyResult<Queries<'py>> {
    Ok([
        Argument::new(py, "points", Kind::Vector, points)?,
        Argument::new(py, "radius", Kind::Number, radius)?,
    ])
}

pub fn nearest<'py, T: Float>(
    py: Python<'py>,
    tree: &Tree<T>,
    queries: &Queries<'py>,
    k: usize,
    out: Option<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let shape = broadcast(py, queries)?;
    let table = [&shape[..], &[k]].concat();
    let mut outs = output::split(out, 2)?;
    let mut distances = Output::<T>::to(py, outs[0].take(), &table, Kind::Number, queries)?;
    let mut indices = Output::<isize>::to(py, outs[1].take(), &table, Kind::Number, queries)?;

    let (all_distances, all_indices) = (distances.values(), indices.values());
    let mut found = Neighbors::with_limit(usize::MAX);
    let batch = batch_len(tree).min(BATCH_RESULTS / k.max(1)).max(1);
    for_each_batch(py, tree, queries, &shape, batch, |rows, points, search| {
        tree.find(points, search.nearest(k), &mut found)?;
        let cells = rows.start * k..rows.end * k;
        lists::pad(
            &found,
            tree.len(),
            k,
            &mut all_distances[cells.clone()],
            &mut all_indices[cells],
        );
        Ok(())
    })?;
    PyTuple::new(py, [distances.finish()?, indices.finish()?])
}

pub fn within<'py, T: Float>(
    py: Python<'py>,
    tree: &Tree<T>,
    queries: &Queries<'py>,
    limit: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let shape = broadcast(py, queries)?;
    // First, so that more queries than memory can answer are refused at once.
    let offsets = Output::new(py, &[shape.iter().product::<usize>() + 1], Kind::Number)?;
    let mut batches = Vec::new();
    let mut total = 0;
    for_each_batch(py, tree, queries, &shape, batch_len(tree), |_, points, search| {
        let mut found = Neighbors::with_limit(limit - total);
        tree.find(points, search, &mut found).map_err(|error| match error {
            Error::TooManyResults { .. } => Error::TooManyResults { limit },
            other => other,
        })?;
        total += found.total();
        batches.push(found);
        Ok(())
    })?;
    lists::join(py, batches, offsets, tree.len())
}

pub fn pairs<'py, T: Float>(
    py: Python<'py>,
    tree: &Tree<T>,
    radius: f64,
    limit: usize,
) -> PyResult<Bound<'py, PyTuple>> {
    let mut found = Neighbors::with_limit(limit);
    let search = Search::within(T::from_f64(radius)).once();
    py.detach(|| tree.find_among(search, &mut found)).map_err(exception)?;
    lists::pairs(py, &found)
}

fn batch_len<T: Float>(tree: &Tree<T>) -> usize {
    BATCH.max(tree.len() / TARGETS_PER_QUERY)
}

/// Calls `answer` with the rows, the points and the search of each `batch` of `queries`.
fn for_each_batch<T: Float>(
    py: Python<'_>,
    tree: &Tree<T>,
    [points, radius]: &Queries<'_>,
    shape: &[usize],
    batch: usize,
    mut answer: impl FnMut(Range<usize>, Columns<'_, T, 3>, Search<'_, T>) -> Result<(), Error> + Send,
) -> PyResult<()> {
    let (points, radius) = (points.hold::<T>()?, radius.hold::<T>()?);
    let (points, radius) = (points.view(), radius.view());
    check_radii(&radius)?;
    // The crate has quicker loops for one radius than for a column of equal ones.
    let shared = radius.values.first().copied().filter(|_| radius.values.len() == 1);
    let mut columns: Vec<_> = points.columns(shape).collect();
    if shared.is_none() {
        columns.extend(radius.columns(shape));
    }
    let mut readers = readers(&columns, batch)?;
    let (xyz, radii) = readers.split_at_mut(3);
    let len: usize = shape.iter().product();
    pace::for_each(py, len.saturating_mul(tree.len().max(1)), pace::ranges(len, batch), |rows| {
        let search = match shared {
            Some(radius) => Search::within(radius),
            None => Search::within(radii[0].read(rows.clone())),
        };
        answer(rows.clone(), read_points(xyz, rows), search).map_err(exception)
    })
}

/// Refuses a bad radius before any batch is answered, and by its row among all.
fn check_radii<T: Float>(radii: &View<'_, T>) -> PyResult<()> {
    let Some((row, radius)) = radii.find(|radius| radius < 0.0 || radius.is_nan()) else {
        return Ok(());
    };
    let place = if radii.values.ndim() == 0 { String::new() } else { format!(" in row {row}") };
    Err(invalid(radii.name, "zero or more", format!("{radius:?}{place}")))
}
