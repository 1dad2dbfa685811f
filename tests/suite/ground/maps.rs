//! Terrains from images.

use glam::DVec3;
use planetoid::{Planet, Real, Terrain};

use crate::support::{assert_near, bound, every_world, narrow, place};

in_both_precisions!(a_map_lies_as_to_map_says, a_map_wraps_and_has_one_height_at_each_pole);

fn a_map_lies_as_to_map_says<T: Real>() {
    let (width, rows) = (96, 48);
    let height = |latitude: f64, longitude: f64| {
        let (latitude, longitude) = (latitude.to_radians(), longitude.to_radians());
        3.0 * latitude.sin() + latitude.cos() * (2.0 * longitude.sin() + longitude.cos())
    };
    let pixel = |at: usize| {
        let (x, y) = ((at % width) as f64 + 0.5, (at / width) as f64 + 0.5);
        T::from_f64(height(90.0 - 180.0 * y / rows as f64, 360.0 * x / width as f64 - 180.0))
    };
    let image: Vec<T> = (0..width * rows).map(pixel).collect();
    for planet in every_world::<T>(100.0).take(8) {
        let planet = planet.with_center(narrow([5.0, 6.0, 7.0])).unwrap();
        let planet = planet.with_rotation(narrow([0.1, 0.5, -0.5, 0.7])).unwrap();
        let terrain = Terrain::from_map(&planet, width, &image).unwrap();
        assert_eq!(terrain.grid().resolution(), 24);
        let finer = Terrain::from_map_with_resolution(&planet, width, &image, 61).unwrap();
        for latitude in (-90..=90).step_by(15).map(f64::from) {
            for longitude in (-180..=180).step_by(20).map(f64::from) {
                for terrain in [&terrain, &finer] {
                    let got = planet.ground_height(terrain, place(&planet, latitude, longitude));
                    assert_near(got.unwrap(), height(latitude, longitude), 0.008);
                }
            }
        }
    }
}

fn a_map_wraps_and_has_one_height_at_each_pole<T: Real>() {
    let planet = Planet::new(T::from(100.0)).unwrap();
    let mut image = [[0.0; 8]; 4];
    image[0][3] = 8.0;
    image[1][0] = 4.0;
    image[2][7] = 8.0;
    image[3] = [-2.0; 8];
    let image: Vec<T> = image.as_flattened().iter().map(|&height| T::from(height)).collect();
    let terrain = Terrain::from_map(&planet, 8, &image).unwrap();
    for (latitude, longitude, height) in [(90.0, 0.0, 1.0), (-90.0, 0.0, -2.0)] {
        let got = planet.ground_height(&terrain, place(&planet, latitude, longitude)).unwrap();
        assert_near(got, height, 10.0 * bound::<T>());
    }
    // The seam is like any other meridian, such as the middle one of the image turned half way round.
    let turned: Vec<T> = (0..32).map(|at| image[at ^ 4]).collect();
    let turned = Terrain::from_map(&planet, 8, &turned).unwrap();
    let [at_seam, in_middle] = [(&terrain, 180.0), (&turned, 0.0)].map(|(terrain, longitude)| {
        planet.ground_height(terrain, place(&planet, 0.0, longitude)).unwrap()
    });
    assert_near(at_seam, in_middle.into(), 10.0 * bound::<T>());
    assert_near(at_seam, 3.0, 0.05);
    let pixel = Terrain::from_map(&planet, 1, &[T::from(0.1)]).unwrap();
    assert_eq!([pixel.lowest(), pixel.highest()], [T::from(0.1); 2]);
}

/// The volume of the ground on a unit sphere, with each cell at the mean of its corners.
fn volume(terrain: &Terrain<f64>) -> f64 {
    let side = terrain.grid().resolution() as usize + 1;
    let cell = |at: usize| {
        let corners = [at, at + 1, at + side + 1, at + side];
        let height = corners.iter().map(|&at| terrain.heights()[at]).sum::<f64>() / 4.0;
        if height == 0.0 {
            return 0.0;
        }
        let [a, b, c, d] = corners.map(|at| DVec3::from(terrain.direction(at).unwrap()));
        height * (c - a).cross(d - b).length() / 2.0
    };
    (0..6 * side * side)
        .filter(|at| at % side < side - 1 && at / side % side < side - 1)
        .map(cell)
        .sum()
}

/// The volume of the terrain of an image with one raised pixel, over that pixel's own.
fn volume_kept([width, rows]: [usize; 2], [column, row]: [usize; 2], resolution: u32) -> f64 {
    let mut image = vec![0.0; width * rows];
    image[row * width + column] = 1000.0;
    let planet = Planet::new(6000.0).unwrap();
    let terrain = Terrain::from_map_with_resolution(&planet, width, &image, resolution).unwrap();
    assert!(terrain.lowest() > -1e-9 && terrain.highest() <= 1000.0);
    let edge = |row: usize| (row as f64 / rows as f64 * std::f64::consts::PI).cos();
    volume(&terrain) / (1000.0 * (edge(row) - edge(row + 1)) * std::f64::consts::TAU / width as f64)
}

#[test]
fn a_peak_of_one_pixel_keeps_its_volume_in_every_row() {
    // The default grid, with a sample on each pole and without. Then a coarser and a finer one.
    let cases = [([360, 180], 90), ([60, 30], 15), ([64, 32], 16), ([96, 48], 10), ([32, 16], 21)];
    for (size @ [width, rows], resolution) in cases {
        for row in 0..rows {
            let columns = if width == 360 { 200..201 } else { 0..width / 8 + 1 };
            for column in columns {
                let kept = volume_kept(size, [column, row], resolution);
                assert!((kept - 1.0).abs() < 0.15, "{kept} of {column}, {row} in {size:?}");
            }
        }
    }
}

#[test]
fn a_finer_grid_keeps_more_of_a_peaks_height() {
    let (planet, mut image) = (Planet::new(6000.0_f32).unwrap(), vec![0.0; 72 * 36]);
    image[17 * 72 + 36] = 1000.0;
    let at_the_peak =
        |terrain: Terrain<f32>| planet.ground_height(&terrain, place(&planet, 2.5, 2.5)).unwrap();
    let finer = |resolution| Terrain::from_map_with_resolution(&planet, 72, &image, resolution);
    assert_eq!(Terrain::from_map(&planet, 72, &image), finer(18));
    assert_near(at_the_peak(finer(18).unwrap()), 250.0, 5.0);
    assert!(at_the_peak(finer(205).unwrap()) > 900.0);
    for resolution in [0, 4097] {
        assert!(finer(resolution).unwrap_err().to_string().contains("from 1 to 4096"));
    }
}
