//! Trigonometry. Sine and cosine take degrees, because range reduction is then exact, and 90° gives
//! exactly 1 and 0.

use std::f64::consts::PI;

use super::coefficients::{ARCTANGENT, COSINE, SINE};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, Pair, rarely};

/// A unit for angles. Each field could be derived from the other, but both are stored so that
/// neither has the rounding error of that conversion.
#[derive(Clone, Copy)]
pub(crate) struct AngleUnit {
    pub per_radian: f64,
    pub half_turn: f64,
}

impl AngleUnit {
    pub const RADIANS: Self = Self::arc(1.0);
    pub const DEGREES: Self = Self { per_radian: 180.0 / PI, half_turn: 180.0 };

    /// Measures an angle as the length of its arc on a circle of this radius.
    #[inline(always)]
    pub const fn arc(radius: f64) -> Self {
        Self { per_radian: radius, half_turn: PI * radius }
    }
}

/// The first stage of `atan2(y, x)`: the reduction to the first octant, which ends in a division. A
/// pipelined kernel can leave the rest to its second stage.
#[derive(Clone, Copy)]
pub(crate) struct Atan2<L: Lanes> {
    /// The smaller of `|x|` and `|y|` divided by the larger, and the square of that.
    tangent: L,
    square: L,
    /// Whether `|y|` is the larger.
    steep: L::Mask,
}

impl<L: Lanes> Atan2<L> {
    /// `x` and `y` must not both be zero, and must be NaN together or not at all.
    #[inline(always)]
    pub fn new(y: L, x: L) -> Self {
        let (rise, run) = (y.abs(), x.abs());
        let tangent = rise.min(run) / rise.max(run);
        Self { tangent, square: tangent * tangent, steep: run.lt(rise) }
    }

    /// As [`Self::new`], from `y²` and `x²`. This saves a square root where one of the two is a
    /// vector's length.
    #[inline(always)]
    pub fn from_squares(y_square: L, x_square: L) -> Self {
        let square = y_square.min(x_square) / y_square.max(x_square);
        Self { tangent: square.sqrt(), square, steep: x_square.lt(y_square) }
    }

    /// `atan2(|y|, |x|)`, from 0 to a quarter turn.
    #[inline(always)]
    pub fn acute(self, unit: AngleUnit) -> L {
        let axis = self.tangent.constant(-unit.half_turn / 2.0).keep(self.steep);
        ReducedAngle { axis, tangent: self.tangent, square: self.square }.angle(unit).abs()
    }

    /// `atan2(|y|, x)`, from 0 to half a turn. Only the sign of `x` is used.
    #[inline(always)]
    pub fn angle(self, x: L, unit: AngleUnit) -> L {
        self.reduced(x, unit).angle(unit)
    }

    /// Does all of [`Self::angle`] except for evaluating the polynomial.
    #[inline(always)]
    pub fn reduced(self, x: L, unit: AngleUnit) -> ReducedAngle<L> {
        let behind = x.constant(unit.half_turn).keep(x.lt(x.constant(0.0)));
        ReducedAngle {
            axis: L::select(self.steep, x.constant(unit.half_turn / 2.0), behind),
            tangent: self.tangent.times_sign_of(x).xor_bits(x.constant(-0.0).keep(self.steep)),
            square: self.square,
        }
    }
}

/// The angle `axis + atan(tangent)`, where `axis` is the nearest multiple of a quarter turn.
/// `square` is the square of `tangent`.
#[derive(Clone, Copy)]
pub(crate) struct ReducedAngle<L> {
    axis: L,
    tangent: L,
    square: L,
}

impl<L: Lanes> ReducedAngle<L> {
    #[inline(always)]
    pub fn angle(self, unit: AngleUnit) -> L {
        self.tangent.mul_add(ARCTANGENT.at(self.square, unit.per_radian), self.axis)
    }
}

/// The sine and cosine of any angle in degrees. They are NaN if it is not finite.
#[inline(always)]
pub(crate) fn sin_cos<L: Lanes>(degrees: L) -> (L, L) {
    let (remainder, sign) = remove_half_turns(degrees);
    let (sin, cos) = sin_cos_within_90(remainder);
    (sin.xor_bits(sign), cos.xor_bits(sign))
}

/// [`sin_cos_within_90`] of a latitude and [`sin_cos`] of a longitude. They are computed together
/// so that each coefficient is loaded once.
#[inline(always)]
pub(crate) fn sin_cos_of_place<L: Lanes>(latitude: L, longitude: L) -> [(L, L); 2] {
    let (remainder, sign) = remove_half_turns(longitude);
    let (sin, cos) = sin_cos_within_90(Pair(latitude, remainder));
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

/// Exact range reduction by multiples of 180°. Returns the remainder, which is within about ±90°,
/// and a sign bit that is set if the multiple was odd.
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
    // Adding this magic number rounds to an integer, and leaves that integer in the lowest bits of
    // the mantissa.
    let magic = degrees.constant(1.5 / L::Scalar::ULP);
    let count = degrees.mul_add(degrees.constant(1.0 / 180.0), magic);
    ((count - magic).mul_add(degrees.constant(-180.0), degrees), count.low_bit_as_sign())
}

/// Whether an angle is too large to reduce in one step. Up to this limit, the multiple of 180 is
/// exact in `f32`, and the remainder exceeds 90 by less than 0.01.
#[inline(always)]
fn is_huge<L: Lanes>(degrees: L) -> L::Mask {
    degrees.constant(65536.0).lt(degrees.abs())
}

/// Subtracts multiples of 360° exactly from the huge angles until none is huge. Each iteration
/// removes about 16 bits of magnitude.
#[inline(always)]
fn remove_turns<L: Lanes>(mut degrees: L) -> L {
    let one = degrees.constant(1.0);
    while is_huge(degrees).any() {
        let power = degrees.and_bits(one.constant(f64::INFINITY));
        let half = (power * one.constant(1.0 / 16_777_216.0)).at_least(one) * one.constant(180.0);
        // The multiple is subtracted in two halves, because the whole of it could overflow.
        let taken = (degrees / (half + half)).whole() * half;
        degrees = L::select(is_huge(degrees), (degrees - taken) - taken, degrees);
    }
    degrees
}

/// A rotation in a plane. It stores the versine, `1 - cos`, instead of the cosine. For a small
/// angle the cosine rounds to 1, which would lengthen a vector a little on every tick.
#[derive(Clone, Copy)]
pub(crate) struct PlaneRotation<L> {
    pub sin: L,
    pub versine: L,
}

impl<L: Lanes> PlaneRotation<L> {
    #[inline(always)]
    pub fn from_radians(angle: L) -> Self {
        let half = angle.mul_add(angle.constant(90.0 / PI), angle.constant(0.0));
        // The small angle of one tick needs no range reduction. Skipping it gives the same bits,
        // because adding 0 above has already replaced -0 with +0.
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
        let one_minus_cos = cos.constant(1.0) - cos;
        // The versine is also half the squared chord. For a small angle, that form avoids the
        // cancellation in `1 - cos`.
        let from_chord = sin.mul_add(sin, one_minus_cos * one_minus_cos) * cos.constant(0.5);
        Self {
            sin,
            versine: L::select(one_minus_cos.lt(cos.constant(0.125)), from_chord, one_minus_cos),
        }
    }

    /// The change in `(x, y)` when it is rotated from the x axis toward the y axis.
    #[inline(always)]
    pub fn change(self, x: L, y: L) -> (L, L) {
        (-y.mul_add(self.sin, x * self.versine), x.mul_add(self.sin, -(y * self.versine)))
    }
}
