use bytemuck::must_cast_slice;
use glam::{Vec3, Vec3A};
use planetoid::Vec3s;

fn copy(translations: &[Vec3A], points: &mut Vec3s<f32>) {
    points.copy_from_rows(must_cast_slice::<Vec3, [f32; 3]>(translations));
}

fn main() {}
