//! The points along one side of a matrix, as given and as prepared for a kernel.

use super::PairKernel;
use crate::Real;
use crate::buffers::{Points, UpAxes};
use crate::driver::Context;
use crate::driver::rows::Run;
use crate::driver::strips::{Strips, strips};
use crate::math::Vec3;
use crate::simd::{Element, Lanes};

/// The points of a matrix's rows, or of its columns, as the caller gave them.
#[derive(Clone, Copy)]
pub(crate) enum Side<'a, T> {
    Points(Points<'a, T>),
    UpAxes(UpAxes<'a, T>),
}

impl<T: Real> Side<'_, T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Points(points) => points.len,
            Self::UpAxes(axes) => axes.len(),
        }
    }

    /// At most `len` points from `start` on.
    pub fn part(&self, start: usize, len: usize) -> Self {
        match self {
            Self::Points(points) => Self::Points(points.part(start, len)),
            Self::UpAxes(axes) => Self::UpAxes(axes.part(start, len)),
        }
    }
}

/// Scratch space for up to `N` points that a [`PairKernel`] has prepared, as x, y and z columns.
#[repr(align(64))]
pub(super) struct Prepared<T, const N: usize>(pub [[T; N]; 3]);

impl<T: Element, const N: usize> Prepared<T, N> {
    pub fn new() -> Self {
        Self([[T::default(); N]; 3])
    }

    pub fn fill<K: PairKernel>(&mut self, context: &Context<T>, side: Side<'_, T>) {
        let mut columns = self.0.each_mut().map(|column| &mut column[..side.len()]);
        match side {
            Side::Points(points) => K::run_here(context, &points.columns, columns),
            Side::UpAxes(axes) => {
                let mut gathered = Strips::new();
                for rows in strips(axes.len()) {
                    for (at, axis) in axes.part(rows.start, rows.len()).iter().enumerate() {
                        gathered.set(at, axis);
                    }
                    let outputs = columns.each_mut().map(|column| &mut column[rows.clone()]);
                    K::run_here(context, &gathered.columns(), outputs);
                }
            }
        }
    }
}

impl<T: Real, const N: usize> Prepared<T, N> {
    #[inline(always)]
    pub fn columns(&self) -> [&[T]; 3] {
        [&self.0[0], &self.0[1], &self.0[2]]
    }

    #[inline(always)]
    pub fn load<L: Lanes<Scalar = T>>(&self, token: L::Token, at: usize) -> Vec3<L> {
        Vec3::load(token, self.columns(), at)
    }

    #[inline(always)]
    pub fn splat<L: Lanes<Scalar = T>>(&self, token: L::Token, at: usize) -> Vec3<L> {
        Vec3::splat(token, [self.0[0][at], self.0[1][at], self.0[2][at]])
    }
}
