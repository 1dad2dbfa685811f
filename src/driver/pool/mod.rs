//! Where threads come from. The only file that knows rayon.
//!
//! A rayon scope waits for spawns that have not started, and on a rayon worker it waits by running
//! that pool's other jobs. Either would tie a call to the program's own work. So by default calls
//! use a pool of the crate's own, spawn only onto workers that are idle, and are not shared at all
//! when they come from a rayon worker.

use std::num::NonZero;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};

use super::Threads;

/// How long the caller watches for the last jobs to end before it goes to sleep.
const SPINS: usize = 4000;

/// The most threads that a call from this thread can have, itself included.
pub(super) fn size(threads: Threads) -> usize {
    match threads {
        Threads::Single => 1,
        Threads::CurrentPool => rayon::current_num_threads(),
        Threads::Auto if rayon::current_thread_index().is_some() => 1,
        Threads::Auto => OwnPool::get().map_or(1, |own| own.pool.current_num_threads() + 1),
    }
}

/// Calls `work` here, and on up to `helpers` other threads at the same time.
pub(super) fn run(threads: Threads, helpers: usize, work: &(dyn Fn() + Sync)) {
    let busy = AtomicUsize::new(0);
    if threads == Threads::CurrentPool {
        rayon::in_place_scope(|scope| share(scope, (0..helpers).map(|_| ()), &busy, work));
    } else if let Some(own) = OwnPool::get() {
        let reserved = std::iter::from_fn(|| own.reserve()).take(helpers);
        own.pool.in_place_scope(|scope| share(scope, reserved, &busy, work));
    } else {
        work();
    }
}

/// Spawns `work` once for each of `permits`, which is held until it ends. The caller works too, so
/// that work starts at once while the others wake.
fn share<'a>(
    scope: &rayon::Scope<'a>,
    permits: impl Iterator<Item = impl Send + 'a>,
    busy: &'a AtomicUsize,
    work: &'a (dyn Fn() + Sync),
) {
    for permit in permits {
        busy.fetch_add(1, Relaxed);
        scope.spawn(move |_| {
            work();
            drop(permit);
            busy.fetch_sub(1, Relaxed);
        });
    }
    work();
    // Leaving the scope early would mean sleeping, and waking takes longer than a job.
    for _ in (0..SPINS).take_while(|_| busy.load(Relaxed) > 0) {
        std::hint::spin_loop();
    }
}

struct OwnPool {
    pool: rayon::ThreadPool,
    /// The workers that no call has reserved.
    idle: AtomicUsize,
}

/// One worker, set aside for a call.
struct Reservation(&'static AtomicUsize);

impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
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
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(NonZero::new(threads.get() - 1)?.get())
            .thread_name(|number| format!("planetoid-{number}"))
            .build()
            .ok()?;
        Some(Self { idle: pool.current_num_threads().into(), pool })
    }

    fn reserve(&'static self) -> Option<Reservation> {
        self.idle.fetch_update(Relaxed, Relaxed, |idle| idle.checked_sub(1)).ok()?;
        Some(Reservation(&self.idle))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_call_does_not_wait_for_workers_that_another_has() {
        let all = size(Threads::Auto);
        let (started, released) = (Barrier::new(all + 1), Barrier::new(all + 1));
        std::thread::scope(|scope| {
            scope.spawn(|| run(Threads::Auto, all - 1, &|| _ = (started.wait(), released.wait())));
            started.wait();
            let calls = AtomicUsize::new(0);
            run(Threads::Auto, all, &|| _ = calls.fetch_add(1, Relaxed));
            released.wait();
            assert_eq!(calls.into_inner(), 1);
        });
        assert!(OwnPool::get().is_none_or(|own| own.idle.load(Relaxed) == all - 1));
    }
}
