//! Rays and sight: the stated tolerance, from both sides, and the rays that need a definition.

use glam::DVec3;
use planetoid::{Planet, Real, Terrain, Vec3s, reference};

use super::scene::{Scene, columns, scenes, vectors};
use crate::support::generate::Generator;
use crate::support::{assert_near, narrow, on_every_backend, planets};

in_both_precisions!(
    hits_are_on_the_ground_and_none_is_missed,
    the_thinnest_graze_that_is_too_deep_is_reported,
    sight_matches_the_reference_and_is_mutual,
    points_that_stand_on_open_ground_see_each_other,
    rays_meet_an_offset_ball_where_the_formula_says,
    awkward_rays_are_as_documented,
    the_horizon_is_where_the_formula_says,
    no_ray_marches_without_bound,
    rays_end_on_a_planet_too_far_out_to_resolve,
);

const INFINITY: f64 = f64::INFINITY;

fn cast<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    rays: &[Vec3s<T>; 2],
    ranges: &[T],
) -> Vec<f64> {
    let mut distances = Vec::new();
    planet.cast_rays(terrain, &rays[0], &rays[1], ranges, &mut distances).unwrap();
    distances.into_iter().map(Into::into).collect()
}

fn visible<T: Real>(
    planet: &Planet<T>,
    terrain: &Terrain<T>,
    from: &Vec3s<T>,
    to: &Vec3s<T>,
) -> Vec<bool> {
    let mut seen = Vec::new();
    planet.visible(terrain, from, to, &mut seen).unwrap();
    seen
}

fn split<T: Real>(pairs: &[[DVec3; 2]]) -> [Vec3s<T>; 2] {
    [0, 1].map(|at| columns(pairs.iter().map(|pair| pair[at])))
}

/// The pairs as they were rounded.
fn join<T: Real>([first, second]: &[Vec3s<T>; 2]) -> impl Iterator<Item = (DVec3, DVec3)> {
    vectors(first).into_iter().zip(vectors(second))
}

/// A unit vector at `point`: often nearly level, vertical, or along a line of the grid.
fn heading<T: Real>(scene: &Scene<T>, generator: &mut Generator, point: DVec3) -> DVec3 {
    let up = DVec3::from(reference::up(&scene.exact, point.into()));
    let axis = DVec3::from(reference::direction_to_world(
        &scene.exact,
        generator.pick(&DVec3::AXES).into(),
    ));
    let any = generator.direction();
    let level = generator.pick(&[any, axis]).reject_from(up).normalize_or(any);
    let slight = 10_f64.powf(generator.between(-7.0, 0.0)) * generator.pick(&[-1.0, 1.0]);
    generator
        .pick(&[
            any,
            any,
            level,
            level + up * slight,
            level + up * slight,
            level * slight - up,
            -up,
        ])
        .normalize()
}

/// The least clearance from `origin` for `length` along `direction`, in tolerances, by fine steps
/// from where the reference first meets the ground. It is 0 if that never does.
fn deepest<T: Real>(scene: &Scene<T>, origin: DVec3, direction: DVec3, length: f64) -> f64 {
    let Scene { exact, exact_terrain, .. } = scene;
    let first = reference::cast_ray(exact, exact_terrain, origin.into(), direction.into(), length);
    if first > length || first == INFINITY {
        return 0.0;
    }
    let rest = (length - first).min(4.0 * exact.radius());
    let depth = |step: i32| {
        let point = origin + direction * (first + rest * (f64::from(step) / 40.0).powi(3));
        scene.clearance(point) / scene.tolerance(point, origin)
    };
    (0..=40).map(depth).fold(0.0, f64::min)
}

