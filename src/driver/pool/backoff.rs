//! Stops sharing calls for a while when that has made them slower.
//!
//! A call waits for every worker that it has given a job. When the program keeps all cores busy, a
//! worker may not run for a whole time slice of the scheduler, which is longer than most calls.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

/// The most that earlier gains can make up for. All times here are in nanoseconds.
const MOST_CREDIT: i64 = 1_000_000;
/// A pause lasts this many times the loss that caused it, so that calls lose only a few per cent
/// however busy the cores are.
const PAUSE_PER_LOSS: u64 = 32;
const LONGEST_PAUSE: u64 = 250_000_000;
/// A call this long can afford to wait out a time slice, so it is shared even in a pause.
const LONG_CALL: usize = 50_000_000;

pub(super) struct Backoff {
    /// The time that workers have lately saved their callers, less what they have made them wait.
    credit: AtomicI64,
    paused_until: AtomicU64,
}

impl Backoff {
    pub fn new() -> Self {
        Self { credit: MOST_CREDIT.into(), paused_until: 0.into() }
    }

    /// Whether a call of `nanos` may be shared at the time `now`.
    pub fn allows(&self, nanos: usize, now: u64) -> bool {
        now >= self.paused_until.load(Relaxed) || nanos >= LONG_CALL
    }

    /// Records what sharing saved one call, which is negative for a loss. Of two calls that end at
    /// once, one may go unrecorded.
    pub fn record(&self, saved: i64, now: u64) {
        let credit = (self.credit.load(Relaxed) + saved).min(MOST_CREDIT);
        self.credit.store(credit.max(0), Relaxed);
        if credit < 0 {
            let pause = credit.unsigned_abs().saturating_mul(PAUSE_PER_LOSS).min(LONGEST_PAUSE);
            self.paused_until.fetch_max(now + pause, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_follows_a_loss_beyond_the_credit() {
        let backoff = Backoff::new();
        backoff.record(9 * MOST_CREDIT, 0);
        backoff.record(-MOST_CREDIT, 0);
        assert!(backoff.allows(0, 0));
        backoff.record(-1000, 5);
        let end = 5 + 1000 * PAUSE_PER_LOSS;
        assert!(!backoff.allows(0, end - 1) && backoff.allows(0, end));
        assert!(backoff.allows(LONG_CALL, 5));
        backoff.record(-1_000_000_000_000, 0);
        assert!(backoff.allows(0, LONGEST_PAUSE));
    }
}
