//! Trigonometry. Angles going in are degrees, which reduce exactly, so 90° gives exactly 0 and 1.

use std::f64::consts::PI;

use super::coefficients::{ARCTANGENT, COSINE, SINE};
use crate::real::Sealed;
use crate::simd::{Lanes, Mask, rarely};

/// A unit for angles. Both numbers are given, so that each can be exact.
#[derive(Clone, Copy)]
pub(crate) struct Unit {
    pub per_radian: f64,
    pub half_turn: f64,
}

impl Unit {
    pub const RADIANS: Self = Self::arc(1.0);
    pub const DEGREES: Self = Self::with_half_turn(180.0);

    /// Length along a circle.
    #[inline(always)]
    pub const fn arc(radius: f64) -> Self {
        Self { per_radian: radius, half_turn: PI * radius }
    }

    #[inline(always)]
    pub const fn with_half_turn(half_turn: f64) -> Self {
        Self { per_radian: half_turn / PI, half_turn }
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
        let angle = self.tangent * ARCTANGENT.at(self.square, unit.per_radian);
        L::select(self.steep, angle.constant(unit.half_turn / 2.0) - angle, angle)
    }

    /// The angle of `(x, |y|)`, from 0 to half a turn.
    #[inline(always)]
    pub fn angle(self, x: L, unit: Unit) -> L {
        let acute = self.acute(unit);
        L::select(x.lt(x.constant(0.0)), x.constant(unit.half_turn) - acute, acute)
    }
}

/// An angle folded into the first octant, after which a kernel may wait.
#[derive(Clone, Copy)]
pub(crate) struct Folded<L: Lanes> {
    /// The angle or its complement, in degrees, and its square.
    small: L,
    square: L,
    /// Whether it is the complement.
    steep: L::Mask,
    /// The signs of these two are those of the sine and the cosine.
    sin_sign: L,
    cos_sign: L,
}

impl<L: Lanes> Folded<L> {
    /// An angle in [-90, 90] degrees.
    #[inline(always)]
    pub fn within_90(degrees: L) -> Self {
        let size = degrees.abs();
        let complement = size.constant(90.0) - size;
        let (small, steep) = (complement.min(size), complement.lt(size));
        Self {
            small,
            square: small * small,
            steep,
            sin_sign: degrees,
            cos_sign: size.constant(0.0),
        }
    }

    /// Any angle in degrees. The results are NaN if it is not finite.
    #[inline(always)]
    pub fn new(degrees: L) -> Self {
        let (rest, sign) = remove_half_turns(degrees);
        Self { sin_sign: rest.xor_bits(sign), cos_sign: sign, ..Self::within_90(rest) }
    }

    #[inline(always)]
    pub fn sin_cos(self) -> (L, L) {
        let (sin, cos) = (self.small * SINE.at(self.square, 1.0), COSINE.at(self.square, 1.0));
        (
            L::select(self.steep, cos, sin).times_sign_of(self.sin_sign),
            L::select(self.steep, sin, cos).xor_bits(self.cos_sign),
        )
    }
}

/// The exact rest after whole half turns, and a sign bit that is set if there was an odd number.
#[inline(always)]
fn remove_half_turns<L: Lanes>(mut degrees: L) -> (L, L) {
    // Adding this rounds to a whole number, which lands in the lowest bits.
    let (rounder, one) = (degrees.constant(1.5 / L::Scalar::ULP), degrees.constant(1.0));
    loop {
        // Up to here a multiple of 180 is exact in f32, and the rest overshoots 90 by under 0.01.
        let huge = degrees.constant(65536.0).lt(degrees.abs());
        if !huge.any() {
            break;
        }
        rarely();
        // Whole turns come off some 16 bits at a time, and in two halves so that none overflows.
        let power = degrees.and_bits(one.constant(f64::INFINITY));
        let half = (power * one.constant(1.0 / 16_777_216.0)).at_least(one) * one.constant(180.0);
        let taken = (degrees / (half + half)).whole() * half;
        degrees = L::select(huge, (degrees - taken) - taken, degrees);
    }
    let count = degrees.mul_add(degrees.constant(1.0 / 180.0), rounder);
    ((count - rounder).mul_add(degrees.constant(-180.0), degrees), count.low_bit_as_sign())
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
            (half * SINE.at(half * half, 1.0), COSINE.at(half * half, 1.0))
        } else {
            rarely();
            Folded::within_90(remove_half_turns(half).0).sin_cos()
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
