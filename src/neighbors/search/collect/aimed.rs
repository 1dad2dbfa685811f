//! Lists of all neighbours, for a search in which each query looks its own way.
//!
//! The queries of a leaf then have few targets in common, so they share no list of candidates. They
//! share the walk, unless they walk alone. Each then scans only those of the
//! leaves that its own cone or ray meets.

use super::list::ListAll;
use crate::buffers::grow;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::pair_test::{PairTest, Shape, admits, hot_loop, may_admit};
use crate::neighbors::search::queries::{QueryLeaf, QuerySet, StoredQueries};
use crate::neighbors::search::store::Store;
use crate::neighbors::search::view::TreeView;
use crate::neighbors::search::walk::{RangeWalk, copy_marked};
use crate::simd::{LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// The leaves that the first query of a leaf meets, then those of the second, and so on. One loop
/// scans them all, which saves a mispredicted branch for each query.
#[derive(Default)]
pub(super) struct Visits {
    /// Each visit's leaf of targets, and the lane of its query.
    leaves: Vec<u32>,
    lanes: Vec<u8>,
    len: usize,
    /// The leaves near all the queries, and for each a bit for every query that meets it.
    near: Vec<u32>,
    bits: Vec<u32>,
}

#[inline(always)]
pub(super) fn list<L: Lanes, P: PairTest<L::Scalar>>(
    token: L::Token,
    test: P,
    task: ListAll<'_, '_, L::Scalar>,
) -> Result<(), Error> {
    let ListAll { tree, set, leaves, walk, memory, out, .. } = task;
    walk.prepare(tree, set)?;
    memory.visits.prepare(tree, out.store)?;
    for number in leaves {
        let Some(leaf) = set.leaf::<L, P>(token, tree, &test, number) else { continue };
        memory.visits.plan(tree, &test, set, &leaf, walk, usize::MAX)?;
        let counts = memory.visits.scan(tree, &test, &leaf, out.store)?;
        out.commit(set, leaf.first, &counts[..leaf.len])?;
    }
    Ok(())
}

impl Visits {
    /// Makes room here and in `store`, enough that points which move about seldom cause an allocation.
    pub fn prepare<T: Real>(
        &mut self,
        tree: &TreeView<'_, T>,
        store: &mut Store<T>,
    ) -> Result<(), Error> {
        const USUAL: usize = 1024;
        let leaves = tree.layout.room_for_boxes();
        grow(&mut self.near, leaves)?;
        grow(&mut self.bits, leaves)?;
        self.len = 0;
        self.room(2 * USUAL)?;
        store.room(0..USUAL * tree.layout.width).map(drop)
    }

    /// The leaf of each visit.
    #[inline(always)]
    pub fn leaves(&self) -> &[u32] {
        &self.leaves[..self.len]
    }

    /// Finds the visits of a leaf of queries. It gives up, and returns false, if a walk finds more than
    /// `most` boxes on a level. The leaves of a node of queries must come in order, from its first.
    #[inline(always)]
    pub fn plan<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        set: &QuerySet<'_, L::Scalar>,
        leaf: &QueryLeaf<L, P::Shape<L>>,
        walk: &mut RangeWalk,
        most: usize,
    ) -> Result<bool, Error> {
        self.len = 0;
        if !set.walk_alone {
            let near = walk.leaves_near(tree, test, set, leaf, &set.leaf_scope(tree, test, leaf));
            if near.len() <= most {
                self.share_out(tree, test, leaf, near)?;
            }
            return Ok(near.len() <= most);
        }
        let (mut stored, shapes) = (StoredQueries::default(), leaf.queries.shape.store());
        stored.store(&leaf.queries);
        for lane in 0..leaf.len {
            let query = stored.broadcast(leaf.queries.reach.token(), &shapes, lane);
            let Some(near) = walk.leaves_near_one(tree, test, &query, most) else {
                return Ok(false);
            };
            self.room(near.len())?.copy_from_slice(near);
            self.assign(near.len(), lane);
        }
        Ok(true)
    }

    /// Writes the queries' lists one after another to the room in `store`, and returns their lengths.
    #[inline(always)]
    pub fn scan<L: Lanes, P: PairTest<L::Scalar>>(
        &self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        leaf: &QueryLeaf<L, P::Shape<L>>,
        store: &mut Store<L::Scalar>,
    ) -> Result<[usize; LANE_GROUP], Error> {
        let token = leaf.queries.reach.token();
        let (rows, measures) = store.room(0..(self.len + 1) * L::LEN)?;
        Ok(hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let (mut stored, shapes) = (StoredQueries::default(), leaf.queries.shape.store());
                stored.store(&leaf.queries);
                let measures = &mut measures[..rows.len()];
                let (mut counts, mut len) = ([0; LANE_GROUP], 0);
                for (&visited, &lane) in self.leaves().iter().zip(&self.lanes) {
                    let lane = usize::from(lane) % LANE_GROUP;
                    let query = stored.broadcast::<L, _>(token, &shapes, lane);
                    let targets = tree.targets(token, Pick::Consecutive(visited as usize * L::LEN));
                    let verdict = admits(tree, test, &query, &targets);
                    verdict.measure.compress(verdict.passes, &mut measures[len..len + L::LEN]);
                    targets.rows.compress(verdict.passes, &mut rows[len..len + L::LEN]);
                    counts[lane] += verdict.passes.count();
                    len += verdict.passes.count();
                }
                // Stale values past the end could be subnormal, and their square roots slow.
                L::splat(token, Default::default()).store(&mut measures[len..]);
                for measures in measures[..len.next_multiple_of(L::LEN)].chunks_exact_mut(L::LEN) {
                    test.distance(tree.metric, L::load(token, measures)).store(measures);
                }
                counts
            },
        ))
    }

    /// Room for the leaves of so many more visits.
    #[inline(always)]
    fn room(&mut self, count: usize) -> Result<&mut [u32], Error> {
        let len = self.len + count + LANE_GROUP;
        grow(&mut self.leaves, len)?;
        grow(&mut self.lanes, len)?;
        Ok(&mut self.leaves[self.len..][..count])
    }

    /// Makes visits, by the query in `lane`, of the first `count` leaves in that room.
    #[inline(always)]
    fn assign(&mut self, count: usize, lane: usize) {
        // Writing whole runs past the end is quicker than an exact fill.
        let mut at = self.len;
        self.len += count;
        loop {
            self.lanes[at..][..LANE_GROUP].fill(lane as u8);
            at += LANE_GROUP;
            if at >= self.len {
                return;
            }
        }
    }

    /// Adds the visits of a leaf of queries, from the leaves that are near any of them.
    #[inline(always)]
    fn share_out<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        QueryLeaf { queries, len, .. }: &QueryLeaf<L, P::Shape<L>>,
        near: &[u32],
    ) -> Result<(), Error> {
        let (token, padded) = (queries.reach.token(), near.len().next_multiple_of(L::LEN));
        self.bits[near.len()..][..L::LEN].fill(0);
        hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let (level, scopes) = (tree.level(0), queries.scope(tree, test));
                for ((bits, copy), &leaf) in self.bits.iter_mut().zip(&mut self.near).zip(near) {
                    let boxes = level.boxes(token, Pick::Broadcast(leaf as usize));
                    let square = boxes.bounds.square_to_point(scopes.bounds.low);
                    let meets = may_admit(tree, test, &scopes, &boxes, square).passes;
                    (*bits, *copy) = (meets.bits() as u32, leaf);
                }
            },
        );
        self.room(len * padded)?;
        for lane in 0..*len {
            let room = &mut self.leaves[self.len..];
            let count =
                copy_marked::<L>(token, &self.near[..padded], &self.bits[..padded], lane, room);
            self.assign(count, lane);
        }
        Ok(())
    }
}
