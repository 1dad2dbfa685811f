//! The two kinds of distance.
//!
//! Each turns a position into a *stored point*, such that the distance between two positions rises
//! with the squared length of the difference between their stored points. That is the pair's
//! *square*. Searches compare squares wherever they can, since those need no root or arctangent.

use std::f64::consts::PI;

use super::bounds::Bounds;
use crate::Real;
use crate::kernels::distance::outward;
use crate::math::{ArcScale, Chord, Sphere, Vec3, World, sin_cos_within_90};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MetricKind {
    /// Along the surface. Points are stored as unit vectors from the centre.
    Surface,
    /// In a straight line. Points are stored as given, times a power of two.
    Straight,
}

/// An angle in radians, or a square, below this is under a quarter turn. The chord to such a
/// point is surely shorter than the chord to its antipode.
const NEAR_SIDE: f64 = 1.5;
/// Up to this angle, [`squared_chord_series`] is too large by less than a part in a million.
const SMALL_ANGLE: f64 = 0.5;
/// Squares above this get the stand-in of [`Metric::square_for_nearest`], which equals them here.
const FAR_SQUARE: f64 = 3.0;
/// Well above both the relative error of [`squared_chord_series`] and [`Metric::MARGIN`].
const DOUBT: f64 = 2e-5;

#[derive(Clone, Copy)]
pub(crate) struct Metric<T> {
    pub kind: MetricKind,
    pub sphere: Sphere<T>,
    /// The true length of a stored length of 1, and its inverse.
    pub unit: T,
    pub per_unit: T,
    arc: ArcScale<T>,
}

impl<T: Real> Metric<T> {
    /// Many times the relative error of a square or a distance.
    const MARGIN: f64 = 64.0 * T::ULP;
    /// Many times the absolute error that underflow can cause in a square.
    const UNDERFLOW: f64 = 16.0 * T::TINY * T::ULP;

    pub fn new(kind: MetricKind, sphere: Sphere<T>) -> Self {
        let radius: f64 = sphere.radius.into();
        // On a planet whose radius is in this range, no square overflows or underflows: not for
        // points 1e6 radii out, nor for points one ulp apart at 1e-6 radii. Others are scaled.
        let ordinary = if T::IS_SINGLE { 1e-6..1e12 } else { 1e-120..1e120 };
        let unit = match kind {
            MetricKind::Surface => radius,
            MetricKind::Straight if ordinary.contains(&radius) => 1.0,
            MetricKind::Straight => f64::from_bits(radius.to_bits() & f64::INFINITY.to_bits()),
        };
        Self {
            kind,
            sphere,
            unit: T::from_f64(unit),
            per_unit: T::from_f64(1.0 / unit),
            arc: ArcScale::new(radius),
        }
    }

    #[inline(always)]
    pub fn on_surface(&self) -> bool {
        self.kind == MetricKind::Surface
    }

    /// The planet's centre, as a stored point.
    pub fn center(&self) -> [T; 3] {
        let scale = if self.on_surface() { T::default() } else { self.per_unit };
        self.sphere.center.map(|part| part * scale)
    }

