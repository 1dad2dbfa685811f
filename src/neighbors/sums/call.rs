//! A whole call: its checks, its limit, its three passes and their threads.

use std::fmt;
use std::ops::Range;

use super::accumulate::{Leaf, Totals};
use super::members::{CHUNK, Members};
use super::plan::{Plan, Weight, check_overlap};
use super::terms::Sum;
use crate::buffers::{Column, Source, grow};
use crate::driver::{Context, parallel};
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::ids::Pick;
use crate::neighbors::search::collect::{ListNearest, NearestScratch};
use crate::neighbors::search::description::Search;
use crate::neighbors::search::queries::{BLOCK, Queries};
use crate::neighbors::search::rule::{Askers, Rule};
use crate::neighbors::search::store::{Store, Total};
use crate::neighbors::search::walk::{Cutoff, RangeWalk};
use crate::real::compiled;
use crate::simd::{Element, GROUP, Lanes, Mask, Register, Task, dispatch};
use crate::{Backend, Error, Real};

/// The working memory of sums over neighbours, and the limit on their work. Keep one and pass it to
/// every tick's call: a steady loop on one thread then allocates nothing. It grows with entities
/// and sums, and not with neighbours.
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
    /// The last points that had to be sorted to ask.
    sorted: Option<Index<T>>,
    /// The caller's values by place.
    inputs: Vec<T>,
    /// For each block of askers, each column of their results by place.
    results: Vec<T>,
    workers: Vec<Worker<T>>,
}

/// One thread's working memory, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
struct Worker<T: Real> {
    walk: RangeWalk,
    nearest: NearestScratch<T>,
    /// The nearest of one leaf's askers.
    store: Store<T>,
    totals: Vec<Totals<T>>,
}

impl<T: Real> Scratch<T> {
    /// The most pairs of a point and a neighbour that a call may have by default: 2³⁰, which take a
    /// second or so.
    pub const DEFAULT_LIMIT: usize = 1 << 30;

