//! Counts, and lists that are handed over as they are found, against brute force.

use std::cell::Cell;
use std::sync::Mutex;

use planetoid::bindings::{for_each_list, interruptible};
use planetoid::{
    Columns, Error, NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Sum, Threads, Vec3s,
};

use super::crowds::{SHAPES, Shape, scatter};
use super::find::seeds;
use super::lists;
use super::model::Model;
use crate::support::generate::Generator;
use crate::support::{bits, on_every_backend, planets};

in_both_precisions!(
    every_count_equals_brute_force,
    a_count_is_exact_at_the_very_edge,
    counts_in_a_deep_tree_equal_the_lists_on_any_threads,
    visited_lists_are_those_that_find_keeps,
);

fn lengths<T: Real>(found: &Neighbors<T>) -> Vec<u32> {
    (0..found.len()).map(|row| found.indices(row).len() as u32).collect()
}

fn every_count_equals_brute_force<T: Real>() {
    let (mut counts, mut scratch, mut total) = (Vec::new(), Scratch::with_limit(0), 0);
    for seed in seeds(250) {
        let model = Model::<T>::new(seed);
        for planet in on_every_backend(model.twins.planet) {
            let (index, search) = (model.index(&planet), model.search());
            match &model.points {
                Some(points) => index.count(points, search, &mut counts, &mut scratch).unwrap(),
                None => index.count_among(search, &mut counts, &mut scratch).unwrap(),
            }
            let expected: Vec<_> =
                model.brute_force(&planet).iter().map(|list| list.len() as u32).collect();
            assert!(counts == expected, "seed {seed} on {}: {search:?}", planet.backend());
            total += counts.iter().sum::<u32>();
            for (asker, point) in model.points.iter().flatten().enumerate().take(10) {
                index.count(point, model.search_from(asker), &mut counts, &mut scratch).unwrap();
                assert_eq!(counts, [expected[asker]], "seed {seed}");
            }
        }
    }
    assert!(total > 100_000);
}

/// Each radius is a distance that occurs, or the float below it. In the tightest crowds, whole boxes
/// then lie within a rounding of the edge, on the near side and on the far.
fn a_count_is_exact_at_the_very_edge<T: Real>() {
    const LEN: usize = 300;
    let (mut found, mut counts, mut scratch) = (Neighbors::new(), Vec::new(), Scratch::new());
    let below = T::from_f64(1.0 - if size_of::<T>() == 4 { 6e-8 } else { 1.2e-16 });
    for (seed, shape) in (0..).zip(SHAPES) {
        let points =
            scatter::<T>(&mut Generator::new(seed), &Planet::new(3.0).unwrap(), shape, LEN);
        let opposite = |point: [T; 3]| point.map(|part| -part);
        let askers: Vec<_> = points.iter().take(2).flat_map(|at| [at, opposite(at)]).collect();
        for planet in planets::<T>(3.0) {
            for new in [NeighborIndex::new, NeighborIndex::in_space] {
                let index = new(&planet, &points).unwrap();
                for &asker in &askers {
                    index.find(asker, Search::anywhere(), &mut found).unwrap();
                    let all = found.distances(0);
                    let radii: Vec<_> =
                        all.iter().step_by(7).flat_map(|&at| [at, at * below]).collect();
                    let copies = Vec3s::from_iter(radii.iter().map(|_| asker));
                    let search = Search::within(&radii);
                    index.count(&copies, search, &mut counts, &mut scratch).unwrap();
                    let count = |radius: &T| all.iter().filter(|&at| at <= radius).count() as u32;
                    assert!(radii.iter().map(count).eq(counts.iter().copied()), "{shape:?}");
                    for radius in &radii {
                        let search = Search::within(*radius);
                        index.count(asker, search, &mut counts, &mut scratch).unwrap();
                        assert_eq!(counts, [count(radius)], "{shape:?} within {radius}");
                    }
                }
            }
        }
    }
}

fn counts_in_a_deep_tree_equal_the_lists_on_any_threads<T: Real>() {
    const LEN: usize = 5003;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (mut found, mut counts, mut scratch) = (Neighbors::new(), Vec::new(), Scratch::new());
    let backends: Vec<_> = planets::<T>(1.0).collect();
    let shapes = [Shape::Uniform, Shape::WithNans, Shape::Lattice];
    for (shape, planet) in shapes.into_iter().zip(backends.iter().rev().cycle()) {
        let points = scatter::<T>(&mut Generator::new(6), &Planet::new(1.0).unwrap(), shape, LEN);
        let radii: Vec<_> = (0..LEN).map(|row| T::from(0.1 * (row % 8) as f32)).collect();
        let planet = planet.with_threads(Threads::CurrentPool);
        let mut index = NeighborIndex::in_space(&planet, &points).unwrap();
        index.set_radii(&radii).unwrap();
        let (within, thin) = (Search::within(T::from(0.5)), Search::within(T::from(0.05)));
        let forward = [1.0, 2.0, 3.0].map(T::from);
        for search in [
            within,
            within.nearest(70),
            within.once(),
            within.facing(forward, T::from(50.0)),
            thin.along(forward, T::from(1.0)),
            Search::within(&radii),
            Search::touching(T::default()),
        ] {
            pool.install(|| {
                index.find_among(search, &mut found).unwrap();
                index.count_among(search, &mut counts, &mut scratch).unwrap();
            });
            assert!(counts == lengths(&found), "{shape:?}");
        }
    }
}

