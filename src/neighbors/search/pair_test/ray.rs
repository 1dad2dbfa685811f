//! Rays and swept balls: `along`. They are for an index in space.
//!
//! A pair is a ray against a ball whose radius is the pair's reach. A box is grown by the most that
//! this radius can be, and gets the slab test.
//!
//! Pruning is exact because, whatever the rounding, the point at a pair's reported distance is within
//! the pair's reach of the target, give or take a few ulps of the offset between them. A box is grown
//! by several times that too. So the point is in the grown box, and the ray enters that no later.

use super::lanes::StoredLanes;
use super::{PairTest, Queries, QueryBoxes, QueryRows, Scope, Shape, Verdict, pair_reach};
use crate::Real;
use crate::buffers::Column;
use crate::math::Vec3;
use crate::neighbors::metric::Metric;
use crate::neighbors::search::view::{Boxes, Targets, TreeView};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

/// The margin by which a box is grown, in ulps of the offsets to it and of the reach.
const MARGIN: f64 = 32.0;

/// The caller's columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rays<'a, T> {
    pub directions: [Column<'a, T>; 3],
    pub ranges: Column<'a, T>,
}

/// Passes the targets that a query comes within reach of on its way, and reports how far it had gone.
#[derive(Clone, Copy)]
pub(super) struct Along<'a, T>(pub &'a Rays<'a, T>);

/// One query's ray in each lane. It starts at the query's point.
#[derive(Clone, Copy)]
pub(super) struct Ray<L> {
    /// Of unit length, or zero.
    direction: Vec3<L>,
    /// One over each of its components, kept finite.
    inverse: Vec3<L>,
    /// A true length. It is 0 for a direction of zero, and negative for one that is not finite.
    range: L,
}

impl<L: Lanes> Shape<L> for Ray<L> {
    type Stored = StoredLanes<L::Scalar, 7>;

    #[inline(always)]
    fn store(&self) -> Self::Stored {
        let Self { direction: d, inverse: i, range } = *self;
        StoredLanes::new([d.x, d.y, d.z, i.x, i.y, i.z, range])
    }

    #[inline(always)]
    fn broadcast(token: L::Token, stored: &Self::Stored, lane: usize) -> Self {
        let [dx, dy, dz, ix, iy, iz, range] = stored.broadcast(token, lane);
        Self { direction: Vec3::new(dx, dy, dz), inverse: Vec3::new(ix, iy, iz), range }
    }
}

impl<L: Lanes> Ray<L> {
    /// How far it goes before it is within `reach` of a target at `offset`, whatever its range. That is
    /// infinite if it never is. A longer reach never gives more, not even by a rounding.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn entry(&self, metric: &Metric<L::Scalar>, offset: Vec3<L>, reach: L) -> L {
        let token = reach.token();
        let (zero, never) = (reach.constant(0.0), reach.constant(f64::INFINITY));
        let radius = reach * L::splat(token, metric.per_unit);
        let ahead = offset.dot(self.direction);
        // The usual discriminant subtracts two squares of the whole offset, and from far away has no
        // digits left. The cross product gives the distance from the line directly.
        let half_chord_square = radius * radius - offset.cross(self.direction).square();
        let way = (ahead - half_chord_square.at_least(zero).sqrt()).at_least(zero);
        let distance = metric.near_distance(Metric::square::<L, false>(offset));
        let is_hit = zero.lt(ahead) & zero.le(half_chord_square) & distance.lt(never);
        L::select(is_hit, way * L::splat(token, metric.unit), never).keep(!distance.le(reach))
    }
}

/// One over `part`. A part too small for that bends the ray by far less than a box's margin.
#[inline(always)]
fn inverse<L: Lanes>(part: L) -> L {
    let size = part.abs().at_least(part.constant(L::Scalar::TINY.sqrt()));
    (part.constant(1.0) / size).times_sign_of(part)
}

/// The ways at which a ray enters and leaves the slab between two offsets on one axis.
#[inline(always)]
fn slab<L: Lanes>(low: L, high: L, inverse: L) -> (L, L) {
    let (a, b) = (low * inverse, high * inverse);
    (a.min(b), a.max(b))
}

