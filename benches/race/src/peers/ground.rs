//! Terrain as a game would write it on glam: the same samples on the same grid, an entity at a
//! time.
//!
//! It knows that the planet is at the origin, unrotated and lived on from outside, and it has each
//! sample's normal ready. `by=ground` uses the standard library's arctangent, and
//! `by=ground_polynomial` a polynomial in its place.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2};
use std::hint::black_box;
use std::sync::LazyLock;

use glam::{Vec3, Vec4};
use race::ground::{RESOLUTION, height, pairs};
use race::{Job, Request};

const CELLS: f32 = RESOLUTION as f32;
const SIDE: usize = RESOLUTION as usize + 1;

struct Terrain {
    heights: Vec<f32>,
    /// Each sample's normal, then its height.
    normals: Vec<Vec4>,
    highest: f32,
}

static TERRAIN: LazyLock<Terrain> = LazyLock::new(|| {
    let point = |face: usize, column: usize, row: usize| {
        let [x, y] = [column, row].map(|line| ((line as f32 / CELLS - 0.5) * FRAC_PI_2).tan());
        let sign = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
        let mut parts = [sign, x * sign, y];
        parts.rotate_right(face / 2);
        let direction = Vec3::from(parts).normalize();
        let height = height(direction.to_array().map(Into::into)) as f32;
        (direction * (1.0 + height), height)
    };
    let place = |at: usize| (at / SIDE / SIDE, at % SIDE, at / SIDE % SIDE);
    let (points, heights): (Vec<_>, Vec<_>) =
        (0..6 * SIDE * SIDE).map(place).map(|(face, column, row)| point(face, column, row)).unzip();
    let normal = |at: usize| {
        let (_, column, row) = place(at);
        let chord = |line: usize, step: usize| {
            points[if line + 1 < SIDE { at + step } else { at }]
                - points[if line > 0 { at - step } else { at }]
        };
        chord(column, 1).cross(chord(row, SIDE)).normalize().extend(heights[at])
    };
    let normals = (0..points.len()).map(normal).collect();
    Terrain { highest: heights.iter().copied().fold(0.0, f32::max), heights, normals }
});

#[inline(always)]
fn arctangent<const POLYNOMIAL: bool>(x: f32) -> f32 {
    if POLYNOMIAL {
        let [first, rest @ ..] = crate::ARCTANGENT;
        x * rest.into_iter().fold(first, |sum, term| sum.mul_add(x * x, term))
    } else {
        x.atan()
    }
}

/// The face, the column and the row, and how far across the cell the point is.
#[inline(always)]
fn locate<const POLYNOMIAL: bool>(p: Vec3) -> ([usize; 3], [f32; 2]) {
    let size = p.abs();
    let (axis, x, y, z) = if size.x >= size.y && size.x >= size.z {
        (0, p.y, p.z, p.x)
    } else if size.y >= size.z {
        (2, p.z, p.x, p.y)
    } else {
        (4, p.x, p.y, p.z)
    };
    let x = (arctangent::<POLYNOMIAL>(x / z) * FRAC_2_PI + 0.5) * CELLS;
    let y = (arctangent::<POLYNOMIAL>(y / z.abs()) * FRAC_2_PI + 0.5) * CELLS;
    let column = (x as u32).min(RESOLUTION - 1);
    let row = (y as u32).min(RESOLUTION - 1);
    (
        [axis + usize::from(z < 0.0), column as usize, row as usize],
        [x - column as f32, y - row as f32],
    )
}

#[inline(always)]
fn blend<const POLYNOMIAL: bool, V>(samples: &[V], point: Vec3) -> V
where
    V: Copy + std::ops::Add<Output = V> + std::ops::Sub<Output = V>,
    V: std::ops::Mul<f32, Output = V>,
{
    let ([face, column, row], [x, y]) = locate::<POLYNOMIAL>(point);
    let block = &samples[(face * SIDE + row) * SIDE + column..][..SIDE + 2];
    let lower = block[0] + (block[1] - block[0]) * x;
    let upper = block[SIDE] + (block[SIDE + 1] - block[SIDE]) * x;
    lower + (upper - lower) * y
}

