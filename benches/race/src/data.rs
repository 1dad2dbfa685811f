//! Seeded input, the same on both sides. The planet has radius 1, with its north pole on +Y.

use glam::DVec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::Request;

pub const PLAYER: [f64; 3] = [0.36, -0.48, 0.8];
pub const HEADING: [f64; 3] = [3.0, 1.0, -0.5];
pub const CENTER: [f64; 3] = [0.1, -0.2, 0.05];
pub const ROTATION: [f64; 4] = [0.1, 0.5, -0.5, 0.7];
pub const SPIN: [f64; 3] = [0.0, 0.1, 0.0];
/// The centres of several planets.
pub const CENTERS: [[f64; 3]; 4] = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, -2.0]];

fn uniform(rng: &mut SmallRng) -> DVec3 {
    loop {
        let v = DVec3::from_array([0; 3].map(|_| rng.random_range(-1.0..1.0)));
        if (0.01..1.0).contains(&v.length_squared()) {
            return v.normalize();
        }
    }
}

/// The request's `n` points, of its `shape`. Each `set` is different.
pub fn points(request: &Request, set: u64) -> Vec<[f64; 3]> {
    let len = request.number(if set == 1 && request.text("m").is_some() { "m" } else { "n" });
    let (mut rng, mut first) = (SmallRng::seed_from_u64(set), SmallRng::seed_from_u64(0));
    let shape = request.text("shape").unwrap_or("uniform");
    if shape == "places" {
        return places().expect("a file of places");
    }
    if shape == "flocks" {
        return flocks(set);
    }
    let point = |row: usize| match shape {
        "ball" => uniform(&mut rng) * rng.random::<f64>().cbrt(),
        "uniform" => uniform(&mut rng),
        "zeros" => DVec3::ZERO,
        // A thousandth of the surface.
        "crowd" => {
            let (drop, turn) =
                (rng.random_range(0.0..0.002_f64), rng.random_range(0.0..std::f64::consts::TAU));
            let (across, center) = ((drop * (2.0 - drop)).sqrt(), DVec3::from(PLAYER));
            let (u, v) = center.any_orthonormal_pair();
            center * (1.0 - drop) + (u * turn.cos() + v * turn.sin()) * across
        }
        // Near the poles, and near the first set's points or their antipodes.
        "awkward" => {
            let closeness = 10_f64.powf(-((row % 97) as f64) / 10.0) * f64::from(row % 97 != 96);
            let (usual, side) =
                (uniform(&mut first), if row.is_multiple_of(2) { 1.0 } else { -1.0 });
            let base = if row.is_multiple_of(5) {
                (usual * closeness * 0.5 + DVec3::Y * side).normalize()
            } else {
                usual
            };
            if set == 0 {
                base
            } else {
                (base * side + uniform(&mut rng) * closeness * 0.9).normalize()
            }
        }
        other => panic!("no shape {other}"),
    };
    (0..len).map(point).map(Into::into).collect()
}

/// Where the race leaves the birds of the simulation, once they have flocked: each one's position
/// and velocity, as six `f32`.
pub const FLOCKS_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/target/flocks.bin");
/// The simulation's planet, and the length in it that is 1 here, so that all birds are within 1.
pub const FLOCKS_RADIUS: f32 = 1000.0;
pub const FLOCKS_SCALE: f32 = 1040.0;

/// Their positions for set 0, and their velocities for any other.
pub fn birds(set: u64) -> Vec<[f32; 3]> {
    let bytes = std::fs::read(FLOCKS_FILE).expect("the race has made flocks");
    let numbers: Vec<_> =
        bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    numbers.as_chunks().0.iter().copied().skip(set.min(1) as usize).step_by(2).collect()
}

fn flocks(set: u64) -> Vec<[f64; 3]> {
    birds(set).into_iter().map(|vector| vector.map(|part| (part / FLOCKS_SCALE).into())).collect()
}

/// Each point's team, as one bit. A plane divides the points into two armies.
pub fn teams(points: &[[f64; 3]]) -> Vec<u32> {
    points.iter().map(|&[x, y, _]| 1 << u32::from(0.6 * x + 0.8 * y > 0.1)).collect()
}

/// Points from the CSV file that `RACE_PLACES` names, if any.
pub fn places() -> Option<Vec<[f64; 3]>> {
    let mut file =
        csv::Reader::from_path(std::env::var_os("RACE_PLACES")?).expect("RACE_PLACES is readable");
    let header = file.headers().expect("a header").clone();
    let columns = ["latitude_deg", "longitude_deg"]
        .map(|name| header.iter().position(|found| found == name).expect(name));
    let point = |record: csv::StringRecord| {
        let [lat, lon] =
            columns.map(|column| record[column].parse::<f64>().expect("a number").to_radians());
        [lat.cos() * lon.sin(), lat.sin(), lat.cos() * lon.cos()]
    };
    Some(file.records().map(|record| point(record.expect("a row"))).collect())
}

/// The latitude, longitude and height of each point.
pub fn coordinates(points: &[[f64; 3]]) -> Vec<[f64; 3]> {
    points
        .iter()
        .map(|&[x, y, z]| [y.atan2(x.hypot(z)).to_degrees(), x.atan2(z).to_degrees(), 0.0])
        .collect()
}

/// Values from 0 to 1.
pub fn fractions(len: usize) -> Vec<f64> {
    let mut rng = SmallRng::seed_from_u64(7);
    (0..len).map(|_| rng.random()).collect()
}

/// The request's `radius`.
pub fn radius(request: &Request) -> f64 {
    request.text("radius").and_then(|text| text.parse().ok()).expect("a radius")
}

/// Rays among balls, from the request's `n` origins to its `m` centres.
pub struct Rays {
    pub origins: Vec<[f64; 3]>,
    /// Of unit length.
    pub directions: Vec<[f64; 3]>,
    pub range: f64,
    pub centers: Vec<[f64; 3]>,
    pub radius: f64,
}

/// Through a ball of 400 they are beams 800 long, and on a shell of 600 they are level bullets 12 long.
/// The balls have a radius of 0.8, or the request's.
pub fn rays(request: &Request) -> Rays {
    let (size, range) = if request.has("shape=ball") { (400.0, 800.0) } else { (600.0, 12.0) };
    let radius = if request.text("radius").is_some() { radius(request) } else { 0.8 };
    Rays {
        origins: points(request, 0),
        directions: headings(request),
        range: range / size,
        centers: points(request, 1),
        radius: radius / size,
    }
}

/// A random unit vector for each of the request's points. Unless they fill a ball, it is level.
pub fn headings(request: &Request) -> Vec<[f64; 3]> {
    let (mut rng, is_level) = (SmallRng::seed_from_u64(9), !request.has("shape=ball"));
    let heading = |point: [f64; 3]| match is_level {
        true => uniform(&mut rng).cross(point.into()).normalize().into(),
        false => uniform(&mut rng).into(),
    };
    points(request, 0).into_iter().map(heading).collect()
}
