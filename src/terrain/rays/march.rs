//! The loops that step rays until each has ended. `step.rs` has the step itself.
//!
//! Rays take very different numbers of steps, so a batch is marched as a wavefront. A pool holds
//! the rays under way, and a *round* steps each of them once. Those that have ended then leave, and
//! new ones take their slots. That keeps the lanes full, and lets the cache misses of many rays
//! overlap. A ray's steps never depend on the other rays in the pool.

use std::ops::Range;

use super::ray::{Progress, RAY_COLUMNS, Ray};
use super::step::{LocalRay, MarchConstants, advance, locate_patch};
use crate::driver::strips::{STRIP, Strips};
use crate::simd::{Element, Lanes, Mask, Register, Task, dispatch, dispatch_narrow};
use crate::terrain::bounds::{MipAddressing, Mipmap, Patch, PatchAddress};
use crate::{Backend, Real};

/// Marches rays over one terrain on one planet.
#[derive(Clone, Copy)]
pub(super) struct Marcher<'a, T> {
    pub constants: MarchConstants<T>,
    pub mipmap: &'a Mipmap<T>,
    pub backend: Backend,
}

/// The rays under way, as a structure of arrays. They fill the first `len` slots of each column.
struct Pool<T> {
    rays: Strips<T, RAY_COLUMNS>,
    progress: Strips<T, 3>,
    /// Each ray's row in the batch.
    rows: [usize; STRIP],
    len: usize,
    /// These three pass results from one stage of a round to the next.
    local_rays: Strips<T, 9>,
    addresses: Strips<T, 3>,
    patches: Strips<T, 5>,
}

/// A bit for each of the pool's slots.
type SlotMask = [u64; STRIP / 64];

/// The pool is refilled only once this many slots are free, so that the fixed cost of running the
/// clipping kernel is spread over many rays.
const MIN_REFILL: usize = 64;

impl<T: Element> Marcher<'_, T> {
    /// Marches `len` rays.
    ///
    /// `start(row, rays, slots)` must fill those `slots` of `rays` with the batch's [`Ray`]s from
    /// `row` onward. `end(row, distance)` is called once for each ray, in no particular order.
    #[inline(always)]
    pub fn batch(
        &self,
        len: usize,
        mut start: impl FnMut(usize, &mut Strips<T, RAY_COLUMNS>, Range<usize>),
        mut end: impl FnMut(usize, T),
    ) {
        let mut pool = Pool::new();
        let mut next = 0;
        while next < len || pool.len > 0 {
            let free = STRIP - pool.len;
            let ended = if next < len && free >= MIN_REFILL {
                let rows = next..len.min(next + free);
                start(next, &mut pool.rays, pool.len..pool.len + rows.len());
                next = rows.end;
                pool.admit(self.constants.addressing, rows)
            } else {
                self.round(&mut pool)
            };
            pool.remove(ended, &mut end);
        }
    }

    /// The distance for one [`Ray`].
    pub fn one(&self, ray: Ray<T>) -> T {
        dispatch_narrow(self.backend, MarchOne { marcher: self, ray: &ray })
    }

    /// Steps every ray in the pool once, and returns the slots of those that have ended.
    #[inline(never)]
    fn round(&self, pool: &mut Pool<T>) -> SlotMask {
        dispatch(self.backend, Round { marcher: self, pool })
    }
}

impl<T: Real> Pool<T> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            rays: Strips::new(),
            progress: Strips::new(),
            rows: [0; STRIP],
            len: 0,
            local_rays: Strips::new(),
            addresses: Strips::new(),
            patches: Strips::new(),
        }
    }

    /// Adds to the pool the rays for `rows`, which have just been written to the slots from `len`
    /// onward. Returns the slots of those whose answer is known without a step.
    fn admit(&mut self, addressing: MipAddressing, rows: Range<usize>) -> SlotMask {
        let mut ended = SlotMask::default();
        let rays = Ray::from_columns(self.rays.0.each_ref());
        for (slot, row) in (self.len..STRIP).zip(rows.clone()) {
            self.rows[slot] = row;
            let progress = Progress::start(addressing, rays.skipped[slot]);
            self.progress.set(slot, progress.into_columns());
            ended[slot / 64] |= u64::from(rays.length[slot] < T::default()) << (slot % 64);
        }
        self.len += rows.len();
        ended
    }

    /// Reports each ray in `ended` to `end`, and removes it by moving the last ray into its slot.
    #[inline(always)]
    fn remove(&mut self, ended: SlotMask, end: &mut impl FnMut(usize, T)) {
        // Going from the back means that the ray which is moved is never one that has ended.
        for (word, mut bits) in ended.into_iter().enumerate().rev() {
            while bits != 0 {
                let bit = bits.ilog2() as usize;
                bits ^= 1 << bit;
                let slot = 64 * word + bit;
                debug_assert!(slot < self.len);
                let distances = Progress::from_columns(self.progress.0.each_ref()).distance;
                end(self.rows[slot], distances[slot]);
                self.len -= 1;
                let last = self.len;
                self.rows[slot] = self.rows[last];
                self.rays.0.iter_mut().for_each(|column| column[slot] = column[last]);
                self.progress.0.iter_mut().for_each(|column| column[slot] = column[last]);
            }
        }
    }
}

