//! The great-circle distance between unit vectors, from their chord. Distance matrices and
//! neighbour searches both use this formula.

use std::f64::consts::{PI, SQRT_2};

use super::Vec3;
use super::coefficients::ARC;
use super::polynomial::evaluate;
use crate::Real;
use crate::simd::Lanes;

/// The chord from one unit vector to another, or to the other's antipode if that is shorter. Unlike
/// the arccosine of a dot product, it stays accurate for points that are nearly identical or nearly
/// antipodal.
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
        self.arc_from_ratio(ratio, square.constant(-PI * radius))
    }

    /// Gives the same bits as [`Self::arc`], but from precomputed coefficients. Use it where a loop
    /// is too short to amortise scaling them by the radius.
    #[inline(always)]
    pub fn arc_on(self, scale: &ArcScale<L::Scalar>) -> L {
        self.arc_from_ratio(
            scale.ratio(self.square),
            L::splat(self.square.token(), -scale.half_turn),
        )
    }

    /// Computes the arc, given `ratio`, its length divided by the chord's. For a chord to the
    /// antipode, the multiply-add also subtracts it from half the circumference, so far pairs take
    /// no more roundings than near ones.
    #[inline(always)]
    fn arc_from_ratio(self, ratio: L, minus_half_turn: L) -> L {
        self.square.sqrt().mul_add(ratio, minus_half_turn.keep(self.far)).abs()
    }
}

/// The constants of [`Chord::arc`] for one radius: half the circumference, and the polynomial's
/// coefficients times the radius.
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

    /// Gives the same bits as [`Chord::arc`], for the square of a chord that does not go to the
    /// antipode.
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

/// One coefficient of [`ARC`], scaled by the radius.
#[inline(always)]
fn coefficient<T: Real>(radius: f64, term: usize) -> f64 {
    let scaled = ARC.terms::<T>()[term] * radius;
    // Half the circumference has a rounding error, which every far pair inherits. The other errors
    // peak at a quarter circle, where the near and far formulas meet. So the second coefficient is
    // adjusted to add half of this error to the arc there, which splits it evenly between near and
    // far pairs.
    let rounding = T::from_f64(PI * radius).into() - PI * radius;
    if term == 1 { scaled + rounding * (SQRT_2 / 8.0) } else { scaled }
}

/// The square of the angle that a chord of the unit sphere subtends. `square` is the chord's
/// squared length, and must be at most 2.
#[inline(always)]
pub(crate) fn squared_angle<L: Lanes>(square: L) -> L {
    let ratio = ARC.at(square, 1.0);
    square * ratio * ratio
}
