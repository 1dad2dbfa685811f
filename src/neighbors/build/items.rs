//! What the sort moves, and the passes over the points that measure them and give them keys.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::curve::{Curve, Extent};
use crate::Real;
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::metric::Metric;
use crate::simd::{Register, Task};

/// The key of a point that is not finite, which is above all others.
pub(crate) const NOT_FINITE: u32 = 1 << 31;

/// How many points get their keys together. Each key is a long chain of dependent steps, so the
/// processor needs many to work on at once.
pub(crate) const BATCH: usize = 64;

/// A point's key in the high half, and its row in the low half. It is atomic only so that threads
/// can scatter items into one array in safe code.
#[derive(Default)]
pub(crate) struct SortItem(AtomicU64);

impl SortItem {
    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    pub fn set(&self, item: u64) {
        self.0.store(item, Relaxed);
    }

    #[inline(always)]
    pub fn key(&self) -> u32 {
        (self.get() >> 32) as u32
    }

    #[inline(always)]
    pub fn row(&self) -> u32 {
        self.get() as u32
    }
}

/// Some items, and the points that they stand for.
#[derive(Clone, Copy)]
pub(crate) struct ItemPoints<'a, T> {
    pub metric: &'a Metric<T>,
    pub positions: [&'a [T]; 3],
    pub items: &'a [SortItem],
    /// On the first pass the items hold no rows yet, and stand for consecutive rows from this one.
    pub first_row: Option<usize>,
}

#[repr(align(64))]
struct PointBatch<T>([[T; BATCH]; 3]);

impl<T: Real> ItemPoints<'_, T> {
    /// Fills `batch` with the stored points of `items`, and pads it with NaN. `start` is where
    /// `items` begin among all of this one's.
    #[inline(always)]
    fn fill<R: Register<Scalar = T>>(
        &self,
        token: R::Token,
        start: usize,
        items: &[SortItem],
        batch: &mut PointBatch<T>,
    ) {
        for (to, column) in batch.0.iter_mut().zip(self.positions) {
            match self.first_row {
                Some(first) if items.len() == BATCH => {
                    to.copy_from_slice(&column[first + start..][..BATCH])
                }
                Some(first) => {
                    to[..items.len()].copy_from_slice(&column[first + start..][..items.len()])
                }
                None => to
                    .iter_mut()
                    .zip(items)
                    .for_each(|(to, item)| *to = column[item.row() as usize]),
            }
            if items.len() < BATCH {
                to[items.len()..].fill(T::from(f32::NAN));
            }
        }
        let [x, y, z] = &mut batch.0;
        for at in (0..BATCH).step_by(R::LEN) {
            self.metric.store(Vec3::<R>::load(token, [x, y, z], at)).store([x, y, z], at);
        }
    }
}

/// Finds the extent of some items' points.
pub(crate) struct FindExtent<'a, T> {
    pub points: ItemPoints<'a, T>,
    /// The low and high corners of a box, outside which points are left out.
    pub fence: Option<[[T; 3]; 2]>,
}

impl<T: Real> Task<T> for FindExtent<'_, T> {
    type Output = Extent;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Extent {
        let center = Vec3::<R>::splat(token, self.points.metric.center());
        let mut batch = PointBatch([[T::default(); BATCH]; 3]);
        let mut bounds = Bounds::<R>::empty(token);
        let (mut inner, mut outer) = (bounds.low.x, bounds.high.x);
        for (number, items) in self.points.items.chunks(BATCH).enumerate() {
            self.points.fill::<R>(token, number * BATCH, items, &mut batch);
            let [x, y, z] = &batch.0;
            for at in (0..BATCH).step_by(R::LEN) {
                let mut points = Vec3::<R>::load(token, [x, y, z], at);
                if let Some([low, high]) = self.fence {
                    let fence =
                        Bounds { low: Vec3::splat(token, low), high: Vec3::splat(token, high) };
                    let left_out = Vec3::all(inner.constant(f64::NAN));
                    points = Vec3::select(fence.nearest_to(points).eq(points), points, left_out);
                }
                let square = (points - center).unfused_square();
                bounds = bounds.union(Bounds::of(points));
                (inner, outer) = (inner.at_most(square), outer.at_least(square));
            }
        }
        let [a, b, c, x, y, z] = bounds.corners();
        Extent {
            low: [a, b, c, inner.least()].map(T::into),
            high: [x, y, z, outer.greatest()].map(T::into),
        }
    }
}

/// Which bits are set in any of some keys, and which in all.
#[derive(Clone, Copy)]
pub(crate) struct KeyBits {
    any: u32,
    all: u32,
}

impl KeyBits {
    pub const EMPTY: Self = Self { any: 0, all: u32::MAX };

    #[inline(always)]
    pub fn of(key: u32) -> Self {
        Self { any: key, all: key }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { any: self.any | other.any, all: self.all & other.all }
    }

    /// The number of bits from the lowest up to the highest in which any two keys differ.
    pub fn varying(self) -> u32 {
        u32::BITS - (self.any & !self.all).leading_zeros()
    }
}

/// Gives some items their keys on a curve.
pub(crate) struct AssignKeys<'a, T>(pub ItemPoints<'a, T>, pub Curve<T>);

impl<T: Real> Task<T> for AssignKeys<'_, T> {
    type Output = KeyBits;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> KeyBits {
        let Self(points, curve) = self;
        let mut batch = PointBatch([[T::default(); BATCH]; 3]);
        let mut bits = KeyBits::EMPTY;
        for (number, items) in points.items.chunks(BATCH).enumerate() {
            points.fill::<R>(token, number * BATCH, items, &mut batch);
            // The keys go to a second array. Changing them in place would compile to a masked store.
            let (on_curve, mut keys) = (curve.keys(&batch.0, 0), [0; BATCH]);
            for ((key, &on_curve), &x) in keys.iter_mut().zip(&on_curve).zip(&batch.0[0]) {
                *key = if x.into().is_nan() { NOT_FINITE } else { on_curve };
            }
            for &key in &keys[..items.len()] {
                bits = bits.union(KeyBits::of(key));
            }
            for (at, (item, &key)) in items.iter().zip(&keys).enumerate() {
                let row = points
                    .first_row
                    .map_or_else(|| item.row(), |first| (first + number * BATCH + at) as u32);
                item.set(u64::from(key) << 32 | u64::from(row));
            }
        }
        bits
    }
}
