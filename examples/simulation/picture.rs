//! Draws each flock on a globe and on a map, coloured by the bearing that it flies on.

use glam::Vec3;
use image::{Rgb, RgbImage};
use planetoid::Error;

use crate::flock::Flock;

const SIDE: u32 = 400;
const GAP: u32 = 8;
const GROUND: Rgb<u8> = Rgb([16, 24, 40]);

pub fn draw(flocks: &[Flock]) -> Result<RgbImage, Error> {
    let mut image = RgbImage::from_pixel(
        3 * SIDE + 3 * GAP,
        flocks.len() as u32 * (SIDE + GAP) + GAP,
        Rgb([0; 3]),
    );
    // The camera looks down from latitude 30, so that a pole is in view.
    let toward = Vec3::new(0.0, 0.5, 0.75_f32.sqrt());
    let up = toward.cross(Vec3::X);

    for (row, flock) in flocks.iter().enumerate() {
        let (top, map_left) = (GAP + row as u32 * (SIDE + GAP), SIDE + 2 * GAP);
        for (x, y) in (0..2 * SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            image.put_pixel(map_left + x, top + y, GROUND);
            if (x as f32 - SIDE as f32 / 2.0).hypot(y as f32 - SIDE as f32 / 2.0)
                < 0.465 * SIDE as f32
            {
                image.put_pixel(GAP + x, top + y, GROUND);
            }
        }

        let (mut ahead, mut bearings) = (flock.birds.clone(), Vec::new());
        flock.ground.advance(&mut ahead, &mut flock.velocities.clone(), 1.0)?;
        flock.ground.bearings(&flock.birds, &ahead, &mut bearings)?;
        let mut plot = |left: u32, x: f32, y: f32, bearing: f32| {
            let color = [0.0, 120.0, 240.0]
                .map(|hue: f32| (160.0 + 95.0 * (bearing - hue).to_radians().cos()) as u8);
            image.put_pixel(
                left + (x * SIDE as f32) as u32,
                top + ((1.0 - y) * SIDE as f32) as u32,
                Rgb(color),
            );
        };
        let drawn = flock.drawn.positions.iter().zip(&flock.drawn.marks);
        for ((bird, [x, y]), bearing) in drawn.zip(bearings) {
            plot(map_left, 2.0 * x, y, bearing);
            // Of a hollow planet, a slice through the centre is in view.
            let bird = Vec3::from(bird) / flock.ground.radius();
            let depth = bird.dot(toward);
            if if flock.ground.is_inverted() { depth.abs() < 0.15 } else { depth > 0.0 } {
                plot(GAP, 0.5 + 0.465 * bird.x, 0.5 + 0.465 * bird.dot(up), bearing);
            }
        }
    }
    Ok(image)
}
