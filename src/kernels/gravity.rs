//! Gravity, falling, landing, and moving up and down.

use crate::driver::{Pack, kernel, operation};
use crate::math::{Scaled, Vec3, World};
use crate::real::Bits;
use crate::simd::Lanes;

/// `strength` toward the ground, and nothing at the centre.
#[inline(always)]
fn pull<L: Lanes>(world: World<'_, L>, offset: Scaled<L>, strength: L) -> Vec3<L> {
    let zero = world.constant(0.0);
    let factor = (-strength * offset.inverse_norm()).times_sign_of(world.face());
    offset.vector * L::select(offset.is_zero(), zero, factor)
}

operation!(Constant = constant(points: 3, strength: 1) -> (out: 3), cost 3);

#[inline(always)]
fn constant<L: Lanes>(world: World<'_, L>, point: Vec3<L>, strength: L) -> Vec3<L> {
    pull(world, world.offset(point), strength)
}

operation!(InverseSquare = inverse_square(points: 3, strength: 1) -> (out: 3), cost 4);

#[inline(always)]
fn inverse_square<L: Lanes>(world: World<'_, L>, point: Vec3<L>, strength: L) -> Vec3<L> {
    let offset = world.offset(point);
    let one = world.constant(1.0);
    let radii = world.height(offset).mul_add(world.inverse_radius(), one);
    let share =
        L::select(radii.lt(one), radii.at_least(world.constant(0.0)), one / (radii * radii));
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
    let offset = world.offset(point);
    let one = world.constant(1.0);
    let share =
        ((world.height(offset) - low) / (high - low)).at_least(world.constant(0.0)).at_most(one);
    pull(world, offset, above.mul_add(share, below * (one - share)))
}

/// One step of the leapfrog method: half the time at the old velocity, the pull there for the whole
/// time, and half at the new velocity. It is symplectic, so an orbit's energy does not drift.
#[derive(Clone, Copy)]
struct Leapfrog<L> {
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
}

impl<L: Lanes> Leapfrog<L> {
    #[inline(always)]
    fn midpoint(self) -> Vec3<L> {
        self.velocity.mul_add(self.dt * self.dt.constant(0.5), self.position)
    }

    /// The new position and velocity. Each has its whole change added at once, and so rounds once.
    #[inline(always)]
    fn finish(self, pull: Vec3<L>) -> (Vec3<L>, Vec3<L>) {
        let Self { position, velocity, dt } = self;
        let mean_velocity = pull.mul_add(dt * dt.constant(0.5), velocity);
        (mean_velocity.mul_add(dt, position), pull.mul_add(dt, velocity))
    }
}

operation!(FallConstant = fall_constant(dt: 1, strength: 1) -> (mut positions: 3, mut velocities: 3), cost 5);

#[inline(always)]
fn fall_constant<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
    strength: L,
) -> (Vec3<L>, Vec3<L>) {
    let step = Leapfrog { position, velocity, dt };
    step.finish(constant(world, step.midpoint(), strength))
}

operation!(FallInverseSquare = fall_inverse_square(dt: 1, strength: 1) -> (mut positions: 3, mut velocities: 3), cost 6);

#[inline(always)]
fn fall_inverse_square<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
    strength: L,
) -> (Vec3<L>, Vec3<L>) {
    let step = Leapfrog { position, velocity, dt };
    step.finish(inverse_square(world, step.midpoint(), strength))
}

operation!(FallRamp = fall_ramp(dt: 1, heights: 2, strengths: 2) -> (mut positions: 3, mut velocities: 3), cost 6);

#[inline(always)]
fn fall_ramp<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
    heights: [L; 2],
    strengths: [L; 2],
) -> (Vec3<L>, Vec3<L>) {
    let step = Leapfrog { position, velocity, dt };
    step.finish(ramp(world, step.midpoint(), heights, strengths))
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
    let clamped = height.clamp(floor, ceiling);
    Vec3::select(clamped.eq(height), point, lift(world, offset, clamped))
}

/// Rounding can change a position by up to this many epsilons of its distance from the centre, and
/// by one epsilon of each of the centre's coordinates.
const ROUNDINGS: f64 = 5.0;

kernel!(Land = land(floors: 1) -> (mut positions: 3, mut velocities: 3, mut grounded: 1), cost 9);

/// The last result is 1 for a body that is on its floor, and otherwise -1.
#[inline(always)]
fn land<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    _grounded: L,
    floor: L,
) -> impl Pack<L> {
    let (zero, one) = (world.constant(0.0), world.constant(1.0));
    // NaN where the row means nothing. Of floors that are not finite, only -infinity is allowed.
    let zero_or_nan = (velocity.x + velocity.y + velocity.z + floor.at_least(zero)) * zero;
    let offset = world.offset(position);
    let height = world.height(offset).nan_unless_finite(zero_or_nan);
    let landed = Vec3::select(height.lt(floor), lift(world, offset, floor), position);

    let outward = offset.direction();
    let outward_speed = velocity.dot(outward);
    let upward_speed = outward_speed.times_sign_of(world.face());
    let level = outward.mul_add(-outward_speed, velocity);

    // How far rounding can move the position, and through what angle it can tilt the vertical.
    let (length, floor_length) = (offset.length(), world.length_at(floor));
    let slack = length.mul_add(world.constant(ROUNDINGS), manhattan_length(world.center()))
        * world.constant(L::Scalar::ULP);
    let tilt = (slack + slack) / length.at_least(floor_length);
    // A body that was put on its floor can measure as a little above it, and as rising a little.
    let is_resting = (height - floor).le(slack) & upward_speed.le(manhattan_length(level) * tilt);
    let grounded = height.le(floor) | is_resting;

    // Angular momentum is the level speed times the distance from the centre. The move is measured
    // after rounding, since an error that was the same each tick would add up in the speed.
    let is_off_center = zero.lt(floor_length);
    let gain = ((position - landed).dot(outward) / floor_length).keep(is_off_center);
    let descent = outward_speed.keep(upward_speed.lt(zero));
    let stopped = velocity + level.mul_add(gain, outward * -descent);
    // Stopping a vertical fall leaves a level speed as large as the tilt. With no friction, a body
    // at rest would add that up tick by tick, and start to creep.
    let fell_straight = manhattan_length(level).lt(descent.abs() * tilt) & is_off_center;
    let velocity = Vec3::select(grounded, stopped.keep(!fell_straight), velocity);
    (
        (landed.nan_unless_finite(height), velocity.nan_unless_finite(height)),
        L::select(grounded, one, -one),
    )
}

/// No less than the length, and no more than √3 times it. It cannot overflow as a square can.
#[inline(always)]
fn manhattan_length<L: Lanes>(vector: Vec3<L>) -> L {
    vector.x.abs() + vector.y.abs() + vector.z.abs()
}
