//! Motion as a game uses it: over many ticks, and at any tick rate.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use planetoid::{Axes, Gravity, Planet, Real, Vec3s};

use crate::support::generate::Generator;
use crate::support::{
    EARTH, assert_all_near, assert_near, bits, bound, every_world, narrow, place, planets, widen,
};

in_both_precisions!(
    an_orbit_holds,
    a_throw_lands_where_it_should,
    without_gravity_a_body_flies_straight,
    a_fall_through_the_centre_comes_out_again,
    the_centre_sends_fliers_one_way_at_any_tick_rate,
    one_long_step_equals_many_short_ones,
    a_climb_is_exact,
    a_slow_spin_keeps_time,
    a_far_planet_keeps_moving,
    a_step_is_a_length_at_any_height,
    the_way_to_and_from_the_centre_is_straight,
    a_falling_body_faces_north,
    an_hour_of_turning_keeps_the_length,
    a_track_passes_through_its_ends,
    no_angle_is_minus_zero,
    the_nearer_end_is_found_round_the_back,
    a_positive_bank_lowers_the_right_wing,
    a_model_turns_with_its_planet,
);

fn vector<T: Real>(parts: [T; 3]) -> DVec3 {
    widen(parts).into()
}

fn an_orbit_holds<T: Real>() {
    for planet in planets::<T>(500.0) {
        let mut state = (narrow([0.0, 0.0, 600.0]), narrow([63.901, 0.0, 0.0]));
        let (law, dt) = (Gravity::InverseSquare(T::from_f64(9.8)), T::from_f64(1.0 / 60.0));
        for _ in 0..600 * 60 {
            state = planet.free_fall_one(state.0, state.1, law, dt).unwrap();
            assert_near(planet.height(state.0), 100.0, 0.1);
        }
    }
}

fn a_throw_lands_where_it_should<T: Real>() {
    for (planet, rate) in
        planets::<T>(500.0).flat_map(|planet| [30.0, 60.0, 240.0].map(|rate| (planet, rate)))
    {
        let start = narrow([0.0, 0.0, 500.0]);
        let (law, dt) = (Gravity::InverseSquare(T::from_f64(9.8)), T::from_f64(1.0 / rate));
        let mut state = (start, narrow([20.0, 0.0, 20.0]));
        let landing = loop {
            let above = state.0;
            state = planet.free_fall_one(state.0, state.1, law, dt).unwrap();
            let (high, low) = (planet.height(above), planet.height(state.0));
            if low < T::default() {
                break planet.interpolate_one(above, state.0, high / (high - low));
            }
        };
        assert_near(planet.distance(start, landing), 88.66, 0.01);
    }
}

fn without_gravity_a_body_flies_straight<T: Real>() {
    for planet in every_world::<T>(500.0) {
        let mut state = (narrow([-8.0, 0.0, 512.0]), narrow([1.0, 0.0, -64.0]));
        for _ in 0..64 {
            state = planet
                .free_fall_one(state.0, state.1, Gravity::Constant(T::default()), T::from(0.25))
                .unwrap();
        }
        assert_eq!(state, (narrow([8.0, 0.0, -512.0]), narrow([1.0, 0.0, -64.0])));
    }
}

fn a_fall_through_the_centre_comes_out_again<T: Real>() {
    let strength = T::from(10.0);
    for (planet, law) in planets::<T>(100.0).flat_map(|planet| {
        [Gravity::Constant(strength), Gravity::InverseSquare(strength)].map(|law| (planet, law))
    }) {
        let (mut state, mut lowest) = ((narrow([0.0, 100.0, 0.0]), [T::default(); 3]), 0.0_f64);
        for _ in 0..15 * 60 {
            state = planet.free_fall_one(state.0, state.1, law, T::from_f64(1.0 / 60.0)).unwrap();
            lowest = lowest.min(state.0[1].into());
        }
        assert_near(lowest, -100.0, 1.0);
        let rest = [T::default(); 3];
        assert_eq!(planet.free_fall_one(rest, rest, law, T::from(1.0)), Ok((rest, rest)));
    }
}

