//! A column with any strides and of either precision, read as the slices that the crate takes.

use std::ops::Range;

use numpy::ndarray::{ArrayViewD, ArrayViewMut1, ArrayViewMutD, Axis, Ix1};
use planetoid::{Columns, Threads, bindings};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, Values};
use crate::error::try_zeros;
use crate::pace::{self, JOB, take_front};

/// A loop over fewer values than this takes longer to start than to run.
const SHORT_AXIS: usize = 16;

/// Reads ranges of a column's rows, which are numbered in C order.
pub enum Column<'a, T: Float> {
    /// Values that lie side by side, and need no copy.
    Contiguous(&'a [T]),
    /// One value for all rows, repeated to the longest range.
    Repeated(Vec<T>),
    /// Values with other strides or of the other precision, which are copied a range at a time.
    Copied { values: Values<'a, T>, copy: Vec<T> },
}

impl<'a, T: Float> Column<'a, T> {
    /// A reader for ranges of up to `longest` rows.
    pub fn new(values: &'a Values<'_, T>, longest: usize) -> PyResult<Self> {
        if let Values::Same(array) = values
            && let Some(slice) = array.as_slice()
        {
            return Ok(Self::Contiguous(slice));
        }
        let (values, len, repeated) = match values {
            Values::Same(array) => (Values::Same(array.view()), array.len(), only_value(array)),
            Values::Other(array) => (Values::Other(array.view()), array.len(), only_value(array)),
        };
        let mut copy = try_zeros(longest.min(len))?;
        let Some(value) = repeated else { return Ok(Self::Copied { values, copy }) };
        copy.fill(value);
        Ok(Self::Repeated(copy))
    }

    /// The values of `rows`. A long copy is shared between `threads`.
    pub fn read(&mut self, rows: Range<usize>, threads: Threads) -> &[T] {
        match self {
            Self::Contiguous(slice) => &slice[rows],
            Self::Repeated(copy) => &copy[..rows.len()],
            Self::Copied { values, copy } => {
                let copy = &mut copy[..rows.len()];
                let jobs = rows.clone().step_by(JOB).zip(copy.chunks_mut(JOB));
                bindings::share(threads, 2 * rows.len(), jobs, |(start, to)| match &*values {
                    Values::Same(array) => copy_rows(array.view(), start, to),
                    Values::Other(array) => copy_rows(array.view(), start, to),
                });
                copy
            }
        }
    }
}

/// The value of an array that is one value, broadcast.
fn only_value<S: Float, T: Float>(array: &ArrayViewD<'_, S>) -> Option<T> {
    let is_repeated = array.strides().iter().all(|&stride| stride == 0);
    array.first().filter(|_| is_repeated).map(|&value| T::from_f64(value.into()))
}

/// Fills `to` with the values of `from`, in C order and beginning with number `start`.
fn copy_rows<S: Float, T: Float>(from: ArrayViewD<'_, S>, start: usize, mut to: &mut [T]) {
    let convert = |to: &mut T, &from: &S| *to = T::from_f64(from.into());
    if let Ok(line) = from.view().into_dimensionality::<Ix1>() {
        let part = line.slice_axis(Axis(0), (start..start + to.len()).into());
        return ArrayViewMut1::from(to).zip_mut_with(&part, convert);
    }
    // Along the first axis, the range is the end of one item, some whole items, and the start of another.
    let item_len = from.len() / from.len_of(Axis(0));
    let mut next = start;
    while !to.is_empty() {
        let (item, offset) = (next / item_len, next % item_len);
        let whole_items = if offset == 0 { to.len() / item_len } else { 0 };
        if whole_items == 0 {
            let len = to.len().min(item_len - offset);
            copy_rows(from.index_axis(Axis(0), item), offset, take_front(&mut to, len));
            next += len;
        } else {
            let mut items = from.slice_axis(Axis(0), (item..item + whole_items).into());
            let mut copies =
                ArrayViewMutD::from_shape(items.raw_dim(), take_front(&mut to, items.len()))
                    .expect("it has as many values");
            // The inner loop runs along the last axis, so that should be a long one.
            let last = items.ndim() - 1;
            if items.shape()[last] < SHORT_AXIS {
                let longest = longest_axis(items.shape()).index();
                items.swap_axes(longest, last);
                copies.swap_axes(longest, last);
            }
            copies.zip_mut_with(&items, convert);
            next += items.len();
        }
    }
}

pub fn longest_axis(shape: &[usize]) -> Axis {
    Axis((0..shape.len()).max_by_key(|&axis| shape[axis]).unwrap_or(0))
}

/// A reader for each of `columns`.
pub fn readers<'a, T: Float>(
    columns: &'a [Values<'_, T>],
    longest: usize,
) -> PyResult<Vec<Column<'a, T>>> {
    columns.iter().map(|values| Column::new(values, longest)).collect()
}

/// Some `rows` of the points that `readers` read.
pub fn read_points<'a, T: Float>(
    readers: &'a mut [Column<'_, T>],
    rows: Range<usize>,
    threads: Threads,
) -> Columns<'a, T, 3> {
    let readers = readers.first_chunk_mut().expect("x, y and z").each_mut();
    Columns(readers.map(|reader| reader.read(rows.clone(), threads)))
}

/// Calls `work` with `points` in C order. Only columns that are not contiguous, or not of `T`, are
/// copied.
pub fn with_points<T: Float, R>(
    py: Python<'_>,
    threads: Threads,
    points: &Argument<'_>,
    work: impl FnOnce(Columns<'_, T, 3>) -> PyResult<R>,
) -> PyResult<R> {
    let held = points.hold::<T>()?;
    let view = held.view();
    let columns = view.columns(points.rows());
    let len = points.rows().iter().product();
    let readers = &mut pace::run(py, len, || readers(&columns, len))?[..];
    work(pace::run(py, len, move || read_points(readers, 0..len, threads)))
}

/// Some `rows` of `points`.
pub fn part<T>(points: Columns<'_, T, 3>, rows: Range<usize>) -> Columns<'_, T, 3> {
    Columns(points.0.map(|column| &column[rows.clone()]))
}
