//! What a game relies on beyond agreement with the reference.

use glam::{DQuat, DVec3};
use planetoid::{
    Axes, Gravity, NO_PLANET, Planet, Real, Vec3s, nearest_planet, nearest_planets, reference,
};

use crate::support::generate::Generator;
use crate::support::{
    assert_all_near, assert_near, bits, bound, every_world, narrow, on_every_backend, place,
    planets, widen,
};

in_both_precisions!(
    gravity_reads_the_same_on_both_faces,
    clamping_leaves_the_rest_exactly,
    paths_end_exactly,
    models_stand_upright_and_fall_back_to_north,
    right_is_east_of_north,
    maps_are_not_mirrored_and_invert,
    the_mean_matches_the_reference,
    the_nearest_planet_matches_the_reference,
    a_planet_moves_as_its_ground_does,
);

fn gravity_reads_the_same_on_both_faces<T: Real>() {
    let ramp = Gravity::Ramp { heights: narrow([10.0, 30.0]), strengths: narrow([9.0, 1.0]) };
    let inverse_square = Gravity::InverseSquare(T::from(9.0));
    let table = [
        (Gravity::Constant(T::from(9.0)), 50.0, 9.0),
        (inverse_square, 50.0, 4.0),
        (inverse_square, -50.0, 4.5),
        (ramp, 0.0, 9.0),
        (ramp, 15.0, 7.0),
        (ramp, 50.0, 1.0),
    ];
    for (planet, (law, height, strength)) in
        every_world::<T>(100.0).flat_map(|planet| table.map(|row| (planet, row)))
    {
        let point = planet.at_height(place(&planet, 20.0, 70.0), T::from(height));
        assert_all_near(
            planet.gravity(point, law).unwrap(),
            widen(planet.up(point)).map(|up| -strength * up),
            1e-5,
        );
    }
}

fn clamping_leaves_the_rest_exactly<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let (point, open) =
            (planet.at_height(place(&planet, 20.0, 70.0), T::from(5.0)), T::from(f32::INFINITY));
        assert_eq!(planet.clamp_height(point, -open, open), point);
        assert_eq!(
            planet.clamp_height(point, T::from(7.0), open),
            planet.at_height(point, T::from(7.0))
        );
        assert_eq!(
            planet.clamp_height(point, T::from(9.0), T::from(2.0)),
            planet.at_height(point, T::from(9.0))
        );
    }
}

fn paths_end_exactly<T: Real>() {
    let mut generator = Generator::new(1);
    for _ in 0..200 {
        let twins = generator.planet::<T>();
        let [a, b] = generator.points::<T>(&twins.exact, 2).try_into().unwrap();
        for planet in on_every_backend(twins.planet) {
            assert_eq!(
                [0.0, 1.0].map(|fraction| planet.interpolate_one(a, b, T::from(fraction))),
                [a, b]
            );
            assert_eq!(planet.move_toward_one(a, b, planet.radius() * T::from(1e7)), b);
            assert_eq!(planet.destination(a, T::from(33.0), T::default()), a);
            assert_eq!(planet.advance_one(a, b, T::default()), (a, b));
        }
    }
    for planet in every_world::<T>(100.0) {
        let (mut walker, target) = (place(&planet, 80.0, 0.0), place(&planet, 80.0, 180.0));
        for step in 1..=36 {
            walker = planet.move_toward_one(walker, target, T::from(1.0));
            assert_near(
                planet.distance(walker, target),
                (100.0 * 20_f64.to_radians() - f64::from(step)).max(0.0),
                1e-3,
            );
        }
        assert_eq!(walker, target);
    }
}

fn models_stand_upright_and_fall_back_to_north<T: Real>() {
    for (planet, latitude) in every_world::<T>(100.0)
        .flat_map(|planet| [-90.0, -30.0, 0.0, 89.9, 90.0].map(|latitude| (planet, latitude)))
    {
        let (model_up, model_forward) = match planet.axes() {
            Axes::Y_UP_RIGHT_HANDED => (DVec3::Y, DVec3::NEG_Z),
            Axes::Y_UP_LEFT_HANDED => (DVec3::Y, DVec3::Z),
            _ => (DVec3::Z, DVec3::X),
        };
        let point = place(&planet, latitude, 110.0);
        let frame = planet.frame(point);
        let diving = std::array::from_fn(|axis| frame.east[axis] - frame.up[axis]);
        let headings = [
            (diving, frame.east),
            (Default::default(), frame.north),
            (frame.up, frame.north),
            (point.map(|part| -part), frame.north),
        ];
        for (heading, facing) in headings {
            let rotation = DQuat::from_array(widen(planet.orientation(point, heading)));
            assert_all_near(frame.up, (rotation * model_up).into(), 3.0 * bound::<T>());
            assert_all_near(facing, (rotation * model_forward).into(), 3.0 * bound::<T>());
        }
    }
}

fn right_is_east_of_north<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let (point, beside) = (place(&planet, 0.0, 20.0), place(&planet, 0.0, 29.0));
        let (frame, tolerance) = (planet.frame(point), 3.0 * bound::<T>());
        assert_all_near(
            planet.turn_one(frame.north, point, T::from(90.0)),
            widen(frame.east),
            tolerance,
        );
        assert_all_near(
            planet.direction(point, planet.north_pole()),
            widen(frame.north),
            tolerance,
        );
        assert_near(
            planet.cross_track_distance(beside, point, planet.north_pole()),
            100.0 * 9_f64.to_radians(),
            100.0 * tolerance,
        );
        // From the track's own pole, every part of it is as near as any other.
        assert_near(
            planet.along_track_distance(
                planet.east_pole(),
                place(&planet, 0.0, 0.0),
                planet.north_pole(),
            ),
            0.0,
            0.0,
        );
    }
}

