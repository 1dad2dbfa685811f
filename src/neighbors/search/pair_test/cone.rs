//! View cones: `facing`.
//!
//! An offset from a query has a part *ahead*, along the forward, and a part *aside*. In space that is
//! its distance from the cone's axis. On the surface it is the level part to the left or right.
//!
//! `aside * cos - ahead * sin` of the half angle is then how far the offset is outside the cone's
//! edge. Unlike a comparison of cosines, that keeps its digits for the narrowest and the widest cones.
//! It also changes no faster than the offset does. So if it is more than a box's radius at the box's
//! centre, the whole box is outside.

use super::ball::BallTest;
use super::lanes::StoredLanes;
use super::{Options, PairTest, Queries, QueryBoxes, QueryRows, Scope, Shape, Verdict};
use crate::Real;
use crate::buffers::Column;
use crate::math::{Vec3, sin_cos_within_90};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::view::{Boxes, Targets};
use crate::real::Bits;
use crate::simd::Lanes;

/// The caller's columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cones<'a, T> {
    pub forwards: [Column<'a, T>; 3],
    pub half_angles_deg: Column<'a, T>,
}

/// Passes the targets that the ball `B` does, and that are in the query's cone.
#[derive(Clone, Copy)]
pub(super) struct Facing<'a, T, B> {
    pub cones: &'a Cones<'a, T>,
    pub ball: B,
}

/// Unit vectors that are equal or opposite can be this many ulps apart after rounding. On the surface,
/// a level part that short gives no direction.
const NO_DIRECTION: f64 = 8.0;
/// The margin in the test of a box, in ulps of the offsets to it.
const MARGIN: f64 = 64.0;

/// One query's cone in each lane.
#[derive(Clone, Copy)]
pub(super) struct Cone<L> {
    /// Of unit length, and on the surface level. It is NaN if the caller's is not finite.
    forward: Vec3<L>,
    /// On the surface, the level unit vector at right angles to that.
    sideways: Vec3<L>,
    /// Of the half angle.
    sin: L,
    cos: L,
    /// The least part ahead that a target can have. Without it, a very narrow cone would pass
    /// targets that are straight behind.
    least_ahead: L,
}

impl<L: Lanes> Shape<L> for Cone<L> {
    type Stored = StoredLanes<L::Scalar, 9>;

    #[inline(always)]
    fn store(&self) -> Self::Stored {
        let Self { forward: f, sideways: s, sin, cos, least_ahead } = *self;
        StoredLanes::new([f.x, f.y, f.z, s.x, s.y, s.z, sin, cos, least_ahead])
    }

    #[inline(always)]
    fn broadcast(token: L::Token, stored: &Self::Stored, lane: usize) -> Self {
        let [fx, fy, fz, sx, sy, sz, sin, cos, least_ahead] = stored.broadcast(token, lane);
        let (forward, sideways) = (Vec3::new(fx, fy, fz), Vec3::new(sx, sy, sz));
        Self { forward, sideways, sin, cos, least_ahead }
    }
}

impl<L: Lanes> Cone<L> {
    /// Whether each offset between stored points is within `slack` of the cone.
    #[inline(always)]
    fn holds(&self, metric: &Metric<L::Scalar>, offset: Vec3<L>, slack: Option<L>) -> L::Mask {
        let mut ahead = offset.dot(self.forward);
        let (aside, mut allowed) = match metric.on_surface() {
            true => (offset.dot(self.sideways).abs(), no_direction(ahead)),
            false => (self.forward.mul_add(-ahead, offset).square().sqrt(), ahead.constant(0.0)),
        };
        let outside = aside.mul_add(self.cos, -(ahead * self.sin));
        if let Some(slack) = slack {
            (allowed, ahead) = (allowed + slack, ahead + slack);
        }
        outside.le(allowed) & self.least_ahead.le(ahead)
    }
}

#[inline(always)]
fn no_direction<L: Lanes>(any: L) -> L {
    any.constant(NO_DIRECTION * L::Scalar::ULP)
}

impl<T: Real, B: BallTest<T>> PairTest<T> for Facing<'_, T, B> {
    type Shape<L: Lanes<Scalar = T>> = Cone<L>;
    const OPTIONS: Options = B::OPTIONS;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn shapes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        rows: QueryRows<L>,
        points: Vec3<L>,
    ) -> Cone<L> {
        let mut forward = rows.vectors(self.cones.forwards).normalized_or_zero();
        let zero = forward.x.constant(0.0);
        let (mut sideways, mut length, mut rounding) = (Vec3::all(zero), forward.square(), zero);
        if metric.on_surface() {
            // Crossing twice keeps both vectors level, however steep the caller's forward is.
            let level = points.cross(forward);
            (length, rounding) = (level.square().sqrt(), no_direction(zero));
            forward = level.cross(points).normalized_or_zero();
            sideways = points.cross(forward);
        }
        let half_turn = zero.constant(180.0);
        let degrees = rows.numbers(self.cones.half_angles_deg);
        let degrees = L::select(length.le(rounding), half_turn, degrees);
        let is_acute = degrees.le(zero.constant(90.0));
        let (sin, cos) = sin_cos_within_90(L::select(is_acute, degrees, half_turn - degrees));
        Cone {
            forward,
            sideways,
            sin,
            cos: L::select(is_acute, cos, -cos),
            least_ahead: L::select(is_acute, -rounding, zero.constant(f64::NEG_INFINITY)),
        }
    }

    /// Nothing reads these.
    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = T>>(&self, boxes: QueryBoxes<'_, L>) -> Cone<L> {
        let zero = L::splat(boxes.token, T::default());
        let none = Vec3::all(zero);
        Cone { forward: none, sideways: none, sin: zero, cos: zero, least_ahead: zero }
    }

    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Cone<L>>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let Verdict { passes, measure } = self.ball.test(metric, &queries.without_shape(), targets);
        let is_seen = queries.shape.holds(metric, targets.points - queries.points, None);
        Verdict { passes: passes & is_seen, measure }
    }

    #[inline(always)]
    fn distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, measure: L) -> L {
        self.ball.distance(metric, measure)
    }

    #[inline(always)]
    fn squared_distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, measure: L) -> L {
        self.ball.squared_distance(metric, measure)
    }

    #[inline(always)]
    fn test_boxes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        scope: &Scope<L, Cone<L>>,
        boxes: &Boxes<L>,
        square: L,
    ) -> Verdict<L> {
        let mut passes = scope.reaches(metric, boxes, square);
        if scope.is_one_query {
            let (half, point) = (square.constant(0.5), scope.bounds.low);
            let (low, high) =
                ((boxes.bounds.low - point) * half, (boxes.bounds.high - point) * half);
            let (center, radius) = (low + high, (high - low).square().sqrt());
            let size = center.x.abs() + center.y.abs() + center.z.abs() + radius;
            let underflow = half.constant(4.0 * T::TINY.sqrt());
            let slack = radius + size.mul_add(half.constant(MARGIN * T::ULP), underflow);
            let may_overflow = !size.lt(half.constant(T::HUGE.sqrt() / 4.0));
            passes = passes & (scope.shape.holds(metric, center, Some(slack)) | may_overflow);
        }
        Verdict { passes, measure: square }
    }
}
