//! The ground's heights, and coarser surfaces that lie above it so that rays can skip empty air.
//!
//! Each level is made of square patches, bilinear between four heights. The finest level's patches
//! are the cells, and share their corners. A patch of each level above covers [`BRANCHING`] squared
//! of the level below, has corners of its own, and is nowhere lower than they are. Unlike a single
//! greatest height, such a bound leans with a hillside and stays close to it.

use std::ops::Range;

use super::grid::{CubeGrid, Place};
use crate::buffers::make_room;
use crate::math::{BRANCHING, Layout};
use crate::{Error, Real};

#[derive(Clone)]
pub(super) struct Levels<T> {
    pub layout: Layout,
    values: Vec<T>,
}

impl<T: Real> Levels<T> {
    /// All at height 0.
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let layout = Layout::new(grid.resolution());
        let mut values = Vec::new();
        make_room(
            &mut values,
            layout.first_sample() + 6 * (layout.resolution as usize + 1).pow(2),
        )?;
        Ok(Self { layout, values })
    }

    /// Every level.
    #[inline]
    pub fn values(&self) -> &[T] {
        &self.values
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

    /// Fits again every patch that lies over some cells of a face.
    pub fn refit(&mut self, face: u32, mut columns: Range<u32>, mut rows: Range<u32>) {
        let mut size = 1;
        while size < self.layout.top_size {
            size *= BRANCHING;
            columns = columns.start / BRANCHING..columns.end.div_ceil(BRANCHING);
            rows = rows.start / BRANCHING..rows.end.div_ceil(BRANCHING);
            for row in rows.clone() {
                for column in columns.clone() {
                    let place = Place { face, column, row };
                    let starts = self.layout.corners(size, face, column, row);
                    for (start, pair) in starts.into_iter().zip(self.fit(size, place)) {
                        self.values[start..start + 2].copy_from_slice(&pair.map(T::from_f64));
                    }
                }
            }
        }
    }

    /// The corners of a patch that is close above the patches under it. Over any one of those it is
    /// bilinear too, so it is above that one if it is above its corners.
    fn fit(&self, size: u32, place: Place) -> [[f64; 2]; 2] {
        let floor = self.floor(size, place);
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
    fn floor(&self, size: u32, place: Place) -> [[f64; SIDE]; SIDE] {
        let finer = size / BRANCHING;
        let last = (self.layout.resolution - 1) / finer;
        let within = |index: u32| {
            (0..BRANCHING).map(move |part| (index * BRANCHING + part).min(last)).enumerate()
        };
        let mut floor = [[f64::NEG_INFINITY; SIDE]; SIDE];
        for (y, row) in within(place.row) {
            for (x, column) in within(place.column) {
                let starts = self.layout.corners(finer, place.face, column, row);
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
fn room(corners: &[[f64; 2]; 2], floor: &[[f64; SIDE]; SIDE], change: &[[f64; 2]; 2]) -> f64 {
    let mut least = f64::INFINITY;
    for (y, line) in floor.iter().enumerate() {
        for (x, height) in line.iter().enumerate() {
            let blend = |[from, to]: [f64; 2], at: usize| {
                from + (to - from) * (at as f64 / f64::from(BRANCHING))
            };
            let [top, rate] = [corners, change].map(|rows| blend(rows.map(|row| blend(row, x)), y));
            if rate > 0.0 {
                least = least.min((top - height) / rate);
            }
        }
    }
    least
}
