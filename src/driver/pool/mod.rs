//! Where threads come from. The only module that knows rayon.
//!
//! A rayon scope waits for spawns that have not started, and on a rayon worker it waits by running
//! that pool's other jobs. Either would tie a call to the program's own work. So by default calls
//! use workers of the crate's own, take only those that are idle, and are not shared at all when
//! they come from a rayon worker.

mod backoff;
mod worker;

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::Threads;
use backoff::Backoff;
use worker::{STAYS_AWAKE, Worker, now};

/// A sleeping thread takes tens of microseconds to wake, so it must be offered well more than that.
const NANOS_PER_SLEEPING_THREAD: usize = 120_000;

/// How long the caller watches for the last jobs of a rayon pool before it goes to sleep.
const SPINS: usize = 4000;

/// What each thread of a call runs. It gets the thread's number, which is 0 for the caller.
pub(super) type Work<'a> = dyn Fn(usize) + Sync + 'a;

/// How many threads, the caller included, can now share a call that takes `nanos` on one. It is no
/// more than `wanted`.
pub(super) fn available(threads: Threads, wanted: usize, nanos: usize) -> usize {
    match threads {
        Threads::Single => 1,
        Threads::CurrentPool => match wanted.min(nanos / NANOS_PER_SLEEPING_THREAD) {
            0 | 1 => 1,
            worthwhile => worthwhile.min(rayon::current_num_threads()),
        },
        Threads::Auto if rayon::current_thread_index().is_some() => 1,
        Threads::Auto => OwnPool::get().map_or(1, |pool| pool.available(wanted, nanos)),
    }
}

/// Whether a call of `nanos` gains from waiting for a sleeping thread to be its thread `number`.
fn repays_waking(number: usize, nanos: usize) -> bool {
    number < nanos / NANOS_PER_SLEEPING_THREAD
}

/// Calls `work` here, and at the same time on other threads, up to `count` in all.
pub(super) fn run(threads: Threads, count: usize, nanos: usize, work: &Work<'_>) {
    if threads == Threads::CurrentPool {
        return run_in_current_pool(count, work);
    }
    match OwnPool::get() {
        Some(pool) => pool.run(count, nanos, work),
        None => work(0),
    }
}

/// Gives each of `numbers` to the next of `workers` that can take it, and then works as thread 0.
/// Workers are always tried in one order, so each tends to keep its number, and with it its rows.
fn run_from(
    mut workers: &'static [Worker],
    numbers: std::ops::Range<usize>,
    nanos: usize,
    work: &Work<'_>,
) {
    let number = numbers.start;
    while number < numbers.end
        && let Some(worker) = workers.split_off_first()
    {
        if (worker.is_awake() || repays_waking(number, nanos))
            && let Some(reservation) = worker.reserve()
        {
            let the_rest = || run_from(workers, number + 1..numbers.end, nanos, work);
            return reservation.join(&|| work(number), the_rest);
        }
    }
    work(0);
}

fn run_in_current_pool(count: usize, work: &Work<'_>) {
    let busy = &AtomicUsize::new(count - 1);
    rayon::in_place_scope(|scope| {
        for number in 1..count {
            scope.spawn(move |_| {
                work(number);
                busy.fetch_sub(1, Relaxed);
            });
        }
        work(0);
        // Leaving the scope early would mean sleeping, and waking takes longer than a job.
        for _ in (0..SPINS).take_while(|_| busy.load(Relaxed) > 0) {
            std::hint::spin_loop();
        }
    });
}

struct OwnPool {
    workers: Vec<Worker>,
    /// About when the last call that could have been shared ended.
    last_call: AtomicU64,
    backoff: Backoff,
}

