//! A row's result depends on that row alone: not on its place, the rows beside it, or threads.

use planetoid::{Planet, Real, Terrain, Threads, Vec3s};

use super::scene::{Relief, Scene, columns};
use crate::support::generate::Generator;
use crate::support::{bits, on_every_backend};

in_both_precisions!(
    every_length_matches_single_calls,
    a_row_that_is_not_finite_spoils_only_itself,
    one_value_stands_for_a_column,
    threads_change_nothing,
    every_call_fits_a_small_stack,
);

/// The cell, the height twice, the normal, the distance, and whether it is seen.
type Results = [u64; 8];

fn results<T: Real>(
    cell: u32,
    heights: [T; 2],
    normal: [T; 3],
    distance: T,
    seen: bool,
) -> Results {
    let ([height, alone], [x, y, z]) = (heights.map(bits), normal.map(bits));
    [cell.into(), height, alone, x, y, z, bits(distance), seen.into()]
}

/// Every call on the rows. `others` are the rays' directions, and the ends of the lines of sight.
fn batch<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    points: &Vec3s<T>,
    others: &Vec3s<T>,
) -> Vec<Results> {
    let (mut cells, mut seen, mut normals) = (vec![7; 3], vec![true; 3], Vec3s::new());
    let [mut heights, mut alone, mut distances] = [const { Vec::new() }; 3];
    planet.cells(terrain.grid(), points, &mut cells).unwrap();
    planet.ground(terrain, points, &mut heights, &mut normals).unwrap();
    planet.ground_heights(terrain, points, &mut alone).unwrap();
    planet.cast_rays(terrain, points, others, planet.radius(), &mut distances).unwrap();
    planet.visible(terrain, points, others, &mut seen).unwrap();
    assert_eq!([cells.len(), seen.len(), normals.len()], [points.len(); 3]);
    assert!(heights.iter().zip(&alone).all(|(&a, &b)| bits(a) == bits(b)));
    let row = |(row, normal)| {
        results(cells[row], [heights[row], alone[row]], normal, distances[row], seen[row])
    };
    normals.iter().enumerate().map(row).collect()
}

fn one_by_one<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    points: &Vec3s<T>,
    others: &Vec3s<T>,
) -> Vec<Results> {
    let row = |(point, other): ([T; 3], [T; 3])| {
        let (height, normal) = planet.ground_one(terrain, point).unwrap();
        results(
            planet.cell(terrain.grid(), point),
            [height, planet.ground_height(terrain, point).unwrap()],
            normal,
            planet.cast_ray(terrain, point, other, planet.radius()).unwrap(),
            planet.visible_one(terrain, point, other).unwrap(),
        )
    };
    points.iter().zip(others.iter()).map(row).collect()
}

/// Level and marched ground on both faces, each with two sets of `len` points.
fn cases<T: Real>(seed: u64, len: usize) -> impl Iterator<Item = (Scene<T>, [Vec3s<T>; 2])> {
    let mut generator = Generator::new(seed);
    let kinds = [(Relief::Level, 2), (Relief::Hills, 48)];
    kinds.into_iter().flat_map(|kind| [(kind, false), (kind, true)]).map(
        move |((relief, cells), inverted)| {
            let scene = Scene::new(&mut generator, relief, cells, inverted);
            let mut point = |_| {
                let radii = generator.pick(&[0.0, 0.01, 0.01, 0.3, 0.7, 9.0, -0.01]);
                scene.above(scene.place(&mut generator), radii * scene.exact.radius())
            };
            let sets = [0; 2].map(|_| columns((0..len).map(&mut point)));
            (scene, sets)
        },
    )
}

fn every_length_matches_single_calls<T: Real>() {
    for (scene, [points, others]) in cases::<T>(1, 1000) {
        let mut first = None;
        for planet in on_every_backend(scene.planet) {
            let expected = one_by_one(&planet, &scene.terrain, &points, &others);
            for len in (0..=66).chain([191, 255, 256, 257, 290, 513, 983]) {
                let skip = len % 17;
                let [points, others] =
                    [&points, &others].map(|set| set.iter().skip(skip).take(len).collect());
                assert!(
                    batch(&planet, &scene.terrain, &points, &others) == expected[skip..][..len],
                    "{len} on {planet:?}"
                );
            }
            if cfg!(feature = "deterministic") {
                assert!(*first.get_or_insert_with(|| expected.clone()) == expected);
            }
        }
    }
}

