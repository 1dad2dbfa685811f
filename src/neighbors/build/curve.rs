//! Sort keys along a Hilbert curve. Every back end gives the same keys. The loops over a batch are
//! plain scalar code, which the compiler vectorises for the back end that they are entered on.

use std::f64::consts::PI;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Real;
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::metric::Metric;
use crate::simd::{Register, Task};

/// The key of a point that is not finite, which is above all others.
pub(in crate::neighbors) const NOWHERE: u32 = 1 << 31;

/// The points whose keys are made together, which gives the processor independent work.
pub(in crate::neighbors) const BATCH: usize = 64;

/// A point's key above its row. Atomic only so that threads can scatter into one array.
#[derive(Default)]
pub(in crate::neighbors) struct Item(AtomicU64);

impl Item {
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

/// The points that some items stand for.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Cloud<'a, T> {
    pub metric: &'a Metric<T>,
    pub positions: [&'a [T]; 3],
    pub items: &'a [Item],
    /// The row of the first item, if they are to stand for consecutive rows and not their own.
    pub first_row: Option<usize>,
}

#[repr(align(64))]
struct Batch<T>([[T; BATCH]; 3]);

impl<T: Real> Cloud<'_, T> {
    /// The stored points of `items`, which start at `start`, padded with NaN.
    #[inline(always)]
    fn fill<R: Register<Scalar = T>>(
        &self,
        token: R::Token,
        start: usize,
        items: &[Item],
        batch: &mut Batch<T>,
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

/// How far some stored points spread.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct Extent {
    /// Along x, y and z, and in squared distance from the centre.
    low: [f64; 4],
    high: [f64; 4],
}

impl Extent {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 4], high: [f64::NEG_INFINITY; 4] };

    pub fn union(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// Halved, so that it cannot overflow.
    fn longest_half_side(&self) -> f64 {
        (0..3).map(|axis| self.high[axis] / 2.0 - self.low[axis] / 2.0).fold(0.0, f64::max)
    }
}

pub(in crate::neighbors) struct Measure<'a, T>(pub Cloud<'a, T>);

impl<T: Real> Task<T> for Measure<'_, T> {
    type Output = Extent;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Extent {
        let center = Vec3::<R>::splat(token, self.0.metric.center());
        let mut batch = Batch([[T::default(); BATCH]; 3]);
        let mut bounds = Bounds::<R>::empty(token);
        let (mut inner, mut outer) = (bounds.low.x, bounds.high.x);
        for (number, items) in self.0.items.chunks(BATCH).enumerate() {
            self.0.fill::<R>(token, number * BATCH, items, &mut batch);
            let [x, y, z] = &batch.0;
            for at in (0..BATCH).step_by(R::LEN) {
                let points = Vec3::<R>::load(token, [x, y, z], at);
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::neighbors) enum Curve<T> {
    /// Over the six faces of a cube around the centre, for points on a shell. `scale` brings them
    /// to about 1 from it.
    Faces { center: [T; 3], scale: T },
    /// Through a cube with this corner. `scale` brings half its side to 1.
    Volume { low: [T; 3], scale: T },
}

impl<T: Real> Curve<T> {
    pub fn for_unit_vectors() -> Self {
        Self::Faces { center: [T::default(); 3], scale: T::from(1.0) }
    }

    /// The keys of some stored points, in columns. The lowest `rough_bits` of them may be wrong,
    /// which is quicker.
    #[inline(always)]
    pub fn keys<const N: usize>(&self, points: &[[T; N]; 3], rough_bits: u32) -> [u32; N] {
        match *self {
            Self::Faces { center, scale } => face_keys(points, center, scale, rough_bits),
            Self::Volume { low, scale } => volume_keys(points, low, scale, rough_bits),
        }
    }

    /// The better curve for `len` points, or `None` if no distance can tell them apart.
    pub fn for_crowd(extent: Extent, center: [T; 3], len: usize) -> Option<Self> {
        /// The thickness of a shell, in spacings along it, up to which its leaves stay compact.
        const THIN: f64 = 6.0;
        let (inner, outer) = (extent.low[3].sqrt(), extent.high[3].sqrt());
        let width = outer.min(extent.longest_half_side() / 2.0);
        let spacing = width * (4.0 * PI / len as f64).sqrt();
        if outer - inner < (THIN * spacing).min(outer / 4.0) && width > outer / 64.0 {
            return Some(Self::Faces { center, scale: T::from_f64(1.0 / outer) });
        }
        Self::through(extent)
    }

    /// The curve through the box of some points, or `None` if no distance can tell them apart.
    pub fn through(extent: Extent) -> Option<Self> {
        let half_side = extent.longest_half_side();
        let side = T::from_f64(2.0 * half_side);
        let low = std::array::from_fn(|axis| T::from_f64(extent.low[axis]));
        (side * side > T::default())
            .then(|| Self::Volume { low, scale: T::from_f64(1.0 / half_side) })
    }
}

/// Which bits are set in any of some keys, and which in all.
#[derive(Clone, Copy)]
pub(in crate::neighbors) struct KeyBits {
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

    /// How many of the lowest bits it takes to cover all that differ.
    pub fn varying(self) -> u32 {
        u32::BITS - (self.any & !self.all).leading_zeros()
    }
}

/// Gives a cloud's items their keys.
pub(in crate::neighbors) struct Keys<'a, T>(pub Cloud<'a, T>, pub Curve<T>);

impl<T: Real> Task<T> for Keys<'_, T> {
    type Output = KeyBits;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> KeyBits {
        let Self(cloud, curve) = self;
        let mut batch = Batch([[T::default(); BATCH]; 3]);
        let mut bits = KeyBits::EMPTY;
        for (number, items) in cloud.items.chunks(BATCH).enumerate() {
            cloud.fill::<R>(token, number * BATCH, items, &mut batch);
            // Into a second array: a change in place would become a masked store.
            let (on_curve, mut keys) = (curve.keys(&batch.0, 0), [0; BATCH]);
            for ((key, &on_curve), &x) in keys.iter_mut().zip(&on_curve).zip(&batch.0[0]) {
                *key = if x.into().is_nan() { NOWHERE } else { on_curve };
            }
            for &key in &keys[..items.len()] {
                bits = bits.union(KeyBits::of(key));
            }
            for (at, (item, &key)) in items.iter().zip(&keys).enumerate() {
                let row = cloud
                    .first_row
                    .map_or_else(|| item.row(), |first| (first + number * BATCH + at) as u32);
                item.set(u64::from(key) << 32 | u64::from(row));
            }
        }
        bits
    }
}

