//! Bad arguments give an error that names the cause, and leave the outputs as they were.

use planetoid::{
    Columns, ColumnsMut, Coordinate, Coordinates, Error, Frames, Gravity, Neighbors, Planet,
    Threads, Vec2s, Vec3s, nearest_planets,
};

use crate::support::planets;

fn planet() -> Planet<f32> {
    Planet::new(1.0).unwrap()
}

fn points(len: usize) -> Vec3s<f32> {
    (0..len).map(|row| [1.0, row as f32, 2.0]).collect()
}

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, message: &str) {
    assert_eq!(result.err().map(|error| error.to_string()).as_deref(), Some(message));
}

#[test]
fn a_planet_checks_its_numbers() {
    assert_says(Planet::new(0.0_f32), "`radius` must be positive and finite, but is 0.0");
    assert_says(Planet::new(f64::INFINITY), "`radius` must be positive and finite, but is inf");
    assert_says(Planet::new(f64::NAN), "`radius` must be positive and finite, but is NaN");
    assert_says(
        Planet::new(1e30_f32),
        "`radius` must be of a size that can be squared, but is 1e30",
    );
    assert_says(
        Planet::new(1e-30_f32),
        "`radius` must be of a size that can be squared, but is 1e-30",
    );
    assert_says(
        planet().with_center([0.0, f32::NAN, 0.0]),
        "`center` must be finite, but is [0.0, NaN, 0.0]",
    );
    assert_says(
        planet().with_rotation([0.0; 4]),
        "`rotation` must be other than zero, but is [0.0, 0.0, 0.0, 0.0]",
    );
    assert_says(
        planet().with_rotation([f32::INFINITY; 4]),
        "`rotation` must be finite, but is [inf, inf, inf, inf]",
    );
    assert_says(
        planet().with_velocity([f32::NAN; 3]),
        "`velocity` must be finite, but is [NaN, NaN, NaN]",
    );
    assert_says(
        planet().with_angular_velocity([f32::NAN; 3]),
        "`angular_velocity` must be finite, but is [NaN, NaN, NaN]",
    );
    assert_says(planet().at(f64::NAN), "`seconds` must be finite, but is NaN");
}

#[test]
fn a_rotation_of_any_length_is_normalised() {
    for size in [1e-320, 1e-200, 3.0, 1e300] {
        let planet = Planet::new(1.0).unwrap().with_rotation([size, 0.0, 0.0, 0.0]).unwrap();
        assert_eq!(
            (planet.rotation(), planet.north_pole()),
            ([1.0, 0.0, 0.0, 0.0], [0.0, -1.0, 0.0])
        );
    }
}

#[test]
fn lengths_must_agree() {
    let (planet, mut out, mut moved) = (planet(), vec![7.0], points(2));
    assert_says(
        planet.distances(&points(3), &points(2), &mut out),
        "`to` has length 2, but must have length 3 to match `from`",
    );
    assert_says(
        planet.distances(&points(3), [1.0; 3], &mut out[..]),
        "`out` has length 1, but must have length 3 to match `from`",
    );
    assert_says(
        planet.distance_matrix(&points(3), &points(2), &mut out[..]),
        "`out` has length 1, but must have length 6 to match `from x to`",
    );
    assert_says(
        planet.advance(&mut moved, &mut points(3), 1.0),
        "`velocities` has length 3, but must have length 2 to match `positions`",
    );
    assert_says(
        planet.set_heights(&mut moved, &[1.0]),
        "`heights` has length 1, but must have length 2 to match `points`",
    );
    assert_says(
        moved.copy_to_rows(&mut []),
        "`rows` has length 0, but must have length 2 to match `self`",
    );

    let ragged = Columns([&[1.0, 2.0], &[1.0], &[1.0, 2.0]]);
    let message = "the columns of `points` differ in length: 2 and 1";
    assert_says(planet.heights(ragged, &mut out), message);
    assert_says(planet.pairwise_distances(ragged, &mut out), message);
    assert_says(planet.mean_position(ragged), message);
    assert_says(planet.nearest_neighbors(ragged, 1, &mut Neighbors::new()), message);
    assert_eq!((out, moved), (vec![7.0], points(2)));
}

#[test]
fn a_second_output_that_fails_leaves_the_first() {
    let (mut frames, mut indices) = (Frames::new(), vec![7]);
    planet().frames(&points(2), &mut frames).unwrap();
    let (before, short) = (frames.clone(), ColumnsMut([&mut [0.0], &mut [0.0], &mut [0.0]]));
    assert!(planet().frames_and_coordinates(&points(500), &mut frames, &mut { short }).is_err());
    assert!(nearest_planets(&[planet()], &points(500), &mut indices, &mut [0.0]).is_err());
    assert_eq!((frames, indices), (before, vec![7]));
}