fn a_row_that_is_not_finite_spoils_only_itself<T: Real>() {
    let nan = T::from(f32::NAN);
    for (scene, [points, others]) in cases::<T>(2, 40) {
        for planet in on_every_backend(scene.planet) {
            let clean = batch(&planet, &scene.terrain, &points, &others);
            for (case, flaw) in
                [f32::NAN, f32::INFINITY, f32::NEG_INFINITY].repeat(13).into_iter().enumerate()
            {
                let (mut sets, mut expected) = ([points.clone(), others.clone()], clean.clone());
                sets[case % 2].columns_mut()[case / 6 % 3][case] = T::from(flaw);
                let spoiled = results(planetoid::NO_CELL, [nan; 2], [nan; 3], nan, false);
                let first = if case % 2 == 0 { 0 } else { 6 };
                expected[case][first..].copy_from_slice(&spoiled[first..]);
                assert_eq!(batch(&planet, &scene.terrain, &sets[0], &sets[1]), expected);
                assert_eq!(
                    one_by_one(&planet, &scene.terrain, &sets[0], &sets[1])[case],
                    expected[case]
                );
            }
            for (point, flaw) in
                points.iter().zip([f32::NAN, f32::NEG_INFINITY].repeat(20).into_iter().map(T::from))
            {
                let half = T::from(0.5);
                assert_eq!(
                    planet.cast_ray(&scene.terrain, point, point, flaw).map(bits),
                    Ok(bits(nan))
                );
                for (center, radius, random) in [
                    ([flaw; 3], half, [half; 2]),
                    (point, flaw, [half; 2]),
                    (point, half, [flaw, half]),
                    (point, half, [half, -flaw]),
                ] {
                    assert_eq!(
                        planet.scatter_one(center, radius, random).unwrap().map(bits),
                        [bits(nan); 3]
                    );
                }
            }
        }
    }
}

fn one_value_stands_for_a_column<T: Real>() {
    for (Scene { planet, terrain, .. }, [points, others]) in cases::<T>(3, 300) {
        let one = others.get(0).unwrap();
        let repeated: Vec3s<T> = std::iter::repeat_n(one, 300).collect();
        let (mut distances, mut seen) = (vec![T::default(); 300], Vec::new());
        planet
            .cast_rays(&terrain, one, &points, &vec![planet.radius(); 300], &mut distances[..])
            .unwrap();
        planet.visible(&terrain, one, &points, &mut seen).unwrap();
        let got =
            distances.iter().zip(&seen).map(|(&distance, &seen)| [bits(distance), seen.into()]);
        assert!(
            got.eq(batch(&planet, &terrain, &repeated, &points).iter().map(|row| [row[6], row[7]]))
        );
        planet.ground_heights(&terrain, one, &mut distances).unwrap();
        assert_eq!(distances, [planet.ground_height(&terrain, one).unwrap()]);
    }
}

fn threads_change_nothing<T: Real>() {
    for (Scene { planet, terrain, .. }, sets) in cases::<T>(4, 997).take(3) {
        // Enough for each call to be shared on the portable back end.
        let [points, others] = sets.map(|set| {
            set.to_rows().into_iter().cycle().take(250_000 * 4 / size_of::<T>()).collect()
        });
        let planet = planet.with_backend(planetoid::Backend::Portable).unwrap();
        let mut some: [Vec3s<T>; 2] = [Vec3s::clone(&points), Vec3s::clone(&others)];
        some.iter_mut().for_each(|set| set.truncate(997));
        let alone = batch(&planet, &terrain, &some[0], &some[1]);
        let shared = batch(&planet.with_threads(Threads::Auto), &terrain, &points, &others);
        assert!(shared.chunks(997).all(|chunk| alone.starts_with(chunk)));

        let grid = planetoid::CubeGrid::new(100).unwrap();
        let mut centers = Vec3s::new();
        planet.with_threads(Threads::Auto).cell_centers(grid, &mut centers).unwrap();
        assert!(centers.iter().eq((0..60_000).map(|cell| planet.cell_center(grid, cell))));
    }
}

fn every_call_fits_a_small_stack<T: Real>() {
    let calls = || {
        for (mut scene, [points, others]) in cases::<T>(5, 40).take(3) {
            for planet in on_every_backend(scene.planet) {
                let Scene { terrain, .. } = &mut scene;
                assert_eq!(
                    batch(&planet, terrain, &points, &others),
                    one_by_one(&planet, terrain, &points, &others)
                );
                let (mut out, random) = (Vec3s::new(), [T::from(0.5); 2]);
                planet.scatter(&points, planet.radius(), random, &mut out).unwrap();
                assert_eq!(
                    planet.scatter_one(points.get(0).unwrap(), planet.radius(), random).ok(),
                    out.get(0)
                );
                planet.centers_of_cells(terrain.grid(), &[3], &mut out).unwrap();
                assert_eq!(out.to_rows(), [planet.cell_center(terrain.grid(), 3)]);
                terrain
                    .edit(&planet, planet.north_pole(), T::default(), |_, _, height| height)
                    .unwrap();
            }
        }
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(calls).unwrap().join().unwrap();
}
