//! Flow fields.

use super::*;
use crate::CubeGrid;

/// The four corners of a cell. Each is two of its side neighbours, then the cell that lies
/// diagonally between those. At a vertex of the cube, where there is none, it is the second again.
fn corners(grid: CubeGrid, cell: usize) -> [[usize; 3]; 4] {
    let [left, right, down, up] = grid.adjacent(cell as u32);
    [[left, down], [left, up], [right, down], [right, up]].map(|[a, b]| {
        let is_between = |next: &u32| *next as usize != cell && grid.adjacent(b).contains(next);
        let diagonal = grid.adjacent(a).into_iter().find(is_between).unwrap_or(b);
        [a, b, diagonal].map(|cell| cell as usize)
    })
}

/// The distance and the direction that a [`FlowField`](crate::FlowField) gives at the centre of
/// each cell, by fast marching on true arcs. It takes time in proportion to the square of the
/// number of cells.
///
/// A cell tries the way to each side neighbour's centre, and sixteen ways toward each diagonal one
/// from each side. Half of a way is charged at the cell's cost, and half at the highest cost among
/// the neighbours that it might cross. Cells that touch a goal's cell also try the arc to the goal.
/// No cell is nearer than all four of its side neighbours, since a walker must leave by a side.
pub fn flow_field(
    planet: &Planet<f64>,
    grid: CubeGrid,
    costs: &[f64],
    goals: &[Vector],
) -> Vec<(f64, Vector)> {
    let cells = 0..grid.cell_count();
    let centers: Vec<_> = cells.clone().map(|at| cell_center(planet, grid, at as u32)).collect();
    let corners: Vec<_> = cells.clone().map(|at| corners(grid, at)).collect();
    let highest = |cells: &[usize]| cells.iter().map(|&at| costs[at]).fold(0.0, f64::max);
    // For each cell, the cost of its way and the first point on that.
    let mut ways: Vec<_> = centers.iter().map(|&center| (f64::INFINITY, center)).collect();
    let offer = |ways: &mut [(f64, Vector)], from: usize, to: Vector, rate: f64, rest: f64| {
        let total = rest + rate * distance(planet, centers[from], to);
        if total < ways[from].0 {
            ways[from] = (total, to);
        }
    };

    let homes: Vec<_> = goals.iter().map(|&goal| cell(planet, grid, goal) as usize).collect();
    for (&goal, &home) in goals.iter().zip(&homes) {
        offer(&mut ways, home, goal, costs[home], 0.0);
        for [a, b, diagonal] in corners[home] {
            for crossed in [&[a, home][..], &[b, home], &[diagonal, a, b, home]] {
                if !homes.contains(&crossed[0]) {
                    let rate = (costs[crossed[0]] + highest(crossed)) / 2.0;
                    offer(&mut ways, crossed[0], goal, rate, 0.0);
                }
            }
        }
    }

    let mut settled = vec![false; costs.len()];
    while let Some(nearest) = (cells.clone())
        .filter(|&at| !settled[at] && ways[at].0.is_finite())
        .min_by(|&a, &b| ways[a].0.total_cmp(&ways[b].0))
    {
        settled[nearest] = true;
        let ring = corners[nearest].into_iter().flatten();
        for from in ring.filter(|&at| !settled[at] && !homes.contains(&at)) {
            if !grid.adjacent(from as u32).iter().any(|&side| settled[side as usize]) {
                continue;
            }
            for corner @ [a, b, diagonal] in corners[from] {
                for (side, step) in (0..=16).flat_map(|step| [(a, step), (b, step)]) {
                    let t = f64::from(step) / 16.0;
                    let (rest, beyond) = match step {
                        0 => (ways[side].0, costs[side]),
                        16 => (ways[diagonal].0, highest(&corner)),
                        _ => (ways[side].0 * (1.0 - t) + ways[diagonal].0 * t, highest(&corner)),
                    };
                    if rest < ways[from].0 {
                        let to = mix(centers[side], 1.0 - t, centers[diagonal], t);
                        offer(&mut ways, from, to, (costs[from] + beyond) / 2.0, rest);
                    }
                }
            }
            ways[from].0 = ways[from].0.max(ways[nearest].0);
        }
    }

    let finish = |(&center, (total, to)): (&Vector, (f64, Vector))| match total.is_finite() {
        true => (total, direction(planet, center, to)),
        false => (total, [0.0; 3]),
    };
    centers.iter().zip(ways).map(finish).collect()
}
