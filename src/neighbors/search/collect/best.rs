//! Ways to keep the best targets so far for one nearest-neighbour query. Of two equal
//! distances, the lower row is the better.

use crate::Real;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, SetLanes};
use crate::neighbors::search::pair_test::{PairTest, Queries, Scope, admits, may_admit};
use crate::neighbors::search::view::{Targets, TreeView};
use crate::neighbors::search::walk::{Best, Hits};
use crate::real::Bits;
use crate::simd::{LANE_GROUP, Lanes, Mask};

/// A target and its distance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hit<T> {
    pub distance: T,
    pub row: u32,
}

impl<T: Real> Hit<T> {
    /// Distances are never negative or NaN here, so their bits sort as they do.
    #[inline(always)]
    fn rank(&self) -> u128 {
        u128::from(self.distance.bits()) << 32 | u128::from(self.row)
    }

    #[inline(always)]
    fn splat<L: Lanes<Scalar = T>>(self, token: L::Token) -> Hits<L> {
        Hits { distances: L::splat(token, self.distance), rows: RowNumbers::splat(token, self.row) }
    }
}

/// The targets of a leaf with their distances from one query, and which of them both count and come
/// before `cutoff`.
#[inline(always)]
fn contenders<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    query: &Queries<L, P::Shape<L>>,
    targets: &Targets<L>,
    cutoff: Hits<L>,
) -> (Hits<L>, L::Mask) {
    debug_assert!(tree.metric.margin_holds(query.points, targets.points));
    let verdict = admits(tree, test, query, targets);
    let hits = Hits { distances: verdict.measure, rows: targets.rows };
    (hits, verdict.passes & hits.is_before(cutoff))
}

/// An unsorted list for one query. Quickselect cuts it back to the best k whenever it has grown by
/// half, so the time for each target does not grow with k.
pub(super) struct Shortlist<'a, L: Lanes> {
    /// It has room for [`Self::capacity`] entries, so pushing never allocates.
    list: &'a mut Vec<Hit<L::Scalar>>,
    k: usize,
    /// The length at which it is next cut.
    full: usize,
    cutoff: Hits<L>,
}

impl<'a, L: Lanes> Shortlist<'a, L> {
    #[inline(always)]
    pub fn new(token: L::Token, list: &'a mut Vec<Hit<L::Scalar>>, k: usize) -> Self {
        list.clear();
        Self { list, k, full: k, cutoff: Hits::none(token) }
    }

    pub fn capacity(k: usize) -> usize {
        k + k / 2 + LANE_GROUP
    }

    /// The best k, in order.
    #[inline(always)]
    pub fn finish(self) -> &'a [Hit<L::Scalar>] {
        sort(self.list);
        &self.list[..self.k.min(self.list.len())]
    }
}

#[inline(never)]
fn sort<T: Real>(list: &mut [Hit<T>]) {
    list.sort_unstable_by_key(Hit::rank);
}

/// Cuts each of some lists, which lie one after another, to its best `k` in order. `counts` are their
/// lengths, before and after. `hits` must have room for the longest.
#[inline(never)]
pub(super) fn keep_nearest<T: Real>(
    (rows, distances): (&mut [u32], &mut [T]),
    counts: &mut [usize],
    k: usize,
    hits: &mut Vec<Hit<T>>,
) {
    let (mut from, mut to) = (0, 0);
    for count in counts {
        let list = from..from + *count;
        let all = rows[list.clone()].iter().zip(&distances[list.clone()]);
        let all = all.map(|(&row, &distance)| Hit { distance, row });
        hits.clear();
        if k == 1 {
            hits.extend(all.min_by_key(Hit::rank));
        } else {
            hits.extend(all);
            sort(hits);
        }
        (from, *count) = (list.end, k.min(hits.len()));
        for hit in &hits[..*count] {
            (rows[to], distances[to]) = (hit.row, hit.distance);
            to += 1;
        }
    }
}

