//! The [`Lanes`] trait, its back ends, and the switch between them.
//!
//! Everything that touches a lane is `#[inline(always)]`, closures too, and none of it may sit
//! behind `array::map`. Only the function that [`dispatch`] enters is compiled with the wider
//! instruction set; code that is not inlined into it turns each instruction into a call.
//!
//! The one exception is a function whose body is a [`snippet!`]. It has
//! `#[cfg_attr(not(unoptimized), inline(always))]`, which keeps a debug build's stack frames small.

mod backend;
mod pair;
mod portable;
#[cfg(feature = "test-backend")]
mod sixteen;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

pub use backend::Backend;
pub(crate) use backend::{Element, Task, dispatch, dispatch_narrow};
pub(crate) use pair::Pair;

use crate::Real;
use crate::real::Bits;

/// The lanes in a [`Register::Group`].
pub(crate) const GROUP: usize = 16;

/// A vector of floats. Each lane's result depends on that lane alone, unless a method says not.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    type Scalar: Real;
    type Mask: Mask;
    /// Proof that the processor has these instructions.
    type Token: Copy;
    const LEN: usize;
    /// The hardware registers that it takes.
    const REGISTERS: usize = 1;

    /// Runs `work`, which must be `#[inline(always)]`, as a function of its own with the same
    /// instructions. A short, hot loop in a long function then has all the registers to itself.
    fn apart<R>(token: Self::Token, work: impl FnOnce() -> R) -> R;

    /// See [`snippet!`].
    fn snippet<R>(token: Self::Token, work: impl FnOnce() -> R) -> R;

    fn token(&self) -> Self::Token;
    fn splat(token: Self::Token, value: Self::Scalar) -> Self;
    /// Reads the first [`Self::LEN`] values.
    fn load(token: Self::Token, values: &[Self::Scalar]) -> Self;
    /// Writes the first [`Self::LEN`] values.
    fn store(self, values: &mut [Self::Scalar]);

    /// `self * factor + term`, fused where the back end can and `deterministic` is off.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// Either of the two where one is NaN, or where they are zeros of both signs: that differs
    /// between processors. Where it matters, use [`Self::at_most`].
    fn min(self, other: Self) -> Self;
    /// As [`Self::min`]. Where NaN or the sign of zero matters, use [`Self::at_least`].
    fn max(self, other: Self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// 0 outside the mask, even in place of NaN.
    fn keep(self, mask: Self::Mask) -> Self;

    fn and_bits(self, other: Self) -> Self;
    fn xor_bits(self, other: Self) -> Self;
    /// The lowest bit moved to the sign's place, with all other bits clear.
    fn low_bit_as_sign(self) -> Self;
    /// These two compare lanes that hold ids.
    fn id_below(self, other: Self) -> Self::Mask;
    fn id_eq(self, other: Self) -> Self::Mask;

    /// Packs the chosen lanes at the start of `values`, whose first [`Self::LEN`] are overwritten.
    fn compress(self, keep: Self::Mask, values: &mut [Self::Scalar]);
    /// [`Self::compress`] for lanes that hold ids.
    fn compress_ids(self, keep: Self::Mask, ids: &mut [u32]);
    /// The least of all lanes, none of which may be NaN.
    fn least(self) -> Self::Scalar;

    /// The greatest of all lanes, none of which may be NaN.
    #[inline(always)]
    fn greatest(self) -> Self::Scalar {
        -(-self).least()
    }

    /// The lanes, followed by zeros. There may be at most [`GROUP`].
    #[inline(always)]
    fn to_array(self) -> [Self::Scalar; GROUP] {
        let mut values = [Self::Scalar::default(); GROUP];
        self.store(&mut values);
        values
    }

    #[inline(always)]
    fn first(self) -> Self::Scalar {
        self.to_array()[0]
    }

    /// Reads the first [`Self::LEN`] ids into the bits of the lanes.
    #[inline(always)]
    fn load_ids(token: Self::Token, ids: &[u32]) -> Self {
        let mut values = [Self::Scalar::default(); GROUP];
        for (value, &id) in values.iter_mut().zip(&ids[..Self::LEN]) {
            *value = Self::Scalar::from_id(id);
        }
        Self::load(token, &values)
    }

    /// The inverse of [`Self::load_ids`].
    #[inline(always)]
    fn store_ids(self, ids: &mut [u32]) {
        for (id, value) in ids[..Self::LEN].iter_mut().zip(&self.to_array()) {
            *id = value.to_id();
        }
    }

    /// `floor` where this is below it, and otherwise unchanged, even if NaN.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_least(self, floor: Self) -> Self {
        snippet!(Self, self.token(), Self::select(self.lt(floor), floor, self))
    }

    /// `ceiling` where this is above it, and otherwise unchanged, even if NaN.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_most(self, ceiling: Self) -> Self {
        snippet!(Self, self.token(), Self::select(ceiling.lt(self), ceiling, self))
    }

    /// Between the limits, of which `floor` wins if they cross; NaN if any of the three is.
    #[inline(always)]
    fn clamp(self, floor: Self, ceiling: Self) -> Self {
        let known = floor.eq(floor) & ceiling.eq(ceiling);
        Self::select(known, self.at_most(ceiling).at_least(floor), self.constant(f64::NAN))
    }

    /// The same, but 0 in place of -0.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn unsigned_zero(self) -> Self {
        snippet!(Self, self.token(), self + self.constant(0.0))
    }

    /// `value` in every lane of a vector like this one.
    #[inline(always)]
    fn constant(&self, value: f64) -> Self {
        Self::splat(self.token(), Self::Scalar::from_f64(value))
    }

    /// Negated where `sign` has its sign bit set.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn times_sign_of(self, sign: Self) -> Self {
        snippet!(Self, self.token(), self.xor_bits(sign.and_bits(self.constant(-0.0))))
    }

    /// The nearest whole number; or, where floats are all whole, one that is near.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn whole(self) -> Self {
        snippet!(Self, self.token(), {
            let rounder = self.constant(1.0 / Self::Scalar::ULP).times_sign_of(self);
            (self + rounder) - rounder
        })
    }

    /// NaN where `probe` is NaN or infinite, and unchanged elsewhere.
    #[cfg_attr(not(unoptimized), inline(always))]
    #[expect(clippy::eq_op, reason = "the difference is NaN exactly where wanted")]
    fn nan_unless_finite(self, probe: Self) -> Self {
        snippet!(Self, self.token(), self - (probe - probe))
    }
}

