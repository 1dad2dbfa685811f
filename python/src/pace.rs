//! Long work runs without the GIL, and stops for Ctrl-C.

use std::ops::Range;
use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Work on fewer values keeps the GIL: getting it back from a busy thread takes 5 ms.
const WORTH_DETACHING: usize = 512;

/// How long steps run between looks for a signal, each of which needs the GIL.
const BETWEEN_SIGNALS: Duration = Duration::from_millis(50);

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
    until_finished(py, values, || steps.next().map_or(Ok(true), |next| step(next).map(|()| false)))
}

/// Calls `step` until it gives `true`.
pub fn until_finished(
    py: Python<'_>,
    values: usize,
    mut step: impl FnMut() -> PyResult<bool> + Send,
) -> PyResult<()> {
    let mut spell = || {
        let start = Instant::now();
        while !step()? {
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

/// `0..len` in consecutive ranges of at most `size`.
pub fn ranges(len: usize, size: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..len).step_by(size).map(move |start| start..start + size.min(len - start))
}
