//! A whole clustering: its memory, its passes and their threads.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::NO_CLUSTER;
use super::borders::LabelTargets;
use super::join::JoinCores;
use super::nodes::{MeasureBoxes, Node, Sizes};
use super::sets::Sets;
use crate::buffers::{grow, make_room};
use crate::driver::{Workers, parallel};
use crate::neighbors::build::Index;
use crate::neighbors::count::CountMemory;
use crate::neighbors::ids::NO_ROW;
use crate::neighbors::search::check::{CheckedSearch, QuerySource};
use crate::neighbors::search::queries::QuerySet;
use crate::neighbors::search::store::SharedCount;
use crate::neighbors::search::view::TreeView;
use crate::real::compiled;
use crate::simd::{Element, LANE_GROUP, dispatch};
use crate::{Backend, Error, Search};

/// Roughly the nanoseconds that joining takes for each target, and that a plain pass does.
const JOIN_NANOS: usize = 50;
const PASS_NANOS: usize = 2;

#[derive(Default)]
pub(crate) struct ClusterMemory<T> {
    /// By slot, the least of any core in each node: first of their places, and later of their labels.
    lowest: Vec<u32>,
    diagonals: Vec<T>,
    /// By place, each core's parent in the [`Sets`].
    parents: Vec<AtomicU32>,
    /// At the place of each set's root, the lowest row in the set.
    lowest_rows: Vec<AtomicU32>,
    /// The nodes that the last call opened after its count.
    pub visits: usize,
}

compiled! {
    pub(crate) fn clusters<T>(
        index: &Index<T>,
        radius: T,
        min_count: usize,
        labels: &mut Vec<u32>,
        count_memory: &mut CountMemory,
        memory: &mut ClusterMemory<T>,
    ) -> Result<(), Error> {
        memory.run(index, radius, min_count, labels, count_memory)
    }
}

impl<T: Element> ClusterMemory<T> {
    fn run(
        &mut self,
        index: &Index<T>,
        radius: T,
        min_count: usize,
        labels: &mut Vec<u32>,
        count_memory: &mut CountMemory,
    ) -> Result<(), Error> {
        let (within, no_memory) = (Search::within(radius), &mut None);
        let search = &CheckedSearch::new(index, &within, QuerySource::Targets)?;
        let set = &QuerySet::new(index, search, None, no_memory)?;
        let (tree, layout) = (&search.tree, search.tree.layout);
        // The count leaves each target itself out.
        let others = min_count.saturating_sub(1);
        let counts = &mut count_memory.count(&index.context, search, set, others)?[..layout.finite];
        // There is room as if all targets were finite, so that one which stops being NaN allocates nothing.
        let slots = tree.rows.len();
        make_room(&mut self.lowest, slots)?;
        make_room(&mut self.diagonals, slots - layout.len)?;
        grow(&mut self.parents, layout.len)?;
        grow(&mut self.lowest_rows, layout.len)?;
        make_room(labels, layout.len)?;
        labels.fill(NO_CLUSTER);
        if layout.finite == 0 {
            return Ok(());
        }

        let nanos = layout.finite.saturating_mul(JOIN_NANOS);
        let workers = parallel::workers(index.context.threads, nanos);
        let visits = SharedCount::default();
        let passes = Passes { backend: search.backend, tree, radius, workers, visits: &visits };
        let sets = Sets(&self.parents[..layout.finite]);
        let is_core = |place: usize| counts[place] as usize >= others;
        passes.fill_lowest(&mut self.lowest, |place| is_core(place).then_some(place as u32));
        passes.join(&self.lowest, &mut self.diagonals, sets);
        passes.number_sets(&self.lowest, sets, &self.lowest_rows, labels);
        passes.fill_lowest(&mut self.lowest, |place| {
            let lowest_row = || self.lowest_rows[sets.root(place as u32) as usize].load(Relaxed);
            is_core(place).then(|| labels[lowest_row() as usize])
        });
        passes.label(&self.lowest, counts);
        for (&row, &label) in tree.rows.iter().zip(&*counts) {
            labels[row as usize] = label;
        }
        self.visits = visits.add(0);
        Ok(())
    }
}

/// What the passes of one call share. None of them can fail.
struct Passes<'a, T> {
    backend: Backend,
    tree: &'a TreeView<'a, T>,
    radius: T,
    workers: Workers,
    visits: &'a SharedCount,
}

