//! Overlaps one step of a loop with the next.
//!
//! A square root or a division leaves all that depends on it waiting, and a processor can look only
//! so far past that. With a kernel split there, one block's first half runs beside the second half
//! of the block before. It changes no result, and is worth a tenth to a third on long kernels.

use super::Pack;

/// The second half of a kernel.
pub(crate) struct Later<F>(F);

impl<F: FnOnce() -> R, R> Later<F> {
    #[inline(always)]
    pub fn new(finish: F) -> Self {
        Self(finish)
    }
}

impl<L, F: FnOnce() -> R, R: Pack<L>> Pack<L> for Later<F> {
    const WIDTH: usize = R::WIDTH;
    const LATER: bool = true;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        self.0().pack(columns);
    }
}

/// Marks the rest of a kernel as its second half.
macro_rules! later {
    ($rest:expr) => {
        $crate::driver::Later::new(
            #[inline(always)]
            move || $rest,
        )
    };
}
pub(crate) use later;

/// Starts and finishes each `step`th row below `len`. With `read_ahead` or a kernel in two halves,
/// each step starts before the one before it finishes. Then `start` must also accept the row after
/// the last, whose result is dropped: that is cheaper than a branch, or a second copy of `finish`.
#[inline(always)]
pub(super) fn pipeline<L, P: Pack<L>, S: ?Sized>(
    read_ahead: bool,
    state: &mut S,
    (len, step): (usize, usize),
    start: impl Fn(&S, usize) -> P,
    finish: impl Fn(&mut S, usize, P),
) {
    let mut row = 0;
    if P::LATER || read_ahead {
        let mut waiting = start(state, row);
        while row < len {
            let next = start(state, row + step);
            finish(state, row, waiting);
            (row, waiting) = (row + step, next);
        }
    } else {
        while row < len {
            let result = start(state, row);
            finish(state, row, result);
            row += step;
        }
    }
}
