//! The stored format. `stored.json` is what users have on disk, as JSON and, under `postcard`, in a
//! binary format without names: add to it, and change nothing in it.

use planetoid::{Axes, Coordinate, CubeGrid, Frame, Gravity, Planet, Terrain, Threads};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json, to_value};

use crate::support::generate::{AXES, Generator};

fn sample(key: &str) -> Value {
    serde_json::from_str::<Value>(include_str!("../data/stored.json")).unwrap()[key].take()
}

#[track_caller]
fn assert_stored_as<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(
    value: T,
    key: &str,
) {
    assert_eq!(to_value(&value).unwrap(), sample(key));
    assert_eq!(from_value::<T>(sample(key)).unwrap(), value);
    let bytes = hex::decode(sample("postcard")[key].as_str().unwrap()).unwrap();
    assert_eq!(postcard::to_vec(&value).unwrap(), bytes);
    assert_eq!(postcard::from_bytes::<T>(&bytes).unwrap(), value);
}

#[test]
fn the_sample_loads_and_saves_unchanged() {
    let planet = Planet::new(500.0)
        .unwrap()
        .with_center([10.0, -20.0, 30.5])
        .unwrap()
        .with_rotation([0.0, 0.6, 0.0, 0.8])
        .unwrap();
    let planet = planet
        .with_velocity([1.0, 0.0, 0.0])
        .unwrap()
        .with_angular_velocity([0.0, 0.25, 0.0])
        .unwrap();
    assert_stored_as(planet.with_axes(Axes::Y_UP_LEFT_HANDED).inverted(), "planet");
    assert_stored_as(AXES, "axes");
    assert_stored_as([Threads::Auto, Threads::Single], "threads");
    assert_stored_as(Threads::CurrentPool, "current_pool");
    assert_stored_as(
        Coordinate { latitude_deg: 51.5, longitude_deg: -0.125, height: 12.0 },
        "coordinate",
    );
    assert_stored_as(
        Frame { up: [0.0, 0.0, 1.0], north: [0.0, 1.0, 0.0], east: [1.0, 0.0, 0.0] },
        "frame",
    );
    let ramp = Gravity::Ramp { heights: [0.0, 100.0], strengths: [9.5, 0.0] };
    assert_stored_as([Gravity::Constant(9.5), Gravity::InverseSquare(9.5), ramp], "gravity");
}

/// The function has no symmetry, so the order of faces, rows and columns is pinned too.
#[test]
fn the_stored_terrain_and_grid_load_and_save_unchanged() {
    let height = |[x, y, z]: [f64; 3]| {
        let height = 8.0 * x + 4.0 * y * y - 2.0 * z + 5.0 * x * y;
        (4.0 * height).round() / 4.0
    };
    assert_stored_as(CubeGrid::new(300).unwrap(), "grid");
    assert_stored_as(Terrain::from_fn(2, height).unwrap(), "terrain");

    let single = Terrain::from_fn(2, |at: [f32; 3]| height(at.map(f64::from)) as f32).unwrap();
    assert_eq!(from_value::<Terrain<f32>>(sample("terrain")).unwrap(), single);
    let bytes = hex::decode(sample("postcard")["terrain_f32"].as_str().unwrap()).unwrap();
    assert_eq!(postcard::to_vec(&single).unwrap(), bytes);
    assert_eq!(postcard::from_bytes(&bytes), Ok(single));
}

#[test]
fn a_planet_comes_back_bit_for_bit() {
    for seed in 0..100 {
        let planet = Generator::new(seed)
            .planet::<f32>()
            .planet
            .at(0.3)
            .unwrap()
            .with_threads(Threads::Auto);
        assert_eq!(
            serde_json::from_str::<Planet<f32>>(&serde_json::to_string(&planet).unwrap()).unwrap(),
            planet
        );
    }
}

#[test]
fn loading_checks_what_it_reads() {
    #[track_caller]
    fn assert_refused<T: DeserializeOwned>(key: &str, field: &str, value: Value, cause: &str) {
        let mut stored = sample(key);
        stored[field] = value;
        let message =
            from_value::<T>(stored).err().map(|error| error.to_string()).unwrap_or_default();
        assert!(message.contains(cause), "{message}");
    }
    assert_refused::<Planet<f64>>("planet", "radius", json!(-1), "`radius` must be positive");
    assert_refused::<Planet<f32>>(
        "planet",
        "center",
        json!([1e300, 0, 0]),
        "`center` must be finite",
    );
    assert_refused::<Planet<f64>>(
        "planet",
        "rotation",
        json!([0, 0, 0, 0]),
        "`rotation` must be other than zero",
    );
    assert_refused::<Planet<f64>>("planet", "centre", json!([0, 0, 0]), "unknown field `centre`");
    assert_refused::<Coordinate<f64>>(
        "coordinate",
        "latitude_deg",
        json!(-122.5),
        "`latitude_deg` must be from -90 to 90",
    );
    assert_refused::<Coordinate<f32>>(
        "coordinate",
        "height",
        json!(1e300),
        "`height` must be finite",
    );
    assert_refused::<CubeGrid>("grid", "resolution", json!(0), "from 1 to 16384");
    assert_refused::<Terrain<f32>>("terrain", "resolution", json!(4096), "`heights` has length 54");
    assert_refused::<Frame<f64>>("frame", "east", json!([0, 1, 0]), "at right angles");
    assert!(
        from_value::<Gravity<f64>>(json!({ "ramp": { "heights": [1, 0], "strengths": [1, 1] } }))
            .is_err()
    );
}
