//! Textbook formulas in scalar `f64`, on the standard library alone.
//!
//! They share no maths with the kernels, and the tests compare the two. Each function is the
//! counterpart of the [`Planet`] method of the same name, for finite input of ordinary size. They
//! are slow, and are public so that you can check a result or read what a call means.
//!
//! ```
//! use planetoid::{Planet, reference};
//!
//! let planet = Planet::new(500.0)?;
//! let (a, b) = ([1.0, 2.0, 3.0], [-4.0, 5.0, 6.0]);
//! assert!((planet.distance(a, b) - reference::distance(&planet, a, b)).abs() < 1e-12);
//! # Ok::<(), planetoid::Error>(())
//! ```

mod ground;
mod motion;
mod neighbors;
mod orientation;
mod routes;

use std::array::from_fn;

pub use self::ground::*;
pub use self::motion::*;
pub use self::neighbors::*;
pub use self::orientation::*;
pub use self::routes::*;

use crate::buffers::Parts;
use crate::{Axes, Coordinate, Falloff, Frame, Gravity, Planet, Row};

type Vector = [f64; 3];

const X: Vector = [1.0, 0.0, 0.0];
const Y: Vector = [0.0, 1.0, 0.0];
const Z: Vector = [0.0, 0.0, 1.0];

fn add(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[i] + b[i])
}

fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[i] - b[i])
}

fn scale(a: Vector, factor: f64) -> Vector {
    a.map(|part| part * factor)
}

/// `a * s + b * t`.
fn mix(a: Vector, s: f64, b: Vector, t: f64) -> Vector {
    add(scale(a, s), scale(b, t))
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn unit(a: Vector) -> Option<Vector> {
    Some(length(a)).filter(|&length| length != 0.0).map(|length| a.map(|part| part / length))
}

fn angle(a: Vector, b: Vector) -> f64 {
    length(cross(a, b)).atan2(dot(a, b))
}

/// Rodrigues' rotation about a unit axis.
fn rotate(v: Vector, axis: Vector, angle: f64) -> Vector {
    add(
        mix(v, angle.cos(), cross(axis, v), angle.sin()),
        scale(axis, dot(axis, v) * (1.0 - angle.cos())),
    )
}

/// A compensated sum of products of three factors. The rounding error of every step is accumulated
/// separately, and added at the end.
fn compensated_sum<const N: usize>(terms: [[f64; 3]; N]) -> f64 {
    let (mut sum, mut error) = (0.0_f64, 0.0);
    for [a, b, c] in terms {
        let term = a * b * c;
        let total = sum + a * b * c;
        error += a.mul_add(b, -(a * b)) * c + (a * b).mul_add(c, -term);
        error += if sum.abs() >= term.abs() { (sum - total) + term } else { (term - total) + sum };
        sum = total;
    }
    sum + error
}

/// Rotates `v` by a quaternion: `q v q* / |q|²`. It uses compensated sums, because in plain
/// arithmetic its own error would be a third of the kernels' bound.
fn rotate_by_quaternion(q: [f64; 4], v: Vector) -> Vector {
    if q[..3] == [0.0; 3] {
        return v;
    }
    let norm = compensated_sum(q.map(|part| [part, part, 1.0]));
    let w = q[3];
    from_fn(|i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        compensated_sum([
            [w, w, v[i]],
            [q[i], q[i], v[i]],
            [-q[j], q[j], v[i]],
            [-q[k], q[k], v[i]],
            [2.0 * q[i], q[j], v[j]],
            [2.0 * q[i], q[k], v[k]],
            [2.0 * w, q[j], v[k]],
            [-2.0 * w, q[k], v[j]],
        ]) / norm
    })
}

fn sin_cos_deg(degrees: f64) -> (f64, f64) {
    let degrees = degrees % 360.0;
    (degrees - 360.0 * (degrees / 360.0).round()).to_radians().sin_cos()
}

