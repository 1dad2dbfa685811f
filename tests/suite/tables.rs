//! Answers from GeographicLib, PROJ and pymap3d. `tests/data/README.md` has the method.

use planetoid::{Axes, Coordinate, Planet, Real, Vec3s, reference};

use crate::support::{
    assert_all_near, assert_near, assert_same_angle, bound, narrow, planets, widen,
};

in_both_precisions!(geodesics, frames);

/// The numbers of each row, without a leading label.
fn rows<const N: usize>(table: &str) -> Vec<[f64; N]> {
    let numbers =
        |line: &str| line.split(',').filter_map(|field| field.parse().ok()).collect::<Vec<f64>>();
    table.lines().skip(1).map(|line| numbers(line).try_into().unwrap()).collect()
}

fn earth_centred<T: Real>() -> impl Iterator<Item = Planet<T>> {
    planets(1.0).map(|planet| planet.with_axes(Axes::Z_UP_RIGHT_HANDED))
}

fn point(latitude_deg: f64, longitude_deg: f64) -> [f64; 3] {
    reference::position(
        &earth_centred().next().unwrap(),
        Coordinate { latitude_deg, longitude_deg, height: 0.0 },
    )
}

fn geodesics<T: Real>() {
    let rows = rows(include_str!("../data/geodesics.csv"));
    assert_eq!(rows.len(), 600);
    let navigation = 3.0 * bound::<T>();
    for (planet, &[lat1, lon1, lat2, lon2, angle, azimuth1, azimuth2, mid_lat, mid_lon]) in
        earth_centred::<T>().flat_map(|planet| rows.iter().map(move |row| (planet, row)))
    {
        let (a, b, mut matrix) =
            (narrow::<T, 3>(point(lat1, lon1)), narrow::<T, 3>(point(lat2, lon2)), Vec::new());
        planet.distance_matrix(a, b, &mut matrix).unwrap();
        assert_near(planet.distance(a, b), angle, bound::<T>());
        assert_near(matrix[0], angle, bound::<T>());

        // At a pole the table measures from the row's own meridian, and the crate from longitude 0.
        let shift = |point: [T; 3], lat: f64, lon: f64| {
            (lon - planet.coordinate(point).longitude_deg.into())
                * if lat.abs() == 90.0 { lat.signum() } else { 0.0 }
        };
        assert_same_angle(
            planet.bearing(a, b),
            azimuth1 - shift(a, lat1, lon1),
            navigation / angle.sin(),
        );
        assert_same_angle(
            planet.bearing(b, a),
            azimuth2 + 180.0 - shift(b, lat2, lon2),
            navigation / angle.sin(),
        );
        let bearing = T::from_f64(azimuth1 - shift(a, lat1, lon1));
        assert_all_near(planet.destination(a, bearing, T::from_f64(angle)), widen(b), navigation);

        let (middle, tolerance) = (point(mid_lat, mid_lon), navigation / (angle / 2.0).cos());
        assert_all_near(planet.interpolate_one(a, b, T::from(0.5)), middle, tolerance);
        match planet.mean_position(&Vec3s::from_iter([a, b])).unwrap() {
            Some(mean) => assert_all_near(mean, middle, tolerance),
            None => assert!(tolerance > 1.0),
        }
        assert_near(
            planet.cross_track_distance(narrow::<T, 3>(middle), a, b),
            0.0,
            navigation / angle.sin(),
        );
        assert_near(
            planet.along_track_distance(narrow::<T, 3>(middle), a, b),
            angle / 2.0,
            navigation / angle.sin(),
        );
    }
}

fn frames<T: Real>() {
    let rows = rows::<15>(include_str!("../data/frames.csv"));
    assert_eq!(rows.len(), 200);
    for (planet, row) in
        earth_centred::<T>().flat_map(|planet| rows.iter().map(move |row| (planet, row)))
    {
        let [place, position, east, north, up] = row.as_chunks::<3>().0.try_into().unwrap();
        let size = bound::<T>() * (1.0 + place[2]).max(1.0);
        let [latitude_deg, longitude_deg, height] = narrow(place);
        assert_all_near(
            planet.position(Coordinate { latitude_deg, longitude_deg, height }).unwrap(),
            position,
            size,
        );

        let (frame, coordinate) = planet.frame_and_coordinate(narrow::<T, 3>(position));
        assert_same_angle(coordinate.latitude_deg, place[0], bound::<T>());
        assert_same_angle(coordinate.longitude_deg, place[1], bound::<T>());
        assert_near(coordinate.height, place[2], size);
        for (got, want) in [(frame.up, up), (frame.north, north), (frame.east, east)] {
            assert_all_near(got, want, bound::<T>());
        }
    }
}