impl<T: Real> PairTest<T> for Along<'_, T> {
    type Shape<L: Lanes<Scalar = T>> = Ray<L>;
    const IS_RAY: bool = true;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn shapes<L: Lanes<Scalar = T>>(
        &self,
        _: &Metric<T>,
        rows: QueryRows<L>,
        _: Vec3<L>,
    ) -> Ray<L> {
        let direction = rows.vectors(self.0.directions).normalized_or_zero();
        let square = direction.square();
        let range = rows.numbers(self.0.ranges).keep(square.constant(0.0).lt(square));
        Ray {
            direction,
            inverse: Vec3::new(inverse(direction.x), inverse(direction.y), inverse(direction.z)),
            range: L::select(square.eq(square), range, square.constant(-1.0)),
        }
    }

    /// Only their longest range is read.
    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = T>>(&self, boxes: QueryBoxes<'_, L>) -> Ray<L> {
        let none = Vec3::all(L::splat(boxes.token, T::default()));
        Ray { direction: none, inverse: none, range: boxes.largest(self.0.ranges) }
    }

    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Ray<L>>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let reach = pair_reach(queries.reach, queries.radii, targets.radii);
        let entry = queries.shape.entry(metric, targets.points - queries.points, reach);
        let passes = entry.le(queries.shape.range) & entry.lt(entry.constant(f64::INFINITY));
        Verdict { passes, measure: entry }
    }

    #[inline(always)]
    fn square_limit<L: Lanes<Scalar = T>>(&self, tree: &TreeView<'_, T>, _: L, ray: &Ray<L>) -> L {
        tree.metric.square_upper_bound(ray.range).times_sign_of(ray.range.unsigned_zero())
    }

    /// The measure is the square of how far a ray must go to reach the grown box.
    #[inline(always)]
    fn test_boxes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        scope: &Scope<L, Ray<L>>,
        boxes: &Boxes<L>,
        square: L,
    ) -> Verdict<L> {
        let zero = square.constant(0.0);
        let margin = square.constant(MARGIN * T::ULP);
        let reach = scope.full_reach + boxes.radii.unwrap_or(zero);
        let reach = reach
            .mul_add(L::splat(zero.token(), metric.per_unit), zero.constant(4.0 * T::TINY.sqrt()));
        if !scope.is_one_query {
            // The rays may point any way, so they are taken to head straight for the box.
            let gap = square.at_most(zero.constant(T::HUGE / 2.0)).sqrt();
            let way = (gap - (gap + reach).mul_add(margin, reach)).at_least(zero);
            return Verdict { passes: (way * way).le(scope.square), measure: way * way };
        }
        let point = scope.bounds.low;
        let (low, high) = (boxes.bounds.low - point, boxes.bounds.high - point);
        let farthest = high.x.max(high.y).max(high.z).max(-low.x.min(low.y).min(low.z));
        let growth = (farthest + reach).mul_add(margin, reach);
        let (near, far) = (low - Vec3::all(growth), high + Vec3::all(growth));
        let inverse = scope.shape.inverse;
        let (x, y) = (slab(near.x, far.x, inverse.x), slab(near.y, far.y, inverse.y));
        let z = slab(near.z, far.z, inverse.z);
        let (way, exit) = (x.0.max(y.0).max(z.0).at_least(zero), x.1.min(y.1).min(z.1));
        // An offset that has overflowed gives NaN above.
        let is_endless = growth.eq(zero.constant(f64::INFINITY));
        let (mut way, mut passes) = (way.keep(!is_endless), way.le(exit) | is_endless);

        // A box that is far smaller than the reach grows into a cube, whose corners are far from any
        // target. The ball around it is then the closer fit. Without that, a ray at a spawn point or
        // just past it would look at all of its targets.
        let sides = high - low;
        let radius = (sides.x + sides.y + sides.z) * zero.constant(0.5);
        let is_safe = farthest.lt(zero.constant(T::HUGE.sqrt() / 4.0));
        let is_small = (radius * zero.constant(4.0)).lt(reach) & is_safe;
        if (passes & is_small).any() {
            rarely();
            let center = (low + high) * zero.constant(0.5);
            let reach = (growth + radius) * L::splat(zero.token(), metric.unit);
            let entry =
                scope.shape.entry(metric, center, reach) * L::splat(zero.token(), metric.per_unit);
            way = L::select(is_small, way.max(entry), way);
            passes = passes & (!is_small | entry.lt(zero.constant(f64::INFINITY)));
        }
        Verdict { passes: passes & (way * way).le(scope.square), measure: way * way }
    }

    /// This is known only for a box of no size, such as one on a spawn point.
    #[inline(always)]
    fn least_distance<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Ray<L>>,
        boxes: &Boxes<L>,
    ) -> L {
        let reach = pair_reach(queries.reach, queries.radii, boxes.radii);
        let entry = queries.shape.entry(metric, boxes.bounds.low - queries.points, reach);
        entry.keep(boxes.bounds.low.eq(boxes.bounds.high))
    }
}