fn hits_are_on_the_ground_and_none_is_missed<T: Real>() {
    let (mut hits, mut misses) = (0, 0);
    for (scene, mut generator) in scenes::<T>(2) {
        let radius = scene.exact.radius();
        let ray = |_| {
            let low = 10_f64.powf(generator.between(-7.0, -1.0));
            let start = scene
                .above(scene.place(&mut generator), generator.pick(&[0.0, low, low, 0.2]) * radius);
            let direction = heading(&scene, &mut generator, start);
            let back = generator.pick(&[0.0, 0.0, 0.0, 0.5, 30.0]) * radius;
            [start - direction * back, direction * generator.pick(&[1.0, 1e-3, 7.0])]
        };
        let rays = split::<T>(&(0..60).map(ray).collect::<Vec<_>>());
        let ranges: Vec<T> = (0..60)
            .map(|_| T::from_f64(generator.pick(&[INFINITY, INFINITY, 0.3, 0.01]) * radius))
            .collect();
        let results: Vec<_> = on_every_backend(scene.planet)
            .map(|planet| cast(&planet, &scene.terrain, &rays, &ranges))
            .collect();
        for (row, (origin, direction)) in join(&rays).enumerate() {
            let (direction, range) = (direction.normalize(), ranges[row].into());
            let mut distances: Vec<_> = results.iter().map(|result| result[row]).collect();
            distances.dedup();
            for distance in distances {
                let about = || format!("{distance} from {origin} along {direction} over {scene}");
                if distance == INFINITY {
                    misses += 1;
                } else {
                    hits += 1;
                    let hit = origin + direction * distance;
                    let gap = scene.clearance(hit) / scene.tolerance(hit, origin);
                    assert!((0.0..=range).contains(&distance), "{}", about());
                    assert!(gap <= 1.0 && (gap >= -1.0 || distance == 0.0), "{gap}: {}", about());
                }
                let depth = deepest(&scene, origin, direction, distance.min(range));
                assert!(distance == 0.0 || depth >= -1.0, "{depth}: {}", about());
            }
        }
    }
    assert!(hits > 500 && misses > 200, "{hits} hits and {misses} misses");
}

