//! The crate's errors as Python's.

use planetoid::Error;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// The exception for an error of the crate, with its message.
pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::TooManyResults { .. } => {
            PyMemoryError::new_err(message.replace("Neighbors::with_limit", "max_results"))
        }
        _ => PyValueError::new_err(message),
    }
}

/// A `ValueError` in the crate's words.
pub fn invalid(argument: &'static str, requirement: &'static str, value: impl ToString) -> PyErr {
    exception(Error::InvalidArgument { argument, requirement, value: value.to_string() })
}

/// A shape as Python prints it.
pub fn shape_text(py: Python<'_>, shape: &[usize]) -> PyResult<String> {
    Ok(PyTuple::new(py, shape)?.to_string())
}

/// An empty `Vec` with room for `len` values, or else a `MemoryError`.
pub fn try_vec<V>(len: usize) -> PyResult<Vec<V>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| out_of_memory::<V>(len))?;
    Ok(values)
}

/// `len` zeros, or else a `MemoryError`. A large block comes as untouched pages, so the threads that
/// fill it share the page faults.
pub fn try_zeros<V: bytemuck::Zeroable>(len: usize) -> PyResult<Vec<V>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| out_of_memory::<V>(len))
}

fn out_of_memory<V>(len: usize) -> PyErr {
    exception(Error::OutOfMemory { bytes: len as u128 * size_of::<V>() as u128 })
}