    /// Empty, with the default limit.
    pub fn new() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }

    /// Empty. A call with more than `limit` pairs in all is refused with [`Error::TooManyPairs`].
    pub fn with_limit(limit: usize) -> Self {
        Self {
            limit,
            plan: Plan::default(),
            sorted: None,
            inputs: Vec::new(),
            results: Vec::new(),
            workers: Vec::new(),
        }
    }

    /// The most pairs that a call may have.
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
    pub(crate) fn sum<T>(index: &Index<T>, points: Option<Source<'_, T>>, search: &Search<'_, T>, sums: &mut [Sum<'_, T>], scratch: &mut Scratch<T>) -> Result<(), Error> {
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
    let Scratch { limit, plan, sorted, inputs, results, workers: states } = scratch;
    let context = &index.context;
    let points = points.map(|points| indexable("points", points)).transpose()?;
    let askers = points.map_or(Askers::Targets, |points| Askers::Others(points.len));
    let rows = askers.rows(index);
    plan.make(sums, search, &index.metric, index.order().len())?;
    let rule = &Rule::new(index, search, askers)?;
    if plan.terms.iter().any(|term| term.weight == Weight::Overlap) {
        check_overlap(rule)?;
    }
    for sum in &mut *sums {
        sum.out.prepare(rows, "out", sum.quantity.width())?;
    }
    if sums.is_empty() {
        return Ok(());
    }

    let queries = Queries::new(index, points.as_ref(), sorted)?;
    let (leaves, leaf_len) = queries.leaves(rule);
    let (workers, step) = queries.share(context, rule);
    grow(inputs, plan.inputs)?;
    let results_len = rows.1.next_multiple_of(BLOCK).saturating_mul(plan.results);
    grow(results, results_len)?;
    grow(states, workers.count)?;
    for (sum, term) in sums.iter().zip(&plan.terms) {
        let len = term.quantity.inputs() * index.order().len();
        sort_inputs(
            context,
            &sum.inputs[..term.quantity.inputs()],
            index.order(),
            &mut inputs[term.inputs..][..len],
        );
    }

    let results = &mut results[..results_len];
    results[queries.unanswered(rule).start / BLOCK * BLOCK * plan.results..].fill(T::default());
    let job = Job {
        backend: context.backend,
        rule,
        queries,
        plan,
        positions: index.tree.positions(&index.metric),
        inputs,
        pairs: Total::default(),
        limit: *limit,
    };
    let parts = (0..leaves).step_by(step).map(|first| first..leaves.min(first + step));
    let parts = parts.zip(results.chunks_mut(step * leaf_len * plan.results));
    parallel::try_for_each_with(workers, states, parts, |worker, (leaves, results)| {
        worker.walk.reserve(rule, &queries)?;
        grow(&mut worker.totals, plan.terms.len() + 1)?;
        dispatch(job.backend, SumLeaves { job: &job, leaves, worker, results })
    })?;

    write_outputs(context, queries, sums, plan.results, results);
    Ok(())
}

/// Roughly the nanoseconds that moving a vector's worth of numbers between two orders takes.
const MOVE_COST: usize = 8;

/// Copies one term's columns into the order of the curve, with each target's side by side.
fn sort_inputs<T: Real>(
    context: &Context<T>,
    columns: &[Column<'_, T>],
    order: &[u32],
    sorted: &mut [T],
) {
    let workers = context.workers(sorted.len(), MOVE_COST);
    let step = parallel::job_len(order.len(), workers, 1);
    let jobs = sorted.chunks_mut(step * columns.len().max(1)).zip(order.chunks(step));
    parallel::for_each(workers, jobs, |(sorted, rows)| match *columns {
        [Column::Slice(x), Column::Slice(y), Column::Slice(z)] => {
            let (y, z) = (&y[..x.len()], &z[..x.len()]);
            for (to, &row) in sorted.as_chunks_mut().0.iter_mut().zip(rows) {
                *to = [x[row as usize], y[row as usize], z[row as usize]];
            }
        }
        _ => {
            for (at, column) in columns.iter().enumerate() {
                for (to, &row) in sorted.chunks_exact_mut(columns.len()).zip(rows) {
                    to[at] = column.get(row as usize);
                }
            }
        }
    });
}

/// Copies each column of results from the order of the curve to its output.
fn write_outputs<T: Real>(
    context: &Context<T>,
    queries: Queries<'_, T>,
    sums: &mut [Sum<'_, T>],
    width: usize,
    results: &[T],
) {
    let columns = sums.iter_mut().flat_map(|sum| {
        let mut columns: [&mut [T]; 3] = Default::default();
        sum.out.lend(queries.len(), &mut columns[..sum.quantity.width()]);
        columns.into_iter().take(sum.quantity.width())
    });
    let workers = context.workers(results.len(), MOVE_COST);
    parallel::for_each(workers, columns.enumerate(), |(number, column)| {
        let blocks = results.chunks_exact(BLOCK).skip(number).step_by(width);
        let Queries::Sorted(tree) = queries else {
            return column
                .chunks_mut(BLOCK)
                .zip(blocks)
                .for_each(|(to, block)| to.copy_from_slice(&block[..to.len()]));
        };
        for (rows, block) in tree.order().chunks(BLOCK).zip(blocks) {
            rows.iter().zip(block).for_each(|(&row, &result)| column[row as usize] = result);
        }
    });
}

/// What all threads of one call share.
struct Job<'a, T> {
    backend: Backend,
    rule: &'a Rule<'a, T>,
    queries: Queries<'a, T>,
    plan: &'a Plan<T>,
    /// The targets' positions in space, by place.
    positions: [&'a [T]; 3],
    inputs: &'a [T],
    pairs: Total,
    limit: usize,
}

impl<T: Real> Job<'_, T> {
    /// Adds each lane's count of pairs to the total.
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

/// Works out the results of some leaves of queries.
struct SumLeaves<'a, T: Real> {
    job: &'a Job<'a, T>,
    leaves: Range<usize>,
    worker: &'a mut Worker<T>,
    results: &'a mut [T],
}

impl<T: Element> Task<T> for SumLeaves<'_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Result<(), Error> {
        self.sum::<R::Leaf>(token)
    }
}

