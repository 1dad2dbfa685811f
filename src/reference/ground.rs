//! Cells, terrain, rays and scattering.

use std::f64::consts::{FRAC_PI_2, PI};

use super::*;
use crate::{CubeGrid, Terrain};

/// For each face of the cube: its outward direction, then the directions in which its column and
/// row numbers grow.
fn faces() -> [[Vector; 3]; 6] {
    let minus = |axis| scale(axis, -1.0);
    [
        [X, Y, Z],
        [minus(X), minus(Y), Z],
        [Y, Z, X],
        [minus(Y), minus(Z), X],
        [Z, X, Y],
        [minus(Z), minus(X), Y],
    ]
}

/// For a direction in planet space: the face that it passes through, the column and row of its
/// cell, and its fractional position within that cell.
fn locate(grid: CubeGrid, direction: Vector) -> (usize, [usize; 2], [f64; 2]) {
    let facing = |face: &usize| -dot(direction, faces()[*face][0]);
    let face = (0..6).min_by(|a, b| facing(a).total_cmp(&facing(b))).unwrap_or(0);
    let [outward, across, upward] = faces()[face];
    let cells = f64::from(grid.resolution());
    let position = [across, upward].map(|axis| {
        (dot(direction, axis).atan2(dot(direction, outward)) / FRAC_PI_2 + 0.5) * cells
    });
    let whole = position.map(|position| position.floor().clamp(0.0, cells - 1.0));
    (face, whole.map(|whole| whole as usize), from_fn(|i| position[i] - whole[i]))
}

/// The unit vector in planet space to a position on a face, measured in cells from the face's
/// corner. A position past an edge continues onto the next face.
fn direction_at(grid: CubeGrid, face: usize, position: [f64; 2]) -> Vector {
    let [outward, across, upward] = faces()[face];
    let [x, y] = position.map(|cells| (cells / f64::from(grid.resolution()) - 0.5) * FRAC_PI_2);
    let edge = PI / 4.0;
    let z = edge - (x.abs().max(y.abs()) - edge).max(0.0);
    let [x, y] = [x, y].map(|angle| angle.clamp(-edge, edge).tan());
    unit(add(scale(outward, z.tan()), mix(across, x, upward, y))).unwrap_or(outward)
}

/// Bilinear interpolation of `sample` over the four corners of the cell that `direction` is in.
fn bilinear(
    grid: CubeGrid,
    direction: Vector,
    sample: impl Fn(usize, [usize; 2]) -> Vector,
) -> Vector {
    let (face, [column, row], [x, y]) = locate(grid, direction);
    let along = |row| mix(sample(face, [column, row]), 1.0 - x, sample(face, [column + 1, row]), x);
    mix(along(row), 1.0 - y, along(row + 1), y)
}

fn sample(terrain: &Terrain<f64>, face: usize, [column, row]: [usize; 2]) -> f64 {
    let side = terrain.grid().resolution() as usize + 1;
    terrain.heights()[(face * side + row) * side + column]
}

fn height_toward(terrain: &Terrain<f64>, direction: Vector) -> f64 {
    bilinear(terrain.grid(), direction, |face, corner| [sample(terrain, face, corner); 3])[0]
}

/// The horizontal gradient at a sample, in height per radian, from central differences along both
/// axes of the grid.
fn gradient(terrain: &Terrain<f64>, face: usize, corner: [usize; 2]) -> Vector {
    let grid = terrain.grid();
    let [x, y] = corner.map(|line| line as f64);
    let here = direction_at(grid, face, [x, y]);
    let difference = |from, to| {
        let [from, to] = [from, to].map(|position| direction_at(grid, face, position));
        let nearest = |direction| {
            let (face, cell, across) = locate(grid, direction);
            sample(terrain, face, from_fn(|i| cell[i] + across[i].round() as usize))
        };
        let chord = sub(to, from);
        (mix(chord, 1.0, here, -dot(chord, here)), nearest(to) - nearest(from))
    };
    let (a, rise_a) = difference([x - 1.0, y], [x + 1.0, y]);
    let (b, rise_b) = difference([x, y - 1.0], [x, y + 1.0]);
    let area = length(cross(a, b)).powi(2);
    let along_a = (rise_a * dot(b, b) - rise_b * dot(a, b)) / area;
    let along_b = (rise_b * dot(a, a) - rise_a * dot(a, b)) / area;
    mix(a, along_a, b, along_b)
}

