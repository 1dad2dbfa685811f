//! The formulas that game programmers arrive with. `docs/conventions.md` says how each is matched.

use glam::{DMat4, DQuat, DVec3};
use planetoid::{Axes, Real};

use crate::support::generate::Generator;
use crate::support::{assert_all_near, assert_near, narrow, planets, widen};

in_both_precisions!(distance_from_matrices, inverted_frame, inverted_coordinates);

const CENTER: DVec3 = DVec3::new(10.0, -20.0, 30.0);

/// Positions, and their offsets from the centre.
fn samples<T: Real>() -> impl Iterator<Item = ([T; 3], DVec3)> {
    let mut generator = Generator::new(1);
    let positions = (0..200).map(move |_| {
        narrow((CENTER + generator.direction() * generator.between(300.0, 600.0)).into())
    });
    positions.map(|position| (position, DVec3::from(widen(position)) - CENTER))
}

fn distance_from_matrices<T: Real>() {
    for planet in planets::<T>(500.0) {
        let standing = |r: DVec3| {
            DMat4::from_scale_rotation_translation(
                DVec3::splat(2.5),
                DQuat::from_rotation_arc(DVec3::Y, r.normalize()),
                r,
            )
        };
        for ((_, a), (_, b)) in samples::<T>().zip(samples::<T>().skip(1)) {
            let [a, b] = [a, b].map(standing);
            let known = a.y_axis.normalize().dot(b.y_axis.normalize()).acos() * 500.0;
            assert_near(
                planet.transform_distance(narrow(a.to_cols_array()), narrow(b.to_cols_array())),
                known,
                500.0 * 8e-7,
            );
        }
    }
}

fn inverted_frame<T: Real>() {
    for planet in planets::<T>(500.0)
        .map(|planet| planet.with_center(narrow::<T, 3>(CENTER.into())).unwrap().inverted())
    {
        for (position, r) in samples::<T>() {
            let (up, frame) = (-r, planet.frame(position));
            let east = DVec3::Y.cross(up);
            for (got, known) in [(frame.up, up), (frame.east, east), (frame.north, up.cross(east))]
            {
                assert_all_near(got, known.normalize().into(), 8e-7);
            }
        }
    }
}

fn inverted_coordinates<T: Real>() {
    for planet in planets::<T>(500.0) {
        let planet = planet
            .with_center(narrow::<T, 3>(CENTER.into()))
            .unwrap()
            .with_axes(Axes::Y_UP_LEFT_HANDED)
            .inverted();
        for (position, r) in samples::<T>() {
            let (flat, place) = (r.with_y(0.0), planet.coordinate(position));
            assert_near(
                place.longitude_deg,
                DVec3::Z.angle_between(flat).to_degrees().copysign(r.x),
                8e-7_f64.to_degrees(),
            );
            assert_near(
                place.latitude_deg,
                flat.angle_between(r).to_degrees().copysign(r.y),
                8e-7_f64.to_degrees(),
            );
            assert_near(place.height, 500.0 - r.length(), 600.0 * 8e-7);
        }
    }
}
