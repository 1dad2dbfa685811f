//! Three-dimensional vectors, one in each lane.

use std::ops::{Add, Mul, Neg, Sub};

use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely, snippet};

#[derive(Clone, Copy)]
pub(crate) struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

/// A vector as `vector * scale`, where `vector` can be squared and multiplied without fear of
/// overflow or underflow. A zero vector has a stand-in direction and a scale of 0; one that is not
/// finite is NaN throughout.
#[derive(Clone, Copy)]
pub(crate) struct Scaled<L> {
    pub vector: Vec3<L>,
    /// The squared length of `vector`.
    pub square: L,
    /// A power of two, so scaling costs no accuracy.
    pub scale: L,
}

impl<L: Lanes> Scaled<L> {
    /// Squared lengths between these are left as they are. Their own squares still fit.
    pub const LOW: f64 = if L::Scalar::IS_SINGLE { 1e-15 } else { 1e-140 };
    pub const HIGH: f64 = if L::Scalar::IS_SINGLE { 1e18 } else { 1e140 };

    /// A vector that is known to be of unit length.
    #[inline(always)]
    pub fn unit(vector: Vec3<L>) -> Self {
        Self { vector, square: vector.x.constant(1.0), scale: vector.x.constant(1.0) }
    }

    #[inline(always)]
    pub fn is_zero(self) -> L::Mask {
        self.scale.eq(self.scale.constant(0.0))
    }

    /// The same, with the direction of `other` as the stand-in where this is zero.
    #[inline(always)]
    pub fn or_toward(self, other: Self) -> Self {
        Self {
            vector: Vec3::select(self.is_zero(), other.vector, self.vector),
            square: L::select(self.is_zero(), other.square, self.square),
            scale: self.scale,
        }
    }

    /// The part of `other` at right angles to this. Two cross products leave it truly so, even
    /// where the two are nearly parallel and a subtraction would leave mostly rounding error.
    #[inline(always)]
    pub fn horizontal(self, other: Vec3<L>) -> Vec3<L> {
        self.vector.cross(other).cross(self.vector) * (self.square.constant(1.0) / self.square)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn length(self) -> L {
        snippet!(L, self.square.token(), self.square.sqrt() * self.scale)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn inverse_norm(self) -> L {
        snippet!(L, self.square.token(), self.square.constant(1.0) / self.square.sqrt())
    }

    #[inline(always)]
    pub fn direction(self) -> Vec3<L> {
        self.vector * self.inverse_norm()
    }
}

impl<L: Lanes> Vec3<L> {
    #[inline(always)]
    pub fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(token: L::Token, [x, y, z]: [L::Scalar; 3]) -> Self {
        Self::new(L::splat(token, x), L::splat(token, y), L::splat(token, z))
    }

    /// The vectors at `at` in three columns.
    #[inline(always)]
    pub fn load(token: L::Token, [x, y, z]: [&[L::Scalar]; 3], at: usize) -> Self {
        Self::new(L::load(token, &x[at..]), L::load(token, &y[at..]), L::load(token, &z[at..]))
    }

    /// Writes the vectors at `at` in three columns.
    #[inline(always)]
    pub fn store(self, [x, y, z]: [&mut [L::Scalar]; 3], at: usize) {
        self.x.store(&mut x[at..]);
        self.y.store(&mut y[at..]);
        self.z.store(&mut z[at..]);
    }

    /// `value` in every component.
    #[inline(always)]
    pub fn all(value: L) -> Self {
        Self::new(value, value, value)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn dot(self, other: Self) -> L {
        snippet!(
            L,
            self.x.token(),
            self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
        )
    }

    #[inline(always)]
    pub fn square(self) -> L {
        self.dot(self)
    }

    /// [`Self::square`] with the same bits on every back end.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn unfused_square(self) -> L {
        snippet!(L, self.x.token(), self.x * self.x + self.y * self.y + self.z * self.z)
    }

    /// Zero outside the mask.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn keep(self, mask: L::Mask) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(self.x.keep(mask), self.y.keep(mask), self.z.keep(mask))
        )
    }

