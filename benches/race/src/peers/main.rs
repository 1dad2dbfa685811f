//! The other side of every race. A request names its peer as `by=NAME`.

mod bandwidth;
#[cfg(target_arch = "x86_64")]
mod grid;
mod ground;
#[cfg(feature = "libraries")]
mod libraries;
#[cfg(target_arch = "x86_64")]
mod on_grid;
mod scalar;
mod wide_loops;

/// The coefficients of `atan(t) / t` in `t²`, from the highest power down. They are as accurate as
/// `f32` allows.
const ARCTANGENT: [f32; 8] = [
    -0.004_355_408,
    0.023_040_146,
    -0.057_773_605,
    0.097_942_36,
    -0.139_765_83,
    0.199_627_04,
    -0.333_316_6,
    1.0,
];

fn main() {
    race::serve(|request| match (request.text("by")?, request.has("f32")) {
        ("glam", true) => scalar::single::job(request),
        ("glam", false) => scalar::double::job(request),
        ("wide" | "wide_chord" | "wide_acos", _) => wide_loops::job(request),
        #[cfg(target_arch = "x86_64")]
        ("grid", true) if cfg!(target_feature = "avx2") => on_grid::job(request),
        ("ground", true) => ground::job::<false>(request),
        ("ground_polynomial", true) => ground::job::<true>(request),
        ("bandwidth", true) => Some(bandwidth::single::job(request)),
        ("bandwidth", false) => Some(bandwidth::double::job(request)),
        #[cfg(feature = "libraries")]
        _ => libraries::job(request),
        #[cfg(not(feature = "libraries"))]
        _ => None,
    });
}

/// Defines modules `single` and `double` by a macro that is given a scalar and a vector of it.
macro_rules! with_vectors {
    ($define:ident, $single:ident, $double:ident) => {
        pub mod single {
            $define!(f32, wide::$single);
        }
        pub mod double {
            $define!(f64, wide::$double);
        }
    };
}
use with_vectors;
