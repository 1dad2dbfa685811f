//! Particular crowds.

use planetoid::{NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Sum, Threads, Vec3s};

use super::crowds::{Shape, scatter};
use super::{lists, sorted};
use crate::support::generate::Generator;
use crate::support::{bits, narrow, planets};

in_both_precisions!(
    fliers_collide_at_any_height,
    the_rounded_root_decides,
    the_nearest_are_the_first_of_all_for_any_k,
    middling_calls_give_the_same_on_any_threads,
);

fn fliers_collide_at_any_height<T: Real>() {
    for planet in planets::<T>(500.0) {
        let fliers = Vec3s::from_iter(
            [[0.0, 0.0, 50.0], [1.0, 0.0, 50.0], [0.0; 3], [0.0, -2.0, 0.0]].map(narrow::<T, 3>),
        );
        let (index, mut found) =
            (NeighborIndex::in_space(&planet.inverted(), &fliers).unwrap(), Neighbors::new());
        index.find_among(Search::within(T::from(2.0)).once(), &mut found).unwrap();
        assert_eq!(found.pairs().collect::<Vec<_>>(), [(0, 1, T::from(1.0)), (2, 3, T::from(2.0))]);
    }
}

/// The first target's square is a last bit above 1, and its root is 1.
fn the_rounded_root_decides<T: Real>() {
    let aside = if size_of::<T>() == 4 { f64::from(f32::EPSILON) } else { f64::EPSILON }.sqrt();
    for planet in planets::<T>(1.0) {
        let targets = Vec3s::from_iter(
            [[1.0, aside, 0.0], [1.0, 0.0, 0.0], [1.0, 2.0 * aside, 0.0]].map(narrow::<T, 3>),
        );
        let (index, mut found) =
            (NeighborIndex::in_space(&planet, &targets).unwrap(), Neighbors::new());
        index.within(planet.center(), T::from(1.0), &mut found).unwrap();
        assert_eq!(found.distances(0), [T::from(1.0); 2]);
        assert_eq!(index.closest(planet.center(), Search::anywhere()), Ok(Some((0, T::from(1.0)))));
    }
}

/// Each way to keep the nearest takes over at some k. A lattice is full of ties, a stack is nothing
/// else, and from the middle of a ring every target is nearly as near as any other.
fn the_nearest_are_the_first_of_all_for_any_k<T: Real>() {
    const LEN: usize = 729;
    let crowd = |place: &dyn Fn(f64) -> [f64; 3]| -> Vec3s<T> {
        (0..LEN).map(|row| narrow(place((row * 331 % LEN) as f64))).collect()
    };
    let crowds = [
        scatter::<T>(&mut Generator::new(4), &Planet::new(1.0).unwrap(), Shape::Ball, LEN),
        crowd(&|at| [at % 9.0, (at / 9.0).floor() % 9.0, (at / 81.0).floor()]),
        crowd(&|at| [at.max(400.0), 0.0, 0.0]),
        crowd(&|at| if at < 40.0 { [0.0, 0.0, at * 1e-3] } else { [at.sin(), at.cos(), 0.0] }),
    ];
    let mut found = Neighbors::new();
    for (planet, crowd) in
        planets::<T>(1.0).flat_map(|planet| crowds.iter().map(move |crowd| (planet, crowd)))
    {
        let index = NeighborIndex::in_space(&planet, crowd).unwrap();
        for search in [Search::anywhere(), Search::within(T::from(1.0))] {
            index.find_among(search, &mut found).unwrap();
            let all = sorted(&found);
            for k in [1, 3, 50, 80, 81, 129, 256, 257] {
                index.find_among(search.nearest(k), &mut found).unwrap();
                let expected = all.iter().map(|list| &list[..k.min(list.len())]);
                assert!(lists(&found).iter().eq(expected), "k = {k} on {}", planet.backend());
            }
        }
    }
}

/// Calls this short are shared only while the pool is awake, so each is made several times.
fn middling_calls_give_the_same_on_any_threads<T: Real>() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (random, unit) = (&mut Generator::new(5), Planet::new(1.0).unwrap());
    let mut targets = scatter::<T>(random, &unit, Shape::Ball, 30_011);
    targets.set(77, [T::from(f32::NAN); 3]);
    let backends: Vec<_> = planets::<T>(1.0).collect();
    for (planet, len) in backends.iter().cycle().zip([9, 1001, 2003, 30_011]) {
        let askers: Vec3s<T> = targets.iter().take(len).collect();
        let run = |threads| {
            let index = NeighborIndex::in_space(&planet.with_threads(threads), &targets).unwrap();
            let (mut found, mut results) = (Neighbors::new(), Vec::new());
            let within = Search::within(T::from(if len < 100 { 1.5 } else { 0.07 }));
            for search in [within, within.nearest(5)] {
                let (mut values, mut vectors) = (Vec::new(), Vec3s::new());
                let sums = &mut [
                    Sum::values(targets.y(), &mut values),
                    Sum::vectors(&targets, &mut vectors),
                ];
                index.sum(&askers, search, sums, &mut Scratch::new()).unwrap();
                index.find(&askers, search, &mut found).unwrap();
                assert!(values == vectors.y() && values.iter().any(|&value| value != T::default()));
                let sums = vectors.iter().flatten().map(bits);
                results.push((lists(&found), sums.collect::<Vec<_>>()));
            }
            results
        };
        let expected = run(Threads::Single);
        assert!(pool.install(|| run(Threads::CurrentPool)) == expected, "{len} askers");
        assert!((0..3).all(|_| run(Threads::Auto) == expected), "{len} askers");
    }
}
