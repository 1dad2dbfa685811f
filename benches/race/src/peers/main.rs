//! The other side of every race. A request names its peer as `by=NAME`.

mod floors;
#[cfg(target_arch = "x86_64")]
mod grid;
mod ground;
#[cfg(feature = "libraries")]
mod libraries;
#[cfg(target_arch = "x86_64")]
mod on_grid;
mod scalar;
mod wide_loops;

fn main() {
    race::serve(|request| match (request.text("by")?, request.has("f32")) {
        ("glam" | "glam_angle_between" | "geo", true) => scalar::single::job(request),
        ("glam" | "glam_angle_between" | "geo", false) => scalar::double::job(request),
        ("wide" | "wide_chord" | "wide_acos", _) => wide_loops::job(request),
        #[cfg(target_arch = "x86_64")]
        ("grid", true) if cfg!(target_feature = "avx2") => on_grid::job(request),
        ("ground" | "ground_polynomial", _) => ground::job(request),
        ("floor", true) => floors::single::job(request),
        ("floor", false) => floors::double::job(request),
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
