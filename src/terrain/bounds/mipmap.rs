//! The ground's heights, and coarser surfaces that lie above it so that rays can skip empty space.
//!
//! This is a maximum mipmap, except that each bound is a bilinear patch and not a single height. A
//! patch can lean with a hillside, so it stays much closer to the ground.
//!
//! The patches of the finest level are the grid's cells, and share their corners with their
//! neighbours. A patch of a coarser level covers [`BRANCHING`] by [`BRANCHING`] patches of the
//! level below, and is nowhere lower than they are. It has four corners of its own.

use std::ops::Range;

use super::addressing::{BRANCHING, MipAddressing, PatchAddress};
use crate::buffers::{copy_of, make_room};
use crate::grid::{CubeGrid, FaceCoords};
use crate::real::Bits;
use crate::terrain::Region;
use crate::{Error, Real};

/// One bilinear patch. `hXY` is the height of a corner: `X` is 1 on the side of the next column,
/// and `Y` is 1 on the side of the next row, which is called the upper side.
#[derive(Clone, Copy)]
pub(in crate::terrain) struct Patch<V> {
    pub h00: V,
    pub h10: V,
    pub h01: V,
    pub h11: V,
    /// The greatest difference in height along a side. A ray's tolerance grows with it. For a cell
    /// it covers the sides of the adjacent cells too, because rounding can put a point at the rim
    /// of a cliff in the cell on either side of the rim.
    pub rise: V,
}

impl<V> Patch<V> {
    #[inline(always)]
    pub fn from_columns([h00, h10, h01, h11, rise]: [V; 5]) -> Self {
        Self { h00, h10, h01, h11, rise }
    }

    #[inline(always)]
    pub fn into_columns(self) -> [V; 5] {
        [self.h00, self.h10, self.h01, self.h11, self.rise]
    }
}

pub(in crate::terrain) struct Mipmap<T> {
    grid: CubeGrid,
    pub addressing: MipAddressing,
    /// The heights of the corners of every patch of every level.
    values: Vec<T>,
    /// Each [`Patch::rise`], at the index that the patch's first corner has in `values`.
    rises: Vec<T>,
}

impl<T: Clone> Mipmap<T> {
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self { values: copy_of(&self.values)?, rises: copy_of(&self.rises)?, ..*self })
    }
}

