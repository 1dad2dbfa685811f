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

/// The points whose keys are made together, which gives the processor independent work.
pub(super) const BATCH: usize = 64;

/// The two coordinates, from 0 to 1, of a batch of points.
pub(super) type Square = [[f32; BATCH]; 2];

/// Appends to each of `keys` how far along the curve its point is.
#[inline(always)]
fn hilbert([us, vs]: &Square, mut keys: [u32; BATCH]) -> [u32; BATCH] {
    // The sum has the cell's number in its lowest bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    const LAST: f32 = ((1 << LEVELS) - 1) as f32;
    let (mut xs, mut ys) = ([0; BATCH], [0; BATCH]);
    for at in 0..BATCH {
        xs[at] = (us[at] * LAST + ROUNDER).to_bits() << (32 - LEVELS);
        ys[at] = (vs[at] * LAST + ROUNDER).to_bits() << (32 - LEVELS);
    }
    for _ in 0..LEVELS {
        for at in 0..BATCH {
            let (x, y) = (xs[at], ys[at]);
            let (right, upper) = ((x as i32 >> 31) as u32, (y as i32 >> 31) as u32);
            keys[at] = keys[at] << 2 | (right & 3) ^ (upper & 1);
            // The two lower quarters hold the curve mirrored in one diagonal or the other.
            let mirror = (x ^ y ^ right) & !upper;
            (xs[at], ys[at]) = ((x ^ mirror) << 1, (y ^ mirror) << 1);
        }
    }
    keys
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
        let (mut square, mut faces) = ([[0.0; BATCH]; 2], [0; BATCH]);
        for (batch, items) in self.items.chunks_mut(BATCH).enumerate() {
            let rows = batch * BATCH..batch * BATCH + items.len();
            let [xs, ys, zs] = [
                &self.units[0][rows.clone()],
                &self.units[1][rows.clone()],
                &self.units[2][rows.clone()],
            ];
            for at in 0..items.len().min(BATCH) {
                let (x, y, z) = (xs[at].into() as f32, ys[at].into() as f32, zs[at].into() as f32);
                let (axis, major, u) = if y.abs() > x.abs() { (2, y, x) } else { (0, x, y) };
                let (axis, major, u, v) =
                    if z.abs() > major.abs() { (4, z, x, y) } else { (axis, major, u, z) };
                let scale = 0.5 / major.abs();
                (square[0][at], square[1][at]) = (u * scale + 0.5, v * scale + 0.5);
                faces[at] =
                    if x.is_nan() { NOWHERE >> SQUARE_BITS } else { axis | major.to_bits() >> 31 };
            }
            for ((slot, key), row) in items.iter_mut().zip(&hilbert(&square, faces)).zip(rows) {
                *slot.get_mut() = item(NOWHERE.min(*key), self.first_id + row as u32);
            }
        }
    }
}

/// The keys of a batch of points in a square.
pub(super) struct SquareKeys<'a>(pub &'a Square);

impl<T> Task<T> for SquareKeys<'_> {
    type Output = [u32; BATCH];

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) -> Self::Output {
        hilbert(self.0, [0; BATCH])
    }
}