#[test]
fn counts_have_no_limit_on_pairs() {
    const LEN: usize = 70_000;
    let stack = Vec3s::from_iter(std::iter::repeat_n([0.6_f32, 0.0, 0.8], LEN));
    let index = NeighborIndex::new(&Planet::new(1.0).unwrap(), &stack).unwrap();
    let mut counts = Vec::new();
    index.count_among(Search::within(0.0), &mut counts, &mut Scratch::new()).unwrap();
    assert!(counts == vec![LEN as u32 - 1; LEN]);
}

#[test]
fn a_count_is_refused_as_its_search_is() {
    let units = Vec3s::from_iter([[0.0, 0.0, 100.0_f32], [3.0, 0.0, 100.0]]);
    let index = NeighborIndex::new(&Planet::new(100.0).unwrap(), &units).unwrap();
    let (mut counts, mut scratch, mut found) = (vec![7], Scratch::new(), Neighbors::new());
    for search in [
        Search::within(-1.0),
        Search::within(&[1.0, f32::NAN]),
        Search::within(&[1.0; 3]),
        Search::touching(0.0),
        Search::anywhere().matching(1),
        Search::within(1.0).nearest(1).once(),
    ] {
        let refusal = index.find_among(search, &mut found).unwrap_err();
        assert_eq!(index.count_among(search, &mut counts, &mut scratch), Err(refusal));
        let refusal = index.find(&units, search, &mut found).unwrap_err();
        assert_eq!(index.count(&units, search, &mut counts, &mut scratch), Err(refusal));
    }
    assert_eq!(counts, [7]);
}

fn visited_lists_are_those_that_find_keeps<T: Real>() {
    let (mut found, mut memory) = (Neighbors::new(), Neighbors::with_limit(0));
    for seed in seeds(100) {
        let model = Model::<T>::new(seed);
        let index = model.index(&model.twins.planet);
        let points = model.points.as_ref().map(|at| Columns([at.x(), at.y(), at.z()]));
        match points {
            Some(points) => index.find(points, model.search(), &mut found).unwrap(),
            None => index.find_among(model.search(), &mut found).unwrap(),
        }
        let visited = Mutex::new(Vec::new());
        for_each_list(&index, points, model.search(), &mut memory, |asker, rows, distances| {
            let list = distances.iter().map(|&distance| bits(distance)).zip(rows.iter().copied());
            visited.lock().unwrap().push((asker, list.collect::<Vec<_>>()));
        })
        .unwrap();
        let mut visited = visited.into_inner().unwrap();
        visited.sort();
        assert!(visited.into_iter().eq(lists(&found).into_iter().enumerate()), "seed {seed}");
    }
}

#[test]
fn searches_counts_and_sums_can_be_interrupted_midway() {
    thread_local!(static CHECKS: Cell<usize> = const { Cell::new(0) });
    let at_every_fifth = || CHECKS.replace(CHECKS.get() + 1) % 5 == 4;
    let planet = Planet::new(1.0_f32).unwrap().with_threads(Threads::Single);
    let points = scatter(&mut Generator::new(7), &Planet::new(1.0).unwrap(), Shape::Uniform, 2000);
    let (index, search) = (NeighborIndex::new(&planet, &points).unwrap(), Search::within(0.1));
    let (mut counts, mut sums, mut scratch) = (vec![7], vec![7.0], Scratch::new());
    let outcomes = interruptible(at_every_fifth, || {
        [
            index.find_among(search, &mut Neighbors::new()),
            index.count_among(search, &mut counts, &mut scratch),
            index.sum_among(search, &mut [Sum::weights(&mut sums)], &mut scratch),
        ]
    });
    assert!(outcomes.iter().all(|outcome| *outcome == Err(Error::Interrupted)));
    assert_eq!((&counts[..], &sums[..]), (&[7][..], &[7.0][..]));
    index.count_among(search, &mut counts, &mut scratch).unwrap();
    assert_eq!(CHECKS.get(), 15);
}
