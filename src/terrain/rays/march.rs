//! Steps rays over a terrain until each has ended. `kernels/march.rs` has the step.
//!
//! Rays take very different numbers of steps, so they are kept in a pool. A round steps all of
//! them once; those that have ended then leave, and new ones take their places. Lanes stay full,
//! and the reads of many rays wait for memory together. A ray's steps depend on nothing but itself.

use std::ops::Range;

use super::step::{LENGTH, Probe, Progress, Ray, SKIPPED, Setting, advance, probe};
use crate::driver::strips::{STRIP, Strips};
use crate::simd::{Element, Lanes, Mask, Register, Task, dispatch, dispatch_narrow};
use crate::terrain::bounds::addressing::Layout;
use crate::terrain::bounds::mipmap::Levels;
use crate::{Backend, Real};

/// A terrain as rays on one planet see it.
#[derive(Clone, Copy)]
pub(super) struct March<'a, T> {
    pub setting: Setting<T>,
    pub levels: &'a Levels<T>,
    pub backend: Backend,
}

/// The rays under way are the first `len` of each column.
struct Pool<T> {
    rays: Strips<T, 9>,
    progress: Strips<T, 3>,
    /// Each ray's row in the batch.
    rows: [usize; STRIP],
    len: usize,
    /// What one round passes from stage to stage.
    probes: Strips<T, 9>,
    addresses: Strips<T, 3>,
    patches: Strips<T, 5>,
}

/// A bit for each of the pool's slots.
type Slots = [u64; STRIP / 64];

/// New rays come in when there are this many free slots, which pays for starting them together.
const FEWEST_STARTED: usize = 64;

impl<T: Element> March<'_, T> {
    /// Marches `len` rays. `start` puts the [`Ray`]s from a row on into some of the pool's slots,
    /// and `end` takes each row's distance.
    #[inline(always)]
    pub fn batch(
        &self,
        len: usize,
        mut start: impl FnMut(usize, &mut Strips<T, 9>, Range<usize>),
        mut end: impl FnMut(usize, T),
    ) {
        let mut pool = Pool::new();
        let mut next = 0;
        while next < len || pool.len > 0 {
            let free = STRIP - pool.len;
            let ended = if next < len && free >= FEWEST_STARTED {
                let rows = next..len.min(next + free);
                start(next, &mut pool.rays, pool.len..pool.len + rows.len());
                next = rows.end;
                pool.admit(self.setting.layout, rows)
            } else {
                self.round(&mut pool)
            };
            pool.remove(ended, &mut end);
        }
    }

    /// The distance for one [`Ray`].
    pub fn one(&self, ray: [T; 9]) -> T {
        dispatch_narrow(self.backend, One { march: self, ray: &ray })
    }

    /// Steps every ray, and says which have ended.
    #[inline(never)]
    fn round(&self, pool: &mut Pool<T>) -> Slots {
        dispatch(self.backend, Round { march: self, pool })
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
            probes: Strips::new(),
            addresses: Strips::new(),
            patches: Strips::new(),
        }
    }

    /// Takes in the rays that have been put after the last, and says which need no step.
    fn admit(&mut self, layout: Layout, rows: Range<usize>) -> Slots {
        let mut ended = Slots::default();
        for (slot, row) in (self.len..STRIP).zip(rows.clone()) {
            self.rows[slot] = row;
            let progress = Progress::start(layout, self.rays.0[SKIPPED][slot]);
            for (column, value) in self.progress.0.iter_mut().zip(progress.columns()) {
                column[slot] = value;
            }
            ended[slot / 64] |= u64::from(self.rays.0[LENGTH][slot] < T::default()) << (slot % 64);
        }
        self.len += rows.len();
        ended
    }

    /// Hands over each ray that has a bit in `ended`, and moves the last ray into its slot.
    #[inline(always)]
    fn remove(&mut self, ended: Slots, end: &mut impl FnMut(usize, T)) {
        // From the back, so that the last ray is never one that has yet to be handed over.
        for (word, mut bits) in ended.into_iter().enumerate().rev() {
            while bits != 0 {
                let bit = bits.ilog2() as usize;
                bits ^= 1 << bit;
                let slot = 64 * word + bit;
                debug_assert!(slot < self.len);
                let [.., distances] = &self.progress.0;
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

struct Round<'a, T> {
    march: &'a March<'a, T>,
    pool: &'a mut Pool<T>,
}

impl<T: Real> Task<T> for Round<'_, T> {
    type Output = Slots;

    /// The last vector may take in slots past the end. They hold stale rays, and nothing reads
    /// their results.
    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Self::Output {
        let March { setting, levels, .. } = *self.march;
        let pool = self.pool;
        let len = pool.len.min(STRIP);
        for vector in 0..len.div_ceil(R::LEN) {
            let at = vector * R::LEN;
            let ray = Ray::<R>::from_columns(pool.rays.load(token, at));
            let progress = Progress::from_columns(pool.progress.load(token, at));
            let (probe, address) = probe(&setting, ray, progress);
            pool.probes.store(probe.columns(), at);
            pool.addresses.store(address, at);
        }
        for slot in 0..len {
            let found = levels.patch(pool.addresses.0.each_ref().map(|column| column[slot]));
            for (column, value) in pool.patches.0.iter_mut().zip(found) {
                column[slot] = value;
            }
        }
        let mut ended = Slots::default();
        for vector in 0..len.div_ceil(R::LEN) {
            let at = vector * R::LEN;
            let ray = Ray::<R>::from_columns(pool.rays.load(token, at));
            let progress = advance(
                &setting,
                ray,
                Progress::from_columns(pool.progress.load(token, at)),
                Probe::from_columns(pool.probes.load(token, at)),
                pool.patches.load(token, at),
            );
            pool.progress.store(progress.columns(), at);
            ended[at / 64] |= ray.length.lt(progress.travelled).bits() << (at % 64);
        }
        if !len.is_multiple_of(64) {
            ended[len / 64] &= (1 << (len % 64)) - 1;
        }
        ended
    }
}

struct One<'a, T> {
    march: &'a March<'a, T>,
    ray: &'a [T; 9],
}

impl<T: Element> Task<T> for One<'_, T> {
    type Output = T;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> T {
        let March { setting, levels, .. } = self.march;
        let ray = Ray::<R>::from_columns(splat(token, *self.ray));
        let start = Progress::start(setting.layout, self.ray[SKIPPED]);
        let mut progress = Progress::<R>::from_columns(splat(token, start.columns()));
        while progress.travelled.le(ray.length).any() {
            let (probe, [line, stride, column]) = probe(setting, ray, progress);
            let patch = levels.patch([first(line), first(stride), first(column)]);
            progress = advance(setting, ray, progress, probe, splat(token, patch));
        }
        first(progress.distance)
    }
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