/// One step of every ray in the pool, in three stages: find each ray's patch with SIMD, read the
/// patches in a scalar loop, and advance the rays with SIMD.
struct Round<'a, T> {
    marcher: &'a Marcher<'a, T>,
    pool: &'a mut Pool<T>,
}

impl<T: Real> Task<T> for Round<'_, T> {
    type Output = SlotMask;

    /// The last vector may include slots past the pool's `len`. They hold stale rays, and nothing
    /// reads their results.
    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Self::Output {
        let Marcher { constants, mipmap, .. } = *self.marcher;
        let pool = self.pool;
        let len = pool.len.min(STRIP);
        for vector in 0..len.div_ceil(R::LEN) {
            let at = vector * R::LEN;
            let ray = Ray::<R>::from_columns(pool.rays.load(token, at));
            let progress = Progress::from_columns(pool.progress.load(token, at));
            let (local, address) = locate_patch(&constants, ray, progress);
            pool.local_rays.store(local.into_columns(), at);
            pool.addresses.store(address.into_columns(), at);
        }
        for slot in 0..len {
            let address = pool.addresses.0.each_ref().map(|column| column[slot]);
            let patch = mipmap.patch(PatchAddress::from_columns(address));
            pool.patches.set(slot, patch.into_columns());
        }
        let mut ended = SlotMask::default();
        for vector in 0..len.div_ceil(R::LEN) {
            let at = vector * R::LEN;
            let ray = Ray::<R>::from_columns(pool.rays.load(token, at));
            let progress = advance(
                &constants,
                ray,
                Progress::from_columns(pool.progress.load(token, at)),
                LocalRay::from_columns(pool.local_rays.load(token, at)),
                Patch::from_columns(pool.patches.load(token, at)),
            );
            pool.progress.store(progress.into_columns(), at);
            ended[at / 64] |= ray.length.lt(progress.travelled).bits() << (at % 64);
        }
        if !len.is_multiple_of(64) {
            ended[len / 64] &= (1 << (len % 64)) - 1;
        }
        ended
    }
}

/// Marches a single ray, which needs no pool.
struct MarchOne<'a, T> {
    marcher: &'a Marcher<'a, T>,
    ray: &'a Ray<T>,
}

impl<T: Element> Task<T> for MarchOne<'_, T> {
    type Output = T;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> T {
        march_one::<R>(token, self.marcher, self.ray).distance
    }
}

/// The outcome of marching one ray.
pub(super) struct Marched<T> {
    pub distance: T,
    /// Where nothing reads this, inlining removes the counting.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the tests in `work.rs` read it"))]
    pub steps: usize,
}

/// Marches one ray to its end, with a copy of it in every lane of a narrow register.
#[inline(always)]
pub(super) fn march_one<L: Lanes>(
    token: L::Token,
    marcher: &Marcher<'_, L::Scalar>,
    ray: &Ray<L::Scalar>,
) -> Marched<L::Scalar> {
    let Marcher { constants, mipmap, .. } = marcher;
    let start = Progress::start(constants.addressing, ray.skipped);
    let ray = Ray::<L>::from_columns(splat(token, ray.into_columns()));
    let mut progress = Progress::<L>::from_columns(splat(token, start.into_columns()));
    let mut steps = 0;
    while progress.travelled.le(ray.length).any() {
        let (local, address) = locate_patch(constants, ray, progress);
        let patch = mipmap.patch(PatchAddress {
            array_row: first(address.array_row),
            stride: first(address.stride),
            column: first(address.column),
        });
        let patch = Patch::from_columns(splat(token, patch.into_columns()));
        progress = advance(constants, ray, progress, local, patch);
        steps += 1;
    }
    Marched { distance: first(progress.distance), steps }
}

#[inline(always)]
fn splat<L: Lanes, const N: usize>(token: L::Token, values: [L::Scalar; N]) -> [L; N] {
    let mut lanes = [L::splat(token, L::Scalar::default()); N];
    for (lanes, &value) in lanes.iter_mut().zip(&values) {
        *lanes = L::splat(token, value);
    }
    lanes
}

/// The first lane of a narrow register.
#[inline(always)]
fn first<L: Lanes>(lanes: L) -> L::Scalar {
    let mut values = [L::Scalar::default(); 4];
    lanes.store(&mut values);
    values[0]
}
