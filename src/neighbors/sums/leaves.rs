//! Works out the sums of some leaves of queries.

use std::ops::Range;

use super::accumulate::{Accumulator, Totals};
use super::members::{CHUNK, Member, Members};
use super::plan::Plan;
use super::reorder::gather_inputs;
use crate::buffers::{Column, grow};
use crate::driver::Workers;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::check::CheckedSearch;
use crate::neighbors::search::collect::{ListNearest, NearestMemory};
use crate::neighbors::search::pair_test::{PairTest, SearchTask};
use crate::neighbors::search::queries::QuerySet;
use crate::neighbors::search::store::{SharedCount, Store};
use crate::neighbors::search::walk::{Hits, RangeWalk};
use crate::simd::{Element, LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// One thread's working memory. It is aligned so that threads share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct SumWorker<T: Real> {
    walk: RangeWalk,
    nearest_memory: NearestMemory<T>,
    /// The lists of the nearest, for one leaf of queries.
    store: Store<T>,
    totals: Vec<Totals<T>>,
    /// The caller's values for one chunk of members, with [`Inputs::Columns`].
    inputs: Vec<T>,
}

/// The caller's values for the targets.
#[derive(Clone, Copy)]
pub(super) enum Inputs<'a, T> {
    /// A copy of them all, by place.
    Copied(&'a [T]),
    /// Each term's columns, by row. A few queries would not repay a copy, so each chunk of members
    /// gathers its own values from here.
    Columns(&'a [[Column<'a, T>; 3]]),
}

/// What all threads of one call share.
pub(super) struct SumJob<'a, T> {
    pub search: &'a CheckedSearch<'a, T>,
    pub set: &'a QuerySet<'a, T>,
    pub plan: &'a Plan<T>,
    /// The targets' positions in space, by place.
    pub positions: [&'a [T]; 3],
    pub inputs: Inputs<'a, T>,
    pub pairs: SharedCount,
    pub limit: usize,
}

impl<T: Real> SumJob<'_, T> {
    /// Copies the caller's values for some members alone to `inputs`.
    #[inline(never)]
    fn gather_for<L: Lanes>(
        &self,
        members: &mut [Member<L>],
        columns: &[[Column<'_, T>; 3]],
        inputs: &mut [T],
    ) {
        let mut rows = [0; CHUNK];
        for ((number, member), row) in (0..).zip(&mut *members).zip(&mut rows) {
            member.set_ids(member.place(), number);
            *row = self.search.tree.rows[member.place() as usize];
        }
        gather_inputs(Workers::ONE, self.plan, columns.iter(), &rows[..members.len()], inputs);
    }

    /// Adds each lane's count of pairs to the total, and checks the limit.
    #[inline(always)]
    fn report<L: Lanes<Scalar = T>>(&self, counts: L) -> Result<(), Error> {
        let pairs = counts.to_array().into_iter().map(|count| count.into() as usize).sum();
        if self.pairs.add(pairs) > self.limit {
            Err(Error::TooManyPairs { limit: self.limit })
        } else {
            Ok(())
        }
    }
}

pub(super) struct SumLeaves<'a, T: Real> {
    pub job: &'a SumJob<'a, T>,
    pub leaves: Range<usize>,
    pub worker: &'a mut SumWorker<T>,
    /// The blocks of results that those leaves are in.
    pub results: &'a mut [T],
}

