//! One thread of the crate's own pool, which stays awake between the calls of a tick.
//!
//! Each worker is a rayon pool of one thread. A job then goes to the very thread that was chosen for
//! it, and wakes no other.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::time::{Duration, Instant};

/// How many nanoseconds a worker watches for another job before it sleeps.
pub(super) const STAYS_AWAKE: u64 = 300_000;

/// How long a caller watches for the worker to finish before it sleeps. Waking again takes longer
/// than most jobs do.
const CALLER_STAYS_AWAKE: u64 = 100_000;

/// While a call goes on for long after a worker's share of it, the worker naps for this long at a time.
const NAP: Duration = Duration::from_micros(100);

/// The nanoseconds since the first call of this.
pub(super) fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// A worker's state. In all but the first, [`Worker::stay_awake`] is running or about to. It returns
/// only by changing `IDLE` to `ASLEEP`, so a reserved worker always runs its job from there.
const ASLEEP: u8 = 0;
const WAKING: u8 = 1;
const IDLE: u8 = 2;
const RESERVED: u8 = 3;

/// It is aligned so that workers share no cache line.
#[repr(align(128))]
pub(super) struct Worker {
    thread: rayon::ThreadPool,
    state: AtomicU8,
    /// How many jobs it has finished.
    finished: AtomicU64,
}

impl Worker {
    /// `None` if its thread cannot start.
    pub fn start(number: usize) -> Option<Self> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(1);
        Some(Self {
            thread: builder.thread_name(move |_| format!("planetoid-{number}")).build().ok()?,
            state: ASLEEP.into(),
            finished: 0.into(),
        })
    }

    /// Whether it is idle and would start a job at once.
    pub fn is_awake(&self) -> bool {
        self.state.load(Relaxed) == IDLE
    }

    pub fn is_reserved(&self) -> bool {
        self.state.load(Relaxed) == RESERVED
    }

    /// Wakes it if it is asleep, and does not wait for that.
    pub fn wake(&'static self) {
        if let Some(mut reservation) = self.reserve_if(|state| state == ASLEEP) {
            reservation.state_after = WAKING;
        }
    }

    /// Sets it aside for a call, unless another has it.
    pub fn reserve(&'static self) -> Option<Reservation> {
        self.reserve_if(|state| state != RESERVED)
    }

    fn reserve_if(&'static self, is_wanted: impl Fn(u8) -> bool) -> Option<Reservation> {
        // This is `try_update`, which the compiler for the cross-platform tests lacks.
        let mut state = self.state.load(Relaxed);
        loop {
            if !is_wanted(state) {
                return None;
            }
            match self.state.compare_exchange_weak(state, RESERVED, Acquire, Relaxed) {
                Ok(_) => break,
                Err(changed) => state = changed,
            }
        }
        if state == ASLEEP {
            self.thread.spawn(|| self.stay_awake());
        }
        Some(Reservation { worker: self, state_after: IDLE })
    }

    /// Runs jobs as they come, until none has come for [`STAYS_AWAKE`].
    fn stay_awake(&self) {
        let mut last_job = now();
        let mut last_reserved = last_job;
        loop {
            if rayon::yield_now() == Some(rayon::Yield::Executed) {
                self.finished.fetch_add(1, Release);
                last_job = now();
                last_reserved = last_job;
                continue;
            }
            let change = |from, to| self.state.compare_exchange(from, to, Release, Relaxed).is_ok();
            match self.state.load(Acquire) {
                WAKING => _ = change(WAKING, IDLE),
                IDLE if now() - last_reserved > STAYS_AWAKE && change(IDLE, ASLEEP) => return,
                RESERVED => {
                    last_reserved = now();
                    if last_reserved - last_job > 4 * STAYS_AWAKE {
                        std::thread::sleep(NAP);
                    }
                }
                _ => {}
            }
            // Any other thread that wants this core gets it.
            std::thread::yield_now();
        }
    }
}

/// A worker that no other call can use until this is dropped.
pub(super) struct Reservation {
    worker: &'static Worker,
    state_after: u8,
}

impl Reservation {
    /// Runs `there` on the worker and `here` on this thread, and waits for both.
    pub fn join(self, there: &(dyn Fn() + Sync), here: impl FnOnce()) {
        let worker = self.worker;
        let finished_before = worker.finished.load(Acquire);
        worker.thread.in_place_scope(|scope| {
            scope.spawn(|_| there());
            here();
            let ended_here = now();
            while worker.finished.load(Acquire) == finished_before
                && now() - ended_here < CALLER_STAYS_AWAKE
            {
                std::hint::spin_loop();
            }
        });
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.worker.state.store(self.state_after, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker() -> &'static Worker {
        Box::leak(Box::new(Worker::start(0).unwrap()))
    }

    /// If the worker never gets there, the test never ends.
    fn wait_for(worker: &Worker, state: u8) {
        while worker.state.load(Relaxed) != state {
            std::thread::yield_now();
        }
    }

    #[test]
    fn a_worker_goes_back_to_sleep_and_can_be_used_again() {
        let (worker, jobs) = (worker(), AtomicU64::new(0));
        for _ in 0..3 {
            worker.wake();
            wait_for(worker, ASLEEP);
            let reservation = worker.reserve().unwrap();
            assert!(worker.reserve().is_none());
            reservation.join(&|| _ = jobs.fetch_add(1, Relaxed), || ());
            wait_for(worker, ASLEEP);
        }
        assert_eq!((jobs.into_inner(), worker.finished.load(Relaxed)), (3, 3));
    }

    #[test]
    fn a_job_that_panics_frees_its_worker() {
        let worker = worker();
        let call = || worker.reserve().unwrap().join(&|| panic!("on purpose"), || ());
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(call)).is_err());
        assert!(worker.reserve().is_some());
    }
}
