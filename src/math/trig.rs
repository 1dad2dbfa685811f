//! Trigonometry. Angles going in are degrees, which reduce exactly, so 90° gives exactly 0 and 1.

use std::f64::consts::PI;

use super::coefficients::{ARCTANGENT, COSINE, SINE};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, Pair, rarely};

/// A unit for angles. Both numbers are given, so that each can be exact.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub per_radian: f64,
    pub half_turn: f64,
}

impl Unit {
    pub const RADIANS: Self = Self::arc(1.0);
    pub const DEGREES: Self = Self { per_radian: 180.0 / PI, half_turn: 180.0 };

    /// Length along a circle.
    #[inline(always)]
    pub const fn arc(radius: f64) -> Self {
        Self { per_radian: radius, half_turn: PI * radius }
    }
}

/// An arctangent up to its division, after which a kernel may wait.
#[derive(Clone, Copy)]
pub(crate) struct Slope<L: Lanes> {
    /// The shorter side over the longer, and its square.
    tangent: L,
    square: L,
    /// Whether `y` is the longer.
    steep: L::Mask,
}

impl<L: Lanes> Slope<L> {
    /// `x` and `y` must not both be zero, and must be NaN together or not at all.
    #[inline(always)]
    pub fn new(y: L, x: L) -> Self {
        let (rise, run) = (y.abs(), x.abs());
        let tangent = rise.min(run) / rise.max(run);
        Self { tangent, square: tangent * tangent, steep: run.lt(rise) }
    }

    /// From `y²` and `x²`, which saves a square root where one of them is a length.
    #[inline(always)]
    pub fn from_squares(y_square: L, x_square: L) -> Self {
        let square = y_square.min(x_square) / y_square.max(x_square);
        Self { tangent: square.sqrt(), square, steep: x_square.lt(y_square) }
    }

    /// The angle of `(|x|, |y|)`.
    #[inline(always)]
    pub fn acute(self, unit: Unit) -> L {
        let axis = self.tangent.constant(-unit.half_turn / 2.0).keep(self.steep);
        FromAxis { axis, tangent: self.tangent, square: self.square }.angle(unit).abs()
    }

    /// The angle of `(x, |y|)`, from 0 to half a turn.
    #[inline(always)]
    pub fn angle(self, x: L, unit: Unit) -> L {
        self.unfold(x, unit).angle(unit)
    }

    /// [`Self::angle`] up to its polynomial.
    #[inline(always)]
    pub fn unfold(self, x: L, unit: Unit) -> FromAxis<L> {
        let behind = x.constant(unit.half_turn).keep(x.lt(x.constant(0.0)));
        FromAxis {
            axis: L::select(self.steep, x.constant(unit.half_turn / 2.0), behind),
            tangent: self.tangent.times_sign_of(x).xor_bits(x.constant(-0.0).keep(self.steep)),
            square: self.square,
        }
    }
}

/// An angle as that of the nearest axis, and the tangent of the rest with its square.
#[derive(Clone, Copy)]
pub(crate) struct FromAxis<L> {
    axis: L,
    tangent: L,
    square: L,
}

impl<L: Lanes> FromAxis<L> {
    #[inline(always)]
    pub fn angle(self, unit: Unit) -> L {
        self.tangent.mul_add(ARCTANGENT.at(self.square, unit.per_radian), self.axis)
    }
}

/// The sine and cosine of any angle in degrees. They are NaN if it is not finite.
#[inline(always)]
pub(crate) fn sin_cos<L: Lanes>(degrees: L) -> (L, L) {
    let (rest, sign) = remove_half_turns(degrees);
    let (sin, cos) = sin_cos_within_90(rest);
    (sin.xor_bits(sign), cos.xor_bits(sign))
}

