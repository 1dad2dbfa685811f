//! The range query: all leaves that may hold a neighbour, in the order of the curve.
//!
//! The traversal is breadth first: it goes down a level at a time, with a list of the nodes to open.
//! To share that work, a whole node of queries goes down together, and each of its leaves then takes
//! the target leaves that are near itself. If the node's queries are too spread out for that to pay,
//! each of its leaves goes down alone.

use crate::buffers::grow;
use crate::neighbors::ids::{Groups, Pick, append_lanes};
use crate::neighbors::search::pair_test::{PairTest, Queries, Scope, hot_loop, may_admit};
use crate::neighbors::search::queries::{QueryLeaf, QueryPoints, QuerySet};
use crate::neighbors::search::view::TreeView;
use crate::simd::{LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// A node of queries shares its walk only if that finds no more than this many leaves.
const MOST_SHARED_LEAVES: usize = 512;
/// The scope of a leaf of queries takes in much empty space if they are far apart, or differ in
/// reach. So when it is near more nodes or leaves than these, each of those is tested again,
/// against the queries one by one.
const MOST_NODES_UNFILTERED: usize = 6;
const MOST_LEAVES_UNFILTERED: usize = 64;

/// The numbers of some boxes on one level. Only the first `len` are in use, so that a whole vector
/// can be appended with no check.
#[derive(Default)]
struct BoxList {
    numbers: Vec<u32>,
    len: usize,
}

impl BoxList {
    #[inline(always)]
    fn get(&self) -> &[u32] {
        &self.numbers[..self.len]
    }
}

/// The memory of one thread's range queries.
#[derive(Default)]
pub(crate) struct RangeWalk {
    /// The boxes that passed on the level that was opened last, and on the level above it.
    found: BoxList,
    above: BoxList,
    /// For each leaf in `found`, a bit for each leaf of the node of queries that is near it.
    near_bits: Vec<u32>,
    /// The target leaves for each leaf of the present node of queries, if `is_shared`.
    by_query_leaf: [BoxList; LANE_GROUP],
    is_shared: bool,
}

impl RangeWalk {
    /// Makes room for any walk of these queries, and forgets the last one.
    pub fn prepare<T: Real>(
        &mut self,
        tree: &TreeView<'_, T>,
        set: &QuerySet<'_, T>,
    ) -> Result<(), Error> {
        let leaves = tree.layout.room_for_boxes();
        grow(&mut self.found.numbers, leaves)?;
        grow(&mut self.above.numbers, leaves)?;
        if set.is_sorted() {
            let shared = leaves.min(MOST_SHARED_LEAVES + LANE_GROUP);
            grow(&mut self.near_bits, shared)?;
            self.by_query_leaf.iter_mut().try_for_each(|list| grow(&mut list.numbers, shared))?;
        }
        self.is_shared = false;
        Ok(())
    }

    /// The leaves that may hold a neighbour of some query in `leaf`, whose scope is `scope`. The
    /// leaves of a node of queries must come in order, from its first.
    #[inline(always)]
    pub fn leaves_near<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        set: &QuerySet<'_, L::Scalar>,
        leaf: &QueryLeaf<L, P::Shape<L>>,
        scope: &Scope<L, P::Shape<L>>,
    ) -> &[u32] {
        let token = scope.full_reach.token();
        let (node, lane) = (leaf.first / L::LEN / L::LEN, leaf.first / L::LEN % L::LEN);
        if let (QueryPoints::Sorted(sorted), 0) = (set.points, lane) {
            self.is_shared = sorted.layout.depth > 1
                && hot_loop::<L, P, _>(
                    token,
                    tree,
                    test,
                    #[inline(always)]
                    |tree, test| {
                        let [of_leaves, of_node] =
                            set.node_scopes::<L, P>(token, tree, test, sorted, node);
                        let is_compact = self.walk_if_few(
                            tree,
                            test,
                            &of_node,
                            [MOST_SHARED_LEAVES / 4, MOST_SHARED_LEAVES],
                        );
                        if is_compact {
                            self.distribute(tree, test, &of_leaves);
                        }
                        is_compact
                    },
                );
        }
        if self.is_shared && self.by_query_leaf[lane].len <= MOST_LEAVES_UNFILTERED {
            return self.by_query_leaf[lane].get();
        }
        hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                if self.is_shared {
                    filter(tree, test, &leaf.queries, 0, &mut self.by_query_leaf[lane]);
                    return self.by_query_leaf[lane].get();
                }
                self.start_at_root();
                for level in (0..tree.layout.depth).rev() {
                    self.open(tree, test, scope, level);
                    let most =
                        if level == 0 { MOST_LEAVES_UNFILTERED } else { MOST_NODES_UNFILTERED };
                    if self.found.len > most && !scope.is_one_query {
                        filter(tree, test, &leaf.queries, level, &mut self.found);
                    }
                }
                self.found.get()
            },
        )
    }

    /// The leaves that may hold a neighbour of one query, which is in every lane. It gives up if it
    /// finds more than `most` boxes on a level.
    #[inline(always)]
    pub fn leaves_near_one<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        query: &Queries<L, P::Shape<L>>,
        most: usize,
    ) -> Option<&[u32]> {
        let is_few = hot_loop::<L, P, _>(
            query.reach.token(),
            tree,
            test,
            #[inline(always)]
            |tree, test| self.walk_if_few(tree, test, &query.scope(tree, test), [most; 2]),
        );
        is_few.then(|| self.found.get())
    }

    #[inline(always)]
    fn start_at_root(&mut self) {
        (self.found.numbers[0], self.found.len) = (0, 1);
    }

    /// Goes down to `level`: replaces each node in `found` with those of its boxes that pass.
    #[inline(always)]
    fn open<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        scope: &Scope<L, P::Shape<L>>,
        level: usize,
    ) {
        std::mem::swap(&mut self.found, &mut self.above);
        let level = tree.level(level);
        let numbers = &mut self.found.numbers[..];
        let scope = *scope;
        let mut len = 0;
        for &node in self.above.get() {
            let first = node as usize * L::LEN;
            let boxes = level.boxes(scope.full_reach.token(), Pick::Consecutive(first));
            let near =
                may_admit(tree, test, &scope, &boxes, scope.bounds.square_to_box(boxes.bounds));
            append_lanes::<L>(near.passes.bits(), first, numbers, &mut len);
        }
        // With an infinite reach, the empty boxes that pad the level pass too.
        while len > 0 && numbers[len - 1] as usize >= level.len {
            len -= 1;
        }
        self.found.len = len;
    }

    /// Finds the leaves near a scope. Gives up and returns false if they are too many.
    #[inline(always)]
    fn walk_if_few<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        scope: &Scope<L, P::Shape<L>>,
        [most_nodes, most_leaves]: [usize; 2],
    ) -> bool {
        self.start_at_root();
        for level in (0..tree.layout.depth).rev() {
            self.open(tree, test, scope, level);
            if self.found.len > if level == 0 { most_leaves } else { most_nodes } {
                return false;
            }
        }
        true
    }

    /// Gives each leaf of the node of queries those of the `found` leaves that are near it. Each
    /// lane of `scopes` is one leaf of queries.
    #[inline(always)]
    fn distribute<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        scopes: &Scope<L, P::Shape<L>>,
    ) {
        let token = scopes.full_reach.token();
        let level = tree.level(0);
        let padded = self.found.len.next_multiple_of(L::LEN);
        self.near_bits[self.found.len..][..L::LEN].fill(0);
        for (bits, &leaf) in self.near_bits.iter_mut().zip(self.found.get()) {
            let boxes = level.boxes(token, Pick::Broadcast(leaf as usize));
            let near =
                may_admit(tree, test, scopes, &boxes, scopes.bounds.square_to_box(boxes.bounds));
            *bits = near.passes.bits() as u32;
        }

        let (bits, leaves) = (&self.near_bits[..padded], &self.found.numbers[..padded]);
        for (lane, list) in self.by_query_leaf[..L::LEN].iter_mut().enumerate() {
            list.len = copy_marked::<L>(token, leaves, bits, lane, &mut list.numbers);
        }
    }
}

