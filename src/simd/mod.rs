//! The [`Lanes`] trait for SIMD vectors, its back ends, and the run-time dispatch between them.
//!
//! Every function and closure that works on SIMD vectors must be `#[inline(always)]`, and none may
//! be called through `array::map`. Only the function that [`dispatch`] enters is compiled with the
//! back end's target features. In code that is not inlined into it, every intrinsic becomes a
//! function call.
//!
//! The one exception is a function whose body is a [`snippet!`]. It has
//! `#[cfg_attr(not(unoptimized), inline(always))]`, which keeps a debug build's stack frames small.
//! So do the parts of a search that are inlined many times over.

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

/// The number of lanes in a [`Register::LaneGroup`], which is the same on every back end.
pub(crate) const LANE_GROUP: usize = 16;

/// A SIMD vector of floats. Operations are lane-wise unless a method says otherwise.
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
    /// A zero-sized proof that the processor supports this back end's instructions.
    type Token: Copy;
    const LEN: usize;
    /// How many hardware registers the vector occupies.
    const REGISTERS: usize = 1;

    /// Runs `work` in a separate function that is never inlined and has this back end's target
    /// features. A short, hot loop inside a long function then gets its own register allocation.
    /// `work` must be `#[inline(always)]`.
    fn apart<R>(token: Self::Token, work: impl FnOnce() -> R) -> R;

    /// See [`snippet!`].
    fn snippet<R>(token: Self::Token, work: impl FnOnce() -> R) -> R;

    fn token(&self) -> Self::Token;
    /// Broadcasts `value` to every lane.
    fn splat(token: Self::Token, value: Self::Scalar) -> Self;
    /// Reads the first [`Self::LEN`] values.
    fn load(token: Self::Token, values: &[Self::Scalar]) -> Self;
    /// Writes the first [`Self::LEN`] values.
    fn store(self, values: &mut [Self::Scalar]);

    /// `self * factor + term`. It is a fused multiply-add if the back end has one and the
    /// `deterministic` feature is off.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn sqrt(self) -> Self;
    fn abs(self) -> Self;
    /// The smaller value. If one is NaN, or they are zeros of opposite signs, the result may be
    /// either of them, depending on the processor. Where that matters, use [`Self::at_most`].
    fn min(self, other: Self) -> Self;
    /// The larger value, with the same caveat as [`Self::min`]. Where NaN or the sign of zero
    /// matters, use [`Self::at_least`].
    fn max(self, other: Self) -> Self;

    fn lt(self, other: Self) -> Self::Mask;
    fn le(self, other: Self) -> Self::Mask;
    fn eq(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Zeroes the lanes where `mask` is false, even if they hold NaN. It is a bitwise AND.
    fn keep(self, mask: Self::Mask) -> Self;

    fn and_bits(self, other: Self) -> Self;
    fn xor_bits(self, other: Self) -> Self;
    /// Shifts each lane's lowest bit into the sign bit, and clears all the others.
    fn low_bit_as_sign(self) -> Self;
    /// Unsigned integer `<`, for lanes that hold ids from [`Bits::from_id`].
    fn id_below(self, other: Self) -> Self::Mask;
    /// Integer `==`, for lanes that hold ids.
    fn id_eq(self, other: Self) -> Self::Mask;

    /// A compress store, or left-pack: writes the lanes where `keep` is true to the start of
    /// `values`. It may overwrite all of the first [`Self::LEN`] values.
    fn compress(self, keep: Self::Mask, values: &mut [Self::Scalar]);
    /// [`Self::compress`] for lanes that hold ids.
    fn compress_ids(self, keep: Self::Mask, ids: &mut [u32]);
    /// The horizontal minimum. No lane may be NaN.
    fn least(self) -> Self::Scalar;

    /// The horizontal maximum. No lane may be NaN.
    #[inline(always)]
    fn greatest(self) -> Self::Scalar {
        -(-self).least()
    }

    /// The lanes as an array, padded with zeros. The vector must have at most [`LANE_GROUP`] lanes.
    #[inline(always)]
    fn to_array(self) -> [Self::Scalar; LANE_GROUP] {
        let mut values = [Self::Scalar::default(); LANE_GROUP];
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
        let mut values = [Self::Scalar::default(); LANE_GROUP];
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

    /// Raises the lanes that are below `floor` to it. Unlike [`Self::max`], it always keeps a NaN
    /// in `self`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_least(self, floor: Self) -> Self {
        snippet!(Self, self.token(), Self::select(self.lt(floor), floor, self))
    }

    /// Lowers the lanes that are above `ceiling` to it. Unlike [`Self::min`], it always keeps a NaN
    /// in `self`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_most(self, ceiling: Self) -> Self {
        snippet!(Self, self.token(), Self::select(ceiling.lt(self), ceiling, self))
    }

    /// Clamps to the limits. If `floor` is above `ceiling`, the result is `floor`. If any of the
    /// three is NaN, so is the result.
    #[inline(always)]
    fn clamp(self, floor: Self, ceiling: Self) -> Self {
        let has_limits = floor.eq(floor) & ceiling.eq(ceiling);
        Self::select(has_limits, self.at_most(ceiling).at_least(floor), self.constant(f64::NAN))
    }

    /// Replaces -0 with +0, and leaves every other value as it is.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn unsigned_zero(self) -> Self {
        snippet!(Self, self.token(), self + self.constant(0.0))
    }

    /// Broadcasts `value` to a vector of this type. `self` only supplies the token.
    #[inline(always)]
    fn constant(&self, value: f64) -> Self {
        Self::splat(self.token(), Self::Scalar::from_f64(value))
    }

    /// Negates the lanes in which `sign` has its sign bit set.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn times_sign_of(self, sign: Self) -> Self {
        snippet!(Self, self.token(), self.xor_bits(sign.and_bits(self.constant(-0.0))))
    }

    /// Rounds to the nearest integer, by adding and subtracting a magic number. A value so large
    /// that it has no fraction bits may come back as a nearby integer instead of itself.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn whole(self) -> Self {
        snippet!(Self, self.token(), {
            let magic = self.constant(1.0 / Self::Scalar::ULP).times_sign_of(self);
            (self + magic) - magic
        })
    }

    /// Gives NaN in the lanes where `checked` is NaN or infinite, and leaves the others unchanged.
    #[cfg_attr(not(unoptimized), inline(always))]
    #[expect(clippy::eq_op, reason = "the difference is NaN exactly where wanted")]
    fn nan_unless_finite(self, checked: Self) -> Self {
        snippet!(Self, self.token(), self - (checked - checked))
    }
}

