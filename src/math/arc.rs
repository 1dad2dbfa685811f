//! Distance between unit vectors: the formula behind matrices and neighbours.

use std::f64::consts::{PI, SQRT_2};

use super::Vec3;
use super::coefficients::ARC;
use crate::Real;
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

    /// One that is known not to go to the antipode.
    #[inline(always)]
    pub fn near(square: L) -> Self {
        Self { square, far: square.constant(1.0).lt(square.constant(0.0)) }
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
}

/// The squared angle under a squared chord of at most 2.
#[inline(always)]
pub(crate) fn squared_angle<L: Lanes>(square: L) -> L {
    let ratio = ARC.at(square, 1.0);
    square * ratio * ratio
}
