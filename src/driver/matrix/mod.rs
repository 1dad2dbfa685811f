//! Runs a kernel over every pair from two sets, a tile at a time.
//!
//! Points are prepared once per tile, on the stack, so the cost per pair is the pair's alone.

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

/// A function of two points. As a [`Kernel`] it prepares each point for that.
pub(crate) trait PairKernel: Kernel<3, 3> {
    /// As [`Kernel::COST`], for a vector of pairs.
    const PAIR_COST: usize;

    fn pair<L: Lanes>(world: World<'_, L>, a: Vec3<L>, b: Vec3<L>) -> impl Pack<L>;
}

/// The rows of a tile, over which the cost of preparing its columns is spread.
const ROWS: usize = 64;

/// Fills `out` with every `a` against every `b`, row-major.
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

/// Fills `out` with each point against those after it.
pub(crate) fn triangle<T: Element, K: PairKernel>(
    context: &Context<T>,
    points: Side<'_, T>,
    mut out: &mut [T],
) {
    let workers = context.workers(out.len(), K::PAIR_COST);
    let mut rows = (1..points.len()).rev().map(|len| out.split_off_mut(..len).expect("a row"));
    tiled::<T, K>(context, points, points, &mut rows, workers);
}

/// Part of some consecutive rows. Each slice ends at column `end`, and may start later than the
/// first does.
struct RowParts<'a, T> {
    first_row: usize,
    end: usize,
    rows: [&'a mut [T]; ROWS],
}

impl<T> RowParts<'_, T> {
    /// Cuts off the columns up to the next multiple of `width`, or gives `None` if none are left.
    fn take(&mut self, width: usize) -> Option<Self> {
        let start = self.end - Some(self.rows[0].len()).filter(|&len| len > 0)?;
        let end = self.end.min((start + 1).next_multiple_of(width));
        let front = |row: usize| {
            let len = self.rows[row].len().saturating_sub(self.end - end);
            self.rows[row].split_off_mut(..len).expect("in range")
        };
        Some(Self { first_row: self.first_row, end, rows: from_fn(front) })
    }
}

/// Fills `rows`, each of which ends at the last of `b`.
fn tiled<T: Element, K: PairKernel>(
    context: &Context<T>,
    a: Side<'_, T>,
    b: Side<'_, T>,
    rows: &mut (dyn Iterator<Item = &mut [T]> + Send),
    workers: Workers,
) {
    // Clearing wide scratch would swamp a small matrix, while a large one is written faster in long
    // runs, which the processor can see coming.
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
    // With few rows a tile is too little work to queue for, so a job has several.
    let job_width = COLUMNS * if a.len() < ROWS { ROWS } else { 1 };
    let mut bands = (0..a.len()).step_by(ROWS).map(|first_row| RowParts {
        first_row,
        end: b.len(),
        rows: from_fn(|_| rows.next().unwrap_or_default()),
    });
    let mut band = bands.next();
    let jobs = Queue::new(std::iter::from_fn(|| {
        band.as_mut()?.take(job_width).or_else(|| {
            band = bands.next();
            band.as_mut()?.take(job_width)
        })
    }));
    parallel::spread(workers, &|| {
        let (mut down, mut across) = (Prepared::new(), Prepared::<T, COLUMNS>::new());
        let mut prepared = (None, None);
        while let Some(mut job) = jobs.take() {
            while let Some(mut tile) = job.take(COLUMNS) {
                let first_column = (tile.end - 1) / COLUMNS * COLUMNS;
                let (a, b) = (a.part(tile.first_row, ROWS), b.part(first_column, COLUMNS));
                if prepared.0.replace(tile.first_row) != Some(tile.first_row) {
                    down.fill::<K>(context, a);
                }
                if prepared.1.replace(first_column) != Some(first_column) {
                    across.fill::<K>(context, b);
                }
                let across = across.columns();
                let rows = &mut tile.rows[..a.len()];
                let width = b.len();
                dispatch(
                    context.backend,
                    TileTask {
                        context,
                        down: &down,
                        across,
                        width,
                        rows,
                        kernel: PhantomData::<K>,
                    },
                );
            }
        }
    });
}

struct TileTask<'a, 'b, T, K> {
    context: &'a Context<T>,
    down: &'a Prepared<T, ROWS>,
    /// At least a vector long, whatever the width.
    across: [&'a [T]; 3],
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
        let across = self.across;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let (len, first) = (row.len(), self.width - row.len());
            let mut at = len - len % Pair::<R>::LEN;
            if at > 0 {
                let [x, y, z] = across;
                let a = self.down.splat::<Pair<R>>(token, index);
                let b = [&x[first..], &y[first..], &z[first..]];
                whole_steps::<_, K>(World { token, sphere }, a, b, &mut row[..at]);
            }
            let a = self.down.splat(token, index);
            while at < len {
                // The last vector ends with the row, and redoes some pairs or reads spare ones.
                let from = (first + at).min(self.width.saturating_sub(R::LEN));
                let results =
                    K::pair(world, a, Vec3::load(token, across, from)).columns::<1>(a.x)[0];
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

/// Fills `out`, which is one or more vectors long, with `a` against the first points of `b`.
#[inline(always)]
fn whole_steps<L: Lanes, K: PairKernel>(
    world: World<'_, L>,
    a: Vec3<L>,
    b: [&[L::Scalar]; 3],
    out: &mut [L::Scalar],
) {
    let mut waiting = K::pair(world, a, Vec3::load(world.token, b, 0));
    let [x, y, z] = b;
    let rest = L::LEN..out.len();
    let (out, last) = out.split_at_mut(rest.len());
    let steps = (x[rest.clone()].chunks_exact(L::LEN))
        .zip(y[rest.clone()].chunks_exact(L::LEN))
        .zip(z[rest].chunks_exact(L::LEN))
        .zip(out.chunks_exact_mut(L::LEN));
    for (((x, y), z), out) in steps {
        let next = K::pair(world, a, Vec3::load(world.token, [x, y, z], 0));
        waiting.columns::<1>(a.x)[0].store(out);
        waiting = next;
    }
    waiting.columns::<1>(a.x)[0].store(last);
}

/// Fills `out` from the lanes that start at `first`.
#[inline(always)]
fn store_part<R: Register>(values: R, first: usize, out: &mut [R::Scalar]) {
    out.copy_from_slice(&values.to_array()[first..][..out.len()]);
}
