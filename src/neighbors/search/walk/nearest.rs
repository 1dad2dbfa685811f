//! The nearest-neighbour query, by branch and bound: leaves in roughly the order of their distance,
//! for as long as any of them can beat what has been found.
//!
//! The traversal is bottom up. It starts at a leaf near the queries and climbs to the root. In each
//! node on the way it goes down the other boxes that are still within reach, depth first and
//! nearest first.

use crate::Real;
use crate::neighbors::build::tree::MAX_DEPTH;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, lane_numbers};
use crate::neighbors::search::pair_test::{PairTest, Queries, Scope, may_admit};
use crate::neighbors::search::view::TreeView;
use crate::real::Bits;
use crate::simd::{LANE_GROUP, Lanes, Mask, rarely};

/// A target's distance and row in each lane, which are what the nearest are ordered by.
#[derive(Clone, Copy)]
pub(crate) struct Hits<L> {
    pub distances: L,
    pub rows: RowNumbers<L>,
}

impl<L: Lanes> Hits<L> {
    /// No target. Every real one comes before it.
    #[inline(always)]
    pub fn none(token: L::Token) -> Self {
        Self {
            distances: L::splat(token, f32::INFINITY.into()),
            rows: RowNumbers::splat(token, NO_ROW),
        }
    }

    #[inline(always)]
    pub fn select(mask: L::Mask, yes: Self, no: Self) -> Self {
        Self {
            distances: L::select(mask, yes.distances, no.distances),
            rows: RowNumbers::select(mask, yes.rows, no.rows),
        }
    }

    /// Where this is nearer, or as near with a lower row.
    #[inline(always)]
    pub fn is_before(self, other: Self) -> L::Mask {
        self.distances.lt(other.distances)
            | self.distances.eq(other.distances) & self.rows.lt(other.rows)
    }
}

/// Keeps the best targets so far, for the queries in the lanes. A query's *cutoff* is its k-th best,
/// which a target must come before to be of use.
pub(crate) trait Best<L: Lanes> {
    /// Whether all lanes hold the same query.
    const ONE_QUERY: bool;

    /// Considers the targets of a leaf. If that may have moved the cutoff, it
    /// returns a squared distance beyond which no target can come before it.
    fn visit<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        queries: &Queries<L, P::Shape<L>>,
        scopes: &Scope<L, P::Shape<L>>,
        leaf: usize,
    ) -> Option<L>;

    /// Whether `at_best` comes before the cutoff in any of the lanes in `which`.
    fn may_want(&mut self, which: L::Mask, at_best: Hits<L>) -> bool;
}

/// Shows `best` each leaf that may hold one of the queries' nearest, once, beginning with `start`.
/// `shared` is the one scope of all the queries.
///
/// Each of those leaves is also handed to `on_visit`, and the walk ends if that fails.
#[inline(always)]
pub(crate) fn nearest_first<L: Lanes, P: PairTest<L::Scalar>, B: Best<L>, E>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    queries: &Queries<L, P::Shape<L>>,
    mut shared: Scope<L, P::Shape<L>>,
    start: usize,
    best: &mut B,
    mut on_visit: impl FnMut(usize) -> Result<(), E>,
) -> Result<(), E> {
    let token = queries.reach.token();
    let mut scopes = queries.scope(tree, test);
    let mut limit = Priority::limit(shared.square);
    // The traversal's stack. For each level, it has the priorities of the open node's boxes that are
    // still to be visited. All ancestors of `start` are opened at once, so that their loads overlap.
    let mut stack = [Priority::none::<L>(token); MAX_DEPTH];
    let mut ancestor = start;
    for (level, pending) in stack[..tree.layout.depth].iter_mut().enumerate() {
        let own_lane = L::splat(token, ((ancestor % L::LEN) as f32).into());
        ancestor /= L::LEN;
        let all = open::<L, P, B>(tree, test, &shared, level, ancestor);
        *pending = L::select(lane_numbers::<L>(token).eq(own_lane), Priority::none(token), all);
    }

    let mut leaf = start;
    loop {
        on_visit(leaf)?;
        if let Some(square) = best.visit(tree, test, queries, &scopes, leaf) {
            scopes.square = scopes.square.min(square);
            shared.square = match B::ONE_QUERY {
                true => scopes.square,
                false => {
                    let is_query = queries.points.x.eq(queries.points.x);
                    L::splat(token, scopes.square.keep(is_query).greatest())
                }
            };
            limit = Priority::limit(shared.square);
        }
        let mut level = 0;
        let mut node = leaf / L::LEN;
        let mut pending = stack[0];
        leaf = loop {
            if !pending.le(limit).any() {
                (level, node) = (level + 1, node / L::LEN);
                if level == tree.layout.depth {
                    return Ok(());
                }
                pending = stack[level];
                continue;
            }
            let next = Priority(pending.least());
            pending =
                L::select(pending.eq(L::splat(token, next.0)), Priority::none(token), pending);
            let child = node * L::LEN + next.lane();
            if may_improve(tree, test, queries, &scopes, best, (level, child), next) {
                stack[level] = pending;
                if level == 0 {
                    break child;
                }
                (level, node) = (level - 1, child);
                pending = open::<L, P, B>(tree, test, &shared, level, node);
            }
        };
    }
}

