//! A matrix of many short rows, each of which would waste much of a vector.
//!
//! The output is computed as one unbroken run. One vector of `a` makes `b.len()` vectors of it, each
//! of which crosses several rows, and the pattern of lanes is the same every time.

use std::marker::PhantomData;

use super::{PairKernel, Prepared, Side, store_part};
use crate::Real;
use crate::driver::parallel::{self, Queue};
use crate::driver::{Context, Pack, Workers};
use crate::math::{Vec3, World};
use crate::simd::{Element, GROUP, Register, Task, dispatch};

/// The longest row that counts as short.
pub(super) const LONGEST: usize = 64;
/// The rows that are prepared at once.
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
    parallel::spread(workers, &|| {
        let mut pattern =
            Pattern { across: Prepared::new(), selectors: [T::default(); _], width: b.len() };
        pattern.across.fill::<K>(context, b);
        dispatch(context.backend, &mut pattern);
        let mut down = Prepared::new();
        while let Some((job, out)) = jobs.take() {
            for (band, out) in out.chunks_mut(BAND * b.len()).enumerate() {
                down.fill::<K>(context, a.part(job * rows + band * BAND, BAND));
                dispatch(
                    context.backend,
                    Band { context, down: &down, pattern: &pattern, out, kernel: PhantomData::<K> },
                );
            }
        }
    });
}

/// For each output that one vector of `a` makes: its `b`, and which lane its `a` is in.
#[repr(C)]
struct Pattern<T> {
    across: Prepared<T, { LONGEST * GROUP }>,
    selectors: [T; LONGEST * GROUP],
    width: usize,
}

/// Lays the pattern out, from one row in `across`.
impl<T: Real> Task<T> for &mut Pattern<T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        for lane in 0..R::LEN {
            self.selectors[lane * self.width..][..self.width].fill(R::selector(lane));
            for column in &mut self.across.0 {
                column.copy_within(..self.width, lane * self.width);
            }
        }
    }
}

struct Band<'a, T, K> {
    context: &'a Context<T>,
    down: &'a Prepared<T, BAND>,
    pattern: &'a Pattern<T>,
    out: &'a mut [T],
    kernel: PhantomData<K>,
}

impl<T: Real, K: PairKernel> Task<T> for Band<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let Pattern { across, selectors, width } = self.pattern;
        let sphere = self.context.sphere;
        let world = World::<R> { token, sphere: &sphere };
        for (index, rows) in self.out.chunks_mut(width * R::LEN).enumerate() {
            let Vec3::<R> { x, y, z } = self.down.load(token, index * R::LEN);
            for (index, out) in rows.chunks_mut(R::LEN).enumerate() {
                let lanes = R::load(token, &selectors[index * R::LEN..]);
                let a = Vec3::new(x.permute(lanes), y.permute(lanes), z.permute(lanes));
                let [results] = K::pair(world, a, across.load(token, index * R::LEN)).columns(x);
                if out.len() == R::LEN { results.store(out) } else { store_part(results, 0, out) }
            }
        }
    }
}
