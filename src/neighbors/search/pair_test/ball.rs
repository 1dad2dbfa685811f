//! Searches all round a point: `within`, `touching` and `anywhere`.

use super::{Options, PairTest, Queries, QueryBoxes, QueryRows, Verdict, pair_reach};
use crate::Real;
use crate::math::{Vec3, squared_angle};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::view::Targets;
use crate::simd::{Lanes, Mask, rarely};

/// A test with no shape, which another can narrow.
pub(super) trait BallTest<T: Real>: PairTest<T> {
    /// [`PairTest::test_pairs`], with the type of the shape spelled out.
    fn test<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L>;
}

/// Passes the targets whose distance is at most the pair's reach.
#[derive(Clone, Copy)]
pub(crate) struct Ball;

impl<T: Real> PairTest<T> for Ball {
    type Shape<L: Lanes<Scalar = T>> = ();
    const IS_BALL: bool = true;

    #[inline(always)]
    fn shapes<L: Lanes<Scalar = T>>(&self, _: &Metric<T>, _: QueryRows<L>, _: Vec3<L>) {}

    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = T>>(&self, _: QueryBoxes<'_, L>) {}

    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let distance = metric.distance(queries.points, targets.points);
        let reach = pair_reach(queries.reach, queries.radii, targets.radii);
        Verdict { passes: distance.le(reach), measure: distance }
    }
}

/// A [`Ball`] with one radius for all queries, which is the commonest search. It passes the same
/// pairs, but compares squared distances, so only the pairs that pass need a square root.
#[derive(Clone, Copy)]
pub(crate) struct FixedRadius<T, const ON_SURFACE: bool> {
    /// The radius's [`Metric::exact_square_limit`].
    pub square: T,
}

impl<T: Real, const ON_SURFACE: bool> PairTest<T> for FixedRadius<T, ON_SURFACE> {
    type Shape<L: Lanes<Scalar = T>> = ();
    const OPTIONS: Options = Options::None;
    const IS_BALL: bool = true;

    #[inline(always)]
    fn shapes<L: Lanes<Scalar = T>>(&self, _: &Metric<T>, _: QueryRows<L>, _: Vec3<L>) {}

    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = T>>(&self, _: QueryBoxes<'_, L>) {}

    /// The measure is the squared distance between the stored points.
    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        _: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let square = Metric::square::<L, ON_SURFACE>(queries.points - targets.points);
        Verdict { passes: square.le(L::splat(square.token(), self.square)), measure: square }
    }

    #[inline(always)]
    fn distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, square: L) -> L {
        metric.near_distance(square)
    }

    #[inline(always)]
    fn squared_distance<L: Lanes<Scalar = T>>(&self, _: &Metric<T>, square: L) -> L {
        if ON_SURFACE { squared_angle(square) } else { square }
    }
}

/// A [`Ball`] whose reaches are all [short](Metric::is_short). It passes the same pairs. It compares
/// squared distances too, and takes a root only for the few that are too close to call. It does not
/// serve `nearest`, since different squares can round to the same distance.
#[derive(Clone, Copy)]
pub(crate) struct ShortBall;

impl<T: Real> PairTest<T> for ShortBall {
    type Shape<L: Lanes<Scalar = T>> = ();
    const OPTIONS: Options = Options::AllButNearest;
    const IS_BALL: bool = true;

    #[inline(always)]
    fn shapes<L: Lanes<Scalar = T>>(&self, _: &Metric<T>, _: QueryRows<L>, _: Vec3<L>) {}

    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = T>>(&self, _: QueryBoxes<'_, L>) {}

    /// The measure is the squared distance between the stored points.
    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let offset = targets.points - queries.points;
        let reach = pair_reach(queries.reach, queries.radii, targets.radii);
        let (square, [low, high]) = match metric.on_surface() {
            true => (Metric::square::<L, true>(offset), metric.square_range::<L, true>(reach)),
            false => (Metric::square::<L, false>(offset), metric.square_range::<L, false>(reach)),
        };
        let mut passes = square.le(high);
        if (passes & low.le(square)).any() {
            rarely();
            passes = passes & metric.near_distance(square).le(reach);
        }
        Verdict { passes, measure: square }
    }

    #[inline(always)]
    fn distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, square: L) -> L {
        metric.near_distance(square)
    }

    /// On the surface, one long reach makes the whole search a [`Ball`]. So there this rounds as that
    /// does, and no row's sum depends on another row's reach.
    #[inline(always)]
    fn squared_distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, square: L) -> L {
        match metric.on_surface() {
            true => Ball.squared_distance(metric, metric.near_distance(square)),
            false => square,
        }
    }
}

impl<T: Real> BallTest<T> for Ball {
    #[inline(always)]
    fn test<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        self.test_pairs(metric, queries, targets)
    }
}

impl<T: Real> BallTest<T> for ShortBall {
    #[inline(always)]
    fn test<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, ()>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        self.test_pairs(metric, queries, targets)
    }
}
