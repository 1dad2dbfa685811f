//! Poles, the centre, identical and antipodal points, and extremes of size.

use std::f64::consts::PI;

use glam::DVec3;
use planetoid::{Axes, Coordinate, Gravity, Planet, Real, Vec3s};

use crate::support::generate::Generator;
use crate::support::{
    assert_all_near, assert_near, bits, bound, every_world, narrow, on_every_backend, place,
    planets, widen,
};

in_both_precisions!(
    the_table_of_axes_holds,
    the_axis_is_at_longitude_zero,
    a_turned_planets_pole_is_a_pole,
    just_off_the_axis_keeps_its_longitude,
    the_seam_is_at_plus_180,
    the_centre_lies_toward_longitude_zero,
    identical_points_have_no_direction,
    angles_stay_in_range_beside_poles_and_the_seam,
    antipodes_leave_northward,
    any_size_is_right_or_nan,
    flight_passes_through_the_centre,
    heights_stop_at_the_centre,
    any_angle_wraps,
);

fn the_table_of_axes_holds<T: Real>() {
    let table = [
        (Axes::Y_UP_RIGHT_HANDED, DVec3::Y, DVec3::Z, DVec3::X),
        (Axes::Y_UP_LEFT_HANDED, DVec3::Y, DVec3::Z, DVec3::NEG_X),
        (Axes::Z_UP_RIGHT_HANDED, DVec3::Z, DVec3::X, DVec3::Y),
        (Axes::Z_UP_LEFT_HANDED, DVec3::Z, DVec3::X, DVec3::NEG_Y),
    ];
    for (planet, (axes, pole, prime, east)) in
        planets::<T>(1.0).flat_map(|planet| table.map(|row| (planet, row)))
    {
        for (planet, east) in
            [(planet.with_axes(axes), east), (planet.inverted().with_axes(axes), -east)]
        {
            let got = [planet.north_pole(), place(&planet, 0.0, 0.0), planet.east_pole()];
            assert_eq!(got.map(widen), [pole, prime, east].map(<[f64; 3]>::from));
        }
    }
}

fn the_axis_is_at_longitude_zero<T: Real>() {
    for (planet, latitude) in
        every_world::<T>(7.0).flat_map(|planet| [(planet, 90.0), (planet, -90.0)])
    {
        let planet = planet.with_center(narrow::<T, 3>([1.5, -2.25, 3.0])).unwrap();
        let (frame, coordinate) = planet.frame_and_coordinate(place(&planet, latitude, 123.0));
        assert_eq!(
            [coordinate.latitude_deg, coordinate.longitude_deg].map(bits),
            [latitude, 0.0].map(bits)
        );
        let approaching = planet.frame(place(&planet, latitude * 0.9999, 0.0));
        for (got, want) in [
            (frame.up, approaching.up),
            (frame.north, approaching.north),
            (frame.east, approaching.east),
        ] {
            assert_all_near(got, widen(want), 2e-4);
        }
    }
}

fn a_turned_planets_pole_is_a_pole<T: Real>() {
    let mut generator = Generator::new(1);
    for planet in every_world::<T>(500.0).flat_map(|planet| [planet; 50]) {
        let planet = planet
            .with_rotation(narrow::<T, 4>([0; 4].map(|_| generator.between(-1.0, 1.0))))
            .unwrap();
        let coordinate = planet.coordinate(planet.north_pole());
        assert_eq!(
            widen([coordinate.latitude_deg, coordinate.longitude_deg]),
            [90.0, 0.0],
            "{planet:?}"
        );
    }
}

fn just_off_the_axis_keeps_its_longitude<T: Real>() {
    for (planet, off) in
        planets::<T>(100.0).flat_map(|planet| [1e-5, 1e-12, 1e-22, 1e-30].map(|off| (planet, off)))
    {
        let (frame, coordinate) = planet.frame_and_coordinate(narrow::<T, 3>([off, 100.0, 0.0]));
        assert_near(coordinate.longitude_deg, 90.0, 0.0);
        assert_all_near(frame.east, [0.0, 0.0, -1.0], bound::<T>());
        assert_all_near(frame.north, [-(off / 100.0).cos(), off / 100.0, 0.0], bound::<T>());
    }
}