/// Steps a cell's width at a time through the shell that holds the ground, and interpolates
/// the last step. It can pass through a ridge that is thinner than a step.
#[inline(always)]
fn march<const POLYNOMIAL: bool>(
    terrain: &Terrain,
    origin: Vec3,
    direction: Vec3,
    range: f32,
) -> f32 {
    let to_foot = -origin.dot(direction);
    let room = (1.0 + terrain.highest).powi(2) - (origin + direction * to_foot).length_squared();
    if room < 0.0 {
        return f32::INFINITY;
    }
    let (step, end) = (FRAC_PI_2 / CELLS, range.min(to_foot + room.sqrt()));
    let (mut along, mut before) = ((to_foot - room.sqrt()).max(0.0), 0.0);
    while along <= end {
        let point = origin + direction * along;
        let clearance = point.length() - 1.0 - blend::<POLYNOMIAL, f32>(&terrain.heights, point);
        if clearance < 0.0 {
            return (along - step * clearance / (clearance - before)).max(0.0);
        }
        (along, before) = (along + step, clearance);
    }
    f32::INFINITY
}

/// A job that maps each row's two vectors to a result, of which `number` is the part to
/// check.
fn each<V: Copy + Default + 'static>(
    request: &Request,
    work: impl Fn(Vec3, Vec3) -> V + 'static,
    number: fn(V) -> f64,
) -> Option<Job> {
    let narrow = |vector: [f64; 3]| Vec3::from(vector.map(|part| part as f32));
    let (first, second): (Vec<_>, Vec<_>) =
        pairs(request).into_iter().map(|[a, b]| (narrow(a), narrow(b))).unzip();
    let mut out = vec![V::default(); first.len()];
    Some(Box::new(move |results| {
        for ((out, &a), &b) in out.iter_mut().zip(&first).zip(&second) {
            *out = work(a, b);
        }
        black_box(&mut out);
        results.into_iter().for_each(|results| results.extend(out.iter().copied().map(number)));
    }))
}

pub fn job<const POLYNOMIAL: bool>(request: &Request) -> Option<Job> {
    let terrain = &*TERRAIN;
    match request.job() {
        "cells" => {
            let cell = |point, _| {
                let [face, column, row] = locate::<POLYNOMIAL>(point).0;
                ((face * (SIDE - 1) + row) * (SIDE - 1) + column) as u32
            };
            each(request, cell, Into::into)
        }
        "ground_heights" => {
            each(request, |point, _| blend::<POLYNOMIAL, f32>(&terrain.heights, point), Into::into)
        }
        "ground" => {
            let ground = |point, _| {
                let blended = blend::<POLYNOMIAL, Vec4>(&terrain.normals, point);
                (blended.w, blended.truncate().normalize())
            };
            each(request, ground, |(height, _)| height.into())
        }
        "cast_rays" => {
            let cast = |origin, direction: Vec3| {
                march::<POLYNOMIAL>(terrain, origin, direction.normalize(), f32::INFINITY)
            };
            each(request, cast, Into::into)
        }
        "visible" => {
            let sees = |from: Vec3, to: Vec3| {
                let (direction, range) = (to - from).normalize_and_length();
                march::<POLYNOMIAL>(terrain, from, direction, range) == f32::INFINITY
            };
            each(request, sees, Into::into)
        }
        "horizon" => {
            let sees = |from: Vec3, to: Vec3| {
                let way = to - from;
                let share = (-from.dot(way) / way.length_squared()).clamp(0.0, 1.0);
                (from + way * share).length_squared() >= 1.0
            };
            each(request, sees, Into::into)
        }
        _ => None,
    }
}