/// The cell, of `2^bits`, that a share from 0 to 1 falls in.
#[inline(always)]
fn cell(share: f32, bits: u32) -> u16 {
    // The sum has the cell's number in its lowest bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    let last = (1 << bits) - 1;
    (share * f32::from(last) + ROUNDER).to_bits() as u16 & last
}

/// Faces come in the order +x, +y, +z, -x, -y, -z, each turned so that its curve starts where the
/// one before ends.
#[inline(always)]
fn face_keys<T: Real, const N: usize>(
    points: &[[T; N]; 3],
    center: [T; 3],
    scale: T,
    rough_bits: u32,
) -> [u32; N] {
    const BITS: u32 = 14;
    let mut cells = [[0; N]; 2];
    let mut faces = [0; N];
    for at in 0..N {
        let part = |axis: usize| ((points[axis][at] - center[axis]) * scale).into() as f32;
        let (x, y, z) = (part(0), part(1), part(2));
        // Which face a lone point is on cannot be predicted, so there is no branch on it.
        let (y_leads, z_leads) = (y.abs() > x.abs(), (z.abs() > x.abs()) & (z.abs() > y.abs()));
        let by_face = |[on_x, on_y, on_z]: [f32; 3]| {
            select_unpredictable(z_leads, on_z, select_unpredictable(y_leads, on_y, on_x))
        };
        let (major, u, v) = (by_face([x, y, z]), by_face([y, z, -x]), by_face([z, -x, -y]));
        let axis = select_unpredictable(z_leads, 2, u32::from(y_leads));
        let half = 0.5 / major;
        cells[0][at] = cell(u * half + 0.5, BITS);
        cells[1][at] = cell(v * half + 0.5, BITS);
        faces[at] = if major < 0.0 { axis + 3 } else { axis };
    }
    let mut keys = hilbert(cells, BITS, rough_bits);
    for (key, face) in keys.iter_mut().zip(faces) {
        *key |= face << (2 * BITS);
    }
    keys
}

#[inline(always)]
fn volume_keys<T: Real, const N: usize>(
    points: &[[T; N]; 3],
    low: [T; 3],
    scale: T,
    rough_bits: u32,
) -> [u32; N] {
    const BITS: u32 = 10;
    let half = T::from(0.5);
    let mut cells = [[0; N]; 3];
    for axis in 0..3 {
        for (to, &part) in cells[axis].iter_mut().zip(&points[axis]) {
            let share = ((part * half - low[axis] * half) * scale).into() as f32;
            *to = cell(share.clamp(0.0, 1.0), BITS);
        }
    }
    hilbert(cells, BITS, rough_bits)
}

/// How far along the curve in `D` dimensions each cell is, by Skilling's method. The curve starts
/// at the origin, and ends at the far end of the first axis.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "`at` indexes every axis, the first among them")]
fn hilbert<const D: usize, const N: usize>(
    mut cells: [[u16; N]; D],
    bits: u32,
    rough_bits: u32,
) -> [u32; N] {
    // From the top level down, undo the mirrorings and swaps that each level gives those below.
    for level in (1 + rough_bits / D as u32..bits).rev() {
        let below = (1 << level) - 1;
        for at in 0..N {
            for axis in 0..D {
                let mirror = if cells[axis][at] & (1 << level) == 0 { 0 } else { below };
                let swap = (cells[0][at] ^ cells[axis][at]) & (below ^ mirror);
                cells[axis][at] ^= swap;
                cells[0][at] ^= swap | mirror;
            }
        }
    }
    // What is left, with its bits interleaved, is the Gray code of the answer.
    let mut keys = [0; N];
    for (at, key) in keys.iter_mut().enumerate() {
        for cells in &cells {
            *key = *key << 1 | spread_bits::<D>(cells[at]);
        }
        for shift in [1, 2, 4, 8, 16] {
            *key ^= *key >> shift;
        }
    }
    keys
}

/// Moves bit `i` to bit `D * i`.
#[inline(always)]
fn spread_bits<const D: usize>(value: u16) -> u32 {
    let masks = match D {
        2 => [0x00ff_00ff, 0x0f0f_0f0f, 0x3333_3333, 0x5555_5555],
        _ => [0x0300_00ff, 0x0300_f00f, 0x030c_30c3, 0x0924_9249],
    };
    let mut value = u32::from(value);
    for (step, mask) in masks.into_iter().enumerate() {
        value = (value | value << ((D - 1) * (8 >> step))) & mask;
    }
    value
}
