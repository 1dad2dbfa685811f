//! A whole search: its checks, the limit on results, and the split between threads.

use std::ops::Range;

use crate::buffers::{Column, Source, grow, with_spare};
use crate::driver::{Context, parallel};
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::metric::Distance;
use crate::neighbors::search::collect::{FindClosest, ListAll, ListNearest};
use crate::neighbors::search::description::Search;
use crate::neighbors::search::queries::Queries;
use crate::neighbors::search::results::{Lists, Neighbors, Worker};
use crate::neighbors::search::rule::{Askers, Rule};
use crate::neighbors::search::store::{Destination, Total, Writer};
use crate::real::compiled;
use crate::simd::{Element, dispatch};
use crate::{Error, Real};

compiled! {
    /// Searches `index` from `points`, or else from its own targets.
    pub(crate) fn find<T>(index: &Index<T>, points: Option<Source<'_, T>>, search: &Search<'_, T>, found: &mut Neighbors<T>) -> Result<(), Error> {
        let points = points.map(|points| indexable("points", points)).transpose()?;
        let askers = points.map_or(Askers::Targets, |points| Askers::Others(points.len));
        let rule = Rule::new(index, search, askers)?;
        let queries = Queries::new(index, points.as_ref(), &mut found.sorted)?;
        run(&index.context, &rule, queries, &mut found.lists)
    }
}

compiled! {
    /// Searches `points` among themselves along the surface, with an index in `found`'s memory.
    pub(crate) fn find_in_set<T>(context: &Context<T>, points: Source<'_, T>, search: &Search<'_, T>, found: &mut Neighbors<T>) -> Result<(), Error> {
        let points = indexable("points", points)?;
        search.check(("points", points.len), Askers::Targets)?;
        let index = Index::build_in(&mut found.sorted, context, Distance::Surface, &points)?;
        let rule = Rule::new(index, search, Askers::Targets)?;
        run(context, &rule, Queries::Sorted(&index.tree), &mut found.lists)
    }
}

fn run<T: Element>(
    context: &Context<T>,
    rule: &Rule<'_, T>,
    queries: Queries<'_, T>,
    lists: &mut Lists<T>,
) -> Result<(), Error> {
    grow(&mut lists.spans, queries.len())?;
    (lists.len, lists.total) = (0, 0);
    let outcome = fill(context, rule, queries, lists);
    match outcome {
        Ok(total) => (lists.len, lists.total) = (queries.len(), total),
        Err(_) => lists.workers.iter_mut().for_each(|worker| worker.store.len = 0),
    }
    lists.review_memory();
    outcome.map(drop)
}

/// Stores all results, and gives their number.
fn fill<T: Element>(
    context: &Context<T>,
    rule: &Rule<'_, T>,
    queries: Queries<'_, T>,
    lists: &mut Lists<T>,
) -> Result<usize, Error> {
    // Memory is risked only on a modest or a familiar number of results. More are counted first.
    let room = lists.room();
    let mut keep = room.max(queries.len().saturating_mul(32)).max(1 << 22);
    if let Some(total) = foreseen_total(rule, queries) {
        if total > lists.limit {
            return Err(Error::TooManyResults { limit: lists.limit });
        }
        keep = total;
    }
    let total = answer(context, rule, queries, lists, keep)?;
    if total > keep {
        answer(context, rule, queries, lists, total)?;
    }
    if total > room {
        // Room to spare, so that the next tick does not have to grow for a few results more.
        for Worker { store, .. } in &mut lists.workers {
            store.room(0..with_spare(store.len) - store.len)?;
        }
    }
    Ok(total)
}

/// The number of results, if every asker is sure to have as many as it may.
fn foreseen_total<T: Real>(rule: &Rule<'_, T>, queries: Queries<'_, T>) -> Option<usize> {
    let (Queries::Sorted(askers), Column::Value(reach)) = (queries, rule.reach) else {
        return None;
    };
    let others = rule.layout.finite.saturating_sub(usize::from(rule.among));
    let unlimited = reach.into() == f64::INFINITY && rule.groups.is_none() && !rule.once;
    unlimited
        .then(|| askers.layout.finite.saturating_mul(others.min(rule.nearest.unwrap_or(others))))
}

