//! The point that each cell's walkers head for.
//!
//! On smooth ground, a cell aims a quarter of the way round the planet. Its walkers then move in
//! parallel, and form no lanes. They may drift into any neighbour that lies ahead, which is
//! harmless: it costs about the same, and its own way runs on in the same direction.
//!
//! Beside a wall, a jump in cost or a ridge between two ways, a cell aims at a point in its ring
//! instead. Every cell that a straight line to that point can cross is open, and is nearer to a goal
//! than this one. So walkers there never cut a corner, and never come back.

use std::f64::consts::FRAC_PI_2;

use super::march::{March, greater};
use super::node::{Node, State, Way};
use super::stencil::{Vector, angle, dot, mix, turned};
use crate::Real;
use crate::grid::{FaceCoords, to_face};

/// On smooth ground, the lowest cost in a cell and its ring is at least this share of the highest.
const SMOOTH_RATIO: f32 = 0.75;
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
        // The world's axes, in those of the face.
        let [x, y, z] = [0, 1, 2].map(|axis| to_face(first.face, basis.map(|own| own[axis])));
        for (out, column) in row.iter_mut().zip(first.column..) {
            match march.nodes[cell as usize].state {
                State::Goal => {}
                State::Settled => {
                    let Aim { target, lead } = aim(march, cell, FaceCoords { column, ..first });
                    let in_world = |axis| T::from_f64(dot(axis, target));
                    let target = [in_world(x), in_world(y), in_world(z)];
                    *out = Aim { target, lead: T::from_f64(lead) };
                }
                State::Open | State::Waiting => *out = Aim::default(),
            }
            cell += 1;
        }
    }
}

/// The aim of a settled cell, in the axes of its face.
#[inline(always)]
fn aim<T: Real>(march: &March<T>, cell: u32, coords: FaceCoords) -> Aim<f64> {
    let (stencils, node, ring) = (&march.stencils, &march.nodes[cell as usize], march.ring(cell));
    let is_smooth = is_smooth(node, &ring);
    let way = if is_smooth { node.way } else { descending_way(node, &ring) };
    let [side, diagonal] =
        [stencils.on_ring(coords, way.side()), stencils.on_ring(coords, way.diagonal())];
    let (center, ahead) =
        (stencils.on_face(coords), mix(side, 1.0 - way.lean(), diagonal, way.lean()));
    if is_smooth {
        let target = mix(ahead, dot(center, center), center, -dot(ahead, center));
        return Aim { target, lead: FRAC_PI_2 };
    }
    let target = mix(center, 1.0 - NEAR_REACH, ahead, NEAR_REACH);
    Aim { target, lead: angle(center, target) }
}

/// Whether the whole ring costs about what the cell does, and slopes the way that it goes.
#[inline(always)]
fn is_smooth<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> bool {
    let (mut lowest, mut highest) = (node.cost, node.cost);
    for next in ring {
        lowest = if next.cost < lowest { next.cost } else { lowest };
        highest = greater(next.cost, highest);
    }
    let distance = |eighths| ring[turned(node.way.side(), eighths)].distance;
    (highest * T::from(SMOOTH_RATIO) <= lowest)
        && (distance(0) < node.distance)
            & (distance(2) < distance(3))
            & (distance(-2) < distance(-3))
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
