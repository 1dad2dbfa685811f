//! Every combination of a search's parts, on every back end.

use planetoid::{NeighborIndex, Neighbors, Planet, Real, Search, Threads, reference};

use super::crowds::{SHAPES, Shape, scatter};
use super::model::Model;
use super::{lists, sorted};
use crate::support::generate::Generator;
use crate::support::{assert_near, bits, bound, on_every_backend, planets, widen};

in_both_precisions!(
    every_search_equals_brute_force,
    every_cone_and_ray_equals_brute_force,
    straight_distances_match_the_reference,
    the_order_has_every_row_and_is_always_the_same,
    a_deep_tree_in_space_equals_brute_force_on_any_threads,
);

/// `PLANETOID_FUZZ_SEARCHES` sets another number of them.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PLANETOID_FUZZ_SEARCHES").map_or(usual, |count| count.parse().unwrap())
}

fn every_search_equals_brute_force<T: Real>() {
    assert_equal_brute_force(seeds(400), Model::<T>::new);
}

fn every_cone_and_ray_equals_brute_force<T: Real>() {
    assert_equal_brute_force(seeds(300), Model::<T>::aimed);
}

fn assert_equal_brute_force<T: Real>(seeds: std::ops::Range<u64>, model: fn(u64) -> Model<T>) {
    let (mut found, mut total) = (Neighbors::new(), 0);
    for seed in seeds {
        let model = model(seed);
        for planet in on_every_backend(model.twins.planet) {
            let (index, expected) = (model.index(&planet), model.brute_force(&planet));
            match &model.points {
                Some(points) => index.find(points, model.search(), &mut found).unwrap(),
                None => index.find_among(model.search(), &mut found).unwrap(),
            }
            let got = if model.nearest.is_some() { lists(&found) } else { sorted(&found) };
            assert!(got == expected, "seed {seed} on {}: {:?}", planet.backend(), model.search());
            total += found.total();

            let places = |rows: &[u32]| {
                rows.iter()
                    .map(|row| index.order().iter().position(|at| at == row))
                    .collect::<Vec<_>>()
            };
            if model.nearest.is_none() && !found.is_empty() {
                assert!(places(found.indices(0)).is_sorted(), "seed {seed}");
            }
            for (asker, point) in model.points.iter().flatten().enumerate().take(40) {
                let closest = index.closest(point, model.search_from(asker)).unwrap();
                let closest = closest.map(|(row, distance)| (bits(distance), row));
                assert_eq!(closest, expected[asker].first().copied(), "seed {seed}");
                index.find(point, model.search_from(asker), &mut found).unwrap();
                assert!(sorted(&found) == expected[asker..=asker], "seed {seed}");
            }
        }
    }
    assert!(total > 100_000);
}

fn straight_distances_match_the_reference<T: Real>() {
    let mut found = Neighbors::new();
    for radius in [1e-15, 1.0, 1e15] {
        let points = scatter::<T>(
            &mut Generator::new(1),
            &Planet::new(radius).unwrap(),
            Shape::Awkward,
            200,
        );
        let exact: Vec<_> = points.iter().map(widen).collect();
        for planet in planets::<T>(radius) {
            NeighborIndex::in_space(&planet, &points)
                .unwrap()
                .find_among(Search::anywhere(), &mut found)
                .unwrap();
            assert_eq!(found.total(), 200 * 199);
            for (a, b, distance) in found.pairs() {
                let want = reference::straight_distance(exact[a as usize], exact[b as usize]);
                assert_near(distance, want, bound::<T>() / 4.0 * want.max(1e-6 * radius));
            }
        }
    }
}

fn the_order_has_every_row_and_is_always_the_same<T: Real>() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    for (shape, len) in SHAPES.into_iter().flat_map(|shape| [(shape, 700), (shape, 50_001)]) {
        let points = scatter::<T>(&mut Generator::new(2), &Planet::new(1.0).unwrap(), shape, len);
        for new in [NeighborIndex::new, NeighborIndex::in_space] {
            let order = |planet: Planet<T>| new(&planet, &points).unwrap().order().to_vec();
            let mut orders: Vec<_> =
                planets(1.0).map(|planet| order(planet.with_threads(Threads::Single))).collect();
            let shared = Planet::new(T::from(1.0)).unwrap().with_threads(Threads::CurrentPool);
            orders.push(pool.install(|| order(shared)));
            assert!(orders.iter().all(|order| *order == orders[0]), "{shape:?}");
            assert!(
                orders[0].is_sorted_by_key(|&row| !points.x()[row as usize].into().is_finite())
            );
            orders[0].sort();
            assert!(orders[0].iter().copied().eq(0..len as u32), "{shape:?}");
        }
    }
}

fn a_deep_tree_in_space_equals_brute_force_on_any_threads<T: Real>() {
    const LEN: usize = 40_003;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let shapes = [(Shape::Ball, 0.06), (Shape::ShellAndBall, 0.004), (Shape::Outlier, 0.001)];
    let backends: Vec<_> = planets::<T>(1.0).collect();
    for ((shape, size), planet) in shapes.into_iter().zip(backends.iter().rev().cycle()) {
        let points = scatter::<T>(&mut Generator::new(3), &Planet::new(1.0).unwrap(), shape, LEN);
        let radii: Vec<_> =
            (0..LEN).map(|row| T::from(size * if row % 1000 == 0 { 3.0 } else { 0.5 })).collect();
        let teams: Vec<u32> =
            points.iter().map(|point| 1 << u32::from(point[0] > points.x()[0])).collect();
        let enemies: Vec<_> = teams.iter().map(|team| !team).collect();
        let run = |threads| {
            let mut index =
                NeighborIndex::in_space(&planet.with_threads(threads), &points).unwrap();
            index.set_groups(&teams).unwrap();
            index.set_radii(&radii).unwrap();
            [Search::touching(T::default()), Search::anywhere().nearest(2).matching(&enemies)].map(
                |search| {
                    let mut found = Neighbors::new();
                    index.find_among(search, &mut found).unwrap();
                    lists(&found)
                },
            )
        };
        let [touching, nearest] = run(Threads::Single);
        assert!(pool.install(|| run(Threads::CurrentPool)) == [touching.clone(), nearest.clone()]);
        for row in (0..LEN).step_by(500) {
            let point = points.get(row).unwrap();
            let distances = points.iter().map(|target| {
                let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - target[axis]);
                T::from_f64((x * x + y * y + z * z).into().sqrt()).into()
            });
            let expect = |k, counts: &dyn Fn(usize, f64) -> bool| -> Vec<_> {
                let found = reference::nearest_of(distances.clone(), k, counts);
                found.into_iter().map(|(row, distance)| (bits(distance), row as u32)).collect()
            };
            let mut got = touching[row].clone();
            got.sort();
            assert_eq!(
                got,
                expect(LEN, &|other, distance| other != row
                    && distance <= (radii[row] + radii[other]).into())
            );
            assert_eq!(
                nearest[row],
                expect(2, &|other, _| teams[other] != teams[row]),
                "{shape:?}"
            );
        }
    }
}