/// A box's squared distance, with its lane in place of the lowest four bits. One horizontal minimum
/// then gives both the nearest box and which it is. The margin in a scope's square covers those
/// bits. A priority is kept finite and normal, whatever the distance.
#[derive(Clone, Copy)]
struct Priority<T>(T);

impl<T: Real> Priority<T> {
    #[inline(always)]
    fn of<L: Lanes<Scalar = T>>(squares: L) -> L {
        let squares = squares.max(squares.constant(T::TINY)).min(squares.constant(T::HUGE / 4.0));
        let low_bits =
            squares.and_bits(L::splat(squares.token(), T::from_id(LANE_GROUP as u32 - 1)));
        let lanes =
            L::load_ids(squares.token(), &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
        squares.xor_bits(low_bits).xor_bits(lanes)
    }

    /// The priority of a box that is not to be visited.
    #[inline(always)]
    fn none<L: Lanes<Scalar = T>>(token: L::Token) -> L {
        L::splat(token, f32::INFINITY.into())
    }

    /// The highest priority that a box within `square` can have.
    #[inline(always)]
    fn limit<L: Lanes<Scalar = T>>(square: L) -> L {
        square.max(square.constant(2.0 * T::TINY)).min(square.constant(T::HUGE / 2.0))
    }

    #[inline(always)]
    fn lane(self) -> usize {
        self.0.to_id() as usize % LANE_GROUP
    }
}

/// The priorities of a node's boxes.
#[cfg_attr(not(unoptimized), inline(always))]
fn open<L: Lanes, P: PairTest<L::Scalar>, B: Best<L>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    shared: &Scope<L, P::Shape<L>>,
    level: usize,
    node: usize,
) -> L {
    let token = shared.full_reach.token();
    let boxes = tree.level(level).boxes(token, Pick::Consecutive(node * L::LEN));
    let box_squares = match B::ONE_QUERY {
        true => tree.metric.square_for_nearest(boxes.bounds, shared.bounds.low),
        false => shared.bounds.square_to_box(boxes.bounds),
    };
    let is_padding = !boxes.bounds.low.x.le(boxes.bounds.high.x);
    let verdict = may_admit(tree, test, shared, &boxes, box_squares);
    L::select(verdict.passes & !is_padding, Priority::of(verdict.measure), Priority::none(token))
}

/// Whether the box with some number on some level may hold a target that comes before the cutoff
/// of any query.
#[cfg_attr(not(unoptimized), inline(always))]
fn may_improve<L: Lanes, P: PairTest<L::Scalar>, B: Best<L>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    queries: &Queries<L, P::Shape<L>>,
    scopes: &Scope<L, P::Shape<L>>,
    best: &mut B,
    (level, number): (usize, usize),
    priority: Priority<L::Scalar>,
) -> bool {
    let token = queries.reach.token();
    // A box that is nearer than this does more than tie with the cutoff, so it must be visited.
    let surely_nearer = tree.metric.square_below_ties(scopes.square);
    if B::ONE_QUERY && L::splat(token, priority.0).lt(surely_nearer).any() {
        return true;
    }
    let (level, number) = (tree.level(level), Pick::Broadcast(number));
    let boxes = level.boxes(token, number);
    let box_squares = tree.metric.square_for_nearest(boxes.bounds, queries.points);
    let verdict = may_admit(tree, test, scopes, &boxes, box_squares);
    let squares = verdict.measure.max(box_squares.constant(L::Scalar::TINY));
    if !verdict.passes.any() {
        return false;
    } else if (verdict.passes & squares.lt(surely_nearer)).any() {
        return true;
    }
    // It may only tie, as every box on a spawn point does. Then its lowest row decides.
    rarely();
    let at_best = Hits {
        distances: test.least_distance(tree.metric, queries, &boxes),
        rows: level.lowest_rows(token, number),
    };
    best.may_want(verdict.passes, at_best)
}
