//! The geometry of each kind of search: the narrow phase, which decides whether a pair of a query
//! and a target counts, and the broad phase, which decides whether a box can be skipped.
//!
//! Rows and groups are the same for every kind, so [`admits`] and [`may_admit`] apply them around
//! the test. Walks and collectors call only those two.
//!
//! # Adding a kind of search
//!
//! 1. Implement [`PairTest`] in a file here. `examples.rs` has a cone and a ray to start from.
//! 2. Give [`Search`](crate::Search) a method that asks for it, in `description.rs`, and validate its
//!    arguments in `check.rs`.
//! 3. Add it to [`AnyTest`], in `choice.rs`.

mod ball;
mod choice;
#[cfg(test)]
mod examples;
mod hot_loop;
mod lanes;

pub(crate) use choice::{AnyTest, SearchTask};
pub(crate) use hot_loop::hot_loop;
pub(crate) use lanes::{Queries, QueryBoxes, QueryRows, Scope, pair_reach};

use super::view::{Boxes, Targets, TreeView};
use crate::Real;
use crate::neighbors::bounds::Bounds;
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

/// One kind of search. Every method must be `#[inline(always)]`.
///
/// [`Self::test_pairs`] alone defines the results. The methods after it only save work, so each
/// must be conservative: it may keep a box with no neighbour in it, but never skip one that has one.
/// Their defaults are right for any test that passes only targets within the query's reach, and
/// reports their distances. A test that narrows a ball, such as a cone, can keep them all.
pub(crate) trait PairTest<T: Real>: Copy + Sync {
    /// What the test needs of each query besides its point and its reach, such as a cone's axis.
    type Shape<L: Lanes<Scalar = T>>: Copy;

    /// Whether it is chosen only for searches with no radii, masks or `nearest`. Loops for those are
    /// then not compiled.
    const IS_PLAIN: bool = false;

    /// Whether, among targets with no radii, it passes all up to some distance and none beyond.
    const IS_BALL: bool = false;

    /// The shapes of the queries in some rows.
    fn shapes<L: Lanes<Scalar = T>>(&self, rows: QueryRows<L>) -> Self::Shape<L>;

    /// For each box of queries, a shape that stands for all of theirs in [`Self::test_boxes`].
    fn shapes_around<L: Lanes<Scalar = T>>(&self, boxes: QueryBoxes<'_, L>) -> Self::Shape<L>;

    /// Whether each pair counts. A pair with a point that is NaN must not. The measure is the
    /// distance to report, which `nearest` orders by. A plain test may give what
    /// [`Self::distance`] makes that distance of.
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

    /// The first [`Scope::square`] of queries with this reach and shape.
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

    /// Whether each box may hold a target that counts for some query in `scope`. `gap` is the
    /// squared distance from the queries to the box.
    ///
    /// The measure is a lower bound on the square of any such target's distance. The nearest boxes
    /// by it are opened first, and a box must not pass if it is above [`Scope::square`].
    #[inline(always)]
    fn test_boxes<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        scope: &Scope<L, Self::Shape<L>>,
        boxes: &Boxes<L>,
        gap: L,
    ) -> Verdict<L> {
        let mut passes = gap.le(scope.square);
        if let Some(radii) = boxes.radii {
            passes = passes & gap.le(metric.square_upper_bound(scope.reach + radii));
        }
        Verdict { passes, measure: gap }
    }

    /// A distance that no target in the box is reported below, not even by a rounding. With it,
    /// `nearest` skips boxes that can only tie. Zero is always right.
    #[inline(always)]
    fn least_distance<L: Lanes<Scalar = T>>(
        &self,
        metric: &Metric<T>,
        queries: &Queries<L, Self::Shape<L>>,
        bounds: Bounds<L>,
    ) -> L {
        metric.least_distance(bounds, queries.points)
    }
}

/// Whether each pair counts: it passes the test, the target is not the query itself, and it is in a
/// group that the query asks for. `nearest` may still drop it for nearer ones.
#[inline(always)]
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
#[inline(always)]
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

/// Whether each box may hold a target that some query in `scope` [`admits`]. `gap` is the squared
/// distance from the queries to the box.
#[inline(always)]
pub(crate) fn may_admit<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    scope: &Scope<L, P::Shape<L>>,
    boxes: &Boxes<L>,
    gap: L,
) -> Verdict<L> {
    let Verdict { mut passes, measure } = test.test_boxes(tree.metric, scope, boxes, gap);
    if let Some(groups) = boxes.groups {
        passes = passes & scope.masks.intersect(groups);
    }
    Verdict { passes, measure }
}
