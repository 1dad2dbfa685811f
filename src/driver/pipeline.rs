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
