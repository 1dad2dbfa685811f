//! A whole search: the limit on results, and the split between threads.

use std::ops::Range;

use super::by_row::ByRow;
use super::check::{CheckedSearch, QuerySource};
use super::collect::{FindClosest, ListAll, ListNearest};
use super::description::Search;
use super::queries::{QueryPoints, QuerySet};
use super::results::{Lists, Neighbors, SearchWorker};
use super::store::{SharedCount, SharedOutput, Writer};
use crate::buffers::{Column, Points, Source, grow, with_spare};
use crate::driver::{Context, parallel};
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::metric::MetricKind;
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Real};

compiled! {
    /// Searches `index` from `points`, or else from its own targets.
    pub(crate) fn find<T>(
        index: &Index<T>,
        points: Option<Source<'_, T>>,
        search: &Search<'_, T>,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        let points = points.map(|points| indexable("points", points)).transpose()?;
        run(index, points.as_ref(), search, &mut found.own_index, &mut found.lists)
    }
}

compiled! {
    /// Searches `points` among themselves along the surface, with an index in `found`'s memory.
    pub(crate) fn find_in_set<T>(
        context: &Context<T>,
        points: Source<'_, T>,
        search: &Search<'_, T>,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        let points = indexable("points", points)?;
        search.check(("points", points.len), QuerySource::Targets)?;
        let index = Index::build_in(&mut found.own_index, context, MetricKind::Surface, &points)?;
        run(index, None, search, &mut None, &mut found.lists)
    }
}

/// `query_memory` is where `points` are sorted.
fn run<T: Element>(
    index: &Index<T>,
    points: Option<&Points<'_, T>>,
    search: &Search<'_, T>,
    query_memory: &mut Option<Index<T>>,
    lists: &mut Lists<T>,
) -> Result<(), Error> {
    let source = points.map_or(QuerySource::Targets, |points| QuerySource::Others(points.len));
    let search = &CheckedSearch::new(index, search, source)?;
    let set = &QuerySet::new(index, search, points, query_memory)?;
    grow(&mut lists.spans, set.len())?;
    (lists.len, lists.total, lists.targets) = (0, 0, index.order().len());
    let outcome = fill(&index.context, search, set, lists);
    match outcome {
        Ok(total) => (lists.len, lists.total) = (set.len(), total),
        Err(_) => lists.workers.iter_mut().for_each(|worker| worker.store.len = 0),
    }
    lists.shrink_now_and_then();
    outcome.map(drop)
}

/// Stores all results, and returns their number.
fn fill<T: Element>(
    context: &Context<T>,
    search: &CheckedSearch<'_, T>,
    set: &QuerySet<'_, T>,
    lists: &mut Lists<T>,
) -> Result<usize, Error> {
    // A search that will be refused should not fill memory first. So the first pass stores only a
    // modest number of results, or as many as an earlier call had, and merely counts any more.
    let room = lists.room();
    let mut most_stored = room.max(set.len().saturating_mul(32)).max(1 << 22);
    if let Some(total) = known_total(search, set) {
        if total > lists.limit {
            return Err(Error::TooManyResults { limit: lists.limit });
        }
        most_stored = total;
    }
    let total = search_all(context, search, set, lists, most_stored)?;
    if total > most_stored {
        search_all(context, search, set, lists, total)?;
    }
    if total > room {
        // Room to spare, so that the next tick does not have to grow for a few results more.
        for SearchWorker { store, .. } in &mut lists.workers {
            store.room(0..with_spare(store.len) - store.len)?;
        }
    }
    Ok(total)
}

/// The number of results, where that is known without searching: where every target counts for
/// every query.
fn known_total<T: Real>(search: &CheckedSearch<'_, T>, set: &QuerySet<'_, T>) -> Option<usize> {
    let (QueryPoints::Sorted(queries), Column::Value(reach)) = (set.points, set.columns.reach)
    else {
        return None;
    };
    let is_unlimited = search.test.is_ball() && reach.into() == f64::INFINITY;
    let others = search.tree.layout.finite.saturating_sub(usize::from(set.are_targets));
    let each = others.min(search.nearest.unwrap_or(others));
    (is_unlimited && search.tree.groups.is_none() && !search.once)
        .then(|| queries.layout.finite.saturating_mul(each))
}

