//! A whole call: its checks, its limit, its three passes and their threads.

use std::fmt;

use super::leaves::{Inputs, SumJob, SumLeaves, SumWorker};
use super::members::CHUNK;
use super::plan::{Plan, Weight, check_overlap};
use super::reorder::{gather_inputs, write_outputs};
use super::terms::Sum;
use crate::buffers::{Source, grow};
use crate::driver::parallel;
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::clusters::ClusterMemory;
use crate::neighbors::count::CountMemory;
use crate::neighbors::search::by_row::ByRow;
use crate::neighbors::search::check::{CheckedSearch, QuerySource};
use crate::neighbors::search::queries::{QuerySet, are_worth_sorting};
use crate::neighbors::search::store::SharedCount;
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Real, Search};

/// Threads cannot share a [`Sum`], so [`Inputs::Columns`] needs a list of its own. This is the length
/// of that list, which is on the stack so that a call allocates nothing.
const MOST_SUMS_UNCOPIED: usize = 16;

/// The working memory of sums, counts and clusters, and the limit on the work of sums. Keep one and
/// pass it to every tick's call: a steady loop on one thread then allocates nothing. It grows with
/// entities and sums, and not with neighbours.
///
/// ```
/// # use planetoid::*;
/// let stack = Vec3s::from_iter([[0.0, 0.0, 100.0_f32]; 100]);
/// let index = NeighborIndex::new(&Planet::new(100.0)?, &stack)?;
/// let (mut counts, mut scratch) = (Vec::new(), Scratch::with_limit(5000));
/// let outcome = index.sum_among(Search::within(1.0), &mut [Sum::weights(&mut counts)], &mut scratch);
/// assert_eq!(outcome, Err(Error::TooManyPairs { limit: 5000 }));
/// # Ok::<(), Error>(())
/// ```
pub struct Scratch<T: Real> {
    limit: usize,
    plan: Plan<T>,
    /// The memory for sorting query points.
    pub(in crate::neighbors) query_index: Option<Index<T>>,
    /// The caller's values by place, if they are [copied](Inputs::Copied).
    inputs: Vec<T>,
    /// The results by place. Each [block](QuerySet::block_len) of places has all its columns together, so that a
    /// thread's share of them is one slice.
    results: Vec<T>,
    by_row: ByRow,
    workers: Vec<SumWorker<T>>,
    pub(in crate::neighbors) count_memory: CountMemory,
    pub(in crate::neighbors) cluster_memory: ClusterMemory<T>,
}

impl<T: Real> Scratch<T> {
    /// The most pairs of a point and a neighbour that a sum may have by default: 2³⁰, which take a
    /// second or so.
    pub const DEFAULT_LIMIT: usize = 1 << 30;

    /// Empty, with the default limit.
    pub fn new() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }

    /// Empty. A sum with more than `limit` pairs in all is refused with [`Error::TooManyPairs`].
    pub fn with_limit(limit: usize) -> Self {
        Self {
            limit,
            plan: Plan::default(),
            query_index: None,
            inputs: Vec::new(),
            results: Vec::new(),
            by_row: ByRow::default(),
            workers: Vec::new(),
            count_memory: CountMemory::default(),
            cluster_memory: ClusterMemory::default(),
        }
    }

    /// The most pairs that a sum may have.
    pub fn limit(&self) -> usize {
        self.limit
    }
}

impl<T: Real> Default for Scratch<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// Copies the limit, but not the working memory.
impl<T: Real> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::with_limit(self.limit)
    }
}

impl<T: Real> fmt::Debug for Scratch<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scratch").field("limit", &self.limit).finish_non_exhaustive()
    }
}

compiled! {
    /// Sums over the neighbours in `index` of `points`, or else of its own targets.
    pub(crate) fn sum<T>(
        index: &Index<T>,
        points: Option<Source<'_, T>>,
        search: &Search<'_, T>,
        sums: &mut [Sum<'_, T>],
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        run(index, points, search, sums, scratch)
    }
}

fn run<T: Element>(
    index: &Index<T>,
    points: Option<Source<'_, T>>,
    search: &Search<'_, T>,
    sums: &mut [Sum<'_, T>],
    scratch: &mut Scratch<T>,
) -> Result<(), Error> {
    let Scratch { limit, plan, query_index, inputs, results, by_row, workers: states, .. } =
        scratch;
    let context = &index.context;
    let points = points.map(|points| indexable("points", points)).transpose()?;
    let source = points.map_or(QuerySource::Targets, |points| QuerySource::Others(points.len));
    let rows = source.rows(index);
    let copies_inputs = points.is_none_or(|points| are_worth_sorting(points.len, index))
        || sums.len() > MOST_SUMS_UNCOPIED;
    let targets = index.order().len();
    plan.make(sums, search, &index.metric, targets, if copies_inputs { targets } else { CHUNK })?;
    let search = &CheckedSearch::new(index, search, source)?;
    if plan.terms.iter().any(|term| term.weight == Weight::Overlap) {
        check_overlap(search)?;
    }
    for sum in &mut *sums {
        sum.out.prepare(rows, "out", sum.quantity.width())?;
    }
    if sums.is_empty() {
        return Ok(());
    }

    let set = &QuerySet::new(index, search, points.as_ref(), query_index)?;
    let (workers, step) = set.split(context, search);
    // Moving a row between the two orders takes about a nanosecond for each column.
    let movers = workers.for_pass(rows.1.saturating_mul(plan.result_columns + 1));
    let results_len = rows.1.next_multiple_of(set.block_len()).saturating_mul(plan.result_columns);
    grow(results, results_len)?;
    by_row.reserve(rows.1, movers)?;
    grow(states, workers.count)?;
    let columns = sums.iter().map(|sum| &sum.inputs);
    let mut shared_columns = [sums[0].inputs; MOST_SUMS_UNCOPIED];
    let inputs = if copies_inputs {
        grow(inputs, plan.inputs_len)?;
        gather_inputs(workers.for_pass(plan.inputs_len), plan, columns, index.order(), inputs);
        Inputs::Copied(inputs)
    } else {
        shared_columns.iter_mut().zip(columns).for_each(|(to, columns)| *to = *columns);
        Inputs::Columns(&shared_columns)
    };

    let results = &mut results[..results_len];
    let first_to_clear = set.places_to_clear().start / set.block_len() * set.block_len();
    results[first_to_clear * plan.result_columns..].fill(T::default());
    let job = &SumJob {
        search,
        set,
        plan,
        positions: index.tree.positions(&index.metric),
        inputs,
        pairs: SharedCount::default(),
        limit: *limit,
    };
    let parts = set.jobs(step);
    let parts = parts.zip(results.chunks_mut(step * set.leaf_width() * plan.result_columns));
    parallel::try_for_each_with(workers, states, parts, |worker, (leaves, results)| {
        search.test.dispatch(search.backend, SumLeaves { job, leaves, worker, results })
    })?;

    write_outputs(movers, set, sums, (results, plan.result_columns), by_row);
    Ok(())
}