fn the_seam_is_at_plus_180<T: Real>() {
    for planet in planets::<T>(1.0).flat_map(|planet| [planet, planet.inverted()]) {
        for x in [0.0, -0.0, 1e-30, -1e-30] {
            assert_near(
                planet.coordinate(narrow::<T, 3>([x, 0.0, -1.0])).longitude_deg,
                180.0,
                0.0,
            );
        }
        assert_eq!(bits(planet.height(planet.east_pole())), bits(0.0));
    }
}

fn the_centre_lies_toward_longitude_zero<T: Real>() {
    let mut generator = Generator::new(2);
    for planet in (0..20).flat_map(|_| on_every_backend(generator.planet::<T>().planet)) {
        let (center, radius) = (planet.center(), planet.radius().into());
        let at_origin = planet.with_center([T::default(); 3]).unwrap();
        let ((frame, coordinate), expected) =
            (planet.frame_and_coordinate(center), at_origin.frame(place(&at_origin, 0.0, 0.0)));
        assert_all_near(
            [coordinate.latitude_deg, coordinate.longitude_deg],
            [0.0; 2],
            bound::<T>().to_degrees(),
        );
        assert_near(coordinate.height, if planet.is_inverted() { radius } else { -radius }, 0.0);
        for (got, want) in
            [(frame.up, expected.up), (frame.north, expected.north), (frame.east, expected.east)]
        {
            assert_all_near(got, widen(want), bound::<T>());
        }
        let (one, ramp) = (
            T::from(1.0),
            Gravity::Ramp { heights: narrow([0.0, 1.0]), strengths: narrow([2.0, 3.0]) },
        );
        for gravity in [Gravity::Constant(one), Gravity::InverseSquare(one), ramp] {
            assert_all_near(planet.gravity(center, gravity).unwrap(), [0.0; 3], 0.0);
        }
    }
}

/// Planets at the origin with a point on each, and the same direction at another height.
fn stacked<T: Real>() -> impl Iterator<Item = (Planet<T>, [T; 3], [T; 3])> {
    let mut generator = Generator::new(3);
    every_world::<T>(100.0).flat_map(|planet| [planet; 40]).map(move |planet| {
        let point = generator.points::<T>(&Planet::new(100.0).unwrap(), 1)[0];
        let point = if point == planet.center() { planet.north_pole() } else { point };
        let factor = T::from(generator.pick(&[1.0, 2.0, 3.0, 0.7]));
        (planet, point, point.map(|part| part * factor))
    })
}

fn identical_points_have_no_direction<T: Real>() {
    for (planet, point, above) in stacked::<T>() {
        assert_eq!(
            (planet.bearing(point, above), planet.direction(point, above)),
            Default::default()
        );
        assert_eq!(planet.carry_one(above, point, point), above);
        assert_eq!(planet.move_toward_one(point, point, T::default()), point);
        // A track with no length runs north.
        let east = planet.destination(point, T::from(90.0), T::from(10.0));
        assert_near(planet.cross_track_distance(east, point, point), 10.0, 300.0 * bound::<T>());
    }
}

/// `positions` would refuse a latitude that rounding had taken past a pole.
fn angles_stay_in_range_beside_poles_and_the_seam<T: Real>() {
    for planet in planets::<T>(1.0) {
        let beside = |step: i32| {
            let gap = f64::from(step % 40) * bound::<T>().to_degrees() / 16.0;
            let [latitude_deg, longitude_deg, height] =
                [90.0 - gap, 180.0 - gap, f64::from(step) / 400.0].map(T::from_f64);
            [(latitude_deg, T::from(31.0)), (T::from(31.0), longitude_deg)]
                .into_iter()
                .flat_map(|(latitude, longitude)| [(latitude, longitude), (-latitude, -longitude)])
                .map(move |(latitude_deg, longitude_deg)| Coordinate {
                    latitude_deg,
                    longitude_deg,
                    height,
                })
        };
        for place in (0..200).flat_map(beside) {
            let back = planet.coordinate(planet.position(place).unwrap());
            let (latitude, longitude): (f64, f64) =
                (back.latitude_deg.into(), back.longitude_deg.into());
            assert!(latitude.abs() <= 90.0 && -180.0 < longitude && longitude <= 180.0, "{back:?}");
        }
    }
}

