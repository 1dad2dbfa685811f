//! Bad input is refused in words that name the cause, and changes nothing.

use std::fmt::Debug;

use planetoid::{ColumnsMut, CubeGrid, Error, Planet, Terrain, Vec2s, Vec3s};

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}

fn planet() -> Planet<f32> {
    Planet::new(100.0).unwrap()
}

#[test]
fn resolutions_beyond_the_limits_are_refused_before_any_work() {
    for resolution in [0, CubeGrid::MAX_RESOLUTION + 1, u32::MAX] {
        let limits = format!("`resolution` must be from 1 to {}", CubeGrid::MAX_RESOLUTION);
        assert_refused(CubeGrid::new(resolution), &limits);
    }
    for resolution in [0, Terrain::<f32>::MAX_RESOLUTION + 1, u32::MAX] {
        let limits = format!("from 1 to {}, but is {resolution}", Terrain::<f32>::MAX_RESOLUTION);
        assert_refused(Terrain::<f32>::from_fn(resolution, |_| unreachable!()), &limits);
        assert_refused(Terrain::<f32>::from_heights(resolution, &[]), &limits);
    }
}

#[test]
fn heights_that_mean_nothing_are_refused_with_their_place() {
    for (height, words) in [
        (f32::NAN, "must be finite, but is NaN"),
        (f32::NEG_INFINITY, "must be finite, but is -inf"),
        (1e20, "must be of a size that can be squared, but is 1e20"),
    ] {
        let at_pole = |[_, y, _]: [f32; 3]| if y == 1.0 { height } else { 0.0 };
        assert_refused(
            Terrain::from_fn(2, at_pole),
            &format!("{words} toward [0.0000, 1.0000, 0.0000]"),
        );
        let mut heights = [0.0; 24];
        heights[9] = height;
        assert_refused(
            Terrain::from_map(&planet(), 6, &heights),
            &format!("{words} in column 3 of row 1"),
        );
        assert_refused(Terrain::from_heights(1, &heights), "`heights` must be");
    }
    let mut heights = [0.0_f32; 24];
    heights[23] = 1.0;
    assert_refused(
        Terrain::from_heights(1, &heights),
        "the same on each face that shares a sample",
    );
    assert_refused(Terrain::from_heights(2, &heights), "length 24, but must have length 54");
}

#[test]
fn an_image_whose_size_does_not_fit_is_refused() {
    let image = vec![0.0; 16_385];
    assert_refused(Terrain::from_map(&planet(), 0, &image), "`width` must be from 1 to 16384");
    assert_refused(Terrain::from_map(&planet(), 16_385, &image), "`width` must be from 1 to 16384");
    assert_refused(Terrain::from_map(&planet(), 4, &image[..9]), "9 pixels for a width of 4");
    assert_refused(Terrain::from_map(&planet(), 4, &[]), "0 pixels for a width of 4");
    assert_refused(Terrain::from_map(&planet(), 1, &image[..8193]), "from 1 to 8192 whole rows");
}

#[test]
fn a_terrain_that_reaches_the_centre_is_refused_on_that_face_alone() {
    let point = [0.0, 150.0, 0.0];
    for (planet, other, height) in
        [(planet(), planet().inverted(), -100.0), (planet().inverted(), planet(), 130.0)]
    {
        let terrain = Terrain::from_fn(2, |[x, _, _]| if x == 1.0 { height } else { 0.0 }).unwrap();
        let words = format!(
            "short of the planet's centre, but is at height {height:?} where the radius is 100.0"
        );
        let (mut numbers, mut normals, mut seen) = (vec![7.0; 2], Vec3s::new(), vec![true; 2]);
        assert_refused(planet.ground(&terrain, point, &mut numbers, &mut normals), &words);
        assert_refused(planet.ground_heights(&terrain, point, &mut numbers), &words);
        assert_refused(planet.cast_rays(&terrain, point, point, 1.0, &mut numbers), &words);
        assert_refused(planet.visible(&terrain, point, point, &mut seen), &words);
        assert_eq!((numbers, normals.len(), seen), (vec![7.0; 2], 0, vec![true; 2]));
        assert_refused(planet.ground_one(&terrain, point), &words);
        assert_refused(planet.ground_height(&terrain, point), &words);
        assert_refused(planet.cast_ray(&terrain, point, point, 1.0), &words);
        assert_refused(planet.visible_one(&terrain, point, point), &words);
        assert_refused(Terrain::from_map(&planet, 2, &[0.0, height]), &words);
        assert_eq!(other.ground_height(&terrain, point), Ok(0.0));
    }
}