/// 1 where up is away from the centre, and -1 where it is toward it.
fn face(planet: &Planet<f64>) -> f64 {
    if planet.is_inverted() { -1.0 } else { 1.0 }
}

/// Four directions in planet space: latitude 0 at longitude 0, latitude 0 at longitude 90, the
/// north pole, and a model's forward.
fn landmarks(planet: &Planet<f64>) -> [Vector; 4] {
    let [prime, east, pole, forward] = match planet.axes() {
        Axes::Y_UP_RIGHT_HANDED => [Z, X, Y, scale(Z, -1.0)],
        Axes::Y_UP_LEFT_HANDED => [Z, scale(X, -1.0), Y, Z],
        Axes::Z_UP_RIGHT_HANDED => [X, Y, Z, X],
        Axes::Z_UP_LEFT_HANDED => [X, scale(Y, -1.0), Z, X],
    };
    [prime, scale(east, face(planet)), pole, forward]
}

/// The vector from the centre. The centre itself gets the direction of latitude 0, longitude 0.
fn offset(planet: &Planet<f64>, point: Vector) -> Vector {
    let offset = sub(point, planet.center());
    if offset == [0.0; 3] { direction_to_world(planet, landmarks(planet)[0]) } else { offset }
}

fn outward(planet: &Planet<f64>, point: Vector) -> Vector {
    unit(offset(planet, point)).unwrap_or([f64::NAN; 3])
}

fn from_center(planet: &Planet<f64>, point: Vector) -> f64 {
    length(sub(point, planet.center()))
}

/// The latitude and longitude in radians.
fn angles(planet: &Planet<f64>, point: Vector) -> (f64, f64) {
    let local = direction_to_planet(planet, offset(planet, point));
    let [prime, east, pole, _] = landmarks(planet);
    let (x, y) = (dot(local, prime), dot(local, east));
    (dot(local, pole).atan2(x.hypot(y)), if x == 0.0 && y == 0.0 { 0.0 } else { y.atan2(x) })
}

/// The unit tangent along which the path leaves `from`, or north if the shortest path is not
/// unique.
fn course(planet: &Planet<f64>, from: Vector, to: Vector) -> Vector {
    let (a, b) = (offset(planet, from), offset(planet, to));
    unit(cross(cross(a, b), a)).unwrap_or_else(|| frame(planet, from).north)
}

/// The angle that a path sweeps about the centre. It is 0 for a path to or from the centre.
fn route_angle(planet: &Planet<f64>, from: Vector, to: Vector) -> f64 {
    if from == planet.center() || to == planet.center() {
        return 0.0;
    }
    angle(offset(planet, from), offset(planet, to))
}

/// The point `length` from the centre and `angle` from `from`, along the tangent `forward`.
fn travel(planet: &Planet<f64>, from: Vector, forward: Vector, angle: f64, length: f64) -> Vector {
    add(
        planet.center(),
        scale(mix(outward(planet, from), angle.cos(), forward, angle.sin()), length.max(0.0)),
    )
}

/// The horizontal unit vector nearest to `heading`, and the one to its right.
fn forward_and_right(planet: &Planet<f64>, point: Vector, heading: Vector) -> (Vector, Vector) {
    let forward = horizontal_heading(planet, point, heading);
    (forward, turn_one(planet, forward, point, 90.0))
}

fn horizontal_heading(planet: &Planet<f64>, point: Vector, heading: Vector) -> Vector {
    let r = offset(planet, point);
    let vertical = angle(r, heading).min(angle(scale(r, -1.0), heading)) <= 1e-3;
    let horizontal = unit(cross(cross(r, heading), r)).filter(|_| !vertical);
    horizontal.unwrap_or_else(|| frame(planet, point).north)
}

fn length_at(planet: &Planet<f64>, height: f64) -> f64 {
    (planet.radius() + face(planet) * height).max(0.0)
}

