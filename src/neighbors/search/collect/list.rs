//! Lists of all neighbours, for a search all round. `aimed.rs` has those for cones and rays.
//!
//! The targets near a leaf of queries are copied side by side, once, as its *candidates*. Each query
//! then scans them with a target in each lane, and packs those that pass into its list.

use std::ops::Range;

use super::aimed::{self, Visits};
use super::candidates::Candidates;
use crate::buffers::{Column, Table, with_spare};
use crate::math::Vec3;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::pair_test::{
    PairTest, QueryRows, SearchTask, Shape, admits, admits_once, hot_loop, pair_loop,
};
use crate::neighbors::search::queries::{QuerySet, StoredQueries};
use crate::neighbors::search::store::Writer;
use crate::neighbors::search::view::{Targets, TreeView};
use crate::neighbors::search::walk::RangeWalk;
use crate::simd::{LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// The columns of [`Candidates`] and [`StagedLists`].
///
/// Those share one table to avoid 4 KiB aliasing: a load waits for an earlier store whose address has
/// the same lowest 12 bits, which made scans half as fast. A table staggers its columns so that the
/// parts in use never have such addresses.
pub(crate) struct ListMemory<T> {
    table: Table<T>,
    pub(super) visits: Visits,
}

impl<T: Real> Default for ListMemory<T> {
    fn default() -> Self {
        Self { table: Table::new(8), visits: Visits::default() }
    }
}

impl<T: Real> ListMemory<T> {
    /// Room for `count` candidates, and for at least as many results.
    #[inline(always)]
    fn split(&mut self, count: usize) -> Result<(Candidates<'_, T>, StagedLists<'_, T>), Error> {
        /// Enough that points which move about seldom make the table grow.
        const USUAL: usize = 2048;
        if count + 2 * LANE_GROUP > self.table.len() {
            self.table.resize(with_spare(count).max(USUAL) + 2 * LANE_GROUP)?;
        }
        let [x, y, z, rows, measures, listed_rows, radii, groups] = self.table.slices_mut();
        let candidates = Candidates::new([x, y, z, rows, radii, groups]);
        let rows = bytemuck::cast_slice_mut::<T, u32>(listed_rows);
        let lists = StagedLists { rows, measures, counts: [0; LANE_GROUP], len: 0 };
        Ok((candidates, lists))
    }
}

/// Lists all neighbours of the queries in some leaves.
pub(crate) struct ListAll<'a, 'b, T> {
    pub tree: &'a TreeView<'a, T>,
    pub set: &'a QuerySet<'a, T>,
    pub leaves: Range<usize>,
    /// Whether each pair is listed only under its lower row.
    pub once: bool,
    pub walk: &'a mut RangeWalk,
    pub memory: &'a mut ListMemory<T>,
    pub out: &'a mut Writer<'b, T>,
}

impl<T: Real> SearchTask<T> for ListAll<'_, '_, T> {
    type Output = Result<(), Error>;
    const FINDS_NEAREST: bool = false;

    #[inline(always)]
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output {
        if const { !P::IS_BALL } {
            return aimed::list::<L, P>(token, test, self);
        }
        let Self { tree, set, once, walk, memory, out, .. } = self;
        let mut queries = StoredQueries::default();
        walk.prepare(tree, set)?;
        for number in self.leaves {
            let Some(leaf) = set.leaf::<L, P>(token, tree, &test, number) else { continue };
            queries.store(&leaf.queries);
            let scope = set.leaf_scope(tree, &test, &leaf);
            let near = walk.leaves_near(tree, &test, set, &leaf, &scope);
            let (mut candidates, mut lists) = memory.split(near.len() * L::LEN)?;
            hot_loop::<L, P, _>(
                token,
                tree,
                &test,
                #[inline(always)]
                |tree, test| candidates.gather(tree, test, &scope, near),
            );

            let mut first = 0;
            while first < leaf.len {
                let scan = Scan {
                    queries: &queries,
                    shapes: &leaf.queries.shape.store(),
                    lanes: first..leaf.len,
                    candidates: &candidates,
                    masks: &set.columns.masks,
                };
                let count = match once {
                    true => lists.fill::<L, P, true>(token, tree, &test, &scan),
                    false => lists.fill::<L, P, false>(token, tree, &test, &scan),
                };
                let room = out.store.room(0..lists.len.next_multiple_of(L::LEN))?;
                lists.write::<L, P>(token, tree, &test, room);
                out.commit(set, leaf.first + first, &lists.counts[..count])?;
                first += count;
            }
        }
        Ok(())
    }
}

/// The queries of a leaf that have yet to scan its candidates.
struct Scan<'a, T, S> {
    queries: &'a StoredQueries<T>,
    shapes: &'a S,
    lanes: Range<usize>,
    candidates: &'a Candidates<'a, T>,
    /// By row. With `once` the targets are queries too, and their masks are read from here.
    masks: &'a Column<'a, u32>,
}

