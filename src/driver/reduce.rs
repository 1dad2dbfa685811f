//! Reductions: totals over all rows, the search for a value out of range, and an argmin over
//! planets.

use std::array::from_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::rows::Run;
use super::strips::{STRIP, Strips};
use super::{Context, Kernel, Workers, parallel};
use crate::Real;
use crate::buffers::{Column, Points};
use crate::real::Bits;
use crate::simd::{Element, LANE_GROUP, Lanes, Mask, Register, Task, dispatch};

/// Sums each of `K`'s outputs over all points. The order of the additions depends only on the
/// number of rows, so neither threads nor the width of the back end affect the rounding.
pub(crate) fn totals<T: Element, K: Kernel<3, O>, const O: usize>(
    context: &Context<T>,
    points: Points<'_, T>,
) -> [f64; O] {
    const MOST_PARTS: usize = 256;
    let step = points.len.div_ceil(MOST_PARTS).max(1).next_multiple_of(16 * STRIP);
    let part_sum = |index: usize| {
        let part = points.part(index * step, step);
        let (mut strips, mut total) = (Strips::<T, O>::new(), [0.0; O]);
        for start in (0..part.len).step_by(STRIP) {
            let strip = part.part(start, STRIP);
            strips.fill::<K, 3>(context, &strip.columns, 0..strip.len);
            total = add(
                total,
                dispatch(context.backend, StripTotals { strips: &mut strips, len: strip.len }),
            );
        }
        total
    };
    let parts = points.len.div_ceil(step);
    match context.workers(points.len, K::COST) {
        Workers { count: 1, .. } => (0..parts).map(part_sum).fold([0.0; O], add),
        workers => {
            let mut totals = [[0.0; O]; MOST_PARTS];
            let jobs = totals[..parts].iter_mut().enumerate();
            parallel::for_each(workers, jobs, |(index, total)| *total = part_sum(index));
            totals[..parts].iter().copied().fold([0.0; O], add)
        }
    }
}

fn add<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|i| a[i] + b[i])
}

/// Sums the first `len` rows of each column. It accumulates in [`LANE_GROUP`] lanes on every back end,
/// and then adds the lanes pairwise in `f64`.
struct StripTotals<'a, T, const N: usize> {
    strips: &'a mut Strips<T, N>,
    len: usize,
}

impl<T: Real, const N: usize> Task<T> for StripTotals<'_, T, N> {
    type Output = [f64; N];

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> [f64; N] {
        let (mut totals, padded) = ([0.0; N], self.len.next_multiple_of(LANE_GROUP));
        for (total, column) in totals.iter_mut().zip(&mut self.strips.0) {
            if self.len < padded {
                column[self.len..padded].fill(T::default());
            }
            let (mut sum, mut lanes) =
                (R::LaneGroup::splat(token, T::default()), [T::default(); LANE_GROUP]);
            for group in column[..padded].as_chunks::<LANE_GROUP>().0 {
                sum = sum + R::LaneGroup::load(token, group);
            }
            sum.store(&mut lanes);
            let eight: [f64; 8] = from_fn(|i| lanes[i].into() + lanes[i + 8].into());
            let four: [f64; 4] = from_fn(|i| eight[i] + eight[i + 4]);
            *total = (four[0] + four[2]) + (four[1] + four[3]);
        }
        totals
    }
}

/// The first row that is finite and outside `low..=high`.
pub(crate) fn first_outside<T: Element>(
    context: &Context<T>,
    column: Column<'_, T>,
    low: T,
    high: T,
) -> Option<usize> {
    let outside = |&value: &T| (value < low || value > high) && value.into().is_finite();
    let Column::Slice(values) = column else {
        return outside(&column.get(0)).then_some(0);
    };
    let search = |values: &[T]| {
        let skipped = dispatch(context.backend, InRangePrefix { values, low, high });
        values[skipped..].iter().position(outside).map(|at| skipped + at)
    };
    match context.workers(values.len(), 1) {
        Workers { count: 1, .. } => search(values),
        workers => {
            let first = AtomicUsize::new(usize::MAX);
            let step = parallel::job_len(values.len(), workers, LANE_GROUP);
            parallel::for_each(workers, values.chunks(step).enumerate(), |(index, values)| {
                first.fetch_min(search(values).map_or(usize::MAX, |at| index * step + at), Relaxed);
            });
            Some(first.into_inner()).filter(|&first| first != usize::MAX)
        }
    }
}

/// Finds the length of a prefix of `values` that has nothing out of range, by a SIMD scan. It stops
/// before the first strip that may have such a value, and before a tail of less than a group. The
/// caller searches the rest with scalar code.
struct InRangePrefix<'a, T> {
    values: &'a [T],
    low: T,
    high: T,
}

impl<T: Real> Task<T> for InRangePrefix<'_, T> {
    type Output = usize;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> usize {
        let (low, high) =
            (R::LaneGroup::splat(token, self.low), R::LaneGroup::splat(token, self.high));
        let mut prefix_len = 0;
        for strip in self.values.chunks(STRIP) {
            let (mut least, mut most) = (low, high);
            let (groups, _) = strip.as_chunks::<LANE_GROUP>();
            for group in groups {
                let values = R::LaneGroup::load(token, group);
                (least, most) = (least.at_most(values), most.at_least(values));
            }
            if (least.lt(low) | high.lt(most)).any() {
                break;
            }
            prefix_len += groups.len() * LANE_GROUP;
        }
        prefix_len
    }
}

/// Finds the best of `contexts` for each point, by running `K` once for each context. `K` takes the
/// point and the context's index. It updates two outputs in place: the best value so far, which
/// starts as NaN, and the index that gave it. Those end up in `values` and `choices`.
pub(crate) fn best_context<'a, T: Element, K: Kernel<4, 2>>(
    contexts: impl ExactSizeIterator<Item = &'a Context<T>> + Clone + Sync,
    points: Points<'_, T>,
    values: &mut [T],
    choices: &mut [u32],
) {
    let Some(first) = contexts.clone().next() else { return };
    let workers = first.workers(points.len, K::COST.saturating_mul(contexts.len()));
    let step = parallel::job_len(points.len, workers, STRIP);
    let jobs = values.chunks_mut(step).zip(choices.chunks_mut(step)).enumerate();
    parallel::for_each(workers, jobs, |(job, (values, choices))| {
        let mut ids = Strips::<T, 1>::new();
        for (strip, (values, choices)) in
            values.chunks_mut(STRIP).zip(choices.chunks_mut(STRIP)).enumerate()
        {
            let [x, y, z] = points.part(job * step + strip * STRIP, STRIP).columns;
            let ids = &mut ids.0[0][..values.len()];
            values.fill(T::from(f32::NAN));
            ids.fill(T::from_id(u32::MAX));
            for (id, context) in contexts.clone().enumerate() {
                let inputs = [x, y, z, Column::Value(T::from_id(id as u32))];
                K::run_here(context, &inputs, [&mut *values, &mut *ids]);
            }
            choices.iter_mut().zip(ids).for_each(|(choice, id)| *choice = id.to_id());
        }
    });
}
