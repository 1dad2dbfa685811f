//! Three-dimensional vectors in structure-of-arrays form, with one vector in each SIMD lane.

use std::ops::{Add, Mul, Neg, Sub};

use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely, snippet};

#[derive(Clone, Copy)]
pub(crate) struct Vec3<L> {
    pub x: L,
    pub y: L,
    pub z: L,
}

/// A vector stored as `vector * scale`, where `vector` can be squared and multiplied without
/// overflow or underflow. A zero vector has a fallback direction in `vector`, and a scale of 0. A
/// vector that is not finite is NaN in every field.
#[derive(Clone, Copy)]
pub(crate) struct Scaled<L> {
    pub vector: Vec3<L>,
    /// The squared length of `vector`.
    pub square: L,
    /// A power of two, so scaling costs no accuracy.
    pub scale: L,
}

impl<L: Lanes> Scaled<L> {
    /// A vector whose squared length is between `LOW` and `HIGH` is not rescaled. In that range,
    /// the square of a squared length still neither overflows nor underflows.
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

    /// Where this vector is zero, replaces its fallback direction with the direction of `other`.
    #[inline(always)]
    pub fn or_direction_of(self, other: Self) -> Self {
        Self {
            vector: Vec3::select(self.is_zero(), other.vector, self.vector),
            square: L::select(self.is_zero(), other.square, self.square),
            scale: self.scale,
        }
    }

    /// The component of `other` that is perpendicular to this vector: the vector rejection. It uses
    /// two cross products, whose result is perpendicular even if the two are nearly parallel.
    /// Subtracting the projection would then leave mostly rounding error.
    #[inline(always)]
    pub fn horizontal(self, other: Vec3<L>) -> Vec3<L> {
        self.vector.cross(other).cross(self.vector) * (self.square.constant(1.0) / self.square)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn length(self) -> L {
        snippet!(L, self.square.token(), self.square.sqrt() * self.scale)
    }

    /// The reciprocal of the length of `vector`, without the scale.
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

    /// Loads from x, y and z columns, starting at row `at`.
    #[inline(always)]
    pub fn load(token: L::Token, [x, y, z]: [&[L::Scalar]; 3], at: usize) -> Self {
        Self::new(L::load(token, &x[at..]), L::load(token, &y[at..]), L::load(token, &z[at..]))
    }

    /// Stores to x, y and z columns, starting at row `at`.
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

    /// The squared length.
    #[inline(always)]
    pub fn square(self) -> L {
        self.dot(self)
    }

    /// [`Self::square`] without fused multiply-adds, so that it has the same bits on every back
    /// end.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn unfused_square(self) -> L {
        snippet!(L, self.x.token(), self.x * self.x + self.y * self.y + self.z * self.z)
    }

    /// Zeroes the lanes where `mask` is false.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn keep(self, mask: L::Mask) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(self.x.keep(mask), self.y.keep(mask), self.z.keep(mask))
        )
    }

    /// The cross product. It uses no fused multiply-add, because only then is it exactly zero for
    /// equal vectors, and exactly antisymmetric.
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

    /// True in the lanes where all three components are equal.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn eq(self, other: Self) -> L::Mask {
        snippet!(L, self.x.token(), self.x.eq(other.x) & self.y.eq(other.y) & self.z.eq(other.z))
    }

    /// The same direction with a length of 1, for a vector of any size. Zero stays zero, and a vector
    /// that is not finite gives NaN. One along an axis gives exactly 1 there.
    #[inline(always)]
    pub fn normalized_or_zero(self) -> Self {
        // Scaling first keeps the sum of the components finite, and lifts subnormal ones.
        let size = self.x.abs().max(self.y.abs()).max(self.z.abs());
        let is_large = size.constant(1.0).lt(size);
        let factor = L::select(is_large, size.constant(0.25), size.constant(2.0 / L::Scalar::ULP));
        let scaled = (self * factor).scaled([L::Scalar::from(1.0); 3]);
        let (Self { x, y, z }, length) = (scaled.vector, scaled.square.sqrt());
        Self::new(x / length, y / length, z / length).keep(!scaled.is_zero())
    }

    /// Makes every component NaN in the lanes where `checked` is not finite.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn nan_unless_finite(self, checked: L) -> Self {
        snippet!(
            L,
            self.x.token(),
            Self::new(
                self.x.nan_unless_finite(checked),
                self.y.nan_unless_finite(checked),
                self.z.nan_unless_finite(checked),
            )
        )
    }

    /// Makes every component NaN in the lanes where any of them is not finite.
    #[inline(always)]
    pub fn finite_or_nan(self) -> Self {
        self.nan_unless_finite(self.x + self.y + self.z)
    }

    /// Rescales the vector if it is too long or too short to square safely. A zero vector gets the
    /// direction `fallback`.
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

    /// The slow path of [`Self::scaled`]. It scales the lanes in `which` by a power of two to a
    /// length near 1, and leaves the others unchanged.
    #[inline(always)]
    pub fn rescaled(self, which: L::Mask, fallback: [L::Scalar; 3]) -> Scaled<L> {
        let size = self.x.abs() + self.y.abs() + self.z.abs();
        let size = L::select(which, size, size.constant(2.0));
        let exponent_bits = size.constant(f64::INFINITY);
        let power = size.and_bits(exponent_bits);
        // Inverting the exponent bits of a power of two `p` gives `2 / p`, with no division.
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