/// Keeps the best `k`, and returns the worst of them.
#[inline(never)]
fn cut<T: Real>(list: &mut Vec<Hit<T>>, k: usize) -> Hit<T> {
    let worst = *list.select_nth_unstable_by_key(k - 1, Hit::rank).1;
    list.truncate(k);
    worst
}

impl<L: Lanes> Best<L> for Shortlist<'_, L> {
    const ONE_QUERY: bool = true;

    #[inline(always)]
    fn visit<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        query: &Queries<L, P::Shape<L>>,
        _: &Scope<L, P::Shape<L>>,
        leaf: usize,
    ) -> Option<L> {
        let token = query.reach.token();
        let targets = tree.targets(token, Pick::Consecutive(leaf * L::LEN));
        let (found, better) = contenders(tree, test, query, &targets, self.cutoff);
        let (distances, rows) = (found.distances.to_array(), found.rows.to_array());
        for lane in SetLanes(better.bits()) {
            self.list.push(Hit { distance: distances[lane], row: rows[lane] });
        }
        if self.list.len() < self.full {
            return None;
        }
        self.full = self.k + self.k / 2 + 1;
        self.cutoff = cut(self.list, self.k).splat(token);
        Some(tree.metric.square_upper_bound(self.cutoff.distances))
    }

    #[inline(always)]
    fn may_want(&mut self, which: L::Mask, at_best: Hits<L>) -> bool {
        (which & at_best.is_before(self.cutoff)).any()
    }
}

/// The one best target for one query, which needs no memory. Each lane keeps the best of the targets
/// that were loaded into that lane, and the lanes are compared only when that is needed.
pub(super) struct Closest<L>(Hits<L>);

impl<L: Lanes> Closest<L> {
    #[inline(always)]
    pub fn new(token: L::Token) -> Self {
        Self(Hits::none(token))
    }

    #[inline(always)]
    pub fn finish(&self) -> Option<Hit<L::Scalar>> {
        let best = self.best();
        (best.row != NO_ROW).then_some(best)
    }

    /// The best of all lanes, whose row is [`NO_ROW`] if there is none.
    #[inline(always)]
    fn best(&self) -> Hit<L::Scalar> {
        let distance = self.0.distances.least();
        let rows = self.0.rows.to_array();
        let mut row = NO_ROW;
        for lane in
            SetLanes(self.0.distances.eq(L::splat(self.0.distances.token(), distance)).bits())
        {
            row = row.min(rows[lane]);
        }
        Hit { distance, row }
    }
}

impl<L: Lanes> Best<L> for Closest<L> {
    const ONE_QUERY: bool = true;

    #[inline(always)]
    fn visit<P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        query: &Queries<L, P::Shape<L>>,
        scope: &Scope<L, P::Shape<L>>,
        leaf: usize,
    ) -> Option<L> {
        let token = query.reach.token();
        let places = Pick::Consecutive(leaf * L::LEN);
        let targets = tree.targets::<L>(token, places);
        let (found, better) = contenders(tree, test, query, &targets, self.0);
        self.0.distances = L::select(better, found.distances, self.0.distances);
        self.0.rows = RowNumbers::select(better, found.rows, self.0.rows);

        // A distance has a long latency. For a ball, the least square bounds the walk as well, and
        // is known sooner.
        if P::IS_BALL && tree.radii.is_none() {
            let squares = (query.points - targets.points).square();
            let near = may_admit(tree, test, scope, &tree.boxes_of(&targets), squares).passes;
            let least = L::select(near, squares, squares.constant(f64::INFINITY)).least();
            let least = L::splat(token, least);
            if tree.metric.is_near_side(least) {
                return Some(tree.metric.with_margin(least));
            }
        }
        Some(tree.metric.square_upper_bound(L::splat(token, self.0.distances.least())))
    }

    #[inline(always)]
    fn may_want(&mut self, which: L::Mask, at_best: Hits<L>) -> bool {
        (which & at_best.is_before(self.best().splat(self.0.distances.token()))).any()
    }
}