    /// Positions as they are stored, and NaN throughout if not finite.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn store<L: Lanes<Scalar = T>>(&self, positions: Vec3<L>) -> Vec3<L> {
        let token = positions.x.token();
        match self.kind {
            MetricKind::Surface => outward(World { token, sphere: &self.sphere }, positions),
            MetricKind::Straight => (positions * L::splat(token, self.per_unit)).finite_or_nan(),
        }
    }

    /// [`Self::store`] for one position, except that on the surface it is not normalised.
    #[inline(always)]
    pub fn store_roughly(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        let [a, b, c] = if self.on_surface() { self.sphere.center } else { [T::default(); 3] };
        [(x - a) * self.per_unit, (y - b) * self.per_unit, (z - c) * self.per_unit]
    }

    /// The distance between stored points, by the formula that results are promised in.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn distance<L: Lanes<Scalar = T>>(&self, a: Vec3<L>, b: Vec3<L>) -> L {
        match self.kind {
            MetricKind::Surface => Chord::between(a, b).arc_on(&self.arc),
            MetricKind::Straight => self.near_distance(Self::square::<L, false>(a - b)),
        }
    }

    /// The square for the difference of two stored points, rounded just as [`Self::distance`] rounds it.
    #[inline(always)]
    pub fn square<L: Lanes<Scalar = T>, const ON_SURFACE: bool>(offset: Vec3<L>) -> L {
        if ON_SURFACE { offset.square() } else { offset.unfused_square() }
    }

    /// [`Self::distance`] from [`Self::square`]. On the surface the pair must be on the near side, as any
    /// within an [`exact_square_limit`](Self::exact_square_limit) or a [short](Self::is_short) distance is.
    #[inline(always)]
    pub fn near_distance<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        match self.kind {
            MetricKind::Surface => self.arc.near_arc(square),
            MetricKind::Straight => square.sqrt() * L::splat(square.token(), self.unit),
        }
    }

    /// The square up to which a pair is within `radius`, and beyond which it is not.
    ///
    /// It is found by trying the 64 floats around an estimate. A distance is within a few roundings
    /// of a rising function of its square. So if a long run of those floats pass and all after them
    /// fail, every smaller square passes and every larger one fails.
    ///
    /// `None` if the radius is extreme, or if rounding mixes passes with failures, as it rarely does.
    #[inline(always)]
    pub fn exact_square_limit<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        radius: T,
    ) -> Option<T> {
        const RUN: u32 = 20;
        let length: f64 = (radius * self.per_unit).into();
        let longest = if self.on_surface() { NEAR_SIDE } else { T::HUGE.sqrt() / 2.0 };
        if !(2.0 * T::TINY.sqrt()..longest).contains(&length) {
            return None;
        }
        let mut estimate = L::splat(token, T::from_f64(length));
        if self.on_surface() {
            let (sin, _) = sin_cos_within_90(estimate * estimate.constant(90.0 / PI));
            estimate = sin + sin;
        }
        let estimate = (estimate * estimate).first();
        let mut squares = [estimate; 64];
        for (at, square) in squares.iter_mut().enumerate() {
            *square = estimate.step(at as i32 - 32);
        }
        let mut within = 0;
        for at in (0..64).step_by(L::LEN) {
            let distances = self.near_distance(L::load(token, &squares[at..]));
            within |= distances.le(L::splat(token, radius)).bits() << at;
        }
        let count = within.trailing_ones();
        let is_settled = (RUN..=64 - RUN).contains(&count) && within.count_ones() == count;
        is_settled.then(|| squares[count as usize - 1])
    }

    /// For debug assertions: whether the square of two stored points is within the upper bound for
    /// their distance.
    #[inline(always)]
    pub fn margin_holds<L: Lanes<Scalar = T>>(&self, a: Vec3<L>, b: Vec3<L>) -> bool {
        !self.square_upper_bound(self.distance(a, b)).lt((a - b).square()).any()
    }

    /// An upper bound on the square of any pair within `distance`, and on the
    /// [square](Self::square_for_nearest) to any box that holds such a target.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn square_upper_bound<L: Lanes<Scalar = T>>(&self, distance: L) -> L {
        let length = distance * L::splat(distance.token(), self.per_unit);
        if !self.on_surface() {
            return self.with_margin(length * length);
        }
        let mut square = squared_chord_series(length);
        let is_large = length.constant(SMALL_ANGLE).lt(length);
        if is_large.any() {
            rarely();
            square = L::select(is_large, square_for_large_angle(length), square);
        }
        self.with_margin(square)
    }

    /// A square above which no pair is within `distance`. Unlike [`Self::square_upper_bound`], it is
    /// never a stand-in, so it is tight for plain squares on the far side too.
    #[inline(always)]
    pub fn square_surely_beyond<L: Lanes<Scalar = T>>(&self, distance: L) -> L {
        let bound = self.square_upper_bound(distance);
        let is_stand_in = bound.constant(FAR_SQUARE).lt(bound);
        if !(self.on_surface() && is_stand_in.any()) {
            return bound;
        }
        // The squares to a point and to its antipode add up to 4, but for roundings.
        let square = bound.constant(4.0 + Self::MARGIN) - bound.constant(FAR_SQUARE) / bound;
        L::select(is_stand_in, square, bound)
    }

    /// A square up to which every pair is within `distance`. It is never below 0, since a pair whose
    /// square is 0 has a distance of 0.
    #[inline(always)]
    pub fn square_surely_within<L: Lanes<Scalar = T>>(&self, distance: L) -> L {
        let bound = self.square_surely_beyond(distance).min(distance.constant(T::HUGE / 8.0));
        let square = bound * bound.constant(1.0 - DOUBT) - bound.constant(T::TINY);
        let half_turn = PI * (1.0 + Self::MARGIN) * self.unit.into();
        let reaches_all = if self.on_surface() { half_turn } else { f64::INFINITY };
        L::select(
            distance.constant(reaches_all).le(distance),
            square.constant(f64::INFINITY),
            square.max(square.constant(0.0)),
        )
    }

    /// Whether [`Self::square_range`] and [`Self::near_distance`] hold for distances up to the `longest`.
    /// In space they hold for any.
    pub fn is_short(&self, longest: impl FnOnce() -> f64) -> bool {
        !self.on_surface() || longest() * self.per_unit.into() < SMALL_ANGLE
    }

    /// Two squares, such that a pair below the first is surely within `distance`, and a pair above the
    /// second is surely not. The distance must be [short](Self::is_short), and not subnormal.
    #[inline(always)]
    pub fn square_range<L: Lanes<Scalar = T>, const ON_SURFACE: bool>(
        &self,
        distance: L,
    ) -> [L; 2] {
        let length = distance * L::splat(distance.token(), self.per_unit);
        let square = if ON_SURFACE { squared_chord_series(length) } else { length * length };
        [
            square.mul_add(square.constant(1.0 - DOUBT), square.constant(-T::TINY)),
            square.mul_add(square.constant(1.0 + DOUBT), square.constant(T::TINY)),
        ]
    }

    /// Whether all lanes are small enough for [`Self::with_margin`].
    #[inline(always)]
    pub fn is_near_side<L: Lanes<Scalar = T>>(&self, square: L) -> bool {
        !self.on_surface() || square.lt(square.constant(NEAR_SIDE)).all()
    }

    /// `square` with a margin for rounding. If a pair on the near side has `square`, no pair that is
    /// as near has more than this.
    #[inline(always)]
    pub fn with_margin<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        square * square.constant(1.0 + Self::MARGIN) + square.constant(Self::UNDERFLOW)
    }

    /// Given the [upper bound](Self::square_upper_bound) for some distance, a square that is safely
    /// below that of any pair at that very distance.
    #[inline(always)]
    pub fn square_below_ties<L: Lanes<Scalar = T>>(&self, bound: L) -> L {
        let most = if self.on_surface() { FAR_SQUARE } else { T::HUGE / 8.0 };
        bound.min(bound.constant(most)) * bound.constant(0.998)
    }

    /// The least square from `point` to a box, or a stand-in for it for a box on the far side of the planet.
    ///
    /// Near the antipode every square rounds to 4, so `nearest` could skip no box of a crowd there.
    /// The chord from the antipode keeps its digits. So there this gives [`FAR_SQUARE`] over that
    /// chord's square, which also rises with distance, and is never less than the square itself.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn square_for_nearest<L: Lanes<Scalar = T>>(&self, bounds: Bounds<L>, point: Vec3<L>) -> L {
        let square = bounds.square_to_point(point);
        let far = square.constant(FAR_SQUARE).lt(square);
        if self.on_surface() && far.any() {
            let stand_in = square.constant(FAR_SQUARE) / bounds.farthest_square(-point);
            return L::select(far, stand_in.max(square), square);
        }
        square
    }

    /// A lower bound on the distance to any point in the box, which holds exactly and has no margin.
    /// An arc can round down as its chord grows, so on the surface such a bound is known only for a
    /// box of no size. For any other it is 0.
    #[inline(always)]
    pub fn least_distance<L: Lanes<Scalar = T>>(&self, bounds: Bounds<L>, point: Vec3<L>) -> L {
        let distance = self.distance(point, bounds.nearest_to(point));
        if self.on_surface() { distance.keep(bounds.low.eq(bounds.high)) } else { distance }
    }
}

/// The squared chord under `angle` is 2 - 2 cos. This is three terms of its Taylor series, which are
/// never too small.
#[inline(always)]
fn squared_chord_series<L: Lanes>(angle: L) -> L {
    let square = angle * angle;
    let series = square.mul_add(square.constant(1.0 / 360.0), square.constant(-1.0 / 12.0));
    (square * square).mul_add(series, square)
}

/// The squared chord under `angle`, or its stand-in where that is larger, to within a few roundings.
#[inline(always)]
fn square_for_large_angle<L: Lanes>(angle: L) -> L {
    // This is a little short, so that rounding never leaves the stand-in too small near the antipode.
    let half_turn = angle.constant(PI - 16.0 * L::Scalar::ULP);
    let to_antipode = (half_turn - angle).at_least(angle.constant(0.0));
    let (sin, _) = sin_cos_within_90(angle.min(to_antipode) * angle.constant(90.0 / PI));
    let square = (sin + sin) * (sin + sin);
    let far = (angle.constant(4.0) - square).max(angle.constant(FAR_SQUARE) / square);
    L::select(to_antipode.lt(angle), far, square)
}