/// Picks the face whose axis is nearest to the point, and finds the column and row by an arctangent
/// each.
pub fn cell(planet: &Planet<f64>, grid: CubeGrid, point: Vector) -> u32 {
    let (face, [column, row], _) = locate(grid, direction_to_planet(planet, offset(planet, point)));
    let side = grid.resolution() as usize;
    ((face * side + row) * side + column) as u32
}

/// Inverts [`cell`], with a tangent for each of the column and the row. The argument `cell` must be
/// one of the grid's cells.
pub fn cell_center(planet: &Planet<f64>, grid: CubeGrid, cell: u32) -> Vector {
    let side = grid.resolution();
    let position = [cell % side, cell / side % side].map(|index| f64::from(index) + 0.5);
    let direction = direction_at(grid, (cell / side / side) as usize, position);
    point_to_world(planet, scale(direction, planet.radius()))
}

/// Bilinear interpolation of the four samples around the point.
pub fn ground_height(planet: &Planet<f64>, terrain: &Terrain<f64>, point: Vector) -> f64 {
    height_toward(terrain, direction_to_planet(planet, offset(planet, point)))
}

/// [`ground_height`], and the normal. That is up minus the slope, where the slope is the bilinear
/// interpolation of the gradients at the four samples.
pub fn ground_one(planet: &Planet<f64>, terrain: &Terrain<f64>, point: Vector) -> (f64, Vector) {
    let direction = direction_to_planet(planet, offset(planet, point));
    let blended =
        bilinear(terrain.grid(), direction, |face, corner| gradient(terrain, face, corner));
    let height = ground_height(planet, terrain, point);
    let up = up(planet, point);
    let slope = cross(cross(up, direction_to_world(planet, blended)), up);
    (height, unit(mix(up, length_at(planet, height), slope, -1.0)).unwrap_or(up))
}

/// Marches a sixteenth of a cell at a time, and then bisects. It has no tolerance, and can pass
/// through ground that is thinner than a step.
pub fn cast_ray(
    planet: &Planet<f64>,
    terrain: &Terrain<f64>,
    origin: Vector,
    direction: Vector,
    range: f64,
) -> f64 {
    let buried = |point| height(planet, point) < ground_height(planet, terrain, point);
    if buried(origin) {
        return 0.0;
    }
    let Some(direction) = unit(direction) else { return f64::INFINITY };
    let at = |distance| mix(origin, 1.0, direction, distance);
    let [low, high] = [terrain.lowest(), terrain.highest()].map(|height| length_at(planet, height));
    let stride = low.max(high) / f64::from(16 * terrain.grid().resolution().max(32));
    let end = range.min(from_center(planet, origin) + low.max(high) + stride);
    let mut clear = 0.0;
    while clear < end {
        let above_all = height(planet, at(clear)) - terrain.highest();
        let mut under = end.min(clear + stride.max(above_all));
        if buried(at(under)) {
            for _ in 0..60 {
                let middle = (clear + under) / 2.0;
                *(if buried(at(middle)) { &mut under } else { &mut clear }) = middle;
            }
            return under;
        }
        clear = under;
    }
    f64::INFINITY
}

/// Whether [`cast_ray`] meets nothing on the way.
pub fn visible_one(planet: &Planet<f64>, terrain: &Terrain<f64>, from: Vector, to: Vector) -> bool {
    cast_ray(planet, terrain, from, sub(to, from), length(sub(to, from))) == f64::INFINITY
}

/// The [`destination`] on the rim of the concentric disc that has the fraction `random[0]` of the
/// whole disc's area. `random[1]` gives the bearing.
pub fn scatter_one(planet: &Planet<f64>, center: Vector, radius: f64, random: [f64; 2]) -> Vector {
    let half = (radius / planet.radius()).min(PI) / 2.0;
    let inside = random[0] * half.sin().powi(2);
    let outside = (1.0 - random[0]) * half.sin().powi(2) + half.cos().powi(2);
    let angle = 2.0 * inside.sqrt().atan2(outside.sqrt());
    destination(planet, center, 360.0 * random[1], angle * planet.radius())
}
