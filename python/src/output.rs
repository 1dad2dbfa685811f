//! Where a result goes: a new array, or the caller's `out`.

use std::ops::Range;

use numpy::ndarray::{ArrayViewMut1, Axis, Ix2, aview1};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadwriteArrayDyn, PyUntypedArray};
use planetoid::Threads;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Kind};
use crate::coerce::{has_mask, np};
use crate::column::longest_axis;
use crate::error::{shape_text, try_zeros};
use crate::pace::{self, JOB};
use crate::units::refuse_units;

/// A result under way. Each of its columns lies side by side in C order, unless it is from
/// [`Output::to_any_stride`].
pub struct Output<'py, E: Element> {
    /// The memory that is written, with any axis of x, y and z first.
    columns: PyReadwriteArrayDyn<'py, E>,
    kind: Kind,
    destination: Destination<'py, E>,
}

enum Destination<'py, E> {
    New,
    /// The caller's array, whose memory `columns` is.
    InPlace(Bound<'py, PyAny>),
    /// The caller's array, which has another layout or overlaps something, and is filled at the end.
    /// `columns` is its view with any axis of x, y and z first.
    Copied {
        out: Bound<'py, PyAny>,
        columns: Bound<'py, PyArrayDyn<E>>,
        threads: Threads,
    },
}

impl<'py, E: Element + Copy> Output<'py, E> {
    /// A new array with a `kind` of value for each of `rows`.
    pub fn new(py: Python<'py>, rows: &[usize], kind: Kind) -> PyResult<Self> {
        let shape = if kind == Kind::Vector { &[&[3], rows].concat() } else { rows };
        // rust-numpy's own constructors panic where this raises `MemoryError`.
        let arguments = (PyTuple::new(py, shape)?, E::get_dtype(py));
        let array = np(py)?.call_method1(intern!(py, "empty"), arguments)?;
        let columns = array.cast_into::<PyArrayDyn<E>>()?.try_into_readwrite()?;
        Ok(Self { columns, kind, destination: Destination::New })
    }

