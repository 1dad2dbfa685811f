//! The geometry of each kind of search: the narrow phase, which decides whether a pair of a query
//! and a target counts, and the broad phase, which decides whether a box can be skipped.
//!
//! Rows and groups are the same for every kind, so [`admits`], [`admits_once`] and [`may_admit`]
//! apply them around the test.
//!
//! `docs/architecture.md` has the steps for adding a kind of search.

mod ball;
mod choice;
mod cone;
#[cfg(test)]
mod edges;
mod hot_loop;
mod lanes;
mod ray;

pub(crate) use choice::{AnyTest, SearchTask};
pub(crate) use cone::Cones;
pub(crate) use hot_loop::{hot_loop, pair_loop};
pub(crate) use lanes::{Queries, QueryBoxes, QueryRows, Scope, Shape, pair_reach};
pub(crate) use ray::Rays;

use super::view::{Boxes, Targets, TreeView};
use crate::Real;
use crate::math::Vec3;
use crate::neighbors::ids::Groups;
use crate::neighbors::metric::Metric;
use crate::simd::Lanes;

/// What a test says of the pair, or the box, in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Verdict<L: Lanes> {
    pub passes: L::Mask,
    /// How far away it is. [`PairTest::test_pairs`] and [`PairTest::test_boxes`] say in what terms.
    pub measure: L,
}

/// The options of a search that need code of their own in its inner loops.
#[derive(Clone, Copy)]
pub(crate) enum Options {
    /// One radius for all, and nothing else.
    None,
    AllButNearest,
    All,
}

/// One kind of search. Every method must be inlined, as `simd/mod.rs` says.
///
/// [`Self::test_pairs`] and the two methods after it define the results. The last three methods only
/// save work, so each must be conservative: it may keep a box with no neighbour in it, but never
/// skip one that has one. All defaults are right for any test that passes only targets within the
/// query's reach, and reports their distances. A test that narrows a ball, such as a cone, can keep
/// them.
///
/// Points arrive as they are stored. In space they are positions divided by [`Metric::unit`]. On a
/// surface index they are unit vectors from the centre, so a direction there must be compared with
/// the part of an offset that is level at the query. Reaches and distances are true lengths.
pub(crate) trait PairTest<T: Real>: Copy + Sync {
    /// What the test needs of each query besides its point and its reach, such as a cone's axis.
    type Shape<L: Lanes<Scalar = T>>: Shape<L>;

    /// What the searches that it is chosen for can have. Loops for anything else are not compiled.
    const OPTIONS: Options = Options::All;

    /// Whether, among targets with no radii, it passes all up to some distance and none beyond. Other
    /// tests get the lists of `collect/aimed.rs`, which has no `once`.
    const IS_BALL: bool = false;

    /// Whether its queries are too long and thin to share a walk for their nearest.
    const IS_RAY: bool = false;