/// One pass over all queries. It returns the number of results, and has stored them all unless that
/// is above `most_stored`.
fn search_all<T: Element>(
    context: &Context<T>,
    search: &CheckedSearch<'_, T>,
    set: &QuerySet<'_, T>,
    lists: &mut Lists<T>,
    most_stored: usize,
) -> Result<usize, Error> {
    let (workers, step) = set.split(context, search);
    grow(&mut lists.workers, workers.count)?;
    for (number, worker) in lists.workers.iter_mut().enumerate() {
        (worker.number, worker.store.len) = (number, 0);
    }

    let by_place = workers.count > 1 && set.is_sorted();
    // Moving a span between the two orders takes about two nanoseconds.
    let movers = workers.for_pass(2 * set.len());
    if by_place {
        grow(&mut lists.spans_by_place, set.len())?;
        lists.by_row.reserve(set.len(), movers)?;
    }
    let spans = if by_place { &lists.spans_by_place } else { &lists.spans };
    for place in set.places_to_clear() {
        spans[if by_place { place } else { set.row(place) }].set(0, 0..0);
    }
    let total = SharedCount::default();
    let output = SharedOutput { spans, by_place, total, most_stored, limit: lists.limit };
    let jobs = set.jobs(step);
    parallel::try_for_each_with(workers, &mut lists.workers, jobs, |worker, leaves| {
        worker.search(search, set, leaves, &output)
    })?;
    if by_place {
        lists.by_row.find_places(set, movers);
        let spans = lists.spans.chunks(ByRow::run_len(set.len(), movers));
        parallel::for_each(
            movers,
            spans.zip(lists.by_row.runs(set.len(), movers)),
            |(spans, places)| {
                for (span, &place) in spans.iter().zip(places) {
                    let (store, results) = lists.spans_by_place[place as usize].get();
                    span.set(store, results);
                }
            },
        );
    }
    Ok(output.total.add(0))
}

impl<T: Element> SearchWorker<T> {
    /// Makes the lists of the queries in some leaves.
    pub(super) fn search(
        &mut self,
        search: &CheckedSearch<'_, T>,
        set: &QuerySet<'_, T>,
        leaves: Range<usize>,
        output: &SharedOutput<'_>,
    ) -> Result<(), Error> {
        let CheckedSearch { backend, ref tree, test, once, .. } = *search;
        let mut out = Writer::new(&mut self.store, self.number, output);
        match (search.nearest, set.points) {
            (None, _) => {
                let (walk, memory) = (&mut self.walk, &mut self.list_memory);
                let task = ListAll { tree, set, leaves, once, walk, memory, out: &mut out };
                test.dispatch(backend, task)?;
            }
            (Some(1), QueryPoints::Unsorted(positions)) => {
                for row in leaves {
                    let position = positions.map(|column| column[row]);
                    if let Some(found) = find_closest(search, &position, row) {
                        let (rows, distances) = out.store.room(0..1)?;
                        (rows[0], distances[0]) = found;
                        out.commit(set, row, &[1])?;
                    }
                }
            }
            (Some(k), _) => {
                for leaf in leaves {
                    let memory = &mut self.nearest_memory;
                    let task = ListNearest {
                        tree,
                        set,
                        leaf,
                        k,
                        records_leaves: false,
                        memory,
                        store: out.store,
                    };
                    let nearest = test.dispatch(backend, task)?;
                    out.commit(set, nearest.first, nearest.counts())?;
                }
            }
        }
        out.report()
    }
}

compiled! {
    pub(crate) fn closest<T>(
        index: &Index<T>,
        point: &[T; 3],
        search: &Search<'_, T>,
    ) -> Result<Option<(u32, T)>, Error> {
        let nearest = search.nearest.or(Some(1));
        // It is read where it lies, since moving it out stalls on the stores that have just made it.
        match &CheckedSearch::with_nearest(index, search, QuerySource::Others(1), nearest) {
            Ok(search) if search.finds_nothing() => Ok(None),
            Ok(search) => Ok(find_closest(search, point, 0)),
            Err(error) => Err(error.clone()),
        }
    }
}

#[inline(never)]
fn find_closest<T: Element>(
    search: &CheckedSearch<'_, T>,
    position: &[T; 3],
    row: usize,
) -> Option<(u32, T)> {
    let task = FindClosest { tree: &search.tree, columns: &search.columns, position, row };
    search.test.dispatch(search.backend, task)
}
