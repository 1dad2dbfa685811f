//! From Python's values to numbers, and from anything that `np.asarray` takes to an aligned array
//! of `float32` or `float64`.

use numpy::prelude::*;
use numpy::{PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyException, PyMemoryError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyMemoryView, PyRange, PySequence, PyString, PyTuple};
use pyo3::{PyTypeInfo, intern};

use crate::units::{is_plain, refuse_units};

/// The most dimensions that rust-numpy can view.
const MOST_DIMENSIONS: usize = 32;

/// The module `numpy`.
pub fn np(py: Python<'_>) -> PyResult<&Bound<'_, PyModule>> {
    static NUMPY: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    Ok(NUMPY.get_or_try_init(py, || py.import("numpy").map(Bound::unbind))?.bind(py))
}

/// A setting of one number or a few. One that is out of range is a `ValueError`, like other bad
/// values. pyo3 adds the argument's name.
pub fn number<'py, N>(value: &Bound<'py, PyAny>) -> PyResult<N>
where
    N: for<'a> FromPyObject<'a, 'py, Error = PyErr>,
{
    refuse_units(None, value)?;
    value.extract().map_err(|error: PyErr| {
        let py = value.py();
        let overflow = error.is_instance_of::<PyOverflowError>(py);
        if overflow { PyValueError::new_err(error.value(py).to_string()) } else { error }
    })
}

/// A number of results.
pub fn count(value: &Bound<'_, PyAny>) -> PyResult<usize> {
    let count: isize = number(value)?;
    let negative = |_| format!("a number of results must be zero or more, but is {count}");
    count.try_into().map_err(negative).map_err(PyValueError::new_err)
}

/// `value` as an array of floats, with NaN wherever it is masked. One that is already so is not copied.
pub fn float_array<'py>(
    name: &str,
    value: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = value.py();
    refuse_units(Some(name), value)?;
    let array = match value.cast_exact::<PyUntypedArray>() {
        Ok(array) => as_floats(array.clone()),
        Err(_) => convert(value),
    };
    array.map_err(|cause| {
        let message = format!("`{name}` is not an array of real numbers: {}", cause.value(py));
        if cause.is_instance_of::<PyTypeError>(py) {
            PyTypeError::new_err(message)
        } else if cause.is_instance_of::<PyException>(py)
            && !cause.is_instance_of::<PyMemoryError>(py)
        {
            PyValueError::new_err(message)
        } else {
            cause
        }
    })
}

/// Whether `value` is a masked array, of NumPy, astropy or pandas.
pub fn has_mask(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    // This is the attribute that `np.ma.getmask` reads.
    Ok(!PyUntypedArray::is_exact_type_of(value) && value.hasattr(intern!(value.py(), "_mask"))?)
}

fn convert<'py>(value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = value.py();
    if value.is_none() {
        return Err(PyTypeError::new_err("it is None"));
    }
    let array: Bound<PyUntypedArray> =
        np(py)?.call_method1(intern!(py, "asarray"), (value,))?.cast_into()?;
    if is_sequence(value) {
        if holds_masks(value, array.ndim())? {
            return Err(PyTypeError::new_err("it is a list of masked arrays; use `np.ma.stack`"));
        }
    } else if has_mask(value)? {
        let mask = value.getattr("_mask")?;
        let filled = np(py)?.call_method1("where", (mask, f32::NAN, as_floats(array)?))?;
        return Ok(filled.cast_into()?);
    }
    as_floats(array)
}

/// Whether `value` is a sequence that may hold any objects, which `np.asarray` reads one by one.
pub fn is_sequence(value: &Bound<'_, PyAny>) -> bool {
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        return true;
    }
    // NumPy also takes any object with a length and items that does not offer an array itself.
    let has = |name| value.get_type().hasattr(name).unwrap_or(false);
    let py = value.py();
    let acts_as_one = || {
        has(intern!(py, "__len__"))
            && has(intern!(py, "__getitem__"))
            && !has(intern!(py, "__array__"))
    };
    (value.is_instance_of::<PySequence>() || acts_as_one())
        && !value.is_instance_of::<PyString>()
        && !value.is_instance_of::<PyRange>()
        && PyMemoryView::from(value).is_err()
}

/// Whether a list has masked arrays in its first `depth` levels. `np.asarray` drops their masks.
fn holds_masks(sequence: &Bound<'_, PyAny>, depth: usize) -> PyResult<bool> {
    for item in sequence.try_iter()? {
        let item = item?;
        let masked = if is_plain(&item)? {
            false
        } else if is_sequence(&item) {
            depth > 1 && holds_masks(&item, depth - 1)?
        } else {
            has_mask(&item)?
        };
        if masked {
            return Ok(true);
        }
    }
    Ok(false)
}

fn as_floats(array: Bound<'_, PyUntypedArray>) -> PyResult<Bound<'_, PyUntypedArray>> {
    if array.ndim() > MOST_DIMENSIONS {
        return Err(PyValueError::new_err(format!("it has over {MOST_DIMENSIONS} dimensions")));
    }
    let is_float =
        array.is_instance_of::<PyArrayDyn<f64>>() || array.is_instance_of::<PyArrayDyn<f32>>();
    if is_float && array.is_aligned() {
        return Ok(array);
    }
    let dtype = array.dtype();
    let wanted = match (dtype.kind(), dtype.itemsize()) {
        (b'f', 4) => "float32",
        (b'f' | b'i' | b'u' | b'b' | b'O', _) => "float64",
        _ => return Err(PyTypeError::new_err(format!("its dtype is {dtype}"))),
    };
    Ok(array.call_method1(intern!(array.py(), "astype"), (wanted,))?.cast_into()?)
}
