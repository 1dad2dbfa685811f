//! The searches that make lists, and those lists as arrays.

use std::ops::Range;

use planetoid::bindings::for_each_list;
use planetoid::{Error, Neighbors, Search, Threads};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::argument::{Float, Kind};
use crate::error::exception;
use crate::output::{self, Output};
use crate::pace::{self, take_front};
use crate::queries::{Block, Memory, Queries, Targets};
use crate::shared::Shared;
use crate::totals::count_block;

/// The most queries for which `within` tries to keep the lists. They are all in one block.
const FEW_QUERIES: usize = 1 << 10;

/// The distances and rows of all results, which any thread can write.
struct Results<'a, T: Float> {
    distances: &'a [T::Atomic],
    indices: &'a [<isize as Shared>::Atomic],
}

impl<'a, T: Float> Results<'a, T> {
    fn new(distances: &'a mut Output<'_, T>, indices: &'a mut Output<'_, isize>) -> Self {
        Self { distances: T::share(distances.values()), indices: isize::share(indices.values()) }
    }

    fn write(&self, places: Range<usize>, list: impl Iterator<Item = (T, isize)>) {
        let cells = self.distances[places.clone()].iter().zip(&self.indices[places]);
        for (cells, (distance, index)) in cells.zip(list) {
            distance.store(cells.0);
            index.store(cells.1);
        }
    }
}

fn entries<T: Float>(distances: &[T], rows: &[u32]) -> impl Iterator<Item = (T, isize)> {
    distances.iter().zip(rows).map(|(&distance, &row)| (distance, row as isize))
}

pub fn nearest<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
    k: usize,
    out: Option<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let (table, inputs) = ([&queries.shape[..], &[k]].concat(), &queries.arguments);
    let (mut outs, threads) = (output::split(out, 2)?, targets.threads);
    let mut distances = Output::<T>::to(py, outs[0].take(), &table, Kind::Number, inputs, threads)?;
    let mut indices = Output::to(py, outs[1].take(), &table, Kind::Number, inputs, threads)?;

    let (results, mut memory) = (Results::new(&mut distances, &mut indices), targets.take_memory());
    let padding = (T::from(f32::INFINITY), targets.tree.len() as isize);
    queries.for_each_block(py, targets, |block| {
        let write = |query: usize, rows: &[u32], distances: &[T]| {
            let start = (block.first_row + query) * k;
            results.write(start..start + k, entries(distances, rows));
            results.write(start + rows.len()..start + k, std::iter::repeat(padding));
        };
        let search = block.search.nearest(k);
        for_each_list(&targets.tree, block.points, search, &mut memory.lists, write)
            .map_err(exception)
    })?;
    targets.give_back(memory, queries, k);
    PyTuple::new(py, [distances.finish()?, indices.finish()?])
}

/// A small call finds its lists once, and copies them out. Any other counts them and then finds them,
/// which is quicker than keeping them, and takes little memory on the way even if it is refused.
pub fn within<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
    limit: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let len = queries.len();
    let mut offsets = Output::new(py, &[len + 1], Kind::Number)?;
    let starts: &mut [isize] = offsets.values();
    let (mut total, mut are_kept, mut memory) = (0_usize, false, targets.take_memory());
    starts[0] = 0;
    queries.for_each_block(py, targets, |block| {
        are_kept = len <= FEW_QUERIES && try_to_keep_lists(targets, &block, &mut memory.lists)?;
        if !are_kept {
            count_up_to(limit - total, targets, &block, &mut memory)?;
        }
        for (query, end) in starts[block.first_row + 1..][..block.len].iter_mut().enumerate() {
            total = total.saturating_add(match are_kept {
                true => memory.lists.indices(query).len(),
                false => memory.counts[query] as usize,
            });
            *end = total as isize;
        }
        if total > limit { Err(exception(Error::TooManyResults { limit })) } else { Ok(()) }
    })?;

    let mut indices = Output::new(py, &[total], Kind::Number)?;
    let mut distances = Output::new(py, &[total], Kind::Number)?;
    let results = Results::new(&mut distances, &mut indices);
    let write = |query: usize, rows: &[u32], distances: &[T]| {
        results.write(starts[query] as usize..starts[query + 1] as usize, entries(distances, rows));
    };
    let lists = &mut memory.lists;
    if are_kept {
        (0..len).for_each(|query| write(query, lists.indices(query), lists.distances(query)));
    } else {
        queries.for_each_block(py, targets, |Block { first_row, points, search, .. }| {
            for_each_list(&targets.tree, points, search, lists, |query, rows, distances| {
                write(first_row + query, rows, distances);
            })
            .map_err(exception)
        })?;
    }
    targets.give_back(memory, queries, total);

    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let fields = (offsets.finish()?, indices.finish()?, distances.finish()?, targets.tree.len());
    let found = CLASS.import(py, "planetoid", "Neighbors")?.call1(fields)?;
    if targets.threads == Threads::Single {
        found.setattr(intern!(py, "_threads"), false)?;
    }
    Ok(found)
}