/// The angle between the two directions from the centre, times the radius.
pub fn distance(planet: &Planet<f64>, from: Vector, to: Vector) -> f64 {
    planet.radius() * angle(offset(planet, from), offset(planet, to))
}

/// The angle between the up axes of two column-major matrices, times the radius.
pub fn transform_distance(planet: &Planet<f64>, from: [f64; 16], to: [f64; 16]) -> f64 {
    let up = landmarks(planet)[2];
    let image =
        |matrix: [f64; 16]| from_fn(|row| dot([matrix[row], matrix[4 + row], matrix[8 + row]], up));
    planet.radius() * angle(image(from), image(to))
}

/// The unit vector from the centre, reversed on the inside.
pub fn up(planet: &Planet<f64>, point: Vector) -> Vector {
    scale(outward(planet, point), face(planet))
}

/// The distance from the centre minus the radius, negated on the inside.
pub fn height(planet: &Planet<f64>, point: Vector) -> f64 {
    face(planet) * (from_center(planet, point) - planet.radius())
}

/// Up, and the derivatives of position by latitude and longitude.
pub fn frame(planet: &Planet<f64>, point: Vector) -> Frame<f64> {
    let (latitude, longitude) = angles(planet, point);
    let [prime, east, pole, _] = landmarks(planet);
    let meridian = mix(prime, longitude.cos(), east, longitude.sin());
    Frame {
        up: up(planet, point),
        north: direction_to_world(planet, mix(meridian, -latitude.sin(), pole, latitude.cos())),
        east: direction_to_world(planet, mix(prime, -longitude.sin(), east, longitude.cos())),
    }
}

/// Spherical coordinates.
pub fn coordinate(planet: &Planet<f64>, point: Vector) -> Coordinate<f64> {
    let (latitude, longitude) = angles(planet, point);
    let longitude_deg =
        if longitude.to_degrees() <= -180.0 { 180.0 } else { longitude.to_degrees() };
    Coordinate { latitude_deg: latitude.to_degrees(), longitude_deg, height: height(planet, point) }
}

/// [`frame`] and [`coordinate`].
pub fn frame_and_coordinate(planet: &Planet<f64>, point: Vector) -> (Frame<f64>, Coordinate<f64>) {
    (frame(planet, point), coordinate(planet, point))
}

/// The inverse of [`coordinate`].
pub fn position(planet: &Planet<f64>, coordinate: Coordinate<f64>) -> Vector {
    let [prime, east, pole, _] = landmarks(planet);
    let (latitude, longitude) =
        (sin_cos_deg(coordinate.latitude_deg), sin_cos_deg(coordinate.longitude_deg));
    let direction = mix(mix(prime, longitude.1, east, longitude.0), latitude.1, pole, latitude.0);
    point_to_world(planet, scale(direction, length_at(planet, coordinate.height)))
}

/// The law's strength at the point's height, in the direction opposite to up.
pub fn gravity(planet: &Planet<f64>, point: Vector, gravity: Gravity<f64>) -> Vector {
    let height = height(planet, point);
    let radius = planet.radius();
    let strength = match gravity {
        _ if point == planet.center() => 0.0,
        Gravity::Constant(strength) => strength,
        Gravity::InverseSquare(strength) if height >= 0.0 => {
            strength * (radius / (radius + height)).powi(2)
        }
        Gravity::InverseSquare(strength) => strength * (1.0 + height / radius).max(0.0),
        Gravity::Ramp { heights: [low, high], strengths: [below, above] } => {
            below + (above - below) * ((height - low) / (high - low)).clamp(0.0, 1.0)
        }
    };
    scale(up(planet, point), -strength)
}

/// The point in the same direction at another height.
pub fn at_height(planet: &Planet<f64>, point: Vector, height: f64) -> Vector {
    add(planet.center(), scale(outward(planet, point), length_at(planet, height)))
}

