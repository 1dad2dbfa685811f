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

    #[cfg_attr(not(unoptimized), inline(always))]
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

/// A loop over each `step`th row below `len`, which is not 0.
pub(super) struct Pipeline {
    pub len: usize,
    pub step: usize,
    /// Whether each step must start before the one before it finishes, split or not.
    pub read_ahead: bool,
    /// Whether the last step gets its own copy of the second half, which pays in a short loop.
    /// Otherwise the row after the last is started too, and dropped.
    pub peel: bool,
}

impl Pipeline {
    #[inline(always)]
    pub fn run<L, P: Pack<L>, S: ?Sized>(
        self,
        state: &mut S,
        start: impl Fn(&S, usize) -> P,
        finish: impl Fn(&mut S, usize, P),
    ) {
        let (Self { len, step, read_ahead, peel }, mut row) = (self, 0);
        if P::LATER || read_ahead {
            let mut waiting = start(state, row);
            while row + usize::from(peel) * step < len {
                let next = start(state, row + step);
                finish(state, row, waiting);
                (row, waiting) = (row + step, next);
            }
            if peel {
                finish(state, row, waiting);
            }
        } else {
            while row < len {
                let result = start(state, row);
                finish(state, row, result);
                row += step;
            }
        }
    }
}
