//! Copies between the caller's order and the order of the curve.

use super::plan::Plan;
use super::terms::Sum;
use crate::Real;
use crate::buffers::Column;
use crate::driver::{Workers, parallel};
use crate::neighbors::search::by_row::ByRow;
use crate::neighbors::search::queries::{QueryPoints, QuerySet};

/// Copies the caller's values for `rows` to where the plan has them in `inputs`. `columns` has
/// those of each term.
pub(super) fn gather_inputs<'a, T: Real>(
    workers: Workers,
    plan: &Plan<T>,
    columns: impl Iterator<Item = &'a [Column<'a, T>; 3]>,
    rows: &[u32],
    inputs: &mut [T],
) {
    let step = parallel::job_len(rows.len(), workers, 1);
    for (term, columns) in
        plan.terms.iter().zip(columns).filter(|(term, _)| term.quantity.inputs() > 0)
    {
        let columns = &columns[..term.quantity.inputs()];
        let jobs =
            inputs[term.first_input..].chunks_mut(step * columns.len()).zip(rows.chunks(step));
        parallel::for_each(workers, jobs, |(to, rows)| interleave(columns, rows, to));
    }
}

/// Copies some rows of `columns`, so that each row's values are together.
fn interleave<T: Real>(columns: &[Column<'_, T>], rows: &[u32], to: &mut [T]) {
    if let [Column::Slice(x), Column::Slice(y), Column::Slice(z)] = *columns {
        let (y, z) = (&y[..x.len()], &z[..x.len()]);
        for (to, &row) in to.as_chunks_mut().0.iter_mut().zip(rows) {
            *to = [x[row as usize], y[row as usize], z[row as usize]];
        }
        return;
    }
    for (at, column) in columns.iter().enumerate() {
        for (to, &row) in to.chunks_exact_mut(columns.len()).zip(rows) {
            to[at] = column.get(row as usize);
        }
    }
}

/// Copies each of the `width` columns of results from the order of the curve to its output.
pub(super) fn write_outputs<T: Real>(
    workers: Workers,
    set: &QuerySet<'_, T>,
    sums: &mut [Sum<'_, T>],
    (results, width): (&[T], usize),
    by_row: &mut ByRow,
) {
    let (block_len, run_len) = (set.block_len(), ByRow::run_len(set.len(), workers));
    // Scattering is quicker than gathering, but only one thread can do it.
    let scattered = match set.points {
        QueryPoints::Sorted(tree) if workers.count == 1 => Some(tree.order()),
        _ => None,
    };
    if scattered.is_none() {
        by_row.find_places(set, workers);
    }
    let mut first_column = 0;
    for sum in sums {
        let mut columns: [&mut [T]; 3] = Default::default();
        sum.out.lend(set.len(), &mut columns[..sum.quantity.width()]);
        if let Some(order) = scattered {
            for (number, column) in (first_column..).zip(&mut columns[..sum.quantity.width()]) {
                let blocks = results.chunks_exact(block_len).skip(number).step_by(width);
                for (rows, block) in order.chunks(block_len).zip(blocks) {
                    scatter(block, rows, column);
                }
            }
        } else {
            let mut runs = columns.map(|column| column.chunks_mut(run_len));
            let jobs = by_row.runs(set.len(), workers);
            let jobs = jobs.map(|places| (places, runs.each_mut().map(Iterator::next)));
            parallel::for_each(workers, jobs, |(places, columns)| {
                for (number, column) in (first_column..).zip(columns.into_iter().flatten()) {
                    gather_column(
                        &results[number * block_len..],
                        (block_len, width),
                        places,
                        column,
                    );
                }
            });
        }
        first_column += sum.quantity.width();
    }
}

fn scatter<T: Real>(block: &[T], rows: &[u32], column: &mut [T]) {
    rows.iter().zip(block).for_each(|(&row, &result)| column[row as usize] = result);
}

/// Gathers from the first column of `blocks`, each of which has `width` columns of `block_len`.
#[inline(never)]
fn gather_column<T: Real>(
    blocks: &[T],
    (block_len, width): (usize, usize),
    places: &[u32],
    column: &mut [T],
) {
    for (to, &place) in column.iter_mut().zip(places) {
        let block_start = place as usize & !(block_len - 1);
        *to = blocks[place as usize + block_start * (width - 1)];
    }
}