/// Some queries' lists, one after another. Packing writes each entry several times, so it is done
/// here, in the L1 cache, and the finished lists are then copied to the store.
struct StagedLists<'a, T> {
    rows: &'a mut [u32],
    /// From [`PairTest::test_pairs`].
    measures: &'a mut [T],
    /// The length of each list, and of them all.
    counts: [usize; LANE_GROUP],
    len: usize,
}

impl<T: Real> StagedLists<'_, T> {
    /// Makes the lists of as many queries as there is room for, and returns how many that is.
    #[inline(always)]
    fn fill<L: Lanes<Scalar = T>, P: PairTest<T>, const ONCE: bool>(
        &mut self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        scan: &Scan<'_, T, <P::Shape<L> as Shape<L>>::Stored>,
    ) -> usize {
        pair_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            move |tree, test| self.scan::<L, P, ONCE>(token, tree, test, scan),
        )
    }

    #[inline(always)]
    fn scan<L: Lanes<Scalar = T>, P: PairTest<T>, const ONCE: bool>(
        &mut self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        scan: &Scan<'_, T, <P::Shape<L> as Shape<L>>::Stored>,
    ) -> usize {
        let Candidates { points: [x, y, z], radii, groups, .. } = scan.candidates;
        let len = scan.candidates.len / L::LEN * L::LEN;
        let (x, y, z, their_rows) = (&x[..len], &y[..len], &z[..len], &scan.candidates.rows[..len]);
        let (radii, groups) = (&radii[..len], &groups[..len]);
        let measures = &mut *self.measures;
        let rows = &mut self.rows[..measures.len()];
        let last = rows.len().checked_sub(L::LEN).expect("room for a vector");
        let mut done = 0;
        let mut end = 0;
        let mut next = scan.queries.broadcast(token, scan.shapes, scan.lanes.start);
        while done < scan.lanes.len() && end + len <= last {
            // Each query is loaded one turn early. 4 KiB aliasing with the stores to the lists can
            // delay that load, and the whole scan would wait for it.
            let (query, start) = (next, end);
            let next_lane = (scan.lanes.start + done + 1).min(scan.lanes.end - 1) % LANE_GROUP;
            next = scan.queries.broadcast(token, scan.shapes, next_lane);
            let points =
                x.chunks_exact(L::LEN).zip(y.chunks_exact(L::LEN)).zip(z.chunks_exact(L::LEN));
            let options = radii.chunks_exact(L::LEN).zip(groups.chunks_exact(L::LEN));
            for ((((x, y), z), their_rows), (radii, groups)) in
                points.zip(their_rows.chunks_exact(L::LEN)).zip(options)
            {
                let all = Pick::Consecutive(0);
                let targets = Targets {
                    points: Vec3::load(token, [x, y, z], 0),
                    rows: all.rows(token, their_rows),
                    radii: all.optional_numbers(token, tree.radii.and(Some(radii))),
                    groups: all.optional_groups(token, tree.groups.and(Some(groups))),
                };
                let verdict = match ONCE {
                    true => admits_once(
                        tree,
                        test,
                        &query,
                        &targets,
                        #[inline(always)]
                        || QueryRows::Each(targets.rows).groups(*scan.masks),
                    ),
                    false => admits(tree, test, &query, &targets),
                };
                assert!(end <= last);
                verdict.measure.compress(verdict.passes, &mut measures[end..]);
                targets.rows.compress(verdict.passes, &mut rows[end..]);
                end += verdict.passes.count();
            }
            self.counts[done] = end - start;
            done += 1;
        }
        self.len = end;
        done
    }

    /// Copies the lists to room for whole vectors, with distances in place of their measures.
    #[inline(always)]
    fn write<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &mut self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        (rows, distances): (&mut [u32], &mut [T]),
    ) {
        // Stale values past the end could be subnormal, and their square roots slow.
        L::splat(token, T::default()).store(&mut self.measures[self.len..]);
        let from = self.rows.chunks_exact(L::LEN).zip(self.measures.chunks_exact(L::LEN));
        let to = rows.chunks_exact_mut(L::LEN).zip(distances.chunks_exact_mut(L::LEN));
        for ((rows, distances), (their_rows, measures)) in to.zip(from) {
            test.distance(tree.metric, L::load(token, measures)).store(distances);
            rows.copy_from_slice(their_rows);
        }
    }
}