    /// As [`Self::new`], but to `out` if there is one. `inputs` are read while it is written.
    pub fn to(
        py: Python<'py>,
        out: Option<Bound<'py, PyAny>>,
        rows: &[usize],
        kind: Kind,
        inputs: &[Argument<'py>],
        threads: Threads,
    ) -> PyResult<Self> {
        Self::in_place_if(|columns| columns.is_c_contiguous(), py, out, rows, kind, inputs, threads)
    }

    /// As [`Self::to`], for a caller that takes [`Self::columns`] and not [`Self::values`]. An `out`
    /// with one axis of rows is then written in place, whatever its strides.
    pub fn to_any_stride(
        py: Python<'py>,
        out: Option<Bound<'py, PyAny>>,
        rows: &[usize],
        kind: Kind,
        inputs: &[Argument<'py>],
        threads: Threads,
    ) -> PyResult<Self> {
        let suits = |columns: &Bound<'py, PyArrayDyn<E>>| {
            columns.is_c_contiguous() || rows.len() == 1 && has_distinct_elements(columns)
        };
        Self::in_place_if(suits, py, out, rows, kind, inputs, threads)
    }

    fn in_place_if(
        layout_suits: impl Fn(&Bound<'py, PyArrayDyn<E>>) -> bool,
        py: Python<'py>,
        out: Option<Bound<'py, PyAny>>,
        rows: &[usize],
        kind: Kind,
        inputs: &[Argument<'py>],
        threads: Threads,
    ) -> PyResult<Self> {
        let Some(out) = out else { return Self::new(py, rows, kind) };
        let mut columns = check::<E>(&out, rows, kind)?;
        if kind == Kind::Vector {
            columns = np(py)?.call_method1("moveaxis", (columns, -1, 0))?.cast_into()?;
        }
        let mut in_place = layout_suits(&columns) && columns.is_aligned();
        for input in inputs.iter().filter_map(Argument::array) {
            in_place = in_place && !may_overlap(input, &out)?;
        }
        // The borrow is refused if `out` lies between the first and last bytes of an array that
        // another call is using, even if the two share no element.
        if in_place && let Ok(columns) = columns.try_readwrite() {
            return Ok(Self { columns, kind, destination: Destination::InPlace(out) });
        }
        let destination = Destination::Copied { out, columns, threads };
        Ok(Self { destination, ..Self::new(py, rows, kind)? })
    }

    /// All values, one column after another.
    pub fn values(&mut self) -> &mut [E] {
        self.columns.as_slice_mut().expect("it is contiguous and aligned")
    }

    /// The one column, or the three.
    pub fn columns(&mut self) -> Vec<ArrayViewMut1<'_, E>> {
        if self.columns.is_c_contiguous() {
            let len = self.columns.len() / self.kind.width();
            return self.values().chunks_mut(len.max(1)).map(ArrayViewMut1::from).collect();
        }
        let all = self.columns.as_array_mut();
        let table = if self.kind == Kind::Vector { all } else { all.insert_axis(Axis(0)) };
        let table = table.into_dimensionality::<Ix2>().expect("it has one axis of rows");
        table.into_outer_iter_mut().collect()
    }

    /// What the call returns.
    pub fn finish(self) -> PyResult<Bound<'py, PyAny>> {
        match &self.destination {
            Destination::New => self.result(),
            Destination::InPlace(out) => Ok(out.clone()),
            Destination::Copied { out, columns, threads } => {
                self.copy_to(columns, *threads)?;
                Ok(out.clone())
            }
        }
    }

    fn copy_to(&self, out: &Bound<'py, PyArrayDyn<E>>, threads: Threads) -> PyResult<()> {
        let (py, len) = (out.py(), out.len());
        let can_share = len > JOB && out.is_aligned() && has_distinct_elements(out);
        let Some(mut out) = can_share.then(|| out.try_readwrite().ok()).flatten() else {
            return np(py)?.call_method1("copyto", (out, self.columns.as_any())).map(drop);
        };
        let (mut to, from) = (out.as_array_mut(), self.columns.as_array());
        let longest = longest_axis(from.shape());
        // Each job takes whole cache lines of the longest axis.
        let step = (JOB / (len / from.len_of(longest))).max(16);
        let jobs = to.axis_chunks_iter_mut(longest, step).zip(from.axis_chunks_iter(longest, step));
        pace::share(py, threads, len, jobs.map(|job| (2 * job.1.len(), job)), |(mut to, from)| {
            to.assign(&from);
            Ok(())
        })
    }

    /// `columns` as users see it: with x, y and z last, and a lone number as a NumPy scalar.
    fn result(&self) -> PyResult<Bound<'py, PyAny>> {
        let dimensions = self.columns.ndim();
        if dimensions == 0 {
            self.columns.get_item(())
        } else if self.kind == Kind::Vector && dimensions > 1 {
            let axes: Vec<usize> = (1..dimensions).chain([0]).collect();
            Ok(self.columns.permute(Some(axes))?.into_any())
        } else {
            Ok(self.columns.as_any().clone())
        }
    }
}

/// Gives the crate a slice for each strip of some rows of a column.
pub struct Writer<'a, T> {
    rows: ArrayViewMut1<'a, T>,
    /// Room for a strip, if the rows do not lie side by side.
    copy: Vec<T>,
}

impl<'a, T: Float> Writer<'a, T> {
    /// A writer for strips of up to `longest` rows.
    pub fn new(rows: ArrayViewMut1<'a, T>, longest: usize) -> PyResult<Self> {
        let copy = try_zeros(if rows.is_standard_layout() { 0 } else { longest })?;
        Ok(Self { rows, copy })
    }