    /// The shapes of the queries in some rows, whose stored points are `points`.
    fn shapes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        rows: QueryRows<L>,
        points: Vec3<L>,
    ) -> Self::Shape<L>;

    /// For each box of queries, a shape that stands for all of theirs in a [`Scope`].
    fn shapes_around<L: Lanes<Scalar = T>>(&self, boxes: QueryBoxes<'_, L>) -> Self::Shape<L>;

    /// Whether each pair counts. A pair with a point that is NaN must not.
    ///
    /// The measure is the distance to report, which `nearest` orders by. It must be +0 or more, and
    /// not NaN, for all points that are not NaN. A test that is never used with `nearest` may return
    /// a cheaper value, which [`Self::distance`] converts.
    fn test_pairs<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Self::Shape<L>>,
        targets: &Targets<L>,
    ) -> Verdict<L>;

    /// The distance to report for a pair's measure.
    #[inline(always)]
    fn distance<L: Lanes<Scalar = T>>(&self, _metric: &Metric<T>, measure: L) -> L {
        measure
    }

    /// The square of that distance in stored lengths, from which sums work out their weights.
    #[inline(always)]
    fn squared_distance<L: Lanes<Scalar = T>>(&self, metric: &Metric<T>, measure: L) -> L {
        let length = measure * L::splat(measure.token(), metric.per_unit);
        length * length
    }

    /// The initial value of [`Scope::square`] for queries with this reach and shape.
    #[inline(always)]
    fn square_limit<L: Lanes<Scalar = T>>(
        &self,
        tree: &TreeView<'_, T>,
        reach: L,
        _shape: &Self::Shape<L>,
    ) -> L {
        // Where targets have radii, each box has a limit of its own instead.
        match tree.radii {
            Some(_) => reach.constant(f64::INFINITY),
            None => tree.metric.square_upper_bound(reach),
        }
    }

    /// Whether each box may hold a target that counts for some query in `scope`.
    ///
    /// `square` is the least square from the queries to the box. On the far side of a surface index
    /// it may be larger: see [`Metric::square_for_nearest`]. Either way, it is right to compare it
    /// with a [`Metric::square_upper_bound`].
    ///
    /// The measure must be at most `square_upper_bound(d)`, for any target in the box that counts
    /// and is reported at a distance `d`. The boxes with the least measure are opened first, and a
    /// box must not pass if its measure is above [`Scope::square`].
    #[inline(always)]
    fn test_boxes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        scope: &Scope<L, Self::Shape<L>>,
        boxes: &Boxes<L>,
        square: L,
    ) -> Verdict<L> {
        Verdict { passes: scope.reaches(metric, boxes, square), measure: square }
    }

    /// A distance that no target in the box is reported below, not even by a rounding. With it,
    /// `nearest` skips boxes that can only tie. Zero is always right.
    #[inline(always)]
    fn least_distance<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Self::Shape<L>>,
        boxes: &Boxes<L>,
    ) -> L {
        metric.least_distance(boxes.bounds, queries.points)
    }
}

/// Whether each pair counts: it passes the test, the target is not the query itself, and it is in a
/// group that the query asks for. `nearest` may still drop it for nearer ones.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn admits<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    queries: &Queries<L, P::Shape<L>>,
    targets: &Targets<L>,
) -> Verdict<L> {
    let Verdict { mut passes, measure } = test.test_pairs(tree.metric, queries, targets);
    passes = passes & !queries.own_rows.eq(targets.rows);
    if let Some(groups) = targets.groups {
        passes = passes & queries.masks.intersect(groups);
    }
    Verdict { passes, measure }
}

/// [`admits`] for a search that lists each pair once, under its lower row. Either side's mask may
/// be the one that matches, so this needs the targets' masks if they have groups.
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn admits_once<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    queries: &Queries<L, P::Shape<L>>,
    targets: &Targets<L>,
    masks_of_targets: impl FnOnce() -> Groups<L>,
) -> Verdict<L> {
    let Verdict { mut passes, measure } = test.test_pairs(tree.metric, queries, targets);
    passes = passes & queries.own_rows.lt(targets.rows);
    if let Some(groups) = targets.groups {
        let is_wanted = masks_of_targets().intersect(queries.groups);
        passes = passes & (queries.masks.intersect(groups) | is_wanted);
    }
    Verdict { passes, measure }
}

/// Whether each box may hold a target that some query in `scope` [`admits`]. `square` is as for
/// [`PairTest::test_boxes`].
#[cfg_attr(not(unoptimized), inline(always))]
pub(crate) fn may_admit<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    scope: &Scope<L, P::Shape<L>>,
    boxes: &Boxes<L>,
    square: L,
) -> Verdict<L> {
    let Verdict { mut passes, measure } = test.test_boxes(tree.metric, scope, boxes, square);
    if let Some(groups) = boxes.groups {
        passes = passes & scope.masks.intersect(groups);
    }
    Verdict { passes, measure }
}