/// [`sin_cos_within_90`] of a latitude and [`sin_cos`] of a longitude, which share their constants.
#[inline(always)]
pub(crate) fn sin_cos_of_place<L: Lanes>(latitude: L, longitude: L) -> [(L, L); 2] {
    let (rest, sign) = remove_half_turns(longitude);
    let (sin, cos) = sin_cos_within_90(Pair(latitude, rest));
    [(sin.0, cos.0), (sin.1.xor_bits(sign), cos.1.xor_bits(sign))]
}

/// The sine and cosine of an angle in [-90, 90] degrees.
#[inline(always)]
pub(crate) fn sin_cos_within_90<L: Lanes>(degrees: L) -> (L, L) {
    let size = degrees.abs();
    let complement = size.constant(90.0) - size;
    let steep = complement.lt(size);
    let (sin, cos) = sin_cos_within_45(complement.min(size));
    (L::select(steep, cos, sin).times_sign_of(degrees), L::select(steep, sin, cos))
}

#[inline(always)]
fn sin_cos_within_45<L: Lanes>(degrees: L) -> (L, L) {
    let square = degrees * degrees;
    (degrees * SINE.at(square, 1.0), COSINE.at(square, 1.0))
}

/// The exact rest after whole half turns, and a sign bit that is set if there was an odd number.
#[inline(always)]
fn remove_half_turns<L: Lanes>(mut degrees: L) -> (L, L) {
    if is_huge(degrees).any() {
        rarely();
        degrees = L::apart(
            degrees.token(),
            #[inline(always)]
            move || remove_turns(degrees),
        );
    }
    // Adding this rounds to a whole number, which lands in the lowest bits.
    let rounder = degrees.constant(1.5 / L::Scalar::ULP);
    let count = degrees.mul_add(degrees.constant(1.0 / 180.0), rounder);
    ((count - rounder).mul_add(degrees.constant(-180.0), degrees), count.low_bit_as_sign())
}

/// Below this a multiple of 180 is exact in f32, and the rest overshoots 90 by under 0.01.
#[inline(always)]
fn is_huge<L: Lanes>(degrees: L) -> L::Mask {
    degrees.constant(65536.0).lt(degrees.abs())
}

/// Takes whole turns off the huge angles, some 16 bits at a time.
#[inline(always)]
fn remove_turns<L: Lanes>(mut degrees: L) -> L {
    let one = degrees.constant(1.0);
    while is_huge(degrees).any() {
        let power = degrees.and_bits(one.constant(f64::INFINITY));
        let half = (power * one.constant(1.0 / 16_777_216.0)).at_least(one) * one.constant(180.0);
        // They come off in two halves, so that none overflows.
        let taken = (degrees / (half + half)).whole() * half;
        degrees = L::select(is_huge(degrees), (degrees - taken) - taken, degrees);
    }
    degrees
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
        let half = angle.mul_add(angle.constant(90.0 / PI), angle.constant(0.0));
        // A tick's turn needs no folding, and has the same bits without it, as -0 is gone.
        let (sin, cos) = if half.abs().lt(half.constant(45.0)).all() {
            sin_cos_within_45(half)
        } else {
            rarely();
            sin_cos_within_90(remove_half_turns(half).0)
        };
        let twice = sin + sin;
        Self { sin: twice * cos, versine: twice * sin }
    }

    #[inline(always)]
    pub fn from_sin_cos(sin: L, cos: L) -> Self {
        let fall = cos.constant(1.0) - cos;
        // Half the squared chord: unlike `fall`, it keeps its digits where the turn is small.
        let small = sin.mul_add(sin, fall * fall) * cos.constant(0.5);
        Self { sin, versine: L::select(fall.lt(cos.constant(0.125)), small, fall) }
    }

    /// How `(x, y)` changes when turned from the x axis toward the y axis.
    #[inline(always)]
    pub fn change(self, x: L, y: L) -> (L, L) {
        (-y.mul_add(self.sin, x * self.versine), x.mul_add(self.sin, -(y * self.versine)))
    }
}
