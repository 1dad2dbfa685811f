//! Lists of the nearest k, for one leaf of queries.

use std::convert::Infallible;

use super::aimed::Visits;
use super::best::{Closest, Hit, Shortlist, keep_nearest};
use super::candidates::Candidates;
use super::sorted_lists::{SortedLists, SortedMemory};
use crate::buffers::{Table, push, reserve};
use crate::neighbors::ids::Pick;
use crate::neighbors::search::check::QueryColumns;
use crate::neighbors::search::pair_test::{
    PairTest, Queries, Scope, SearchTask, Shape, hot_loop, may_admit,
};
use crate::neighbors::search::queries::{QuerySet, StoredQueries};
use crate::neighbors::search::store::Store;
use crate::neighbors::search::view::TreeView;
use crate::neighbors::search::walk::{Best, RangeWalk, nearest_first};
use crate::simd::{LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// [`SortedLists`] take a time that grows with the square of k, and with the registers in a leaf.
/// While k is at most this times the lanes in a register, counting up to 8 lanes, they beat a
/// [`Shortlist`] for each query.
const LONGEST_SORTED_PER_LANE: usize = 32;
/// On a stack all distances tie, which slows the sorted lists. There they win only up to this k.
const LONGEST_SORTED_ON_STACK: usize = 64;

/// Branch and bound takes three times as long for each leaf as a plain range query does. So where
/// the reach holds no more than these few targets, and this many more for each that is wanted, all
/// leaves within reach are visited.
const FEW_TARGETS: usize = 16;
const TARGETS_PER_RESULT: usize = 4;

/// For the same reason, cones and rays that find few targets list them all, and then keep the nearest.
/// That is given up for a leaf of queries if one of them meets more leaves than this.
const MOST_LEAVES_LISTED: usize = 96;

/// More leaves than most walks visit, so that points which move about seldom cause an allocation.
const USUAL_LEAVES: usize = 1024;

/// The memory of one thread's nearest-neighbour queries.
pub(crate) struct NearestMemory<T: Real> {
    sorted: SortedMemory<T>,
    walk: RangeWalk,
    candidates: Table<T>,
    shortlist: Vec<Hit<T>>,
    /// The last leaf that gave a result to a leaf of queries. Where all targets are far from the
    /// queries, it is the best start for the next leaf of them.
    last_useful: usize,
    /// How many rays of the last leaf found fewer targets than they wanted.
    misses: usize,
    visits: Visits,
    /// The room for [`Nearest::leaves`].
    leaves: Vec<u32>,
}

impl<T: Real> Default for NearestMemory<T> {
    fn default() -> Self {
        Self {
            sorted: SortedMemory::default(),
            walk: RangeWalk::default(),
            candidates: Table::new(6),
            shortlist: Vec::new(),
            last_useful: 0,
            misses: 0,
            visits: Visits::default(),
            leaves: Vec::new(),
        }
    }
}

/// What was found for one leaf of queries.
pub(crate) struct Nearest<'a> {
    /// The place of the first query.
    pub first: usize,
    len: usize,
    counts: [usize; LANE_GROUP],
    /// The leaves of targets that were visited, which hold all the results. A leaf can be here once
    /// for each query.
    pub leaves: &'a mut Vec<u32>,
}

impl Nearest<'_> {
    /// How many results each query has.
    pub fn counts(&self) -> &[usize] {
        &self.counts[..self.len]
    }
}

/// Writes the `k` nearest of each query in a leaf after the results in `store`, closest first. With
/// one `memory`, the leaves of a node of queries must come in order, from its first.
pub(crate) struct ListNearest<'a, 'm, T: Real> {
    pub tree: &'a TreeView<'a, T>,
    pub set: &'a QuerySet<'a, T>,
    pub leaf: usize,
    pub k: usize,
    /// Whether the caller wants [`Nearest::leaves`], which is otherwise empty.
    pub records_leaves: bool,
    pub memory: &'m mut NearestMemory<T>,
    pub store: &'a mut Store<T>,
}