    /// Where to write `strip`, which must then be passed to [`Self::flush`].
    pub fn slice(&mut self, strip: Range<usize>) -> &mut [T] {
        match self.rows.as_slice_mut() {
            Some(all) => &mut all[strip],
            None => &mut self.copy[..strip.len()],
        }
    }

    pub fn flush(&mut self, strip: Range<usize>) {
        if !self.copy.is_empty() {
            let written = aview1(&self.copy[..strip.len()]);
            self.rows.slice_axis_mut(Axis(0), strip.into()).assign(&written);
        }
    }
}

/// The arrays in `out`, for a call with `count` results: one array, or a tuple as for a ufunc.
pub fn split(
    out: Option<Bound<'_, PyAny>>,
    count: usize,
) -> PyResult<Vec<Option<Bound<'_, PyAny>>>> {
    let Some(out) = out else { return Ok(vec![None; count]) };
    refuse_units(Some("out"), &out)?;
    if count == 1 && !out.is_instance_of::<PyTuple>() {
        return Ok(vec![Some(out)]);
    }
    let tuple = out.cast::<PyTuple>().ok().filter(|tuple| tuple.len() == count);
    let tuple = tuple.ok_or_else(|| {
        PyTypeError::new_err(format!(
            "`out` must be a tuple with an array for each result, of which there are {count}"
        ))
    })?;
    let arrays: Vec<_> = tuple.iter().collect();
    for (place, array) in arrays.iter().enumerate() {
        for earlier in &arrays[..place] {
            if np(out.py())?.call_method1("shares_memory", (earlier, array))?.is_truthy()? {
                return Err(PyValueError::new_err("the arrays of `out` overlap each other"));
            }
        }
    }
    Ok(arrays.into_iter().map(Some).collect())
}

/// Whether each axis steps over all that the shorter strides cover, as in any slice of an array.
fn has_distinct_elements<E: Element>(array: &Bound<'_, PyArrayDyn<E>>) -> bool {
    let strides = array.strides().iter().map(|stride| stride.unsigned_abs());
    let mut axes: Vec<_> = strides.zip(array.shape()).filter(|&(_, &len)| len > 1).collect();
    axes.sort_unstable();
    let cover = |covered: usize, (stride, len): (usize, &usize)| {
        (stride >= covered).then(|| covered + stride * (len - 1))
    };
    axes.into_iter().try_fold(size_of::<E>(), cover).is_some()
}

fn may_overlap(a: &Bound<'_, PyAny>, b: &Bound<'_, PyAny>) -> PyResult<bool> {
    np(a.py())?.call_method1(intern!(a.py(), "may_share_memory"), (a, b))?.is_truthy()
}

/// `out`, if it can take the result as it is.
fn check<'py, E: Element>(
    out: &Bound<'py, PyAny>,
    rows: &[usize],
    kind: Kind,
) -> PyResult<Bound<'py, PyArrayDyn<E>>> {
    let py = out.py();
    if !out.is_instance_of::<PyUntypedArray>() || has_mask(out)? {
        let given = out.get_type().name()?;
        return Err(PyTypeError::new_err(format!("`out` must be a plain array, but is a {given}")));
    }
    let Ok(array) = out.cast::<PyArrayDyn<E>>() else {
        let (wanted, given) = (E::get_dtype(py), out.getattr("dtype")?);
        return Err(PyTypeError::new_err(format!(
            "`out` must have the result's dtype, {wanted}, but has {given}"
        )));
    };
    let shape = if kind == Kind::Vector { &[rows, &[3]].concat() } else { rows };
    if array.shape() != shape {
        let (wanted, given) = (shape_text(py, shape)?, shape_text(py, array.shape())?);
        return Err(PyValueError::new_err(format!(
            "`out` must have the result's shape, {wanted}, but has {given}"
        )));
    }
    if !out.getattr("flags")?.getattr("writeable")?.is_truthy()? {
        return Err(PyValueError::new_err("`out` is read-only"));
    }
    Ok(array.clone())
}
