//! Draws the planet from orbit and a battle from the air, by casting a ray for each pixel.

use glam::Vec3;
use image::{Rgb, RgbImage};
use planetoid::{Error, Terrain, Vec3s};

use crate::army::Armies;
use crate::islands::{Islands, TEAMS};

const HEIGHT: u32 = 480;
const WIDTHS: [u32; 2] = [480, 760];
/// The distance to the screen, in pixels.
const FOCAL_LENGTH: f32 = 700.0;
const SPACE: Vec3 = Vec3::new(8.0, 11.0, 22.0);
const COLORS: [[u8; 3]; TEAMS] = [[235, 45, 45], [255, 225, 40], [190, 70, 255], [250, 250, 250]];

struct Camera {
    eye: Vec3,
    forward: Vec3,
    right: Vec3,
    up: Vec3,
    width: u32,
}

impl Camera {
    fn new(eye: Vec3, target: Vec3, upward: Vec3, width: u32) -> Self {
        let forward = (target - eye).normalize();
        let right = forward.cross(upward).normalize();
        Self { eye, forward, right, up: right.cross(forward), width }
    }

    /// The unit vector through each pixel, row by row.
    fn directions(&self) -> Vec3s<f32> {
        let through = |pixel: u32| {
            let x = (pixel % self.width) as f32 - self.width as f32 / 2.0;
            let y = HEIGHT as f32 / 2.0 - (pixel / self.width) as f32;
            (self.forward * FOCAL_LENGTH + self.right * x + self.up * y).normalize()
        };
        (0..self.width * HEIGHT).map(through).collect()
    }

    /// The pixel that `point` is in, if any.
    fn project(&self, point: Vec3) -> Option<[u32; 2]> {
        let way = point - self.eye;
        let scale = FOCAL_LENGTH / way.dot(self.forward);
        let x = self.width as f32 / 2.0 + way.dot(self.right) * scale;
        let y = HEIGHT as f32 / 2.0 - way.dot(self.up) * scale;
        let inside = (0.0..self.width as f32).contains(&x) && (0.0..HEIGHT as f32).contains(&y);
        (inside && scale > 0.0).then_some([x as u32, y as u32])
    }
}

pub fn draw(armies: &Armies) -> Result<RgbImage, Error> {
    let battle = thickest_fight(armies)?;
    let frame = armies.islands.planet.frame(battle);
    let [up, north, east] = [frame.up, frame.north, frame.east].map(Vec3::from);
    let sun = (up * 0.5 - east * 0.85 + north * 0.1).normalize() * 1e6;
    let orbit = Camera::new(battle * 3.3, Vec3::ZERO, north, WIDTHS[0]);
    let air =
        Camera::new(battle + up * 230.0 - north * 330.0, battle + north * 25.0, up, WIDTHS[1]);

    let mut image = RgbImage::new(WIDTHS.iter().sum(), HEIGHT);
    for (camera, left, walker_pixels) in [(orbit, 0, 1), (air, WIDTHS[0], 2)] {
        let mut view = ground(&armies.islands, &camera, sun)?;
        add_walkers(armies, &camera, walker_pixels, &mut view)?;
        image::imageops::replace(&mut image, &view, left.into(), 0);
    }
    Ok(image)
}

/// Where a walker stands in the coarse cell that has the most who are shooting.
fn thickest_fight(Armies { islands, walkers, .. }: &Armies) -> Result<Vec3, Error> {
    let grid = planetoid::CubeGrid::new(8)?;
    let (mut cells, mut counts) = (Vec::new(), vec![0; grid.cell_count()]);
    islands.planet.cells(grid, &walkers.positions, &mut cells)?;
    for (&cell, &speed) in cells.iter().zip(&walkers.speeds) {
        counts[cell as usize] += u32::from(speed == 0.0);
    }
    let thickest = (0..).zip(counts).max_by_key(|&(_, count)| count).map_or(0, |(cell, _)| cell);
    Ok(islands.planet.cell_center(grid, thickest).into())
}

/// The land and the sea, with their shadows.
fn ground(islands: &Islands, camera: &Camera, sun: Vec3) -> Result<RgbImage, Error> {
    let Islands { planet, terrain, .. } = islands;
    let directions = camera.directions();
    let (mut distances, mut to_sea) = (Vec::new(), Vec::new());
    planet.cast_rays(&Terrain::flat(), camera.eye, &directions, f32::INFINITY, &mut to_sea)?;
    planet.cast_rays(terrain, camera.eye, &directions, &to_sea, &mut distances)?;
    distances.iter_mut().zip(&to_sea).for_each(|(distance, &sea)| *distance = distance.min(sea));

    // A ray that misses gives a point that is not finite, and so a height that is NaN.
    let mut hits = Vec3s::new();
    hits.resize(directions.len(), camera.eye);
    planet.add_scaled(&mut hits, &directions, &distances)?;
    let (mut heights, mut normals, mut lit) = (Vec::new(), Vec3s::new(), Vec::new());
    planet.ground(terrain, &hits, &mut heights, &mut normals)?;
    planet.visible(terrain, &hits, sun, &mut lit)?;

    let mut image = RgbImage::new(camera.width, HEIGHT);
    let surfaces = hits.iter().zip(&normals).zip(heights).zip(lit);
    for (pixel, (((hit, normal), height), lit)) in image.pixels_mut().zip(surfaces) {
        let normal = Vec3::from(if height < 0.0 { planet.up(hit) } else { normal });
        let light = if lit { normal.dot(sun.normalize()).max(0.0) } else { 0.0 };
        let color = if height.is_nan() { SPACE } else { color_at(height) * (0.33 + 0.95 * light) };
        *pixel = Rgb(color.to_array().map(|part| part as u8));
    }
    Ok(image)
}

fn color_at(height: f32) -> Vec3 {
    const BANDS: [(f32, Vec3); 6] = [
        (-12.0, Vec3::new(20.0, 55.0, 115.0)),
        (0.0, Vec3::new(60.0, 140.0, 175.0)),
        (0.1, Vec3::new(190.0, 180.0, 135.0)),
        (2.5, Vec3::new(80.0, 130.0, 70.0)),
        (16.0, Vec3::new(55.0, 95.0, 60.0)),
        (30.0, Vec3::new(125.0, 115.0, 105.0)),
    ];
    let above = BANDS.partition_point(|&(from, _)| from < height).clamp(1, BANDS.len() - 1);
    let [(low, from), (high, to)] = [BANDS[above - 1], BANDS[above]];
    from.lerp(to, ((height - low) / (high - low)).clamp(0.0, 1.0))
}

/// Marks each walker whose feet the camera can see.
fn add_walkers(
    armies: &Armies,
    camera: &Camera,
    pixels: u32,
    image: &mut RgbImage,
) -> Result<(), Error> {
    let Armies { islands, walkers, .. } = armies;
    let mut seen = Vec::new();
    islands.planet.visible(&islands.terrain, camera.eye, &walkers.positions, &mut seen)?;
    for ((position, team), seen) in walkers.positions.iter().zip(&walkers.teams).zip(seen) {
        if seen && let Some([x, y]) = camera.project(position.into()) {
            for y in (0..=y).rev().take(pixels as usize) {
                image.put_pixel(x, y, Rgb(COLORS[team.trailing_zeros() as usize]));
            }
        }
    }
    Ok(())
}
