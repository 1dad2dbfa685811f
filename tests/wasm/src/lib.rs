//! The checks that `.ci/platforms` runs under Node.

#[path = "../../support/mod.rs"]
mod support;

use planetoid::{Backend, Planet, Real, Vec3s};
use support::catalogue::kernels;
use support::compare::fuzz;
use support::lockstep::{EXPECTED, play};

fn outcomes<T: Real>(hash: u64) -> impl Iterator<Item = bool> {
    let accurate = kernels::<T>()
        .into_iter()
        .map(|kernel| (0..32).all(|seed| fuzz(&kernel, seed).passes(&kernel)));
    accurate.chain([play::<T>(Backend::best()) == Ok(hash), a_large_call_needs_no_threads::<T>()])
}

fn a_large_call_needs_no_threads<T: Real>() -> bool {
    let points: Vec3s<T> = std::iter::repeat_n([3.0, 4.0, 0.0].map(T::from), 1 << 20).collect();
    let mut heights = Vec::new();
    Planet::new(T::from(1.0)).and_then(|planet| planet.heights(&points, &mut heights)).is_ok()
        && heights == vec![T::from(4.0); 1 << 20]
}

/// The number of checks if all pass; otherwise minus the first to fail, counting from 1.
#[unsafe(no_mangle)]
pub extern "C" fn check() -> i32 {
    let simd = [cfg!(target_feature = "simd128")].into_iter();
    let all: Vec<_> =
        simd.chain(outcomes::<f32>(EXPECTED[0])).chain(outcomes::<f64>(EXPECTED[1])).collect();
    all.iter().position(|passed| !passed).map_or(all.len() as i32, |failed| -1 - failed as i32)
}