#[test]
fn a_latitude_past_a_pole_names_its_row() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for (planet, len) in planets::<f32>(1.0)
        .flat_map(|planet| [5, 100].map(|len| (planet, len)))
        .chain(planets(1.0).take(1).zip([1_100_000]))
    {
        for (row, latitude) in [(1, 90.00001), (len / 2, -122.5), (len - 2, 91.0)] {
            let (mut latitudes, zeros, mut out) = (vec![90.0; len], vec![0.0; len], points(1));
            (latitudes[0], latitudes[row], latitudes[len - 1]) = (f32::INFINITY, latitude, 100.0);
            latitudes[1..row].fill(-90.0);
            let result = pool.install(|| {
                planet
                    .with_threads(Threads::CurrentPool)
                    .positions(Columns([&latitudes, &zeros, &zeros]), &mut out)
            });
            assert_eq!(
                (result, out),
                (Err(Error::LatitudeOutOfRange { row, latitude_deg: latitude.into() }), points(1))
            );
        }
    }
    let swapped = Coordinate { latitude_deg: -122.5, longitude_deg: 37.5, height: 0.0 };
    let message = "row 0 has latitude -122.5, beyond ±90 degrees; are the latitude and longitude columns swapped?";
    assert_says(planet().position(swapped), message);
    assert_says(planet().positions(swapped, &mut points(0)), message);
    assert_says(planet().positions(&Coordinates::from_iter([swapped]), &mut points(0)), message);

    let off_the_map = "`marks` must be on the map, with y from 0 to 1, but is at y = 1.25 in row 0";
    assert_says(planet().from_map_one([0.5, 1.25], 0.0), off_the_map);
    assert_says(
        planet().from_map(&Vec2s::from_iter([[0.5, 1.25]]), 0.0, &mut points(0)),
        off_the_map,
    );
}

#[test]
fn laws_and_limits_are_checked() {
    let (planet, mut out) = (planet(), points(1));
    assert_says(
        planet.gravities([1.0; 3], Gravity::Constant(f32::NAN), &mut out),
        "`gravity` must be finite, but is Constant(NaN)",
    );
    let ramp = |heights, strengths| planet.gravity([1.0; 3], Gravity::Ramp { heights, strengths });
    assert_says(
        ramp([2.0, 2.0], [1.0; 2]),
        "`heights` must be finite and rising, but is [2.0, 2.0]",
    );
    assert_says(
        ramp([2.0, f32::INFINITY], [1.0; 2]),
        "`heights` must be finite and rising, but is [2.0, inf]",
    );
    assert_says(ramp([1.0, 2.0], [f32::NAN; 2]), "`strengths` must be finite, but is [NaN, NaN]");
    assert_says(
        planet.clamp_heights(&mut out, 5.0, 1.0),
        "`floor` must be no higher than `ceiling`, but is 5 against 1",
    );
    assert_eq!(out, points(1));
    planet.clamp_heights(&mut out, 1.0, 1.0).unwrap();
    assert!(
        nearest_planets(&[], &out, &mut Vec::new(), &mut Vec::new())
            .unwrap_err()
            .to_string()
            .starts_with("`planets` must be")
    );
}

#[test]
fn an_output_too_large_to_allocate_is_an_error() {
    let (column, mut out) = (vec![0.0; 1 << 25], vec![7.0]);
    let many = Columns([&column[..]; 3]);
    assert_says(
        planet().distance_matrix(many, many, &mut out),
        "cannot allocate 4503599627370496 bytes",
    );
    assert!(matches!(planet().pairwise_distances(many, &mut out), Err(Error::OutOfMemory { .. })));
    assert_eq!(out, [7.0]);
}

#[test]
#[cfg(all(target_pointer_width = "64", target_os = "linux"))]
fn more_points_than_a_u32_can_index_is_an_error() {
    // The pages are never touched. Where even so the system refuses them, there is nothing to test.
    let Ok(column) = bytemuck::try_zeroed_vec::<f32>(1 << 32) else { return };
    let result = planet().nearest_neighbors(Columns([&column[..]; 3]), 1, &mut Neighbors::new());
    assert_says(result, "`points` must be of a length that a u32 can index, but is 4294967296");
}

#[test]
fn an_empty_batch_empties_the_output() {
    let (planet, none, mut out, mut vectors) = (planet(), points(0), vec![7.0], points(3));
    planet.distances(&none, [1.0; 3], &mut out).unwrap();
    planet.positions(&Coordinates::new(), &mut vectors).unwrap();
    planet.advance(&mut vectors, &mut points(0), 1.0).unwrap();
    assert!(out.is_empty() && vectors.is_empty());
    assert_eq!(planet.mean_position(&none), Ok(None));
}
