//! The peer: Dijkstra's algorithm on a binary heap, over each cell's eight neighbours.
//!
//! It takes every short cut. Steps are 1 or √2 long whatever a cell's shape, sums are in `f32`, a
//! heap entry is one integer, and it finds no directions.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::SQRT_2;

use planetoid::CubeGrid;

pub struct Dijkstra {
    grid: CubeGrid,
    distances: Vec<f32>,
    /// The bits of a distance, above the number of a cell.
    heap: BinaryHeap<Reverse<u64>>,
}

impl Dijkstra {
    pub fn new(grid: CubeGrid) -> Self {
        Self { grid, distances: vec![0.0; grid.cell_count()], heap: BinaryHeap::new() }
    }

    /// Returns the distance of the last cell to be settled.
    pub fn run(&mut self, costs: &[f32], goal: u32) -> f32 {
        let Self { grid, distances, heap } = self;
        distances.fill(f32::INFINITY);
        distances[goal as usize] = 0.0;
        heap.push(Reverse(goal.into()));
        let mut farthest = 0.0;
        while let Some(Reverse(entry)) = heap.pop() {
            let (distance, cell) = (f32::from_bits((entry >> 32) as u32), entry as u32);
            if distance > distances[cell as usize] {
                continue;
            }
            farthest = distance;
            let mut relax = |next: u32, length: f32| {
                let total = distance + 0.5 * length * (costs[cell as usize] + costs[next as usize]);
                if total < distances[next as usize] {
                    distances[next as usize] = total;
                    heap.push(Reverse(u64::from(total.to_bits()) << 32 | u64::from(next)));
                }
            };
            let sides @ [left, right, down, up] = grid.adjacent(cell);
            sides.into_iter().for_each(|side| relax(side, 1.0));
            let is_inner =
                right.wrapping_sub(left) == 2 && up.wrapping_sub(down) == 2 * grid.resolution();
            for [a, b] in [[left, down], [left, up], [right, down], [right, up]] {
                if costs[a as usize] + costs[b as usize] < f32::INFINITY {
                    let diagonal =
                        if is_inner { Some(a + b - cell) } else { between(*grid, cell, a, b) };
                    diagonal.into_iter().for_each(|diagonal| relax(diagonal, SQRT_2));
                }
            }
        }
        farthest
    }
}

/// The cell other than `cell` that shares a side with both `a` and `b`.
fn between(grid: CubeGrid, cell: u32, a: u32, b: u32) -> Option<u32> {
    let beside_b = grid.adjacent(b);
    grid.adjacent(a).into_iter().find(|next| *next != cell && beside_b.contains(next))
}
