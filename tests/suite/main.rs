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

mod differential;
