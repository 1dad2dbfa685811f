//! The player's plane. It keeps a rotation of its own and flies along its nose, so it can loop,
//! and cross the centre of a hollow planet.

use bevy::prelude::*;
use planetoid::{Coordinate, Planet};

use crate::{
    globe::Globe,
    models::{self, Paint},
};

const START: Coordinate<f32> = Coordinate { latitude_deg: -50.0, longitude_deg: 0.0, height: 48.0 };
const CRUISE: f32 = 30.0;
const BOOST: f32 = 90.0;
/// These four are in radians a second, at the most.
const PITCH_RATE: f32 = 1.3;
const ROLL_RATE: f32 = 1.6;
const LEVELLING_RATE: f32 = 2.2;
const TURN_RATE: f32 = 1.0;
const CLEARANCE: f32 = 4.0;
/// The ceiling of a little planet. In a hollow one, the plane flies straight above this height,
/// because up swings right round as it passes the centre.
const HIGH: f32 = 150.0;

#[derive(Component)]
pub struct Plane;

pub fn spawn(
    mut commands: Commands,
    globe: Res<Globe>,
    paint: Res<Paint>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let position = globe.planet.position(START)?;
    let rotation = globe.planet.orientation(position, globe.planet.frame(position).north);
    commands.spawn((
        Plane,
        Transform::from_translation(position.into()).with_rotation(Quat::from_array(rotation)),
        Mesh3d(meshes.add(models::plane()?)),
        paint.material(),
    ));
    Ok(())
}

pub fn fly(
    time: Res<Time>,
    keys: Res<ButtonInput<KeyCode>>,
    globe: Res<Globe>,
    mut plane: Single<&mut Transform, With<Plane>>,
) -> Result {
    let (planet, dt) = (globe.planet, time.delta_secs());
    let axis = |more, less| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let right = axis(KeyCode::ArrowRight, KeyCode::ArrowLeft);
    let climb = axis(KeyCode::ArrowUp, KeyCode::ArrowDown);
    let spin = vec3(climb * PITCH_RATE, 0.0, -right * ROLL_RATE);
    plane.rotation = (plane.rotation * Quat::from_scaled_axis(spin * dt)).normalize();

    let from = plane.translation;
    let speed = if keys.pressed(KeyCode::Space) { BOOST } else { CRUISE };
    plane.translation = from + plane.forward() * speed * dt;
    if !planet.is_inverted() || planet.height(plane.translation) < HIGH {
        follow_the_ground(&planet, &mut plane, from, dt);
    } else {
        plane.rotate_local_y(-right * TURN_RATE * dt);
    }

    let (surface, normal) = globe.surface(plane.translation)?;
    let floor = surface + CLEARANCE;
    let ceiling = if planet.is_inverted() { f32::INFINITY } else { HIGH };
    let (height, up) = (planet.height(plane.translation), planet.up(plane.translation));
    if height < floor && plane.forward().dot(normal.into()) < 0.0 {
        skim(&planet, &mut plane, normal, dt);
    } else if height > ceiling && plane.forward().dot(up.into()) > 0.0 {
        skim(&planet, &mut plane, up, dt);
    }
    plane.translation = planet.clamp_height(plane.translation, floor, ceiling).into();
    Ok(())
}

/// Eases the nose round until it points along a surface. The bank is kept, so the plane can turn.
fn skim(planet: &Planet<f32>, plane: &mut Transform, normal: [f32; 3], dt: f32) {
    let along = Quat::from_array(planet.orientation_on(normal, *plane.forward())) * Vec3::NEG_Z;
    let skimming = Quat::from_rotation_arc(*plane.forward(), along) * plane.rotation;
    plane.rotation.smooth_nudge(&skimming, 8.0, dt);
}

/// Bends level flight round the planet. A banked plane turns, and rolls back toward level.
fn follow_the_ground(planet: &Planet<f32>, plane: &mut Transform, from: Vec3, dt: f32) {
    let to = plane.translation;
    let sin_bank = plane.left().dot(planet.up(from).into());
    let turn_deg = (sin_bank * TURN_RATE * dt).to_degrees();
    let [forward, up] = [plane.forward(), plane.up()]
        .map(|axis| Vec3::from(planet.turn_one(planet.carry_one(*axis, from, to), to, turn_deg)));
    plane.look_to(forward, up);
    plane.rotate_local_z(sin_bank * LEVELLING_RATE * dt);
}
