//! Where each patch of the mipmap is in memory. `mipmap.rs` says what the patches are.
//!
//! All levels share one array, so that rays at different levels can be read by the same code. Each
//! level views that array as rows of `stride` values. A patch's two lower corners are side by side
//! from `array_row * stride + column`, and its two upper corners are one `stride` further on.
//!
//! | Level | `stride` | `array_row` | `column` |
//! | --- | --- | --- | --- |
//! | Cells | `resolution + 1` | `first_sample_row + face * stride + row` | `column` |
//! | Patches of `size` cells | `2 * padded_resolution / size` | `(face + 1) * stride + 2 * row` | `2 * column` |
//!
//! The factors of 2 are there because coarse patches do not share corners, as cells do. The `+ 1`
//! leaves a gap of one face before each level, and all the coarser levels fit in that gap.

use crate::grid::as_id;
use crate::simd::Lanes;

/// How many times wider a level's patches are than those of the level below. A power of two.
pub(in crate::terrain) const BRANCHING: u32 = 4;

/// The coarsest level has at least this many patches along an edge. Larger patches would not help,
/// because the length of a ray's step is limited anyway.
const FEWEST_PATCHES: u32 = 12;

/// Where a patch is in the mipmap's array. Each field is an integer stored as an id. The index
/// itself can be too large for `f32` lanes to compute exactly, so scalar code works it out.
#[derive(Clone, Copy)]
pub(in crate::terrain) struct PatchAddress<V> {
    pub array_row: V,
    pub stride: V,
    pub column: V,
}

impl<V> PatchAddress<V> {
    #[inline(always)]
    pub fn from_columns([array_row, stride, column]: [V; 3]) -> Self {
        Self { array_row, stride, column }
    }

    #[inline(always)]
    pub fn into_columns(self) -> [V; 3] {
        [self.array_row, self.stride, self.column]
    }
}

/// The dimensions of a mipmap, from which the address of any patch follows.
#[derive(Clone, Copy)]
pub(in crate::terrain) struct MipAddressing {
    pub resolution: u32,
    /// The number of cells along the side of a patch of the coarsest level.
    pub coarsest_size: u32,
    /// `resolution`, rounded up to a multiple of `coarsest_size`.
    padded_resolution: u32,
    /// The array row at which the finest level starts.
    first_sample_row: u32,
}

impl MipAddressing {
    #[inline(always)]
    pub(super) fn new(resolution: u32) -> Self {
        let mut coarsest_size = 1;
        while coarsest_size * BRANCHING * FEWEST_PATCHES <= resolution {
            coarsest_size *= BRANCHING;
        }
        let padded_resolution = resolution.next_multiple_of(coarsest_size);
        let coarse_len =
            if coarsest_size == 1 { 0 } else { 7 * (2 * padded_resolution / BRANCHING).pow(2) };
        Self {
            resolution,
            coarsest_size,
            padded_resolution,
            first_sample_row: coarse_len.div_ceil(resolution + 1),
        }
    }

    /// The index at which the finest level starts. It runs to the end of the array.
    #[inline(always)]
    pub(super) fn first_sample(self) -> usize {
        (self.first_sample_row * (self.resolution + 1)) as usize
    }

    /// The indices of the first lower corner and the first upper corner of a patch that is `size`
    /// cells wide.
    #[inline(always)]
    pub(super) fn corner_indices(self, size: u32, face: u32, column: u32, row: u32) -> [usize; 2] {
        let stride =
            if size == 1 { self.resolution + 1 } else { 2 * self.padded_resolution / size };
        let (first_sample_row, spacing) =
            if size == 1 { (self.first_sample_row, 1) } else { (stride, 2) };
        let lower = (first_sample_row + face * stride + row * spacing) * stride + column * spacing;
        [lower as usize, (lower + stride) as usize]
    }

    /// The SIMD counterpart of [`Self::corner_indices`]. `inverse_size` is `1 / size`.
    #[inline(always)]
    pub fn address<L: Lanes>(self, inverse_size: L, face: L, column: L, row: L) -> PatchAddress<L> {
        let one = inverse_size.constant(1.0);
        let on_cells = inverse_size.eq(one);
        let stride = L::select(
            on_cells,
            one.constant((self.resolution + 1).into()),
            inverse_size * one.constant((2 * self.padded_resolution).into()),
        );
        let first_sample_row =
            L::select(on_cells, one.constant(self.first_sample_row.into()), stride);
        let spacing = L::select(on_cells, one, one + one);
        let array_row = row.mul_add(spacing, face.mul_add(stride, first_sample_row));
        PatchAddress {
            array_row: as_id(array_row),
            stride: as_id(stride),
            column: as_id(column * spacing),
        }
    }
}
