//! Distance between unit vectors: the formula behind matrices and neighbours.

use std::f64::consts::{PI, SQRT_2};

use super::coefficients::ARC;
use super::{Folded, Vec3};
use crate::Real;
use crate::real::Sealed;
use crate::simd::Lanes;

/// The chord from one unit vector to another or to its antipode, whichever is shorter. Unlike a
/// dot product, it keeps its digits at both ends of the range.
#[derive(Clone, Copy)]
pub(crate) struct Chord<L: Lanes> {
    /// Its squared length, in [0, 2].
    pub square: L,
    /// Whether it goes to the antipode.
    pub far: L::Mask,
}

impl<L: Lanes> Chord<L> {
    #[inline(always)]
    pub fn between(a: Vec3<L>, b: Vec3<L>) -> Self {
        let (direct, opposite) = ((a - b).square(), (a + b).square());
        Self { square: opposite.min(direct), far: opposite.lt(direct) }
    }

    /// The great-circle distance on a sphere of this radius.
    #[inline(always)]
    pub fn arc(self, radius: f64) -> L {
        // Half the circumference rounds, and far pairs inherit that. Adding half of it to the arc at
        // a quarter circle, where all other errors peak too, shares it between the two sides.
        let rounding = L::Scalar::from_f64(PI * radius).into() - PI * radius;
        let near =
            self.square.sqrt() * ARC.tilted_at(self.square, radius, rounding * (SQRT_2 / 8.0));
        L::select(self.far, near.constant(PI * radius) - near, near)
    }

    /// Both parts in one value, for storing: negative if far.
    #[inline(always)]
    pub fn pack(self) -> L {
        L::select(self.far, self.square.constant(-L::Scalar::TINY) - self.square, self.square)
    }

    #[inline(always)]
    pub fn unpack(packed: L) -> Self {
        Self { square: packed.abs(), far: packed.lt(packed.constant(0.0)) }
    }
}

/// A finite bound on `|a - b|²` for all unit vectors whose [`Chord::arc`] is at most `distance`.
#[inline(always)]
pub(crate) fn reach<L: Lanes>(distance: L, radius: f64) -> L {
    let half_angle = distance * distance.constant(90.0 / (PI * radius));
    let (half_chord, _) = Folded::within_90(half_angle.at_most(distance.constant(90.0))).sin_cos();
    // Several times the relative error of the two conversions, and what underflow can hide.
    let margin = 1.0 + 64.0 * L::Scalar::ULP;
    (half_chord * half_chord)
        .mul_add(distance.constant(4.0 * margin), distance.constant(L::Scalar::TINY))
}
