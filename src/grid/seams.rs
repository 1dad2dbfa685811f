//! How the six faces join, in integer arithmetic. `projection.rs` gives the faces the same axes in
//! SIMD lanes, and the two must agree.

use std::ops::Neg;

use super::numbering::{CubeGrid, FaceCoords};

/// Converts a vector from planet space to a face's own axes: the way that its columns count, the
/// way that its rows count, and outward.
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
pub(crate) fn from_face<V: Neg<Output = V>>(face: u32, [x, y, z]: [V; 3]) -> [V; 3] {
    let [x, z] = if face.is_multiple_of(2) { [x, z] } else { [-x, -z] };
    match face / 2 {
        0 => [z, x, y],
        1 => [y, z, x],
        _ => [x, y, z],
    }
}

/// A cell's centre or corner, as integer coordinates on the surface of a cube. A corner that two or
/// three faces share has one `CubePoint`, though it has different [`FaceCoords`] on each face.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CubePoint {
    /// Measured in half cells from the middle of the cube. Every coordinate is within
    /// `±resolution`, and at least one is equal to `±resolution`.
    position: [i32; 3],
    resolution: i32,
}

impl CubePoint {
    /// The corner at `coords`.
    #[inline]
    pub fn corner(grid: CubeGrid, coords: FaceCoords) -> Self {
        let from_middle = |index: u32| 2 * index as i32 - grid.resolution() as i32;
        Self::folded(grid, coords.face, [coords.column, coords.row].map(from_middle))
    }

    /// The point `[x, y]` half cells from the middle of a face. If `x` or `y` goes past the
    /// edge of the face, the excess is folded over that edge onto the next face.
    #[inline]
    pub(super) fn folded(grid: CubeGrid, face: u32, [x, y]: [i32; 2]) -> Self {
        let resolution = grid.resolution() as i32;
        debug_assert!(x.abs().min(y.abs()) <= resolution);
        let past = (x.abs().max(y.abs()) - resolution).max(0);
        let local =
            [x.clamp(-resolution, resolution), y.clamp(-resolution, resolution), resolution - past];
        Self { position: from_face(face, local), resolution }
    }

    /// Its coordinates on each face that it lies on, in the order of the faces.
    #[inline]
    pub fn on_each_face(self) -> impl Iterator<Item = FaceCoords> {
        (0..6).filter_map(move |face| {
            let [x, y, z] = to_face(face, self.position);
            let [column, row] =
                [x, y].map(|from_middle| (from_middle + self.resolution) as u32 / 2);
            (z == self.resolution).then_some(FaceCoords { face, column, row })
        })
    }

    /// Its coordinates on the lowest-numbered face that it lies on.
    #[inline]
    pub fn on_first_face(self) -> FaceCoords {
        self.on_each_face().next().expect("a point of the cube's surface")
    }

    /// The finite-difference stencil of a corner: two pairs of neighbouring corners, whose chords
    /// are not parallel. The two of a pair lie on opposite sides of this corner. The exception is a
    /// vertex of the cube, which has only three neighbours, so that the pairs have one in common.
    #[inline]
    pub fn stencil(self) -> [[Self; 2]; 2] {
        let moved = |axis: usize, by: i32| {
            let mut position = self.position;
            position[axis] += by;
            Self { position, ..self }
        };
        let along = |axis: usize| [moved(axis, -2), moved(axis, 2)];
        let inward = |axis: usize| moved(axis, -2 * self.position[axis].signum());
        let across = |first: usize, second: usize| [inward(first), inward(second)];
        match self.position.map(|part| part.abs() == self.resolution) {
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
        let [x, y, z] = self.position.map(|part| tangents[(part + self.resolution) as usize / 2]);
        let inverse = 1.0 / (x * x + y * y + z * z).sqrt();
        [x * inverse, y * inverse, z * inverse]
    }
}
