//! Sorting lists of neighbours that lie end to end.

use numpy::{PyReadonlyArray1, PyUntypedArrayMethods};
use planetoid::Threads;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Given, Kind, all_float32};
use crate::column::Column;
use crate::error::try_vec;
use crate::output::Output;
use crate::pace::{self, take_front};

/// New `indices` and `distances`, with each list by rising distance and then row.
#[pyfunction]
pub fn sort_lists<'py>(
    py: Python<'py>,
    offsets: PyReadonlyArray1<'py, isize>,
    indices: PyReadonlyArray1<'py, isize>,
    distances: Given<'py>,
    threads: bool,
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
    let threads = if threads { Threads::Auto } else { Threads::Single };
    if all_float32(&distances) {
        sort::<f32>(py, threads, offsets, indices, &distances[0])
    } else {
        sort::<f64>(py, threads, offsets, indices, &distances[0])
    }
}

fn sort<'py, T: Float>(
    py: Python<'py>,
    threads: Threads,
    offsets: &[isize],
    indices: &[isize],
    distances: &Argument<'py>,
) -> PyResult<Bound<'py, PyTuple>> {
    let held = distances.hold::<T>()?;
    let view = held.view();
    let mut reader = Column::new(&view.values, indices.len())?;
    let distances = reader.read(0..indices.len(), threads);
    let mut new_indices = Output::new(py, &[indices.len()], Kind::Number)?;
    let mut new_distances = Output::<T>::new(py, &[indices.len()], Kind::Number)?;
    let (mut unfilled_indices, mut unfilled_distances) =
        (new_indices.values(), new_distances.values());
    let span = |list: usize| offsets[list] as usize..offsets[list + 1] as usize;
    let runs = pace::runs_of_lists(offsets.len() - 1, |list| span(list).len());
    let jobs = runs.map(|(lists, len)| {
        let slots =
            (take_front(&mut unfilled_distances, len), take_front(&mut unfilled_indices, len));
        (2 * lists.len() + 20 * len, (lists, slots))
    });
    pace::share(py, threads, indices.len(), jobs, |(lists, slots)| {
        let (spans, mut slots) = (lists.map(span), slots.0.iter_mut().zip(slots.1));
        let mut list = try_vec(spans.clone().map(|span| span.len()).max().unwrap_or(0))?;
        for span in spans {
            list.extend(distances[span.clone()].iter().copied().zip(indices[span].iter().copied()));
            list.sort_unstable_by(|a: &(T, isize), b| {
                f64::total_cmp(&a.0.into(), &b.0.into()).then(a.1.cmp(&b.1))
            });
            for (result, (distance, index)) in list.drain(..).zip(&mut slots) {
                (*distance, *index) = result;
            }
        }
        Ok(())
    })?;
    PyTuple::new(py, [new_indices.finish()?, new_distances.finish()?])
}
