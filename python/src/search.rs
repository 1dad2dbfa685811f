//! The searches, and their results as arrays.

use std::ops::Range;

use planetoid::{Error, Neighbors, Search};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyTuple;

use crate::argument::{Float, Kind, broadcast};
use crate::batches::{Answer, Queries, Targets, with_batches};
use crate::error::{exception, try_extend, try_vec};
use crate::output::{self, Output};
use crate::pace;

/// The most results in a batch, unless one query has more.
const BATCH_RESULTS: usize = 1 << 22;

/// The most results and lists that `within` keeps between counting and filling.
const KEPT_RESULTS: usize = 1 << 22;

/// The most results whose memory an index keeps for its next `within`.
const SPARE_RESULTS: usize = 1 << 12;

/// The lists of pairs to copy in one step.
const LISTS_PER_STEP: usize = 256;

pub fn nearest<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
    k: usize,
    out: Option<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let shape = broadcast(py, queries)?;
    let table = [&shape[..], &[k]].concat();
    let mut outs = output::split(out, 2)?;
    let mut distances = Output::<T>::to(py, outs[0].take(), &table, Kind::Number, queries)?;
    let mut indices = Output::<isize>::to(py, outs[1].take(), &table, Kind::Number, queries)?;

    let (all_distances, all_indices) = (distances.values(), indices.values());
    let mut found = Neighbors::with_limit(usize::MAX);
    with_batches(py, targets, queries, &shape, BATCH_RESULTS / k.max(1), |mut batches| {
        batches.for_each(py, |rows, points, search| {
            targets.tree.find(points, search.nearest(k), &mut found).map_err(exception)?;
            for (query, row) in rows.iter().enumerate() {
                let distances = &mut all_distances[row * k..][..k];
                let indices = &mut all_indices[row * k..][..k];
                let len = copy_list(list(&found, query), distances, indices);
                distances[len..].fill(T::from(f32::INFINITY));
                indices[len..].fill(targets.tree.len() as isize);
            }
            Ok(Answer::Done)
        })
    })?;
    PyTuple::new(py, [distances.finish()?, indices.finish()?])
}

/// Counts all lists, and then fills them. The first batches' results are kept meanwhile, and the
/// rest are searched for again, so that a large or refused search takes little memory on the way.
pub fn within<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
    limit: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let shape = broadcast(py, queries)?;
    let query_count: usize = shape.iter().product();
    let mut offsets = Output::new(py, &[query_count + 1], Kind::Number)?;
    let starts: &mut [isize] = offsets.values();
    let spare = targets.spare.try_lock().ok().and_then(|mut spare| spare.take());
    let batch_limit = BATCH_RESULTS.max(targets.tree.len());
    let mut found = spare.unwrap_or_else(|| Neighbors::with_limit(batch_limit));
    let (indices, distances) =
        with_batches(py, targets, queries, &shape, usize::MAX, |mut batches| {
            let (mut total, mut asked) = (0, 0);
            let mut kept = Vec::new();
            batches.for_each(py, |rows, points, search| {
                match targets.tree.find(points, search, &mut found) {
                    Err(Error::TooManyResults { .. }) => return Ok(Answer::TooLarge),
                    outcome => outcome.map_err(exception)?,
                }
                for (query, row) in rows.iter().enumerate() {
                    starts[row + 1] = found.indices(query).len() as isize;
                }
                total += found.total();
                asked += rows.len();
                if total > limit {
                    return Err(exception(Error::TooManyResults { limit }));
                }
                if rows.len() < query_count && total + asked <= KEPT_RESULTS {
                    try_extend(&mut kept, [Kept::new(&found)?])?;
                }
                Ok(Answer::Done)
            })?;
            starts[0] = 0;
            for row in 1..starts.len() {
                starts[row] += starts[row - 1];
            }

            let mut indices = Output::new(py, &[total], Kind::Number)?;
            let mut distances = Output::new(py, &[total], Kind::Number)?;
            let (all_distances, all_indices) = (distances.values(), indices.values());
            let mut kept = kept.into_iter();
            batches.for_each(py, |rows, points, search| {
                let counted = kept.next();
                // The results of a batch of all queries are still in `found`.
                if counted.is_none() && rows.len() < query_count {
                    targets.tree.find(points, search, &mut found).map_err(exception)?;
                }
                let mut copied = 0;
                for (query, &row) in rows.iter().enumerate() {
                    let place = starts[row] as usize..starts[row + 1] as usize;
                    let results = match &counted {
                        Some(counted) => counted.list(copied..copied + place.len()),
                        None => list(&found, query),
                    };
                    copied += copy_list(
                        results,
                        &mut all_distances[place.clone()],
                        &mut all_indices[place],
                    );
                }
                Ok(Answer::Done)
            })?;
            Ok((indices.finish()?, distances.finish()?))
        })?;
    if query_count == 1
        && found.total() <= SPARE_RESULTS
        && let Ok(mut spare) = targets.spare.try_lock()
    {
        *spare = Some(found);
    }
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let fields = (offsets.finish()?, indices, distances, targets.tree.len());
    CLASS.import(py, "planetoid", "Neighbors")?.call1(fields)
}

