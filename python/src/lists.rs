//! The crate's lists of neighbours as arrays.

use numpy::{PyReadonlyArray1, PyUntypedArrayMethods};
use planetoid::Neighbors;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Given, Kind, all_float32};
use crate::error::try_vec;
use crate::output::Output;
use crate::pace;

/// The lists to copy or sort in one step.
const STEP: usize = 256;

/// Copies one query's results to the start of two arrays, and gives their number.
fn copy_list<T: Float>(
    found: &Neighbors<T>,
    query: usize,
    distances: &mut [T],
    indices: &mut [isize],
) -> usize {
    let results = found.distances(query).iter().zip(found.indices(query));
    let len = results.len();
    for ((to_distance, to_index), (&distance, &index)) in
        distances.iter_mut().zip(indices).zip(results)
    {
        (*to_distance, *to_index) = (distance, index as isize);
    }
    len
}

/// Fills `k` cells for each query, the spare ones with infinity and the number of `targets`.
pub fn pad<T: Float>(
    found: &Neighbors<T>,
    targets: usize,
    k: usize,
    distances: &mut [T],
    indices: &mut [isize],
) {
    let rows = distances.chunks_mut(k.max(1)).zip(indices.chunks_mut(k.max(1)));
    for (query, (distances, indices)) in rows.enumerate() {
        let len = copy_list(found, query, distances, indices);
        distances[len..].fill(T::from(f32::INFINITY));
        indices[len..].fill(targets as isize);
    }
}

/// All `batches` as the package's `Neighbors`. `offsets` has room for one more than their queries.
pub fn join<'py, T: Float>(
    py: Python<'py>,
    batches: Vec<Neighbors<T>>,
    mut offsets: Output<'py, isize>,
    targets: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let total = batches.iter().map(Neighbors::total).sum();
    let mut indices = Output::new(py, &[total], Kind::Number)?;
    let mut distances = Output::new(py, &[total], Kind::Number)?;
    let (all_indices, all_distances) = (indices.values(), distances.values());
    let (start, mut ends) = offsets.values().split_at_mut(1);
    start[0] = 0;
    let mut written = 0;
    // Each batch's memory is freed as soon as it is copied.
    for found in batches {
        let ends = ends.split_off_mut(..found.len()).expect("room for every query");
        pace::for_each(
            py,
            found.len() + found.total(),
            pace::ranges(found.len(), STEP),
            |queries| {
                for query in queries {
                    let (distances, indices) =
                        (&mut all_distances[written..], &mut all_indices[written..]);
                    written += copy_list(&found, query, distances, indices);
                    ends[query] = written as isize;
                }
                Ok(())
            },
        )?;
    }
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let fields = (offsets.finish()?, indices.finish()?, distances.finish()?, targets);
    CLASS.import(py, "planetoid", "Neighbors")?.call1(fields)
}

/// Every result as its query, its target and its distance, in three arrays.
pub fn pairs<'py, T: Float>(
    py: Python<'py>,
    found: &Neighbors<T>,
) -> PyResult<Bound<'py, PyTuple>> {
    let mut first = Output::new(py, &[found.total()], Kind::Number)?;
    let mut second = Output::new(py, &[found.total()], Kind::Number)?;
    let mut distances = Output::new(py, &[found.total()], Kind::Number)?;
    let (all_first, all_second, all_distances) =
        (first.values(), second.values(), distances.values());
    let mut written = 0;
    pace::for_each(py, found.len() + found.total(), pace::ranges(found.len(), STEP), |queries| {
        for query in queries {
            let len =
                copy_list(found, query, &mut all_distances[written..], &mut all_second[written..]);
            all_first[written..][..len].fill(query as isize);
            written += len;
        }
        Ok(())
    })?;
    PyTuple::new(py, [first.finish()?, second.finish()?, distances.finish()?])
}

/// New `indices` and `distances`, with each list by rising distance and then row.
#[pyfunction]
pub fn sort_lists<'py>(
    py: Python<'py>,
    offsets: PyReadonlyArray1<'py, isize>,
    indices: PyReadonlyArray1<'py, isize>,
    distances: Given<'py>,
) -> PyResult<Bound<'py, PyTuple>> {
    let distances = [Argument::new(py, "distances", Kind::Number, distances)?];
    if distances[0].shape() != indices.shape() {
        return Err(PyValueError::new_err("`indices` and `distances` differ in shape"));
    }
    let (offsets, indices) = (offsets.as_slice()?, indices.as_slice()?);
    let spans_all =
        offsets.first() == Some(&0) && offsets.last() == Some(&(indices.len() as isize));
    if !spans_all || !offsets.is_sorted() {
        return Err(PyValueError::new_err("`offsets` must rise from 0 to the length of `indices`"));
    }
    if all_float32(&distances) {
        sort::<f32>(py, offsets, indices, &distances[0])
    } else {
        sort::<f64>(py, offsets, indices, &distances[0])
    }
}

fn sort<'py, T: Float>(
    py: Python<'py>,
    offsets: &[isize],
    indices: &[isize],
    distances: &Argument<'py>,
) -> PyResult<Bound<'py, PyTuple>> {
    let held = distances.hold::<T>()?;
    let distances = held.view().values;
    let mut new_indices = Output::new(py, &[indices.len()], Kind::Number)?;
    let mut new_distances = Output::<T>::new(py, &[indices.len()], Kind::Number)?;
    let mut slots = new_distances.values().iter_mut().zip(new_indices.values());
    let mut results = distances.iter().copied().zip(indices.iter().copied());
    let lens = offsets.windows(2).map(|ends| ends[1].abs_diff(ends[0]));
    let mut list = try_vec(lens.clone().max().unwrap_or(0))?;
    pace::for_each(py, indices.len(), lens, |len| {
        list.extend(results.by_ref().take(len));
        list.sort_unstable_by(|a: &(T, isize), b| {
            f64::total_cmp(&a.0.into(), &b.0.into()).then(a.1.cmp(&b.1))
        });
        for (result, (distance, index)) in list.drain(..).zip(&mut slots) {
            (*distance, *index) = result;
        }
        Ok(())
    })?;
    PyTuple::new(py, [new_indices.finish()?, new_distances.finish()?])
}
