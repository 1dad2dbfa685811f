//! The grid: its cells' sizes, how they join, and which one a point is in.

use std::collections::VecDeque;
use std::f64::consts::{FRAC_PI_2, SQRT_2};

use glam::DVec3;
use planetoid::{CubeGrid, NO_CELL, Planet, Real, Terrain, Vec3s, reference};

use super::scene::{columns, direction, epsilon, vectors};
use crate::support::generate::Generator;
use crate::support::{assert_all_near, bound, on_every_backend, widen};

in_both_precisions!(cells_match_the_reference, centers_match_the_reference_and_lie_in_their_cells);

const RESOLUTIONS: [u32; 7] = [1, 2, 3, 8, 61, 512, CubeGrid::MAX_RESOLUTION];

fn cells_match_the_reference<T: Real>() {
    let mut generator = Generator::new(1);
    for grid in RESOLUTIONS.repeat(4).into_iter().map(|cells| CubeGrid::new(cells).unwrap()) {
        let twins = generator.planet::<T>();
        let (exact, center) = (twins.exact, DVec3::from(twins.exact.center()));
        let at_rest = exact.with_center([0.0; 3]).unwrap();
        let mut points = columns::<T>((0..300).map(|_| {
            let local = direction(&mut generator, grid.resolution()) * exact.radius();
            reference::point_to_world(&exact, local.into()).into()
        }));
        generator.points::<T>(&exact, 100).into_iter().for_each(|point| points.push(point));
        for planet in on_every_backend(twins.planet) {
            let mut cells = Vec::new();
            planet.cells(grid, &points, &mut cells).unwrap();
            for (point, cell) in vectors(&points).into_iter().zip(cells) {
                // Within rounding of a line, the cell on its other side is right too.
                let stand_in = DVec3::from(reference::at_height(&at_rest, [0.0; 3], 0.0));
                let offset = if point == center { stand_in } else { point - center };
                let blur = 3.0 * epsilon::<T>() * offset.length();
                let mut nearby = (0..27).map(|at| {
                    let shift = [1, 3, 9].map(|place| f64::from((at / place + 1) % 3 - 1) * blur);
                    reference::cell(&at_rest, grid, (offset + DVec3::from(shift)).into())
                });
                assert!(
                    nearby.any(|near| near == cell),
                    "{point} in {cell} of {grid:?}, {planet:?}"
                );
            }
        }
    }
}

fn centers_match_the_reference_and_lie_in_their_cells<T: Real>() {
    let mut generator = Generator::new(2);
    for grid in RESOLUTIONS.repeat(2).into_iter().map(|cells| CubeGrid::new(cells).unwrap()) {
        let twins = generator.planet::<T>();
        let last = grid.cell_count() as u32 - 1;
        let some: Vec<u32> = (0..=last).step_by(last as usize / 300 + 1).chain([last]).collect();
        let size = twins.exact.radius() + DVec3::from(twins.exact.center()).length();
        for planet in on_every_backend(twins.planet) {
            let (mut centers, mut all, mut cells) = (Vec3s::new(), Vec3s::new(), Vec::new());
            planet.centers_of_cells(grid, &some, &mut centers).unwrap();
            for (center, &cell) in centers.iter().zip(&some) {
                let expected = reference::cell_center(&twins.exact, grid, cell);
                assert_all_near(center, expected, bound::<T>() * size);
                assert_eq!(planet.cell_center(grid, cell), center);
            }
            planet.cells(grid, &centers, &mut cells).unwrap();
            assert_eq!(cells, some);
            if grid.resolution() < 100 {
                planet.cell_centers(grid, &mut all).unwrap();
                assert_eq!(all.len(), grid.cell_count());
                assert!(
                    some.iter().map(|&cell| all.get(cell as usize).unwrap()).eq(centers.iter())
                );
            }
            assert!(widen(planet.cell_center(grid, last + 1)).iter().all(|part| part.is_nan()));
        }
    }
}

#[test]
fn areas_are_within_the_root_of_two_and_cover_the_sphere() {
    for cells in [1, 2, 3, 10, 65] {
        let terrain = Terrain::<f64>::from_fn(cells, |_| 0.0).unwrap();
        let side = cells as usize + 1;
        let triangle = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(|index| DVec3::from(terrain.direction(index).unwrap()));
            2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        // Each is positive only if every face winds the same way.
        let areas: Vec<f64> = (0..6 * side * side)
            .filter(|at| at % side < side - 1 && at / side % side < side - 1)
            .map(|at| {
                triangle([at, at + 1, at + side]) + triangle([at + 1, at + side + 1, at + side])
            })
            .collect();
        let least = areas.iter().copied().fold(f64::INFINITY, f64::min);
        assert!(areas.iter().all(|area| area / least <= SQRT_2) && least > 0.0);
        assert!((areas.iter().sum::<f64>() - 8.0 * FRAC_PI_2).abs() < 1e-9);
    }
}

#[test]
fn adjacent_cells_are_those_across_each_side() {
    let planet = Planet::new(1.0).unwrap();
    for cells in [1, 2, 3, 12] {
        let terrain = Terrain::<f64>::from_fn(cells, |_| 0.0).unwrap();
        let (grid, side) = (terrain.grid(), cells as usize + 1);
        for cell in 0..grid.cell_count() as u32 {
            let first = (cell + cell / cells + cell / cells / cells * (cells + 1)) as usize;
            let corner = |at: usize| DVec3::from(terrain.direction(first + at).unwrap());
            let center = DVec3::from(planet.cell_center(grid, cell));
            let across = [[0, side], [1, side + 1], [0, 1], [side, side + 1]].map(|[from, to]| {
                let beyond = center.lerp((corner(from) + corner(to)).normalize(), 1.01);
                reference::cell(&planet, grid, beyond.into())
            });
            assert_eq!(grid.adjacent(cell), across);
        }
        assert_eq!(grid.adjacent(grid.cell_count() as u32), [NO_CELL; 4]);
        assert_eq!(grid.adjacent(NO_CELL), [NO_CELL; 4]);
    }
    let finest = CubeGrid::new(CubeGrid::MAX_RESOLUTION).unwrap();
    for cell in [0, finest.cell_count() as u32 - 1] {
        assert!(finest.adjacent(cell).iter().all(|&next| finest.adjacent(next).contains(&cell)));
    }
}

#[test]
fn a_search_over_adjacent_cells_reaches_the_antipode_in_half_a_turn() {
    let (planet, grid) = (Planet::new(1.0_f32).unwrap(), CubeGrid::new(9).unwrap());
    let [start, end] = [1.0, -1.0].map(|y| planet.cell(grid, [0.0, y, 0.0]));
    let mut steps = vec![None; grid.cell_count()];
    let mut queue = VecDeque::from([(start, 0)]);
    while let Some((cell, count)) = queue.pop_front() {
        if steps[cell as usize].is_none() {
            steps[cell as usize] = Some(count);
            queue.extend(grid.adjacent(cell).map(|next| (next, count + 1)));
        }
    }
    assert!(steps.iter().all(Option::is_some));
    assert_eq!(steps[end as usize], Some(18));
}