/// The result of a comparison: one boolean for each lane.
pub(crate) trait Mask:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self>
{
    /// The number of lanes, and so of meaningful bits in [`Self::bits`].
    const LEN: usize;

    /// The mask as an integer, with lane `i` in bit `i`, as from x86's `movemask`.
    fn bits(self) -> u64;
    fn any(self) -> bool;
    fn all(self) -> bool;

    #[inline(always)]
    fn count(self) -> usize {
        self.bits().count_ones() as usize
    }
}

/// A back end's native vector, which fills one hardware register.
pub(crate) trait Register: Lanes {
    /// A vector of [`LANE_GROUP`] lanes, made of as many registers as that takes.
    type LaneGroup: Lanes<Scalar = Self::Scalar, Token = Self::Token>;
    /// A vector with one lane for each point in a leaf of the neighbour index. It is one register,
    /// or as many as it takes to make 8 lanes.
    type Leaf: Lanes<Scalar = Self::Scalar, Token = Self::Token>;

    /// The shuffle control value that makes [`Self::permute`] fetch lane `source`.
    fn selector(source: usize) -> Self::Scalar;
    /// A shuffle across all lanes, controlled at run time by values from [`Self::selector`].
    fn permute(self, selectors: Self) -> Self;
}

/// For each 8-bit mask, the indices of its set bits, lowest first. It is the look-up table for a
/// left-pack.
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

/// A value that is aligned to a cache line.
#[repr(align(64))]
pub(crate) struct Aligned<V>(pub V);

/// Whether `mul_add` may be a fused multiply-add. Not every processor has one, so results can have
/// the same bits everywhere only if none uses it.
const MAY_FUSE: bool = !cfg!(feature = "deterministic");

/// Wraps a common expression on `$lanes` in a small function that has the back end's target
/// features. Its only purpose is to cut build time.
///
/// LLVM can inline an intrinsic only into a function that has its target features. With this
/// wrapper, it optimises the expression once and inlines the result wherever it is used. Without
/// it, every intrinsic stays a call until the whole kernel has been inlined into its entry point,
/// and the crate takes twice as long to build.
///
/// Keep the expression to a few operations. A longer one is not inlined, which
/// `tools/check_vectorised.py` reports. Do not capture an array of scalars, because it would be
/// passed through the stack.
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

/// Defines the module that holds the out-of-line function behind one register type's
/// [`Lanes::apart`].
///
/// rustc splits a crate into codegen units by module, compiles them in parallel, and copies inline
/// functions into every unit that uses them. With a module for each register type, the units are of
/// similar size and no [`snippet!`] is compiled twice.
macro_rules! codegen_unit {
    ($name:ident) => {
        mod $name {
            #[inline(never)]
            pub fn run<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
        }
    };
}
use codegen_unit;

/// Marks the branch that calls it as cold, so that register allocation favours the other branch.
#[cold]
#[inline]
pub(crate) fn rarely() {}
