//! Trees, which stand on the slopes until a crater takes them.

use bevy::prelude::*;
use planetoid::{Quats, Vec2s, Vec3s};

use crate::{
    globe::Globe,
    ground::{CRATER_RADIUS, Dig},
    models::{self, Paint},
};

const SEEDS: usize = 4000;
/// A seed grows if it falls between the beach and the rocks.
const HEIGHTS: std::ops::Range<f32> = 3.0..20.0;

#[derive(Component)]
pub struct Tree;

pub fn spawn(
    mut commands: Commands,
    globe: Res<Globe>,
    paint: Res<Paint>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let (planet, mut rng) = (globe.planet, fastrand::Rng::with_seed(1));
    let random: Vec2s<f32> = (0..SEEDS).map(|_| [rng.f32(), rng.f32()]).collect();
    let (mut seeds, mut heights) = (Vec3s::new(), Vec::new());
    let (mut normals, mut rotations) = (Vec3s::new(), Quats::new());
    planet.scatter(planet.north_pole(), f32::INFINITY, &random, &mut seeds)?;
    planet.ground(&globe.land, &seeds, &mut heights, &mut normals)?;
    planet.set_heights(&mut seeds, &heights)?;
    planet.orientations_on(&normals, Vec3::X, &mut rotations)?;

    let mesh = meshes.add(models::tree()?);
    for ((seed, rotation), height) in seeds.iter().zip(&rotations).zip(&heights) {
        if HEIGHTS.contains(height) {
            let transform = Transform {
                translation: seed.into(),
                rotation: Quat::from_array(rotation),
                scale: Vec3::splat(0.7 + 0.6 * rng.f32()),
            };
            commands.spawn((Tree, transform, Mesh3d(mesh.clone()), paint.material()));
        }
    }
    Ok(())
}

pub fn fell(
    dig: On<Dig>,
    mut commands: Commands,
    globe: Res<Globe>,
    trees: Query<(Entity, &Transform), With<Tree>>,
) {
    for (tree, transform) in &trees {
        if globe.planet.distance(transform.translation, dig.0) < CRATER_RADIUS {
            commands.entity(tree).despawn();
        }
    }
}