fn fly<T: Real>(planet: &Planet<T>, start: [[f64; 3]; 2], time: f64, steps: u32) -> [DVec3; 2] {
    let mut state = (narrow(start[0]), narrow(start[1]));
    for _ in 0..steps {
        state = planet.advance_one(state.0, state.1, T::from_f64(time / f64::from(steps)));
    }
    [vector(state.0), vector(state.1)]
}

fn the_centre_sends_fliers_one_way_at_any_tick_rate<T: Real>() {
    let tolerance = if size_of::<T>() == 4 { 0.5 } else { 1e-5 };
    for planet in planets::<T>(500.0).map(Planet::inverted) {
        let start = [[0.0, 0.0, 400.0], [9.0, 0.0, -18.0]];
        let ends = [1, 2, 3, 40, 30 * 40, 60 * 40, 144 * 40, 1000 * 40]
            .map(|steps| fly(&planet, start, 40.0, steps)[0]);
        assert!(ends.iter().all(|a| ends.iter().all(|b| a.distance(*b) < tolerance)), "{ends:?}");
        // Down from 400 to 50, a chord of the core, and up again for the rest of the time.
        let chord_time = 2.0 * 50.0 * 18.0 / 405.0;
        assert_near(ends[0].length(), 50.0 + 18.0 * (40.0 - 350.0 / 18.0 - chord_time), tolerance);
    }
}

fn one_long_step_equals_many_short_ones<T: Real>() {
    let mut generator = Generator::new(1);
    for planet in planets::<T>(100.0).flat_map(|planet| [planet; 200]) {
        let position = generator.direction() * generator.between(0.0, 40.0);
        let start = [position.into(), (generator.direction() * 10.0).into()];
        let time = generator.between(-10.0, 10.0);
        let (long, short) = (fly(&planet, start, time, 1), fly(&planet, start, time, 37));
        assert_all_near(short[0].into(), long[0].into(), 100.0 * 100.0 * bound::<T>());
        assert_all_near(short[1].into(), long[1].into(), 100.0 * 10.0 * bound::<T>());
        let [back, _] = fly(&planet, long.map(Into::into), -time, 1);
        assert_all_near(back.into(), start[0], 100.0 * 100.0 * bound::<T>());
    }
}

fn a_climb_is_exact<T: Real>() {
    for planet in planets::<T>(100.0) {
        let [end, _] = fly(&planet, [[0.0, 0.0, 100.0], [10.0, 0.0, 10.0]], 10.0, 1);
        let (sin, cos) = 2_f64.ln().sin_cos();
        assert_all_near(end.into(), [200.0 * sin, 0.0, 200.0 * cos], 200.0 * bound::<T>());
        assert_all_near(end.into(), [127.8, 0.0, 153.8], 0.05);
    }
}

fn a_slow_spin_keeps_time<T: Real>() {
    const HOUR: f64 = 3600.0;
    for planet in planets::<T>(500.0) {
        let turned = planet.with_rotation(narrow::<T, 4>([0.0, 0.6, 0.0, 0.8])).unwrap();
        for (day, degrees) in [(24.0 * HOUR, 15.0), (27.3 * 24.0 * HOUR, 0.5495)] {
            let start =
                turned.with_angular_velocity(narrow::<T, 3>([0.0, TAU / day, 0.0])).unwrap();
            let swept = start.distance(start.east_pole(), start.at(HOUR).unwrap().east_pole());
            assert_near((swept.into() / 500.0).to_degrees(), degrees, 1e-4);
        }
        // A year of quick turns, at a rate that both precisions hold exactly.
        let start = planet.with_angular_velocity(narrow::<T, 3>([0.0, 0.5, 0.0])).unwrap();
        let seconds = 365.0 * 24.0 * HOUR;
        let (sin, cos) = (0.5 * seconds).sin_cos();
        let tolerance = bound::<T>() + 0.5 * seconds * 2.0 * f64::EPSILON;
        assert_all_near(
            start.at(seconds).unwrap().east_pole(),
            [500.0 * cos, 0.0, -500.0 * sin],
            500.0 * tolerance,
        );
        assert_eq!(start.at(0.0), Ok(start));
    }
}