impl<'m, T: Real> SearchTask<T> for ListNearest<'_, 'm, T> {
    type Output = Result<Nearest<'m>, Error>;
    const FINDS_NEAREST: bool = true;

    #[inline(always)]
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output {
        let Self {
            tree,
            set,
            k,
            memory:
                NearestMemory {
                    sorted,
                    walk,
                    candidates,
                    shortlist,
                    last_useful,
                    misses,
                    visits,
                    leaves,
                },
            store,
            ..
        } = self;
        let mut counts = [0; LANE_GROUP];
        leaves.clear();
        let Some(leaf) = set.leaf::<L, P>(token, tree, &test, self.leaf) else {
            return Ok(Nearest { first: 0, len: 0, counts, leaves });
        };

        if self.records_leaves {
            reserve(leaves, USUAL_LEAVES)?;
        }
        let mut record =
            |leaf| if self.records_leaves { push(leaves, leaf as u32) } else { Ok(()) };

        let scope = set.leaf_scope(tree, &test, &leaf);
        let is_stack = scope.bounds.low.eq(scope.bounds.high).all();
        let mut longest_sorted = LONGEST_SORTED_PER_LANE * (L::LEN / L::REGISTERS).min(8);
        if is_stack {
            longest_sorted = longest_sorted.min(LONGEST_SORTED_ON_STACK);
        }
        let few_targets = FEW_TARGETS + TARGETS_PER_RESULT * k;
        if set.is_sorted() && self.leaf.is_multiple_of(L::LEN) {
            walk.prepare(tree, set)?;
        }
        if const { P::IS_BALL } && set.is_sorted() && k <= longest_sorted {
            // Room is made whether or not it is used, so that a crowd which thins out allocates nothing.
            candidates.resize((few_targets + 1) * L::LEN)?;
        }

        // A ray that misses goes its whole way in any case.
        let lists_all = set.finds_few || P::IS_RAY && set.walk_alone && *misses > L::LEN / 4;
        if const { !P::IS_BALL }
            && set.is_sorted()
            && lists_all
            && visits.plan(tree, &test, set, &leaf, walk, MOST_LEAVES_LISTED)?
        {
            visits.leaves().iter().try_for_each(|&leaf| record(leaf as usize))?;
            counts = visits.scan(tree, &test, &leaf, store)?;
            reserve(shortlist, MOST_LEAVES_LISTED * L::LEN)?;
            let total = counts.iter().sum();
            keep_nearest(store.room(0..total)?, &mut counts[..leaf.len], k, shortlist);
        } else if const { !P::IS_RAY } && leaf.len > 1 && k <= longest_sorted {
            let mut in_reach = None;
            if const { P::IS_BALL } && set.is_sorted() && set.targets_in_reach <= few_targets {
                let leaves = walk.leaves_near(tree, &test, set, &leaf, &scope);
                // The guess is for the whole crowd, and this leaf may be in a denser part. Elsewhere, it is
                // near fewer leaves than one query has targets.
                in_reach = Some(leaves).filter(|leaves| leaves.len() <= few_targets);
            }

            let mut lists = SortedLists::<L>::new(token, sorted, k)?;
            hot_loop::<L, P, _>(
                token,
                tree,
                &test,
                #[inline(always)]
                |tree, test| {
                    let queries = leaf.queries;
                    if const { P::IS_BALL }
                        && let Some(leaves) = in_reach
                    {
                        leaves.iter().try_for_each(|&leaf| record(leaf as usize))?;
                        let mut candidates = Candidates::new(candidates.slices_mut());
                        candidates.gather(tree, test, &scope, leaves);
                        let view = candidates.as_targets_of(tree);
                        for leaf in 0..candidates.len / L::LEN {
                            lists.visit(&view, test, &queries, &scope, leaf);
                        }
                        return Ok(());
                    }
                    let guess =
                        if set.are_targets { self.leaf } else { tree.leaf_near(queries.points) };
                    let earlier = (*last_useful).min(tree.layout.leaves() - 1);
                    let start = better_start(tree, test, &scope, [guess, earlier]);
                    nearest_first(tree, test, &queries, scope, start, &mut lists, &mut record)
                },
            )?;
            if in_reach.is_none() {
                *last_useful = lists.last_useful;
            }
            let room = store.room(0..lists.most_results())?;
            counts = L::apart(
                token,
                #[inline(always)]
                || lists.write(room),
            );
        } else {
            shortlist.clear();
            reserve(shortlist, Shortlist::<L>::capacity(k))?;
            let mut stored = StoredQueries::default();
            stored.store(&leaf.queries);
            let (shapes, mut total) = (leaf.queries.shape.store(), 0);
            for (lane, count) in counts[..leaf.len].iter_mut().enumerate() {
                let query = stored.broadcast(token, &shapes, lane);
                let start = if set.are_targets { self.leaf } else { tree.leaf_near(query.points) };
                let closest;
                let best = if const { P::IS_RAY } && k == 1 {
                    closest = L::apart(
                        token,
                        #[inline(always)]
                        || find_closest(tree, &test, &query, start),
                    );
                    closest.as_slice()
                } else {
                    let mut list = Shortlist::new(token, shortlist, k);
                    L::apart(
                        token,
                        #[inline(always)]
                        || {
                            let scope = query.scope(tree, &test);
                            nearest_first(tree, &test, &query, scope, start, &mut list, &mut record)
                        },
                    )?;
                    list.finish()
                };
                let (rows, distances) = store.room(total..total + best.len())?;
                for ((row, distance), hit) in rows.iter_mut().zip(distances).zip(best) {
                    (*row, *distance) = (hit.row, hit.distance);
                }
                *count = best.len();
                total += best.len();
            }
        }
        if const { P::IS_RAY } {
            *misses = counts[..leaf.len].iter().filter(|&&count| count < k).count();
        }
        Ok(Nearest { first: leaf.first, len: leaf.len, counts, leaves })
    }
}