/// [`at_height`] at the nearest height that is allowed.
pub fn clamp_height(planet: &Planet<f64>, point: Vector, floor: f64, ceiling: f64) -> Vector {
    at_height(planet, point, height(planet, point).min(ceiling).max(floor))
}

/// The forward azimuth formula, from latitudes and longitudes.
pub fn bearing(planet: &Planet<f64>, from: Vector, to: Vector) -> f64 {
    if cross(offset(planet, from), offset(planet, to)) == [0.0; 3] {
        return 0.0;
    }
    let ((lat1, lon1), (lat2, lon2)) = (angles(planet, from), angles(planet, to));
    let north = lat1.cos() * lat2.sin() - lat1.sin() * lat2.cos() * (lon2 - lon1).cos();
    ((lon2 - lon1).sin() * lat2.cos()).atan2(north).to_degrees().rem_euclid(360.0) % 360.0
}

/// The triple product `(a x b) x a`, normalised.
pub fn direction(planet: &Planet<f64>, from: Vector, to: Vector) -> Vector {
    if distance(planet, from, to) == 0.0 { [0.0; 3] } else { course(planet, from, to) }
}

/// Moves along the great circle that leaves `from` on the bearing.
pub fn destination(planet: &Planet<f64>, from: Vector, bearing_deg: f64, distance: f64) -> Vector {
    let frame = frame(planet, from);
    let (sin, cos) = sin_cos_deg(bearing_deg);
    travel(
        planet,
        from,
        mix(frame.north, cos, frame.east, sin),
        distance / planet.radius(),
        from_center(planet, from),
    )
}

/// Spherical linear interpolation of the direction, and linear interpolation of the height.
pub fn interpolate_one(planet: &Planet<f64>, from: Vector, to: Vector, fraction: f64) -> Vector {
    let (start, end) = (from_center(planet, from), from_center(planet, to));
    travel(
        planet,
        if start == 0.0 { to } else { from },
        course(planet, from, to),
        route_angle(planet, from, to) * fraction,
        start + (end - start) * fraction,
    )
}

/// A quarter circle, minus the distance to the track's right-hand pole.
pub fn cross_track_distance(
    planet: &Planet<f64>,
    point: Vector,
    start: Vector,
    end: Vector,
) -> f64 {
    let (_, right) = forward_and_right(planet, start, course(planet, start, end));
    planet.radius() * (std::f64::consts::FRAC_PI_2 - angle(offset(planet, point), right))
}

/// The angle from the start, in the plane of the track.
pub fn along_track_distance(
    planet: &Planet<f64>,
    point: Vector,
    start: Vector,
    end: Vector,
) -> f64 {
    let r = offset(planet, point);
    planet.radius() * dot(r, course(planet, start, end)).atan2(dot(r, outward(planet, start)))
}

/// The closest approach to the whole circle if that is on the segment, or else the nearer end.
pub fn nearest_on_segment(
    planet: &Planet<f64>,
    point: Vector,
    start: Vector,
    end: Vector,
) -> Vector {
    let span = route_angle(planet, start, end) * planet.radius();
    let along = along_track_distance(planet, point, start, end);
    if span == 0.0 {
        start
    } else if (0.0..=span).contains(&along) {
        interpolate_one(planet, start, end, along / span)
    } else if distance(planet, point, end) < distance(planet, point, start) {
        end
    } else {
        start
    }
}

/// The normalised sum of directions, at the mean height.
pub fn mean_position(planet: &Planet<f64>, points: &[Vector]) -> Option<Vector> {
    let direction = unit(points.iter().map(|&point| outward(planet, point)).fold([0.0; 3], add))?;
    let length =
        points.iter().map(|&point| from_center(planet, point)).sum::<f64>() / points.len() as f64;
    Some(add(planet.center(), scale(direction, length)))
}

/// Rotates by the planet's rotation.
pub fn direction_to_world(planet: &Planet<f64>, direction: Vector) -> Vector {
    rotate_by_quaternion(planet.rotation, direction)
}

