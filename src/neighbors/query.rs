//! What all queries share: checks, the limit on results, and the split between threads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Neighbors;
use super::best::{Ladder, Piles};
use super::nearest::{self, Nearest};
use super::store::{Quota, Span, Store};
use super::tree::{Index, indexable};
use super::within::{self, Within};
use crate::buffers::{Source, grow};
use crate::driver::{Context, parallel};
use crate::real::compiled;
use crate::simd::{Element, GROUP, dispatch};
use crate::{Error, Real};

#[derive(Clone, Copy)]
pub(crate) enum Query<T> {
    Within(T),
    /// [`Query::Within`], but only neighbours with a higher id.
    Pairs(T),
    /// At most so many, within a radius.
    Nearest(usize, T),
}

/// One thread's results and working memory, on cache lines of its own.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker<T: Real> {
    pub store: Store<T>,
    within: within::Scratch<T>,
    frontier: nearest::Frontier,
    ladder: Ladder<T>,
    piles: Piles<T>,
}

impl<T: Real> Worker<T> {
    pub fn holding(store: Store<T>) -> Self {
        Self { store, ..Self::default() }
    }
}

/// What a thread needs to answer some of the queries.
pub(super) struct Job<'a, T> {
    pub context: &'a Context<T>,
    pub targets: &'a Index<T>,
    pub queries: &'a Index<T>,
    /// The leaves of `queries` to answer for.
    pub leaves: std::ops::Range<usize>,
    /// Whether the queries are the targets, so that each must be left out of its own result.
    pub one_set: bool,
    pub spans: &'a [Span],
    pub quota: &'a Quota,
}

impl<T> Job<'_, T> {
    /// How many queries a leaf holds.
    #[inline(always)]
    pub fn count(&self, leaf: usize) -> usize {
        GROUP.min(self.queries.finite - leaf * GROUP)
    }
}

compiled! {
    /// Searches `points` among themselves.
    pub(crate) fn search<T>(
        context: &Context<T>,
        points: Source<'_, T>,
        query: Query<T>,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        run(context, None, points, query, found)
    }
}

compiled! {
    pub(crate) fn search_index<T>(
        context: &Context<T>,
        targets: &Index<T>,
        points: Source<'_, T>,
        query: Query<T>,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        run(context, Some(targets), points, query, found)
    }
}

fn run<T: Element>(
    context: &Context<T>,
    targets: Option<&Index<T>>,
    points: Source<'_, T>,
    query: Query<T>,
    found: &mut Neighbors<T>,
) -> Result<(), Error> {
    let (Query::Within(radius) | Query::Pairs(radius) | Query::Nearest(_, radius)) = query;
    Error::unless(radius >= T::default(), "radius", "zero or more", radius)?;
    let points = indexable("points", points)?;
    grow(&mut found.spans, points.len)?;
    found.queries.build(context, points)?;
    (found.len, found.total) = (0, 0);

    // Memory is risked only on a modest or a familiar number of results. More are counted first.
    let held: usize = found.workers.iter().map(|worker| worker.store.indices.len()).sum();
    let mut keep = held.max(points.len.saturating_mul(32)).max(1 << 22);
    if let Query::Nearest(k, radius) = query
        && radius.into() == f64::INFINITY
    {
        let others =
            targets.map_or(found.queries.finite.saturating_sub(1), |targets| targets.finite);
        keep = found.queries.finite.saturating_mul(k.min(others));
        if keep > found.limit {
            return Err(Error::TooManyResults { limit: found.limit });
        }
    }
    let total = answer(context, targets, query, found, keep)?;
    if total > keep {
        answer(context, targets, query, found, total)?;
    }
    if total > held {
        // Room to spare, so that the next tick does not have to grow for a few results more.
        found
            .workers
            .iter_mut()
            .try_for_each(|worker| worker.store.spare(worker.store.len / 4).map(drop))?;
    }
    (found.len, found.total) = (points.len, total);
    Ok(())
}

/// Returns the number of results. They are all stored, unless there are more than `keep`.
fn answer<T: Element>(
    context: &Context<T>,
    targets: Option<&Index<T>>,
    query: Query<T>,
    found: &mut Neighbors<T>,
    keep: usize,
) -> Result<usize, Error> {
    /// Roughly the nanoseconds that a query with few results takes.
    const NANOS: usize = 24;
    let (queries, spans) = (&found.queries, &found.spans);
    let (one_set, targets) = (targets.is_none(), targets.unwrap_or(queries));
    let workers = parallel::workers(context.threads, queries.finite.saturating_mul(NANOS));
    grow(&mut found.workers, workers.count)?;
    found.workers.iter_mut().enumerate().for_each(|(number, worker)| worker.store.reset(number));

    let (finite, others) = queries.sorter.order();
    let hopeless = targets.finite == 0 || matches!(query, Query::Nearest(0, _));
    let (leaves, unanswered) =
        if hopeless { (0, finite) } else { (queries.leaves().len(), &[][..]) };
    for item in others.iter().chain(unanswered) {
        spans[item.load(Relaxed) as u32 as usize].set(0, 0..0);
    }

    let (quota, failure) =
        (&Quota { found: AtomicUsize::new(0), keep, limit: found.limit }, OnceLock::new());
    let step =
        parallel::job_len(leaves, workers, 1).min(if workers.count == 1 { usize::MAX } else { 64 });
    let jobs = (0..leaves).step_by(step).take_while(|_| failure.get().is_none());
    parallel::for_each_with(workers, &mut found.workers, jobs, |worker, first| {
        let job = Job {
            context,
            targets,
            queries,
            leaves: first..leaves.min(first + step),
            one_set,
            spans,
            quota,
        };
        if let Err(error) = worker.answer(job, query).and_then(|()| worker.store.report(quota)) {
            failure.get_or_init(|| error);
        }
    });
    failure.into_inner().map_or(Ok(quota.found.load(Relaxed)), Err)
}

impl<T: Element> Worker<T> {
    fn answer(&mut self, job: Job<'_, T>, query: Query<T>) -> Result<(), Error> {
        let (backend, Self { store, within: scratch, frontier, ladder, piles }) =
            (job.context.backend, self);
        match query {
            Query::Within(radius) | Query::Pairs(radius) => {
                let once = matches!(query, Query::Pairs(_));
                dispatch(backend, Within { job, radius, once, scratch, store })
            }
            Query::Nearest(k, radius) => match k.min(job.targets.finite) {
                k @ ..=Ladder::<f32>::LONGEST => {
                    dispatch(backend, Nearest { job, k, radius, frontier, best: ladder, store })
                }
                k => dispatch(backend, Nearest { job, k, radius, frontier, best: piles, store }),
            },
        }
    }
}

/// Gives the lanes of a group their own numbers, as ids.
#[inline(always)]
pub(super) fn lane_ids<T: Real>() -> [T; GROUP] {
    std::array::from_fn(|lane| T::from_id(lane as u32))
}