/// One truth value per lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// The lanes that [`Self::bits`] covers.
    const LEN: usize;

    /// Bit `i` is lane `i`.
    fn bits(self) -> u64;
    fn any(self) -> bool;
    fn all(self) -> bool;

    #[inline(always)]
    fn count(self) -> usize {
        self.bits().count_ones() as usize
    }
}

/// Lanes that fill one hardware register.
pub(crate) trait Register: Lanes {
    /// [`GROUP`] lanes, however many registers that takes.
    type Group: Lanes<Scalar = Self::Scalar, Token = Self::Token>;
    /// As many lanes as a leaf of the neighbour index has: a register of them, and at least 8.
    type Leaf: Lanes<Scalar = Self::Scalar, Token = Self::Token>;

    /// What to put in a lane of [`Self::permute`]'s argument to fetch lane `source`.
    fn selector(source: usize) -> Self::Scalar;
    fn permute(self, selectors: Self) -> Self;
}

/// For each byte, the numbers of its set bits.
pub(crate) static SET_BITS: Aligned<[[u32; 8]; 256]> = {
    let mut table = [[0; 8]; 256];
    let mut entry = 0;
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        if byte >> bit & 1 == 1 {
            table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        entry += 1;
    }
    Aligned(table)
};

/// A value that starts on a cache line.
#[repr(align(64))]
pub(crate) struct Aligned<V>(pub V);

/// Whether `mul_add` may fuse. Not every processor can, so equal bits everywhere means never.
const MAY_FUSE: bool = !cfg!(feature = "deterministic");

/// Compiles a much-used expression on `$lanes` as a function with the back end's instructions.
///
/// The compiler then simplifies it once, and inlines the result. Otherwise every operation stays a
/// call until the whole kernel is put together, and the crate takes twice as long to build.
///
/// Keep it to a few operations, or it is not inlined, which `tools/check_vectorised.py` reports.
/// Pass it no array of scalars, which would go through the stack.
macro_rules! snippet {
    ($lanes:ty, $token:expr, $work:expr) => {
        <$lanes as $crate::simd::Lanes>::snippet(
            $token,
            #[inline(always)]
            move || $work,
        )
    };
}
pub(crate) use snippet;

/// Defines a module with the one function behind a register's [`Lanes::apart`].
///
/// rustc shares work between cores by module, and repeats inlined functions in each share. With a
/// module for each register, the shares are even and no [`snippet!`] is compiled twice.
macro_rules! home {
    ($name:ident) => {
        mod $name {
            #[inline(never)]
            pub fn run<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
        }
    };
}
use home;

/// Tells the compiler that a branch is seldom taken, so that the other one gets the registers.
#[cold]
#[inline]
pub(crate) fn rarely() {}
