//! The cube grid in whole numbers: how its cells are numbered, and how its faces join.

use std::f64::consts::FRAC_PI_4;
use std::ops::Neg;

use super::NO_CELL;
use crate::buffers::collect;
use crate::{Error, Real};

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

    /// The cells along each edge of the cube.
    pub fn resolution(self) -> u32 {
        self.resolution
    }

    /// The cells in all. They are numbered from 0.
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
    pub fn adjacent(self, cell: u32) -> [u32; 4] {
        let number =
            |Place { face, column, row }| (face * self.resolution + row) * self.resolution + column;
        self.place(cell).map_or([NO_CELL; 4], |place| self.adjacent_places(place).map(number))
    }

    #[inline]
    pub(crate) fn adjacent_places(self, place: Place) -> [Place; 4] {
        let Place { face, column, row } = place;
        let inner = 1..self.resolution - 1;
        if !(inner.contains(&column) && inner.contains(&row)) {
            return self.adjacent_at_edge(place);
        }
        let at = |column, row| Place { face, column, row };
        [at(column - 1, row), at(column + 1, row), at(column, row - 1), at(column, row + 1)]
    }

    fn adjacent_at_edge(self, place: Place) -> [Place; 4] {
        let edge = self.resolution as i32;
        let [x, y] = [place.column, place.row].map(|index| 2 * index as i32 + 1 - edge);
        [[x - 2, y], [x + 2, y], [x, y - 2], [x, y + 2]]
            .map(|center| CubePoint::folded(self, place.face, center).first_place())
    }

    #[inline]
    pub(crate) fn place(self, cell: u32) -> Option<Place> {
        let line = cell / self.resolution;
        let face = line / self.resolution;
        (face < 6).then_some(Place {
            face,
            column: cell % self.resolution,
            row: line % self.resolution,
        })
    }

    #[inline]
    pub(crate) fn resolution_as<T: Real>(self) -> T {
        T::from(self.resolution as f32)
    }

    /// The tangent of the angle from a face's middle to each of its grid lines.
    pub(crate) fn tangents(self) -> Result<Vec<f64>, Error> {
        let edge = f64::from(self.resolution);
        let tangent_to = |line: u32| match (2.0 * f64::from(line) - edge) / edge {
            share if share.abs() == 1.0 => share,
            share => tangent(share * FRAC_PI_4),
        };
        collect((0..self.resolution + 1).map(tangent_to))
    }
}

/// Lambert's continued fraction, which is exact to rounding up to 45 degrees. The standard
/// library's `tan` differs between platforms.
fn tangent(radians: f64) -> f64 {
    let square = radians * radians;
    radians / (0..10).rev().fold(21.0, |rest, term| f64::from(2 * term + 1) - square / rest)
}

/// A cell of one face, or the corner at its lowest column and row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub face: u32,
    pub column: u32,
    pub row: u32,
}

/// A vector in planet space, in a face's own axes: along its columns, along its rows, and outward.
#[inline]
pub(crate) fn to_face<V: Copy + Neg<Output = V>>(face: u32, v: [V; 3]) -> [V; 3] {
    let [x, y, z] = match face / 2 {
        0 => [v[1], v[2], v[0]],
        1 => [v[2], v[0], v[1]],
        _ => v,
    };
    if face.is_multiple_of(2) { [x, y, z] } else { [-x, y, -z] }
}

/// The inverse of [`to_face`].
#[inline]
fn from_face(face: u32, [x, y, z]: [i32; 3]) -> [i32; 3] {
    let [x, z] = if face.is_multiple_of(2) { [x, z] } else { [-x, -z] };
    match face / 2 {
        0 => [z, x, y],
        1 => [y, z, x],
        _ => [x, y, z],
    }
}

/// A cell's centre or corner, named the same way from every face that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CubePoint {
    /// In half cells from the middle of the cube. None is beyond `±edge`, and one or more are at
    /// it.
    position: [i32; 3],
    edge: i32,
}

impl CubePoint {
    #[inline]
    pub fn corner(grid: CubeGrid, place: Place) -> Self {
        let from_middle = |index: u32| 2 * index as i32 - grid.resolution as i32;
        Self::folded(grid, place.face, [place.column, place.row].map(from_middle))
    }

    /// The point `[x, y]` half cells from the middle of a face. If one of the two is past an edge,
    /// the rest of the way is on the next face.
    #[inline]
    fn folded(grid: CubeGrid, face: u32, [x, y]: [i32; 2]) -> Self {
        let edge = grid.resolution as i32;
        debug_assert!(x.abs().min(y.abs()) <= edge);
        let past = (x.abs().max(y.abs()) - edge).max(0);
        let local = [x.clamp(-edge, edge), y.clamp(-edge, edge), edge - past];
        Self { position: from_face(face, local), edge }
    }

    /// Where it is on each face that has it, in the order of the faces.
    #[inline]
    pub fn places(self) -> impl Iterator<Item = Place> {
        (0..6).filter_map(move |face| {
            let [x, y, z] = to_face(face, self.position);
            let [column, row] = [x, y].map(|from_middle| (from_middle + self.edge) as u32 / 2);
            (z == self.edge).then_some(Place { face, column, row })
        })
    }

    /// Where it is on the first face that has it.
    #[inline]
    pub fn first_place(self) -> Place {
        self.places().next().expect("a point of the cube's surface")
    }

    /// The ends of two lines, not parallel, between corners that are next to this one. Each passes
    /// through it, except at a corner of the cube, which has only three next to it.
    #[inline]
    pub fn chords(self) -> [[Self; 2]; 2] {
        let moved = |axis: usize, by: i32| {
            let mut position = self.position;
            position[axis] += by;
            Self { position, ..self }
        };
        let along = |axis: usize| [moved(axis, -2), moved(axis, 2)];
        let inward = |axis: usize| moved(axis, -2 * self.position[axis].signum());
        let across = |first: usize, second: usize| [inward(first), inward(second)];
        match self.position.map(|part| part.abs() == self.edge) {
            [true, true, true] => [across(0, 1), across(0, 2)],
            [true, true, false] => [across(0, 1), along(2)],
            [true, false, true] => [across(0, 2), along(1)],
            [false, true, true] => [across(1, 2), along(0)],
            [true, false, false] => [along(1), along(2)],
            [false, true, false] => [along(0), along(2)],
            [false, false, _] => [along(0), along(1)],
        }
    }

    /// The unit vector to a corner, given [`CubeGrid::tangents`].
    #[inline]
    pub fn direction(self, tangents: &[f64]) -> [f64; 3] {
        let [x, y, z] = self.position.map(|part| tangents[(part + self.edge) as usize / 2]);
        let inverse = 1.0 / (x * x + y * y + z * z).sqrt();
        [x * inverse, y * inverse, z * inverse]
    }
}