/// Finds the row and distance of the nearest target to one query. It needs no memory.
pub(crate) struct FindClosest<'a, T> {
    pub tree: &'a TreeView<'a, T>,
    pub columns: &'a QueryColumns<'a, T>,
    /// The query's position in world space, and its row in `columns`.
    pub position: &'a [T; 3],
    pub row: usize,
}

impl<T: Real> SearchTask<T> for FindClosest<'_, T> {
    type Output = Option<(u32, T)>;
    const FINDS_NEAREST: bool = true;

    #[inline(always)]
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output {
        let Self { tree, columns, position, row } = self;
        let start = tree.leaf_near_position(*position);
        let query = columns.broadcast::<L, P>(token, tree, &test, *position, row)?;
        find_closest(tree, &test, &query, start).map(|hit| (hit.row, hit.distance))
    }
}

/// The nearest target to one query, by a walk from the leaf `start`.
#[inline(always)]
fn find_closest<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    query: &Queries<L, P::Shape<L>>,
    start: usize,
) -> Option<Hit<L::Scalar>> {
    let (scope, mut closest) = (query.scope(tree, test), Closest::new(query.reach.token()));
    let discard = |_| Ok::<(), Infallible>(());
    let Ok(()) = nearest_first(tree, test, query, scope, start, &mut closest, discard);
    closest.finish()
}

/// Of two leaves to start a walk from, the nearer of those that may hold a neighbour.
#[inline(always)]
fn better_start<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    scope: &Scope<L, P::Shape<L>>,
    leaves: [usize; 2],
) -> usize {
    let level = tree.level(0);
    let mut squares = [scope.full_reach; 2];
    for (square, leaf) in squares.iter_mut().zip(leaves) {
        let boxes = level.boxes(scope.full_reach.token(), Pick::Broadcast(leaf));
        let verdict =
            may_admit(tree, test, scope, &boxes, scope.bounds.square_to_box(boxes.bounds));
        *square =
            L::select(verdict.passes, verdict.measure, scope.full_reach.constant(f64::INFINITY));
    }
    leaves[usize::from(squares[1].lt(squares[0]).any())]
}
