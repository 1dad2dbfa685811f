//! Fast marching, from the goals outward.
//!
//! It is Dijkstra's algorithm over cells that share a side, except that a cell which a step might
//! improve gets a whole update from its ring. That update may use neighbours that are not settled,
//! since their distances are already those of real ways. On smooth ground the first update is
//! therefore final, and most cells are updated, pushed and popped once.
//!
//! Updates wait in a batch until it is full, or until one of their results might be the next to be
//! settled.
//!
//! Every cell that is reached ends with a side neighbour that is nearer or holds a goal. `aims.rs`
//! relies on that.

use std::hint::select_unpredictable;

use super::node::{Node, State, Way};
use super::queue::{EVEN_BUCKETS, Queue};
use super::stencil::{Stencils, Vector, angle, turned};
use super::update::{BATCH, Updates};
use crate::buffers::{Column, collect};
use crate::real::Bits;
use crate::simd::{Register, Task};
use crate::{CubeGrid, Error, Real};

/// No cell is charged less than this share of its distance for half a step. A smaller charge would
/// be lost in rounding, and would leave level ground beyond a cell that costs 1e30.
const LEAST_HALF_STEP: f64 = 4.0 / EVEN_BUCKETS as f64;
/// Buckets are no narrower than this, so that its reciprocal is finite.
const LEAST_WIDTH: f64 = 1e-300;

/// A distance for each cell of a grid, and the memory in which to find them again.
pub(super) struct March<T> {
    pub stencils: Stencils<T>,
    pub nodes: Vec<Node<T>>,
    queue: Queue,
}

/// The cells that wait for an update.
struct Waiting {
    len: usize,
    cells: [u32; BATCH],
    /// For each, the distance of the settled side neighbour that called for the update.
    origins: [f64; BATCH],
}

impl<T: Real> March<T> {
    /// Allocates all that any march over `grid` needs.
    pub fn new(grid: CubeGrid) -> Result<Self, Error> {
        // A cell is pushed once at the start at most, and then once for each side that it shares
        // with a cell that is settled before it. There are twice as many sides as cells.
        let queue = Queue::new(3 * grid.cell_count())?;
        let stencils = Stencils::new(grid)?;
        let node = |cell| Node::unreached(T::default(), grid.is_on_border(stencils.coords(cell)));
        let nodes = collect((0..grid.cell_count() as u32).map(node))?;
        Ok(Self { stencils, nodes, queue })
    }

    /// The nodes in the ring of `cell`.
    #[inline(always)]
    pub fn ring(&self, cell: u32) -> [&Node<T>; 8] {
        let (nodes, at) = (&self.nodes[..], cell as usize);
        if nodes[at].on_border {
            return self.stencils.ring(cell, true).map(|next| &nodes[next as usize]);
        }
        // Reading whole rows takes fewer bounds checks than reading each cell.
        let stride = self.stencils.grid.resolution() as usize;
        let around = |middle: usize| &nodes[middle - 1..][..3];
        let (below, level, above) = (around(at - stride), around(at), around(at + stride));
        [&level[2], &above[2], &above[1], &above[0], &level[0], &below[0], &below[1], &below[2]]
    }

    /// Forgets all goals and distances. `cheapest` is the least of the costs.
    pub fn restart(&mut self, costs: Column<'_, T>, cheapest: f64) {
        for (cell, node) in self.nodes.iter_mut().enumerate() {
            *node = Node::unreached(costs.get(cell), node.on_border);
        }
        let width = self.stencils.half_step() * cheapest;
        self.queue.restart(width.max(LEAST_WIDTH));
    }

    /// Adds a goal that lies in `cell`, in the direction `goal` in planet space. Returns whether it
    /// is now that cell's own: of several, that is the nearest to the centre.
    pub fn add_goal(&mut self, cell: u32, goal: Vector) -> bool {
        let node = &mut self.nodes[cell as usize];
        if node.cost.into() == f64::INFINITY {
            return false;
        }
        let distance = node.cost.into() * angle(self.stencils.center(cell), goal);
        let is_own = node.state != State::Goal || distance < node.distance;
        if is_own {
            (node.state, node.distance) = (State::Goal, distance);
        }
        self.measure_ring(cell, goal);
        is_own
    }

    /// Gives the cells around a goal their straight distances to it. Interpolation is at its worst
    /// there, and would hand its error on to every cell beyond. Ways are charged as in `update.rs`,
    /// but at no less than the cell's own cost, since the goal may be just over its side.
    fn measure_ring(&mut self, home: u32, goal: Vector) {
        let Self { stencils, nodes, .. } = self;
        let Node { cost: home_cost, on_border, .. } = nodes[home as usize];
        let ring = stencils.ring(home, on_border);
        // The sides come first, because a diagonal must end up farther than one that is beside it.
        for place in [0, 2, 4, 6, 1, 3, 5, 7] {
            let [before, node, after] =
                [-1, 0, 1].map(|by| nodes[ring[turned(place, by)] as usize]);
            if node.state == State::Goal {
                continue;
            }
            let (mut highest, mut floor) = (greater(home_cost, node.cost), 0.0);
            if place % 2 == 1 {
                highest = greater(highest, greater(before.cost, after.cost));
                floor = before.distance.min(after.distance).next_up();
            }
            let (cell, rate) = (ring[place], 0.5 * node.cost.into() + 0.5 * highest.into());
            let distance = greater(floor, rate * angle(stencils.center(cell), goal));
            let back = stencils.ring(cell, node.on_border).iter().position(|&next| next == home);
            nodes[cell as usize].offer(distance, Way::toward(back.expect("mutual neighbours")));
        }
    }
}

