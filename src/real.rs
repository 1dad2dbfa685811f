//! The two precisions, and the bridge from generic calls to code compiled in this crate.

use std::fmt::{Debug, Display};
use std::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::cast;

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

/// Keeps other types out of [`Real`]. Code outside the crate can neither name nor call this.
pub trait Sealed: bytemuck::Pod {
    /// The one of two functions that is for this precision.
    fn pick<S: Signature>(single: S::Of<f32>, double: S::Of<f64>) -> S::Of<Self>
    where
        Self: Real;
}

/// A function type that exists in both precisions.
pub trait Signature {
    type Of<T: Real>;
}

macro_rules! real {
    ($t:ident, |$single:pat_param, $double:pat_param| $picked:ident) => {
        impl Real for $t {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $t
            }
        }

        impl Sealed for $t {
            #[inline(always)]
            fn pick<S: Signature>($single: S::Of<f32>, $double: S::Of<f64>) -> S::Of<Self> {
                $picked
            }
        }
    };
}

real!(f32, |single, _| single);
real!(f64, |_, double| double);

/// What the crate needs of a precision and callers do not. As a supertrait it would show through
/// any `T: Real`.
pub(crate) trait Bits: Real {
    const IS_SINGLE: bool = size_of::<Self>() == 4;
    /// The gap between 1 and the next value.
    const ULP: f64 = if Self::IS_SINGLE { f32::EPSILON as f64 } else { f64::EPSILON };
    /// The smallest normal value.
    const TINY: f64 = if Self::IS_SINGLE { f32::MIN_POSITIVE as f64 } else { f64::MIN_POSITIVE };
    /// The largest finite value.
    const HUGE: f64 = if Self::IS_SINGLE { f32::MAX as f64 } else { f64::MAX };

    #[inline(always)]
    fn bits(self) -> u64 {
        if const { Self::IS_SINGLE } { cast::<_, u32>(self).into() } else { cast(self) }
    }

    #[inline(always)]
    fn with_bits(bits: u64) -> Self {
        if const { Self::IS_SINGLE } { cast(bits as u32) } else { cast(bits) }
    }

    /// The float so many places above this one, which is positive and has as many below it.
    #[inline(always)]
    fn step(self, places: i32) -> Self {
        Self::with_bits(self.bits().wrapping_add_signed(places.into()))
    }

    /// Stores an index in the bits of a float, so that it can travel in a lane beside its point.
    #[inline(always)]
    fn from_id(id: u32) -> Self {
        Self::with_bits(id.into())
    }

    /// The inverse of [`Self::from_id`].
    #[inline(always)]
    fn to_id(self) -> u32 {
        self.bits() as u32
    }
}

impl<T: Real> Bits for T {}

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