/// Each ray is aimed through a point just deeper than the tolerance, often under a peak or a ridge.
fn the_thinnest_graze_that_is_too_deep_is_reported<T: Real>() {
    for (scene, mut generator) in scenes::<T>(3) {
        let radius = scene.exact.radius();
        let (mut rays, mut ends, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        while rays.len() < 400 {
            let ground = scene.above(scene.place(&mut generator), 0.0);
            let target = scene.above(ground, -1.05 * scene.tolerance(ground, ground));
            // Along the ground there, or any of the usual ways.
            let other = heading(&scene, &mut generator, target);
            let along =
                (scene.above(ground + other * 1e-4 * radius, 0.0) - ground).normalize_or(other);
            let direction = generator.pick(&[along, other]);
            let length = 10_f64.powf(generator.between(-3.0, 0.0)) * radius;
            let origin = target - direction * length;
            if scene.clearance(origin) > 0.0 {
                rays.push([origin, direction]);
                ends.push(target + direction * length * generator.pick(&[0.0, 0.1, 1.0]));
                lengths.push(length + scene.tolerance(ground, origin));
            }
        }
        let (rays, ends) = (split::<T>(&rays), columns(ends));
        let ranges: Vec<T> = lengths.iter().map(|&length| T::from_f64(length)).collect();
        for planet in on_every_backend(scene.planet) {
            let missed = cast(&planet, &scene.terrain, &rays, &ranges)
                .iter()
                .position(|&distance| distance == INFINITY);
            assert_eq!(missed, None, "{scene}");
            assert!(!visible(&planet, &scene.terrain, &rays[0], &ends).contains(&true), "{scene}");
        }
    }
}

fn sight_matches_the_reference_and_is_mutual<T: Real>() {
    let mut counts = [0; 2];
    for (scene, mut generator) in scenes::<T>(4) {
        let radius = scene.exact.radius();
        let pair = |_| {
            let place = scene.place(&mut generator);
            let length = 10_f64.powf(generator.between(-3.0, 0.5)) * radius;
            let other = place + heading(&scene, &mut generator, place) * length;
            [place, other].map(|place| {
                scene.above(
                    place,
                    generator.pick(&[0.0, 0.002, 0.002, 0.05, 0.8, 50.0, -0.001]) * radius,
                )
            })
        };
        let ends = split::<T>(&(0..60).map(pair).collect::<Vec<_>>());
        let mut results = Vec::new();
        for planet in on_every_backend(scene.planet) {
            results.push(visible(&planet, &scene.terrain, &ends[0], &ends[1]));
            assert_eq!(results.last(), Some(&visible(&planet, &scene.terrain, &ends[1], &ends[0])));
        }
        for (row, (from, to)) in join(&ends).enumerate() {
            let expected =
                reference::visible_one(&scene.exact, &scene.exact_terrain, from.into(), to.into());
            counts[usize::from(expected)] += 1;
            if results.iter().all(|result| result[row] == expected) {
                continue;
            }
            let (direction, length) = (to - from).normalize_and_length();
            if expected {
                // The reference stepped over something. A ray says where, and it must be there.
                let [origin, way] = [from, direction].map(|vector| narrow::<T, 3>(vector.into()));
                let distance = scene
                    .planet
                    .cast_ray(&scene.terrain, origin, way, T::from_f64(length))
                    .unwrap();
                let hit = from + direction * distance.into();
                assert!(
                    scene.clearance(hit) <= scene.tolerance(hit, from),
                    "{from} to {to} over {scene}"
                );
            } else {
                assert!(
                    deepest(&scene, from, direction, length) >= -1.0,
                    "{from} to {to} over {scene}"
                );
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

fn points_that_stand_on_open_ground_see_each_other<T: Real>() {
    let stand = |planet: &Planet<T>, terrain: &Terrain<T>, mut points: Vec3s<T>| {
        let mut heights = Vec::new();
        planet.ground_heights(terrain, &points, &mut heights).unwrap();
        planet.set_heights(&mut points, &heights).unwrap();
        points
    };
    // On any ground, a point sees itself and what is straight above it.
    for (scene, mut generator) in scenes::<T>(5) {
        let places = columns((0..500).map(|_| scene.place(&mut generator)));
        for planet in on_every_backend(scene.planet) {
            let feet = stand(&planet, &scene.terrain, places.clone());
            let heads = columns(
                vectors(&feet)
                    .into_iter()
                    .map(|foot| scene.above(foot, 0.01 * scene.exact.radius())),
            );
            for other in [&feet, &heads] {
                assert!(
                    !visible(&planet, &scene.terrain, &feet, other).contains(&false),
                    "{scene}"
                );
            }
        }
    }
    // Even on the rim of a cliff, where rounding decides whether it is on the top or on the face.
    let mesa = |at: [T; 3]| {
        T::from(if at.iter().all(|&part| part > T::from(-0.001)) { 60.0 } else { 0.0 })
    };
    let mesa = Terrain::from_fn(64, mesa).unwrap();
    let mut generator = Generator::new(4);
    for planet in planets::<T>(100.0) {
        let planet = planet.with_rotation(narrow([0.1, 0.5, -0.5, 0.7])).unwrap();
        let on_rim = |_| narrow([0.0, generator.between(0.1, 1.0), generator.between(0.1, 1.0)]);
        let rim = (0..300).map(on_rim).map(|local| planet.point_to_world(local)).collect();
        let feet = stand(&planet, &mesa, rim);
        assert_eq!(visible(&planet, &mesa, &feet, &feet), [true; 300]);
    }
    // Across a bowl, and across a hollow planet. They are farther apart than its cells are wide.
    let bowl =
        Terrain::from_fn(96, |[_, y, _]: [T; 3]| T::from(300.0) * (T::from(1.0) - y)).unwrap();
    let gentle = Terrain::from_fn(96, |[x, y, _]: [T; 3]| T::from(3.0) * x * y).unwrap();
    let mut generator = Generator::new(5);
    let [left, right] = [-0.2, 0.2]
        .map(|x| columns((0..300).map(|_| DVec3::new(x, 1.0, 0.0) + generator.direction() * 0.1)));
    for planet in planets::<T>(100.0) {
        for (planet, terrain) in
            [(planet, &bowl), (planet.inverted(), &gentle), (planet.inverted(), &Terrain::flat())]
        {
            let [from, to] = [&left, &right].map(|places| stand(&planet, terrain, places.clone()));
            assert_eq!(visible(&planet, terrain, &from, &to), [true; 300]);
        }
    }
}

/// A ball about another centre is a terrain with a closed form of its own.
fn rays_meet_an_offset_ball_where_the_formula_says<T: Real>() {
    let (middle, radius) = (DVec3::new(9.0, -6.0, 4.0), 100.0);
    let exit = |origin: DVec3, direction: DVec3, side: f64| {
        let to_foot = (middle - origin).dot(direction);
        to_foot
            + side
                * (radius * radius - (origin + direction * to_foot).distance_squared(middle)).sqrt()
    };
    let mut generator = Generator::new(6);
    for face in [1.0, -1.0] {
        let height =
            |at: [T; 3]| face * (exit(DVec3::ZERO, at.map(Into::into).into(), 1.0) - radius);
        let terrain = Terrain::from_fn(100, |at| T::from_f64(height(at))).unwrap();
        let ray = |_| {
            let origin = middle + generator.direction() * if face > 0.0 { 250.0 } else { 70.0 };
            [origin, (middle + generator.direction() * 69.0 - origin).normalize()]
        };
        let rays = split::<T>(&(0..300).map(ray).collect::<Vec<_>>());
        for planet in
            planets::<T>(radius).map(|planet| if face > 0.0 { planet } else { planet.inverted() })
        {
            let distances = cast(&planet, &terrain, &rays, &[T::from(1000.0); 300]);
            for ((origin, direction), distance) in join(&rays).zip(distances) {
                assert_near(distance, exit(origin, direction.normalize(), -face), 0.002);
            }
        }
    }
}

fn awkward_rays_are_as_documented<T: Real>() {
    // The same ground around the Y axis, in closed form and marched.
    let marched =
        Terrain::from_fn(64, |[x, _, _]: [T; 3]| T::from(if x > T::from(0.9) { 1.0 } else { 0.0 }))
            .unwrap();
    let (up, down, level, zero) = (DVec3::Y, DVec3::NEG_Y, DVec3::Z, DVec3::ZERO);
    for (planet, terrain) in planets::<T>(100.0)
        .flat_map(|planet| [(planet, Terrain::flat()), (planet, marched.clone())])
    {
        let (outside, inside) = (planet, planet.inverted());
        for (planet, y, direction, range, expected) in [
            // From under the ground.
            (outside, 99.0, up, INFINITY, 0.0),
            (outside, 0.0, up, 1.0, 0.0),
            (inside, 101.0, down, INFINITY, 0.0),
            (inside, 1e30, down, 0.0, 0.0),
            // From on it.
            (outside, 100.0, down, INFINITY, 0.0),
            (outside, 100.0, up, INFINITY, INFINITY),
            (outside, 100.0, level, INFINITY, INFINITY),
            (inside, 100.0, up, INFINITY, 0.0),
            (inside, 100.0, level, INFINITY, 0.0),
            (inside, 100.0, level + down, INFINITY, 100.0 * 2_f64.sqrt()),
            // Toward the centre, through it and from it.
            (outside, 300.0, down * 1e-30, INFINITY, 200.0),
            (outside, 300.0, down * 1e30, 200.1, 200.0),
            (outside, 300.0, down, 199.9, INFINITY),
            (inside, 100.0, down, INFINITY, 200.0),
            (inside, 40.0, down, 139.9, INFINITY),
            (inside, 0.0, level, INFINITY, 100.0),
            // Of no length.
            (outside, 101.0, zero, INFINITY, INFINITY),
            (outside, 100.0, zero, INFINITY, INFINITY),
            (outside, 99.0, zero, INFINITY, 0.0),
            (outside, 101.0, down, 0.0, INFINITY),
            (outside, 99.0, up, 0.0, 0.0),
            (inside, 0.0, zero, INFINITY, INFINITY),
            (inside, 100.0, zero, INFINITY, INFINITY),
            (inside, 101.0, zero, INFINITY, 0.0),
        ] {
            let [origin, way] = [up * y, direction].map(|vector| narrow::<T, 3>(vector.into()));
            let got = planet.cast_ray(&terrain, origin, way, T::from_f64(range)).unwrap().into();
            let near = (got - expected).abs() <= planet.ray_tolerance(&terrain).into();
            assert!(
                got == expected || near,
                "{got} from {y} along {direction}: {terrain:?} on {planet:?}"
            );
        }
        let [far, downward] = [up * 1e30, down].map(|vector| narrow::<T, 3>(vector.into()));
        assert_eq!(planet.cast_ray(&terrain, far, downward, T::from_f64(INFINITY)), Ok(far[1]));
        assert_eq!(
            planet.visible_one(&terrain, planet.north_pole(), far.map(|part| -part)),
            Ok(false)
        );
        assert_eq!(planet.visible_one(&terrain, far, planet.north_pole()), Ok(true));
    }
}

fn the_horizon_is_where_the_formula_says<T: Real>() {
    let (mut generator, sea) = (Generator::new(7), Terrain::flat());
    for _ in 0..1000 {
        // Two points on a line that passes just above the sea or just below it, up to a star away.
        let (up, way) = generator.direction().any_orthonormal_pair();
        let lengths = [0; 2].map(|_| 100.0 * 10_f64.powf(generator.between(-1.0, 5.0)));
        let margin = 16.0 * super::scene::epsilon::<T>() * (100.0 + lengths[0].min(lengths[1]));
        for (planet, side) in planets::<T>(100.0).flat_map(|planet| [(planet, 1.0), (planet, -1.0)])
        {
            let foot = up * (100.0 + side * margin);
            let [from, to] = [foot - way * lengths[0], foot + way * lengths[1]]
                .map(|end| narrow::<T, 3>(end.into()));
            assert_eq!(planet.visible_one(&sea, from, to), Ok(side > 0.0), "{lengths:?}");
        }
    }
}

/// Ground that a ray can follow closely for long, ground that all but reaches the centre, and
/// numbers of every size. That each call returns is most of the test.
fn no_ray_marches_without_bound<T: Real>() {
    let mut generator = Generator::new(8);
    let tiny = super::scene::epsilon::<T>();
    let shapes: [&dyn Fn(DVec3, f64) -> f64; 5] = [
        &|at, _| 0.5 / at.abs().max_element() - 1.0,
        &|_, random| random * tiny,
        &|_, random| if random < 0.5 { tiny - 1.0 } else { 0.0 },
        &|at, _| (tiny - 1.0) * at.y.abs(),
        &|_, random| random.powi(20) * 1e15,
    ];
    let parts = [0.0, 0.0, 0.5, 0.5, -0.5, 1.0, -1.0, 0.3, tiny, -1e-30, 1e9, -1e30, 3e38];
    for (shape, face) in shapes.into_iter().flat_map(|shape| [(shape, 1.0), (shape, -1.0)]) {
        let height =
            |at: [T; 3]| face * shape(at.map(Into::into).into(), generator.between(0.0, 1.0));
        let mut height = height;
        let terrain = Terrain::from_fn(48, |at| T::from_f64(height(at))).unwrap();
        let rays = [0; 2]
            .map(|_| columns::<T>((0..400).map(|_| [0; 3].map(|_| generator.pick(&parts)).into())));
        for planet in
            planets::<T>(1.0).map(|planet| if face > 0.0 { planet } else { planet.inverted() })
        {
            let distances = cast(&planet, &terrain, &rays, &[T::from_f64(INFINITY); 400]);
            for ((origin, direction), distance) in join(&rays).zip(distances) {
                let huge = origin.abs().max_element().max(direction.abs().max_element()) > 1e38;
                assert!(distance >= 0.0 || huge, "{distance} from {origin} along {direction}");
            }
            assert_eq!(
                visible(&planet, &terrain, &rays[0], &rays[1]),
                visible(&planet, &terrain, &rays[1], &rays[0])
            );
        }
    }
}

fn rays_end_on_a_planet_too_far_out_to_resolve<T: Real>() {
    let terrain = Terrain::from_fn(8, |[x, _, _]: [T; 3]| T::from(0.1) * x).unwrap();
    let [center, origin] = [[0.0, 1e36, 0.0], [0.0; 3]].map(narrow::<T, 3>);
    for planet in planets::<T>(1.0).map(|planet| planet.with_center(center).unwrap()) {
        let (mut seen, range) = (Vec::new(), T::from_f64(INFINITY));
        planet.inverted().visible(&terrain, origin, center, &mut seen).unwrap();
        assert_eq!(seen, [false]);
        let distance = planet.cast_ray(&terrain, origin, narrow([0.0, 1.0, 0.0]), range);
        assert_eq!(distance, Ok(center[1]));
    }
}
