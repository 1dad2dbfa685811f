//! The terrain, the points and the rays of the races over ground. The planet has radius 1.

use glam::{DVec3, IVec3};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::{Request, data};

pub const RESOLUTION: u32 = 512;

/// Six octaves of value noise: mountains 3% of the radius high, and rough down to a few cells.
pub fn height(direction: [f64; 3]) -> f64 {
    let octave = |n| 0.024 / f64::from(1 << n) * noise(DVec3::from(direction) * f64::from(3 << n));
    (0..6).map(octave).sum()
}

/// From -1 to 1, and smooth between random values at whole coordinates.
fn noise(point: DVec3) -> f64 {
    let part = point - point.floor();
    let eased = part * part * (3.0 - 2.0 * part);
    let corner = |bits: i32| {
        let step = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        let key = (point.floor().as_ivec3() + step).dot(IVec3::new(1, 1009, 1_018_081)) as u64;
        let hash = [0; 2]
            .iter()
            .fold(key, |hash, _| (hash ^ hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let weight = DVec3::select(step.cmpeq(IVec3::ONE), eased, 1.0 - eased).element_product();
        weight * ((hash >> 40) as f64 / f64::from(1 << 23) - 1.0)
    };
    (0..8).map(corner).sum()
}

/// Two vectors for each of the request's `n` rows, in spatial order unless it is `shuffled`.
///
/// | `view` | The first | The second |
/// | --- | --- | --- |
/// | `orbit` | A camera 3 radii from the centre | Toward a pixel of the globe |
/// | `flight` | 1% of the radius above the ground | Any direction from level to 15 degrees down |
/// | `far`, the default | An eye 0.2% of the radius above the ground | Another, up to 64 cells away |
/// | `space` | Up to a radius above the surface | Another, anywhere |
pub fn pairs(request: &Request) -> Vec<[[f64; 3]; 2]> {
    let mut rng = SmallRng::seed_from_u64(3);
    let mut places: Vec<_> = data::points(request, 0).into_iter().map(DVec3::from).collect();
    if !request.has("shuffled") {
        places.sort_by_cached_key(|&place| morton(place));
    }
    let above = |place: DVec3, clearance: f64| place * (1.0 + height(place.into()) + clearance);
    let pair = |(place, other): (DVec3, [f64; 3])| {
        let level = place.cross(other.into()).normalize();
        let share = rng.random::<f64>();
        match request.text("view").unwrap_or("far") {
            "orbit" => {
                let camera = DVec3::from(data::PLAYER) * 3.0;
                [camera, (place.reject_from(camera) - camera).normalize()]
            }
            "flight" => [above(place, 0.01), (level - place * share * 0.268).normalize()],
            "far" => {
                let angle =
                    share.sqrt() * 64.0 * std::f64::consts::FRAC_PI_2 / f64::from(RESOLUTION);
                [place, place * angle.cos() + level * angle.sin()].map(|eye| above(eye, 0.002))
            }
            "space" => [place * (1.0 + share), DVec3::from(other) * (2.0 - share)],
            other => panic!("no view {other}"),
        }
    };
    places
        .into_iter()
        .zip(data::points(request, 1))
        .map(pair)
        .map(|pair| pair.map(Into::into))
        .collect()
}

/// A key that keeps near points together.
pub fn morton(point: DVec3) -> u32 {
    let cell = ((point + 1.0) * 511.0).as_uvec3();
    let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
    let spread = |bits: u32| steps.iter().fold(bits, |bits, (by, mask)| (bits | bits << by) & mask);
    spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2
}
