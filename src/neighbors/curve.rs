//! Sort keys along a Hilbert curve. These are plain scalar loops, which the compiler vectorises
//! for the back end that they are entered on; every back end gives the same keys.

use std::sync::atomic::AtomicU64;

use crate::Real;
use crate::simd::{Register, Task};

/// The bits of each coordinate in a key.
const LEVELS: u32 = 14;
/// The bits of a key that say where in a square a point is.
pub(super) const SQUARE_BITS: u32 = 2 * LEVELS;
/// With a cube's face above them.
pub(super) const CUBE_BITS: u32 = SQUARE_BITS + 3;
/// The key of a point that is not finite, on a face that a cube does not have.
pub(super) const NOWHERE: u32 = 7 << SQUARE_BITS;

/// A point's key above its id.
#[inline(always)]
pub(super) fn item(key: u32, id: u32) -> u64 {
    u64::from(key) << 32 | u64::from(id)
}

#[inline(always)]
pub(super) fn key_of(item: u64) -> u32 {
    (item >> 32) as u32
}

/// How far along the curve `(u, v)` is, for coordinates from 0 to 1.
#[inline(always)]
fn hilbert(u: f32, v: f32) -> u32 {
    // The sum has the cell's number in its lowest bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    const LAST: f32 = ((1 << LEVELS) - 1) as f32;
    let (mut x, mut y) = ((u * LAST + ROUNDER).to_bits(), (v * LAST + ROUNDER).to_bits());
    let mut along = 0;
    for level in (0..LEVELS).rev() {
        let right = ((x << (31 - level)) as i32 >> 31) as u32;
        let upper = ((y << (31 - level)) as i32 >> 31) as u32;
        along = along << 2 | (right & 3) ^ (upper & 1);
        // The two lower quarters hold the curve mirrored in one diagonal or the other.
        let mirror = (x ^ y ^ right) & !upper;
        (x, y) = (x ^ mirror, y ^ mirror);
    }
    along
}

/// Makes items of unit vectors, by where they fall on a cube around the sphere.
pub(super) struct CubeKeys<'a, T> {
    pub units: [&'a [T]; 3],
    pub first_id: u32,
    pub items: &'a mut [AtomicU64],
}

impl<T: Real> Task<T> for CubeKeys<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        let len = self.items.len();
        let [xs, ys, zs] = [&self.units[0][..len], &self.units[1][..len], &self.units[2][..len]];
        for (at, slot) in self.items.iter_mut().enumerate() {
            let (x, y, z) = (xs[at].into() as f32, ys[at].into() as f32, zs[at].into() as f32);
            let (axis, major, u) = if y.abs() > x.abs() { (2, y, x) } else { (0, x, y) };
            let (axis, major, u, v) =
                if z.abs() > major.abs() { (4, z, x, y) } else { (axis, major, u, z) };
            let (face, scale) = (axis | major.to_bits() >> 31, 0.5 / major.abs());
            let key = face << SQUARE_BITS | hilbert(u * scale + 0.5, v * scale + 0.5);
            *slot.get_mut() =
                item(if x.is_nan() { NOWHERE } else { key }, self.first_id + at as u32);
        }
    }
}

pub(super) const BATCH: usize = 32;

/// The keys of a batch of points in the unit square.
pub(super) struct SquareKeys<'a>(pub &'a [[f32; BATCH]; 2]);

impl<T> Task<T> for SquareKeys<'_> {
    type Output = [u32; BATCH];

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) -> Self::Output {
        let mut keys = [0; BATCH];
        for (at, key) in keys.iter_mut().enumerate() {
            *key = hilbert(self.0[0][at], self.0[1][at]);
        }
        keys
    }
}
