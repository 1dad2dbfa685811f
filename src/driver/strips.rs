//! For work that is more than one kernel: intermediate columns that stay in the nearest cache.

use std::ops::Range;

use super::rows::Run;
use super::{Context, Kernel};
use crate::Real;
use crate::buffers::Column;
use crate::simd::{Element, Lanes};

/// The rows whose intermediate results are kept on the stack at once.
pub(crate) const STRIP: usize = 256;

/// `N` columns of a strip each.
#[repr(align(64))]
pub(crate) struct Strips<T, const N: usize>(pub [[T; STRIP]; N]);

impl<T: Real, const N: usize> Strips<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([[T::default(); STRIP]; N])
    }

    #[inline(always)]
    pub fn columns(&self) -> [Column<'_, T>; N] {
        std::array::from_fn(|column| Column::Slice(&self.0[column]))
    }

    #[inline(always)]
    pub fn set(&mut self, at: usize, row: [T; N]) {
        for (column, value) in self.0.iter_mut().zip(row) {
            column[at] = value;
        }
    }

    /// A vector of each column, from row `at` on.
    #[inline(always)]
    pub fn load<L: Lanes<Scalar = T>>(&self, token: L::Token, at: usize) -> [L; N] {
        let mut lanes = [L::splat(token, T::default()); N];
        for (lanes, column) in lanes.iter_mut().zip(&self.0) {
            *lanes = L::load(token, &column[at..]);
        }
        lanes
    }

    /// The inverse of [`Self::load`].
    #[inline(always)]
    pub fn store<L: Lanes<Scalar = T>>(&mut self, lanes: [L; N], at: usize) {
        for (lanes, column) in lanes.iter().zip(&mut self.0) {
            lanes.store(&mut column[at..]);
        }
    }

    /// Puts `K`'s results for the first rows of `inputs` in `rows`.
    #[inline(always)]
    pub fn fill<K: Kernel<I, N>, const I: usize>(
        &mut self,
        context: &Context<T>,
        inputs: &[Column<'_, T>; I],
        rows: Range<usize>,
    ) where
        T: Element,
    {
        let outputs = self.0.each_mut().map(|column| &mut column[rows.clone()]);
        K::run_here(context, inputs, outputs);
    }
}

/// `0..len`, a strip at a time.
pub(crate) fn strips(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(STRIP).map(move |start| start..len.min(start + STRIP))
}

/// The rows of `columns` from `start` on, then `constants` as columns too: `N` in all.
#[inline(always)]
pub(crate) fn with_constants<'a, T: Real, const N: usize>(
    columns: &[Column<'a, T>],
    start: usize,
    constants: &[T],
) -> [Column<'a, T>; N] {
    debug_assert_eq!(columns.len() + constants.len(), N);
    std::array::from_fn(|at| match columns.get(at) {
        Some(column) => column.skip(start),
        None => Column::Value(constants[at - columns.len()]),
    })
}