impl<T: Element> SumLeaves<'_, T> {
    #[inline(always)]
    fn sum<L: Lanes<Scalar = T>>(self, token: L::Token) -> Result<(), Error> {
        let Self { job, worker, results, .. } = self;
        let Job { queries, plan, rule, positions, inputs, .. } = *job;
        let unit = if rule.metric.on_surface() { T::from(1.0) } else { rule.metric.unit };
        let plain_square = rule.plain_square::<L>(token);
        let first_place = self.leaves.start * queries.leaves(rule).1;
        let mut members = Members::<L>::new(token);
        let zero = L::splat(token, T::default());
        let mut weights = [zero; CHUNK];
        let mut unreported = zero;

        for number in self.leaves {
            let Some(leaf) = queries.leaf::<L>(token, rule, number) else { continue };
            let askers = &leaf.askers;
            let mut probe = queries.leaf_probe(rule, &leaf);
            let mut last = None;
            let mut near = match rule.nearest {
                None => worker.walk.leaves_near(rule, &queries, &leaf, &probe),
                Some(k) => {
                    let (distances, rows) = farthest_of_nearest(
                        job,
                        k,
                        number,
                        &mut worker.nearest,
                        &mut worker.store,
                    )?;
                    let distances = L::load(token, &distances);
                    last = Some(Cutoff { distances, rows: Pick::Run(0).rows(token, &rows) });
                    probe.scope.square =
                        rule.metric.outer_square(L::splat(token, distances.greatest()));
                    worker.nearest.visited.as_deref().unwrap_or_default()
                }
            };
            let own_positions = queries.positions(rule, &leaf);
            let sums = Leaf { rule, plan, askers, own_positions, positions, unit, inputs };
            let totals = &mut worker.totals[..plan.terms.len() + 1];
            for totals in &mut *totals {
                totals.clear::<L>(token);
            }

            while !near.is_empty() {
                near = members.gather(rule, &probe, near);
                match &plain_square {
                    Some(limit) => members.find_plain(rule, askers, limit, plan.needs_distances),
                    None => members.find(rule, askers, &last),
                }
                sums.add(&members, &mut weights, totals);
                unreported = unreported + members.counts;
                if unreported.constant(Total::BATCH as f64).lt(unreported).any() {
                    job.report(std::mem::replace(&mut unreported, zero))?;
                }
            }

            let is_asker = askers.points.x.eq(askers.points.x);
            let block = (leaf.first - first_place) / BLOCK * BLOCK;
            let mut at = block * plan.results + leaf.first % BLOCK;
            for (term, totals) in plan.terms.iter().zip(totals) {
                for part in &totals.finish::<L>(token, term, unit)[..term.quantity.width()] {
                    match queries {
                        Queries::Sorted(_) => part.keep(is_asker).store(&mut results[at..]),
                        Queries::Alone(_) => results[at] = part.first(),
                    }
                    at += BLOCK;
                }
            }
        }
        job.report(unreported)
    }
}

/// The distance and row of the last of each asker's `k` nearest, or zeros if it has none. All
/// leaves that hold any of those are left in `scratch.visited`, in order.
#[inline(never)]
fn farthest_of_nearest<T: Element>(
    job: &Job<'_, T>,
    k: usize,
    leaf: usize,
    scratch: &mut NearestScratch<T>,
    store: &mut Store<T>,
) -> Result<([T; GROUP], [u32; GROUP]), Error> {
    scratch.visited.get_or_insert_default();
    let counts = dispatch(
        job.backend,
        ListNearest { rule: job.rule, k, queries: &job.queries, leaf, scratch, store },
    )?;
    if let Some(visited) = &mut scratch.visited {
        visited.sort_unstable();
        visited.dedup();
    }
    let (mut distances, mut rows) = ([T::default(); GROUP], [0; GROUP]);
    let mut end = 0;
    for (lane, &count) in counts.get().iter().enumerate().filter(|&(_, &count)| count > 0) {
        end += count;
        (distances[lane], rows[lane]) = (store.distances[end - 1], store.indices[end - 1]);
    }
    Ok((distances, rows))
}