/// Finds the distance of every cell that has a way to a goal. The scalar stages are functions of
/// their own, so that each has all the registers to itself.
impl<T: Real> Task<T> for &mut March<T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        for (cell, node) in (0..).zip(&self.nodes) {
            if node.distance < f64::INFINITY {
                self.queue.push(cell, node.window(self.stencils.half_step()));
            }
        }
        let mut updates = Updates::new();
        let mut waiting = Waiting { len: 0, cells: [0; BATCH], origins: [0.0; BATCH] };
        loop {
            self.settle(&mut waiting);
            if waiting.len == 0 {
                return;
            }
            self.gather(&waiting, &mut updates);
            updates.solve(waiting.len, R::splat(token, T::from_f64(self.stencils.spacing)));
            self.scatter(&waiting, &updates);
        }
    }
}

impl<T: Real> March<T> {
    /// Settles cells in order, and lists their side neighbours that a step might improve. It lists
    /// none only when the march is over.
    #[inline(never)]
    fn settle(&mut self, waiting: &mut Waiting) {
        let Self { stencils, nodes, queue } = self;
        let (nodes, half_step) = (&mut nodes[..], stencils.half_step());
        // No update that is waiting can give a distance below the horizon.
        let (mut len, mut horizon) = (0, f64::INFINITY);
        while len + 4 <= BATCH
            && let Some(cell) =
                queue.pop_before(horizon, |cell| nodes[cell as usize].window(half_step))
        {
            let node = nodes[cell as usize];
            if node.state == State::Settled {
                continue;
            }
            let at_side = node.distance + node.cost.into() * half_step;
            let [right, _, up, _, left, _, down, _] = stencils.ring(cell, node.on_border);
            let read = |side: u32| {
                let next = &nodes[side as usize];
                let may_improve = at_side + next.cost.into() * half_step < next.distance;
                (side, next.state, may_improve & (next.state == State::Open))
            };
            // Which sides join is hard to predict, so each is written down before it is counted.
            for (side, state, joins) in [read(right), read(up), read(left), read(down)] {
                nodes[side as usize].state = select_unpredictable(joins, State::Waiting, state);
                (waiting.cells[len % BATCH], waiting.origins[len % BATCH]) = (side, node.distance);
                len += usize::from(joins);
            }
            if node.state != State::Goal {
                nodes[cell as usize].state = State::Settled;
            }
            if len > 0 {
                horizon = lesser(horizon, node.distance);
            }
        }
        waiting.len = len;
    }

    /// Distances are measured from each cell's origin, so that `f32` lanes lose nothing of a step.
    #[inline(never)]
    fn gather(&self, waiting: &Waiting, updates: &mut Updates<T>) {
        let least_cost_per_distance = LEAST_HALF_STEP / self.stencils.half_step();
        for row in 0..waiting.len.min(BATCH) {
            let (cell, origin) = (waiting.cells[row], waiting.origins[row]);
            for (place, next) in self.ring(cell).into_iter().enumerate() {
                updates.costs[place][row] = next.cost;
                updates.distances[place][row] = T::from_f64(next.distance - origin);
            }
            let (node, coords) = (&self.nodes[cell as usize], self.stencils.coords(cell));
            updates.own_costs[row] =
                greater(node.cost, T::from_f64(origin * least_cost_per_distance));
            if node.on_border {
                updates.set_triangles(row, self.stencils.border_triangles(coords));
            } else {
                let [x, y, _] = self.stencils.on_face(coords);
                updates.set_position(row, x, y);
            }
        }
    }

    #[inline(never)]
    fn scatter(&mut self, waiting: &Waiting, updates: &Updates<T>) {
        let half_step = self.stencils.half_step();
        for row in 0..waiting.len.min(BATCH) {
            let (cell, origin) = (waiting.cells[row], waiting.origins[row]);
            let node = &mut self.nodes[cell as usize];
            if node.state == State::Waiting {
                node.state = State::Open;
                let (rest, way) = updates.result(row);
                let distance = greater(origin + rest, origin.step(1));
                if node.offer(distance, way) {
                    self.queue.push(cell, node.window(half_step));
                }
            }
        }
    }
}

/// The greater of two numbers, or `b` if either is NaN. Unlike `f64::max`, it is one instruction.
#[inline(always)]
fn greater<T: Real>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The lesser of two numbers, as [`greater`].
#[inline(always)]
fn lesser<T: Real>(a: T, b: T) -> T {
    if a < b { a } else { b }
}