impl<T: Element> SearchTask<T> for SumLeaves<'_, T> {
    type Output = Result<(), Error>;
    // With `nearest`, `find_nearest` dispatches a separate task.
    const FINDS_NEAREST: bool = false;
    const TAKES_RAYS: bool = false;

    #[inline(always)]
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Self::Output {
        let Self { job, worker, results, .. } = self;
        let SumJob { search, set, plan, positions, inputs, .. } = *job;
        let tree = &search.tree;
        worker.walk.prepare(tree, set)?;
        grow(&mut worker.totals, plan.terms.len() + 1)?;
        let unit = if tree.metric.on_surface() { T::from(1.0) } else { tree.metric.unit };
        let first_place = self.leaves.start * set.leaf_width();
        let mut members = Members::<L>::new(token);
        let zero = L::splat(token, T::default());
        let block_len = set.block_len();
        if let Inputs::Columns(_) = inputs {
            grow(&mut worker.inputs, plan.inputs_len)?;
        }
        let mut unreported = zero;

        for number in self.leaves {
            let Some(leaf) = set.leaf::<L, P>(token, tree, &test, number) else { continue };
            let queries = &leaf.queries;
            let mut scope = set.leaf_scope(tree, &test, &leaf);
            let mut last = None;
            let mut near = match search.nearest {
                None => worker.walk.leaves_near(tree, &test, set, &leaf, &scope),
                Some(k) => {
                    let (memory, store) = (&mut worker.nearest_memory, &mut worker.store);
                    let found = find_nearest(job, k, number, memory, store)?;
                    let distances = L::load(token, &found.last_distances);
                    let rows = Pick::Consecutive(0).rows(token, &found.last_rows);
                    last = Some(Hits { distances, rows });
                    scope.square =
                        tree.metric.square_upper_bound(L::splat(token, distances.greatest()));
                    found.leaves
                }
            };
            let accumulator = Accumulator {
                tree,
                plan,
                rows: queries.rows,
                reach: queries.reach,
                radii: queries.radii,
                own_positions: set.positions(tree, &leaf),
                positions,
                unit,
                inputs: &[],
            };
            let totals = &mut worker.totals[..plan.terms.len() + 1];
            for totals in &mut *totals {
                totals.clear::<L>(token);
            }

            while !near.is_empty() {
                near = members.gather_candidates(tree, &test, &scope, near);
                members.select(tree, &test, queries, &last);
                if plan.needs_distances {
                    members.convert_to_squared_distances(tree, &test);
                }
                let inputs = match inputs {
                    Inputs::Copied(inputs) => inputs,
                    Inputs::Columns(columns) => {
                        job.gather_for(members.get(), columns, &mut worker.inputs);
                        &worker.inputs
                    }
                };
                Accumulator { inputs, ..accumulator }.add(&mut members, totals);
                unreported = unreported + members.counts;
                if unreported.constant(SharedCount::BATCH as f64).lt(unreported).any() {
                    job.report(std::mem::replace(&mut unreported, zero))?;
                }
            }

            let is_query = queries.points.x.eq(queries.points.x);
            let in_block = leaf.first & (block_len - 1);
            let mut at = (leaf.first - in_block - first_place) * plan.result_columns + in_block;
            for (term, totals) in plan.terms.iter().zip(totals) {
                for part in &totals.finish::<L>(token, term, unit)[..term.quantity.width()] {
                    match set.is_sorted() {
                        true => part.keep(is_query).store(&mut results[at..]),
                        false => results[at] = part.first(),
                    }
                    at += block_len;
                }
            }
        }
        job.report(unreported)
    }
}

/// What a sum needs to know of the nearest k of a leaf of queries. A target is among a query's
/// nearest if it counts, and does not come after the last of them.
struct LastOfNearest<'a, T> {
    /// The distance and row of the last in each query's list, or zeros if that is empty.
    last_distances: [T; LANE_GROUP],
    last_rows: [u32; LANE_GROUP],
    /// Leaves that hold all of those lists' targets, each once and in order.
    leaves: &'a [u32],
}

#[inline(never)]
fn find_nearest<'a, T: Element>(
    job: &SumJob<'_, T>,
    k: usize,
    leaf: usize,
    memory: &'a mut NearestMemory<T>,
    store: &mut Store<T>,
) -> Result<LastOfNearest<'a, T>, Error> {
    let SumJob { search, set, .. } = *job;
    let task =
        ListNearest { tree: &search.tree, set, leaf, k, records_leaves: true, memory, store };
    let nearest = search.test.dispatch(search.backend, task)?;

    let (mut last_distances, mut last_rows) = ([T::default(); LANE_GROUP], [0; LANE_GROUP]);
    let mut end = 0;
    for (lane, &count) in nearest.counts().iter().enumerate().filter(|&(_, &count)| count > 0) {
        end += count;
        (last_distances[lane], last_rows[lane]) =
            (store.distances[end - 1], store.indices[end - 1]);
    }
    nearest.leaves.sort_unstable();
    nearest.leaves.dedup();
    Ok(LastOfNearest { last_distances, last_rows, leaves: nearest.leaves })
}
