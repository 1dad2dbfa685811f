//! What is searched, who asks, and the loop that hands both to the crate.

use std::sync::Mutex;

use planetoid::{Columns, NeighborIndex as Tree, Neighbors, Scratch, Search, Threads};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, View, broadcast};
use crate::column::{Column, read_points, readers};
use crate::error::{invalid, shape_text};
use crate::pace;

/// The most points that the crate gets at once, unless the targets are more. It sorts them in one
/// piece, in memory that grows with their number.
const BLOCK: usize = 1 << 17;

/// The most results of a call whose memory an index keeps for the next.
const SPARE_RESULTS: usize = 1 << 12;

/// The most results that `within` holds twice: as the crate found them, and as arrays.
const KEPT_RESULTS: usize = 1 << 16;

/// What is searched.
pub struct Targets<T: Float> {
    pub tree: Tree<T>,
    pub threads: Threads,
    /// The memory of the last small call on one point, which takes as long to set up as all the rest
    /// of such a call. Nothing waits for the lock, so a fork cannot leave it stuck.
    spare: Mutex<Option<Box<Memory<T>>>>,
}

/// The crate's working memory.
pub struct Memory<T: Float> {
    /// Its limit is [`KEPT_RESULTS`], which does not bind lists that are handed over as they are found.
    pub lists: Neighbors<T>,
    pub scratch: Scratch<T>,
    pub counts: Vec<u32>,
}

impl<T: Float> Targets<T> {
    pub fn new(tree: Tree<T>, threads: Threads) -> Self {
        Self { tree, threads, spare: None.into() }
    }

    pub fn take_memory(&self) -> Box<Memory<T>> {
        let spare = self.spare.try_lock().ok().and_then(|mut spare| spare.take());
        spare.unwrap_or_else(|| {
            let lists = Neighbors::with_limit(KEPT_RESULTS);
            let scratch = Scratch::with_limit(usize::MAX);
            Box::new(Memory { lists, scratch, counts: Vec::new() })
        })
    }

    /// Keeps the memory that found so many `results` for `queries`, if it is small.
    pub fn give_back(&self, memory: Box<Memory<T>>, queries: &Queries<'_>, results: usize) {
        if queries.len() == 1
            && results <= SPARE_RESULTS
            && let Ok(mut spare) = self.spare.try_lock()
        {
            *spare = Some(memory);
        }
    }
}

/// The points that ask, and their radius or radii.
pub struct Queries<'py> {
    pub arguments: [Argument<'py>; 2],
    /// The shape that those broadcast to.
    pub shape: Vec<usize>,
    /// Whether the points are the indexed ones, each of which is left out of its own result.
    are_targets: bool,
}

/// Some consecutive queries.
pub struct Block<'a, T> {
    pub first_row: usize,
    pub len: usize,
    /// `None` stands for all the indexed points.
    pub points: Option<Columns<'a, T, 3>>,
    pub search: Search<'a, T>,
}

impl<'py> Queries<'py> {
    pub fn new(
        py: Python<'py>,
        arguments: [Argument<'py>; 2],
        are_targets: bool,
    ) -> PyResult<Self> {
        let [points, radius] = &arguments;
        if are_targets && !matches!(radius.shape(), [] | [1]) && radius.shape() != points.rows() {
            let requirement = "one number, or one for each indexed point";
            let given = format!("of shape {}", shape_text(py, radius.shape())?);
            return Err(invalid("radius", requirement, given));
        }
        Ok(Self { shape: broadcast(py, &arguments)?, arguments, are_targets })
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Calls `answer` with each block in order, without the GIL and until Ctrl-C.
    pub fn for_each_block<T: Float>(
        &self,
        py: Python<'_>,
        targets: &Targets<T>,
        mut answer: impl FnMut(Block<'_, T>) -> PyResult<()> + Send,
    ) -> PyResult<()> {
        let [points, radius] = &self.arguments;
        let (held_points, held_radii) = (points.hold::<T>()?, radius.hold::<T>()?);
        let (points, radii) = (held_points.view(), held_radii.view());
        check_radii(&radii, radius.shape())?;
        // The crate has quicker loops for one radius than for a column of equal ones.
        let is_one_radius = radius.shape().iter().all(|&len| len == 1);
        let radii = radii.columns(if is_one_radius { radius.shape() } else { &self.shape });
        let columns = (!self.are_targets).then(|| points.columns(&self.shape));

        let (len, target_count, threads) = (self.len(), targets.tree.len(), targets.threads);
        // They are of equal lengths, so that the last is not a few stragglers.
        let block_len = len.div_ceil(len.div_ceil(BLOCK.max(target_count)).max(1)).max(1);
        pace::interruptible(py, len.saturating_mul(target_count.max(1)), || {
            let mut radii = Column::new(&radii[0], block_len)?;
            let mut points = columns.as_ref().map(|all| readers(all, block_len)).transpose()?;
            pace::ranges(len, block_len).try_for_each(|rows| {
                let search = match is_one_radius {
                    true => Search::within(radii.read(0..1, threads)[0]),
                    false => Search::within(radii.read(rows.clone(), threads)),
                };
                let (first_row, len) = (rows.start, rows.len());
                let points = points.as_mut().map(|readers| read_points(readers, rows, threads));
                answer(Block { first_row, len, points, search })
            })
        })
    }
}

/// Refuses a bad radius before any block is answered, and by its row among all.
fn check_radii<T: Float>(radii: &View<'_, T>, shape: &[usize]) -> PyResult<()> {
    let Some((row, radius)) = radii.find(|radius| radius < 0.0 || radius.is_nan()) else {
        return Ok(());
    };
    let place = if shape.is_empty() { String::new() } else { format!(" in row {row}") };
    Err(invalid(radii.name, "zero or more", format!("{radius:?}{place}")))
}
