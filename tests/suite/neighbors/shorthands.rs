//! The calls that need no `Search`, against brute force over the distance matrix.

use planetoid::{Error, NeighborIndex, Neighbors, Planet, Real, Threads, Vec3s, reference};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::crowds::{SHAPES, Shape, scatter};
use super::{Lists, lists, sorted};
use crate::support::generate::Generator;
use crate::support::{assert_near, bits, bound, narrow, on_every_backend, planets, widen};

in_both_precisions!(
    queries_equal_brute_force,
    a_deep_tree_equals_brute_force_on_any_threads,
    order_is_the_same_on_every_back_end,
    distances_match_the_reference,
    a_spawn_point_finds_its_nearest_and_is_refused_the_rest,
    the_limit_is_exact,
    many_results_are_counted_and_then_kept,
    a_bad_radius_changes_nothing,
);

/// Each row's targets within `radius` for which `allowed` holds, closest first.
fn brute_force<T: Real>(
    planet: &Planet<T>,
    points: &Vec3s<T>,
    targets: &Vec3s<T>,
    radius: T,
    allowed: fn(usize, usize) -> bool,
) -> Lists {
    let mut row = Vec::new();
    let list = |(i, point): (usize, [T; 3])| {
        planet.distance_matrix(point, targets, &mut row).unwrap();
        let kept =
            row.iter().enumerate().filter(|&(j, &distance)| distance <= radius && allowed(i, j));
        let mut list: Vec<_> = kept.map(|(j, &distance)| (bits(distance), j as u32)).collect();
        list.sort();
        list
    };
    points.iter().enumerate().map(list).collect()
}

fn first(k: usize, lists: &Lists) -> Lists {
    lists.iter().map(|list| list[..k.min(list.len())].to_vec()).collect()
}

/// Runs every query that takes a radius, into the same `found`.
fn check<T: Real>(
    planet: &Planet<T>,
    points: &Vec3s<T>,
    others: &Vec3s<T>,
    k: usize,
    radius: T,
    found: &mut Neighbors<T>,
) {
    let expected = brute_force(planet, points, points, radius, |i, j| i != j);
    planet.neighbors_within(points, radius, found).unwrap();
    assert!(sorted(found) == expected, "within");
    assert!(lists(&found.clone()) == lists(found), "a clone");
    planet.nearest_neighbors_within(points, k, radius, found).unwrap();
    assert!(lists(found) == first(k, &expected), "nearest within");
    planet.close_pairs(points, radius, found).unwrap();
    assert!(sorted(found) == brute_force(planet, points, points, radius, |i, j| i < j), "pairs");

    let mut index = NeighborIndex::new(planet, others).unwrap();
    index.rebuild(planet, points).unwrap();
    assert_eq!((index.len(), index.is_empty()), (points.len(), points.is_empty()));
    let expected = brute_force(planet, others, points, radius, |_, _| true);
    index.within(others, radius, found).unwrap();
    assert!(sorted(found) == expected, "two sets within");
    index.nearest_within(others, k, radius, found).unwrap();
    assert!(lists(found) == first(k, &expected), "two sets nearest within");
    for (point, expected) in others.iter().zip(first(k, &expected)).take(20) {
        index.nearest_within(point, k, radius, found).unwrap();
        assert!(lists(found) == [expected], "one point");
    }
}

