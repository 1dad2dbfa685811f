//! Kinds of fault that other libraries have shipped.

use std::f64::consts::{FRAC_1_SQRT_2, PI};

use glam::{DVec3, Vec3, Vec4};
use planetoid::{Axes, Neighbors, Planet, Real, Vec3s};

use crate::support::generate::Generator;
use crate::support::{
    EARTH, assert_all_near, assert_near, assert_same_angle, bound, every_world, narrow, place,
    planets, widen,
};

in_both_precisions!(
    self_distance_is_zero,
    antipodes_are_half_way_round,
    nearly_antipodal_is_not_pi,
    the_world_is_not_mirrored,
    rotation_turns_the_meridians,
    longitude_wraps,
    the_mean_crosses_the_seam,
    searches_cross_the_seam_and_the_poles,
    due_south_is_180,
    a_hair_west_of_north_is_below_360,
    bearings_from_a_pole_part_ways,
    antipodal_interpolation_is_even,
    a_heading_survives_a_pole,
);

/// The distance by both formulas.
fn distances<T: Real>(planet: &Planet<T>, a: [T; 3], b: [T; 3]) -> [T; 2] {
    let mut matrix = [T::default()];
    planet.distance_matrix(a, b, &mut matrix).unwrap();
    [planet.distance(a, b), matrix[0]]
}

fn self_distance_is_zero<T: Real>() {
    for planet in planets::<T>(1.0) {
        for point in [[2.0, 2.0, 1.0], [1.0, 2.0, 3.0]].map(narrow) {
            assert_all_near(distances(&planet, point, point), [0.0; 2], 0.0);
        }
    }
}

#[test]
fn short_range_is_kept() {
    for planet in planets::<f32>(1000.0) {
        assert_all_near(distances(&planet, [1000.0, 0.0, 0.0], [1000.0, 0.3, 0.0]), [0.3; 2], 1e-7);
    }
    for planet in planets::<f64>(EARTH) {
        let [a, b] = [6.670_200_275_257_23, 6.670_200_191_438_198]
            .map(|longitude| place(&planet, 60.512_651_558_965_445, longitude));
        assert_all_near(distances(&planet, a, b), [0.004_588; 2], 5e-7);
    }
}

fn antipodes_are_half_way_round<T: Real>() {
    for planet in every_world::<T>(EARTH) {
        let (a, b) = (place(&planet, -12.0, -94.0), place(&planet, 12.0, 86.0));
        assert_all_near(distances(&planet, a, b), [20_015_114.442; 2], 1e-3 + bound::<T>() * EARTH);
        assert_eq!(planet.bearing(a, b), T::default());
    }
}

fn nearly_antipodal_is_not_pi<T: Real>() {
    let mut generator = Generator::new(1);
    for planet in planets::<T>(1.0).flat_map(|planet| [planet; 100]) {
        let a = generator.direction();
        let b = a.rotate_axis(a.cross(generator.direction()).normalize(), 3.1355);
        assert_all_near(
            distances(&planet, narrow(a.into()), narrow(b.into())),
            [3.1355; 2],
            bound::<T>(),
        );
    }
}

fn the_world_is_not_mirrored<T: Real>() {
    for planet in planets::<T>(100.0) {
        let east = |axes| planet.with_axes(axes).frame(narrow::<T, 3>([0.0, 0.0, 100.0])).east;
        assert_all_near(east(Axes::Y_UP_RIGHT_HANDED), [1.0, 0.0, 0.0], bound::<T>());
        assert_all_near(east(Axes::Y_UP_LEFT_HANDED), [-1.0, 0.0, 0.0], bound::<T>());
    }
    for planet in every_world::<T>(100.0) {
        let point = place(&planet, 25.0, -40.0);
        let frame = planet.frame(point);
        let [up, north, east] =
            [frame.up, frame.north, frame.east].map(|axis| DVec3::from(widen(axis)));
        let right_handed =
            matches!(planet.axes(), Axes::Y_UP_RIGHT_HANDED | Axes::Z_UP_RIGHT_HANDED);
        assert_near(north.cross(up).dot(east), if right_handed { 1.0 } else { -1.0 }, 1e-6);
        let step = |direction: DVec3| {
            planet.coordinate(narrow::<T, 3>((DVec3::from(widen(point)) + direction).into()))
        };
        assert!(
            step(east).longitude_deg.into() > -39.5
                && step(north).latitude_deg.into() > 25.5
                && step(up).height.into() > 0.9
        );
    }
}

