//! Every kernel against its reference, on every back end.
//!
//! For a long run, set `PLANETOID_FUZZ_ROWS` to the rows per kernel and precision, and optionally
//! `PLANETOID_FUZZ_ONLY` to a comma-separated list of kernels. The worst rows found are then the
//! start of a search for worse ones. `--nocapture` shows the errors.

use planetoid::Real;
use rayon::prelude::*;

use crate::support::catalogue::kernels;
use crate::support::compare::{ROWS_PER_SEED, Worst, climb, fuzz};

in_both_precisions!(kernels_match_the_reference);

fn kernels_match_the_reference<T: Real>() {
    const STARTS: u64 = 16;
    let rows =
        std::env::var("PLANETOID_FUZZ_ROWS").map_or(32_000.0, |rows| rows.parse::<f64>().unwrap());
    let seeds = (rows as u64).div_ceil(ROWS_PER_SEED as u64 * STARTS);
    let only = std::env::var("PLANETOID_FUZZ_ONLY").ok();
    let mut failures = Vec::new();
    for kernel in kernels::<T>() {
        if only.as_ref().is_some_and(|only| !only.split(',').any(|name| name == kernel.name)) {
            continue;
        }
        let search = |start| {
            let worst = (0..seeds)
                .map(|seed| fuzz(&kernel, seed * STARTS + start))
                .reduce(Worst::max)
                .unwrap();
            climb(&kernel, worst, seeds.div_ceil(4).min(2000))
        };
        let worst = (0..STARTS).into_par_iter().map(search).reduce_with(Worst::max).unwrap();
        println!("{:26} {} {:.2e}", kernel.name, std::any::type_name::<T>(), worst.error);
        if only.is_some() {
            println!("    on {:?} for {:?}", worst.twins.planet, worst.row);
        }
        if !worst.passes(&kernel) {
            failures.push(format!(
                "{}: error {:e} on {:?} for {:?}",
                kernel.name, worst.error, worst.twins.planet, worst.row
            ));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
