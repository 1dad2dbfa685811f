//! Runs a kernel that changes columns in place and also gives each row a truth value.

use std::array::from_fn;

use super::rows::Run;
use super::strips::{STRIP, Strips, strips};
use super::{Context, Kernel, parallel};
use crate::buffers::Column;
use crate::simd::Element;

/// Runs `K`, whose outputs are the `columns` and then one more. A row's flag is set where that last
/// output is above zero.
pub(crate) fn run<T: Element, K: Kernel<I, O>, const I: usize, const C: usize, const O: usize>(
    context: &Context<T>,
    inputs: [Column<'_, T>; I],
    columns: [&mut [T]; C],
    flags: &mut [bool],
) {
    const { assert!(O == C + 1) };
    let workers = context.workers(flags.len(), K::COST);
    let step = parallel::job_len(flags.len(), workers, STRIP);
    let mut parts = columns.map(|column| column.chunks_mut(step));
    let jobs = flags.chunks_mut(step).enumerate().map(|(job, flags)| {
        (job * step, flags, parts.each_mut().map(|parts| parts.next().expect("equal columns")))
    });
    parallel::for_each(workers, jobs, |(start, flags, mut columns)| {
        let mut signs = Strips::<T, 1>::new();
        for rows in strips(flags.len()) {
            let mut outputs: [&mut [T]; O] = from_fn(|_| Default::default());
            for (output, column) in outputs.iter_mut().zip(&mut columns) {
                *output = &mut column[rows.clone()];
            }
            outputs[C] = &mut signs.0[0][..rows.len()];
            K::run_here(context, &inputs.map(|column| column.skip(start + rows.start)), outputs);
            for (flag, &sign) in flags[rows].iter_mut().zip(&signs.0[0]) {
                *flag = sign > T::default();
            }
        }
    });
}
