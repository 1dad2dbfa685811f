//! [`CubeGrid`]: how its cells are numbered, and which are adjacent.

use std::f64::consts::FRAC_PI_4;

use super::seams::CubePoint;
use crate::buffers::collect;
use crate::{Error, Real};

/// The cell of a point that is not finite.
pub const NO_CELL: u32 = u32::MAX;

/// Six square faces of cells that cover a sphere, with no pole or seam. It lies in planet space.
///
/// It is the equiangular cubed sphere: a face's grid lines are great circles at equal angles. No
/// cell has more than √2 times the area of another. A cell's number is
/// `(face * resolution + row) * resolution + column`.
///
/// | Face | 0 | 1 | 2 | 3 | 4 | 5 |
/// | --- | --- | --- | --- | --- | --- | --- |
/// | Lies toward | +X | -X | +Y | -Y | +Z | -Z |
/// | Columns count along | +Y | -Y | +Z | -Z | +X | -X |
/// | Rows count along | +Z | +Z | +X | +X | +Y | +Y |
///
/// ```
/// use planetoid::{CubeGrid, Planet};
///
/// let (planet, grid) = (Planet::new(500.0_f32)?, CubeGrid::new(64)?);
/// let cell = planet.cell(grid, [10.0, 500.0, 10.0]);
/// assert_eq!(grid.cell_count(), 6 * 64 * 64);
/// assert!(grid.adjacent(cell).iter().all(|&next| grid.adjacent(next).contains(&cell)));
/// # Ok::<(), planetoid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias("cubemap", "cube map", "cubed sphere", "quad sphere"))]
pub struct CubeGrid {
    resolution: u32,
}

impl CubeGrid {
    /// The most cells along an edge of the cube.
    pub const MAX_RESOLUTION: u32 = 16_384;

    /// A grid with `resolution` cells along each edge of the cube.
    ///
    /// # Errors
    /// If `resolution` is 0 or above [`Self::MAX_RESOLUTION`].
    pub fn new(resolution: u32) -> Result<Self, Error> {
        let valid = (1..=Self::MAX_RESOLUTION).contains(&resolution);
        Error::unless(valid, "resolution", "from 1 to 16384", resolution)?;
        Ok(Self { resolution })
    }

    /// The number of cells along each edge of the cube.
    #[inline]
    pub fn resolution(self) -> u32 {
        self.resolution
    }

    /// The number of cells on all six faces. They are numbered from 0.
    pub fn cell_count(self) -> usize {
        6 * (self.resolution as usize).pow(2)
    }

    /// The four cells that share a side with `cell`, on its face or across an edge: toward the
    /// column before, the column after, the row before and the row after. They are all [`NO_CELL`]
    /// if there is no such cell.
    ///
    /// ```
    /// let grid = planetoid::CubeGrid::new(4)?;
    /// assert_eq!(grid.adjacent(5), [4, 6, 1, 9]);
    /// # Ok::<(), planetoid::Error>(())
    /// ```
    #[inline]
    #[doc(alias("neighbors", "neighbours"))]
    pub fn adjacent(self, cell: u32) -> [u32; 4] {
        let number = |coords| self.cell_at(coords);
        self.coords_of(cell).map_or([NO_CELL; 4], |coords| self.adjacent_coords(coords).map(number))
    }

    /// [`Self::adjacent`], by face, column and row.
    #[inline]
    pub(crate) fn adjacent_coords(self, coords: FaceCoords) -> [FaceCoords; 4] {
        let FaceCoords { face, column, row } = coords;
        if self.is_on_border(coords) {
            return self.adjacent_at_edge(coords);
        }
        let at = |column, row| FaceCoords { face, column, row };
        [at(column - 1, row), at(column + 1, row), at(column, row - 1), at(column, row + 1)]
    }

    /// The slower path for a cell on the border of its face, which has neighbours on other faces.
    fn adjacent_at_edge(self, coords: FaceCoords) -> [FaceCoords; 4] {
        [[-1, 0], [1, 0], [0, -1], [0, 1]]
            .map(|step| self.stepped(coords, step).expect("a cell beyond each side"))
    }

    /// Whether a cell is in the first or last column or row of its face.
    #[inline]
    pub(crate) fn is_on_border(self, FaceCoords { column, row, .. }: FaceCoords) -> bool {
        let inner = 1..self.resolution - 1;
        !(inner.contains(&column) && inner.contains(&row))
    }

    /// The cell that is a step of at most one column and one row away, on this face or the next.
    /// Only three cells meet at a vertex of the cube, so a diagonal step across one gives `None`.
    #[inline]
    pub(crate) fn stepped(self, from: FaceCoords, [across, up]: [i32; 2]) -> Option<FaceCoords> {
        let column = from.column.wrapping_add_signed(across);
        let row = from.row.wrapping_add_signed(up);
        match [column, row].map(|index| index < self.resolution) {
            [true, true] => Some(FaceCoords { face: from.face, column, row }),
            [false, false] => None,
            _ => {
                let from_middle = |index: u32| 2 * index as i32 + 1 - self.resolution as i32;
                let center = CubePoint::folded(self, from.face, [column, row].map(from_middle));
                Some(center.on_first_face())
            }
        }
    }

    /// The number of the cell at `coords`.
    #[inline]
    pub(crate) fn cell_at(self, FaceCoords { face, column, row }: FaceCoords) -> u32 {
        (face * self.resolution + row) * self.resolution + column
    }

    /// The face, column and row of a cell, or `None` if there is no such cell.
    #[inline]
    pub(crate) fn coords_of(self, cell: u32) -> Option<FaceCoords> {
        let stacked_row = cell / self.resolution;
        let face = stacked_row / self.resolution;
        (face < 6).then_some(FaceCoords {
            face,
            column: cell % self.resolution,
            row: stacked_row % self.resolution,
        })
    }

    #[inline]
    pub(super) fn resolution_as<T: Real>(self) -> T {
        T::from(self.resolution as f32)
    }

    /// The tangent of the angle from a face's middle to each of its grid lines.
    pub(crate) fn tangents(self) -> Result<Vec<f64>, Error> {
        let resolution = f64::from(self.resolution);
        let tangent_to = |line: u32| match (2.0 * f64::from(line) - resolution) / resolution {
            fraction if fraction.abs() == 1.0 => fraction,
            fraction => tangent(fraction * FRAC_PI_4),
        };
        collect((0..self.resolution + 1).map(tangent_to))
    }
}

/// The tangent by Lambert's continued fraction, which is accurate to rounding error up to 45
/// degrees. The standard library's `tan` would give different bits on different platforms.
fn tangent(radians: f64) -> f64 {
    let square = radians * radians;
    radians / (0..10).rev().fold(21.0, |rest, term| f64::from(2 * term + 1) - square / rest)
}

/// The face, column and row of a cell. They also identify a corner: the one where that cell's
/// column and row start. A corner's column and row may be equal to the resolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FaceCoords {
    pub face: u32,
    pub column: u32,
    pub row: u32,
}
