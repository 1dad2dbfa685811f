//! The row operations. To add one, declare it here and give it a line in `_native.pyi`.

use planetoid::{Columns, ColumnsMut, Error, Planet as Sphere, Vec3s};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, Given};
use crate::pace;
use crate::planet::{Planet, at_origin};
use crate::precision::is_float32;
use crate::rows::{
    self, Coordinates, Frames, Inputs, Latitudes, Numbers, Outputs, Points, Returns,
};

/// Makes a method of `Planet` from each `name(argument: Kind, ..) -> Kind = function;`. The function
/// takes a planet, those arguments and an output, as the crate's batch calls do. A call on latitudes
/// ends its arguments with `; dtype`.
macro_rules! row_operations {
    ($(
        $(#[$($meta:tt)*])*
        $name:ident($($argument:ident: $kind:ident $(= $default:expr)?),* $(; $dtype:ident)?) -> $result:ident = $function:path;
    )*) => {
        /// Each operation on one strip.
        pub mod kernels {
            use super::*;

            $(pub fn $name<T: Float>(
                planet: &Sphere<T>,
                inputs: Inputs<'_, '_, T>,
                outputs: Outputs<'_, '_, T>,
            ) -> Result<(), Error> {
                $function(planet, $($kind::input(inputs),)* &mut $result::output(outputs))
            })*
        }

        #[pymethods]
        impl Planet {$(
            $(#[$($meta)*])*
            #[pyo3(signature = ($($argument $(= $default)?,)* *, $($dtype = None,)? out = None))]
            #[allow(clippy::too_many_arguments, reason = "they are those of the Python call")]
            fn $name<'py>(
                &self,
                py: Python<'py>,
                $($argument: Given<'py>,)*
                $($dtype: Option<Bound<'py, PyAny>>,)?
                out: Option<Bound<'py, PyAny>>,
            ) -> PyResult<Bound<'py, PyAny>> {
                let arguments = [$(Argument::new(py, stringify!($argument), $kind::KIND, $argument)?),*];
                let arrays = if is_float32(&arguments, None$(.or($dtype))?, &out)? {
                    rows::run(py, self.single()?, kernels::$name, &arguments, $result::KINDS, out)
                } else {
                    rows::run(py, self.double(), kernels::$name, &arguments, $result::KINDS, out)
                };
                $result::pack(py, arrays?)
            }
        )*}
    };
}

row_operations! {
    /// The point at each latitude, longitude and height, with x, y and z along the last axis.
    ///
    /// Longitudes wrap. A latitude beyond ±90 raises `ValueError`.
    ///
    /// It works in float64 and returns it, unless `dtype` or the dtype of `out` is float32.
    ///
    /// >>> Planet(100).positions([90, 0], [0, 90], height=[0, 10]).tolist()
    /// [[0.0, 0.0, 100.0], [0.0, 110.0, 0.0]]
    #[pyo3(text_signature = "($self, lat_deg, lon_deg, height=0.0, *, dtype=None, out=None)")]
    positions(lat_deg: Latitudes, lon_deg: Numbers, height: Numbers = Given::Number(0.0); dtype) -> Points = at_degrees;

    /// The latitude in [-90, 90], longitude in (-180, 180] and height of each point.
    ///
    /// >>> lat, lon, height = Planet(100).coordinates([0, 110, 0])
    /// >>> print(lat, lon, height)
    /// 0.0 90.0 10.0
    coordinates(points: Points) -> Coordinates = Sphere::coordinates;

    /// The unit vectors up, north and east at each point. At a pole they are those of longitude 0.
    ///
    /// >>> Planet(100).frames([128, 0, 0]).north + 0
    /// array([0., 0., 1.])
    frames(points: Points) -> Frames = Sphere::frames;

    /// The great-circle distance from each row of `a` to the same row of `b`, whatever their heights.
    ///
    /// >>> Planet(100).distances([[0, 0, 100], [100, 0, 0]], [0, 0, 100]).round(1)
    /// array([  0. , 157.1])
    distances(a: Points, b: Points) -> Numbers = Sphere::distances;

    /// `distances` straight from degrees, with no arrays of points in between.
    ///
    /// It works in float64 and returns it, unless `dtype` or the dtype of `out` is float32.
    ///
    /// >>> print(Planet(6371.0088).distances_deg(51.47, -0.4543, 40.6413, -73.7781).round())
    /// 5540.0
    distances_deg(lat1: Latitudes, lon1: Numbers, lat2: Latitudes, lon2: Numbers; dtype) -> Numbers = between_degrees;

    /// The bearing on which each path leaves its start: degrees clockwise from north, in [0, 360).
    ///
    /// >>> Planet(100).bearings([100, 0, 0], [[0, 0, 100], [0, 100, 0]])
    /// array([ 0., 90.])
    bearings(starts: Points, ends: Points) -> Numbers = Sphere::bearings;

    /// Where each start arrives after leaving on a bearing and covering a distance at the surface.
    ///
    /// >>> Planet(100).destinations([100, 0, 0], 90, 50 * np.pi).round() + 0
    /// array([  0., 100.,   0.])
    destinations(starts: Points, bearings_deg: Numbers, distances: Numbers) -> Points = Sphere::destinations;

    /// The point a fraction of the way along each path, with the height blended evenly.
    ///
    /// >>> planet = Planet(100)
    /// >>> route = planet.interpolate([100, 0, 0], [0, 0, 100], np.linspace(0, 1, 4))
    /// >>> planet.coordinates(route).latitude_deg.round()
    /// array([ 0., 30., 60., 90.])
    interpolate(starts: Points, ends: Points, fractions: Numbers) -> Points = Sphere::interpolate;

    /// How far each point is from the great circle through a start and an end: positive to the right.
    ///
    /// >>> print(Planet(100).cross_track_distances([70, 70, 0], [100, 0, 0], [0, 0, 100]).round(1))
    /// 78.5
    cross_track_distances(points: Points, starts: Points, ends: Points) -> Numbers = Sphere::cross_track_distances;

    /// How far along that circle each point's closest approach is: negative behind the start.
    ///
    /// >>> print(Planet(100).along_track_distances([70, 9, -70], [100, 0, 0], [0, 0, 100]).round(1))
    /// -78.5
    along_track_distances(points: Points, starts: Points, ends: Points) -> Numbers = Sphere::along_track_distances;

    /// The point of each segment, from a start to an end, that is nearest to each point.
    ///
    /// >>> Planet(100).nearest_on_segments([30, 20, 40], [100, 0, 0], [0, 0, 100]).round() + 0
    /// array([60.,  0., 80.])
    nearest_on_segments(points: Points, starts: Points, ends: Points) -> Points = Sphere::nearest_on_segments;
}

fn at_degrees<T: Float>(
    planet: &Sphere<T>,
    lat: &[T],
    lon: &[T],
    height: &[T],
    out: &mut ColumnsMut<'_, T, 3>,
) -> Result<(), Error> {
    planet.positions(Columns([lat, lon, height]), out)
}

fn between_degrees<T: Float>(
    planet: &Sphere<T>,
    lat1: &[T],
    lon1: &[T],
    lat2: &[T],
    lon2: &[T],
    out: &mut [T],
) -> Result<(), Error> {
    // So short that the processor fetches the next strip's degrees while it works on this one's.
    const STRIP: usize = 128;
    let planet = at_origin(planet);
    let zeros = vec![T::default(); out.len().min(STRIP)];
    let (mut a, mut b) = (Vec3s::default(), Vec3s::default());
    for rows in pace::ranges(out.len(), STRIP) {
        let heights = &zeros[..rows.len()];
        planet.positions(Columns([&lat1[rows.clone()], &lon1[rows.clone()], heights]), &mut a)?;
        planet.positions(Columns([&lat2[rows.clone()], &lon2[rows.clone()], heights]), &mut b)?;
        planet.distances(&a, &b, &mut out[rows])?;
    }
    Ok(())
}
