//! The element types of output columns: floats and booleans.

use crate::Real;
use crate::simd::{Lanes, Mask};

/// The element type of an output column, and its conversion from the lanes of `T` that a kernel
/// returns.
pub(crate) trait OutputValue<T>: Copy + Default + Send {
    /// Reads the first `L::LEN` values.
    fn load<L: Lanes<Scalar = T>>(token: L::Token, values: &[Self]) -> L;
    /// Writes the first `L::LEN` values.
    fn store<L: Lanes<Scalar = T>>(lanes: L, values: &mut [Self]);
}

impl<T: Real> OutputValue<T> for T {
    #[inline(always)]
    fn load<L: Lanes<Scalar = T>>(token: L::Token, values: &[T]) -> L {
        L::load(token, values)
    }

    #[inline(always)]
    fn store<L: Lanes<Scalar = T>>(lanes: L, values: &mut [T]) {
        lanes.store(values);
    }
}

/// Expands an 8-bit mask to eight booleans, lowest bit first.
static MASK_TO_BOOLS: [[bool; 8]; 256] = {
    let mut table = [[false; 8]; 256];
    let mut at = 0;
    while at < 8 * 256 {
        table[at / 8][at % 8] = (at / 8) >> (at % 8) & 1 == 1;
        at += 1;
    }
    table
};

/// A kernel returns a boolean as a float: zero or more is true, and anything else is false.
impl<T: Real> OutputValue<T> for bool {
    fn load<L: Lanes<Scalar = T>>(_: L::Token, _: &[bool]) -> L {
        unreachable!("no kernel changes truth values in place")
    }

    #[inline(always)]
    fn store<L: Lanes<Scalar = T>>(lanes: L, values: &mut [bool]) {
        let bytes = lanes.constant(0.0).le(lanes).bits().to_le_bytes();
        for (values, byte) in values[..L::LEN].chunks_mut(8).zip(bytes) {
            values.copy_from_slice(&MASK_TO_BOOLS[usize::from(byte)][..values.len()]);
        }
    }
}
