//! Distances between all pairs, in bands of rows.

use planetoid::{Columns, Planet as Sphere, Threads};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::argument::{Argument, Float, Given, Kind, broadcast};
use crate::column::{part, with_points};
use crate::error::{exception, invalid, try_zeros};
use crate::operations::kernels;
use crate::output::{self, Output};
use crate::pace::{self, take_front};
use crate::planet::{Planet, at_origin};
use crate::precision::is_float32;
use crate::rows::{self, Latitudes, Numbers, Points};

/// About the distances in a band: some milliseconds of work, which is enough for many threads.
const BAND: usize = 1 << 23;

/// The crate prepares the columns' points for each band, so a band has at least so many rows.
const FEWEST_ROWS: usize = 16;

/// The rows and columns of a tile of a large triangle, which stays in the cache until it is copied out.
const TILE_ROWS: usize = 64;
const TILE_COLUMNS: usize = 512;

type Out<'py> = Option<Bound<'py, PyAny>>;

/// Makes a method of `Planet` from each `name(argument: Kind, ..) = function;`. A call on latitudes
/// ends its arguments with `; dtype`.
macro_rules! matrices {
    ($($(#[$($meta:tt)*])* $name:ident($($argument:ident: $kind:ident),* $(; $dtype:ident)?) = $function:ident;)*) => {
        #[pymethods]
        impl Planet {$(
            $(#[$($meta)*])*
            #[pyo3(signature = ($($argument,)* *, $($dtype = None,)? out = None))]
            #[allow(clippy::too_many_arguments, reason = "they are those of the Python call")]
            fn $name<'py>(
                &self,
                py: Python<'py>,
                $($argument: Given<'py>,)*
                $($dtype: Option<Bound<'py, PyAny>>,)?
                out: Out<'py>,
            ) -> PyResult<Bound<'py, PyAny>> {
                let arguments = [$(Argument::new(py, stringify!($argument), $kind::KIND, $argument)?),*];
                let float32 = is_float32(&arguments, None$(.or($dtype))?, &out)?;
                let out = output::split(out, 1)?.remove(0);
                if float32 {
                    $function(py, self.single()?, arguments, out)
                } else {
                    $function(py, self.double(), arguments, out)
                }
            }
        )*}
    };
}

matrices! {
    /// The distance from every point of `a` to every point of `b`, as SciPy's `cdist` lays it out.
    ///
    /// >>> Planet(100).distance_matrix([[0, 0, 100], [100, 0, 0]], [[0, 0, 1], [0, 0, -1]]).round()
    /// array([[  0., 314.],
    ///        [157., 157.]])
    distance_matrix(a: Points, b: Points) = full;

    /// `distance_matrix` straight from degrees.
    ///
    /// It works in float64 and returns it, unless `dtype` or the dtype of `out` is float32.
    ///
    /// >>> Planet(100).distance_matrix_deg([90, 0], [0, 0], [90, -90], [0, 0]).round()
    /// array([[  0., 314.],
    ///        [157., 157.]])
    distance_matrix_deg(lat1: Latitudes, lon1: Numbers, lat2: Latitudes, lon2: Numbers; dtype) = full_from_degrees;

    /// The distance of each pair once, in the order of SciPy's `pdist`.
    ///
    /// >>> Planet(100).pairwise_distances([[0, 0, 100], [100, 0, 0], [0, 0, -100]]).round()
    /// array([157., 314., 157.])
    pairwise_distances(points: Points) = triangle;

    /// `pairwise_distances` straight from degrees.
    ///
    /// It works in float64 and returns it, unless `dtype` or the dtype of `out` is float32.
    ///
    /// >>> Planet(100).pairwise_distances_deg([90, 0, -90], 0).round()
    /// array([157., 314., 157.])
    pairwise_distances_deg(lat_deg: Latitudes, lon_deg: Numbers; dtype) = triangle_from_degrees;
}

fn full_from_degrees<'py, T: Float>(
    py: Python<'py>,
    planet: &Sphere<T>,
    [lat1, lon1, lat2, lon2]: [Argument<'py>; 4],
    out: Out<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let planet = &at_origin(planet);
    let sets = [on_surface(py, planet, [lat1, lon1])?, on_surface(py, planet, [lat2, lon2])?];
    full(py, planet, sets, out)
}

fn triangle_from_degrees<'py, T: Float>(
    py: Python<'py>,
    planet: &Sphere<T>,
    degrees: [Argument<'py>; 2],
    out: Out<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    if broadcast(py, &degrees)?.len() != 1 {
        return Err(PyValueError::new_err("`lat_deg` and `lon_deg` must broadcast to shape (n,)"));
    }
    let planet = &at_origin(planet);
    triangle(py, planet, [on_surface(py, planet, degrees)?], out)
}

/// The points at some latitudes and longitudes.
fn on_surface<'py, T: Float>(
    py: Python<'py>,
    planet: &Sphere<T>,
    [lat, lon]: [Argument<'py>; 2],
) -> PyResult<Argument<'py>> {
    let arguments = [lat, lon, Argument::new(py, "height", Kind::Number, Given::Number(0.0))?];
    let mut points = rows::run(py, planet, kernels::positions, &arguments, &[Kind::Vector], None)?;
    Argument::new(py, "points", Kind::Vector, Given::Object(points.swap_remove(0)))
}

fn full<'py, T: Float>(
    py: Python<'py>,
    planet: &Sphere<T>,
    sets: [Argument<'py>; 2],
    out: Out<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let [a, b] = &sets;
    let (shape, threads) = ([a.rows(), b.rows()].concat(), planet.threads());
    let mut output = Output::<T>::to(py, out, &shape, Kind::Number, &sets, threads)?;
    let distances = output.values();
    if !distances.is_empty() {
        with_points(py, threads, a, |from| {
            with_points(py, threads, b, |to| {
                let (height, width) = (from.0[0].len(), to.0[0].len());
                let bands = pace::ranges(height, (BAND / width).max(FEWEST_ROWS));
                pace::for_each(py, distances.len(), bands, |rows| {
                    let band = &mut distances[rows.start * width..rows.end * width];
                    planet.distance_matrix(part(from, rows), to, band).map_err(exception)
                })
            })
        })?;
    }
    output.finish()
}

fn triangle<'py, T: Float>(
    py: Python<'py>,
    planet: &Sphere<T>,
    set: [Argument<'py>; 1],
    out: Out<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let len = set[0].list_len(py)?;
    let pairs = len.checked_mul(len.saturating_sub(1)).map(|twice| twice / 2);
    let pairs =
        pairs.ok_or_else(|| invalid("points", "of a length whose pairs can be counted", len))?;
    let threads = planet.threads();
    let mut output = Output::<T>::to(py, out, &[pairs], Kind::Number, &set, threads)?;
    let mut unfilled = output.values();
    with_points(py, threads, &set[0], |points| {
        if pairs <= BAND {
            let whole = || planet.pairwise_distances(points, unfilled);
            return pace::run(py, pairs, whole).map_err(exception);
        }
        let jobs = pace::ranges(len, TILE_ROWS).map(|rows| {
            let lines = rows.clone().map(|row| take_front(&mut unfilled, len - 1 - row));
            (rows.len() * (len - rows.start), (rows.start, lines.collect()))
        });
        let planet = planet.with_threads(Threads::Single);
        pace::share(py, threads, pairs, jobs, |(first, lines)| {
            triangle_band(&planet, part(points, first..len), lines)
        })
    })?;
    output.finish()
}

/// Fills the first rows of the triangle of `points`. Each of `lines` takes the distances from one
/// point to those after it.
fn triangle_band<T: Float>(
    planet: &Sphere<T>,
    points: Columns<'_, T, 3>,
    mut lines: Vec<&mut [T]>,
) -> PyResult<()> {
    let (from, mut tile) = (part(points, 0..lines.len()), try_zeros(TILE_ROWS * TILE_COLUMNS)?);
    for columns in pace::ranges(points.0[0].len(), TILE_COLUMNS) {
        let tile = &mut tile[..lines.len() * columns.len()];
        planet.distance_matrix(from, part(points, columns.clone()), tile).map_err(exception)?;
        for (row, (line, whole)) in lines.iter_mut().zip(tile.chunks(columns.len())).enumerate() {
            let kept = &whole[(row + 1).saturating_sub(columns.start)..];
            take_front(line, kept.len()).copy_from_slice(kept);
        }
    }
    Ok(())
}
