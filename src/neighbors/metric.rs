//! The two kinds of distance. Both store a point as a vector, such that distance grows with the
//! squared difference of two of them: their *square*.

use std::f64::consts::PI;

use super::bounds::Bounds;
use crate::Real;
use crate::kernels::distance::outward;
use crate::math::{ArcScale, Chord, Sphere, Vec3, World, sin_cos_within_90};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Distance {
    /// Along the surface. Points are stored as unit vectors from the centre.
    Surface,
    /// In a straight line. Points are stored as given, times a power of two.
    Straight,
}

/// Up to this many radians, the chord to a point is surely shorter than the one to its antipode.
const NEAR_SIDE: f64 = 1.5;
/// Past this many radians a reach is on the far side's scale: see [`Metric::sharpen`].
const FAR_ANGLE: f64 = 2.0;
/// A square that only points well past that angle have.
const FAR_SQUARE: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Metric<T> {
    pub kind: Distance,
    pub sphere: Sphere<T>,
    /// The true length of a stored length of 1, and its inverse.
    pub unit: T,
    pub per_unit: T,
    arc: ArcScale<T>,
}

impl<T: Real> Metric<T> {
    /// Many times the relative error of a square or a distance.
    const MARGIN: f64 = 64.0 * T::ULP;
    /// Many times what underflow can hide in a square.
    const UNDERFLOW: f64 = 16.0 * T::TINY * T::ULP;

    pub fn new(kind: Distance, sphere: Sphere<T>) -> Self {
        let radius: f64 = sphere.radius.into();
        // Between these radii, squares fit from a last bit at 1e-6 radii out to 1e6 radii.
        let ordinary = if T::IS_SINGLE { 1e-6..1e12 } else { 1e-120..1e120 };
        let unit = match kind {
            Distance::Surface => radius,
            Distance::Straight if ordinary.contains(&radius) => 1.0,
            Distance::Straight => f64::from_bits(radius.to_bits() & f64::INFINITY.to_bits()),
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
        self.kind == Distance::Surface
    }

    /// Where the centre is among the stored points.
    pub fn center(&self) -> [T; 3] {
        let scale = if self.on_surface() { T::default() } else { self.per_unit };
        self.sphere.center.map(|part| part * scale)
    }

    /// Positions as they are stored, and NaN throughout if not finite.
    #[inline(always)]
    pub fn store<L: Lanes<Scalar = T>>(&self, positions: Vec3<L>) -> Vec3<L> {
        let token = positions.x.token();
        match self.kind {
            Distance::Surface => outward(World { token, sphere: &self.sphere }, positions),
            Distance::Straight => (positions * L::splat(token, self.per_unit)).finite_or_nan(),
        }
    }

    /// [`Self::store`], but on the surface only the direction is right.
    #[inline(always)]
    pub fn store_roughly(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        let [a, b, c] = if self.on_surface() { self.sphere.center } else { [T::default(); 3] };
        [(x - a) * self.per_unit, (y - b) * self.per_unit, (z - c) * self.per_unit]
    }

    /// The distance between stored points, by the formula that results are promised in.
    #[inline(always)]
    pub fn distance<L: Lanes<Scalar = T>>(&self, a: Vec3<L>, b: Vec3<L>) -> L {
        match self.kind {
            Distance::Surface => Chord::between(a, b).arc_on(&self.arc),
            Distance::Straight => self.near_distance(Self::square::<L, false>(a - b)),
        }
    }

    /// The square of two stored points, rounded as for their distance.
    #[inline(always)]
    pub fn square<L: Lanes<Scalar = T>, const ON_SURFACE: bool>(offset: Vec3<L>) -> L {
        if ON_SURFACE { offset.square() } else { offset.unfused_square() }
    }

    /// [`Self::distance`] from [`Self::square`], for a pair within an [exact square](Self::exact_square).
    #[inline(always)]
    pub fn near_distance<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        match self.kind {
            Distance::Surface => self.arc.near_arc(square),
            Distance::Straight => square.sqrt() * L::splat(square.token(), self.unit),
        }
    }