/// Copies to `list` those of `leaves` whose `bits` have the one for `lane`, and returns how many they
/// are. Both must be padded to whole vectors, and `list` must have room for as many.
#[inline(always)]
pub(crate) fn copy_marked<L: Lanes>(
    token: L::Token,
    leaves: &[u32],
    bits: &[u32],
    lane: usize,
    list: &mut [u32],
) -> usize {
    // The bits are sets of up to 32, as groups are, so they are tested in lanes the same way.
    let own_bit = Groups::<L>::splat(token, 1 << lane);
    let mut len = 0_u32;
    for (bits, leaves) in bits.chunks_exact(L::LEN).zip(leaves.chunks_exact(L::LEN)) {
        let near = own_bit.intersect(Pick::Consecutive(0).groups(token, bits));
        L::load_ids(token, leaves)
            .compress_ids(near, &mut list[len as usize..len as usize + L::LEN]);
        len += near.count() as u32;
    }
    len as usize
}

/// Tests the listed boxes of a level against each query, and drops those that none is near.
#[inline(always)]
fn filter<L: Lanes, P: PairTest<L::Scalar>>(
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    queries: &Queries<L, P::Shape<L>>,
    level: usize,
    list: &mut BoxList,
) {
    let level = tree.level(level);
    let scopes = queries.scope(tree, test);
    let points = queries.points;
    let numbers = &mut list.numbers[..list.len];
    let mut kept = 0;
    for at in 0..numbers.len() {
        let boxes = level.boxes(scopes.full_reach.token(), Pick::Broadcast(numbers[at] as usize));
        let near = may_admit(tree, test, &scopes, &boxes, boxes.bounds.square_to_point(points));
        numbers[kept] = numbers[at];
        kept += usize::from(near.passes.any());
    }
    list.len = kept;
}
