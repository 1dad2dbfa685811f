//! Tests of what changes only speed. They count the steps that rays take.
//!
//! Each limit is about a tenth above the count that the march achieves.

use std::sync::LazyLock;

use glam::Vec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::march::{Marcher, march_one};
use super::method::Method;
use super::ray::Ray;
use crate::simd::{Register, Task, dispatch_narrow};
use crate::{Planet, Terrain};

const RADIUS: f32 = 1000.0;
/// The least that gives three mip levels, with patches 1, 4 and 16 cells wide.
const RESOLUTION: u32 = 192;
const RAYS: usize = 300;

/// Hills up to 10 high, and one peak of about 100. The peak makes the shell thick, so that clipping
/// leaves plenty of air for the mipmap to skip.
static HILLS: LazyLock<Terrain<f32>> = LazyLock::new(|| {
    let height = |[x, y, z]: [f32; 3]| {
        let hills = 10.0 * (23.0 * x).sin() * (19.0 * y + 17.0 * z).cos();
        if y > 0.9999 { hills + 100.0 } else { hills }
    };
    Terrain::from_fn(RESOLUTION, height).unwrap()
});

fn planet() -> Planet<f32> {
    Planet::new(RADIUS).unwrap()
}

struct CountSteps<'a>(&'a Marcher<'a, f32>, &'a Ray<f32>);

impl Task<f32> for CountSteps<'_> {
    type Output = usize;

    fn run<R: Register<Scalar = f32>>(self, token: R::Token) -> usize {
        let Self(marcher, ray) = self;
        march_one::<R>(token, marcher, ray).steps
    }
}

/// The mean number of steps for rays of unlimited range from random places.
///
/// Each starts `height` above the ground, on a random bearing, and `pitch_deg` above the
/// horizontal.
fn mean_steps(planet: &Planet<f32>, terrain: &Terrain<f32>, height: f32, pitch_deg: f32) -> f64 {
    let Method::March { shell, marcher } = Method::new(&planet.context, terrain).unwrap() else {
        panic!("a terrain of one height is not marched");
    };
    let mut rng = SmallRng::seed_from_u64(1);
    let mut random_vector = || Vec3::from([0; 3].map(|_| rng.random_range(-1.0..1.0)));
    let (sin, cos) = pitch_deg.to_radians().sin_cos();
    let mut steps = 0;
    for _ in 0..RAYS {
        let place = random_vector();
        let origin =
            planet.at_height(place, planet.ground_height(terrain, place).unwrap() + height);
        let up = Vec3::from(planet.up(origin));
        let direction = up * sin + up.cross(random_vector()).normalize() * cos;
        let ray = shell.clip_one_ray(&planet.context, &origin, &direction.into(), f32::INFINITY);
        steps += dispatch_narrow(marcher.backend, CountSteps(&marcher, &ray));
    }
    steps as f64 / RAYS as f64
}

#[track_caller]
fn assert_at_most(steps: f64, most: f64) {
    assert!(steps <= most, "{steps} steps, against at most {most}");
}

#[test]
fn rays_above_the_hills_cross_whole_coarse_patches() {
    assert_at_most(mean_steps(&planet(), &HILLS, 40.0, 0.0), 6.0);
}

#[test]
fn rays_that_leave_the_ground_climb_back_to_coarse_levels() {
    assert_at_most(mean_steps(&planet(), &HILLS, 0.5, 15.0), 8.8);
}

#[test]
fn rays_that_hit_converge_in_few_steps() {
    assert_at_most(mean_steps(&planet(), &HILLS, 40.0, -45.0), 4.2);
}

#[test]
fn rays_leap_across_the_hollow_of_an_inverted_planet() {
    assert_at_most(mean_steps(&planet().inverted(), &HILLS, 200.0, 60.0), 5.1);
}

#[test]
fn rays_take_no_steps_outside_the_shell() {
    let from_afar = |pitch_deg| mean_steps(&planet(), &HILLS, 50.0 * RADIUS, pitch_deg);
    assert_at_most(from_afar(-90.0), 3.3);
    assert_eq!(from_afar(-80.0), 0.0, "these pass the planet by");
    assert_eq!(from_afar(90.0), 0.0, "these point away from it");
}

#[test]
fn rays_skip_the_air_that_an_edit_leaves() {
    let (planet, mut terrain) = (planet(), HILLS.clone());
    let dig = |_, _, height| height - 30.0;
    terrain.edit(&planet, planet.north_pole(), RADIUS, dig).unwrap();
    let rebuilt = Terrain::from_heights(RESOLUTION, terrain.heights()).unwrap();
    let steps = |terrain| mean_steps(&planet, terrain, 20.0, 0.0);
    assert_eq!(steps(&terrain), steps(&rebuilt));
}
