//! The tests that can share a process.

#[path = "../support/mod.rs"]
mod support;

/// Runs each function, which is generic over the precision, as two tests.
macro_rules! in_both_precisions {
    ($($test:ident),* $(,)?) => {
        mod single {
            $(#[test] fn $test() { super::$test::<f32>() })*
        }
        mod double {
            $(#[test] fn $test() { super::$test::<f64>() })*
        }
    };
}

mod arguments;
mod awkward;
mod backends;
mod buffers;
mod cases;
mod consistency;
mod differential;
mod engines;
mod formulas;
mod game;
mod grazing;
mod ground;
mod matrices;
mod motion;
mod neighbors;
mod routes;
#[cfg(feature = "serde")]
mod stored;
mod tables;
mod walkers;
