//! Takes results from the order of the curve back to the order of the rows.
//!
//! Each thread has a run of the rows, and gathers their results. If threads scattered results by
//! place instead, they would all write to the same cache lines.

use std::ops::Range;

use super::queries::{QueryPoints, QuerySet};
use crate::buffers::grow;
use crate::driver::{Workers, parallel};
use crate::{Error, Real};

/// The place of each row, with a spare entry after each thread's run: see [`places_of`].
#[derive(Default)]
pub(crate) struct ByRow(Vec<u32>);

impl ByRow {
    /// Makes room for [`Self::find_places`].
    pub fn reserve(&mut self, rows: usize, workers: Workers) -> Result<(), Error> {
        grow(&mut self.0, rows + workers.count)
    }

    /// The number of rows in each thread's run.
    pub fn run_len(rows: usize, workers: Workers) -> usize {
        rows.div_ceil(workers.count).max(1)
    }

    /// Works out the place of each row.
    pub fn find_places<T: Real>(&mut self, set: &QuerySet<'_, T>, workers: Workers) {
        let step = Self::run_len(set.len(), workers);
        let runs = (0..set.len()).step_by(step).map(|first| first..set.len().min(first + step));
        let jobs = runs.zip(self.0.chunks_mut(step + 1));
        parallel::for_each(workers, jobs, |(rows, places)| places_of(set, rows, places));
    }

    /// Those places, for each thread's run of rows.
    pub fn runs(&self, rows: usize, workers: Workers) -> impl Iterator<Item = &[u32]> {
        let step = Self::run_len(rows, workers);
        let runs = self.0[..rows + rows.div_ceil(step)].chunks(step + 1);
        runs.map(|places| &places[..places.len() - 1])
    }
}

/// Writes the place of each of `rows`. `places` has a spare entry after theirs, which all other rows
/// are written to, so that the loop needs no branch.
fn places_of<T: Real>(set: &QuerySet<'_, T>, rows: Range<usize>, places: &mut [u32]) {
    let (first, spare) = (rows.start, rows.len());
    let places = &mut places[..=spare];
    let QueryPoints::Sorted(tree) = set.points else {
        return places.iter_mut().zip(rows).for_each(|(place, row)| *place = row as u32);
    };
    for (place, &row) in tree.order().iter().enumerate() {
        places[(row as usize).wrapping_sub(first).min(spare)] = place as u32;
    }
}
