//! What the tests, the benchmarks, the fuzzer and the wasm check share: a catalogue of every
//! row-by-row operation, input for it, and the comparison with the reference.
#![allow(dead_code, reason = "each user takes a different part")]

pub mod catalogue;
pub mod compare;
pub mod errors;
pub mod generate;
pub mod landing;
pub mod lockstep;

use planetoid::{Backend, Coordinate, Planet, Real};

pub const EARTH: f64 = 6_371_008.8;

/// The accuracy bound, relative to the size of the result.
pub fn bound<T: Real>() -> f64 {
    if size_of::<T>() == 4 { 8e-7 } else { 2e-15 }
}

/// `planet` on each back end that this processor supports.
pub fn on_every_backend<T: Real>(planet: Planet<T>) -> impl Iterator<Item = Planet<T>> {
    Backend::supported().map(move |backend| planet.with_backend(backend).unwrap())
}

/// Bits to compare, with all NaNs alike.
pub fn bits<T: Real>(value: T) -> u64 {
    if value.into().is_nan() { u64::MAX } else { value.into().to_bits() }
}

pub fn narrow<T: Real, const N: usize>(values: [f64; N]) -> [T; N] {
    values.map(T::from_f64)
}

pub fn widen<T: Real, const N: usize>(values: [T; N]) -> [f64; N] {
    values.map(Into::into)
}

/// A planet at the origin, on each back end.
pub fn planets<T: Real>(radius: f64) -> impl Iterator<Item = Planet<T>> {
    on_every_backend(Planet::new(T::from_f64(radius)).unwrap())
}

/// [`planets`] under each convention, on both faces.
pub fn every_world<T: Real>(radius: f64) -> impl Iterator<Item = Planet<T>> {
    let faces = planets(radius).flat_map(|planet| [planet, planet.inverted()]);
    faces.flat_map(|planet| generate::AXES.map(|axes| planet.with_axes(axes)))
}

/// The point of the surface at a latitude and longitude.
pub fn place<T: Real>(planet: &Planet<T>, latitude: f64, longitude: f64) -> [T; 3] {
    let [latitude_deg, longitude_deg, height] = narrow([latitude, longitude, 0.0]);
    planet.position(Coordinate { latitude_deg, longitude_deg, height }).unwrap()
}

#[track_caller]
pub fn assert_near<T: Real>(got: T, want: f64, tolerance: f64) {
    assert!(
        (got.into() - want).abs() <= tolerance,
        "got {got}, not {want} to within {tolerance:e}"
    );
}

#[track_caller]
pub fn assert_all_near<T: Real, const N: usize>(got: [T; N], want: [f64; N], tolerance: f64) {
    let near = got.iter().zip(want).all(|(&got, want)| (got.into() - want).abs() <= tolerance);
    assert!(near, "got {got:?}, not {want:?} to within {tolerance:e}");
}

/// Compares degrees the short way round.
#[track_caller]
pub fn assert_same_angle<T: Real>(got: T, want: f64, tolerance_rad: f64) {
    let difference = (got.into() - want + 180.0).rem_euclid(360.0) - 180.0;
    assert!(
        difference.to_radians().abs() <= tolerance_rad,
        "got {got}°, not {want}° to within {tolerance_rad:e} rad"
    );
}
