//! Fast marching, from the goals outward.
//!
//! It is Dijkstra's algorithm over cells that share a side, except that a cell which a step might
//! improve gets a whole update from its ring. That update may use neighbours that are not settled,
//! since their distances are already those of real ways. On smooth ground the first update is
//! therefore final, and most cells are updated, pushed and popped once.
//!
//! Every cell that is reached ends with a side neighbour that is nearer or holds a goal. `aims.rs`
//! relies on that.

use super::node::{Node, State, Way};
use super::queue::{EVEN_BUCKETS, Queue};
use super::stencil::{Stencils, Vector, angle, turned};
use super::update::{cheapest_way, costs_toward, greater};
use crate::buffers::{Column, reserve};
use crate::grid::FaceCoords;
use crate::{CubeGrid, Error, Real};

/// A bucket's width, in the cheapest steps. The neighbours that a way passes between are nearer
/// than its cell by at least this much.
const BUCKET_WIDTH: f64 = 0.5;
/// No cell is charged less than this share of its distance for a step. A smaller charge would be
/// lost in rounding, and would leave level ground beyond a cell that costs 1e30.
const LEAST_STEP: f64 = 4.0 / EVEN_BUCKETS as f64;
/// Cheaper cells are charged this much, so that no step underflows.
const LEAST_COST: f64 = 1e-290;

/// A distance for each cell of a grid, and the memory in which to find them again.
pub(super) struct March<T> {
    pub stencils: Stencils,
    pub nodes: Vec<Node<T>>,
    queue: Queue,
}

impl<T: Real> March<T> {
    /// Allocates all that any march over `grid` needs.
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        let mut nodes = Vec::new();
        reserve(&mut nodes, grid.cell_count())?;
        // A cell is pushed once at the start at most, and then once for each side that it shares
        // with a cell that is settled before it. There are twice as many sides as cells.
        let queue = Queue::new(3 * grid.cell_count())?;
        Ok(Self { stencils: Stencils::new(grid)?, nodes, queue })
    }

    /// Forgets all goals and distances. `cheapest` is the least of the costs.
    pub fn restart(&mut self, costs: Column<'_, T>, cheapest: f64) {
        self.nodes.clear();
        let cells = 0..self.stencils.grid.cell_count();
        self.nodes.extend(cells.map(|cell| Node::unreached(costs.get(cell))));
        let cheapest_step = cheapest.max(LEAST_COST) * self.stencils.shortest_step();
        self.queue.restart(BUCKET_WIDTH * cheapest_step);
    }

    /// Adds a goal that lies in `cell`, in the direction `goal` in planet space. Returns whether it
    /// is now that cell's own: of several, that is the nearest to the centre.
    pub fn add_goal(&mut self, cell: u32, goal: Vector) -> bool {
        let coords = self.stencils.coords(cell);
        let node = &mut self.nodes[cell as usize];
        let cost = greater(node.cost.into(), LEAST_COST);
        if cost == f64::INFINITY {
            return false;
        }
        let distance = cost * angle(self.stencils.center(coords), goal);
        let is_own = node.state != State::Goal || distance < node.distance;
        if is_own {
            (node.state, node.distance) = (State::Goal, distance);
        }
        self.measure_ring(coords, cost, goal);
        is_own
    }

    /// Gives the cells around a goal their straight distances to it. Interpolation is at its worst
    /// there, and its error would be handed on to every cell beyond.
    fn measure_ring(&mut self, coords: FaceCoords, own_cost: f64, goal: Vector) {
        let Self { stencils, nodes, .. } = self;
        let (cell, ring) = (stencils.grid.cell_at(coords), stencils.ring(coords));
        let costs = costs_toward(ring.map(|next| nodes[next as usize].cost.into()));
        // The sides come first, because a diagonal must end up farther than one that is beside it.
        for place in [0, 2, 4, 6, 1, 3, 5, 7] {
            if nodes[ring[place] as usize].state == State::Goal {
                continue;
            }
            let next = stencils.neighbor(coords, place);
            let mut distance = greater(own_cost, costs[place]) * angle(stencils.center(next), goal);
            if place % 2 == 1 {
                let beside = |turn| nodes[ring[turned(place, turn)] as usize].distance;
                distance = greater(distance, beside(-1).min(beside(1)).next_up());
            }
            let around = stencils.ring(next);
            let back = around.iter().position(|&other| other == cell).expect("mutual neighbours");
            nodes[ring[place] as usize].offer(distance, Way::toward(back));
        }
    }

    /// Finds the distance of every cell that has a way to a goal.
    pub fn run(&mut self) {
        for (cell, node) in (0..).zip(&self.nodes).filter(|(_, node)| node.is_reached()) {
            self.queue.push(cell, node.distance);
        }
        while let Some(cell) = self.queue.pop(|cell| self.nodes[cell as usize].distance) {
            let node = &mut self.nodes[cell as usize];
            match node.state {
                State::Settled => continue,
                State::Open => node.state = State::Settled,
                State::Goal => {}
            }
            self.update_sides(cell);
        }
    }

    /// Updates each side neighbour of `cell` that a step from there might improve.
    #[inline(always)]
    fn update_sides(&mut self, cell: u32) {
        let Self { stencils, nodes, queue } = self;
        let Node { distance, cost, .. } = nodes[cell as usize];
        let (grid, half_step) = (stencils.grid, 0.5 * stencils.shortest_step());
        let at_side = distance + cost.into() * half_step;
        let sides = grid.adjacent_coords(stencils.coords(cell));

        // Which sides pass is hard to predict, so they are all tested before any branch.
        let mut to_update = 0_u32;
        for (side, &coords) in sides.iter().enumerate() {
            let next = &nodes[grid.cell_at(coords) as usize];
            let may_improve = at_side + next.cost.into() * half_step < next.distance;
            to_update |= u32::from(may_improve & (next.state == State::Open)) << side;
        }

        let least_cost = greater(distance * (LEAST_STEP / half_step), LEAST_COST);
        while to_update != 0 {
            let coords = sides[to_update.trailing_zeros() as usize % 4];
            to_update &= to_update - 1;
            let next = grid.cell_at(coords);
            let ring = stencils.ring(coords).map(|cell| &nodes[cell as usize]);
            let (total, way) = cheapest_way(
                &stencils.triangles(coords),
                greater(nodes[next as usize].cost.into(), least_cost),
                ring.map(|node| node.distance),
                ring.map(|node| node.cost.into()),
            );
            let total = greater(total, distance.next_up());
            if nodes[next as usize].offer(total, way) {
                queue.push(next, total);
            }
        }
    }
}