impl OwnPool {
    /// The pool, which is started on first need. `None` while another thread is starting it, where
    /// it cannot start, and in a forked child, which has the pool's memory but not its threads.
    fn get() -> Option<&'static Self> {
        static OWNER: AtomicU32 = AtomicU32::new(0);
        static POOL: OnceLock<Option<OwnPool>> = OnceLock::new();
        if cfg!(target_family = "wasm") {
            return None;
        }
        let process = std::process::id();
        match OWNER.compare_exchange(0, process, Relaxed, Relaxed) {
            Ok(_) => POOL.get_or_init(Self::start).as_ref(),
            Err(owner) if owner == process => POOL.get()?.as_ref(),
            Err(_) => None,
        }
    }

    /// The caller counts as one of the threads, so the pool has one fewer.
    fn start() -> Option<Self> {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
        let threads: NonZero<usize> = asked.or(std::thread::available_parallelism().ok())?;
        Some(Self::new(threads.get() - 1))
    }

    fn new(workers: usize) -> Self {
        let workers = (0..workers).map_while(Worker::start).collect();
        Self { workers, last_call: AtomicU64::new(0), backoff: Backoff::new() }
    }

    /// A short call cannot wait for a worker to wake. But if it closely follows another, more are
    /// likely to come, so the workers that it could have used are woken for those.
    fn available(&'static self, wanted: usize, nanos: usize) -> usize {
        let now = now();
        if !self.backoff.allows(nanos, now) {
            return 1;
        }
        // On a slow processor a call takes several times its estimate.
        let expected_end = now + 4 * nanos.min(2 * NANOS_PER_SLEEPING_THREAD) as u64;
        let more_are_likely = now < self.last_call.swap(expected_end, Relaxed) + STAYS_AWAKE;
        let mut count = 1;
        for worker in self.workers.iter().filter(|worker| !worker.is_reserved()).take(wanted - 1) {
            if worker.is_awake() || repays_waking(count, nanos) {
                count += 1;
            } else if more_are_likely {
                worker.wake();
            }
        }
        count
    }

    /// Sharing saves about the time for which the caller had company, and loses the time that it
    /// then waits.
    fn run(&'static self, count: usize, nanos: usize, work: &Work<'_>) {
        if !self.backoff.allows(nanos, now()) {
            return work(0);
        }
        let (first_joined, caller_ended) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
        run_from(&self.workers, 1..count, nanos, &|number| {
            if number == 0 {
                work(0);
                caller_ended.store(now(), Relaxed);
            } else {
                first_joined.fetch_min(now(), Relaxed);
                work(number);
            }
        });
        let (first_joined, caller_ended) = (first_joined.into_inner(), caller_ended.into_inner());
        if first_joined != u64::MAX {
            let (in_company, end) = (caller_ended.saturating_sub(first_joined), now());
            self.backoff.record(in_company as i64 - (end - caller_ended) as i64, end);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, Mutex};
    use std::time::Duration;

    use super::*;

    fn three_workers() -> &'static [Worker] {
        (0..3).map(|number| Worker::start(number).unwrap()).collect::<Vec<_>>().leak()
    }

    /// The numbers of the threads that take part in a call, each with its name.
    fn threads_in(workers: &'static [Worker], count: usize, nanos: usize) -> Vec<(usize, String)> {
        let threads = Mutex::new(Vec::new());
        run_from(workers, 1..count, nanos, &|number| {
            let name = std::thread::current().name().unwrap_or_default().to_owned();
            threads.lock().unwrap().push((number, name));
        });
        let mut threads = threads.into_inner().unwrap();
        threads.sort();
        threads
    }

    #[test]
    fn a_call_does_not_wait_for_workers_that_another_has() {
        let workers = three_workers();
        let (started, released) = (Barrier::new(4), Barrier::new(4));
        std::thread::scope(|scope| {
            let hold = |_| _ = (started.wait(), released.wait());
            scope.spawn(move || run_from(workers, 1..3, usize::MAX, &hold));
            started.wait();
            let threads = threads_in(workers, 4, usize::MAX);
            released.wait();
            assert_eq!(threads[1..], [(1, "planetoid-2".to_owned())]);
        });
        assert_eq!(threads_in(workers, 4, usize::MAX).len(), 4);
    }

    #[test]
    fn a_late_worker_pauses_the_pool() {
        let pool: &OwnPool = Box::leak(Box::new(OwnPool::new(2)));
        let nanos = 3 * NANOS_PER_SLEEPING_THREAD;
        assert_eq!(pool.available(9, nanos), 3);
        let start = now();
        let late = |number| std::thread::sleep(Duration::from_millis(250 * number as u64));
        pool.run(3, nanos, &late);
        assert!(!pool.backoff.allows(nanos, start));
    }

    #[test]
    fn each_worker_keeps_its_number() {
        let workers = three_workers();
        for count in [4, 2, 3, 4] {
            let expected = (1..count).map(|number| (number, format!("planetoid-{}", number - 1)));
            assert_eq!(threads_in(workers, count, usize::MAX)[1..], expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_call_wakes_only_the_workers_that_it_repays() {
        for (shares, count) in [(0, 1), (1, 1), (2, 2), (3, 3), (9, 4)] {
            let nanos = shares * NANOS_PER_SLEEPING_THREAD;
            assert_eq!(threads_in(three_workers(), 4, nanos).len(), count);
        }
    }
}
