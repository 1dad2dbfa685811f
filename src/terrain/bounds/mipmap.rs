//! The ground's heights, and coarser surfaces that lie above it so that rays can skip empty air.
//!
//! Each level is made of square patches, bilinear between four heights. The finest level's patches
//! are the cells, and share their corners. A patch of each level above covers [`BRANCHING`] squared
//! of the level below, has corners of its own, and is nowhere lower than they are. Unlike a single
//! greatest height, such a bound leans with a hillside and stays close to it.

use std::ops::Range;

use super::addressing::{BRANCHING, Layout};
use crate::Region;
use crate::buffers::{copy_of, make_room};
use crate::grid::{CubeGrid, FaceCoords};
use crate::real::Bits;
use crate::{Error, Real};

pub(in crate::terrain) struct Levels<T> {
    grid: CubeGrid,
    pub layout: Layout,
    values: Vec<T>,
    /// The greatest rise along a side of each patch, where its first corner is in `values`. A ray's
    /// tolerance grows with it. A cell's takes in the adjacent cells too, since rounding can put a
    /// point at the rim of a cliff on either.
    rises: Vec<T>,
}

impl<T: Clone> Levels<T> {
    pub fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self { values: copy_of(&self.values)?, rises: copy_of(&self.rises)?, ..*self })
    }
}

impl<T: Real> Levels<T> {
    /// All at height 0.
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let layout = Layout::new(grid.resolution());
        let len = layout.first_sample() + 6 * (layout.resolution as usize + 1).pow(2);
        let mut levels = Self { grid, layout, values: Vec::new(), rises: Vec::new() };
        make_room(&mut levels.values, len)?;
        make_room(&mut levels.rises, len)?;
        Ok(levels)
    }

    /// The four corners and then the rise of the patch at a [`Layout::address`], or NaN if there
    /// is none.
    #[inline(always)]
    pub fn patch(&self, [line, stride, column]: [T; 3]) -> [T; 5] {
        let stride = stride.to_id() as usize;
        let first = (u64::from(line.to_id()) * stride as u64 + u64::from(column.to_id())) as usize;
        let block = self.values.get(first..).and_then(|rest| rest.get(..stride.saturating_add(2)));
        match (block, self.rises.get(first)) {
            (Some(block), Some(&rise)) => {
                [block[0], block[1], block[stride], block[stride + 1], rise]
            }
            _ => [T::from(f32::NAN); 5],
        }
    }

    /// The finest level.
    #[inline]
    pub fn samples(&self) -> &[T] {
        &self.values[self.layout.first_sample()..]
    }

    /// The finest level. Follow a change with [`Self::refit`].
    pub fn samples_mut(&mut self) -> &mut [T] {
        &mut self.values[self.layout.first_sample()..]
    }

    /// Brings up to date every patch that has one of a region's samples.
    pub fn refit(&mut self, Region { face, columns, rows }: &Region) {
        let cells = |samples: &Range<u32>| {
            samples.start.saturating_sub(1)..samples.end.min(self.layout.resolution)
        };
        let mut patches = Region { face: *face, columns: cells(columns), rows: cells(rows) };
        for coords in patches.all_coords() {
            let adjacent = self.grid.adjacent_coords(coords).into_iter();
            let rise =
                adjacent.fold(self.rise(1, coords), |most, next| most.max(self.rise(1, next)));
            let [first, _] = self.corners(1, coords);
            self.rises[first] = T::from_f64(rise);
        }

        let mut size = 1;
        while size < self.layout.top_size {
            size *= BRANCHING;
            for range in [&mut patches.columns, &mut patches.rows] {
                *range = range.start / BRANCHING..range.end.div_ceil(BRANCHING);
            }
            for coords in patches.all_coords() {
                let starts = self.corners(size, coords);
                for (start, pair) in starts.into_iter().zip(self.fit(size, coords)) {
                    self.values[start..start + 2].copy_from_slice(&pair.map(T::from_f64));
                }
                self.rises[starts[0]] = T::from_f64(self.rise(size, coords));
            }
        }
    }

    #[inline(always)]
    fn corners(&self, size: u32, FaceCoords { face, column, row }: FaceCoords) -> [usize; 2] {
        self.layout.corners(size, face, column, row)
    }

    /// The greatest difference in height along one of a patch's own sides.
    #[inline(always)]
    fn rise(&self, size: u32, coords: FaceCoords) -> f64 {
        let [lower, upper] = self.corners(size, coords);
        let along = |from: usize, to: usize| (self.values[to] - self.values[from]).into().abs();
        let rows = along(lower, lower + 1).max(along(upper, upper + 1));
        rows.max(along(lower, upper)).max(along(lower + 1, upper + 1))
    }

    /// The corners of a patch that is close above the patches under it. Over any one of those it is
    /// bilinear too, so it is above that one if it is above its corners.
    fn fit(&self, size: u32, coords: FaceCoords) -> [[f64; 2]; 2] {
        let floor = self.floor(size, coords);
        let mut corners = [0, SIDE - 1].map(|y| [floor[y][0], floor[y][SIDE - 1]]);
        let lift = -room(&corners, &floor, &[[1.0; 2]; 2]);
        corners.as_flattened_mut().iter_mut().for_each(|corner| *corner += lift);
        // That leaves it touching in one place. Letting each corner down saves rays a tenth.
        for [x, y] in [[0, 0], [1, 1], [0, 1], [1, 0]] {
            let mut change = [[0.0; 2]; 2];
            change[y][x] = 1.0;
            corners[y][x] -= room(&corners, &floor, &change);
        }
        corners
    }

    /// The greatest height that the level below has at each of its corners within a patch. Past the
    /// face's edge, the last patch stands in for those that are missing.
    fn floor(&self, size: u32, coords: FaceCoords) -> [[f64; SIDE]; SIDE] {
        let finer = size / BRANCHING;
        let last = (self.layout.resolution - 1) / finer;
        let within = |index: u32| {
            (0..BRANCHING).map(move |part| (index * BRANCHING + part).min(last)).enumerate()
        };
        let mut floor = [[f64::NEG_INFINITY; SIDE]; SIDE];
        for (y, row) in within(coords.row) {
            for (x, column) in within(coords.column) {
                let starts = self.corners(finer, FaceCoords { column, row, ..coords });
                for (line, start) in floor[y..].iter_mut().zip(starts) {
                    for (height, &corner) in line[x..x + 2].iter_mut().zip(&self.values[start..]) {
                        *height = height.max(corner.into());
                    }
                }
            }
        }
        floor
    }
}

/// The corners of the level below along one side of a patch.
const SIDE: usize = BRANCHING as usize + 1;

/// How many times `change` can be taken from a patch's corners before it dips below `floor`.
#[inline]
fn room(corners: &[[f64; 2]; 2], floor: &[[f64; SIDE]; SIDE], change: &[[f64; 2]; 2]) -> f64 {
    let blend =
        |[from, to]: [f64; 2], at: usize| from + (to - from) * (at as f64 / f64::from(BRANCHING));
    let mut least = f64::INFINITY;
    for (y, line) in floor.iter().enumerate() {
        let across = |[lower, upper]: &[[f64; 2]; 2]| {
            [blend([lower[0], upper[0]], y), blend([lower[1], upper[1]], y)]
        };
        let (tops, rates) = (across(corners), across(change));
        for (x, height) in line.iter().enumerate() {
            let (gap, rate) = (blend(tops, x) - height, blend(rates, x));
            if rate > 0.0 && gap < least * rate {
                least = gap / rate;
            }
        }
    }
    least
}