/// Finds the lists of a block, and says whether they are within the limit of `found`.
fn try_to_keep_lists<T: Float>(
    targets: &Targets<T>,
    block: &Block<'_, T>,
    found: &mut Neighbors<T>,
) -> PyResult<bool> {
    let outcome = match block.points {
        Some(points) => targets.tree.find(points, block.search, found),
        None => targets.tree.find_among(block.search, found),
    };
    match outcome {
        Err(Error::TooManyResults { .. }) => Ok(false),
        outcome => outcome.map(|()| true).map_err(exception),
    }
}

/// Puts the counts of a block in `memory`. They may be cut short if they still come to more than
/// `limit`, since in a dense crowd whole counts take far longer than a refusal should.
fn count_up_to<T: Float>(
    limit: usize,
    targets: &Targets<T>,
    block: &Block<'_, T>,
    memory: &mut Memory<T>,
) -> PyResult<()> {
    // A sixteenth of the queries pass the limit if they have this many each.
    let most = (limit / block.len + 1).saturating_mul(16);
    let counts =
        count_block(targets, &Block { search: block.search.nearest(most), ..*block }, memory)?;
    let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
    if total <= limit as u64 && counts.iter().any(|&count| count as usize == most) {
        count_block(targets, block, memory)?;
    }
    Ok(())
}

pub fn pairs<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    radius: f64,
    limit: usize,
) -> PyResult<Bound<'py, PyTuple>> {
    let mut found = Neighbors::with_limit(limit);
    let search = Search::within(T::from_f64(radius)).once();
    pace::interruptible(py, targets.tree.len().saturating_pow(2), || {
        targets.tree.find_among(search, &mut found).map_err(exception)
    })?;

    let mut first = Output::new(py, &[found.total()], Kind::Number)?;
    let mut second = Output::new(py, &[found.total()], Kind::Number)?;
    let mut distances = Output::new(py, &[found.total()], Kind::Number)?;
    let mut unfilled = (first.values(), second.values(), distances.values());
    let runs = pace::runs_of_lists(found.len(), |query| found.indices(query).len());
    let jobs = runs.map(|(queries, len)| {
        let (firsts, seconds, distances) = &mut unfilled;
        let parts = (take_front(firsts, len), take_front(seconds, len), take_front(distances, len));
        (10 * queries.len() + 5 * len, (queries, parts))
    });
    pace::share(py, targets.threads, found.len() + found.total(), jobs, |(queries, parts)| {
        let mut cells = parts.0.iter_mut().zip(parts.1).zip(parts.2);
        for query in queries {
            let list = entries(found.distances(query), found.indices(query));
            for (entry, ((first, second), distance)) in list.zip(&mut cells) {
                (*first, (*distance, *second)) = (query as isize, entry);
            }
        }
        Ok(())
    })?;
    PyTuple::new(py, [first.finish()?, second.finish()?, distances.finish()?])
}
