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
use crate::neighbors::search::queries::{QueryLeaf, QuerySet, StoredQueries};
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
const LONGEST_SORTED_ON_STACK: usize = 80;

/// Branch and bound takes three times as long for each leaf as a plain range query does. So where
/// the reach holds no more targets than this, all leaves within reach are visited.
fn few_targets(k: usize) -> usize {
    16 + 4 * k
}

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
        let Self { tree, set, leaf: number, k, records_leaves, memory, store } = self;
        memory.leaves.clear();
        let Some(leaf) = set.leaf::<L, P>(token, tree, &test, number) else {
            let counts = [0; LANE_GROUP];
            return Ok(Nearest { first: 0, len: 0, counts, leaves: &mut memory.leaves });
        };
        if records_leaves {
            reserve(&mut memory.leaves, USUAL_LEAVES)?;
        }
        let most_sorted = LONGEST_SORTED_PER_LANE * (L::LEN / L::REGISTERS).min(8);
        // Room is made for every way to search, so that a crowd which changes allocates nothing.
        if set.is_sorted() && number.is_multiple_of(L::LEN) {
            memory.walk.prepare(tree, set)?;
            if const { P::IS_BALL } {
                memory.candidates.resize((few_targets(k.min(most_sorted)) + 1) * L::LEN)?;
            } else {
                memory.visits.prepare(tree, store)?;
                let most_hits = Shortlist::<L>::capacity(k).max(MOST_LEAVES_LISTED * L::LEN);
                reserve(&mut memory.shortlist, most_hits)?;
            }
        }

        let scope = set.leaf_scope(tree, &test, &leaf);
        let is_stack = scope.bounds.low.eq(scope.bounds.high).all();
        let fits_sorted = k <= most_sorted && (k <= LONGEST_SORTED_ON_STACK || !is_stack);
        let job = Job { tree, set, test, leaf: &leaf, number, k, records_leaves };
        // A ray that misses goes its whole way, so going front to back pays only if few rays do.
        let rays_miss = P::IS_RAY && set.walk_alone && memory.misses > L::LEN / 4;
        let counts = if const { !P::IS_BALL }
            && set.is_sorted()
            && (set.finds_few || rays_miss)
            && let Some(counts) = job.list_and_cut(memory, store)?
        {
            counts
        } else if const { !P::IS_RAY } && leaf.len > 1 && fits_sorted {
            job.search_together(&scope, memory, store)?
        } else {
            job.search_one_by_one(memory, store)?
        };
        if const { P::IS_RAY } {
            memory.misses = counts[..leaf.len].iter().filter(|&&count| count < k).count();
        }
        Ok(Nearest { first: leaf.first, len: leaf.len, counts, leaves: &mut memory.leaves })
    }
}

/// The search of one leaf of queries. Each of its three ways writes the lists to the room in a store,
/// and returns their lengths.
struct Job<'a, L: Lanes, P: PairTest<L::Scalar>> {
    tree: &'a TreeView<'a, L::Scalar>,
    set: &'a QuerySet<'a, L::Scalar>,
    test: P,
    leaf: &'a QueryLeaf<L, P::Shape<L>>,
    /// The leaf's number in the set.
    number: usize,
    k: usize,
    records_leaves: bool,
}

type Counts = [usize; LANE_GROUP];

