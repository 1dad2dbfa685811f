//! A whole count: its checks, its memory and its threads.

use super::frontier::Frontier;
use super::leaves::CountLeaves;
use crate::buffers::{Source, grow, make_room};
use crate::driver::{Context, parallel};
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::search::check::{CheckedSearch, QuerySource};
use crate::neighbors::search::queries::QuerySet;
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Search};

#[derive(Default)]
pub(crate) struct CountMemory {
    by_place: Vec<u32>,
    /// One for each thread.
    frontiers: Vec<Frontier>,
}

compiled! {
    /// Counts the neighbours in `index` of `points`, or else of its own targets. `query_memory` is
    /// where `points` are sorted.
    pub(crate) fn count<T>(
        index: &Index<T>,
        points: Option<Source<'_, T>>,
        search: &Search<'_, T>,
        counts: &mut Vec<u32>,
        query_memory: &mut Option<Index<T>>,
        memory: &mut CountMemory,
    ) -> Result<(), Error> {
        let points = points.map(|points| indexable("points", points)).transpose()?;
        let source = points.map_or(QuerySource::Targets, |points| QuerySource::Others(points.len));
        if search.nearest.is_some() {
            CheckedSearch::new(index, search, source)?;
        }
        // The nearest k need not be found to be counted: they are k of all, or all if those are fewer.
        let (all, most) = (Search { nearest: None, ..*search }, search.nearest.unwrap_or(usize::MAX));
        let search = &CheckedSearch::new(index, &all, source)?;
        let set = &QuerySet::new(index, search, points.as_ref(), query_memory)?;
        let by_place = memory.count(&index.context, search, set, most)?;
        make_room(counts, set.len())?;
        for (place, &count) in by_place.iter().enumerate() {
            counts[set.row(place)] = count;
        }
        Ok(())
    }
}

impl CountMemory {
    /// Each query's count, by place. A count stops at `most`.
    pub(crate) fn count<T: Element>(
        &mut self,
        context: &Context<T>,
        search: &CheckedSearch<'_, T>,
        set: &QuerySet<'_, T>,
        most: usize,
    ) -> Result<&mut [u32], Error> {
        let (workers, step) = set.split(context, search);
        make_room(&mut self.by_place, set.len())?;
        grow(&mut self.frontiers, workers.count)?;
        self.by_place[set.places_to_clear()].fill(0);
        let parts = set.jobs(step);
        let jobs = parts.zip(self.by_place.chunks_mut(step * set.leaf_width()));
        parallel::try_for_each_with(workers, &mut self.frontiers, jobs, |frontier, job| {
            let (leaves, counts) = job;
            frontier.reserve(search.tree.layout)?;
            let task = CountLeaves { search, set, leaves, most: most as u64, frontier, counts };
            search.test.dispatch(search.backend, task);
            Ok(())
        })?;
        Ok(&mut self.by_place)
    }

    /// The nodes and leaves that all counts so far have looked at.
    #[cfg(test)]
    pub(crate) fn visits(&self) -> usize {
        self.frontiers.iter().map(|frontier| frontier.visits).sum()
    }
}