/// Rotates by the inverse of the planet's rotation.
pub fn direction_to_planet(planet: &Planet<f64>, direction: Vector) -> Vector {
    let [x, y, z, w] = planet.rotation;
    rotate_by_quaternion([-x, -y, -z, w], direction)
}

/// Rotates by the planet's rotation, and then adds the centre.
pub fn point_to_world(planet: &Planet<f64>, point: Vector) -> Vector {
    add(planet.center(), direction_to_world(planet, point))
}

/// The inverse of [`point_to_world`].
pub fn point_to_planet(planet: &Planet<f64>, point: Vector) -> Vector {
    direction_to_planet(planet, sub(point, planet.center()))
}

/// `v + ω x r`, rotated to world space, plus the centre's velocity.
pub fn velocity_to_world(planet: &Planet<f64>, point: Vector, velocity: Vector) -> Vector {
    let spin = direction_to_planet(planet, planet.angular_velocity());
    add(planet.velocity(), direction_to_world(planet, add(velocity, cross(spin, point))))
}

/// The inverse of [`velocity_to_world`].
pub fn velocity_to_planet(planet: &Planet<f64>, point: Vector, velocity: Vector) -> Vector {
    let spin = direction_to_planet(planet, planet.angular_velocity());
    sub(
        direction_to_planet(planet, sub(velocity, planet.velocity())),
        cross(spin, point_to_planet(planet, point)),
    )
}

/// The first planet with the smallest absolute height, and that height.
pub fn nearest_planet(planets: &[Planet<f64>], point: Vector) -> Option<(usize, f64)> {
    let heights = planets.iter().map(|planet| height(planet, point)).enumerate();
    heights.reduce(|best, next| if next.1.abs() < best.1.abs() { next } else { best })
}

/// Longitude and latitude, each scaled to run from 0 to 1.
pub fn to_map_one(planet: &Planet<f64>, point: Vector) -> [f64; 2] {
    let place = coordinate(planet, point);
    [(place.longitude_deg + 180.0) / 360.0, (place.latitude_deg + 90.0) / 180.0]
}

/// The inverse of [`to_map_one`].
pub fn from_map_one(planet: &Planet<f64>, [x, y]: [f64; 2], height: f64) -> Vector {
    position(
        planet,
        Coordinate { latitude_deg: 180.0 * y - 90.0, longitude_deg: 360.0 * x - 180.0, height },
    )
}

/// The distance from the player, in the direction in which the path leaves.
pub fn to_minimap_one(
    planet: &Planet<f64>,
    point: Vector,
    player: Vector,
    heading: Vector,
) -> [f64; 2] {
    let (forward, right) = forward_and_right(planet, player, heading);
    let way = scale(course(planet, player, point), distance(planet, player, point));
    [dot(way, right), dot(way, forward)]
}

/// The inverse of [`to_minimap_one`].
pub fn from_minimap_one(
    planet: &Planet<f64>,
    [x, y]: [f64; 2],
    height: f64,
    player: Vector,
    heading: Vector,
) -> Vector {
    let (forward, right) = forward_and_right(planet, player, heading);
    let way = unit(mix(right, x, forward, y)).unwrap_or(forward);
    travel(planet, player, way, x.hypot(y) / planet.radius(), length_at(planet, height))
}

/// `total + value * factor`, component by component.
pub fn add_scaled_one<R: Row<Scalar = f64>>(_: &Planet<f64>, total: R, value: R, factor: f64) -> R {
    R::from_parts(|column| total.part(column) + value.part(column) * factor)
}

/// The same direction at the nearest length that is allowed.
pub fn clamp_length(_: &Planet<f64>, vector: Vector, shortest: f64, longest: f64) -> Vector {
    let allowed = length(vector).min(longest).max(shortest).max(0.0);
    unit(vector).map_or(vector, |direction| scale(direction, allowed))
}
