//! When to use more than one thread, and how. The only file that knows rayon.

use std::sync::Mutex;

/// Whether a planet's calls may use more than one thread. Results are the same either way.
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
    /// Large batches use the current rayon pool. Small ones stay on the caller's thread and start
    /// no pool. Without the `threads` feature, this is the same as `Single`.
    #[default]
    Auto,
    /// Everything runs on the caller's thread.
    Single,
}

/// A sleeping thread takes tens of microseconds to wake, so it must be offered well more than that.
const NANOS_PER_WORKER: usize = 120_000;

/// Enough jobs that a late or slow worker does not hold up the end.
const JOBS_PER_WORKER: usize = 16;

/// How many threads should share work that takes about `nanos` on one.
#[inline]
pub(crate) fn workers(threads: Threads, nanos: usize) -> usize {
    let worthwhile = nanos / NANOS_PER_WORKER;
    if threads == Threads::Single || worthwhile < 2 { 1 } else { worthwhile.min(pool::size()) }
}

/// The length of each job when `workers` share `len` items: a multiple of `step`.
pub(crate) fn job_len(len: usize, workers: usize, step: usize) -> usize {
    let jobs = if workers == 1 { 1 } else { workers * JOBS_PER_WORKER };
    len.div_ceil(jobs).max(1).next_multiple_of(step)
}

/// Jobs that threads take one at a time.
pub(crate) struct Queue<I>(Mutex<I>);

impl<I: Iterator> Queue<I> {
    pub fn new(jobs: I) -> Self {
        Self(Mutex::new(jobs))
    }

    pub fn take(&self) -> Option<I::Item> {
        self.0.lock().expect("no worker panicked").next()
    }
}

/// Does every job, on up to `workers` threads.
pub(crate) fn for_each<J>(
    workers: usize,
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(J) + Sync,
) {
    let queue = Queue::new(jobs);
    spread(workers, &|| {
        while let Some(job) = queue.take() {
            work(job);
        }
    });
}

/// [`for_each`] with one worker for each of `states`, which it keeps for all its jobs.
pub(crate) fn for_each_with<S: Send, J>(
    states: &mut [S],
    jobs: impl Iterator<Item = J> + Send,
    work: impl Fn(&mut S, J) + Sync,
) {
    let (workers, states, queue) = (states.len(), Queue::new(states.iter_mut()), Queue::new(jobs));
    spread(workers, &|| {
        let state = states.take().expect("a state for each worker");
        while let Some(job) = queue.take() {
            work(state, job);
        }
    });
}

/// Calls `work` once for each worker, at the same time if threads are free. `work` empties a
/// [`Queue`], so one call is enough to finish it.
pub(crate) fn spread(workers: usize, work: &(dyn Fn() + Sync)) {
    if workers == 1 { work() } else { pool::run(workers, work) }
}

#[cfg(feature = "threads")]
mod pool {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    /// How long the caller watches for the last jobs to end before it goes to sleep.
    const SPINS: usize = 4000;

    pub fn size() -> usize {
        rayon::current_num_threads()
    }

    /// The caller is one of the workers, so work starts at once while the others wake.
    pub fn run(workers: usize, work: &(dyn Fn() + Sync)) {
        let busy = AtomicUsize::new(0);
        rayon::in_place_scope(|scope| {
            for _ in 1..workers {
                scope.spawn(|_| {
                    busy.fetch_add(1, Relaxed);
                    work();
                    busy.fetch_sub(1, Relaxed);
                });
            }
            work();
            // Leaving the scope early would mean sleeping, and waking takes longer than a job.
            for _ in (0..SPINS).take_while(|_| busy.load(Relaxed) > 0) {
                std::hint::spin_loop();
            }
        });
    }
}

#[cfg(not(feature = "threads"))]
mod pool {
    pub fn size() -> usize {
        1
    }

    pub fn run(_: usize, work: &(dyn Fn() + Sync)) {
        work();
    }
}

/// No result depends on these choices, so nothing else can see them.
#[cfg(all(test, feature = "threads"))]
mod tests {
    use std::sync::Barrier;

    use super::*;

    fn in_pool<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
    }

    #[test]
    fn workers_grow_with_the_work_up_to_the_pool() {
        let shares = [0, 1, 2, 3, 1000].map(|shares| shares * NANOS_PER_WORKER);
        assert_eq!(
            in_pool(4, || shares.map(|nanos| workers(Threads::Auto, nanos))),
            [1, 1, 2, 3, 4]
        );
        assert_eq!(in_pool(4, || workers(Threads::Single, usize::MAX)), 1);
    }

    #[test]
    fn work_is_reckoned_in_vectors() {
        let planet =
            crate::Planet::new(1.0_f32).unwrap().with_backend(crate::Backend::Portable).unwrap();
        assert_eq!(in_pool(4, || planet.context.workers(2 * NANOS_PER_WORKER, 6)), 3);
    }

    #[test]
    fn jobs_are_many_and_of_whole_steps() {
        assert_eq!(job_len(1000, 1, 32), 1024);
        assert_eq!(job_len(64 * JOBS_PER_WORKER * 1000, 64, 32), 1024);
        assert_eq!(job_len(0, 2, 32), 32);
    }

    #[test]
    fn all_workers_run_at_once() {
        let (barrier, leaders) = (Barrier::new(3), Mutex::new(0));
        in_pool(3, || {
            spread(3, &|| *leaders.lock().unwrap() += usize::from(barrier.wait().is_leader()))
        });
        assert_eq!(leaders.into_inner().unwrap(), 1);
    }
}
