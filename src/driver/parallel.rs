//! When to use more than one thread, and how work is shared between them.

use std::sync::{Mutex, OnceLock};

use super::{interrupt, pool};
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
    /// Batches also use whichever threads are idle in a pool of this crate's own, so a call never
    /// waits for the program's other work. The pool starts on first need, and a call has up to as
    /// many threads as there are cores, or as `RAYON_NUM_THREADS` says.
    ///
    /// Those threads stay awake between the calls of a tick, and sleep within half a millisecond of
    /// the last. When they hold calls up, as they do if the program keeps every core busy, all but
    /// very long calls stay on the caller's thread for a while.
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
    /// Roughly the time that the call takes on one thread.
    nanos: usize,
}

impl Workers {
    pub const ONE: Self = Self { count: 1, source: Threads::Single, nanos: 0 };

    /// Those of them that should share one pass of the call, which takes about `nanos` on one thread.
    pub fn for_pass(self, nanos: usize) -> Self {
        Self { nanos, ..self.at_most(nanos / NANOS_PER_WORKER) }
    }

    pub fn at_most(self, count: usize) -> Self {
        Self { count: self.count.min(count).max(1), ..self }
    }
}

/// Handing work to a thread that is awake takes a microsecond or two, and its rows may be in another
/// core's cache. So it must be offered well more than that.
const NANOS_PER_WORKER: usize = 8_000;

/// Enough jobs that a late or slow worker does not hold up the end, but none so short that taking
/// it costs much beside doing it.
const MOST_JOBS_PER_WORKER: usize = 16;
const NANOS_PER_JOB: usize = 3_000;

/// How many threads should share work that takes about `nanos` on one.
#[inline]
pub(crate) fn workers(threads: Threads, nanos: usize) -> Workers {
    let wanted = nanos / NANOS_PER_WORKER;
    let count = if wanted < 2 { 1 } else { pool::available(threads, wanted, nanos) };
    Workers { count, source: threads, nanos }
}

/// The length of each job when `workers` share `len` items: a multiple of `step`.
pub(crate) fn job_len(len: usize, workers: Workers, step: usize) -> usize {
    let each = (workers.nanos / NANOS_PER_JOB / workers.count).clamp(1, MOST_JOBS_PER_WORKER);
    let jobs = if workers.count == 1 { 1 } else { workers.count * each };
    len.div_ceil(jobs).max(1).next_multiple_of(step)
}

/// A work queue, from which threads take one job at a time. It is aligned so that two queues share
/// no cache line.
#[repr(align(128))]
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
    fn take_last(&self) -> Option<I::Item> {
        self.0.lock().expect("no worker panicked").next_back()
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
/// Each thread has an equal run of the jobs as its own, so from call to call it gets the rows that are
/// already in its cache. When it has done those, it steals from the ends of the others' runs.
pub(crate) fn for_each_with<S: Send, J: Send>(
    workers: Workers,
    states: &mut [S],
    jobs: impl Iterator<Item = J>,
    work: impl Fn(&mut S, J) + Sync,
) {
    // Dealing out the jobs needs a list of them. With no memory for it, one thread does all.
    let mut list = Vec::new();
    if workers.count == 1 || reserve(&mut list, jobs.size_hint().0).is_err() {
        return jobs.for_each(|job| work(&mut states[0], job));
    }
    list.extend(jobs.map(Some));
    let count = workers.count.min(list.len()).max(1);
    let mut rest = &mut list[..];
    let mut runs = Vec::with_capacity(count);
    for (number, state) in states[..count].iter_mut().enumerate() {
        let run = rest.split_off_mut(..rest.len().div_ceil(count - number)).unwrap_or_default();
        runs.push((Mutex::new(state), Queue::new(run.iter_mut().filter_map(Option::take))));
    }
    spread(workers.at_most(count), &|number| {
        let (state, own) = &runs[number];
        let state = &mut **state.lock().expect("each thread has its own state");
        while let Some(job) = own.take() {
            work(state, job);
        }
        for (_, other) in runs[number + 1..].iter().chain(&runs[..number]) {
            while let Some(job) = other.take_last() {
                work(state, job);
            }
        }
    });
}

/// [`for_each_with`] that starts no more jobs once one has failed, or the caller is interrupted.
pub(crate) fn try_for_each_with<S: Send, J: Send>(
    workers: Workers,
    states: &mut [S],
    jobs: impl Iterator<Item = J>,
    work: impl Fn(&mut S, J) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let failure = OnceLock::new();
    for_each_with(workers, states, jobs, |state, job| {
        if failure.get().is_none()
            && let Err(error) = interrupt::check().and_then(|()| work(state, job))
        {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Calls `work` on this thread and, at the same time, on each other worker that is free. There may
/// be none, so `work` must be able to finish alone, as it can if it empties a [`Queue`].
///
/// `work` gets its thread's number, which is below `workers.count`, and is 0 for this one.
pub(crate) fn spread(workers: Workers, work: &(dyn Fn(usize) + Sync)) {
    let Workers { count, source, nanos } = workers;
    if count == 1 { work(0) } else { pool::run(source, count, nanos, work) }
}

/// These choices change no result, so only tests from the inside can check them.
#[cfg(all(test, feature = "threads"))]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn team(count: usize) -> Workers {
        Workers { count, source: Threads::CurrentPool, nanos: usize::MAX }
    }

    fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn workers_grow_with_the_work_up_to_the_pool() {
        let shares = [0, 1, 2, 3, 1000].map(|shares| shares * 120_000);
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
        assert_eq!(in_pool(4, || context.workers(240_000, 6).count), 3);
    }

    #[test]
    fn jobs_are_many_and_of_whole_steps() {
        assert_eq!(job_len(1000, Workers::ONE, 32), 1024);
        assert_eq!(job_len(64 * MOST_JOBS_PER_WORKER * 1000, team(64), 32), 1024);
        assert_eq!(job_len(0, team(2), 32), 32);
        assert_eq!(job_len(1000, Workers { nanos: 10 * NANOS_PER_JOB, ..team(2) }, 1), 100);
    }

    #[test]
    fn each_thread_starts_on_its_own_run_of_jobs() {
        let (barrier, mut taken) = (Barrier::new(3), vec![Vec::new(); 3]);
        in_pool(3, || {
            for_each_with(team(3), &mut taken, 0..9, |taken, job| {
                taken.push(job);
                barrier.wait();
            });
        });
        assert_eq!(taken, [[0, 1, 2], [3, 4, 5], [6, 7, 8]]);
    }

    #[test]
    fn all_workers_run_at_once() {
        let (barrier, leaders) = (Barrier::new(3), Mutex::new(0));
        in_pool(3, || {
            spread(team(3), &|_| {
                *leaders.lock().unwrap() += usize::from(barrier.wait().is_leader())
            })
        });
        assert_eq!(leaders.into_inner().unwrap(), 1);
    }
}
