//! Trigonometry. Angles going in are degrees, which reduce exactly, so 90° gives exactly 0 and 1.

use std::f64::consts::PI;

use super::coefficients::{ARCTANGENT, COSINE, SINE};
use crate::Real;
use crate::real::Sealed;
use crate::simd::{Lanes, Mask, rarely};

/// The angle of `(x, |y|)`, from 0 to `half_turn`. `x` and `y` must not both be zero, and must be
/// NaN together or not at all.
#[inline(always)]
pub(crate) fn atan2<L: Lanes>(y: L, x: L, half_turn: f64) -> L {
    let (rise, run) = (y.abs(), x.abs());
    let tangent = rise.min(run) / rise.max(run);
    supplement_if_negative(acute(tangent, tangent * tangent, run.lt(rise), half_turn), x, half_turn)
}

/// The angle of `(|x|, |y|)` from their squares, which saves a square root where one is a length.
#[inline(always)]
pub(crate) fn acute_of_squares<L: Lanes>(y_square: L, x_square: L, half_turn: f64) -> L {
    let square = y_square.min(x_square) / y_square.max(x_square);
    acute(square.sqrt(), square, x_square.lt(y_square), half_turn)
}

/// The arctangent in the first octant, or its complement where `steep`.
#[inline(always)]
fn acute<L: Lanes>(tangent: L, square: L, steep: L::Mask, half_turn: f64) -> L {
    let angle = tangent * ARCTANGENT.at(square, half_turn / PI);
    L::select(steep, angle.constant(half_turn / 2.0) - angle, angle)
}

#[inline(always)]
pub(crate) fn supplement_if_negative<L: Lanes>(angle: L, cos: L, half_turn: f64) -> L {
    L::select(cos.lt(cos.constant(0.0)), cos.constant(half_turn) - angle, angle)
}

/// The sine and cosine of an angle in [-90, 90] degrees.
#[inline(always)]
pub(crate) fn sin_cos_within_90<L: Lanes>(degrees: L) -> (L, L) {
    let size = degrees.abs();
    let complement = size.constant(90.0) - size;
    let (small, steep) = (complement.min(size), complement.lt(size));
    let square = small * small;
    let (sin, cos) = (small * SINE.at(square, 1.0), COSINE.at(square, 1.0));
    (L::select(steep, cos, sin).times_sign_of(degrees), L::select(steep, sin, cos))
}

/// The sine and cosine of any angle in degrees; NaN if it is not finite.
#[inline(always)]
pub(crate) fn sin_cos<L: Lanes>(degrees: L) -> (L, L) {
    let (rest, sign) = remove_half_turns(degrees);
    let (sin, cos) = sin_cos_within_90(rest);
    (sin.xor_bits(sign), cos.xor_bits(sign))
}

/// The exact rest after whole half turns, and a sign bit that is set if there was an odd number.
#[inline(always)]
fn remove_half_turns<L: Lanes>(mut degrees: L) -> (L, L) {
    // Up to here a multiple of 180 is exact in f32, and the rest overshoots 90 by under 0.01.
    let huge = degrees.constant(65536.0).lt(degrees.abs());
    if huge.any() {
        rarely();
        let mut values = [L::Scalar::default(); 64];
        degrees.store(&mut values);
        remove_turns(&mut values, huge.bits());
        degrees = L::load(degrees.token(), &values);
    }
    // Adding this rounds to a whole number, which lands in the lowest bits.
    let rounder = degrees.constant(1.5 / L::Scalar::ULP);
    let count = degrees.mul_add(degrees.constant(1.0 / 180.0), rounder);
    ((count - rounder).mul_add(degrees.constant(-180.0), degrees), count.low_bit_as_sign())
}

#[inline(never)]
fn remove_turns<T: Real>(degrees: &mut [T], mut which: u64) {
    while which != 0 {
        let value = &mut degrees[which.trailing_zeros() as usize];
        *value = T::from_f64((*value).into() % 360.0);
        which &= which - 1;
    }
}

/// A rotation in a plane. It holds `1 - cos` in place of the cosine, which rounds to 1 for a small
/// step and would lengthen a vector a little every tick.
#[derive(Clone, Copy)]
pub(crate) struct Turn<L> {
    pub sin: L,
    pub versine: L,
}

impl<L: Lanes> Turn<L> {
    #[inline(always)]
    pub fn from_radians(angle: L) -> Self {
        let (half, _) = remove_half_turns(angle * angle.constant(90.0 / PI));
        let (sin, cos) = sin_cos_within_90(half);
        let twice = sin + sin;
        Self { sin: twice * cos, versine: twice * sin }
    }

    /// How `(x, y)` changes when turned from the x axis toward the y axis.
    #[inline(always)]
    pub fn change(self, x: L, y: L) -> (L, L) {
        (-y.mul_add(self.sin, x * self.versine), x.mul_add(self.sin, -(y * self.versine)))
    }
}
