//! Long work runs without the GIL, on all cores, and stops for Ctrl-C.

use std::cell::Cell;
use std::ops::Range;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use planetoid::{Threads, bindings};
use pyo3::prelude::*;

/// Work on fewer values keeps the GIL: getting it back from a busy thread takes 5 ms.
const WORTH_DETACHING: usize = 512;

/// How long work runs between looks for a signal, each of which needs the GIL.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

/// The estimated nanoseconds of the jobs that threads share in one step.
const STEP_NANOS: usize = 25_000_000;

/// The values in one job: enough to repay setting it up, and few enough to share out evenly.
pub const JOB: usize = 1 << 14;

/// Does `work` on so many `values` in one step.
pub fn run<R: Send>(py: Python<'_>, values: usize, work: impl FnOnce() -> R + Send) -> R {
    if values < WORTH_DETACHING { work() } else { py.detach(work) }
}

/// Calls `step` on each of `steps`, which together deal with up to `values` values.
pub fn for_each<S>(
    py: Python<'_>,
    values: usize,
    mut steps: impl Iterator<Item = S> + Send,
    mut step: impl FnMut(S) -> PyResult<()> + Send,
) -> PyResult<()> {
    let mut spell = || {
        let start = Instant::now();
        for next in steps.by_ref() {
            step(next)?;
            if start.elapsed() > BETWEEN_SIGNALS {
                return Ok(false);
            }
        }
        PyResult::Ok(true)
    };
    while !run(py, values, &mut spell)? {
        py.check_signals()?;
    }
    Ok(())
}

/// As [`for_each`], in any order and on several threads. Each job comes with a rough estimate of its
/// nanoseconds.
pub fn share<J: Send>(
    py: Python<'_>,
    threads: Threads,
    values: usize,
    mut jobs: impl Iterator<Item = (usize, J)> + Send,
    work: impl Fn(J) -> PyResult<()> + Sync,
) -> PyResult<()> {
    let steps = std::iter::from_fn(|| {
        let (mut total, mut step) = (0, Vec::new());
        while total < STEP_NANOS
            && let Some((nanos, job)) = jobs.next()
        {
            total += nanos;
            step.push(job);
        }
        (!step.is_empty()).then_some((total, step))
    });
    for_each(py, values, steps, |(nanos, jobs)| {
        let failure = OnceLock::new();
        bindings::share(threads, nanos, jobs.into_iter(), |job| {
            if let Err(error) = work(job) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    })
}

/// As [`run`], for searches, counts and sums, which the crate stops when a signal raises.
pub fn interruptible<R: Send>(
    py: Python<'_>,
    values: usize,
    work: impl FnOnce() -> PyResult<R> + Send,
) -> PyResult<R> {
    thread_local! {
        static LAST_LOOK: Cell<Instant> = Cell::new(Instant::now());
        static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
    }

    fn should_stop() -> bool {
        if LAST_LOOK.get().elapsed() < BETWEEN_SIGNALS {
            return false;
        }
        // A daemon thread cannot attach once the interpreter is shutting down.
        let outcome = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
        LAST_LOOK.set(Instant::now());
        outcome.map_err(|error| RAISED.set(Some(error))).is_err()
    }

    LAST_LOOK.set(Instant::now());
    let outcome = run(py, values, || bindings::interruptible(should_stop, work));
    RAISED.take().map_or(outcome, Err)
}

/// `0..len` in consecutive ranges of at most `size`.
pub fn ranges(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..start + size.min(len - start))
}

/// Cuts `count` lists into runs that are each about a [`JOB`], and gives each with its total length.
pub fn runs_of_lists(
    count: usize,
    len_of: impl Fn(usize) -> usize,
) -> impl Iterator<Item = (Range<usize>, usize)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, mut total) = (end, 0);
        while end < count && total + (end - start) < JOB {
            total += len_of(end);
            end += 1;
        }
        (start < end).then_some((start..end, total))
    })
}

/// Takes the first `len` values off `unfilled`.
pub fn take_front<'a, V>(unfilled: &mut &'a mut [V], len: usize) -> &'a mut [V] {
    unfilled.split_off_mut(..len).expect("the output has room for every job")
}
