//! The two precisions, and the bridge from generic calls to code compiled in this crate.

use std::fmt::{Debug, Display};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `f32` or `f64`.
pub trait Real:
    Sealed
    + Copy
    + Default
    + Debug
    + Display
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + From<f32>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The nearest value of this precision.
    fn from_f64(value: f64) -> Self;
}

/// What the crate needs of a precision and callers do not.
pub trait Sealed: bytemuck::Pod {
    /// The gap between 1 and the next value.
    const ULP: f64;
    /// The smallest normal value.
    const TINY: f64;
    /// The largest finite value.
    const HUGE: f64;

    /// The one of two functions that is for this precision.
    fn pick<S: Signature>(single: S::Of<f32>, double: S::Of<f64>) -> S::Of<Self>
    where
        Self: Real;

    /// The float so many places above this one, which is positive and has as many below it.
    fn step(self, places: i32) -> Self;

    /// Stores an index in the bits of a float, so that it can travel in a lane beside its point.
    fn from_id(id: u32) -> Self;

    /// The inverse of [`Self::from_id`].
    fn to_id(self) -> u32;
}

/// A function type that exists in both precisions.
pub trait Signature {
    type Of<T: Real>;
}

macro_rules! real {
    ($t:ident, $bits:ty, |$single:pat_param, $double:pat_param| $picked:ident) => {
        impl Real for $t {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $t
            }
        }

        impl Sealed for $t {
            const ULP: f64 = $t::EPSILON as f64;
            const TINY: f64 = $t::MIN_POSITIVE as f64;
            const HUGE: f64 = $t::MAX as f64;

            #[inline(always)]
            fn pick<S: Signature>($single: S::Of<f32>, $double: S::Of<f64>) -> S::Of<Self> {
                $picked
            }

            #[inline(always)]
            fn step(self, places: i32) -> Self {
                $t::from_bits(self.to_bits().wrapping_add(places as $bits))
            }

            #[inline(always)]
            fn from_id(id: u32) -> Self {
                $t::from_bits(id as $bits)
            }

            #[inline(always)]
            fn to_id(self) -> u32 {
                self.to_bits() as u32
            }
        }
    };
}

real!(f32, u32, |single, _| single);
real!(f64, u64, |_, double| double);

/// Defines a function generic over `T: Real` whose body is compiled here, once per precision.
///
/// An ordinary generic function is compiled in the caller's crate at the caller's optimisation
/// level, which would make kernels crawl in a debug build and slow every rebuild. Inside the body,
/// `T` is plain `f32` or `f64`.
macro_rules! compiled {
    ($(#[$meta:meta])* $vis:vis fn $name:ident<T>($($arg:ident: $type:ty),* $(,)?) -> $result:ty $body:block) => {
        $(#[$meta])*
        #[inline(always)]
        $vis fn $name<T: $crate::Real>($($arg: $type),*) -> $result {
            struct Both;
            impl $crate::real::Signature for Both {
                type Of<T: $crate::Real> = fn($($type),*) -> $result;
            }
            T::pick::<Both>(
                $crate::real::compiled!(@for f32, ($($arg: $type),*) -> $result $body),
                $crate::real::compiled!(@for f64, ($($arg: $type),*) -> $result $body),
            )($($arg),*)
        }
    };
    (@for $real:ty, ($($arg:ident: $type:ty),*) -> $result:ty $body:block) => {{
        type T = $real;
        #[inline(never)]
        fn concrete($($arg: $type),*) -> $result $body
        concrete
    }};
}
pub(crate) use compiled;
