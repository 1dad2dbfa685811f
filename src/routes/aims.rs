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
//!
//! A ridge can run through a cell. Some cells behind its own way are then nearer to a goal too, and
//! as safe to head for. Those are its *forks*. Each walker there takes the way that is shortest from
//! where it stands. That way only gains on the others as it goes, so it never turns back in the cell.

use std::f64::consts::FRAC_PI_2;

use super::march::March;
use super::node::{Node, State, Way};
use super::stencil::{Stencils, Vector, angle, dot, mix};
use super::update::SMOOTH_RATIO;
use crate::Real;
use crate::grid::{FaceCoords, Location, to_face};
use crate::real::Bits;

/// How much of the way to the ring a near aim lies. Where grid lines bend at the cube's edges, a
/// neighbour's centre can be in line with this cell's side, so that a walker would graze that.
const NEAR_REACH: f64 = 0.875;

/// In cells. It keeps a cell's own way for its centre, whatever the rounding.
const LEAST_DETOUR: f64 = 0.01;

/// A point this near a cell's side, in cells, is on its edge. That is many roundings on any grid.
const EDGE: f64 = 0.005;

/// A point to head for, as a vector of any length from the planet's centre.
#[derive(Clone, Copy, Default)]
pub(super) struct Aim<T> {
    /// It is zero in a cell that has no way.
    pub target: [T; 3],
    /// The angle to the target from where the cell's distance was measured. In a field's own
    /// list it is negated if the aim depends on where in the cell a point is: see [`aim_of_point`].
    /// That spares all other lookups a second read.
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

/// The aim of the cell that a goal is in. `goal` is a unit vector in world space.
///
/// If it is on the cell's edge beside a wall, rounding could take a walker who comes along that edge
/// over it. So the aim is marked as depending on the point, with a lead that is only just negative.
pub(super) fn goal_aim<T: Real>(march: &March<T>, location: Location<T>, goal: [T; 3]) -> Aim<T> {
    let is_blocked = |next: &&Node<T>| next.cost.into() == f64::INFINITY;
    let depends_on_point =
        is_on_edge(location) && march.ring(location.index).iter().any(is_blocked);
    Aim { target: goal, lead: T::from_f64(if depends_on_point { -T::TINY } else { 0.0 }) }
}

fn is_on_edge<T: Real>(Location { x, y, .. }: Location<T>) -> bool {
    [x, y].iter().any(|&at| !(EDGE..1.0 - EDGE).contains(&at.into()))
}

/// An aim a little way from the goal of the cell `home`, toward its centre.
fn aim_off_the_edge<T: Real>(
    march: &March<T>,
    basis: [Vector; 3],
    home: u32,
    goal: [T; 3],
) -> Aim<T> {
    let (goal, center) = (in_planet_space(basis, goal), march.stencils.center(home));
    let target = mix(goal, 1.0 - 4.0 * EDGE, center, 4.0 * EDGE / dot(center, center).sqrt());
    Aim { target, lead: angle(goal, target) }.in_axes(world_axes(basis))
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
            let lead = lead.copysign(aims[cell as usize].lead.into());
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
    let ring = march.ring(cell);
    let mut aim = near_aim(stencils, coords, node, descending_way(node, &ring));
    if forks(node, &ring) != 0 {
        aim.lead = -aim.lead;
    }
    aim
}

/// The aim at the point where `way` meets a cell's ring, in the axes of its face.
#[inline(always)]
fn near_aim<T: Real>(
    stencils: &Stencils<T>,
    coords: FaceCoords,
    node: &Node<T>,
    way: Way,
) -> Aim<f64> {
    let (center, ahead) =
        (stencils.on_face(coords), stencils.crossing(coords, node.on_border, way));
    let target = mix(center, 1.0 - NEAR_REACH, ahead, NEAR_REACH);
    Aim { target, lead: angle(center, target) }
}

/// A bit for each place in the ring that is a fork. Its centre lies behind the cell's own way, and
/// every cell on the way there is nearer to a goal and costs about what this one does.
#[inline(always)]
fn forks<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> u8 {
    let is_way_on = |place: usize| {
        let (cost, next) = (node.cost.into(), ring[place % 8]);
        let is_even =
            (cost * SMOOTH_RATIO <= next.cost.into()) & (next.cost.into() * SMOOTH_RATIO <= cost);
        is_nearer(next, node) & is_even
    };
    let is_fork = |&place: &usize| {
        is_way_on(place)
            && (place.is_multiple_of(2) || is_way_on(place - 1) && is_way_on(place + 1))
    };
    let behind = [3, 4, 5].map(|eighths| node.way.nearest_place() + eighths);
    behind.into_iter().filter(is_fork).fold(0, |forks, place| forks | 1 << (place % 8))
}

/// The aim of a point in a cell that has forks, or a goal on its edge beside a wall. `own`
/// is the cell's own aim.
#[cold]
pub(super) fn aim_of_point<T: Real>(
    march: &March<T>,
    basis: [Vector; 3],
    location: Location<T>,
    own: Aim<T>,
) -> Aim<T> {
    let Location { index: cell, x, y } = location;
    if march.nodes[cell as usize].state == State::Goal {
        return if is_on_edge(location) {
            aim_off_the_edge(march, basis, cell, own.target)
        } else {
            own
        };
    }
    let (stencils, node, ring) = (&march.stencils, &march.nodes[cell as usize], march.ring(cell));
    let coords = stencils.coords(cell);
    let point = stencils.beside(coords, [x.into() - 0.5, y.into() - 0.5]);
    let own_target = to_face(coords.face, in_planet_space(basis, own.target));
    let (mut best, mut least) = (own, angle(point, own_target) - own.lead.into());
    let forks = forks(node, &ring);
    for place in (0..8).filter(|place| forks >> place & 1 == 1) {
        let mut aim = near_aim(stencils, coords, node, Way::toward(place));
        // From the cell's centre, this way is longer than its own by so much.
        let detour =
            aim.lead / NEAR_REACH + (ring[place].distance - node.distance) / node.cost.into();
        aim.lead -= detour.max(LEAST_DETOUR * stencils.spacing);
        let farther = angle(point, aim.target) - aim.lead;
        if farther < least {
            (best, least) =
                (aim.in_axes(world_axes(basis).map(|axis| to_face(coords.face, axis))), farther);
        }
    }
    best
}

#[inline(always)]
fn is_nearer<T>(next: &Node<T>, node: &Node<T>) -> bool {
    (next.distance < node.distance) | (next.state == State::Goal)
}

/// The cell's own way if it crosses only nearer cells, and otherwise a step to one that is nearer.
#[inline(always)]
fn descending_way<T: Real>(node: &Node<T>, ring: &[&Node<T>; 8]) -> Way {
    let way = node.way;
    let is_nearer = |&place: &usize| is_nearer(ring[place], node);
    if way.lean() > 0.0 && [way.side(), way.diagonal(), way.other_side()].iter().all(is_nearer) {
        return way;
    }
    let side = [way.side(), way.other_side(), 0, 2, 4, 6].into_iter().find(is_nearer);
    Way::toward(side.expect("the march leaves each cell a nearer side"))
}
