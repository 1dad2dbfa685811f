//! Random numbers, spread over discs.

use std::f64::consts::PI;

use glam::DVec3;
use planetoid::{Planet, Real, Vec2s, Vec3s, reference};

use super::scene::vectors;
use crate::support::generate::Generator;
use crate::support::{assert_all_near, assert_near, bound, narrow, on_every_backend, widen};

in_both_precisions!(scatter_matches_the_reference, even_numbers_cover_equal_areas_equally);

fn scatter_matches_the_reference<T: Real>() {
    let mut generator = Generator::new(1);
    for _ in 0..30 {
        let twins = generator.planet::<T>();
        let exact = twins.exact;
        // Near a pole of a rotated planet, rounding decides which way north is.
        let center = |_| {
            reference::destination(
                &exact,
                reference::point_to_world(&exact, [exact.radius(), 0.0, 0.0]),
                generator.between(0.0, 360.0),
                generator.between(0.0, 1.0) * exact.radius(),
            )
        };
        let centers: Vec3s<T> = (0..100).map(center).map(narrow).collect();
        let mut between = |high: f64| {
            let (any, small) =
                (generator.between(0.0, 1.0), 10_f64.powf(generator.between(-9.0, 0.0)));
            high * generator.pick(&[any, any, small, 1.0 - small, 0.0, 1.0])
        };
        let mut radii: Vec<T> =
            (0..100).map(|_| T::from_f64(between(3.0) * exact.radius())).collect();
        radii[..20].fill(T::from(f32::INFINITY));
        radii[20..30].fill(T::from_f64(3.2 * exact.radius()));
        let random: Vec2s<T> = (0..100).map(|_| narrow([between(1.0), between(1.0)])).collect();
        let size = exact.radius() + DVec3::from(exact.center()).length();
        for planet in on_every_backend(twins.planet) {
            let mut points = Vec3s::new();
            planet.scatter(&centers, &radii, &random, &mut points).unwrap();
            for (((center, &radius), random), point) in
                centers.iter().zip(&radii).zip(random.iter()).zip(points.iter())
            {
                let expected =
                    reference::scatter_one(&exact, widen(center), radius.into(), widen(random));
                assert_all_near(point, expected, 2.0 * bound::<T>() * size);
                assert_eq!(planet.scatter_one(center, radius, random), Ok(point));
            }
        }
    }
}

fn even_numbers_cover_equal_areas_equally<T: Real>() {
    let count = 20_000;
    let lattice = |row: u32| {
        [
            (f64::from(row) + 0.5) / f64::from(count),
            (f64::from(row) * 0.618_033_988_749_895).fract(),
        ]
    };
    let random: Vec2s<T> = (0..count).map(lattice).map(narrow).collect();
    let mut generator = Generator::new(2);
    let planet = Planet::new(T::from(1.0)).unwrap();
    for (planet, center, radius) in [
        (planet, DVec3::Y, f64::INFINITY),
        (planet.inverted(), DVec3::NEG_Y, 2.0),
        (planet, DVec3::new(0.6, 0.0, -0.8), 0.01),
    ] {
        let mut points = Vec3s::new();
        planet.scatter(narrow(center.into()), T::from_f64(radius), &random, &mut points).unwrap();
        let (points, radius) = (vectors(&points), radius.min(PI));
        let share_within = |middle: DVec3, angle: f64| {
            let chord = 2.0 * (angle / 2.0).sin() + bound::<T>();
            points.iter().filter(|point| point.distance(middle) <= chord).count() as f64
                / f64::from(count)
        };
        assert_eq!(share_within(center, radius), 1.0);
        for _ in 0..10 {
            let (sin, cos) = (generator.between(0.0, 0.6) * radius).sin_cos();
            let middle = center * cos + center.cross(generator.direction()).normalize() * sin;
            let area = ((0.2 * radius).sin() / (0.5 * radius).sin()).powi(2);
            assert_near(share_within(middle, 0.4 * radius), area, 0.002);
        }
    }
}
