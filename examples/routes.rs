//! Walkers find their way to one goal, round the water of a planet of islands.
//!
//! `cargo run --release --example routes` draws their tracks in `routes.png`, over bands of equal
//! cost.

use glam::Vec3;
use image::{Rgb, RgbImage};
use planetoid::{CubeGrid, FlowField, Planet, Terrain, Vec3s};

/// The picture has one pixel for each unit of length.
const RADIUS: f32 = 320.0;
const SIZE: u32 = 660;
/// The camera looks down at a vertex of the cube, where three faces of the grid meet.
const TOWARD_CAMERA: Vec3 = Vec3::splat(0.577_350_26);
const GOAL: Vec3 = Vec3::new(0.25, 0.9, 0.35);
const BAND: f32 = 30.0;

fn hills([x, y, z]: [f32; 3]) -> f32 {
    let broad = (8.0 * x + 3.0 * z).sin() * (7.0 * y - 4.0 * z + 1.0).sin();
    5.0 + 14.0 * broad + 3.0 * (19.0 * z + 11.0 * x).sin() * (17.0 * y).cos()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (planet, terrain) = (Planet::new(RADIUS)?, Terrain::from_fn(256, hills)?);
    let (mut points, mut heights, mut normals) = (Vec3s::new(), Vec::new(), Vec3s::new());
    planet.cell_centers(terrain.grid(), &mut points)?;
    planet.ground(&terrain, &points, &mut heights, &mut normals)?;
    let cost = |((center, &height), normal): (([f32; 3], &f32), [f32; 3])| {
        let cosine = Vec3::from(normal).dot(planet.up(center).into());
        if height < 0.0 { f32::INFINITY } else { 1.0 / cosine.powi(4) }
    };
    let costs: Vec<f32> = points.iter().zip(&heights).zip(&normals).map(cost).collect();
    let field = FlowField::new(&planet, terrain.grid(), &costs, GOAL)?;

    // Past the planet's rim, a pixel's point is NaN.
    let ((right, up), middle) = (TOWARD_CAMERA.any_orthonormal_pair(), SIZE as f32 / 2.0);
    let mut image = RgbImage::from_fn(SIZE, SIZE, |x, y| {
        let flat = right * (x as f32 - middle) + up * (middle - y as f32);
        let depth = (RADIUS * RADIUS - flat.length_squared()).sqrt();
        let color = match field.distance(flat + TOWARD_CAMERA * depth) {
            left if left.is_nan() => return Rgb([8, 11, 22]),
            f32::INFINITY => Vec3::new(35.0, 90.0, 150.0),
            left if left % (2.0 * BAND) < BAND => Vec3::new(85.0, 135.0, 75.0),
            _ => Vec3::new(70.0, 118.0, 66.0),
        };
        Rgb((color * (0.55 + 0.45 * depth / RADIUS)).to_array().map(|part| part as u8))
    });
    let mut mark = |point: Vec3, reach: i32, color: [u8; 3]| {
        let (x, y) = ((middle + point.dot(right)) as i32, (middle - point.dot(up)) as i32);
        for (dx, dy) in (-reach..=reach).flat_map(|dx| (-reach..=reach).map(move |dy| (dx, dy))) {
            if point.dot(TOWARD_CAMERA) > 0.0 && dx * dx + dy * dy <= reach * reach {
                image.put_pixel((x + dx) as u32, (y + dy) as u32, Rgb(color));
            }
        }
    };

    let (mut walkers, mut ways) = (Vec3s::new(), Vec3s::new());
    planet.cell_centers(CubeGrid::new(7)?, &mut walkers)?;
    walkers.retain(|at| TOWARD_CAMERA.dot(at.into()) > 0.0 && field.distance(at).is_finite());
    walkers.iter().for_each(|walker| mark(walker.into(), 2, [255, 240, 190]));
    for _ in 0..3000 {
        field.directions(&walkers, &mut ways)?;
        planet.advance(&mut walkers, &mut ways, 0.4)?;
        walkers.iter().for_each(|walker| mark(walker.into(), 0, [255, 240, 190]));
    }
    mark(planet.at_height(GOAL, 0.0).into(), 6, [235, 45, 45]);
    Ok(image.save("routes.png")?)
}
