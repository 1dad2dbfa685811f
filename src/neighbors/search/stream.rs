//! A search whose lists are handed over as they are found, and not kept.

use super::check::{CheckedSearch, QuerySource};
use super::description::Search;
use super::queries::QuerySet;
use super::results::Neighbors;
use super::store::{SharedCount, SharedOutput};
use crate::Error;
use crate::buffers::{Source, grow};
use crate::driver::parallel;
use crate::neighbors::build::{Index, indexable};
use crate::real::compiled;

/// Takes a query's row, and the rows and distances of its neighbours.
pub(crate) type Visitor<'a, T> = dyn Fn(usize, &[u32], &[T]) + Sync + 'a;

compiled! {
    /// Searches `index` from `points`, or else from its own targets, and visits each query once.
    pub(crate) fn for_each_list<T>(
        index: &Index<T>,
        points: Option<Source<'_, T>>,
        search: &Search<'_, T>,
        memory: &mut Neighbors<T>,
        visit: &Visitor<'_, T>,
    ) -> Result<(), Error> {
        let Neighbors { lists, own_index } = memory;
        let points = points.map(|points| indexable("points", points)).transpose()?;
        let source = points.map_or(QuerySource::Targets, |points| QuerySource::Others(points.len));
        let search = &CheckedSearch::new(index, search, source)?;
        let set = &QuerySet::new(index, search, points.as_ref(), own_index)?;
        let (workers, _) = set.split(&index.context, search);
        grow(&mut lists.spans, set.len())?;
        grow(&mut lists.workers, workers.count)?;
        (lists.len, lists.total) = (0, 0);

        let (spans, leaves, width) = (&lists.spans[..], set.leaves(), set.leaf_width());
        let searched = set.len().min(leaves * width);
        // Jobs are short, so that their lists are still in the cache when they are visited.
        let step = set.short_job_len() / width;
        let jobs = set.jobs(step);
        parallel::try_for_each_with(workers, &mut lists.workers, jobs, |worker, leaves| {
            let places = leaves.start * width..searched.min(leaves.end * width);
            spans[places.clone()].iter().for_each(|span| span.set(0, 0..0));
            let (total, most) = (SharedCount::default(), usize::MAX);
            let output = SharedOutput { spans, by_place: true, total, most_stored: most, limit: most };
            worker.store.len = 0;
            worker.search(search, set, leaves, &output)?;
            let store = &worker.store;
            for place in places {
                let (_, results) = spans[place].get();
                visit(set.row(place), &store.indices[results.clone()], &store.distances[results]);
            }
            Ok(())
        })?;
        (searched..set.len()).for_each(|place| visit(set.row(place), &[], &[]));
        Ok(())
    }
}
