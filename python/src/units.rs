//! Values that carry a unit are refused, because `np.asarray` and `float` would drop it.

use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::exceptions::{PyAttributeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyString, PyType};

use crate::coerce::is_sequence;

/// The deepest nesting that is searched. NumPy's arrays have at most so many dimensions.
const DEEPEST: usize = 64;

/// Raises `TypeError` if `value`, or anything in it, has a unit. `name` is the argument's, if known.
pub fn refuse_units(name: Option<&str>, value: &Bound<'_, PyAny>) -> PyResult<()> {
    let subject = || name.map_or("the value".to_owned(), |name| format!("`{name}`"));
    match search(value, DEEPEST)? {
        Found::Nothing => Ok(()),
        Found::Unit => Err(PyTypeError::new_err(format!(
            "{} has a unit, which would be dropped; pass plain numbers, with angles in degrees and \
             lengths in the unit of the planet's radius: `.to(unit).value` in astropy, or \
             `.to(unit).magnitude` in pint",
            subject()
        ))),
        Found::TooDeep => {
            Err(PyValueError::new_err(format!("{} is nested over {DEEPEST} deep", subject())))
        }
    }
}

#[derive(PartialEq)]
enum Found {
    Nothing,
    Unit,
    /// This ends the search of a list that holds itself.
    TooDeep,
}

fn search(value: &Bound<'_, PyAny>, depth: usize) -> PyResult<Found> {
    let py = value.py();
    if is_plain(value)? {
        return Ok(Found::Nothing);
    }
    if depth == 0 {
        return Ok(Found::TooDeep);
    }
    if is_sequence(value) {
        return search_items(value, depth);
    }
    // These are the names in astropy, in pint's quantities, and in pint's bare units.
    for name in [intern!(py, "unit"), intern!(py, "units"), intern!(py, "_units")] {
        let unit = declared_attribute(value, name)?;
        if unit.is_some_and(|unit| !unit.is_none() && !unit.is_instance_of::<PyString>()) {
            return Ok(Found::Unit);
        }
    }
    if value.cast::<PyUntypedArray>().is_ok_and(holds_objects) {
        return search_items(&value.getattr("flat")?, depth);
    }
    // xarray's arrays and masked ones keep a quantity whole in `data`, and pandas' in `values`.
    for name in [intern!(py, "data"), intern!(py, "values")] {
        if let Some(wrapped) = declared_attribute(value, name)? {
            // The `data` of a PyTorch tensor is another tensor, and so on without end.
            let endless = wrapped.get_type().is(value.get_type());
            return if endless { Ok(Found::Nothing) } else { search(&wrapped, depth - 1) };
        }
    }
    Ok(Found::Nothing)
}

fn search_items(items: &Bound<'_, PyAny>, depth: usize) -> PyResult<Found> {
    for item in items.try_iter()? {
        let found = search(&item?, depth - 1)?;
        if found != Found::Nothing {
            return Ok(found);
        }
    }
    Ok(Found::Nothing)
}

/// Whether `value` is one of Python's or NumPy's own numbers, or NumPy's own array of them.
pub fn is_plain(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    static SCALAR: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    Ok(value.is_exact_instance_of::<PyFloat>()
        || value.is_exact_instance_of::<PyInt>()
        || value.cast_exact::<PyUntypedArray>().is_ok_and(|array| !holds_objects(array))
        || value.is_instance(SCALAR.import(value.py(), "numpy", "generic")?)?)
}

fn holds_objects(array: &Bound<'_, PyUntypedArray>) -> bool {
    array.dtype().kind() == b'O'
}

/// An attribute that `value` has without `__getattr__`, through which xarray and pandas show any
/// label, column or note that happens to be called "units".
fn declared_attribute<'py>(
    value: &Bound<'py, PyAny>,
    name: &Bound<'py, PyString>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = value.py();
    match py.get_type::<PyAny>().call_method1(intern!(py, "__getattribute__"), (value, name)) {
        Err(error) if error.is_instance_of::<PyAttributeError>(py) => Ok(None),
        attribute => attribute.map(Some),
    }
}