impl<T: Element> Passes<'_, T> {
    /// The threads for a plain pass over the finite targets, and the places in each of their jobs.
    fn split(&self) -> (Workers, usize) {
        let len = self.tree.layout.finite;
        let workers = self.workers.for_pass(len.saturating_mul(PASS_NANOS));
        (workers, parallel::job_len(len, workers, LANE_GROUP))
    }

    /// Gives the slot of each core its value, and that of each box the least beneath it. All others
    /// get `u32::MAX`.
    fn fill_lowest(&self, slots: &mut [u32], of_core: impl Fn(usize) -> Option<u32> + Sync) {
        let (layout, (workers, step)) = (self.tree.layout, self.split());
        let jobs = slots[..layout.finite].chunks_mut(step).enumerate();
        parallel::for_each(workers, jobs, |(job, slots)| {
            for (place, slot) in (job * step..).zip(slots) {
                *slot = of_core(place).unwrap_or(u32::MAX);
            }
        });
        slots[layout.finite..layout.levels[0].start].fill(u32::MAX);
        layout.fill_lowest(slots);
    }

    /// Puts cores that are in reach of each other in one set.
    fn join(&self, first_cores: &[u32], diagonals: &mut [T], sets: Sets<'_>) {
        let Self { backend, tree, radius, .. } = *self;
        let clique_diagonal = dispatch(backend, MeasureBoxes { tree, radius, diagonals });
        let sizes = Sizes { tree, diagonals, clique_diagonal };

        let (width, (workers, step)) = (tree.layout.width, self.split());
        parallel::for_each(workers, sets.0.chunks(step).enumerate(), |(job, parents)| {
            for (leaf, parents) in (job * step / width..).zip(parents.chunks(width)) {
                let clique = sizes.clique_around(Node { height: 1, number: leaf as u32 });
                let first = sizes.is_clique(clique).then(|| first_cores[clique.slot(tree)]);
                for (place, parent) in (leaf * width..).zip(parents) {
                    parent.store(first.unwrap_or(NO_ROW).min(place as u32), Relaxed);
                }
            }
        });

        // A job is a box on the highest level that has enough of them, or the clique that it starts.
        let levels = &tree.layout.levels[..tree.layout.depth];
        let level = levels.iter().rposition(|level| level.len >= 32 * self.workers.count);
        let height = level.unwrap_or(0) as u32 + 1;
        let jobs = 0..levels[level.unwrap_or(0)].len as u32;
        parallel::for_each(self.workers, jobs, |number| {
            let node = sizes.clique_around(Node { height, number });
            let is_first = number == node.number << (width.ilog2() * (node.height - height));
            if is_first && first_cores[node.slot(tree)] != NO_ROW {
                let task = JoinCores { sizes, first_cores, sets, radius, node };
                self.visits.add(dispatch(backend, task));
            }
        });
    }

    /// Finds each set's lowest row, and writes the set's label to that row of `labels`.
    fn number_sets(
        &self,
        first_cores: &[u32],
        sets: Sets<'_>,
        lowest_rows: &[AtomicU32],
        labels: &mut [u32],
    ) {
        let (workers, step) = self.split();
        let lowest_rows = &lowest_rows[..self.tree.layout.finite];
        parallel::for_each(workers, lowest_rows.chunks(step), |rows| {
            rows.iter().for_each(|row| row.store(NO_ROW, Relaxed));
        });
        let jobs = first_cores[..lowest_rows.len()].chunks(step);
        parallel::for_each(workers, jobs, |places| {
            for &core in places.iter().filter(|&&place| place != NO_ROW) {
                let (row, lowest) =
                    (self.tree.rows[core as usize], &lowest_rows[sets.root(core) as usize]);
                // Most rows are not the lowest, and a read takes no cache line from other threads.
                if row < lowest.load(Relaxed) {
                    lowest.fetch_min(row, Relaxed);
                }
            }
        });
        for row in lowest_rows.iter().map(|row| row.load(Relaxed)).filter(|&row| row != NO_ROW) {
            labels[row as usize] = 0;
        }
        for (number, label) in labels.iter_mut().filter(|label| **label == 0).enumerate() {
            *label = number as u32;
        }
    }

    /// Replaces each finite target's count of neighbours with its label.
    fn label(&self, core_labels: &[u32], counts: &mut [u32]) {
        let Self { backend, tree, radius, workers, .. } = *self;
        let step = parallel::job_len(counts.len(), workers, LANE_GROUP);
        parallel::for_each(workers, counts.chunks_mut(step).enumerate(), |(job, counts)| {
            let task = LabelTargets { tree, core_labels, radius, first_place: job * step, counts };
            self.visits.add(dispatch(backend, task));
        });
    }
}
