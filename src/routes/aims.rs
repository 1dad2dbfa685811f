//! The point that each cell's walkers head for.
//!
//! On smooth ground, a cell aims a quarter of the way round the planet. Its walkers then move in
//! parallel, and form no lanes. They may drift into any neighbour that lies ahead, which is
//! harmless: it costs about the same, and its own way runs on in the same direction. `update.rs`
//! decides which ground is smooth.
//!
//! Beside a wall, a jump in cost or a ridge between two ways, a cell aims at a point in its ring
//! instead. Every cell that a straight line to that point can cross is open, and is nearer to a
//! goal than this one. So walkers there never cut a corner, and never come back.

use std::f64::consts::FRAC_PI_2;

use super::march::March;
use super::node::{Node, State, Way};
use super::stencil::{Vector, angle, dot, mix};
use crate::Real;
use crate::grid::{FaceCoords, to_face};

/// How much of the way to the ring a near aim lies. Where grid lines bend at the cube's edges, a
/// neighbour's centre can be in line with this cell's side, so that a walker would graze that.
const NEAR_REACH: f64 = 0.875;

/// A point to head for, as a vector of any length from the planet's centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Aim<T> {
    /// It is zero in a cell that has no way.
    pub target: [T; 3],
    /// The angle to the target from where the cell's distance was measured.
    pub lead: T,
}

impl Aim<f64> {
    #[inline(always)]
    fn in_axes<T: Real>(self, [x, y, z]: [Vector; 3]) -> Aim<T> {
        let along = |axis| T::from_f64(dot(axis, self.target));
        Aim { target: [along(x), along(y), along(z)], lead: T::from_f64(self.lead) }
    }
}

/// Sets the aims of a run of cells from `start` on, except for those that hold goals. `basis` is
/// the planet's own axes in world space.
pub(super) fn take_aims<T: Real>(
    march: &March<T>,
    basis: [Vector; 3],
    start: usize,
    aims: &mut [Aim<T>],
) {
    let (mut cell, mut aims) = (start as u32, aims);
    while !aims.is_empty() {
        let first = march.stencils.coords(cell);
        let rest_of_row = (march.stencils.grid.resolution() - first.column) as usize;
        let row = aims.split_off_mut(..rest_of_row.min(aims.len())).expect("within the slice");
        let axes = world_axes(basis).map(|axis| to_face(first.face, axis));
        for (out, column) in row.iter_mut().zip(first.column..) {
            match march.nodes[cell as usize].state {
                State::Goal => {}
                State::Settled => {
                    *out = aim(march, cell, FaceCoords { column, ..first }).in_axes(axes)
                }
                State::Open | State::Waiting => *out = Aim::default(),
            }
            cell += 1;
        }
    }
}

/// Where walkers step straight into the goal's cell `home`, moves their aim from its centre halfway
/// to the goal. If they aimed at a goal in a corner of the cell, they could step right over that.
pub(super) fn lean_to_goal<T: Real>(
    march: &March<T>,
    basis: [Vector; 3],
    home: u32,
    aims: &mut [Aim<T>],
) {
    let March { stencils, nodes, .. } = march;
    let (goal, center) =
        (in_planet_space(basis, aims[home as usize].target), stencils.center(home));
    let target = mix(center, 1.0 / dot(center, center).sqrt(), goal, 1.0);
    for cell in stencils.grid.adjacent(home) {
        let Node { way, state, on_border, .. } = nodes[cell as usize];
        // Two cells that meet at an edge of the cube do not make a convex shape.
        let is_on_same_face = stencils.coords(cell).face == stencils.coords(home).face;
        if state == State::Settled
            && is_on_same_face
            && stencils.ring(cell, on_border)[way.side()] == home
        {
            let lead = angle(stencils.center(cell), target);
            aims[cell as usize] = Aim { target, lead }.in_axes(world_axes(basis));
        }
    }
}

/// A direction in world space, in the axes of a planet that has this `basis`.
pub(super) fn in_planet_space<T: Real>(basis: [Vector; 3], direction: [T; 3]) -> Vector {
    basis.map(|axis| dot(axis, direction.map(Into::into)))
}

/// The world's axes, in those of a planet that has this `basis`.
fn world_axes(basis: [Vector; 3]) -> [Vector; 3] {
    [0, 1, 2].map(|axis| basis.map(|own| own[axis]))
}

/// The aim of a settled cell, in the axes of its face.
#[inline(always)]
fn aim<T: Real>(march: &March<T>, cell: u32, coords: FaceCoords) -> Aim<f64> {
    let (stencils, node) = (&march.stencils, &march.nodes[cell as usize]);
    let center = stencils.on_face(coords);
    if node.way.is_smooth() {
        let ahead = stencils.crossing(coords, node.on_border, node.way);
        let target = mix(ahead, dot(center, center), center, -dot(ahead, center));
        return Aim { target, lead: FRAC_PI_2 };
    }
    let ahead = stencils.crossing(coords, node.on_border, descending_way(node, &march.ring(cell)));
    let target = mix(center, 1.0 - NEAR_REACH, ahead, NEAR_REACH);
    Aim { target, lead: angle(center, target) }
}

/// The cell's own way if it crosses only nearer cells, and otherwise a step to one that is nearer.
#[inline(always)]
fn descending_way<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> Way {
    let way = node.way;
    let is_nearer =
        |&place: &usize| ring[place].distance < node.distance || ring[place].state == State::Goal;
    if way.lean() > 0.0 && [way.side(), way.diagonal(), way.other_side()].iter().all(is_nearer) {
        return way;
    }
    let side = [way.side(), way.other_side(), 0, 2, 4, 6].into_iter().find(is_nearer);
    Way::toward(side.expect("the march leaves each cell a nearer side"))
}