impl<T: Real, L: Lanes<Scalar = T>, P: PairTest<T>> Job<'_, L, P> {
    #[inline(always)]
    fn record(&self, leaves: &mut Vec<u32>, leaf: usize) -> Result<(), Error> {
        if self.records_leaves { push(leaves, leaf as u32) } else { Ok(()) }
    }

    /// A leaf of targets that is near some of the queries.
    #[inline(always)]
    fn leaf_near(&self, queries: &Queries<L, P::Shape<L>>) -> usize {
        if self.set.are_targets { self.number } else { self.tree.leaf_near(queries.points) }
    }

    /// Lists all neighbours, and cuts each list to its nearest. It gives up if they may be many.
    #[inline(always)]
    fn list_and_cut(
        &self,
        NearestMemory { visits, walk, shortlist, leaves, .. }: &mut NearestMemory<T>,
        store: &mut Store<T>,
    ) -> Result<Option<Counts>, Error> {
        let Self { tree, set, ref test, leaf, k, .. } = *self;
        if !visits.plan(tree, test, set, leaf, walk, MOST_LEAVES_LISTED)? {
            return Ok(None);
        }
        visits.leaves().iter().try_for_each(|&leaf| self.record(leaves, leaf as usize))?;
        let mut counts = visits.scan(tree, test, leaf, store)?;
        let total = counts.iter().sum();
        keep_nearest(store.room(0..total)?, &mut counts[..leaf.len], k, shortlist);
        Ok(Some(counts))
    }

    /// Keeps a sorted list in each lane, during one walk for all the queries, whose scope is `scope`.
    #[inline(always)]
    fn search_together(
        &self,
        scope: &Scope<L, P::Shape<L>>,
        memory: &mut NearestMemory<T>,
        store: &mut Store<T>,
    ) -> Result<Counts, Error> {
        let NearestMemory { sorted, walk, candidates, last_useful, leaves, .. } = memory;
        let Self { tree, set, ref test, leaf, k, .. } = *self;
        let token = scope.full_reach.token();
        let mut in_reach = None;
        if const { P::IS_BALL } && set.is_sorted() && set.targets_in_reach <= few_targets(k) {
            let near = walk.leaves_near(tree, test, set, leaf, scope);
            // The guess is for the whole crowd, and this leaf may be in a denser part. Elsewhere, it is
            // near fewer leaves than one query has targets.
            in_reach = Some(near).filter(|near| near.len() <= few_targets(k));
        }
        let mut lists = SortedLists::<L>::new(token, sorted, k)?;
        hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let queries = leaf.queries;
                if const { P::IS_BALL }
                    && let Some(near) = in_reach
                {
                    let mut candidates = Candidates::new(candidates.slices_mut());
                    candidates.gather(tree, test, scope, near);
                    let view = candidates.as_targets_of(tree);
                    for leaf in 0..candidates.len / L::LEN {
                        lists.visit(&view, test, &queries, scope, leaf);
                    }
                    return near.iter().try_for_each(|&leaf| self.record(leaves, leaf as usize));
                }
                let earlier = (*last_useful).min(tree.layout.leaves() - 1);
                let start = better_start(tree, test, scope, [self.leaf_near(&queries), earlier]);
                let record = |leaf| self.record(leaves, leaf);
                nearest_first(tree, test, &queries, *scope, start, &mut lists, record)
            },
        )?;
        if in_reach.is_none() {
            *last_useful = lists.last_useful;
        }
        let room = store.room(0..lists.most_results())?;
        Ok(L::apart(
            token,
            #[inline(always)]
            || lists.write(room),
        ))
    }

    /// Gives each query a walk of its own.
    #[inline(always)]
    fn search_one_by_one(
        &self,
        NearestMemory { shortlist, leaves, .. }: &mut NearestMemory<T>,
        store: &mut Store<T>,
    ) -> Result<Counts, Error> {
        let Self { leaf, k, .. } = *self;
        let token = leaf.queries.reach.token();
        shortlist.clear();
        reserve(shortlist, Shortlist::<L>::capacity(k))?;
        let (mut stored, shapes) = (StoredQueries::default(), leaf.queries.shape.store());
        stored.store(&leaf.queries);
        let (mut counts, mut total) = ([0; LANE_GROUP], 0);
        for (lane, count) in counts[..leaf.len].iter_mut().enumerate() {
            let query = stored.broadcast(token, &shapes, lane);
            let first_hit;
            let best = if const { P::IS_RAY } && k == 1 {
                let mut closest = Closest::new(token);
                self.walk_alone(&query, &mut closest, leaves)?;
                first_hit = closest.finish();
                first_hit.as_slice()
            } else {
                let mut list = Shortlist::new(token, shortlist, k);
                self.walk_alone(&query, &mut list, leaves)?;
                list.finish()
            };
            let (rows, distances) = store.room(total..total + best.len())?;
            for ((row, distance), hit) in rows.iter_mut().zip(distances).zip(best) {
                (*row, *distance) = (hit.row, hit.distance);
            }
            *count = best.len();
            total += best.len();
        }
        Ok(counts)
    }

    #[inline(always)]
    fn walk_alone(
        &self,
        query: &Queries<L, P::Shape<L>>,
        best: &mut impl Best<L>,
        leaves: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let (Self { tree, test, .. }, start) = (self, self.leaf_near(query));
        L::apart(
            query.reach.token(),
            #[inline(always)]
            || {
                let record = |leaf| self.record(leaves, leaf);
                nearest_first(tree, test, query, query.scope(tree, test), start, best, record)
            },
        )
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
        let (scope, mut closest) = (query.scope(tree, &test), Closest::new(token));
        let discard = |_| Ok::<(), Infallible>(());
        let Ok(()) = nearest_first(tree, &test, &query, scope, start, &mut closest, discard);
        closest.finish().map(|hit| (hit.row, hit.distance))
    }
}

/// Of two leaves to start a walk from, the nearer of those that may hold a neighbour.
#[cfg_attr(not(unoptimized), inline(always))]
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
