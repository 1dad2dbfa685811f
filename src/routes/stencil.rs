//! The ring of eight cells around a cell, and the eight triangles that their centres make with its
//! own.
//!
//! Places in the ring count counter-clockwise from the next column. Even places share a side with
//! the cell, and odd ones are diagonal. Triangle `k` lies between places `k` and `k + 1`.
//!
//! Inside a face, rings and triangles follow from a cell's column and row. On a face's border the
//! ring reaches over an edge of the cube, where grid lines bend, so those come from tables.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use super::node::Way;
use crate::buffers::collect;
use crate::grid::{FaceCoords, from_face, to_face};
use crate::simd::Lanes;
use crate::{CubeGrid, Error, Real};

pub(super) type Vector = [f64; 3];

/// The step in columns and rows to each place in the ring.
const STEPS: [[i32; 2]; 8] = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];

/// The place that is `eighths` of a turn on from `place`.
#[inline(always)]
pub(super) fn turned(place: usize, eighths: isize) -> usize {
    place.wrapping_add_signed(eighths) % 8
}

/// The shape of a ring, from the offsets between the cell's centre and its neighbours'.
#[derive(Clone, Copy)]
pub(super) struct Triangles<V> {
    /// The length of the offset to each place.
    pub lengths: [V; 8],
    /// The dot product of each triangle's two offsets.
    pub dots: [V; 8],
}

impl<L: Lanes> Triangles<L> {
    /// For cells inside a face, from the projection's metric tensor. `x` and `y` are as in
    /// [`Stencils::on_face`].
    #[inline(always)]
    pub fn inside_face(x: L, y: L, spacing: L) -> Self {
        let one = x.constant(1.0);
        let (secant_x_squared, secant_y_squared) = (x.mul_add(x, one), y.mul_add(y, one));
        let shrink = spacing / y.mul_add(y, secant_x_squared);
        let scale = secant_x_squared * secant_y_squared * (shrink * shrink);
        let (across, up, skew) =
            (secant_x_squared * scale, secant_y_squared * scale, -x * y * scale);
        let [e, f, g, h] = [across + skew, up + skew, up - skew, across - skew];
        let [a, b, c, d] = [across.sqrt(), (e + f).sqrt(), up.sqrt(), (g + h).sqrt()];
        Self { lengths: [a, b, c, d, a, b, c, d], dots: [e, f, g, h, e, f, g, h] }
    }
}

/// The rings of all of a grid's cells.
pub(super) struct Stencils<T> {
    pub grid: CubeGrid,
    /// The angle from one column or row to the next, in the middle of a face.
    pub spacing: f64,
    /// The tangent of the angle from a face's middle to the middle of each column or row.
    tangents: Vec<f64>,
    /// By face, and then by [`Self::along_border`].
    border_rings: Vec<[u32; 8]>,
    /// By [`Self::along_border`]. All faces have the same.
    border_triangles: Vec<Triangles<T>>,
}

