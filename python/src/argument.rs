//! A call's arguments: their shapes, their common precision, and the borrow of their memory.

use std::convert::Infallible;

use numpy::ndarray::{ArrayViewD, Axis, aview0};
use numpy::prelude::*;
use numpy::{Element, PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use planetoid::Real;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};

use crate::coerce::float_array;
use crate::error::{invalid, shape_text};
use crate::shared::Shared;

/// `f32` or `f64`.
pub trait Float: Real + Element + Shared {
    /// The other one of the two.
    type Other: Float;
}

impl Float for f32 {
    type Other = f64;
}

impl Float for f64 {
    type Other = f32;
}

/// What a caller passed for an array.
pub enum Given<'py> {
    /// A Python `float` or `int`. As in NumPy, it takes the precision of the arrays beside it.
    Number(f64),
    Object(Bound<'py, PyAny>),
}

impl<'py> FromPyObject<'_, 'py> for Given<'py> {
    type Error = Infallible;

    fn extract(value: Borrowed<'_, 'py, PyAny>) -> Result<Self, Infallible> {
        let plain =
            value.is_exact_instance_of::<PyFloat>() || value.is_exact_instance_of::<PyInt>();
        let number = plain.then(|| value.extract().ok()).flatten();
        Ok(number.map_or_else(|| Self::Object(value.to_owned()), Self::Number))
    }
}

/// What each row of an argument or a result is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Latitude,
    /// Three numbers, along the last axis.
    Vector,
}

impl Kind {
    /// The number of columns.
    pub fn width(self) -> usize {
        if self == Self::Vector { 3 } else { 1 }
    }
}

/// An argument whose type and last axis have been checked.
pub struct Argument<'py> {
    pub name: &'static str,
    pub kind: Kind,
    value: Value<'py>,
}

enum Value<'py> {
    Number(f64),
    Array(Bound<'py, PyUntypedArray>),
}

impl<'py> Argument<'py> {
    pub fn new(
        py: Python<'py>,
        name: &'static str,
        kind: Kind,
        given: Given<'py>,
    ) -> PyResult<Self> {
        let value = match given {
            Given::Number(number) => Value::Number(number),
            Given::Object(object) => Value::Array(float_array(name, &object)?),
        };
        let argument = Self { name, kind, value };
        if kind == Kind::Vector && argument.shape().last() != Some(&3) {
            let shape = shape_text(py, argument.shape())?;
            return Err(PyValueError::new_err(format!(
                "`{name}` must have x, y and z along its last axis, but has shape {shape}; \
                 `Planet.positions` makes points from latitudes and longitudes"
            )));
        }
        Ok(argument)
    }

    /// The array, unless this is a plain number.
    pub fn array(&self) -> Option<&Bound<'py, PyUntypedArray>> {
        match &self.value {
            Value::Number(_) => None,
            Value::Array(array) => Some(array),
        }
    }

    pub fn shape(&self) -> &[usize] {
        self.array().map_or(&[], |array| array.shape())
    }

    /// The shape without the axis of x, y and z.
    pub fn rows(&self) -> &[usize] {
        let shape = self.shape();
        &shape[..shape.len() - usize::from(self.kind == Kind::Vector)]
    }

    /// The number of rows, of an argument that must be a flat list of them.
    pub fn list_len(&self, py: Python<'_>) -> PyResult<usize> {
        match *self.rows() {
            [len] => Ok(len),
            _ => Err(invalid(self.name, "of shape (n, 3)", shape_text(py, self.shape())?)),
        }
    }

    /// Borrows the values for a call that works in `T`.
    pub fn hold<T: Float>(&self) -> PyResult<Held<'py, T>> {
        let value = match &self.value {
            Value::Number(number) => Borrow::Number(T::from_f64(*number)),
            Value::Array(array) => match array.cast() {
                Ok(same) => Borrow::Same(borrow(same)?),
                Err(_) => Borrow::Other(borrow(array.cast()?)?),
            },
        };
        Ok(Held { name: self.name, kind: self.kind, value })
    }
}

/// Borrows `array`, or a copy of it if another call is writing between its first and last bytes.
/// That call need not touch its elements: the rows of a column-major table lie among all others.
fn borrow<'py, T: Float>(
    array: &Bound<'py, PyArrayDyn<T>>,
) -> PyResult<PyReadonlyArrayDyn<'py, T>> {
    if let Ok(borrowed) = array.try_readonly() {
        return Ok(borrowed);
    }
    let copy = array.call_method1("copy", ("K",))?.cast_into::<PyArrayDyn<T>>()?;
    Ok(copy.try_into_readonly()?)
}

