//! Sort keys along a Hilbert curve, which keeps points that are near in space near in order.
//!
//! Every back end gives the same keys. The loops here are plain scalar code, which the compiler
//! vectorises for whichever back end they are inlined into.

use std::f64::consts::PI;
use std::hint::select_unpredictable;

use crate::Real;
use crate::neighbors::metric::Metric;

/// How far some stored points spread.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The least and the greatest x, y, z and squared distance from the centre.
    pub low: [f64; 4],
    pub high: [f64; 4],
}

impl Extent {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 4], high: [f64::NEG_INFINITY; 4] };

    pub fn union(self, other: Self) -> Self {
        Self {
            low: std::array::from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: std::array::from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// A box well around the main crowd of `positions`, if a few outliers make this extent of them all
    /// far larger. A curve through the whole would then have too few cells left for the crowd. The box
    /// is judged from a sample, and given by its low and high corners.
    pub fn fence<T: Real>(&self, metric: &Metric<T>, positions: [&[T]; 3]) -> Option<[[T; 3]; 2]> {
        const SAMPLE: usize = 64;
        /// How many of the sample are left out at each end of each axis.
        const TRIMMED: usize = 2;
        let stride = positions[0].len() / SAMPLE;
        if stride < SAMPLE {
            return None;
        }
        // Points that are not finite are left out, since processors differ in the sign of NaN.
        let (mut sample, mut len) = ([[0.0; SAMPLE]; 3], 0);
        for row in (0..SAMPLE).map(|at| at * stride) {
            let point = positions.map(|column| (column[row] * metric.per_unit).into());
            sample.iter_mut().zip(point).for_each(|(values, part)| values[len] = part);
            len += usize::from(point.iter().all(|part| part.is_finite()));
        }
        if len < 4 * TRIMMED {
            return None;
        }
        let (mut middle, mut half_side) = ([0.0; 3], 0.0_f64);
        for (values, middle) in sample.iter_mut().zip(&mut middle) {
            let low = *values[..len].select_nth_unstable_by(TRIMMED, f64::total_cmp).1;
            let high = *values[..len].select_nth_unstable_by(len - 1 - TRIMMED, f64::total_cmp).1;
            *middle = low / 2.0 + high / 2.0;
            half_side = half_side.max(high / 2.0 - low / 2.0);
        }
        let is_far_smaller = half_side < self.longest_half_side() / 8.0;
        let corner = |sign: f64| middle.map(|middle| T::from_f64(middle + sign * 2.0 * half_side));
        is_far_smaller.then(|| [corner(-1.0), corner(1.0)])
    }

    /// Halved, so that it cannot overflow.
    fn longest_half_side(&self) -> f64 {
        (0..3).map(|axis| self.high[axis] / 2.0 - self.low[axis] / 2.0).fold(0.0, f64::max)
    }
}

/// A Hilbert curve, placed over some points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Curve<T> {
    /// In two dimensions, over the six faces of a cube map around `center`. It suits points on a
    /// thin shell. Their offsets from the centre, times `scale`, are of about unit length.
    Faces { center: [T; 3], scale: T },
    /// In three dimensions, through a cube whose lowest corner is `low`. `scale` is 1 over half the
    /// cube's side.
    Volume { low: [T; 3], scale: T },
}

impl<T: Real> Curve<T> {
    pub fn for_unit_vectors() -> Self {
        Self::Faces { center: [T::default(); 3], scale: T::from(1.0) }
    }

    /// The keys of some stored points, which are given as columns. A caller that needs only the
    /// leading bits saves time with `rough_bits`: so many of the lowest bits may be wrong.
    #[inline(always)]
    pub fn keys<const N: usize>(&self, points: &[[T; N]; 3], rough_bits: u32) -> [u32; N] {
        match *self {
            Self::Faces { center, scale } => face_keys(points, center, scale, rough_bits),
            Self::Volume { low, scale } => volume_keys(points, low, scale, rough_bits),
        }
    }

    /// The better curve for `len` points, or `None` if no distance can tell them apart.
    pub fn for_crowd(extent: Extent, center: [T; 3], len: usize) -> Option<Self> {
        /// A cube map ignores height, so its leaves are compact only on a thin shell. This is the
        /// most that its thickness may be, in mean spacings between points along it.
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

/// Quantises a value from 0 to 1 to so many `bits`.
#[inline(always)]
fn cell(share: f32, bits: u32) -> u16 {
    // Adding this rounds to a whole number, and leaves it in the lowest bits of the float.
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
        // For a single point this is not vectorised, and a branch on its face would be mispredicted.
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
