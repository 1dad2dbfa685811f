//! A column with any strides and of either precision, read as the slices that the crate takes.

use std::ops::Range;

use numpy::ndarray::iter::LanesIter;
use numpy::ndarray::{ArrayView1, ArrayViewD, ArrayViewMut1, Axis, IxDyn};
use planetoid::Columns;
use pyo3::prelude::*;

use crate::argument::{Argument, Float, Values};
use crate::error::try_vec;
use crate::pace;

/// Reads a column in C order, in consecutive ranges.
pub enum Column<'a, T: Float> {
    Same(Source<'a, T>),
    /// Values of the other precision, converted a range at a time so that they stay in the cache.
    Converted {
        source: Source<'a, T::Other>,
        copy: Vec<T>,
    },
}

impl<'a, T: Float> Column<'a, T> {
    /// A reader for ranges of up to `longest` rows.
    pub fn new(values: &'a Values<'_, T>, longest: usize) -> PyResult<Self> {
        Ok(match values {
            Values::Same(array) => Self::Same(Source::new(array, longest)?),
            Values::Other(array) => Self::Converted {
                source: Source::new(array, longest)?,
                copy: try_vec(longest.min(array.len()))?,
            },
        })
    }

    /// The values of `rows`, which must start where the last range ended.
    pub fn read(&mut self, rows: Range<usize>) -> &[T] {
        match self {
            Self::Same(source) => source.read(rows),
            Self::Converted { source, copy } => {
                copy.clear();
                copy.extend(source.read(rows).iter().map(|&value| T::from_f64(value.into())));
                copy
            }
        }
    }
}

/// Reads a column in its own precision, whatever its strides.
pub enum Source<'a, T> {
    /// Values that lie side by side, and need no copy.
    Contiguous(&'a [T]),
    /// One value for all rows, repeated to the longest range.
    Repeated(Vec<T>),
    Strided {
        /// The runs along the last axis that have not been started.
        lanes: LanesIter<'a, T, IxDyn>,
        /// What is left of the current run.
        lane: ArrayView1<'a, T>,
        copy: Vec<T>,
    },
}

impl<'a, T: Float> Source<'a, T> {
    fn new(values: &'a ArrayViewD<'_, T>, longest: usize) -> PyResult<Self> {
        if let Some(slice) = values.as_slice() {
            return Ok(Self::Contiguous(slice));
        }
        let longest = longest.min(values.len());
        let mut copy = try_vec(longest)?;
        copy.resize(longest, values.first().copied().unwrap_or_default());
        if values.strides().iter().all(|&stride| stride == 0) {
            return Ok(Self::Repeated(copy));
        }
        Ok(Self::Strided { lanes: values.rows().into_iter(), lane: ArrayView1::from(&[]), copy })
    }

    fn read(&mut self, rows: Range<usize>) -> &[T] {
        match self {
            Self::Contiguous(slice) => &slice[rows],
            Self::Repeated(copy) => &copy[..rows.len()],
            Self::Strided { lanes, lane, copy } => {
                let mut unfilled = &mut copy[..rows.len()];
                while !unfilled.is_empty() {
                    if lane.is_empty() {
                        *lane = lanes.next().expect("the range is inside the column");
                    }
                    let len = lane.len().min(unfilled.len());
                    let (from, rest) = lane.split_at(Axis(0), len);
                    let to = unfilled.split_off_mut(..len).expect("it is no longer than that");
                    ArrayViewMut1::from(to).assign(&from);
                    *lane = rest;
                }
                &copy[..rows.len()]
            }
        }
    }
}

/// A reader for each of `columns`.
pub fn readers<'a, T: Float>(
    columns: &'a [Values<'_, T>],
    longest: usize,
) -> PyResult<Vec<Column<'a, T>>> {
    columns.iter().map(|values| Column::new(values, longest)).collect()
}

/// Calls `work` with `points`, broadcast to `shape`, in C order. Only columns that are not
/// contiguous, or not of `T`, are copied.
pub fn with_points<T: Float, R>(
    py: Python<'_>,
    points: &Argument<'_>,
    shape: &[usize],
    work: impl FnOnce(Columns<'_, T, 3>) -> PyResult<R>,
) -> PyResult<R> {
    let held = points.hold::<T>()?;
    let view = held.view();
    let columns = view.columns(shape);
    let len = shape.iter().product();
    let mut readers = pace::run(py, len, || readers(&columns, len))?;
    let readers = readers.first_chunk_mut().expect("x, y and z").each_mut();
    work(Columns(pace::run(py, len, || readers.map(|reader| reader.read(0..len)))))
}

/// Some `rows` of `points`.
pub fn part<T>(points: Columns<'_, T, 3>, rows: Range<usize>) -> Columns<'_, T, 3> {
    Columns(points.0.map(|column| &column[rows.clone()]))
}
