//! Moving along the surface, and keeping vectors tangent to it.

use super::navigation::blend;
use crate::driver::{Pack, later, operation};
use crate::math::{Course, Folded, Turn, Unit, Vec3, World};
use crate::simd::{Lanes, Mask, rarely};

/// Within this many radii of the centre there is no surface to follow.
const CORE: f64 = 5e-7;

operation!(Advance = advance(dt: 1) -> (mut positions: 3, mut velocities: 3), cost 15);

/// Works out changes and adds them last, so a small step rounds once and does not drift.
#[inline(always)]
fn advance<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
) -> impl Pack<L> {
    let offset = world.offset(position);
    let (outward, length) = (offset.direction(), offset.length());
    let climb = velocity.dot(outward);
    let tangent = outward.mul_add(-climb, velocity).scaled(world.prime());
    let (forward, speed) = (tangent.direction(), tangent.length());
    let angle = speed * dt / length;
    later!({
        let (turn, rise) = (Turn::from_radians(angle), climb * dt);
        let (sink, ahead) = ((length + rise) * turn.versine, (length + rise) * turn.sin);
        let mut step = forward.mul_add(ahead, outward * (rise - sink));
        let (out, along) = turn.change(climb, speed);
        let mut change = forward.mul_add(along, outward * out);

        let in_core = length.lt(world.radius() * world.constant(CORE));
        if in_core.any() {
            rarely();
            let straight = (velocity * dt).finite_or_nan();
            step = Vec3::select(in_core, straight, step);
            change = Vec3::select(in_core, straight * world.constant(0.0), change);
        }
        (position + step, velocity + change)
    })
}

operation!(Carry = carry(from: 3, to: 3) -> (mut vectors: 3), cost 11);

#[inline(always)]
fn carry<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, from: Vec3<L>, to: Vec3<L>) -> Vec3<L> {
    let course = Course::new(world, from, to);
    let (out, along) = course.turn().change(vector.dot(course.outward), vector.dot(course.forward));
    vector + course.forward.mul_add(along, course.outward * out.nan_unless_finite(out))
}

operation!(TurnAboutUp = turn(points: 3, angles_deg: 1) -> (mut vectors: 3), cost 7);

#[inline(always)]
fn turn<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, point: Vec3<L>, degrees: L) -> Vec3<L> {
    let outward = world.offset(point).direction();
    let (sin, cos) = Folded::new(degrees).sin_cos();
    let vertical = vector.dot(outward);
    let level = outward.mul_add(-vertical.nan_unless_finite(vertical), vector);
    level.mul_add(cos, world.right_of(vector, outward).mul_add(sin, outward * vertical))
}

operation!(Flatten = flatten(points: 3) -> (mut vectors: 3), cost 3);

#[inline(always)]
fn flatten<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, point: Vec3<L>) -> Vec3<L> {
    let offset = world.offset(point);
    let share = vector.dot(offset.vector) / offset.square;
    offset.vector.mul_add(-share.nan_unless_finite(share), vector)
}

operation!(MoveToward = move_toward(targets: 3, steps: 1) -> (mut points: 3), cost 21);

#[inline(always)]
fn move_toward<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    target: Vec3<L>,
    step: L,
) -> impl Pack<L> {
    let (course, zero) = (Course::new(world, point, target), world.constant(0.0));
    let (angle, climb) = (course.angle(Unit::RADIANS), course.to.length() - course.from.length());
    let way = Vec3::new(angle * world.radius(), climb, zero).scaled(world.prime()).length();
    let fraction = world.constant(1.0).min(step / way);
    let fraction = L::select(way.eq(zero), world.constant(1.0), fraction).nan_unless_finite(step);
    blend(world, course, [point, target], fraction)
}
