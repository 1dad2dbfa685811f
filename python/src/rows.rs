//! The one driver of all row operations: broadcast, share out, cut into strips, call the crate.

use std::array::from_fn;

use numpy::ndarray::Axis;
use planetoid::{ColumnsMut, Error, Threads};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::argument::{Argument, Float, Held, Kind, View, broadcast};
use crate::column::readers;
use crate::error::exception;
use crate::output::{self, Output, Writer};
use crate::pace::{self, JOB};

/// Rows whose copies stay in the cache until they are used.
const STRIP: usize = 1024;

/// The same strip of each input column in turn.
pub type Inputs<'a, 'b, T> = &'a mut dyn Iterator<Item = &'b [T]>;

/// The same strip of each output column in turn.
pub type Outputs<'a, 'b, T> = &'a mut dyn Iterator<Item = &'b mut [T]>;

/// An operation on one strip.
pub type Kernel<T> =
    fn(&planetoid::Planet<T>, Inputs<'_, '_, T>, Outputs<'_, '_, T>) -> Result<(), Error>;

/// The next `N` columns of a strip.
pub fn take<C, const N: usize>(columns: &mut dyn Iterator<Item = C>) -> [C; N] {
    from_fn(|_| columns.next().expect("as many columns as were declared"))
}

/// Runs `kernel` on all rows of `arguments`, and gives an array for each of `results`.
pub fn run<'py, T: Float>(
    py: Python<'py>,
    planet: &planetoid::Planet<T>,
    kernel: Kernel<T>,
    arguments: &[Argument<'py>],
    results: &[Kind],
    out: Option<Bound<'py, PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let shape = broadcast(py, arguments)?;
    let len = shape.iter().product();
    let held = arguments.iter().map(Argument::hold).collect::<PyResult<Vec<Held<T>>>>()?;
    let views: Vec<_> = held.iter().map(Held::view).collect();
    if out.is_some() {
        // The crate would come upon a bad one only after earlier strips had been written.
        pace::run(py, len, || check_latitudes(&views))?;
    }
    let mut outputs = Vec::with_capacity(results.len());
    for (out, &kind) in output::split(out, results.len())?.into_iter().zip(results) {
        outputs.push(Output::<T>::to_any_stride(
            py,
            out,
            &shape,
            kind,
            arguments,
            planet.threads(),
        )?);
    }

    let columns: Vec<_> = views.iter().flat_map(|view| view.columns(&shape)).collect();
    let mut unfilled: Vec<_> = outputs.iter_mut().flat_map(Output::columns).collect();
    // A row takes about a nanosecond for each of its values.
    let nanos = columns.len() + unfilled.len();
    let jobs = pace::ranges(len, JOB).map(|rows| {
        let parts: Vec<_>;
        (parts, unfilled) = unfilled.drain(..).map(|all| all.split_at(Axis(0), rows.len())).unzip();
        (nanos * rows.len(), (rows, parts))
    });
    let on_one_thread = &planet.with_threads(Threads::Single);
    pace::share(py, planet.threads(), len, jobs, |(job, parts)| {
        let mut readers = readers(&columns, STRIP)?;
        let writers = parts.into_iter().map(|part| Writer::new(part, STRIP));
        let mut writers = writers.collect::<PyResult<Vec<_>>>()?;
        pace::ranges(job.len(), STRIP).try_for_each(|strip| {
            let rows = job.start + strip.start..job.start + strip.end;
            let mut inputs =
                readers.iter_mut().map(|column| column.read(rows.clone(), Threads::Single));
            let mut outputs = writers.iter_mut().map(|column| column.slice(strip.clone()));
            kernel(on_one_thread, &mut inputs, &mut outputs).map_err(exception)?;
            writers.iter_mut().for_each(|column| column.flush(strip.clone()));
            Ok(())
        })
    })
    .or_else(|error| match error.is_instance_of::<PyValueError>(py) {
        true => pace::run(py, len, || check_latitudes(&views)).and(Err(error)),
        false => Err(error),
    })?;
    outputs.into_iter().map(Output::finish).collect()
}

/// Refuses a latitude past a pole, by its argument and its row there. The crate knows only its row
/// in a strip.
fn check_latitudes<T: Float>(views: &[View<'_, T>]) -> PyResult<()> {
    for view in views.iter().filter(|view| view.kind == Kind::Latitude) {
        if let Some((row, value)) = view.find(|value| value.abs() > 90.0 && value.is_finite()) {
            let error = Error::LatitudeOutOfRange { row, latitude_deg: value.into() };
            return Err(PyValueError::new_err(format!("`{}`: {error}", view.name)));
        }
    }
    Ok(())
}

/// What a row operation returns.
pub trait Returns {
    /// Each array's kind of row.
    const KINDS: &[Kind];

    /// The arrays as one Python object.
    fn pack<'py>(
        _: Python<'py>,
        mut arrays: Vec<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        Ok(arrays.swap_remove(0))
    }
}

/// An argument or a result with a number in each row.
pub struct Numbers;

/// An argument with a latitude in each row.
pub struct Latitudes;

/// An argument or a result with a position in each row.
pub struct Points;

impl Numbers {
    pub const KIND: Kind = Kind::Number;

    pub fn input<'a, T>(columns: Inputs<'_, 'a, T>) -> &'a [T] {
        let [column] = take(columns);
        column
    }

    pub fn output<'a, T>(columns: Outputs<'_, 'a, T>) -> &'a mut [T] {
        let [column] = take(columns);
        column
    }
}

impl Returns for Numbers {
    const KINDS: &[Kind] = &[Self::KIND];
}

impl Latitudes {
    pub const KIND: Kind = Kind::Latitude;

    pub fn input<'a, T>(columns: Inputs<'_, 'a, T>) -> &'a [T] {
        Numbers::input(columns)
    }
}

impl Points {
    pub const KIND: Kind = Kind::Vector;

    pub fn input<'a, T>(columns: Inputs<'_, 'a, T>) -> planetoid::Columns<'a, T, 3> {
        planetoid::Columns(take(columns))
    }

    pub fn output<'a, T>(columns: Outputs<'_, 'a, T>) -> ColumnsMut<'a, T, 3> {
        ColumnsMut(take(columns))
    }
}

impl Returns for Points {
    const KINDS: &[Kind] = &[Self::KIND];
}

/// Declares a result that is three arrays of one kind, in the package's named tuple of that name.
macro_rules! named_tuple {
    ($name:ident, $kind:expr, $columns:literal) => {
        pub struct $name;

        impl $name {
            pub fn output<'a, T>(columns: Outputs<'_, 'a, T>) -> ColumnsMut<'a, T, $columns> {
                ColumnsMut(take(columns))
            }
        }

        impl Returns for $name {
            const KINDS: &[Kind] = &[$kind; 3];

            fn pack<'py>(
                py: Python<'py>,
                arrays: Vec<Bound<'py, PyAny>>,
            ) -> PyResult<Bound<'py, PyAny>> {
                static CLASS: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
                CLASS.import(py, "planetoid", stringify!($name))?.call1(PyTuple::new(py, arrays)?)
            }
        }
    };
}

named_tuple!(Coordinates, Kind::Number, 3);
named_tuple!(Frames, Kind::Vector, 9);