fn rotation_turns_the_meridians<T: Real>() {
    for planet in planets::<T>(1.0) {
        let planet =
            planet.with_rotation(narrow::<T, 4>([0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2])).unwrap();
        assert_near(planet.coordinate(narrow::<T, 3>([1.0, 0.0, 0.0])).longitude_deg, 0.0, 0.0);
    }
}

#[track_caller]
fn assert_at<T: Real>(planet: &Planet<T>, point: [T; 3], latitude: f64, longitude: f64) {
    let coordinate = planet.coordinate(point);
    assert_same_angle(coordinate.latitude_deg, latitude, 3.0 * bound::<T>());
    assert_near(coordinate.longitude_deg, longitude, 3.0 * bound::<T>().to_degrees());
}

fn longitude_wraps<T: Real>() {
    for planet in every_world::<T>(1.0) {
        assert_at(
            &planet,
            planet.destination(place(&planet, 0.0, 179.5), T::from(90.0), T::from_f64(PI / 180.0)),
            0.0,
            -179.5,
        );
    }
}

fn the_mean_crosses_the_seam<T: Real>() {
    for planet in every_world::<T>(1.0) {
        let points = Vec3s::from_iter([place(&planet, 0.0, 179.0), place(&planet, 0.0, -177.0)]);
        assert_at(&planet, planet.mean_position(&points).unwrap().unwrap(), 0.0, -179.0);
    }
}

fn searches_cross_the_seam_and_the_poles<T: Real>() {
    for planet in every_world::<T>(EARTH) {
        let places = [(0.0, 179.9), (0.0, -179.9), (89.9, 10.0), (89.9, -170.0)];
        let (points, mut found): (Vec3s<T>, _) =
            (places.iter().map(|&(lat, lon)| place(&planet, lat, lon)).collect(), Neighbors::new());
        planet.neighbors_within(&points, T::from(80_000.0), &mut found).unwrap();
        for row in 0..4 {
            assert_eq!(found.indices(row), [row as u32 ^ 1]);
            assert_near(found.distances(row)[0], 22_239.0, 0.1 + bound::<T>() * EARTH);
        }
    }
}

#[test]
fn a_ring_on_the_equator_is_all_found() {
    const LEN: usize = 36_000;
    for planet in planets::<f32>(1.0) {
        let ring: Vec3s<f32> =
            (0..LEN).map(|step| place(&planet, 0.0, step as f64 / 100.0)).collect();
        let mut found = Neighbors::new();
        planet.close_pairs(&ring, 0.015_f32.to_radians(), &mut found).unwrap();
        assert_eq!(found.total(), LEN);
        assert!(found.pairs().all(|(a, b, _)| b == a + 1 || (a, b as usize) == (0, LEN - 1)));
    }
}

fn due_south_is_180<T: Real>() {
    for planet in every_world::<T>(1.0) {
        let bearing = planet.bearing(place(&planet, 10.0, 5.0), place(&planet, 5.0, 5.0));
        assert_same_angle(bearing, 180.0, 3.0 * bound::<T>() / 5_f64.to_radians());
    }
}

