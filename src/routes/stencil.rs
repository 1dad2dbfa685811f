//! The ring of eight cells around a cell, and the eight triangles that their centres make with its
//! own.
//!
//! Places in the ring count counter-clockwise from the next column. Even places share a side with
//! the cell, and odd ones are diagonal. Triangle `k` lies between places `k` and `k + 1`.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use crate::buffers::collect;
use crate::grid::{FaceCoords, from_face};
use crate::{CubeGrid, Error};

pub(super) type Vector = [f64; 3];

/// The step in columns and rows to each place in the ring.
const STEPS: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// The place that is `eighths` of a turn on from `place`.
#[inline(always)]
pub(super) fn turned(place: usize, eighths: isize) -> usize {
    place.wrapping_add_signed(eighths) % 8
}

/// The geometry of the offsets from a cell's centre to the centres in its ring.
pub(super) struct Triangles {
    pub lengths: [f64; 8],
    /// The dot product of each triangle's two offsets.
    pub dots: [f64; 8],
}

/// The rings of all of a grid's cells. They are computed when needed, because a table of them
/// would cost a cache miss for each cell.
pub(super) struct Stencils {
    pub grid: CubeGrid,
    /// The tangent of the angle from a face's middle to the middle of each column or row.
    tangents: Vec<f64>,
    /// The angle from one column or row to the next, in the middle of a face.
    spacing: f64,
}

impl Stencils {
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let half_cells = CubeGrid::new(2 * grid.resolution())?.tangents()?;
        let tangents = collect(half_cells.into_iter().skip(1).step_by(2))?;
        Ok(Self { grid, tangents, spacing: FRAC_PI_2 / f64::from(grid.resolution()) })
    }

    /// A lower bound on the angle between adjacent centres. Cells are narrowest in the middle of
    /// an edge of the cube.
    #[inline]
    pub fn shortest_step(&self) -> f64 {
        self.spacing * FRAC_1_SQRT_2
    }

    #[inline]
    pub fn coords(&self, cell: u32) -> FaceCoords {
        self.grid.coords_of(cell).expect("one of the grid's cells")
    }

    /// A cell's centre in planet space, on the cube whose faces are 1 from its middle.
    #[inline(always)]
    pub fn center(&self, FaceCoords { face, column, row }: FaceCoords) -> Vector {
        from_face(face, [self.tangents[column as usize], self.tangents[row as usize], 1.0])
    }

    /// The cell at a place in the ring. The diagonal that a vertex of the cube lacks is filled by
    /// the cell at the next place.
    #[inline(always)]
    pub fn neighbor(&self, coords: FaceCoords, place: usize) -> FaceCoords {
        let at = |place: usize| self.grid.stepped(coords, STEPS[place]);
        at(place).or_else(|| at(turned(place, 1))).expect("a cell beyond each side")
    }

    /// The numbers of the cells in the ring.
    #[inline(always)]
    pub fn ring(&self, coords: FaceCoords) -> [u32; 8] {
        if self.grid.is_on_border(coords) {
            return self.ring_on_border(coords);
        }
        let (cell, stride) = (self.grid.cell_at(coords), self.grid.resolution() as i32);
        STEPS.map(|[across, up]| cell.wrapping_add_signed(up * stride + across))
    }

    #[cold]
    fn ring_on_border(&self, coords: FaceCoords) -> [u32; 8] {
        from_fn(|place| self.grid.cell_at(self.neighbor(coords, place)))
    }

    /// Inside a face, the triangles come from the projection's metric tensor at the cell's centre.
    #[inline(always)]
    pub fn triangles(&self, coords: FaceCoords) -> Triangles {
        if self.grid.is_on_border(coords) {
            return self.triangles_on_border(coords);
        }
        let [x, y] = [coords.column, coords.row].map(|index| self.tangents[index as usize]);
        let (secant_x_squared, secant_y_squared) = (1.0 + x * x, 1.0 + y * y);
        let shrink = self.spacing / (secant_x_squared + y * y);
        let scale = secant_x_squared * secant_y_squared * (shrink * shrink);
        let (across, up, skew) =
            (secant_x_squared * scale, secant_y_squared * scale, -x * y * scale);
        let lengths =
            [across, across + up + 2.0 * skew, up, across + up - 2.0 * skew].map(f64::sqrt);
        let dots = [across + skew, up + skew, up - skew, across - skew];
        Triangles { lengths: from_fn(|k| lengths[k % 4]), dots: from_fn(|k| dots[k % 4]) }
    }

    /// Grid lines bend at the cube's edges, so there the triangles come from the centres themselves.
    #[cold]
    fn triangles_on_border(&self, coords: FaceCoords) -> Triangles {
        let here = unit(self.center(coords));
        let mut lengths = [0.0; 8];
        let offsets: [Vector; 8] = from_fn(|place| {
            let there = unit(self.center(self.neighbor(coords, place)));
            let chord = mix(there, 1.0, here, -1.0);
            let square = dot(chord, chord);
            let stretch = arc_over_chord(square);
            lengths[place] = square.sqrt() * stretch;
            chord.map(|part| part * stretch)
        });
        Triangles { lengths, dots: from_fn(|k| dot(offsets[k], offsets[turned(k, 1)])) }
    }
}

#[inline(always)]
pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `a * s + b * t`.
#[inline(always)]
pub(super) fn mix(a: Vector, s: f64, b: Vector, t: f64) -> Vector {
    from_fn(|axis| a[axis] * s + b[axis] * t)
}

#[inline(always)]
fn unit(v: Vector) -> Vector {
    let inverse = 1.0 / dot(v, v).sqrt();
    v.map(|part| part * inverse)
}

/// The angle between two vectors that point at nearby cells.
#[inline]
pub(super) fn angle(a: Vector, b: Vector) -> f64 {
    let chord = mix(unit(a), 1.0, unit(b), -1.0);
    let square = dot(chord, chord);
    square.sqrt() * arc_over_chord(square)
}

/// The length of an arc of the unit circle over that of its chord, from the chord's square. It is
/// the arcsine's series, which is within 1e-6 up to 30 degrees, and 0.4% at 90.
#[inline(always)]
fn arc_over_chord(square: f64) -> f64 {
    1.0 + square * (1.0 / 24.0 + square * (3.0 / 640.0 + square * (5.0 / 7168.0)))
}
