//! Movement.

use super::*;

/// A logarithmic spiral down to the core, a straight line within it, and a spiral away.
pub fn advance_one(
    planet: &Planet<f64>,
    position: Vector,
    velocity: Vector,
    dt: f64,
) -> (Vector, Vector) {
    if dt < 0.0 {
        let (position, backward) = advance_one(planet, position, scale(velocity, -1.0), -dt);
        return (position, scale(backward, -1.0));
    }
    let core = planet.radius() / 10.0;
    let mut r = sub(position, planet.center());
    let mut v = velocity;
    let mut left = dt;
    // The straight part starts here, or else exactly on the core. Measuring that point again would
    // leave its rounding under a square root.
    let excess = if length(r) < core { (dot(r, r) - core * core).min(0.0) } else { 0.0 };
    if length(r) >= core {
        let climb = dot(r, v) / length(r);
        let time = if climb < 0.0 { left.min((core - length(r)) / climb) } else { left };
        (r, v) = spiral(r, v, time, (length(r) + climb * time).max(core));
        left -= time;
    }
    if left > 0.0 && v != [0.0; 3] {
        let (a, b, c) = (dot(v, v), dot(r, v), excess);
        let time = left.min(((b * b - a * c).sqrt() - b) / a);
        r = add(r, scale(v, time));
        left -= time;
        if left > 0.0 {
            (r, v) = spiral(r, v, left, length(r) + dot(r, v) / length(r) * left);
        }
    }
    (add(planet.center(), r), v)
}

/// Turns an offset from the centre and a velocity together about the axis of the orbit, and takes
/// the offset to `end` in length.
fn spiral(r: Vector, v: Vector, time: f64, end: f64) -> (Vector, Vector) {
    let start = length(r);
    let outward = scale(r, 1.0 / start);
    let spin = cross(outward, v);
    let Some(axis) = unit(spin) else { return (scale(outward, end), v) };
    let (low, high) = (start.min(end), start.max(end));
    let mean_length = if low == high { low } else { (high - low) / ((high - low) / low).ln_1p() };
    let angle = length(spin) * time / mean_length;
    (scale(rotate(outward, axis, angle), end), rotate(v, axis, angle))
}

/// Drift for half the time, kick, and drift again.
pub fn free_fall_one(
    planet: &Planet<f64>,
    position: Vector,
    velocity: Vector,
    law: Gravity<f64>,
    dt: f64,
) -> (Vector, Vector) {
    let midpoint = add(position, scale(velocity, dt / 2.0));
    let velocity = add(velocity, scale(gravity(planet, midpoint, law), dt));
    (add(midpoint, scale(velocity, dt / 2.0)), velocity)
}

/// Lifts a body to its floor, and scales its level speed by the two distances from the centre.
pub fn land_one(
    planet: &Planet<f64>,
    position: Vector,
    velocity: Vector,
    floor: f64,
) -> (Vector, Vector, bool) {
    if height(planet, position) > floor {
        return (position, velocity, false);
    }
    let (from, to) = (from_center(planet, position), length_at(planet, floor));
    let level = flatten_one(planet, velocity, position);
    let up = up(planet, position);
    let velocity =
        mix(level, if to > 0.0 { from / to } else { 1.0 }, up, dot(velocity, up).max(0.0));
    (at_height(planet, position, floor), velocity, true)
}

/// [`interpolate_one`] by the step's share of the way, up to all of it.
pub fn move_toward_one(planet: &Planet<f64>, point: Vector, target: Vector, step: f64) -> Vector {
    let (start, end) = (from_center(planet, point), from_center(planet, target));
    let way = (route_angle(planet, point, target) * start).hypot(end - start);
    if step >= way || way == 0.0 {
        target
    } else {
        interpolate_one(planet, point, target, step / way)
    }
}

/// The rotation that takes one direction from the centre to the other.
pub fn carry_one(planet: &Planet<f64>, vector: Vector, from: Vector, to: Vector) -> Vector {
    let axis = cross(outward(planet, from), course(planet, from, to));
    rotate(vector, axis, distance(planet, from, to) / planet.radius())
}

/// The rotation about the vertical that takes north toward east.
pub fn turn_one(planet: &Planet<f64>, vector: Vector, point: Vector, angle_deg: f64) -> Vector {
    let [prime, east, pole, _] = landmarks(planet);
    let (sin, cos) = sin_cos_deg(angle_deg);
    let sense = dot(cross(pole, east), prime);
    rotate(vector, outward(planet, point), sense * sin.atan2(cos))
}

/// The projection onto the tangent plane.
pub fn flatten_one(planet: &Planet<f64>, vector: Vector, point: Vector) -> Vector {
    let up = up(planet, point);
    sub(vector, scale(up, dot(vector, up)))
}
