//! The class `Planet`: its settings, and the crate's planet in each precision.

use planetoid::{Axes, Backend, Error, Planet as Sphere, Threads};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::argument::Float;
use crate::coerce::number;
use crate::error::exception;

/// The names are those that the crate stores, and pickles depend on them.
const AXES: [(&str, Axes); 4] = [
    ("z_up_right_handed", Axes::Z_UP_RIGHT_HANDED),
    ("z_up_left_handed", Axes::Z_UP_LEFT_HANDED),
    ("y_up_right_handed", Axes::Y_UP_RIGHT_HANDED),
    ("y_up_left_handed", Axes::Y_UP_LEFT_HANDED),
];

/// A sphere. Every length is in the unit of its `radius`, and every angle is in degrees.
///
/// `center` and `rotation`, a quaternion x, y, z, w, place it in the world. By default Z is north
/// and X is latitude 0, longitude 0; `axes` may also be "z_up_left_handed", "y_up_right_handed" or
/// "y_up_left_handed". An `inverted` planet is lived on from inside. With `threads=False`, all work
/// stays on the caller's thread. `backend` is "portable", "AVX2" or "AVX-512", and by default the
/// best that the processor has.
///
/// >>> earth = Planet(6371.0088)
/// >>> london, new_york = earth.positions([51.47, 40.6413], [-0.4543, -73.7781])
/// >>> print(earth.distances(london, new_york).round(), earth.bearings(london, new_york).round())
/// 5540.0 288.0
#[pyclass(frozen, module = "planetoid")]
pub struct Planet {
    settings: Settings,
    double: Sphere<f64>,
    /// An error if the settings do not fit in `f32`, which matters only to `float32` arrays.
    single: Result<Sphere<f32>, Error>,
}

/// The constructor's arguments that mean the same on any machine.
#[derive(PartialEq)]
struct Settings {
    radius: f64,
    center: [f64; 3],
    rotation: [f64; 4],
    axes: (&'static str, Axes),
    inverted: bool,
    threads: bool,
}

impl Settings {
    fn build<T: Float>(&self, backend: Backend) -> Result<Sphere<T>, Error> {
        let planet = Sphere::new(T::from_f64(self.radius))?
            .with_center(self.center.map(T::from_f64))?
            .with_rotation(self.rotation.map(T::from_f64))?
            .with_axes(self.axes.1)
            .with_threads(if self.threads { Threads::Auto } else { Threads::Single })
            .with_backend(backend)?;
        Ok(if self.inverted { planet.inverted() } else { planet })
    }
}

impl Planet {
    pub fn double(&self) -> &Sphere<f64> {
        &self.double
    }

    pub fn single(&self) -> PyResult<&Sphere<f32>> {
        self.single.as_ref().map_err(|error| {
            PyValueError::new_err(format!("this planet needs float64 arrays: in float32, {error}"))
        })
    }

    fn keywords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let keywords = PyDict::new(py);
        keywords.set_item("center", self.center())?;
        keywords.set_item("rotation", self.rotation())?;
        keywords.set_item("axes", self.axes())?;
        keywords.set_item("inverted", self.inverted())?;
        keywords.set_item("threads", self.threads())?;
        Ok(keywords)
    }
}

/// `planet` for distances between coordinates, which a far centre would only round.
pub fn at_origin<T: Float>(planet: &Sphere<T>) -> Sphere<T> {
    planet.with_center([T::default(); 3]).expect("zero is finite")
}

/// The one of `choices` that is called `name`.
fn choose<V: Copy>(
    argument: &str,
    name: &str,
    choices: Vec<V>,
    name_of: impl Fn(&V) -> String,
) -> PyResult<V> {
    let names: Vec<String> = choices.iter().map(name_of).collect();
    let place = names.iter().position(|choice| choice == name).ok_or_else(|| {
        PyValueError::new_err(format!("`{argument}` must be one of {names:?}, but is {name:?}"))
    })?;
    Ok(choices[place])
}

#[pymethods]
impl Planet {
    #[new]
    #[pyo3(
        signature = (
            radius, *, center = [0.0; 3], rotation = [0.0, 0.0, 0.0, 1.0],
            axes = "z_up_right_handed", inverted = false, threads = true, backend = None,
        ),
        text_signature = "(radius, *, center=(0.0, 0.0, 0.0), rotation=(0.0, 0.0, 0.0, 1.0), \
            axes='z_up_right_handed', inverted=False, threads=True, backend=None)"
    )]
    fn new(
        #[pyo3(from_py_with = number)] radius: f64,
        #[pyo3(from_py_with = number)] center: [f64; 3],
        #[pyo3(from_py_with = number)] rotation: [f64; 4],
        axes: &str,
        inverted: bool,
        threads: bool,
        backend: Option<&str>,
    ) -> PyResult<Self> {
        let axes = choose("axes", axes, AXES.to_vec(), |(name, _)| name.to_string())?;
        let backend = match backend {
            Some(name) => {
                choose("backend", name, Backend::supported().collect(), Backend::to_string)?
            }
            None => Backend::best(),
        };
        let settings = Settings { radius, center, rotation, axes, inverted, threads };
        let double = settings.build(backend).map_err(exception)?;
        Ok(Self { double, single: settings.build(backend), settings })
    }

    /// The distance from the centre to the surface.
    #[getter]
    fn radius(&self) -> f64 {
        self.settings.radius
    }

    /// The centre, in world space.
    #[getter]
    fn center(&self) -> (f64, f64, f64) {
        self.settings.center.into()
    }

    /// The quaternion x, y, z, w that turns the planet, as it was given.
    #[getter]
    fn rotation(&self) -> (f64, f64, f64, f64) {
        self.settings.rotation.into()
    }

    /// Which axis is north, and which way the axes turn.
    #[getter]
    fn axes(&self) -> &'static str {
        self.settings.axes.0
    }

    /// Whether people live on the inside.
    #[getter]
    fn inverted(&self) -> bool {
        self.settings.inverted
    }

    /// Whether calls may use more than one thread.
    #[getter]
    fn threads(&self) -> bool {
        self.settings.threads
    }

    /// The instruction set that calls run on.
    #[getter]
    fn backend(&self) -> String {
        self.double.backend().to_string()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let mut text = format!("Planet({:?}", self.settings.radius);
        let plain = py.get_type::<Self>().call1((self.settings.radius,))?;
        for (name, value) in self.keywords(py)? {
            if value.ne(plain.getattr(name.to_string())?)? {
                text += &format!(", {name}={}", value.repr()?);
            }
        }
        Ok(text + ")")
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.settings == other.settings
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        (self.radius(), self.center(), self.rotation()).into_pyobject(py)?.hash()
    }

    /// The back end is left out: the machine that loads the pickle may not have it.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let call = (py.get_type::<Self>(), (self.radius(),), self.keywords(py)?);
        (py.import("copyreg")?.getattr("__newobj_ex__")?, call).into_pyobject(py)
    }
}