fn antipodes_leave_northward<T: Real>() {
    for (planet, point, above) in stacked::<T>() {
        let (opposite, north) = (above.map(|part| -part), planet.frame(point).north);
        assert_near(planet.distance(point, opposite), 100.0 * PI, 100.0 * bound::<T>());
        assert_eq!(
            (planet.bearing(point, opposite), planet.direction(point, opposite)),
            (T::default(), north)
        );
        assert_all_near(
            planet.carry_one(north, point, opposite),
            widen(north).map(|part| -part),
            3.0 * bound::<T>(),
        );
    }
}

fn any_size_is_right_or_nan<T: Real>() {
    let (mut matrix, limit) = (Vec::new(), if size_of::<T>() == 4 { 37 } else { 307 });
    for (planet, a, b) in planets::<T>(2.0)
        .flat_map(|planet| (-limit..=limit).flat_map(move |a| [a, -a, 0].map(|b| (planet, a, b))))
    {
        let (size, other) = (10_f64.powi(a), 10_f64.powi(b));
        let (a, b) = (narrow::<T, 3>([size, size, 0.0]), narrow::<T, 3>([-other, 0.0, 0.0]));
        planet.distance_matrix(a, b, &mut matrix).unwrap();
        assert_all_near([planet.distance(a, b), matrix[0]], [1.5 * PI; 2], 2.0 * bound::<T>());
        let coordinate = planet.coordinate(a);
        assert_all_near(
            [coordinate.latitude_deg, coordinate.longitude_deg],
            [45.0, 90.0],
            bound::<T>().to_degrees(),
        );
        assert_near(coordinate.height, size * 2_f64.sqrt() - 2.0, bound::<T>() * size.max(2.0));
    }
    let largest = T::from_f64(if size_of::<T>() == 4 { f32::MAX.into() } else { f64::MAX });
    assert!(
        planets::<T>(2.0)
            .all(|planet| planet.distance([largest; 3], planet.north_pole()).into().is_nan())
    );
}

fn flight_passes_through_the_centre<T: Real>() {
    for (planet, step) in
        every_world::<T>(100.0).flat_map(|planet| [1.0, 0.3].map(|step| (planet, step)))
    {
        for line in [DVec3::Y, DVec3::new(0.5, -0.25, 1.0)] {
            let (mut position, mut velocity) =
                (narrow::<T, 3>((line * 10.0).into()), narrow::<T, 3>((-line).into()));
            for _ in 0..(30.0 / step) as usize {
                (position, velocity) = planet.advance_one(position, velocity, T::from_f64(step));
            }
            assert_all_near(position, (line * -20.0).into(), 0.01);
            assert_all_near(velocity, (-line).into(), 1e-3);
        }
    }
}

fn heights_stop_at_the_centre<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let (height, mut points) = (
            T::from(if planet.is_inverted() { 250.0 } else { -250.0 }),
            Vec3s::from_iter([planet.east_pole()]),
        );
        planet.set_heights(&mut points, height).unwrap();
        let from_coordinate =
            planet.position(Coordinate { height, ..Coordinate::default() }).unwrap();
        assert_eq!([points.get(0).unwrap(), from_coordinate], [planet.center(); 2]);
    }
}

fn any_angle_wraps<T: Real>() {
    for planet in planets::<T>(1.0) {
        for (x, longitude) in
            [(1_000_000.25, -90.0), (-2.25, 90.0), (-5_000_000.5, 0.0), (1e37, 180.0)]
        {
            assert_eq!(
                planet.from_map_one(narrow::<T, 2>([x, 0.5]), T::default()),
                Ok(place(&planet, 0.0, longitude))
            );
        }
        for degrees in
            [450.0, -630.0, 65_520.0, 65_610.0, 16_777_170.0, -1e20, 3e38].map(T::from_f64)
        {
            let (wrapped, start) = (degrees.into() % 360.0, place(&planet, 10.0, 20.0));
            assert_eq!(place(&planet, 30.0, degrees.into()), place(&planet, 30.0, wrapped));
            assert_eq!(
                planet.destination(start, degrees, T::from(1.0)),
                planet.destination(start, T::from_f64(wrapped), T::from(1.0))
            );
        }
    }
}
