//! Counts, sums and clusters: the calls that give one number for each point, and make no lists.

use planetoid::{NO_CLUSTER, Scratch, Sum};
use pyo3::prelude::*;

use crate::argument::{Argument, Float, Kind};
use crate::column::Column;
use crate::error::{exception, invalid, shape_text};
use crate::output::Output;
use crate::pace;
use crate::queries::{Block, Memory, Queries, Targets};

/// The number of neighbours of each query of a block.
pub fn count_block<'a, T: Float>(
    targets: &Targets<T>,
    block: &Block<'_, T>,
    Memory { counts, scratch, .. }: &'a mut Memory<T>,
) -> PyResult<&'a [u32]> {
    match block.points {
        Some(points) => targets.tree.count(points, block.search, counts, scratch),
        None => targets.tree.count_among(block.search, counts, scratch),
    }
    .map_err(exception)?;
    Ok(counts)
}

pub fn count_within<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut output = Output::<isize>::new(py, &queries.shape, Kind::Number)?;
    let (all, mut memory) = (output.values(), targets.take_memory());
    queries.for_each_block(py, targets, |block| {
        let counts = count_block(targets, &block, &mut memory)?;
        all[block.first_row..].iter_mut().zip(counts).for_each(|(to, &count)| *to = count as isize);
        Ok(())
    })?;
    targets.give_back(memory, queries, 1);
    output.finish()
}

pub fn sum_within<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    queries: &Queries<'py>,
    values: &Argument<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    let len = targets.tree.len();
    if values.shape().iter().product::<usize>() != len {
        let given = format!("of shape {} for {len} points", shape_text(py, values.shape())?);
        return Err(invalid("values", "one number for each indexed point", given));
    }
    let held = values.hold::<T>()?;
    let view = held.view();
    let mut reader = Column::new(&view.values, len)?;
    let values = pace::run(py, len, || reader.read(0..len, targets.threads));

    let mut output = Output::<T>::new(py, &queries.shape, Kind::Number)?;
    let (all, mut memory) = (output.values(), targets.take_memory());
    queries.for_each_block(py, targets, |block| {
        let sums = &mut [Sum::values(values, &mut all[block.first_row..][..block.len])];
        match block.points {
            Some(points) => targets.tree.sum(points, block.search, sums, &mut memory.scratch),
            None => targets.tree.sum_among(block.search, sums, &mut memory.scratch),
        }
        .map_err(exception)
    })?;
    targets.give_back(memory, queries, 1);
    output.finish()
}

pub fn clusters<'py, T: Float>(
    py: Python<'py>,
    targets: &Targets<T>,
    radius: f64,
    min_samples: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (radius, len) = (T::from_f64(radius), targets.tree.len());
    let mut output = Output::<isize>::new(py, &[len], Kind::Number)?;
    let (all, mut labels) = (output.values(), Vec::new());
    pace::run(py, len, || {
        targets.tree.clusters(radius, min_samples, &mut labels, &mut Scratch::new())
    })
    .map_err(exception)?;
    let jobs = all.chunks_mut(pace::JOB).zip(labels.chunks(pace::JOB));
    pace::share(
        py,
        targets.threads,
        len,
        jobs.map(|job| (2 * job.1.len(), job)),
        |(all, labels)| {
            for (to, &label) in all.iter_mut().zip(labels) {
                *to = if label == NO_CLUSTER { -1 } else { label as isize };
            }
            Ok(())
        },
    )?;
    output.finish()
}
