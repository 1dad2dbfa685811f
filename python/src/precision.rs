//! Whether a call works in `float32` or in `float64`.

use numpy::prelude::*;
use numpy::{PyArrayDescr, PyArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::argument::{Argument, Kind, all_float32};
use crate::output;

/// Whether a call of `Planet` works in `float32`.
///
/// A call on x, y and z follows its arrays. A call on latitudes and longitudes does so only on
/// request, because `float32` degrees tell apart places that `float32` points do not.
pub fn is_float32<'py>(
    arguments: &[Argument<'py>],
    dtype: Option<Bound<'py, PyAny>>,
    out: &Option<Bound<'py, PyAny>>,
) -> PyResult<bool> {
    if !arguments.iter().any(|argument| argument.kind == Kind::Latitude) {
        return Ok(all_float32(arguments));
    }
    // An `out` that is not an array of floats is refused later, with all other unfit ones.
    let out = output::split(out.clone(), 1)?.remove(0);
    let Some(dtype) = dtype else {
        return Ok(out.is_some_and(|out| out.is_instance_of::<PyArrayDyn<f32>>()));
    };
    let py = dtype.py();
    let asked = PyArrayDescr::new(py, dtype)?;
    let float32 = asked.is_equiv_to(&numpy::dtype::<f32>(py));
    if !float32 && !asked.is_equiv_to(&numpy::dtype::<f64>(py)) {
        let message = format!("`dtype` must be float32 or float64, but is {asked}");
        return Err(PyTypeError::new_err(message));
    }
    if let Some(out) = out.and_then(|out| out.cast_into::<PyUntypedArray>().ok())
        && !out.dtype().is_equiv_to(&asked)
    {
        let message = format!("`dtype` is {asked}, but `out` has dtype {}", out.dtype());
        return Err(PyTypeError::new_err(message));
    }
    Ok(float32)
}
