//! Heights and normals, and edits.

use std::collections::HashSet;

use glam::DVec3;
use planetoid::{Planet, Real, Terrain, Vec3s, reference};

use super::scene::{Relief, Scene, columns, direction, epsilon, scenes, vectors};
use crate::support::generate::Generator;
use crate::support::{
    assert_all_near, assert_near, bits, bound, narrow, on_every_backend, planets, widen,
};

in_both_precisions!(
    ground_matches_the_reference,
    ground_follows_an_analytic_surface,
    nothing_jumps_at_the_edges_and_corners,
    the_bare_sphere_has_height_zero_and_normals_up,
    a_renderer_draws_the_same_ground,
    an_edit_is_the_same_as_building_anew,
);

fn ground<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    points: &Vec3s<T>,
) -> Vec<(f64, DVec3)> {
    let (mut heights, mut normals) = (Vec::new(), Vec3s::new());
    planet.ground(terrain, points, &mut heights, &mut normals).unwrap();
    heights.into_iter().map(Into::into).zip(vectors(&normals)).collect()
}

fn ground_matches_the_reference<T: Real>() {
    for (scene, mut generator) in scenes::<T>(1) {
        let Scene { exact, exact_terrain, .. } = &scene;
        let mut points = columns::<T>((0..150).map(|_| scene.place(&mut generator)));
        generator.points::<T>(exact, 30).into_iter().for_each(|point| points.push(point));
        let size = exact_terrain.highest().max(-exact_terrain.lowest());
        let cells = f64::from(scene.resolution());
        let results: Vec<_> = on_every_backend(scene.planet)
            .map(|planet| ground(&planet, &scene.terrain, &points))
            .collect();
        for (row, point) in vectors(&points).into_iter().enumerate() {
            let (height, normal) = reference::ground_one(exact, exact_terrain, point.into());
            // The place is within the usual bound, and heights and gradients change over that much.
            let height_bound = bound::<T>() * (size + scene.steepest(point));
            let radius = scene.above(point, 0.0).distance(scene.center());
            let normal_bound = bound::<T>() * (1.0 + size * cells * cells / radius);
            for result in &results {
                assert_near(result[row].0, height, height_bound);
                assert_all_near(result[row].1.into(), normal, normal_bound);
                assert_near(result[row].1.length(), 1.0, bound::<T>());
            }
        }
    }
}

/// Heights err as the square of a cell's angle. So do normals, except near the cube's edges.
fn ground_follows_an_analytic_surface<T: Real>() {
    let wave = DVec3::new(2.0, -1.0, 1.5);
    let height = |direction: DVec3| 10.0 * wave.dot(direction).sin();
    let terrain = Terrain::from_fn(64, |at| T::from_f64(height(widen(at).into()))).unwrap();
    let mut generator = Generator::new(2);
    let directions: Vec<_> = (0..500).map(|_| direction(&mut generator, 64)).collect();
    for planet in planets::<T>(100.0).flat_map(|planet| [planet, planet.inverted()]) {
        let face = if planet.is_inverted() { -1.0 } else { 1.0 };
        let turned = planet.with_rotation(narrow([0.1, 0.5, -0.5, 0.7])).unwrap();
        let to_world = |v: DVec3| DVec3::from(widen(turned.direction_to_world(narrow(v.into()))));
        let points = columns(directions.iter().map(|&direction| to_world(direction)));
        for (&at, (got, normal)) in directions.iter().zip(ground(&turned, &terrain, &points)) {
            let surface = |at: DVec3| at.normalize() * (100.0 + face * height(at.normalize()));
            let (a, b) = at.any_orthonormal_pair();
            let [a, b] = [a, b].map(|way| surface(at + way * 1e-5) - surface(at - way * 1e-5));
            assert_near(got, height(at), 0.01);
            assert_all_near(normal.into(), to_world(a.cross(b).normalize() * face).into(), 0.006);
        }
    }
}

fn nothing_jumps_at_the_edges_and_corners<T: Real>() {
    let mut generator = Generator::new(3);
    let gap = 8.0 * epsilon::<T>();
    for resolution in [1, 2, 5] {
        let terrain =
            Terrain::from_fn(resolution, |_| T::from_f64(generator.between(-0.1, 0.1))).unwrap();
        for (planet, case) in
            planets::<T>(1.0).flat_map(|planet| (0..240).map(move |case| (planet, case)))
        {
            let signs = DVec3::from([1, 2, 4].map(|bit| if case & bit == 0 { 1.0 } else { -1.0 }));
            let mut seam = signs;
            seam[case % 3] *= if case < 24 { 1.0 } else { generator.between(-1.0, 1.0) };
            // Just onto each face that meets there.
            let around = DVec3::AXES.map(|axis| seam + axis * signs * gap);
            let found = ground(&planet, &terrain, &columns(around));
            for &(height, normal) in &found[1..] {
                assert_near(height, found[0].0, 2.0 * gap);
                assert_all_near(normal.into(), found[0].1.into(), 4.0 * gap);
            }
        }
    }
}

fn the_bare_sphere_has_height_zero_and_normals_up<T: Real>() {
    let mut generator = Generator::new(4);
    for _ in 0..20 {
        let twins = generator.planet::<T>();
        let points = Vec3s::from(&generator.points::<T>(&twins.exact, 50)[..]);
        for (point, (height, normal)) in
            points.iter().zip(ground(&twins.planet, &Terrain::flat(), &points))
        {
            assert_eq!(height, 0.0);
            assert_all_near(normal.into(), reference::up(&twins.exact, widen(point)), bound::<T>());
        }
    }
}