fn a_hair_west_of_north_is_below_360<T: Real>() {
    for (planet, power) in
        every_world::<T>(1.0).flat_map(|planet| (1..30).map(move |power| (planet, power)))
    {
        let bearing = planet
            .bearing(place(&planet, 0.0, 0.0), place(&planet, 45.0, -(0.1_f64.powi(power))))
            .into();
        assert!(bearing == 0.0 || (359.8..360.0).contains(&bearing), "{bearing}");
    }
}

fn bearings_from_a_pole_part_ways<T: Real>() {
    for planet in every_world::<T>(1.0) {
        for bearing in [45.0, 90.0, 135.0, 180.0] {
            let end = planet.destination(
                planet.north_pole(),
                T::from_f64(bearing),
                T::from_f64(PI / 2.0),
            );
            assert_at(&planet, end, 0.0, 180.0 - bearing);
        }
    }
}

fn antipodal_interpolation_is_even<T: Real>() {
    for planet in every_world::<T>(1.0) {
        assert_at(
            &planet,
            planet.interpolate_one(
                place(&planet, 0.0, 0.0),
                place(&planet, 0.0, 180.0),
                T::from(0.25),
            ),
            45.0,
            0.0,
        );
    }
}

fn a_heading_survives_a_pole<T: Real>() {
    for planet in planets::<T>(100.0) {
        let [heading, from, to] =
            [[0.0, 0.0, -1.0], [1.0, -100.0, 0.0], [0.0, -100.0, 1.0]].map(narrow::<T, 3>);
        let carried = DVec3::from(widen(planet.carry_one(heading, from, to)));
        assert!(carried.angle_between(DVec3::NEG_Z).to_degrees() < 0.6);
    }
}

#[test]
fn a_small_turn_is_kept() {
    for planet in planets::<f32>(1000.0) {
        assert_all_near(
            planet.carry_one(Vec3::Y, [1000.0, 0.0, 0.0], [1000.0, 0.5, 0.0]),
            [-5e-4, 1.0 - 1.25e-7, 0.0],
            5e-8,
        );
    }
}

#[test]
fn level_flight_does_not_drift() {
    let mut generator = Generator::new(2);
    for planet in planets::<f32>(100.0) {
        let starts: Vec<_> = (0..64).map(|_| generator.direction()).collect();
        let mut birds: Vec3s<f32> = starts.iter().map(|start| (start * 100.0).as_vec3()).collect();
        let mut velocities: Vec3s<f32> = starts
            .iter()
            .map(|start| (start.cross(generator.direction()).normalize() * 10.0).as_vec3())
            .collect();
        birds.set(0, Vec3::Z * 100.0);
        velocities.set(0, Vec3::Y * 10.0);
        for _ in 0..36_000 {
            planet.advance(&mut birds, &mut velocities, 1.0 / 60.0).unwrap();
        }
        for (bird, velocity) in birds.iter().zip(velocities.iter()) {
            assert_near(Vec3::from(bird).length(), 100.0, 0.1);
            assert_near(Vec3::from(velocity).length(), 10.0, 0.01);
        }
        assert_all_near(
            birds.get(0).unwrap(),
            [0.0, 100.0 * 60_f64.sin(), 100.0 * 60_f64.cos()],
            1.0,
        );
    }
}

#[test]
fn an_hour_of_orientations_stays_unit_length() {
    for planet in planets::<f32>(100.0) {
        let start = planet.with_angular_velocity([0.1, 0.5, 0.0]).unwrap();
        let (mut position, mut velocity) = ([0.0, 0.0, 100.0], [3.0, 9.0, 0.0]);
        for tick in 0..60 * 60 * 60 {
            let planet = start.at(f64::from(tick) / 60.0).unwrap();
            (position, velocity) = planet.advance_one(position, velocity, 1.0 / 60.0);
            assert_near(Vec4::from(planet.orientation(position, velocity)).length(), 1.0, 4e-7);
            assert_near(Vec4::from(planet.rotation()).length(), 1.0, 2e-7);
        }
    }
}
