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

use super::march::March;
use super::node::{Node, State, Way};
use super::stencil::{Vector, angle, dot, mix, turned};
use super::update::greater;
use crate::Real;
use crate::grid::FaceCoords;

/// The greatest ratio between the costs of neighbours on smooth ground.
const SMOOTH_RATIO: f64 = 1.25;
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

/// The aim of a cell that was reached and holds no goal, in planet space.
#[inline(always)]
pub(super) fn aim<T: Real>(march: &March<T>, coords: FaceCoords, node: &Node<T>) -> Aim<f64> {
    let stencils = &march.stencils;
    let ring = stencils.ring(coords).map(|cell| &march.nodes[cell as usize]);
    let center = stencils.center(coords);
    let on_ring = |way: Way| -> Vector {
        let side = stencils.center(stencils.neighbor(coords, way.side()));
        let diagonal = stencils.center(stencils.neighbor(coords, way.diagonal()));
        mix(side, 1.0 - way.lean, diagonal, way.lean)
    };
    if is_smooth(node, &ring) {
        let ahead = on_ring(node.way());
        let target = mix(ahead, dot(center, center), center, -dot(ahead, center));
        return Aim { target, lead: FRAC_PI_2 };
    }
    let target = mix(center, 1.0 - NEAR_REACH, on_ring(descending_way(node, &ring)), NEAR_REACH);
    Aim { target, lead: angle(center, target) }
}

/// Whether the whole ring costs about what the cell does, and slopes the way that it goes.
#[inline(always)]
fn is_smooth<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> bool {
    let cost = node.cost.into();
    let costs = ring.map(|next| next.cost.into());
    let highest = costs.into_iter().fold(cost, greater);
    let lowest = costs.into_iter().fold(cost, |a, b| if a < b { a } else { b });
    let distance = |eighths| ring[turned(node.way().side(), eighths)].distance;
    (highest / SMOOTH_RATIO <= cost)
        & (cost / SMOOTH_RATIO <= lowest)
        & (distance(0) < node.distance)
        & (distance(2) < distance(3))
        & (distance(-2) < distance(-3))
}

/// The cell's own way if it crosses only nearer cells, and otherwise a step to one that is nearer.
#[inline]
fn descending_way<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> Way {
    let way = node.way();
    let is_nearer =
        |&place: &usize| ring[place].distance < node.distance || ring[place].state == State::Goal;
    if way.lean > 0.0 && [way.side(), way.diagonal(), way.other_side()].iter().all(is_nearer) {
        return way;
    }
    let side = [way.side(), way.other_side(), 0, 2, 4, 6].into_iter().find(is_nearer);
    Way::toward(side.expect("the march leaves each cell a nearer side"))
}
