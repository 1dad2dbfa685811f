//! What the tests, the benchmarks, the fuzzer and the wasm check share: a catalogue of every
//! row-by-row operation, input for it, and the comparison with the reference.
#![allow(dead_code, reason = "each user takes a different part")]

pub mod catalogue;
pub mod compare;
pub mod errors;
pub mod generate;
pub mod lockstep;

use planetoid::{Backend, Planet, Real};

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
