//! The loop for a tall matrix with short rows, where a loop over each row would leave many lanes
//! unused.
//!
//! The output is treated as one flat array instead. One SIMD vector of points from `a` gives
//! `b.len()` vectors of output, each of which can span several rows. Which points each output lane
//! needs is the same for every vector of `a`, so that pattern is worked out once.

use std::marker::PhantomData;

use super::{PairKernel, Prepared, Side, store_part};
use crate::Real;
use crate::driver::parallel::{self, Queue};
use crate::driver::{Context, Pack, Workers};
use crate::math::{Vec3, World};
use crate::simd::{Element, LANE_GROUP, Register, Task, dispatch};

/// The longest row that counts as short.
pub(super) const LONGEST: usize = 64;
/// The number of points of `a` that are prepared at once.
const BAND: usize = 512;

pub(super) fn fill<T: Element, K: PairKernel>(
    context: &Context<T>,
    a: Side<'_, T>,
    b: Side<'_, T>,
    out: &mut [T],
    workers: Workers,
) {
    let rows = parallel::job_len(a.len(), workers, BAND);
    let jobs = Queue::new(out.chunks_mut(rows * b.len()).enumerate());
    parallel::spread(workers, &|_| {
        let mut pattern = Pattern {
            column_points: Prepared::new(),
            selectors: [T::default(); _],
            width: b.len(),
        };
        pattern.column_points.fill::<K>(context, b);
        dispatch(context.backend, &mut pattern);
        let mut row_points = Prepared::new();
        while let Some((job, out)) = jobs.take() {
            for (band, out) in out.chunks_mut(BAND * b.len()).enumerate() {
                row_points.fill::<K>(context, a.part(job * rows + band * BAND, BAND));
                dispatch(
                    context.backend,
                    Band {
                        context,
                        row_points: &row_points,
                        pattern: &pattern,
                        out,
                        kernel: PhantomData::<K>,
                    },
                );
            }
        }
    });
}

/// For each output that one vector of `a` gives: its point of `b`, and the shuffle selector that
/// fetches its point of `a` from that vector.
#[repr(C)]
struct Pattern<T> {
    column_points: Prepared<T, { LONGEST * LANE_GROUP }>,
    selectors: [T; LONGEST * LANE_GROUP],
    width: usize,
}

/// Builds the pattern. `column_points` must start with one copy of `b`, which this repeats for each
/// lane.
impl<T: Real> Task<T> for &mut Pattern<T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        for lane in 0..R::LEN {
            self.selectors[lane * self.width..][..self.width].fill(R::selector(lane));
            for column in &mut self.column_points.0 {
                column.copy_within(..self.width, lane * self.width);
            }
        }
    }
}

/// Computes the output for up to [`BAND`] rows.
struct Band<'a, T, K> {
    context: &'a Context<T>,
    row_points: &'a Prepared<T, BAND>,
    pattern: &'a Pattern<T>,
    out: &'a mut [T],
    kernel: PhantomData<K>,
}

impl<T: Real, K: PairKernel> Task<T> for Band<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let Pattern { column_points, selectors, width } = self.pattern;
        let sphere = self.context.sphere;
        let world = World::<R> { token, sphere: &sphere };
        for (index, rows) in self.out.chunks_mut(width * R::LEN).enumerate() {
            let Vec3::<R> { x, y, z } = self.row_points.load(token, index * R::LEN);
            for (index, out) in rows.chunks_mut(R::LEN).enumerate() {
                let lanes = R::load(token, &selectors[index * R::LEN..]);
                let a = Vec3::new(x.permute(lanes), y.permute(lanes), z.permute(lanes));
                let [results] =
                    K::pair(world, a, column_points.load(token, index * R::LEN)).columns(x);
                if out.len() == R::LEN { results.store(out) } else { store_part(results, 0, out) }
            }
        }
    }
}
