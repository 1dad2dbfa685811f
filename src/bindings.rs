//! What the Python package needs and a Rust program does not. It may change in any release.

pub use crate::driver::interrupt::interruptible;
use crate::driver::parallel;
use crate::{Columns, Error, Input, NeighborIndex, Neighbors, Real, Search, Threads};

/// Does every job, on as many `threads` as pay for work that takes about `nanos` on one.
pub fn share<J: Send>(
    threads: Threads,
    nanos: usize,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) + Sync,
) {
    parallel::for_each(parallel::workers(threads, nanos), jobs, work);
}

/// As [`NeighborIndex::find`], or `find_among` with no `points`, but it keeps no lists and so has no
/// limit. It calls `visit` once with each asker's row, neighbours and distances, in any order and on
/// any thread. `memory` is left empty.
pub fn for_each_list<T: Real>(
    index: &NeighborIndex<T>,
    points: Option<Columns<'_, T, 3>>,
    search: Search<'_, T>,
    memory: &mut Neighbors<T>,
    visit: impl Fn(usize, &[u32], &[T]) + Sync,
) -> Result<(), Error> {
    let points = points.as_ref().map(Input::<[T; 3]>::source);
    crate::neighbors::for_each_list(&index.index, points, &search, memory, &visit)
}