/// The crate searches among the targets in one call, so this cannot be cut into batches.
pub fn pairs<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    radius: f64,
    limit: usize,
) -> PyResult<Bound<'py, PyTuple>> {
    let mut found = Neighbors::with_limit(limit);
    let search = Search::within(T::from_f64(radius)).once();
    py.detach(|| targets.tree.find_among(search, &mut found)).map_err(exception)?;

    let mut first = Output::new(py, &[found.total()], Kind::Number)?;
    let mut second = Output::new(py, &[found.total()], Kind::Number)?;
    let mut distances = Output::new(py, &[found.total()], Kind::Number)?;
    let (firsts, seconds, all_distances) = (first.values(), second.values(), distances.values());
    let mut written = 0;
    let steps = pace::ranges(found.len(), LISTS_PER_STEP);
    pace::for_each(py, found.len() + found.total(), steps, |queries| {
        for query in queries {
            let len = copy_list(
                list(&found, query),
                &mut all_distances[written..],
                &mut seconds[written..],
            );
            firsts[written..][..len].fill(query as isize);
            written += len;
        }
        Ok(())
    })?;
    PyTuple::new(py, [first.finish()?, second.finish()?, distances.finish()?])
}

/// One query's distances and rows.
type List<'a, T> = (&'a [T], &'a [u32]);

fn list<T: Float>(found: &Neighbors<T>, query: usize) -> List<'_, T> {
    (found.distances(query), found.indices(query))
}

/// A batch's lists, end to end. Cloning its `Neighbors` would abort if memory ran out.
struct Kept<T> {
    distances: Vec<T>,
    indices: Vec<u32>,
}

impl<T: Float> Kept<T> {
    fn new(found: &Neighbors<T>) -> PyResult<Self> {
        let (mut distances, mut indices) = (try_vec(found.total())?, try_vec(found.total())?);
        for query in 0..found.len() {
            distances.extend_from_slice(found.distances(query));
            indices.extend_from_slice(found.indices(query));
        }
        Ok(Self { distances, indices })
    }

    fn list(&self, results: Range<usize>) -> List<'_, T> {
        (&self.distances[results.clone()], &self.indices[results])
    }
}

/// Copies one query's results to the start of two arrays, and gives their number.
fn copy_list<T: Float>(list: List<'_, T>, distances: &mut [T], indices: &mut [isize]) -> usize {
    let results = list.0.iter().zip(list.1);
    let len = results.len();
    for (cells, (&distance, &index)) in distances.iter_mut().zip(indices).zip(results) {
        (*cells.0, *cells.1) = (distance, index as isize);
    }
    len
}
