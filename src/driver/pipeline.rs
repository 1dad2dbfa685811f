//! Software pipelining: overlaps each iteration of a kernel's loop with the next.
//!
//! Square roots and divisions have long latencies. The instructions that depend on them fill the
//! processor's out-of-order window, so it cannot reach the next iteration's independent work. A
//! kernel can therefore be split into two stages just after them. The loop then runs the first
//! stage of each iteration beside the second stage of the one before. This changes no result, and
//! gains a tenth to a third on long kernels.

use super::Pack;

/// The second stage of a pipelined kernel: a closure that runs when the result is packed.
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

/// Defers an expression to the kernel's second pipeline stage.
macro_rules! later {
    ($rest:expr) => {
        $crate::driver::Later::new(
            #[inline(always)]
            move || $rest,
        )
    };
}
pub(crate) use later;
