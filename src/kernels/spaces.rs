//! Conversions between world space and planet space, and the choice of the nearest planet.

use crate::driver::{kernel, operation};
use crate::math::{Vec3, World, sin_cos};
use crate::simd::Lanes;

operation!(PointToPlanet = point_to_planet(points: 3) -> (out: 3), cost 3);

#[inline(always)]
fn point_to_planet<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Vec3<L> {
    direction_to_planet(world, point - world.center())
}

operation!(PointToWorld = point_to_world(points: 3) -> (out: 3), cost 3);

#[inline(always)]
fn point_to_world<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Vec3<L> {
    direction_to_world(world, point) + world.center()
}

operation!(DirectionToPlanet = direction_to_planet(directions: 3) -> (out: 3), cost 3);

#[inline(always)]
fn direction_to_planet<L: Lanes>(world: World<'_, L>, direction: Vec3<L>) -> Vec3<L> {
    world.world_to_planet(direction.finite_or_nan())
}

operation!(DirectionToWorld = direction_to_world(directions: 3) -> (out: 3), cost 3);

#[inline(always)]
fn direction_to_world<L: Lanes>(world: World<'_, L>, direction: Vec3<L>) -> Vec3<L> {
    world.planet_to_world(direction.finite_or_nan())
}

operation!(RotationToWorld = rotation_to_world(rotations: 4) -> (out: 4), cost 3);

#[inline(always)]
fn rotation_to_world<L: Lanes>(world: World<'_, L>, rotation: [L; 4]) -> (Vec3<L>, L) {
    let [x, y, z, w] = world.sphere.rotation;
    compose(world.vector([x, y, z]), L::splat(world.token, w), rotation)
}

operation!(RotationToPlanet = rotation_to_planet(rotations: 4) -> (out: 4), cost 3);

#[inline(always)]
fn rotation_to_planet<L: Lanes>(world: World<'_, L>, rotation: [L; 4]) -> (Vec3<L>, L) {
    let [x, y, z, w] = world.sphere.rotation;
    compose(-world.vector([x, y, z]), L::splat(world.token, w), rotation)
}

/// The product of two quaternions. The left one is given as its vector part `axis` and its `scalar`
/// part.
#[inline(always)]
fn compose<L: Lanes>(axis: Vec3<L>, scalar: L, [x, y, z, w]: [L; 4]) -> (Vec3<L>, L) {
    let other = Vec3::new(x, y, z);
    let w = w.nan_unless_finite(x + y + z + w);
    (other.mul_add(scalar, axis.mul_add(w, axis.cross(other))), w * scalar - axis.dot(other))
}

/// The world-space velocity of a point that is fixed to the planet, at `offset` from the centre.
#[inline(always)]
fn ground_velocity<L: Lanes>(world: World<'_, L>, offset: Vec3<L>) -> Vec3<L> {
    world.vector(world.sphere.angular_velocity).cross(offset) + world.vector(world.sphere.velocity)
}

operation!(VelocityToPlanet = velocity_to_planet(points: 3, velocities: 3) -> (out: 3), cost 4);

#[inline(always)]
fn velocity_to_planet<L: Lanes>(world: World<'_, L>, point: Vec3<L>, velocity: Vec3<L>) -> Vec3<L> {
    direction_to_planet(world, velocity - ground_velocity(world, point - world.center()))
}

operation!(VelocityToWorld = velocity_to_world(points: 3, velocities: 3) -> (out: 3), cost 4);

#[inline(always)]
fn velocity_to_world<L: Lanes>(world: World<'_, L>, point: Vec3<L>, velocity: Vec3<L>) -> Vec3<L> {
    (world.planet_to_world(velocity) + ground_velocity(world, world.planet_to_world(point)))
        .finite_or_nan()
}

kernel!(NearerSurface = nearer_surface(point: 3, id: 1) -> (mut best: 2), cost 3);

/// Replaces the best height and planet id so far, if this planet's surface is nearer. The best
/// height starts as NaN, so that any finite height replaces it.
#[inline(always)]
fn nearer_surface<L: Lanes>(
    world: World<'_, L>,
    [best, best_id]: [L; 2],
    point: Vec3<L>,
    id: L,
) -> [L; 2] {
    let height = world.height(world.offset(point));
    let nearer = height.eq(height) & !best.abs().le(height.abs());
    [L::select(nearer, height, best), L::select(nearer, id, best_id)]
}

kernel!(SinCos = sine_and_cosine(degrees: 1) -> (out: 2), cost 2);

/// For scalar code that needs the same bits everywhere. The standard library's sine and cosine
/// differ between platforms.
#[inline(always)]
fn sine_and_cosine<L: Lanes>(_: World<'_, L>, degrees: L) -> (L, L) {
    sin_cos(degrees)
}
