//! Moving along the surface, and keeping vectors tangent to it.

use super::navigation::point_along;
use crate::driver::{Pack, later, operation};
use crate::math::{AngleUnit, Course, PlaneRotation, Scaled, Spiral, Vec3, World, sin_cos};
use crate::simd::{Lanes, Mask, rarely};

/// The radius of the core, as a fraction of the planet's. Flight is straight inside the core,
/// because a spiral would wind round the centre infinitely many times.
const CORE: f64 = 0.1;

operation!(Advance = advance(dt: 1) -> (mut positions: 3, mut velocities: 3), cost 15);

/// A flier's state, with the time `dt` that is left of its step.
#[derive(Clone, Copy)]
struct Flight<L> {
    position: Vec3<L>,
    velocity: Vec3<L>,
    spiral: Spiral<L>,
    dt: L,
}

/// Computes the changes in position and velocity and adds them last, so that a small step rounds
/// only once and does not drift.
#[inline(always)]
fn advance<L: Lanes>(
    world: World<'_, L>,
    position: Vec3<L>,
    velocity: Vec3<L>,
    dt: L,
) -> impl Pack<L> {
    let spiral = Spiral::new(world, position - world.center(), velocity);
    let mut flight = Flight { position, velocity, spiral, dt };
    let core = world.radius() * world.constant(CORE);
    let meets_core = spiral.length.min(spiral.length + spiral.climb * dt).lt(core);
    if meets_core.any() {
        rarely();
        flight = fly_through_core(world, flight, core, meets_core);
    }
    let Flight { position, velocity, spiral, dt } = flight;
    let rise = spiral.climb * dt;
    let end_length = spiral.length + rise;
    let angle = spiral.angle(dt, end_length);
    later!({
        let rotation = PlaneRotation::from_radians(angle);
        let step = spiral.vector((rise - end_length * rotation.versine, end_length * rotation.sin));
        (position + step, velocity + spiral.velocity_change(rotation))
    })
}

/// Handles the lanes in `which`, whose step meets the core. A flier that is outside the core first
/// spirals down to it. It then flies straight until it leaves the core or its time is up. The
/// caller flies what is left, which is an outward spiral.
#[inline(always)]
fn fly_through_core<L: Lanes>(
    world: World<'_, L>,
    flight: Flight<L>,
    core: L,
    which: L::Mask,
) -> Flight<L> {
    let Flight { position, velocity, spiral, dt } = flight;
    let zero = world.constant(0.0);
    let start = position - world.center();

    let enters = which & !spiral.length.lt(core);
    let descent_time = L::select(enters, (core - spiral.length) / spiral.climb, zero);
    let rotation = PlaneRotation::from_radians(
        spiral.angle(descent_time, L::select(enters, core, spiral.length)),
    );
    let entry = spiral.vector((core - core * rotation.versine, core * rotation.sin));
    let offset = Vec3::select(enters, entry, start);
    let position = Vec3::select(enters, entry + world.center(), position);
    let velocity = Vec3::select(enters, velocity + spiral.velocity_change(rotation), velocity);

    // `dt` may be negative, so lengths and times here are measured in the direction of travel.
    let motion = velocity.scaled(world.prime());
    let past_middle = offset.dot(motion.direction()).times_sign_of(dt);
    let length = spiral.length.at_most(core);
    let half_chord = past_middle.mul_add(past_middle, (core - length) * (core + length)).sqrt();
    let time_left = (dt - descent_time).abs();
    let straight_time = time_left.at_most((half_chord - past_middle) / motion.length());
    let step = velocity * straight_time.times_sign_of(dt);

    let mut spiral = Spiral::new(world, Vec3::select(which, offset + step, start), velocity);
    // A flier that ends inside the core has no time left, so its spiral has no effect. Its length
    // only has to be safe to divide by.
    spiral.length = spiral.length.at_least(core);
    Flight {
        position: Vec3::select(which, position + step, position),
        velocity,
        spiral,
        dt: L::select(which, (time_left - straight_time).times_sign_of(dt), dt),
    }
}

operation!(Carry = carry(from: 3, to: 3) -> (mut vectors: 3), cost 11);

#[inline(always)]
fn carry<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, from: Vec3<L>, to: Vec3<L>) -> Vec3<L> {
    let course = Course::new(world, from, to);
    let (out, along) =
        course.rotation().change(vector.dot(course.outward), vector.dot(course.forward));
    vector + course.forward.mul_add(along, course.outward * out.nan_unless_finite(out))
}

operation!(TurnAboutUp = turn(points: 3, angles_deg: 1) -> (mut vectors: 3), cost 10);

#[inline(always)]
fn turn<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, point: Vec3<L>, degrees: L) -> Vec3<L> {
    let outward = world.offset(point).direction();
    let (sin, cos) = sin_cos(degrees);
    let rotation = PlaneRotation::from_sin_cos(sin, cos);
    let Scaled { vector, square, scale } = vector.scaled(world.prime());
    let right = world.right_of(vector, outward);
    let horizontal = world.right_of(outward, right);
    let change = right.mul_add(rotation.sin, horizontal * -rotation.versine);

    // The rounding errors of the sine and of the up vector are the same on every tick, so the
    // length would drift. To prevent that, measure how much the rotation adds to the squared
    // length, and shrink the horizontal part to cancel it. The correction fades out where the
    // horizontal part is tiny.
    let excess = change.dot(vector + vector + change);
    let correction = excess / horizontal.square().at_least(square * world.constant(1.0 / 1024.0));
    (vector + (horizontal + change).mul_add(correction * world.constant(-0.5), change)) * scale
}

operation!(Flatten = flatten(points: 3) -> (mut vectors: 3), cost 3);

#[inline(always)]
fn flatten<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, point: Vec3<L>) -> Vec3<L> {
    let offset = world.offset(point);
    let projection = vector.dot(offset.vector) / offset.square;
    offset.vector.mul_add(-projection.nan_unless_finite(projection), vector)
}

operation!(MoveToward = move_toward(targets: 3, steps: 1) -> (mut points: 3), cost 21);

#[inline(always)]
fn move_toward<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    target: Vec3<L>,
    step: L,
) -> impl Pack<L> {
    let course = Course::route(world, point, target);
    let zero = world.constant(0.0);
    let angle = course.angle(AngleUnit::RADIANS);
    let climb = course.to.length() - course.from.length();
    let distance =
        Vec3::new(angle * course.from.length(), climb, zero).scaled(world.prime()).length();
    let fraction = (step / distance).at_most(world.constant(1.0));
    let fraction =
        L::select(distance.eq(zero), world.constant(1.0), fraction).nan_unless_finite(step);
    point_along(world, course, [point, target], fraction)
}