fn a_far_planet_keeps_moving<T: Real>() {
    let start =
        Planet::new(T::from(500.0)).unwrap().with_center(narrow::<T, 3>([1e5, 0.0, 0.0])).unwrap();
    let start = start.with_velocity(narrow::<T, 3>([0.2, 0.0, 0.0])).unwrap();
    assert_all_near(start.at(3600.0).unwrap().center(), [100_720.0, 0.0, 0.0], 1e-9);
}

fn a_step_is_a_length_at_any_height<T: Real>() {
    for (planet, length) in every_world::<T>(500.0)
        .flat_map(|planet| [50.0, 500.0, 2000.0].map(|length| (planet, length)))
    {
        let start = narrow::<T, 3>([0.0, 0.0, length]);
        for target in [[length, 0.0, 0.0], [700.0, 0.0, 0.0], [0.0; 3]] {
            let moved = planet.move_toward_one(start, narrow::<T, 3>(target), T::from(1.0));
            assert_near(vector(moved).distance(vector(start)), 1.0, 2e-3);
        }
    }
}

fn the_way_to_and_from_the_centre_is_straight<T: Real>() {
    for planet in every_world::<T>(500.0) {
        let (point, center, tolerance) =
            (narrow::<T, 3>([0.0, 0.0, -400.0]), planet.center(), 500.0 * bound::<T>());
        assert_all_near(
            planet.interpolate_one(point, center, T::from(0.5)),
            [0.0, 0.0, -200.0],
            tolerance,
        );
        assert_all_near(
            planet.interpolate_one(center, point, T::from(0.25)),
            [0.0, 0.0, -100.0],
            tolerance,
        );
        assert_all_near(
            planet.move_toward_one(point, center, T::from(3.0)),
            [0.0, 0.0, -397.0],
            tolerance,
        );
        assert_all_near(
            planet.move_toward_one(center, point, T::from(3.0)),
            [0.0, 0.0, -3.0],
            tolerance,
        );
    }
}

fn a_falling_body_faces_north<T: Real>() {
    let mut generator = Generator::new(2);
    for planet in planets::<T>(500.0).flat_map(|planet| [planet; 10]) {
        let planet = planet.with_center(narrow::<T, 3>([4000.0, 0.0, 0.0])).unwrap();
        let ground =
            place(&planet, generator.between(-80.0, 80.0), generator.between(-180.0, 180.0));
        let mut state = (planet.at_height(ground, T::from(100.0)), [T::default(); 3]);
        while planet.height(state.0) > T::default() {
            state = planet
                .free_fall_one(
                    state.0,
                    state.1,
                    Gravity::Constant(T::from(9.8)),
                    T::from_f64(1.0 / 60.0),
                )
                .unwrap();
            let facing =
                DQuat::from_array(widen(planet.orientation(state.0, state.1))) * DVec3::NEG_Z;
            assert_all_near(planet.frame(state.0).north, facing.into(), 3.0 * bound::<T>());
        }
    }
}

fn an_hour_of_turning_keeps_the_length<T: Real>() {
    let mut generator = Generator::new(3);
    let sizes = [
        0.003, 0.02, 0.1, 0.5, 1.0, 1.5, 3.0, 6.0, 12.0, 25.0, 30.0, 45.0, 60.0, 90.0, 137.5, 180.0,
    ];
    let angles: Vec<T> = sizes.into_iter().flat_map(|size| [size, -size]).map(T::from).collect();
    for planet in planets::<T>(500.0) {
        let mut random = |size: f64| -> Vec3s<T> {
            angles.iter().map(|_| narrow::<T, 3>((generator.direction() * size).into())).collect()
        };
        let (points, mut headings) = (random(500.0), random(1.0));
        for _ in 0..60 * 60 * 60 {
            planet.turn(&mut headings, &points, &angles).unwrap();
        }
        let lengths: Vec<_> = headings.iter().map(|heading| vector(heading).length()).collect();
        assert!(lengths.iter().all(|length| (length - 1.0).abs() < 1e-3), "{lengths:?}");
    }
}