fn queries_equal_brute_force<T: Real>() {
    let config = Config {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let set = || (proptest::sample::select(&SHAPES[..]), prop_oneof![0..40_usize, 0..450_usize]);
    let k = prop_oneof![0..12_usize, 0..12_usize, 100..300_usize, Just(usize::MAX)];
    // A radius of `None` is one of the distances that occur.
    let radians = proptest::option::weighted(
        0.7,
        prop_oneof![Just(0.0), 0.0..1e-4, 0.0..0.4, 0.0..0.4, 1.0..4.0, Just(f64::INFINITY)],
    );
    let outcome = TestRunner::new(config).run(
        &(any::<u64>(), set(), set(), k, radians),
        |(seed, a, b, k, radians)| {
            let mut generator = Generator::new(seed);
            let twins = generator.planet::<T>();
            let [points, others] = [a, b].map(|(shape, len)| {
                scatter::<T>(&mut Generator::new(seed ^ (len as u64 % 2)), &twins.exact, shape, len)
            });
            let (mut found, mut distances) = (Neighbors::new(), Vec::new());
            for planet in on_every_backend(twins.planet) {
                planet.pairwise_distances(&points, &mut distances).unwrap();
                let occurring = distances
                    .iter()
                    .copied()
                    .filter(|&distance| distance >= T::default())
                    .nth(seed as usize % 50);
                let radius = radians
                    .map(|radians| T::from_f64(radians * twins.exact.radius()))
                    .or(occurring)
                    .unwrap_or_default();
                check(&planet, &points, &others, k, radius, &mut found);

                let unlimited = T::from(f32::INFINITY);
                planet.nearest_neighbors(&points, k, &mut found).unwrap();
                assert!(
                    lists(&found)
                        == first(
                            k,
                            &brute_force(&planet, &points, &points, unlimited, |i, j| i != j)
                        ),
                    "nearest"
                );
                NeighborIndex::new(&planet, &points)
                    .unwrap()
                    .nearest(&others, k, &mut found)
                    .unwrap();
                assert!(
                    lists(&found)
                        == first(
                            k,
                            &brute_force(&planet, &others, &points, unlimited, |_, _| true)
                        ),
                    "two sets nearest"
                );
            }
            Ok(())
        },
    );
    outcome.unwrap();
}

fn a_deep_tree_equals_brute_force_on_any_threads<T: Real>() {
    const LEN: usize = 70_001;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (exact, mut found) = (Planet::new(1.0).unwrap(), Neighbors::new());
    // Some crowds have too many results within any radius.
    let cases = [
        (Shape::Uniform, Some(0.02)),
        (Shape::Clusters, None),
        (Shape::Duplicates, None),
        (Shape::Ring, Some(3e-4)),
        (Shape::WithNans, Some(0.02)),
    ];
    for ((shape, radius), planet) in
        cases.into_iter().zip(planets::<T>(1.0).collect::<Vec<_>>().into_iter().cycle())
    {
        let (points, radius) =
            (scatter::<T>(&mut Generator::new(2), &exact, shape, LEN), radius.map(T::from_f64));
        let mut run = |planet: Planet<T>| {
            planet.nearest_neighbors(&points, 5, &mut found).unwrap();
            let nearest = lists(&found);
            let within = radius.map(|radius| {
                planet.neighbors_within(&points, radius, &mut found).unwrap();
                lists(&found)
            });
            (nearest, within)
        };
        let (nearest, within) = run(planet.with_threads(Threads::Single));
        assert!(
            pool.install(|| run(planet.with_threads(Threads::CurrentPool)))
                == (nearest.clone(), within.clone()),
            "{shape:?}"
        );
        for row in (0..LEN).step_by(2503) {
            let point = Vec3s::from_iter(points.get(row));
            let mut all =
                brute_force(&planet, &point, &points, T::from(9.0), |_, _| true).remove(0);
            all.retain(|&(_, other)| other as usize != row);
            assert_eq!(nearest[row], all[..all.len().min(5)], "{shape:?}");
            if let Some((mut within, radius)) =
                within.as_ref().map(|within| within[row].clone()).zip(radius)
            {
                within.sort();
                assert_eq!(
                    within,
                    all[..all.partition_point(|&(distance, _)| distance <= bits(radius))],
                    "{shape:?}"
                );
            }
        }
        // Few queries, far apart, among many targets.
        let (few, radius) =
            (scatter::<T>(&mut Generator::new(3), &exact, Shape::Uniform, 40), T::from(0.05));
        let (index, expected) = (
            NeighborIndex::new(&planet, &points).unwrap(),
            brute_force(&planet, &few, &points, radius, |_, _| true),
        );
        index.within(&few, radius, &mut found).unwrap();
        assert!(sorted(&found) == expected, "{shape:?}");
        index.nearest_within(&few, 7, radius, &mut found).unwrap();
        assert!(lists(&found) == first(7, &expected), "{shape:?}");
    }
}

fn order_is_the_same_on_every_back_end<T: Real>() {
    for shape in SHAPES {
        let points = scatter::<T>(&mut Generator::new(4), &Planet::new(1.0).unwrap(), shape, 700);
        let order = |planet: Planet<T>| {
            let mut found = Neighbors::new();
            planet.neighbors_within(&points, T::from(4.0), &mut found).unwrap();
            found.pairs().map(|(entity, other, _)| (entity, other)).collect::<Vec<_>>()
        };
        let orders: Vec<_> = planets(1.0).map(order).collect();
        assert!(
            !orders[0].is_empty() && orders.iter().all(|order| *order == orders[0]),
            "{shape:?}"
        );
    }
}

fn distances_match_the_reference<T: Real>() {
    let mut generator = Generator::new(5);
    let twins = generator.planet::<T>();
    let points = scatter::<T>(&mut generator, &twins.exact, Shape::Uniform, 300);
    let (exact, mut found): (Vec<_>, _) = (points.iter().map(widen).collect(), Neighbors::new());
    for planet in on_every_backend(twins.planet) {
        planet.nearest_neighbors(&points, 6, &mut found).unwrap();
        for (row, &point) in exact.iter().enumerate() {
            let expected = reference::nearest_within(&twins.exact, &exact, point, 7, f64::INFINITY);
            assert_eq!(found.distances(row).len(), 6);
            for (&got, (_, want)) in found.distances(row).iter().zip(&expected[1..]) {
                assert_near(got, *want, bound::<T>() * twins.exact.radius());
            }
        }
    }
}

fn a_spawn_point_finds_its_nearest_and_is_refused_the_rest<T: Real>() {
    let planet = Planet::new(T::from(100.0)).unwrap();
    let (crowd, mut found): (Vec3s<T>, _) =
        (vec![narrow::<T, 3>([30.0, 40.0, 80.0]); 300_000].into_iter().collect(), Neighbors::new());
    planet.nearest_neighbors(&crowd, 8, &mut found).unwrap();
    assert_eq!(
        [found.indices(3), found.indices(299_999)],
        [[0, 1, 2, 4, 5, 6, 7, 8], [0, 1, 2, 3, 4, 5, 6, 7]]
    );
    assert_eq!((found.total(), found.distances(7)), (2_400_000, &[T::default(); 8][..]));

    let refusal = Error::TooManyResults { limit: Neighbors::<T>::DEFAULT_LIMIT };
    assert_eq!(planet.nearest_neighbors(&crowd, usize::MAX, &mut found), Err(refusal.clone()));
    assert_eq!(planet.neighbors_within(&crowd, T::from(1.0), &mut found), Err(refusal.clone()));
    assert!(found.is_empty() && found.total() == 0);
    assert!(refusal.to_string().contains("268435456"));
}

fn the_limit_is_exact<T: Real>() {
    let (planet, radius) = (Planet::new(T::from(1.0)).unwrap(), T::from(9.0));
    let points =
        scatter::<T>(&mut Generator::new(6), &Planet::new(1.0).unwrap(), Shape::Uniform, 200);
    type Query<'a, T> = &'a dyn Fn(&mut Neighbors<T>) -> Result<(), Error>;
    let queries: [(usize, Query<'_, T>); 4] = [
        (200 * 199, &|found| planet.neighbors_within(&points, radius, found)),
        (100 * 199, &|found| planet.close_pairs(&points, radius, found)),
        (200 * 199, &|found| planet.nearest_neighbors(&points, 500, found)),
        (200 * 3, &|found| planet.nearest_neighbors_within(&points, 3, radius, found)),
    ];
    for (total, query) in queries {
        let (mut enough, mut short) =
            (Neighbors::with_limit(total), Neighbors::with_limit(total - 1));
        assert_eq!((query(&mut enough), enough.total(), enough.limit()), (Ok(()), total, total));
        planet.nearest_neighbors(&points, 1, &mut short).unwrap();
        assert_eq!(
            (query(&mut short), short.len()),
            (Err(Error::TooManyResults { limit: total - 1 }), 0)
        );
    }
}

fn many_results_are_counted_and_then_kept<T: Real>() {
    const LEN: usize = 2200;
    let (planet, mut found) = (Planet::new(T::from(1.0)).unwrap(), Neighbors::new());
    let points =
        scatter::<T>(&mut Generator::new(7), &Planet::new(1.0).unwrap(), Shape::Uniform, LEN);
    planet.neighbors_within(&points, T::from(4.0), &mut found).unwrap();
    let mut matrix = Vec::new();
    planet.distance_matrix(&points, &points, &mut matrix).unwrap();
    assert_eq!(
        found
            .pairs()
            .filter(|&(i, j, distance)| i != j && matrix[i as usize * LEN + j as usize] == distance)
            .count(),
        LEN * (LEN - 1)
    );
}

fn a_bad_radius_changes_nothing<T: Real>() {
    let (planet, mut found) = (Planet::new(T::from(1.0)).unwrap(), Neighbors::new());
    let points = Vec3s::from_iter([planet.north_pole(), planet.east_pole()]);
    planet.nearest_neighbors(&points, 1, &mut found).unwrap();
    let index = NeighborIndex::new(&planet, &points).unwrap();
    for radius in [-1.0, f32::NAN].map(T::from) {
        let results = [
            planet.neighbors_within(&points, radius, &mut found),
            planet.close_pairs(&points, radius, &mut found),
            planet.nearest_neighbors_within(&points, 1, radius, &mut found),
            index.within(&points, radius, &mut found),
        ];
        assert!(results.iter().all(|result| matches!(
            result,
            Err(Error::InvalidArgument { argument: "radius", .. })
        )));
        assert_eq!([found.indices(0), found.indices(1)], [[1], [0]]);
    }
}
