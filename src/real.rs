//! The two precisions, and the macro that keeps generic calls from being monomorphised in the
//! caller's crate.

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
    /// Returns `for_f32` if `Self` is `f32`, and `for_f64` if it is `f64`.
    fn pick<S: Signature>(for_f32: S::Of<f32>, for_f64: S::Of<f64>) -> S::Of<Self>
    where
        Self: Real;
}

/// A function pointer type that is generic over the precision.
pub trait Signature {
    type Of<T: Real>;
}

macro_rules! real {
    ($t:ident, |$for_f32:pat_param, $for_f64:pat_param| $picked:ident) => {
        impl Real for $t {
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as $t
            }
        }

        impl Sealed for $t {
            #[inline(always)]
            fn pick<S: Signature>($for_f32: S::Of<f32>, $for_f64: S::Of<f64>) -> S::Of<Self> {
                $picked
            }
        }
    };
}

real!(f32, |for_f32, _| for_f32);
real!(f64, |_, for_f64| for_f64);

/// A precision's limits, and access to its bit pattern. This is not a supertrait of [`Real`],
/// because callers could then use its items through any `T: Real`.
pub(crate) trait Bits: Real {
    /// Whether this is `f32`.
    const IS_SINGLE: bool = size_of::<Self>() == 4;
    /// Machine epsilon: one ulp at 1.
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

    /// The float that is `ulps` representable values above this one. `self` must be positive, and a
    /// negative `ulps` must not take it below zero.
    #[inline(always)]
    fn step(self, ulps: i32) -> Self {
        Self::with_bits(self.bits().wrapping_add_signed(ulps.into()))
    }

    /// Reinterprets an integer id as the bits of a float, so that SIMD code can move it along with
    /// its point. The result is not meant for arithmetic.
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

/// Defines a function that is generic over `T: Real`, but whose body is compiled in this crate,
/// once for each precision.
///
/// An ordinary generic function is monomorphised in the caller's crate, at the caller's
/// optimisation level. That would make kernels very slow in a debug build, and would compile them
/// again in every rebuild. Inside the body, `T` is an alias of `f32` or `f64`.
macro_rules! compiled {
    ($(#[$meta:meta])* $vis:vis fn $name:ident<T>($($arg:ident: $type:ty),* $(,)?) -> $result:ty $body:block) => {
        $(#[$meta])*
        #[inline(always)]
        $vis fn $name<T: $crate::Real>($($arg: $type),*) -> $result {
            struct FnPointer;
            impl $crate::real::Signature for FnPointer {
                type Of<T: $crate::Real> = fn($($type),*) -> $result;
            }
            T::pick::<FnPointer>(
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