fn a_track_passes_through_its_ends<T: Real>() {
    for planet in every_world::<T>(EARTH) {
        let (start, end) = (place(&planet, 10.0, 20.0), place(&planet, 11.0, 21.0));
        let offsets = [
            planet.along_track_distance(start, start, end),
            planet.cross_track_distance(start, start, end),
            planet.cross_track_distance(end, start, end),
        ];
        assert_eq!(offsets.map(bits), [bits(0.0); 3]);
        assert_eq!(
            [start, end].map(|point| planet.nearest_on_segment(point, start, end)),
            [start, end]
        );
    }
}

fn no_angle_is_minus_zero<T: Real>() {
    for planet in every_world::<T>(1.0) {
        let y_up = matches!(planet.axes(), Axes::Y_UP_RIGHT_HANDED | Axes::Y_UP_LEFT_HANDED);
        let point = narrow::<T, 3>(if y_up { [-0.0, -0.0, 1.0] } else { [1.0, -0.0, -0.0] });
        let coordinate = planet.coordinate(point);
        let [x, y] = planet.to_minimap_one(point, point, narrow::<T, 3>([-1.0, -2.0, -3.0]));
        assert_eq!(
            [coordinate.latitude_deg, coordinate.longitude_deg, x, y].map(bits),
            [bits(0.0); 4]
        );
    }
}

fn the_nearer_end_is_found_round_the_back<T: Real>() {
    for planet in every_world::<T>(EARTH) {
        let (start, end) = (place(&planet, 0.0, 0.0), place(&planet, 0.0, 100.0));
        let point = place(&planet, -10.0, -170.0);
        assert_eq!(planet.nearest_on_segment(point, start, end), end);
        assert_near(planet.distance(point, end), EARTH * PI / 2.0, EARTH * bound::<T>());
        assert_eq!(planet.nearest_on_segment(place(&planet, -10.0, -120.0), start, end), start);
        assert_eq!(planet.nearest_on_segment(point, end, end), end);
    }
}

fn model_forward<T: Real>(planet: &Planet<T>) -> DVec3 {
    match planet.axes() {
        Axes::Y_UP_RIGHT_HANDED => DVec3::NEG_Z,
        Axes::Y_UP_LEFT_HANDED => DVec3::Z,
        _ => DVec3::X,
    }
}

fn a_positive_bank_lowers_the_right_wing<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let point = place(&planet, 35.0, -60.0);
        let (frame, tolerance) = (planet.frame(point), 3.0 * bound::<T>());
        let model_up = vector(planet.north_pole()) / 100.0;
        let image = |forward, bank, axis| {
            DQuat::from_array(widen(planet.attitude(point, forward, T::from(bank)))) * axis
        };
        assert_all_near(frame.east, image(frame.north, 90.0, model_up).into(), tolerance);
        assert_all_near(frame.up, image([T::default(); 3], 0.0, model_up).into(), tolerance);
        // Straight up, its nose is up and its back is to the south.
        assert_all_near(frame.up, image(frame.up, 0.0, model_forward(&planet)).into(), tolerance);
        assert_all_near(frame.north, image(frame.up, 0.0, -model_up).into(), tolerance);
        let on_level = DQuat::from_array(widen(planet.orientation_on(frame.up, frame.east)));
        assert_all_near(frame.east, (on_level * model_forward(&planet)).into(), tolerance);
        assert_all_near(frame.up, (on_level * model_up).into(), tolerance);
    }
}

fn a_model_turns_with_its_planet<T: Real>() {
    for ground in every_world::<T>(100.0) {
        let planet = ground.with_rotation(narrow::<T, 4>([0.2, -1.0, 0.4, 0.7])).unwrap();
        let point = place(&ground, 35.0, -60.0);
        let on_ground = ground.orientation(point, ground.frame(point).east);
        let in_world = planet.rotation_to_world(on_ground);
        let facing = DQuat::from_array(widen(in_world)) * model_forward(&planet);
        assert_all_near(
            planet.frame(planet.point_to_world(point)).east,
            facing.into(),
            3.0 * bound::<T>(),
        );
        assert_all_near(planet.rotation_to_planet(in_world), widen(on_ground), bound::<T>());
    }
}