/// Gives the number of results. They are all stored, unless there are more than `keep`.
fn answer<T: Element>(
    context: &Context<T>,
    rule: &Rule<'_, T>,
    queries: Queries<'_, T>,
    lists: &mut Lists<T>,
    keep: usize,
) -> Result<usize, Error> {
    let (leaves, _) = queries.leaves(rule);
    let (workers, step) = queries.share(context, rule);
    grow(&mut lists.workers, workers.count)?;
    for (number, worker) in lists.workers.iter_mut().enumerate() {
        (worker.number, worker.store.len) = (number, 0);
    }
    for place in queries.unanswered(rule) {
        lists.spans[queries.row(place)].set(0, 0..0);
    }

    let by_place = workers.count > 1 && matches!(queries, Queries::Sorted(_));
    let staged = if by_place { queries.unanswered(rule).start } else { 0 };
    grow(&mut lists.spans_by_place, if by_place { queries.len() } else { 0 })?;
    let spans = if by_place { &lists.spans_by_place } else { &lists.spans };
    let destination =
        Destination { spans, by_place, total: Total::default(), keep, limit: lists.limit };
    let jobs = (0..leaves).step_by(step).map(|first| first..leaves.min(first + step));
    parallel::try_for_each_with(workers, &mut lists.workers, jobs, |worker, leaves| {
        worker.answer(context, rule, queries, leaves, &destination)
    })?;
    for (place, span) in lists.spans_by_place[..staged].iter().enumerate() {
        let (store, results) = span.get();
        lists.spans[queries.row(place)].set(store, results);
    }
    Ok(destination.total.add(0))
}

impl<T: Element> Worker<T> {
    fn answer(
        &mut self,
        context: &Context<T>,
        rule: &Rule<'_, T>,
        queries: Queries<'_, T>,
        leaves: Range<usize>,
        destination: &Destination<'_>,
    ) -> Result<(), Error> {
        let Self { walk, all, nearest, .. } = self;
        let mut out = Writer::new(&mut self.store, self.number, destination);
        match (rule.nearest, queries) {
            (None, _) => dispatch(
                context.backend,
                ListAll { rule, queries, leaves, walk, scratch: all, out: &mut out },
            )?,
            (Some(1), Queries::Alone(positions)) => {
                for row in leaves {
                    if let Some(found) =
                        find_closest(context, rule, &positions.map(|column| column[row]), row)
                    {
                        let (rows, distances) = out.store.room(0..1)?;
                        (rows[0], distances[0]) = found;
                        out.commit(&queries, row, &[1])?;
                    }
                }
            }
            (Some(k), _) => {
                for leaf in leaves {
                    let task = ListNearest {
                        rule,
                        k,
                        queries: &queries,
                        leaf,
                        scratch: nearest,
                        store: out.store,
                    };
                    let counts = dispatch(context.backend, task)?;
                    out.commit(&queries, counts.first, counts.get())?;
                }
            }
        }
        out.report()
    }
}

compiled! {
    pub(crate) fn closest<T>(index: &Index<T>, point: &[T; 3], search: &Search<'_, T>) -> Result<Option<(u32, T)>, Error> {
        let rule = &Rule::new(index, search, Askers::Others(1))?;
        Ok(if rule.is_hopeless() { None } else { find_closest(&index.context, rule, point, 0) })
    }
}

#[inline(never)]
fn find_closest<T: Element>(
    context: &Context<T>,
    rule: &Rule<'_, T>,
    position: &[T; 3],
    row: usize,
) -> Option<(u32, T)> {
    dispatch(context.backend, FindClosest { rule, position, row })
}