impl<T: Real> Stencils<T> {
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let side = grid.resolution();
        let half_cells = CubeGrid::new(2 * side)?.tangents()?;
        let mut stencils = Self {
            grid,
            spacing: FRAC_PI_2 / f64::from(side),
            tangents: collect(half_cells.into_iter().skip(1).step_by(2))?,
            border_rings: Vec::new(),
            border_triangles: Vec::new(),
        };
        let on_border = |index: u32| {
            let at = index % side;
            let [column, row] =
                [[at, 0], [at, side - 1], [0, at], [side - 1, at]][(index / side % 4) as usize];
            FaceCoords { face: index / (4 * side), column, row }
        };
        stencils.border_rings = collect((0..24 * side).map(|at| folded_ring(grid, on_border(at))))?;
        stencils.border_triangles =
            collect((0..4 * side).map(|at| stencils.measure(on_border(at))))?;
        Ok(stencils)
    }

    /// A cell's index on its face's border: the first row, the last, the first column, the last.
    #[inline(always)]
    fn along_border(&self, FaceCoords { column, row, .. }: FaceCoords) -> usize {
        let side = self.grid.resolution();
        let index = match (column, row) {
            (_, 0) => column,
            _ if row == side - 1 => side + column,
            (0, _) => 2 * side + row,
            _ => 3 * side + row,
        };
        index as usize
    }

    /// The triangles of a cell on the border, from the centres themselves.
    fn measure(&self, coords: FaceCoords) -> Triangles<T> {
        let unit = |v: Vector| v.map(|part| part / dot(v, v).sqrt());
        let offsets: [Vector; 8] = from_fn(|place| {
            let chord =
                mix(unit(self.on_ring(coords, place)), 1.0, unit(self.on_face(coords)), -1.0);
            chord.map(|part| part * arc_over_chord(dot(chord, chord)))
        });
        Triangles {
            lengths: offsets.map(|offset| T::from_f64(dot(offset, offset).sqrt())),
            dots: from_fn(|k| T::from_f64(dot(offsets[k], offsets[turned(k, 1)]))),
        }
    }

    /// A lower bound on the angle from a cell's centre to its side. Cells are narrowest in the
    /// middle of an edge of the cube.
    #[inline(always)]
    pub fn half_step(&self) -> f64 {
        self.spacing * (0.5 * FRAC_1_SQRT_2)
    }

    #[inline(always)]
    pub fn coords(&self, cell: u32) -> FaceCoords {
        self.grid.coords_of(cell).expect("one of the grid's cells")
    }

    /// A cell's centre `[x, y, 1]`, in its face's own axes.
    #[inline(always)]
    pub fn on_face(&self, FaceCoords { column, row, .. }: FaceCoords) -> Vector {
        [self.tangents[column as usize], self.tangents[row as usize], 1.0]
    }

    /// A cell's centre in planet space, on the cube whose faces are 1 from its middle.
    #[inline]
    pub fn center(&self, cell: u32) -> Vector {
        let coords = self.coords(cell);
        from_face(coords.face, self.on_face(coords))
    }

    /// The point of a cell's ring that `way` passes through, in the axes of the cell's face.
    #[inline(always)]
    pub fn crossing(&self, coords: FaceCoords, on_border: bool, way: Way) -> Vector {
        if on_border {
            let [side, diagonal] = [way.side(), way.diagonal()].map(|at| self.on_ring(coords, at));
            return mix(side, 1.0 - way.lean(), diagonal, way.lean());
        }
        self.beside(coords, way.step())
    }

    /// The point that is up to one column and one row from a cell's centre, in the axes of its face.
    #[inline(always)]
    pub fn beside(&self, coords: FaceCoords, [across, up]: [f64; 2]) -> Vector {
        let [x, y, z] = self.on_face(coords);
        [x + across * self.spacing * (1.0 + x * x), y + up * self.spacing * (1.0 + y * y), z]
    }

    /// The centre at a place in the ring of a cell on the border, in the axes of that cell's face.
    fn on_ring(&self, coords: FaceCoords, place: usize) -> Vector {
        to_face(coords.face, self.center(self.border_ring(self.grid.cell_at(coords))[place]))
    }

    /// The numbers of the cells in a ring.
    #[inline(always)]
    pub fn ring(&self, cell: u32, on_border: bool) -> [u32; 8] {
        if on_border {
            return *self.border_ring(cell);
        }
        let (above, below) = (cell + self.grid.resolution(), cell - self.grid.resolution());
        [cell + 1, above + 1, above, above - 1, cell - 1, below - 1, below, below + 1]
    }

    #[inline(always)]
    fn border_ring(&self, cell: u32) -> &[u32; 8] {
        let coords = self.coords(cell);
        let first_of_face = (coords.face * 4 * self.grid.resolution()) as usize;
        &self.border_rings[first_of_face + self.along_border(coords)]
    }

    #[inline(always)]
    pub fn border_triangles(&self, coords: FaceCoords) -> &Triangles<T> {
        &self.border_triangles[self.along_border(coords)]
    }
}

/// The ring of any cell. The diagonal that a vertex of the cube lacks is filled by the cell at the
/// next place.
fn folded_ring(grid: CubeGrid, coords: FaceCoords) -> [u32; 8] {
    let at = |place: usize| grid.stepped(coords, STEPS[place]);
    from_fn(|place| grid.cell_at(at(place).or(at(turned(place, 1))).expect("a cell at each side")))
}

#[inline(always)]
pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// `a * s + b * t`.
#[inline(always)]
pub(super) fn mix(a: Vector, s: f64, b: Vector, t: f64) -> Vector {
    [a[0] * s + b[0] * t, a[1] * s + b[1] * t, a[2] * s + b[2] * t]
}

/// The angle between two vectors that point at nearby cells, to within 1e-7 at best.
#[inline(always)]
pub(super) fn angle(a: Vector, b: Vector) -> f64 {
    let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
    let chord_squared = (2.0 - 2.0 * cosine).abs();
    chord_squared.sqrt() * arc_over_chord(chord_squared)
}

/// The length of an arc of the unit circle over that of its chord, from the chord's square. It is
/// the arcsine's series, which is within 1e-6 up to 30 degrees, and 0.4% at 90.
#[inline(always)]
fn arc_over_chord(square: f64) -> f64 {
    1.0 + square * (1.0 / 24.0 + square * (3.0 / 640.0 + square * (5.0 / 7168.0)))
}
