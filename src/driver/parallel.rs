//! When to use more than one thread, and how work is shared between them.

use std::sync::{Mutex, OnceLock};
use std::thread;

use super::pool;
use crate::Error;
use crate::buffers::reserve;

/// Whether a planet's calls may use more than one thread. Without the `threads` feature, every
/// choice is the same as `Single`.
///
/// Results are the same either way, unless a thread has flush-to-zero on. Workers keep the
/// floating-point mode that they started with, so subnormal results then depend on the thread.
///
/// ```
/// use planetoid::{Planet, Threads};
///
/// let planet = Planet::new(1.0_f32)?.with_threads(Threads::Single);
/// assert_eq!(planet.threads(), Threads::Single);
/// # Ok::<(), planetoid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Threads {
    /// Large batches also use whichever threads are idle in a pool of this crate's own, so a call
    /// never waits for the program's other work. The pool starts on first need, and a call has as
    /// many threads as there are cores, or as `RAYON_NUM_THREADS` says.
    ///
    /// A call stays on the caller's thread if it is small, if that thread is a rayon worker, where
    /// threads cannot start, in a child forked from a process that had the pool, and on wasm.
    ///
    /// The pool's threads never end, which keeps a dynamic library from unloading. A plugin that is
    /// hot reloaded should use `Single`.
    #[default]
    Auto,
    /// Everything runs on the caller's thread.
    Single,
    /// Large batches use the current rayon pool: the caller's own, or else the global one. Such a
    /// call can wait for that pool's other jobs, and run them on its own stack, so it must hold no
    /// lock or borrow that they need.
    CurrentPool,
}

/// The threads that share the jobs of one call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workers {
    /// How many at most, the caller included.
    pub count: usize,
    source: Threads,
}

impl Workers {
    pub const ONE: Self = Self { count: 1, source: Threads::Single };

    pub fn at_most(self, count: usize) -> Self {
        Self { count: self.count.min(count).max(1), ..self }
    }
}

/// A sleeping thread takes tens of microseconds to wake, so it must be offered well more than that.
const NANOS_PER_WORKER: usize = 120_000;

/// Enough jobs that a late or slow worker does not hold up the end.
const JOBS_PER_WORKER: usize = 16;

/// How many threads should share work that takes about `nanos` on one.
#[inline]
pub(crate) fn workers(threads: Threads, nanos: usize) -> Workers {
    let worthwhile = nanos / NANOS_PER_WORKER;
    let count = if worthwhile < 2 { 1 } else { worthwhile.min(pool::size(threads)) };
    Workers { count, source: threads }
}

/// The length of each job when `workers` share `len` items: a multiple of `step`.
pub(crate) fn job_len(len: usize, workers: Workers, step: usize) -> usize {
    let jobs = if workers.count == 1 { 1 } else { workers.count * JOBS_PER_WORKER };
    len.div_ceil(jobs).max(1).next_multiple_of(step)
}

/// A work queue, from which threads take one job at a time.
pub(crate) struct Queue<I>(Mutex<I>);

impl<I: Iterator> Queue<I> {
    pub fn new(jobs: I) -> Self {
        Self(Mutex::new(jobs))
    }

    pub fn take(&self) -> Option<I::Item> {
        self.0.lock().expect("no worker panicked").next()
    }
}

impl<I: DoubleEndedIterator> Queue<I> {
    fn take_from_end(&self, back: bool) -> Option<I::Item> {
        let mut jobs = self.0.lock().expect("no worker panicked");
        if back { jobs.next_back() } else { jobs.next() }
    }
}

/// Does every job, on up to `workers` threads.
pub(crate) fn for_each<J: Send>(
    workers: Workers,
    jobs: impl Iterator<Item = J>,
    work: impl Fn(J) + Sync,
) {
    for_each_with(workers, &mut vec![(); workers.count], jobs, |(), job| work(job));
}

/// [`for_each`] where each thread keeps one of `states` for all its jobs.
///
/// The caller takes jobs from the front and the other threads from the back. So over several passes
/// on the same data, each tends to get the rows that are already in its own cache.
pub(crate) fn for_each_with<S: Send, J: Send>(
    workers: Workers,
    states: &mut [S],
    jobs: impl Iterator<Item = J>,
    work: impl Fn(&mut S, J) + Sync,
) {
    // Taking jobs from both ends needs a list of them. With no memory for it, one thread does all.
    let mut list = Vec::new();
    if workers.count == 1 || reserve(&mut list, jobs.size_hint().0).is_err() {
        return jobs.for_each(|job| work(&mut states[0], job));
    }
    list.extend(jobs);
    let states = Queue::new(states[..workers.count].iter_mut());
    let queue = Queue::new(list.into_iter());
    let caller = thread::current().id();
    spread(workers, &|| {
        let from_back = thread::current().id() != caller;
        let state = states.take_from_end(from_back).expect("a state for each worker");
        while let Some(job) = queue.take_from_end(from_back) {
            work(state, job);
        }
    });
}

/// [`for_each_with`] that starts no more jobs once one has failed.
pub(crate) fn try_for_each_with<S: Send, J: Send>(
    workers: Workers,
    states: &mut [S],
    jobs: impl Iterator<Item = J>,
    work: impl Fn(&mut S, J) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let failure = OnceLock::new();
    for_each_with(workers, states, jobs, |state, job| {
        if failure.get().is_none()
            && let Err(error) = work(state, job)
        {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Calls `work` on this thread and, at the same time, on each other worker that is free. There may
/// be none, so `work` must be able to finish alone, as it can if it empties a [`Queue`].
pub(crate) fn spread(workers: Workers, work: &(dyn Fn() + Sync)) {
    if workers.count == 1 { work() } else { pool::run(workers.source, workers.count - 1, work) }
}

/// These choices change no result, so only tests from the inside can check them.
#[cfg(all(test, feature = "threads"))]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn team(count: usize) -> Workers {
        Workers { count, source: Threads::CurrentPool }
    }

    fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn workers_grow_with_the_work_up_to_the_pool() {
        let shares = [0, 1, 2, 3, 1000].map(|shares| shares * NANOS_PER_WORKER);
        assert_eq!(
            in_pool(4, || shares.map(|nanos| workers(Threads::CurrentPool, nanos).count)),
            [1, 1, 2, 3, 4]
        );
        assert_eq!(in_pool(4, || workers(Threads::Single, usize::MAX).count), 1);
        assert_eq!(in_pool(4, || workers(Threads::Auto, usize::MAX).count), 1);
    }

    #[test]
    fn work_is_reckoned_in_vectors() {
        let planet =
            crate::Planet::new(1.0_f32).unwrap().with_backend(crate::Backend::Portable).unwrap();
        let context = planet.with_threads(Threads::CurrentPool).context;
        assert_eq!(in_pool(4, || context.workers(2 * NANOS_PER_WORKER, 6).count), 3);
    }

    #[test]
    fn jobs_are_many_and_of_whole_steps() {
        assert_eq!(job_len(1000, Workers::ONE, 32), 1024);
        assert_eq!(job_len(64 * JOBS_PER_WORKER * 1000, team(64), 32), 1024);
        assert_eq!(job_len(0, team(2), 32), 32);
    }

    #[test]
    fn all_workers_run_at_once() {
        let (barrier, leaders) = (Barrier::new(3), Mutex::new(0));
        in_pool(3, || {
            spread(team(3), &|| *leaders.lock().unwrap() += usize::from(barrier.wait().is_leader()))
        });
        assert_eq!(leaders.into_inner().unwrap(), 1);
    }
}
