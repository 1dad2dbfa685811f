//! Queries in batches of near ones.
//!
//! Near queries share their walk down the tree, and a small batch's results stay in the cache until
//! they are copied out. So queries are put in the crate's own order before they are cut up.

use planetoid::{Columns, Error, NeighborIndex as Tree, Planet as Sphere, Search};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, View};
use crate::column::{Column, part, with_points};
use crate::error::{exception, invalid, try_vec};
use crate::pace;

/// The most queries in a batch, unless the targets are many.
const BATCH: usize = 1 << 13;

/// The same where the planet has threads, which need enough to share.
const SHARED_BATCH: usize = 1 << 16;

/// The crate answers queries one by one, and more slowly, if they are far fewer than this allows.
const TARGETS_PER_QUERY: usize = 10;

/// The queries that are sorted together, unless the targets are more.
const BLOCK: usize = 1 << 20;

/// What is searched.
pub struct Targets<T> {
    pub planet: Sphere<T>,
    pub tree: Tree<T>,
}

/// The points that ask, and their radius or radii.
pub type Queries<'py> = [Argument<'py>; 2];

pub struct Batches<'a, T> {
    points: Columns<'a, T, 3>,
    /// One for each point, or one for all.
    radii: &'a [T],
    /// Every query's row.
    order: Vec<usize>,
    batch_len: usize,
    /// The most results that there can be.
    work: usize,
}

/// Calls `work` with `queries`, broadcast to `shape`, in batches of at most `longest`.
pub fn with_batches<T: Float, R>(
    py: Python<'_>,
    targets: &Targets<T>,
    [points, radius]: &Queries<'_>,
    shape: &[usize],
    longest: usize,
    work: impl FnOnce(&Batches<'_, T>) -> PyResult<R>,
) -> PyResult<R> {
    let radius = radius.hold::<T>()?;
    let radius = radius.view();
    check_radii(&radius)?;
    let shared = radius.values.len() == 1;
    let radii = if shared { radius.values.view() } else { radius.columns(shape).remove(0) };
    let mut reader = Column::new(&radii, radii.len())?;
    let radii = reader.read(0..radii.len());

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
        work(&Batches { points, radii, order, batch_len, work: most_results })
    })
}

impl<T: Float> Batches<'_, T> {
    pub fn are_several(&self) -> bool {
        self.order.len() > self.batch_len
    }

    /// Calls `answer` with each batch's rows, points and search.
    pub fn for_each(
        &self,
        py: Python<'_>,
        mut answer: impl FnMut(&[usize], Columns<'_, T, 3>, Search<'_, T>) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let mut gathered = try_vec(4 * self.batch_len)?;
        pace::for_each(py, self.work, self.order.chunks(self.batch_len), |rows| {
            let own_radii = Some(self.radii).filter(|radii| radii.len() > 1);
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
            answer(rows, Columns([0, 1, 2].map(column)), search).map_err(exception)
        })
    }
}

/// Refuses a bad radius before any batch is answered, and by its row among all.
fn check_radii<T: Float>(radii: &View<'_, T>) -> PyResult<()> {
    let Some((row, radius)) = radii.find(|radius| radius < 0.0 || radius.is_nan()) else {
        return Ok(());
    };
    let place = if radii.values.ndim() == 0 { String::new() } else { format!(" in row {row}") };
    Err(invalid(radii.name, "zero or more", format!("{radius:?}{place}")))
}