#[test]
fn a_refused_edit_changes_nothing() {
    let (planet, pole) = (planet(), planet().north_pole());
    let original = Terrain::from_fn(8, |[x, _, _]| x).unwrap();
    let mut terrain = original.clone();
    assert_refused(
        terrain.edit(&planet, [f32::NAN; 3], 1.0, |_, _, _| 0.0),
        "`center` must be finite",
    );
    for radius in [-1.0, f32::NAN] {
        assert_refused(
            terrain.edit(&planet, pole, radius, |_, _, _| 0.0),
            "`radius` must be zero or more",
        );
    }
    for (bad, words) in
        [(f32::NAN, "`height` must be finite"), (-100.0, "short of the planet's centre")]
    {
        let in_the_middle = |_, distance, _| if distance == 0.0 { bad } else { 5.0 };
        assert_refused(terrain.edit(&planet, pole, 50.0, in_the_middle), words);
    }
    assert_eq!(terrain, original);
    assert_eq!(terrain.edit(&planet, [1.0, 0.1, 0.1], 1.0, |_, _, _| 5.0).unwrap(), []);
    assert_eq!(terrain, original);
}

#[test]
fn wrong_lengths_and_ranges_leave_the_outputs_alone() {
    let (planet, terrain) = (planet(), Terrain::from_fn(2, |[x, _, _]| x).unwrap());
    let [two, three] = [2, 3].map(|len| Vec3s::from(&vec![[0.0, 150.0, 0.0]; len][..]));
    let (mut numbers, mut vectors, mut seen) = (vec![7.0], two.clone(), vec![true]);
    let [mut x, mut y, mut z] = [[7.0; 2]; 3];
    let mut short = ColumnsMut([&mut x, &mut y, &mut z]);

    assert_refused(
        planet.ground(&terrain, &three, &mut numbers, &mut short),
        "`normals` has length 2",
    );
    assert_refused(
        planet.ground(&terrain, &three, &mut [0.0; 2], &mut vectors),
        "`heights` has length 2",
    );
    assert_refused(
        planet.cell_centers(terrain.grid(), &mut short),
        "must have length 24 to match `grid`",
    );
    assert_refused(planet.visible(&terrain, &two, &three, &mut seen), "`to` has length 3");
    assert_refused(
        planet.cast_rays(&terrain, &two, &two, &[1.0; 3], &mut numbers),
        "`ranges` has length 3",
    );
    let negative = "must be zero or more, but is -2 in row 1";
    assert_refused(planet.cast_rays(&terrain, &two, &two, &[1.0, -2.0], &mut numbers), negative);
    assert_refused(
        planet.cast_ray(&terrain, [1.0; 3], [1.0; 3], -2.0),
        "`ranges` must be zero or more",
    );
    assert_refused(planet.scatter(&two, &[1.0, -2.0], [0.5; 2], &mut vectors), negative);
    assert_refused(planet.scatter_one([1.0; 3], -2.0, [0.5; 2]), "`radii` must be zero or more");
    for bad in [[1.5, 0.5], [0.5, -0.5]] {
        let random = Vec2s::from_iter([[0.5; 2], bad]);
        assert_refused(
            planet.scatter(&two, 1.0, &random, &mut vectors),
            "`random` must be from 0 to 1",
        );
        assert_refused(planet.scatter_one([1.0; 3], 1.0, bad), "`random` must be from 0 to 1");
    }
    assert_eq!((numbers, vectors, seen, [x, y, z]), (vec![7.0], two, vec![true], [[7.0; 2]; 3]));
}
