//! The loops that kernels run in: lengths, blocks, tails, threads and the choice of back end.

pub(crate) mod batch;
pub(crate) mod flagged;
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

#[cfg(not(feature = "threads"))]
mod pool {
    pub fn size(_: super::Threads) -> usize {
        1
    }

    pub fn run(_: super::Threads, _: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// A planet's numbers, and where to run work on them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Context<T> {
    pub sphere: Sphere<T>,
    pub backend: Backend,
    pub threads: Threads,
}

impl<T> Context<T> {
    /// Roughly how many nanoseconds `rows` take on one thread, at `cost` for each vector of them.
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
