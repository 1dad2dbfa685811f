//! Runs a kernel over every pair from two sets, a tile at a time.
//!
//! Each point is first prepared for the kernel, which for distances means normalised. That is done
//! once for each tile, into scratch space on the stack, so the inner loop does only the work that
//! depends on both points.

mod short;
mod side;

use std::array::from_fn;
use std::marker::PhantomData;

use side::Prepared;
pub(crate) use side::Side;

use super::parallel::{self, Queue};
use super::{Context, Kernel, Pack, Workers};
use crate::Real;
use crate::math::{Vec3, World};
use crate::simd::{Element, Lanes, Pair, Register, Task, dispatch};

/// A function of two points. Its [`Kernel`] implementation is the step that prepares each point for
/// `pair`.
pub(crate) trait PairKernel: Kernel<3, 3> {
    /// As [`Kernel::COST`], for a vector of pairs.
    const PAIR_COST: usize;

    fn pair<L: Lanes>(world: World<'_, L>, a: Vec3<L>, b: Vec3<L>) -> impl Pack<L>;
}

/// The number of rows in a tile. The cost of preparing the tile's column points is amortised over
/// them.
const ROWS: usize = 64;

/// Fills `out` with the result for every pair of a point of `a` and a point of `b`, in row-major
/// order.
pub(crate) fn full<T: Element, K: PairKernel>(
    context: &Context<T>,
    a: Side<'_, T>,
    b: Side<'_, T>,
    out: &mut [T],
) {
    if out.is_empty() {
        return;
    }
    let workers = context.workers(out.len(), K::PAIR_COST);
    if b.len() <= short::LONGEST && a.len() >= 4 * b.len() {
        short::fill::<T, K>(context, a, b, out, workers);
    } else {
        tiled::<T, K>(context, a, b, &mut out.chunks_mut(b.len()), workers);
    }
}

/// Fills `out` with the result for each point and every later point: the strict upper triangle, row
/// by row.
pub(crate) fn triangle<T: Element, K: PairKernel>(
    context: &Context<T>,
    points: Side<'_, T>,
    mut out: &mut [T],
) {
    let workers = context.workers(out.len(), K::PAIR_COST);
    let mut rows = (1..points.len()).rev().map(|len| out.split_off_mut(..len).expect("a row"));
    tiled::<T, K>(context, points, points, &mut rows, workers);
}

/// A range of columns in up to [`ROWS`] consecutive rows of the output. Every slice ends at column
/// `end`. In a triangle, later rows may start at later columns than the first row does.
struct OutputBlock<'a, T> {
    first_row: usize,
    end: usize,
    rows: [&'a mut [T]; ROWS],
}

impl<T> OutputBlock<'_, T> {
    /// Splits off the leading columns, up to the next multiple of `width`. Returns `None` if no
    /// columns are left.
    fn split_front(&mut self, width: usize) -> Option<Self> {
        let start = self.end - Some(self.rows[0].len()).filter(|&len| len > 0)?;
        let end = self.end.min((start + 1).next_multiple_of(width));
        let front = |row: usize| {
            let len = self.rows[row].len().saturating_sub(self.end - end);
            self.rows[row].split_off_mut(..len).expect("in range")
        };
        Some(Self { first_row: self.first_row, end, rows: from_fn(front) })
    }
}

/// Fills `rows`, with a tile width that suits the matrix. Every row ends at the last point of `b`,
/// so a shorter row starts at a later point.
fn tiled<T: Element, K: PairKernel>(
    context: &Context<T>,
    a: Side<'_, T>,
    b: Side<'_, T>,
    rows: &mut (dyn Iterator<Item = &mut [T]> + Send),
    workers: Workers,
) {
    // For a small matrix, zeroing the scratch space of a wide tile would take most of the time. A
    // large matrix is written faster in long contiguous runs, which the hardware prefetcher can
    // follow.
    match b.len() {
        ..=128 => tiles_of::<T, K, 128>(context, a, b, rows, workers),
        129..=1024 => tiles_of::<T, K, 1024>(context, a, b, rows, workers),
        _ if a.len() < ROWS / 4 => tiles_of::<T, K, 1024>(context, a, b, rows, workers),
        _ => tiles_of::<T, K, 4096>(context, a, b, rows, workers),
    }
}

