use glam::Vec3;
use planetoid::{Planet, Vec3s};

fn heights(planet: &Planet<f32>, points: &[Vec3]) {
    _ = planet.heights(points, &mut Vec::new());
}

fn ups(planet: &Planet<f32>, points: &Vec3s<f32>, out: &mut Vec<[f32; 3]>) {
    _ = planet.ups(points, out);
}

fn main() {}