fn a_renderer_draws_the_same_ground<T: Real>() {
    let mut generator = Generator::new(5);
    let mut asked = Vec::new();
    let terrain = Terrain::<T>::from_fn(6, |direction| {
        asked.push((direction.map(bits), T::from_f64(generator.between(-0.1, 0.1))));
        asked[asked.len() - 1].1
    })
    .unwrap();
    let distinct: HashSet<_> = asked.iter().map(|(direction, _)| direction).collect();
    assert_eq!([asked.len(), distinct.len()], [6 * 6 * 6 + 2; 2]);

    let planet = Planet::new(T::from(1.0)).unwrap();
    for (index, &height) in terrain.heights().iter().enumerate() {
        let direction = terrain.direction(index).unwrap();
        assert!(asked.contains(&(direction.map(bits), height)));
        assert_near(
            planet.ground_height(&terrain, direction).unwrap(),
            height.into(),
            bound::<T>(),
        );
    }
    assert_eq!((terrain.heights().len(), terrain.direction(6 * 7 * 7)), (6 * 7 * 7, None));
}

/// The bits of all that a terrain's derived data goes into.
fn behavior<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    points: &Vec3s<T>,
    ways: &Vec3s<T>,
) -> Vec<u64> {
    let (mut heights, mut normals, mut distances) = (Vec::new(), Vec3s::new(), Vec::new());
    planet.ground(terrain, points, &mut heights, &mut normals).unwrap();
    planet.cast_rays(terrain, points, ways, T::from(f32::INFINITY), &mut distances).unwrap();
    let all =
        [heights, normals.columns().concat(), distances, vec![terrain.lowest(), terrain.highest()]];
    all.concat().into_iter().map(bits).collect()
}

fn an_edit_is_the_same_as_building_anew<T: Real>() {
    let mut generator = Generator::new(6);
    for (resolution, inverted) in [(1, false), (4, true), (13, false), (49, true)] {
        let mut scene = Scene::<T>::new(&mut generator, Relief::Hills, resolution, inverted);
        let (planet, exact, radius) = (scene.planet, scene.exact, scene.exact.radius());
        let to_world = |direction: [T; 3]| {
            reference::point_to_world(&exact, widen(direction).map(|part| part * radius))
        };
        let samples = 0..scene.terrain.heights().len();
        let places: Vec<_> =
            samples.map(|index| to_world(scene.terrain.direction(index).unwrap())).collect();
        let points = columns(places.iter().map(|&place| scene.above(place.into(), 0.1 * radius)));
        let ways = columns((0..points.len()).map(|_| generator.direction()));

        for angle in [0.0, 0.05, 0.2, 0.2, 0.9, 1.6, 3.0, f64::INFINITY] {
            let (before, old) = (scene.terrain.clone(), ground(&planet, &scene.terrain, &points));
            let center = narrow::<T, 3>(scene.place(&mut generator).into());
            let (rise, mut calls) =
                (T::from_f64(generator.pick(&[-0.05, 0.06]) * radius), HashSet::new());
            let slack = 200.0 * bound::<T>() * radius;
            let raise = |direction: [T; 3], distance: T, height: T| {
                assert!(calls.insert(direction.map(bits)), "a sample was offered twice");
                assert_near(
                    distance,
                    reference::distance(&exact, widen(center), to_world(direction)),
                    slack,
                );
                height + rise
            };
            let regions =
                scene.terrain.edit(&planet, center, T::from_f64(angle * radius), raise).unwrap();

            let (side, new) = (resolution + 1, ground(&planet, &scene.terrain, &points));
            for (index, &place) in places.iter().enumerate() {
                let beyond = reference::distance(&exact, widen(center), place) - angle * radius;
                let (was, is) = (before.heights()[index], scene.terrain.heights()[index]);
                assert!(is == was + rise && beyond < slack || is == was && beyond > -slack);
                let at = index as u32;
                let listed = regions.iter().any(|region| {
                    region.face == at / side / side
                        && region.rows.contains(&(at / side % side))
                        && region.columns.contains(&(at % side))
                });
                assert!(listed || is == was && new[index].1.distance(old[index].1) < 0.01);
            }
            let anew = Terrain::from_heights(resolution, scene.terrain.heights()).unwrap();
            let [edited, built] =
                [&scene.terrain, &anew].map(|terrain| behavior(&planet, terrain, &points, &ways));
            assert!(edited == built, "{scene}");
        }
    }
}

#[test]
fn an_edit_touches_only_the_samples_near_it_and_can_be_undone() {
    let planet = Planet::new(1000.0_f32).unwrap();
    let mut terrain = Terrain::from_fn(96, |[x, _, _]| x).unwrap();
    for center in [[1.0, 0.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 1.0]] {
        let regions = terrain.edit(&planet, center, 20.0, |_, _, _| -64.0).unwrap();
        assert_eq!(regions.len(), center.iter().filter(|&&part| part != 0.0).count());
        assert!(regions.iter().all(|region| region.columns.len() * region.rows.len() <= 25));
        assert_eq!(terrain.lowest(), -64.0);
        terrain.edit(&planet, center, 20.0, |[x, _, _], _, _| x).unwrap();
        assert_eq!([terrain.lowest(), terrain.highest()], [-1.0, 1.0]);
    }
}
