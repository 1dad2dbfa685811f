//! Gravity, and moving up and down.

use crate::driver::operation;
use crate::math::{Scaled, Vec3, World};
use crate::simd::Lanes;

/// `strength` toward the ground, and nothing at the centre.
#[inline(always)]
fn pull<L: Lanes>(world: World<'_, L>, offset: Scaled<L>, strength: L) -> Vec3<L> {
    let zero = world.constant(0.0);
    let factor = (-strength * offset.inverse_norm()).times_sign_of(world.face());
    offset.vector * L::select(offset.scale.eq(zero), zero, factor)
}

operation!(Constant = constant(points: 3, strength: 1) -> (out: 3), cost 3);

#[inline(always)]
fn constant<L: Lanes>(world: World<'_, L>, point: Vec3<L>, strength: L) -> Vec3<L> {
    pull(world, world.offset(point), strength)
}

operation!(InverseSquare = inverse_square(points: 3, strength: 1) -> (out: 3), cost 4);

#[inline(always)]
fn inverse_square<L: Lanes>(world: World<'_, L>, point: Vec3<L>, strength: L) -> Vec3<L> {
    let (offset, one) = (world.offset(point), world.constant(1.0));
    let radii = world.height(offset).mul_add(world.inverse_radius(), one);
    let share = L::select(radii.lt(one), world.constant(0.0).max(radii), one / (radii * radii));
    pull(world, offset, strength * share)
}

operation!(Ramp = ramp(points: 3, heights: 2, strengths: 2) -> (out: 3), cost 4);

#[inline(always)]
fn ramp<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    [low, high]: [L; 2],
    [below, above]: [L; 2],
) -> Vec3<L> {
    let (offset, one) = (world.offset(point), world.constant(1.0));
    let share = one.min(world.constant(0.0).max((world.height(offset) - low) / (high - low)));
    pull(world, offset, above.mul_add(share, below * (one - share)))
}

/// The point at `height` in the direction of `offset`.
#[inline(always)]
fn lift<L: Lanes>(world: World<'_, L>, offset: Scaled<L>, height: L) -> Vec3<L> {
    offset.direction().mul_add(world.length_at(height).nan_unless_finite(height), world.center())
}

operation!(SetHeight = set_height(heights: 1) -> (mut points: 3), cost 3);

#[inline(always)]
fn set_height<L: Lanes>(world: World<'_, L>, point: Vec3<L>, height: L) -> Vec3<L> {
    lift(world, world.offset(point), height)
}

operation!(ClampHeight = clamp_height(floor: 1, ceiling: 1) -> (mut points: 3), cost 4);

#[inline(always)]
fn clamp_height<L: Lanes>(world: World<'_, L>, point: Vec3<L>, floor: L, ceiling: L) -> Vec3<L> {
    let offset = world.offset(point);
    let height = world.height(offset);
    let clamped = L::select(
        floor.eq(floor) & ceiling.eq(ceiling),
        floor.max(ceiling.min(height)),
        world.constant(f64::NAN),
    );
    Vec3::select(clamped.eq(height), point, lift(world, offset, clamped))
}
