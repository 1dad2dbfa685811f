//! Where the levels of a terrain are in memory. `ground/levels.rs` says what they hold.
//!
//! All levels are rows of one array, so that rays at different levels read in the same way: a
//! patch's lower corners are at `line * stride + column` and the next, and its upper ones a
//! `stride` further on.
//!
//! | Level | `stride` | `line` | `column` |
//! | --- | --- | --- | --- |
//! | Cells | `resolution + 1` | `first_line + face * stride + row` | `column` |
//! | Patches of `size` cells | `2 * padded / size` | `(face + 1) * stride + 2 * row` | `2 * column` |
//!
//! The `+ 1` leaves room before each level for all the coarser ones.

use crate::grid::as_id;
use crate::simd::Lanes;

/// How many times wider a level's patches are than those of the level below. A power of two.
pub(crate) const BRANCHING: u32 = 4;

/// The coarsest level has at least this many patches along an edge. A step of a ray is too short
/// to gain from larger ones.
const FEWEST_PATCHES: u32 = 12;

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub resolution: u32,
    /// The cells along the side of the largest patch.
    pub top_size: u32,
    /// `resolution`, rounded up to a multiple of `top_size`.
    padded: u32,
    first_line: u32,
}

impl Layout {
    #[inline(always)]
    pub fn new(resolution: u32) -> Self {
        let mut top_size = 1;
        while top_size * BRANCHING * FEWEST_PATCHES <= resolution {
            top_size *= BRANCHING;
        }
        let padded = resolution.next_multiple_of(top_size);
        let coarse_len = if top_size == 1 { 0 } else { 7 * (2 * padded / BRANCHING).pow(2) };
        Self { resolution, top_size, padded, first_line: coarse_len.div_ceil(resolution + 1) }
    }

    /// Where the cells' level starts. It runs to the end.
    #[inline(always)]
    pub fn first_sample(self) -> usize {
        (self.first_line * (self.resolution + 1)) as usize
    }

    /// Where the lower and the upper corners of a patch of `size` cells start.
    #[inline(always)]
    pub fn corners(self, size: u32, face: u32, column: u32, row: u32) -> [usize; 2] {
        let stride = if size == 1 { self.resolution + 1 } else { 2 * self.padded / size };
        let (first_line, spacing) = if size == 1 { (self.first_line, 1) } else { (stride, 2) };
        let lower = (first_line + face * stride + row * spacing) * stride + column * spacing;
        [lower as usize, (lower + stride) as usize]
    }

    /// The same patch's line, stride and column, as ids. `fineness` is one over its size.
    #[inline(always)]
    pub fn address<L: Lanes>(self, fineness: L, face: L, column: L, row: L) -> [L; 3] {
        let one = fineness.constant(1.0);
        let on_cells = fineness.eq(one);
        let stride = L::select(
            on_cells,
            one.constant((self.resolution + 1).into()),
            fineness * one.constant((2 * self.padded).into()),
        );
        let first_line = L::select(on_cells, one.constant(self.first_line.into()), stride);
        let spacing = L::select(on_cells, one, one + one);
        let line = row.mul_add(spacing, face.mul_add(stride, first_line));
        [as_id(line), as_id(stride), as_id(column * spacing)]
    }
}