fn maps_are_not_mirrored_and_invert<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let (player, height, tolerance) =
            (place(&planet, 45.0, -90.0), T::from(5.0), 300.0 * bound::<T>());
        let (east, frame) =
            (planet.destination(player, T::from(90.0), T::from(10.0)), planet.frame(player));
        assert_all_near(planet.to_map_one(player), [0.25, 0.75], bound::<T>());
        assert!(planet.to_map_one(east)[0] > planet.to_map_one(player)[0]);
        assert_all_near(planet.to_minimap_one(east, player, frame.north), [10.0, 0.0], tolerance);
        assert_all_near(planet.to_minimap_one(east, player, frame.up), [10.0, 0.0], tolerance);
        assert_all_near(planet.to_minimap_one(east, player, frame.east), [0.0, 10.0], tolerance);
        assert_all_near(planet.to_minimap_one(player, player, frame.east), [0.0, 0.0], 0.0);
        let opposite = player.map(|part| -part);
        assert_all_near(
            planet.to_minimap_one(opposite, player, frame.east),
            [-100.0 * std::f64::consts::PI, 0.0],
            tolerance,
        );

        let lifted = widen(planet.at_height(east, height));
        assert_all_near(
            planet.from_map_one(planet.to_map_one(east), height).unwrap(),
            lifted,
            tolerance,
        );
        assert_all_near(
            planet.from_minimap_one(narrow::<T, 2>([0.0, 10.0]), height, player, frame.east),
            lifted,
            tolerance,
        );
    }
}

fn the_mean_matches_the_reference<T: Real>() {
    let mut generator = Generator::ordinary(2);
    for len in (1..70).chain([255, 256, 257, 4096, 9001]) {
        let twins = generator.planet::<T>();
        let (center, radius, hub) =
            (DVec3::from(twins.exact.center()), twins.exact.radius(), generator.direction());
        let mut points: Vec3s<T> = (0..len)
            .map(|_| narrow::<T, 3>((center + (hub + generator.direction() * 0.7) * radius).into()))
            .collect();
        let expected =
            reference::mean_position(&twins.exact, &points.iter().map(widen).collect::<Vec<_>>())
                .unwrap();
        points.push([T::from(f32::NAN); 3]);
        for planet in on_every_backend(twins.planet) {
            assert_all_near(
                planet.mean_position(&points).unwrap().unwrap(),
                expected,
                3.0 * bound::<T>() * radius.max(center.length()),
            );
        }
    }
    for planet in planets::<T>(1.0) {
        let ring: Vec3s<T> =
            (0..12).map(|step| place(&planet, 0.0, 30.0 * f64::from(step) + 1.0)).collect();
        assert_eq!(planet.mean_position(&ring), Ok(None));
    }
}

fn the_nearest_planet_matches_the_reference<T: Real>() {
    fn system<T: Real>(base: Planet<T>) -> [Planet<T>; 4] {
        let at = |radius: f32, x| {
            Planet::new(T::from(radius))
                .unwrap()
                .with_center(narrow::<T, 3>([x, 0.0, 0.0]))
                .unwrap()
        };
        [base, at(0.25, 1.5), at(4.0, 0.5).inverted(), base]
            .map(|planet| planet.with_backend(base.backend()).unwrap())
    }
    let (mut generator, exact) = (Generator::new(3), system(Planet::new(1.0).unwrap()));
    for (all, len) in
        planets::<T>(1.0).map(system).flat_map(|all| [0, 1, 40, 600].map(|len| (all, len)))
    {
        let mut points: Vec3s<T> = (0..len)
            .map(|_| narrow::<T, 3>((generator.direction() * generator.between(0.0, 5.0)).into()))
            .collect();
        points.push([T::from(f32::INFINITY); 3]);
        let (mut indices, mut heights) = (Vec::new(), Vec::new());
        nearest_planets(&all, &points, &mut indices, &mut heights).unwrap();
        assert_eq!(
            (indices[len], bits(heights[len]), nearest_planet(&all, points.get(len).unwrap())),
            (NO_PLANET, bits(f32::NAN), None)
        );
        for (row, point) in points.iter().take(len).enumerate() {
            let (index, height) = reference::nearest_planet(&exact, widen(point)).unwrap();
            assert_eq!(
                (indices[row] as usize, nearest_planet(&all, point)),
                (index, Some((index, heights[row])))
            );
            assert_near(heights[row], height, 5.0 * bound::<T>());
        }
    }
}

fn a_planet_moves_as_its_ground_does<T: Real>() {
    let mut generator = Generator::new(4);
    for _ in 0..50 {
        let (twins, dt) = (generator.planet::<T>(), 2.5);
        let (exact, later) = (twins.exact, twins.planet.at(dt).unwrap());
        let turned = DQuat::from_scaled_axis(DVec3::from(exact.angular_velocity()) * dt)
            * DQuat::from_array(exact.rotation());
        assert_all_near(later.rotation(), turned.to_array(), bound::<T>());
        let center = DVec3::from(exact.center()) + DVec3::from(exact.velocity()) * dt;
        assert_all_near(
            later.center(),
            center.into(),
            bound::<T>() * (center.length() + dt * exact.radius()),
        );

        let (tree, instant) = ((generator.direction() * exact.radius()).to_array(), 1e-6);
        let [before, after] =
            [-instant, instant].map(|dt| DVec3::from(exact.at(dt).unwrap().point_to_world(tree)));
        let velocity = twins.planet.velocity_to_world(narrow::<T, 3>(tree), [T::default(); 3]);
        assert_all_near(
            velocity,
            ((after - before) / (2.0 * instant)).into(),
            1e-6 * exact.radius(),
        );
    }
}