impl<T: Real> Mipmap<T> {
    /// All at height 0.
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let addressing = MipAddressing::new(grid.resolution());
        let len = addressing.first_sample() + 6 * (addressing.resolution as usize + 1).pow(2);
        let mut mipmap = Self { grid, addressing, values: Vec::new(), rises: Vec::new() };
        make_room(&mut mipmap.values, len)?;
        make_room(&mut mipmap.rises, len)?;
        Ok(mipmap)
    }

    /// Reads the patch at an address. It is all NaN if the address is outside the array.
    #[inline(always)]
    pub fn patch(&self, address: PatchAddress<T>) -> Patch<T> {
        let PatchAddress { array_row, stride, column } = address;
        let stride = stride.to_id() as usize;
        let first =
            (u64::from(array_row.to_id()) * stride as u64 + u64::from(column.to_id())) as usize;
        let block = self.values.get(first..).and_then(|rest| rest.get(..stride.saturating_add(2)));
        match (block, self.rises.get(first)) {
            (Some(block), Some(&rise)) => Patch {
                h00: block[0],
                h10: block[1],
                h01: block[stride],
                h11: block[stride + 1],
                rise,
            },
            _ => Patch::from_columns([T::from(f32::NAN); 5]),
        }
    }

    /// The finest level, which is the terrain's heights.
    #[inline]
    pub fn samples(&self) -> &[T] {
        &self.values[self.addressing.first_sample()..]
    }

    /// The finest level. Call [`Self::refit`] after changing it.
    pub fn samples_mut(&mut self) -> &mut [T] {
        &mut self.values[self.addressing.first_sample()..]
    }

    /// Recomputes every patch that covers one of a region's samples, from the finest level up.
    pub fn refit(&mut self, Region { face, columns, rows }: &Region) {
        let cells = |samples: &Range<u32>| {
            samples.start.saturating_sub(1)..samples.end.min(self.addressing.resolution)
        };
        let mut patches = Region { face: *face, columns: cells(columns), rows: cells(rows) };
        for coords in patches.all_coords() {
            let adjacent = self.grid.adjacent_coords(coords).into_iter();
            let rise =
                adjacent.fold(self.rise(1, coords), |most, next| most.max(self.rise(1, next)));
            let [first, _] = self.corner_indices(1, coords);
            self.rises[first] = T::from_f64(rise);
        }

        let mut size = 1;
        while size < self.addressing.coarsest_size {
            size *= BRANCHING;
            for range in [&mut patches.columns, &mut patches.rows] {
                *range = range.start / BRANCHING..range.end.div_ceil(BRANCHING);
            }
            for coords in patches.all_coords() {
                let starts = self.corner_indices(size, coords);
                for (start, pair) in starts.into_iter().zip(self.fit(size, coords)) {
                    self.values[start..start + 2].copy_from_slice(&pair.map(T::from_f64));
                }
                self.rises[starts[0]] = T::from_f64(self.rise(size, coords));
            }
        }
    }

    #[inline(always)]
    fn corner_indices(
        &self,
        size: u32,
        FaceCoords { face, column, row }: FaceCoords,
    ) -> [usize; 2] {
        self.addressing.corner_indices(size, face, column, row)
    }

    /// The greatest difference in height along one of a patch's own sides.
    #[inline(always)]
    fn rise(&self, size: u32, coords: FaceCoords) -> f64 {
        let [lower, upper] = self.corner_indices(size, coords);
        let along = |from: usize, to: usize| (self.values[to] - self.values[from]).into().abs();
        let rows = along(lower, lower + 1).max(along(upper, upper + 1));
        rows.max(along(lower, upper)).max(along(lower + 1, upper + 1))
    }

    /// Fits a coarse patch closely above the finer patches that it covers, and gives its corners as
    /// `[y][x]`. Over any one finer patch, both surfaces are bilinear. So the coarse patch is above
    /// all of that patch if it is above its four corners.
    fn fit(&self, size: u32, coords: FaceCoords) -> [[f64; 2]; 2] {
        let finer = self.finer_heights(size, coords);
        let mut corners = [0, SIDE - 1].map(|y| [finer[y][0], finer[y][SIDE - 1]]);
        // Raise the whole patch until it clears every finer corner.
        let lift = -max_lowering(&corners, &finer, &[[1.0; 2]; 2]);
        corners.as_flattened_mut().iter_mut().for_each(|corner| *corner += lift);
        // It may now touch in only one place. Lowering each corner in turn, as far as it will go,
        // tightens the bound and saves rays a tenth of their work.
        for [x, y] in [[0, 0], [1, 1], [0, 1], [1, 0]] {
            let mut change = [[0.0; 2]; 2];
            change[y][x] = 1.0;
            corners[y][x] -= max_lowering(&corners, &finer, &change);
        }
        corners
    }

    /// The heights, as `[y][x]`, that a coarse patch must clear: those of the corners of the finer
    /// patches that it covers. Where several of those meet, it is the greatest. If the coarse patch
    /// overhangs the edge of the face, the last finer patch is repeated to fill it.
    fn finer_heights(&self, size: u32, coords: FaceCoords) -> [[f64; SIDE]; SIDE] {
        let finer_size = size / BRANCHING;
        let last = (self.addressing.resolution - 1) / finer_size;
        let within = |index: u32| {
            (0..BRANCHING).map(move |part| (index * BRANCHING + part).min(last)).enumerate()
        };
        let mut finer = [[f64::NEG_INFINITY; SIDE]; SIDE];
        for (y, row) in within(coords.row) {
            for (x, column) in within(coords.column) {
                let starts = self.corner_indices(finer_size, FaceCoords { column, row, ..coords });
                for (heights, start) in finer[y..].iter_mut().zip(starts) {
                    for (height, &corner) in heights[x..x + 2].iter_mut().zip(&self.values[start..])
                    {
                        *height = height.max(corner.into());
                    }
                }
            }
        }
        finer
    }
}

/// The number of corners of the finer level along one side of a coarse patch.
const SIDE: usize = BRANCHING as usize + 1;

/// The greatest `t` for which the patch `corners - t * change` is nowhere below `finer`. It is
/// negative if the patch has to be raised.
#[inline]
fn max_lowering(
    corners: &[[f64; 2]; 2],
    finer: &[[f64; SIDE]; SIDE],
    change: &[[f64; 2]; 2],
) -> f64 {
    let lerp =
        |[from, to]: [f64; 2], at: usize| from + (to - from) * (at as f64 / f64::from(BRANCHING));
    let mut least = f64::INFINITY;
    for (y, heights) in finer.iter().enumerate() {
        let across = |[lower, upper]: &[[f64; 2]; 2]| {
            [lerp([lower[0], upper[0]], y), lerp([lower[1], upper[1]], y)]
        };
        let (tops, rates) = (across(corners), across(change));
        for (x, height) in heights.iter().enumerate() {
            let (gap, rate) = (lerp(tops, x) - height, lerp(rates, x));
            if rate > 0.0 && gap < least * rate {
                least = gap / rate;
            }
        }
    }
    least
}
