//! Queries in batches of near ones.
//!
//! Near queries share their walk down the tree, and a small batch's results stay in the cache until
//! they are copied out. So queries are put in the crate's own order before they are cut up.

use std::ops::Range;
use std::sync::Mutex;

use planetoid::{Columns, NeighborIndex as Tree, Neighbors, Planet as Sphere, Search};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, View};
use crate::column::{Column, part, with_points};
use crate::error::{exception, invalid, try_extend, try_vec};
use crate::pace;

/// The most queries in a batch, unless the targets are many.
const BATCH: usize = 1 << 13;

/// The same where the planet has threads, which need enough to share.
const SHARED_BATCH: usize = 1 << 16;

/// The crate answers queries one by one, and more slowly, if they are far fewer than this allows.
const TARGETS_PER_QUERY: usize = 10;

/// The queries that are sorted together, unless the targets are more.
const BLOCK: usize = 1 << 20;

/// The parts that a batch with too many results is cut into.
const PARTS: usize = 16;

/// What is searched.
pub struct Targets<T: Float> {
    pub planet: Sphere<T>,
    pub tree: Tree<T>,
    /// The working memory of the last small `within` on one point, which takes as long to set up as
    /// all the rest of such a call. Nothing waits for the lock, so a fork cannot leave it stuck.
    pub spare: Mutex<Option<Neighbors<T>>>,
}

/// The points that ask, and their radius or radii.
pub type Queries<'py> = [Argument<'py>; 2];

pub struct Batches<'a, T> {
    points: Columns<'a, T, 3>,
    /// One for each point, or one for all.
    radii: &'a [T],
    /// Every query's row.
    order: Vec<usize>,
    /// Each batch's part of `order`.
    batches: Vec<Range<usize>>,
    most_results: usize,
}

/// Calls `work` with `queries`, broadcast to `shape`, in batches of at most `longest`.
pub fn with_batches<T: Float, R>(
    py: Python<'_>,
    targets: &Targets<T>,
    [points, radius]: &Queries<'_>,
    shape: &[usize],
    longest: usize,
    work: impl FnOnce(Batches<'_, T>) -> PyResult<R>,
) -> PyResult<R> {
    let held = radius.hold::<T>()?;
    let view = held.view();
    check_radii(&view, radius.shape())?;
    let (radii, radius_count) = match radius.shape().iter().product() {
        1 => (view.values, 1),
        _ => (view.columns(shape).remove(0), shape.iter().product()),
    };
    let mut reader = Column::new(&radii, radius_count)?;
    let radii = reader.read(0..radius_count);

    with_points(py, points, shape, |points| {
        let (len, target_count) = (points.0[0].len(), targets.tree.len());
        let threaded = targets.planet.threads() != planetoid::Threads::Single;
        let usual = if threaded { SHARED_BATCH } else { BATCH };
        let longest = usual.max(target_count / TARGETS_PER_QUERY).min(longest).max(1);
        let mut order = try_vec(len)?;
        if len <= longest {
            order.extend(0..len);
        } else {
            pace::for_each(py, len, pace::ranges(len, BLOCK.max(target_count)), |block| {
                let sorted = Tree::new(&targets.planet, part(points, block.clone()));
                let sorted = sorted.map_err(exception)?;
                order.extend(sorted.order().iter().map(|&row| block.start + row as usize));
                Ok(())
            })?;
        }
        // Of equal lengths, so that the last is not a few stragglers.
        let batch_len = len.div_ceil(len.div_ceil(longest).max(1)).max(1);
        let most_results = len.saturating_mul(target_count.max(1));
        let mut batches = Vec::new();
        try_extend(&mut batches, pace::ranges(len, batch_len))?;
        work(Batches { points, radii, order, batches, most_results })
    })
}

impl<T: Float> Batches<'_, T> {
    /// Calls `answer` with each batch's rows, points and search. A batch for which it gives
    /// [`Answer::TooLarge`] is replaced by its parts, now and for later passes.
    pub fn for_each(
        &mut self,
        py: Python<'_>,
        mut answer: impl FnMut(&[usize], Columns<'_, T, 3>, Search<'_, T>) -> PyResult<Answer> + Send,
    ) -> PyResult<()> {
        let mut pending = std::mem::take(&mut self.batches);
        pending.reverse();
        let mut gathered = try_vec(4 * pending.iter().map(Range::len).max().unwrap_or(0))?;
        let own_radii = Some(self.radii).filter(|radii| radii.len() > 1);
        pace::until_finished(py, self.most_results, || {
            let Some(batch) = pending.pop() else { return Ok(true) };
            let rows = &self.order[batch.clone()];
            gathered.clear();
            for column in self.points.0.into_iter().chain(own_radii) {
                gathered.extend(rows.iter().map(|&row| column[row]));
            }
            let column = |number: usize| &gathered[number * rows.len()..][..rows.len()];
            // The crate has quicker loops for one radius than for a column of equal ones.
            let search = match own_radii {
                Some(_) => Search::within(column(3)),
                None => Search::within(self.radii[0]),
            };
            match answer(rows, Columns([0, 1, 2].map(column)), search)? {
                Answer::Done => try_extend(&mut self.batches, [batch])?,
                Answer::TooLarge => {
                    let parts = pace::ranges(batch.len(), batch.len().div_ceil(PARTS)).rev();
                    let parts = parts.map(|part| batch.start + part.start..batch.start + part.end);
                    try_extend(&mut pending, parts)?;
                }
            }
            Ok(pending.is_empty())
        })
    }
}

/// What became of a batch.
pub enum Answer {
    Done,
    /// It has too many results to hold at once. A batch of one never has.
    TooLarge,
}

/// Refuses a bad radius before any batch is answered, and by its row among all.
fn check_radii<T: Float>(radii: &View<'_, T>, shape: &[usize]) -> PyResult<()> {
    let Some((row, radius)) = radii.find(|radius| radius < 0.0 || radius.is_nan()) else {
        return Ok(());
    };
    let place = if shape.is_empty() { String::new() } else { format!(" in row {row}") };
    Err(invalid(radii.name, "zero or more", format!("{radius:?}{place}")))
}
