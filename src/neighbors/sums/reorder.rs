//! Copies between the caller's order and the order of the curve.

use super::terms::Sum;
use crate::Real;
use crate::buffers::Column;
use crate::driver::{Context, parallel};
use crate::neighbors::search::queries::{BLOCK, QueryPoints, QuerySet};

/// Roughly the nanoseconds that moving a vector's worth of numbers between two orders takes.
const MOVE_COST: usize = 8;

/// Copies one term's columns into the order of the curve, interleaved so that each target's
/// values are together.
pub(super) fn sort_inputs<T: Real>(
    context: &Context<T>,
    columns: &[Column<'_, T>],
    order: &[u32],
    sorted: &mut [T],
) {
    let workers = context.workers(sorted.len(), MOVE_COST);
    let step = parallel::job_len(order.len(), workers, 1);
    let jobs = sorted.chunks_mut(step * columns.len().max(1)).zip(order.chunks(step));
    parallel::for_each(workers, jobs, |(sorted, rows)| match *columns {
        [Column::Slice(x), Column::Slice(y), Column::Slice(z)] => {
            let (y, z) = (&y[..x.len()], &z[..x.len()]);
            for (to, &row) in sorted.as_chunks_mut().0.iter_mut().zip(rows) {
                *to = [x[row as usize], y[row as usize], z[row as usize]];
            }
        }
        _ => {
            for (at, column) in columns.iter().enumerate() {
                for (to, &row) in sorted.chunks_exact_mut(columns.len()).zip(rows) {
                    to[at] = column.get(row as usize);
                }
            }
        }
    });
}

/// Copies each of the `width` columns of results from the order of the curve to its output.
pub(super) fn write_outputs<T: Real>(
    context: &Context<T>,
    set: &QuerySet<'_, T>,
    sums: &mut [Sum<'_, T>],
    width: usize,
    results: &[T],
) {
    let columns = sums.iter_mut().flat_map(|sum| {
        let mut columns: [&mut [T]; 3] = Default::default();
        sum.out.lend(set.len(), &mut columns[..sum.quantity.width()]);
        columns.into_iter().take(sum.quantity.width())
    });
    let workers = context.workers(results.len(), MOVE_COST);
    parallel::for_each(workers, columns.enumerate(), |(number, column)| {
        let blocks = results.chunks_exact(BLOCK).skip(number).step_by(width);
        let QueryPoints::Sorted(tree) = set.points else {
            return column
                .chunks_mut(BLOCK)
                .zip(blocks)
                .for_each(|(to, block)| to.copy_from_slice(&block[..to.len()]));
        };
        for (rows, block) in tree.order().chunks(BLOCK).zip(blocks) {
            rows.iter().zip(block).for_each(|(&row, &result)| column[row as usize] = result);
        }
    });
}
