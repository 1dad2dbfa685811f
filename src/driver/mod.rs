//! The loops that run kernels. They check lengths, handle the tail of a batch, share work between
//! threads and dispatch to a back end.

pub(crate) mod batch;
pub(crate) mod flagged;
pub(crate) mod interrupt;
mod kernel;
pub(crate) mod matrix;
pub(crate) mod parallel;
mod pipeline;
#[cfg(feature = "threads")]
mod pool;
pub(crate) mod reduce;
pub(crate) mod rows;
pub(crate) mod single;
pub(crate) mod strips;
mod sweep;
pub(crate) mod transforms;
mod value;

pub(crate) use kernel::{Kernel, Pack, Unpack, kernel, operation, starts};
pub use parallel::Threads;
pub(crate) use parallel::Workers;
pub(crate) use pipeline::{Later, later};

use crate::Backend;
use crate::math::Sphere;

/// Without the `threads` feature, all work runs on the caller's thread.
#[cfg(not(feature = "threads"))]
mod pool {
    pub fn available(_: super::Threads, _: usize, _: usize) -> usize {
        1
    }

    pub fn run(_: super::Threads, _: usize, _: usize, work: &(dyn Fn(usize) + Sync)) {
        work(0);
    }
}

/// What every kernel call needs: the planet's geometry, and the back end and threads to run on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Context<T> {
    pub sphere: Sphere<T>,
    pub backend: Backend,
    pub threads: Threads,
}

impl<T> Context<T> {
    /// Estimates the nanoseconds that `rows` take on one thread, if each SIMD vector of rows takes
    /// `cost`.
    #[inline]
    fn nanos(&self, rows: usize, cost: usize) -> usize {
        rows.saturating_mul(cost) >> self.backend.lanes::<T>().ilog2()
    }

    /// How many threads to share `rows` between.
    #[inline]
    pub fn workers(&self, rows: usize, cost: usize) -> Workers {
        parallel::workers(self.threads, self.nanos(rows, cost))
    }
}