/// Whether there are arrays among `arguments`, and all are `float32`.
pub fn all_float32<'a, 'py: 'a>(arguments: impl IntoIterator<Item = &'a Argument<'py>>) -> bool {
    let mut arrays = arguments.into_iter().filter_map(Argument::array).peekable();
    arrays.peek().is_some() && arrays.all(|array| array.is_instance_of::<PyArrayDyn<f32>>())
}

/// The shape that the rows of `arguments` broadcast to, by NumPy's rule.
pub fn broadcast(py: Python<'_>, arguments: &[Argument<'_>]) -> PyResult<Vec<usize>> {
    let dimensions = arguments.iter().map(|argument| argument.rows().len()).max();
    let mut shape = vec![1; dimensions.unwrap_or(0)];
    for argument in arguments {
        for (common, &len) in shape.iter_mut().rev().zip(argument.rows().iter().rev()) {
            if *common == 1 {
                *common = len;
            } else if len != 1 && len != *common {
                return Err(shape_error(py, arguments, "cannot be broadcast together")?);
            }
        }
    }
    // With room for the axis of x, y and z, as ndarray counts it.
    let values = shape.iter().try_fold(3_isize, |all, &len| all.checked_mul(len.max(1) as isize));
    if values.is_none() {
        return Err(shape_error(py, arguments, "make more rows than can be counted")?);
    }
    Ok(shape)
}

fn shape_error(py: Python<'_>, arguments: &[Argument<'_>], fault: &str) -> PyResult<PyErr> {
    let mut shapes = Vec::new();
    for argument in arguments.iter().filter(|argument| !argument.rows().is_empty()) {
        shapes.push(format!("`{}` of shape {}", argument.name, shape_text(py, argument.shape())?));
    }
    Ok(PyValueError::new_err(format!("{} {fault}", shapes.join(" and "))))
}

/// An argument's values, which no call on another thread may write to meanwhile.
pub struct Held<'py, T: Float> {
    name: &'static str,
    kind: Kind,
    value: Borrow<'py, T>,
}

enum Borrow<'py, T: Float> {
    Number(T),
    Same(PyReadonlyArrayDyn<'py, T>),
    Other(PyReadonlyArrayDyn<'py, T::Other>),
}

impl<T: Float> Held<'_, T> {
    pub fn view(&self) -> View<'_, T> {
        let values = match &self.value {
            Borrow::Number(number) => Values::Same(aview0(number).into_dyn()),
            Borrow::Same(array) => Values::Same(array.as_array()),
            Borrow::Other(array) => Values::Other(array.as_array()),
        };
        View { name: self.name, kind: self.kind, values }
    }
}

/// An argument's values in a form that needs no GIL.
pub struct View<'a, T: Float> {
    pub name: &'static str,
    pub kind: Kind,
    pub values: Values<'a, T>,
}

/// An array, for a call that works in `T`.
pub enum Values<'a, T: Float> {
    Same(ArrayViewD<'a, T>),
    /// It is in the other precision, and is converted as it is read.
    Other(ArrayViewD<'a, T::Other>),
}

impl<T: Float> View<'_, T> {
    /// Its one column or its three, broadcast to a `shape` that came from [`broadcast`].
    pub fn columns(&self, shape: &[usize]) -> Vec<Values<'_, T>> {
        match &self.values {
            Values::Same(array) => columns(array, self.kind, shape, Values::Same),
            Values::Other(array) => columns(array, self.kind, shape, Values::Other),
        }
    }

    /// The first value that is `bad` once it is a `T`, with its place in C order.
    pub fn find(&self, bad: impl Fn(f64) -> bool) -> Option<(usize, T)> {
        match &self.values {
            Values::Same(array) => find(array, bad),
            Values::Other(array) => find(array, bad),
        }
    }
}

fn columns<'a, S, C>(
    array: &'a ArrayViewD<'_, S>,
    kind: Kind,
    shape: &[usize],
    wrap: impl Fn(ArrayViewD<'a, S>) -> C,
) -> Vec<C> {
    let broadcast = |shape: &[usize]| array.broadcast(shape).expect("the shapes were checked");
    if kind != Kind::Vector {
        return vec![wrap(broadcast(shape))];
    }
    let all = broadcast(&[shape, &[3]].concat());
    (0..3).map(|column| wrap(all.clone().index_axis_move(Axis(shape.len()), column))).collect()
}

fn find<S: Float, T: Float>(
    array: &ArrayViewD<'_, S>,
    bad: impl Fn(f64) -> bool,
) -> Option<(usize, T)> {
    let convert = |&value: &S| T::from_f64(value.into());
    // A pass with no way out is vectorised, and the search for the place is not.
    let any = array.fold(false, |any, value| any | bad(convert(value).into()));
    let mut values = array.iter().map(convert).enumerate();
    any.then(|| values.find(|&(_, value)| bad(value.into())))?
}