    /// The square up to which a pair is within `radius`, and beyond which it is not.
    ///
    /// It is found by trying the floats around an estimate. A distance is within a few roundings of
    /// a rising function of its square, so a long run of them on each side settles all others.
    /// `None` if the radius is extreme, or if rounding makes the runs overlap, as it rarely does.
    #[inline(always)]
    pub fn exact_square<L: Lanes<Scalar = T>>(&self, token: L::Token, radius: T) -> Option<T> {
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

    /// Whether two stored points are within the outer square of their distance.
    #[inline(always)]
    pub fn margin_holds<L: Lanes<Scalar = T>>(&self, a: Vec3<L>, b: Vec3<L>) -> bool {
        !self.outer_square(self.distance(a, b)).lt((a - b).square()).any()
    }

    /// A square that no pair within `distance` exceeds, nor the [sharpened](Self::sharpen) gap to
    /// any box that holds one.
    #[inline(always)]
    pub fn outer_square<L: Lanes<Scalar = T>>(&self, distance: L) -> L {
        let length = distance * L::splat(distance.token(), self.per_unit);
        let mut square = length * length;
        if self.on_surface() {
            // The series for 2 - 2 cos, cut where it errs upward.
            let series = square.mul_add(square.constant(1.0 / 360.0), square.constant(-1.0 / 12.0));
            square = (square * square).mul_add(series, square);
            let far = length.constant(FAR_ANGLE).lt(length);
            if far.any() {
                rarely();
                let rest =
                    (length.constant(PI - 16.0 * T::ULP) - length).at_least(length.constant(0.0));
                square = L::select(far, square.constant(4.0) / least_squared_chord(rest), square);
            }
        }
        self.widen(square)
    }

    /// Whether squares are small enough for [`Self::widen`].
    #[inline(always)]
    pub fn is_near_side<L: Lanes<Scalar = T>>(&self, square: L) -> bool {
        !self.on_surface() || square.lt(square.constant(NEAR_SIDE)).all()
    }

    /// A square that no pair exceeds if it is as near as one on the near side that has `square`.
    #[inline(always)]
    pub fn widen<L: Lanes<Scalar = T>>(&self, square: L) -> L {
        square * square.constant(1.0 + Self::MARGIN) + square.constant(Self::UNDERFLOW)
    }

    /// A square below that of any pair at the very distance that [`Self::outer_square`] was given.
    #[inline(always)]
    pub fn narrow<L: Lanes<Scalar = T>>(&self, outer: L) -> L {
        let most = if self.on_surface() { FAR_SQUARE / 2.0 } else { T::HUGE / 8.0 };
        outer.min(outer.constant(most)) * outer.constant(0.998)
    }

    /// A larger stand-in for the `gap` from `point` to a box on the far side of the planet.
    ///
    /// Near the antipode every square rounds to 4, so a crowd there could not be told apart. The
    /// chord to the antipode keeps its digits, and 4 over its square rises with distance too.
    #[inline(always)]
    pub fn sharpen<L: Lanes<Scalar = T>>(&self, gap: L, bounds: Bounds<L>, point: Vec3<L>) -> L {
        let far = gap.constant(FAR_SQUARE).lt(gap);
        if self.on_surface() && far.any() {
            return L::select(far, gap.constant(4.0) / bounds.span_from(-point), gap);
        }
        gap
    }

    /// A distance that no point in the box is below, with no margin. An arc can round down as its
    /// chord grows, so on the surface that is known only for a box of one point.
    #[inline(always)]
    pub fn least_distance<L: Lanes<Scalar = T>>(&self, bounds: Bounds<L>, point: Vec3<L>) -> L {
        let distance = self.distance(point, bounds.nearest_to(point));
        if self.on_surface() { distance.keep(bounds.low.eq(bounds.high)) } else { distance }
    }
}

/// The series for 2 - 2 cos, cut where it errs downward.
#[inline(always)]
fn least_squared_chord<L: Lanes>(angle: L) -> L {
    let square = angle * angle;
    (square * square).mul_add(square.constant(-1.0 / 12.0), square)
}
