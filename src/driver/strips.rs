//! Strip mining, for work that chains several kernels. Rows are processed a short strip at a time,
//! so that the intermediate columns stay in the L1 cache.

use std::ops::Range;

use super::rows::Run;
use super::{Context, Kernel};
use crate::Real;
use crate::buffers::Column;
use crate::simd::{Element, Lanes};

/// The number of rows in a strip. Their intermediate results are kept on the stack.
pub(crate) const STRIP: usize = 256;

/// Scratch space for `N` columns, each one strip long.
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

    /// Loads one SIMD vector from each column, starting at row `at`.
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

    /// Runs `K` on the first `rows.len()` rows of `inputs`, and writes the results to `rows` of
    /// this strip.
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

/// Splits `0..len` into ranges of at most [`STRIP`] rows.
pub(crate) fn strips(len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(STRIP).map(move |start| start..len.min(start + STRIP))
}

/// Builds a kernel's `N` inputs: the rows of `columns` from `start` on, followed by each of
/// `constants` as a broadcast column.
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
