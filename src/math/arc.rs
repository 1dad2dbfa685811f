//! Distance between unit vectors: the formula behind matrices and neighbours.

use std::f64::consts::{PI, SQRT_2};

use super::Vec3;
use super::coefficients::ARC;
use super::polynomial::evaluate;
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

    /// The great-circle distance on a sphere of this radius.
    #[inline(always)]
    pub fn arc(self, radius: f64) -> L {
        let square = self.square;
        let ratio = evaluate(
            square,
            ARC.terms::<L::Scalar>().len(),
            #[inline(always)]
            |term| square.constant(coefficient::<L::Scalar>(radius, term)),
        );
        self.scale(ratio, square.constant(-PI * radius))
    }

    /// The same bits as [`Self::arc`], for loops too short to repay working out its coefficients.
    #[inline(always)]
    pub fn arc_on(self, scale: &ArcScale<L::Scalar>) -> L {
        self.scale(scale.ratio(self.square), L::splat(self.square.token(), -scale.half_turn))
    }

    /// The arc from its `ratio` to the chord. The far side takes no more roundings than the near.
    #[inline(always)]
    fn scale(self, ratio: L, minus_half_turn: L) -> L {
        self.square.sqrt().mul_add(ratio, minus_half_turn.keep(self.far)).abs()
    }
}

/// What [`Chord::arc`] needs of a radius.
#[derive(Clone, Copy)]
pub(crate) struct ArcScale<T> {
    half_turn: T,
    coefficients: [T; ARC.double.len()],
}

impl<T: Real> ArcScale<T> {
    #[inline(always)]
    pub fn new(radius: f64) -> Self {
        let mut coefficients = [T::default(); _];
        for (term, value) in coefficients[..ARC.terms::<T>().len()].iter_mut().enumerate() {
            *value = T::from_f64(coefficient::<T>(radius, term));
        }
        Self { half_turn: T::from_f64(PI * radius), coefficients }
    }

    /// The same bits as [`Chord::arc`], for a squared chord that does not go to the antipode.
    #[inline(always)]
    pub fn near_arc<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        square.sqrt() * self.ratio(square)
    }

    #[inline(always)]
    fn ratio<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        evaluate(
            square,
            ARC.terms::<T>().len(),
            #[inline(always)]
            |term| L::splat(square.token(), self.coefficients[term]),
        )
    }
}

#[inline(always)]
fn coefficient<T: Real>(radius: f64, term: usize) -> f64 {
    let scaled = ARC.terms::<T>()[term] * radius;
    // Half the circumference rounds, and far pairs inherit that. Adding half of it to the arc at a
    // quarter circle, where all other errors peak too, shares it between the two sides.
    let rounding = T::from_f64(PI * radius).into() - PI * radius;
    if term == 1 { scaled + rounding * (SQRT_2 / 8.0) } else { scaled }
}

/// The squared angle under a squared chord of at most 2.
#[inline(always)]
pub(crate) fn squared_angle<L: Lanes>(square: L) -> L {
    let ratio = ARC.at(square, 1.0);
    square * ratio * ratio
}