fn tiles_of<T: Element, K: PairKernel, const COLUMNS: usize>(
    context: &Context<T>,
    a: Side<'_, T>,
    b: Side<'_, T>,
    rows: &mut (dyn Iterator<Item = &mut [T]> + Send),
    workers: Workers,
) {
    // With few rows, one tile is too little work to be worth a job in the queue, so each job has
    // several.
    let job_width = COLUMNS * if a.len() < ROWS { ROWS } else { 1 };
    let mut bands = (0..a.len()).step_by(ROWS).map(|first_row| OutputBlock {
        first_row,
        end: b.len(),
        rows: from_fn(|_| rows.next().unwrap_or_default()),
    });
    let mut band = bands.next();
    let jobs = Queue::new(std::iter::from_fn(|| {
        band.as_mut()?.split_front(job_width).or_else(|| {
            band = bands.next();
            band.as_mut()?.split_front(job_width)
        })
    }));
    parallel::spread(workers, &|_| {
        let (mut row_points, mut column_points) = (Prepared::new(), Prepared::<T, COLUMNS>::new());
        // The first row and the first column of the points that are already prepared.
        let mut prepared = (None, None);
        while let Some(mut job) = jobs.take() {
            while let Some(mut tile) = job.split_front(COLUMNS) {
                let first_column = (tile.end - 1) / COLUMNS * COLUMNS;
                let (a, b) = (a.part(tile.first_row, ROWS), b.part(first_column, COLUMNS));
                if prepared.0.replace(tile.first_row) != Some(tile.first_row) {
                    row_points.fill::<K>(context, a);
                }
                if prepared.1.replace(first_column) != Some(first_column) {
                    column_points.fill::<K>(context, b);
                }
                let column_points = column_points.columns();
                let rows = &mut tile.rows[..a.len()];
                let width = b.len();
                dispatch(
                    context.backend,
                    TileTask {
                        context,
                        row_points: &row_points,
                        column_points,
                        width,
                        rows,
                        kernel: PhantomData::<K>,
                    },
                );
            }
        }
    });
}

/// Computes one tile from its prepared points.
struct TileTask<'a, 'b, T, K> {
    context: &'a Context<T>,
    row_points: &'a Prepared<T, ROWS>,
    /// These are at least one SIMD vector long, even if `width` is less.
    column_points: [&'a [T]; 3],
    width: usize,
    rows: &'a mut [&'b mut [T]],
    kernel: PhantomData<K>,
}

impl<T: Real, K: PairKernel> Task<T> for TileTask<'_, '_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let sphere = &{ self.context.sphere };
        let world = World::<R> { token, sphere };
        let column_points = self.column_points;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let (len, first) = (row.len(), self.width - row.len());
            let mut at = len - len % Pair::<R>::LEN;
            if at > 0 {
                let [x, y, z] = column_points;
                let a = self.row_points.splat::<Pair<R>>(token, index);
                let b = [&x[first..], &y[first..], &z[first..]];
                whole_vectors::<_, K>(World { token, sphere }, a, b, &mut row[..at]);
            }
            let a = self.row_points.splat(token, index);
            while at < len {
                // The last vector is moved back to end with the row, so it computes some pairs
                // again. If the row is shorter than a vector, the extra lanes are discarded.
                let from = (first + at).min(self.width.saturating_sub(R::LEN));
                let results =
                    K::pair(world, a, Vec3::load(token, column_points, from)).columns::<1>(a.x)[0];
                if len >= R::LEN {
                    results.store(&mut row[from - first..]);
                } else {
                    store_part(results, first - from, row);
                }
                at += R::LEN;
            }
        }
    }
}

/// Fills `out` with the results for `a` and the first points of `b`. Its length must be a whole
/// number of vectors, and at least one. The loop is software pipelined: each result is finished and
/// stored after the next has been started.
#[inline(always)]
fn whole_vectors<L: Lanes, K: PairKernel>(
    world: World<'_, L>,
    a: Vec3<L>,
    b: [&[L::Scalar]; 3],
    out: &mut [L::Scalar],
) {
    let mut pending = K::pair(world, a, Vec3::load(world.token, b, 0));
    let [x, y, z] = b;
    let rest = L::LEN..out.len();
    let (out, last) = out.split_at_mut(rest.len());
    let steps = (x[rest.clone()].chunks_exact(L::LEN))
        .zip(y[rest.clone()].chunks_exact(L::LEN))
        .zip(z[rest].chunks_exact(L::LEN))
        .zip(out.chunks_exact_mut(L::LEN));
    for (((x, y), z), out) in steps {
        let next = K::pair(world, a, Vec3::load(world.token, [x, y, z], 0));
        pending.columns::<1>(a.x)[0].store(out);
        pending = next;
    }
    pending.columns::<1>(a.x)[0].store(last);
}

/// A partial store: writes `out.len()` lanes, starting at lane `first`.
#[inline(always)]
fn store_part<R: Register>(values: R, first: usize, out: &mut [R::Scalar]) {
    out.copy_from_slice(&values.to_array()[first..][..out.len()]);
}
