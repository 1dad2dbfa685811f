//! Moving along the surface, and keeping vectors tangent to it.

use super::navigation::blend;
use crate::driver::{Pack, later, operation};
use crate::math::{Course, Scaled, Spiral, Turn, Unit, Vec3, World, sin_cos};
use crate::simd::{Lanes, Mask, rarely};

/// Within this many radii of the centre, flight is straight. A spiral would wind round it without end.
const CORE: f64 = 0.1;

operation!(Advance = advance(dt: 1) -> (mut positions: 3, mut velocities: 3), cost 15);

/// A flier, and the time that it has left.
#[derive(Clone, Copy)]
struct Flight<L> {
    position: Vec3<L>,
    velocity: Vec3<L>,
    spiral: Spiral<L>,
    dt: L,
}

/// Works out changes and adds them last, so a small step rounds once and does not drift.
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
        flight = cross_core(world, flight, core, meets_core);
    }
    let Flight { position, velocity, spiral, dt } = flight;
    let rise = spiral.climb * dt;
    let end_length = spiral.length + rise;
    let angle = spiral.angle(dt, end_length);
    later!({
        let turn = Turn::from_radians(angle);
        let step = spiral.vector((rise - end_length * turn.versine, end_length * turn.sin));
        (position + step, velocity + spiral.velocity_change(turn))
    })
}

/// Takes the lanes in `which` down to the core if they are outside it, and then straight on until
/// they leave it or their time is up. What remains is a spiral that leads away.
#[inline(always)]
fn cross_core<L: Lanes>(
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
    let turn =
        Turn::from_radians(spiral.angle(descent_time, L::select(enters, core, spiral.length)));
    let entry = spiral.vector((core - core * turn.versine, core * turn.sin));
    let offset = Vec3::select(enters, entry, start);
    let position = Vec3::select(enters, entry + world.center(), position);
    let velocity = Vec3::select(enters, velocity + spiral.velocity_change(turn), velocity);

    // Time may run backward, so lengths and times here are taken in the direction of travel.
    let motion = velocity.scaled(world.prime());
    let past_middle = offset.dot(motion.direction()).times_sign_of(dt);
    let length = spiral.length.at_most(core);
    let half_chord = past_middle.mul_add(past_middle, (core - length) * (core + length)).sqrt();
    let time_left = (dt - descent_time).abs();
    let straight_time = time_left.at_most((half_chord - past_middle) / motion.length());
    let step = velocity * straight_time.times_sign_of(dt);

    let mut spiral = Spiral::new(world, Vec3::select(which, offset + step, start), velocity);
    // Those that end inside have no time left, and need only a length that can be divided by.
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
    let (out, along) = course.turn().change(vector.dot(course.outward), vector.dot(course.forward));
    vector + course.forward.mul_add(along, course.outward * out.nan_unless_finite(out))
}

operation!(TurnAboutUp = turn(points: 3, angles_deg: 1) -> (mut vectors: 3), cost 10);

#[inline(always)]
fn turn<L: Lanes>(world: World<'_, L>, vector: Vec3<L>, point: Vec3<L>, degrees: L) -> Vec3<L> {
    let outward = world.offset(point).direction();
    let (sin, cos) = sin_cos(degrees);
    let turn = Turn::from_sin_cos(sin, cos);
    let Scaled { vector, square, scale } = vector.scaled(world.prime());
    let right = world.right_of(vector, outward);
    let horizontal = world.right_of(outward, right);
    let change = right.mul_add(turn.sin, horizontal * -turn.versine);

    // The rounding of the sine and of up is the same every tick, and would add up. So what the
    // turn adds to the squared length is taken off the horizontal part again, unless that is tiny.
    let excess = change.dot(vector + vector + change);
    let share = excess / horizontal.square().at_least(square * world.constant(1.0 / 1024.0));
    (vector + (horizontal + change).mul_add(share * world.constant(-0.5), change)) * scale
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
    let course = Course::route(world, point, target);
    let zero = world.constant(0.0);
    let angle = course.angle(Unit::RADIANS);
    let climb = course.to.length() - course.from.length();
    let way = Vec3::new(angle * course.from.length(), climb, zero).scaled(world.prime()).length();
    let fraction = (step / way).at_most(world.constant(1.0));
    let fraction = L::select(way.eq(zero), world.constant(1.0), fraction).nan_unless_finite(step);
    blend(world, course, [point, target], fraction)
}
