//! Rotations for models.

use super::*;

/// The quaternion of the matrix that takes a model's up and forward to the entity's. Its sign is
/// arbitrary.
pub fn orientation(planet: &Planet<f64>, point: Vector, heading: Vector) -> [f64; 4] {
    quaternion(planet, up(planet, point), horizontal_heading(planet, point, heading))
}

/// [`orientation`] at the place whose up is `normal`.
pub fn orientation_on(planet: &Planet<f64>, normal: Vector, heading: Vector) -> [f64; 4] {
    let centered = planet.with_center([0.0; 3]).unwrap_or(*planet);
    orientation(&centered, scale(normal, face(planet)), heading)
}

/// Points the nose along `forward` with the right wing level, and then rolls about the nose.
pub fn attitude(planet: &Planet<f64>, point: Vector, forward: Vector, bank_deg: f64) -> [f64; 4] {
    let (level, right) = forward_and_right(planet, point, forward);
    let nose = unit(forward).unwrap_or(level);
    let hand = dot(cross(right, level), up(planet, point)).signum();
    let top = unit(scale(cross(right, nose), hand)).unwrap_or([f64::NAN; 3]);
    let (sin, cos) = sin_cos_deg(bank_deg);
    quaternion(planet, rotate(top, nose, hand * sin.atan2(cos)), nose)
}

fn quaternion(planet: &Planet<f64>, up: Vector, forward: Vector) -> [f64; 4] {
    let [_, _, model_up, model_forward] = landmarks(planet);
    let pairs = [
        (model_up, up),
        (model_forward, forward),
        (cross(model_up, model_forward), cross(up, forward)),
    ];
    let m = |row: usize, column: usize| {
        pairs.iter().map(|(model, world)| world[row] * model[column]).sum::<f64>()
    };
    // Four times the outer product of the quaternion with itself.
    let trace = m(0, 0) + m(1, 1) + m(2, 2);
    let outer = |i: usize, j: usize| match (i.min(j), i.max(j)) {
        (3, 3) => 1.0 + trace,
        (i, 3) => m((i + 2) % 3, (i + 1) % 3) - m((i + 1) % 3, (i + 2) % 3),
        (i, j) if i == j => 1.0 + 2.0 * m(i, i) - trace,
        (i, j) => m(i, j) + m(j, i),
    };
    let largest = (0..4).max_by(|&i, &j| outer(i, i).total_cmp(&outer(j, j))).unwrap_or(3);
    from_fn(|i| outer(largest, i) / (2.0 * outer(largest, largest).sqrt()))
}

/// The given rotation, followed by the planet's.
pub fn rotation_to_world(planet: &Planet<f64>, rotation: [f64; 4]) -> [f64; 4] {
    product(planet.rotation(), rotation)
}

/// The inverse of [`rotation_to_world`].
pub fn rotation_to_planet(planet: &Planet<f64>, rotation: [f64; 4]) -> [f64; 4] {
    let [x, y, z, w] = planet.rotation();
    product([-x, -y, -z, w], rotation)
}

/// The Hamilton product of two quaternions.
fn product([a, b, c, d]: [f64; 4], [x, y, z, w]: [f64; 4]) -> [f64; 4] {
    [
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    ]
}