    /// Never fused: only then is it exactly zero for equal vectors, and exactly antisymmetric.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            determinant(self.y, self.z, other.y, other.z),
            determinant(self.z, self.x, other.z, other.x),
            determinant(self.x, self.y, other.x, other.y),
        )
    }

    /// `self * factor + term`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn mul_add(self, factor: L, term: Self) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(
                self.x.mul_add(factor, term.x),
                self.y.mul_add(factor, term.y),
                self.z.mul_add(factor, term.z),
            )
        )
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self::new(
            L::select(mask, yes.x, no.x),
            L::select(mask, yes.y, no.y),
            L::select(mask, yes.z, no.z),
        )
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn times_sign_of(self, sign: L) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(
                self.x.times_sign_of(sign),
                self.y.times_sign_of(sign),
                self.z.times_sign_of(sign),
            )
        )
    }

    /// Where all three components are equal.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn eq(self, other: Self) -> L::Mask {
        snippet!(L, self.x.token(), self.x.eq(other.x) & self.y.eq(other.y) & self.z.eq(other.z))
    }

    /// NaN throughout where `probe` is not finite.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn nan_unless_finite(self, probe: L) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(
                self.x.nan_unless_finite(probe),
                self.y.nan_unless_finite(probe),
                self.z.nan_unless_finite(probe),
            )
        )
    }

    /// NaN throughout where any component is not finite.
    #[inline(always)]
    pub fn finite_or_nan(self) -> Self {
        self.nan_unless_finite(self.x + self.y + self.z)
    }

    /// Makes the vector safe to square. A zero vector takes the direction `fallback`.
    #[inline(always)]
    pub fn scaled(self, fallback: [L::Scalar; 3]) -> Scaled<L> {
        let square = self.square();
        let safe = square.constant(Scaled::<L>::LOW).lt(square)
            & square.lt(square.constant(Scaled::<L>::HIGH));
        if safe.all() {
            return Scaled { vector: self, square, scale: square.constant(1.0) };
        }
        rarely();
        self.rescaled(!safe, fallback)
    }

    /// Brings the lanes in `which` to a length near 1, and leaves the others alone.
    #[inline(always)]
    pub fn rescaled(self, which: L::Mask, fallback: [L::Scalar; 3]) -> Scaled<L> {
        let size = self.x.abs() + self.y.abs() + self.z.abs();
        let size = L::select(which, size, size.constant(2.0));
        let exponent_bits = size.constant(f64::INFINITY);
        let power = size.and_bits(exponent_bits);
        // Flipping the exponent's bits turns a power of two into twice its inverse.
        let factor = power.xor_bits(exponent_bits).nan_unless_finite(size);
        let zero = size.lt(size.constant(L::Scalar::TINY));
        let vector = Self::select(zero, Self::splat(size.token(), fallback), self * factor);
        Scaled { vector, square: vector.square(), scale: power * size.constant(0.5) }
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn determinant<L: Lanes>(a: L, b: L, c: L, d: L) -> L {
    snippet!(L, a.token(), a * d - b * c)
}

impl<L: Lanes> Add for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn add(self, other: Self) -> Self {
        snippet!(L, self.x.token(), Self::new(self.x + other.x, self.y + other.y, self.z + other.z))
    }
}

impl<L: Lanes> Sub for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn sub(self, other: Self) -> Self {
        snippet!(L, self.x.token(), Self::new(self.x - other.x, self.y - other.y, self.z - other.z))
    }
}

impl<L: Lanes> Mul<L> for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(self, factor: L) -> Self {
        snippet!(L, self.x.token(), Self::new(self.x * factor, self.y * factor, self.z * factor))
    }
}

impl<L: Lanes> Neg for Vec3<L> {
    type Output = Self;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn neg(self) -> Self {
        snippet!(L, self.x.token(), Self::new(-self.x, -self.y, -self.z))
    }
}
