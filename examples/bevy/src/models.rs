//! The plane, a bird and a tree, built from Bevy's shapes. Each has +Y up, and faces -Z.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;

pub const PINK: Srgba = Srgba::rgb(1.0, 0.5, 0.75);
pub const YELLOW: Srgba = Srgba::rgb(1.0, 0.85, 0.1);

/// A matte material that shows the colours of a mesh's vertices.
#[derive(Resource)]
pub struct Paint(Handle<StandardMaterial>);

impl Paint {
    pub fn material(&self) -> MeshMaterial3d<StandardMaterial> {
        MeshMaterial3d(self.0.clone())
    }
}

impl FromWorld for Paint {
    fn from_world(world: &mut World) -> Self {
        let matte = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..default() };
        Self(world.resource_mut::<Assets<StandardMaterial>>().add(matte))
    }
}

pub fn plane() -> Result<Mesh> {
    let block = |x, y, z| Mesh::from(Cuboid::new(x, y, z));
    let body = Mesh::from(Capsule3d::new(0.5, 4.4)).rotated_by(Quat::from_rotation_x(FRAC_PI_2));
    join([
        part(body, Vec3::ZERO, Srgba::WHITE),
        part(Sphere::new(0.42), vec3(0.0, 0.4, -1.4), Srgba::gray(0.2)),
        part(block(7.0, 0.15, 1.3), vec3(0.0, 0.0, -0.8), YELLOW),
        part(block(2.6, 0.1, 0.7), vec3(0.0, 0.2, 2.3), YELLOW),
        part(block(0.12, 1.2, 0.8), vec3(0.0, 0.8, 2.3), YELLOW),
    ])
}

pub fn bird(color: Srgba) -> Result<Mesh> {
    let (beak, tail) = (vec3(0.0, 0.0, -1.3), vec3(0.0, 0.0, 0.5));
    // Each wing is two triangles back to back, so that it shows from above and from below.
    let wings = [vec3(-1.9, 0.6, 1.0), vec3(1.9, 0.6, 1.0)]
        .map(|tip| [Triangle3d::new(beak, tail, tip), Triangle3d::new(tail, beak, tip)]);
    let mesh = join(wings.into_iter().flatten().map(|side| part(side, Vec3::ZERO, color)))?;
    // Both sides are lit as the top is, or a bird would be a dark speck from below.
    let normals = vec![Vec3::Y; mesh.count_vertices()];
    Ok(mesh.with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals))
}

pub fn tree() -> Result<Mesh> {
    let crown = Cone::new(1.8, 5.5).mesh().resolution(6);
    join([
        part(Cuboid::new(0.5, 3.0, 0.5), Vec3::Y * 0.5, Srgba::rgb(0.3, 0.27, 0.22)),
        part(crown, Vec3::Y * 4.2, Srgba::rgb(0.08, 0.4, 0.26)),
    ])
}

fn part(shape: impl Into<Mesh>, at: Vec3, color: Srgba) -> Mesh {
    let mesh = shape.into().translated_by(at);
    let colors = vec![LinearRgba::from(color).to_f32_array(); mesh.count_vertices()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

fn join(parts: impl IntoIterator<Item = Mesh>) -> Result<Mesh> {
    let mut parts = parts.into_iter();
    let mut whole = parts.next().ok_or("a model needs a part")?;
    parts.try_for_each(|part| whole.merge(&part))?;
    Ok(whole)
}
