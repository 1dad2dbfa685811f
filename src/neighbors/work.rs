//! Tests that counts and clusters stay quick in dense crowds. They count the nodes that are looked at.

use glam::DVec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use crate::{Backend, NeighborIndex, Planet, Scratch, Search, Threads, Vec3s};

const LEN: usize = 32_000;

/// An index of each kind, with leaves of 8.
fn indexes(points: impl Iterator<Item = DVec3>) -> [NeighborIndex<f64>; 2] {
    let planet = Planet::new(1.0).unwrap().with_backend(Backend::Portable).unwrap();
    let (planet, points) = (planet.with_threads(Threads::Single), points.collect::<Vec3s<f64>>());
    [NeighborIndex::new(&planet, &points), NeighborIndex::in_space(&planet, &points)]
        .map(Result::unwrap)
}

/// Points spread evenly over a square at the pole, `2 * size` across.
fn town(len: usize, size: f64) -> impl Iterator<Item = DVec3> {
    let mut rng = SmallRng::seed_from_u64(1);
    let mut part = move || size * rng.random_range(-1.0..1.0);
    std::iter::repeat_with(move || DVec3::new(part(), 1.0, part()).normalize()).take(len)
}

fn visits_for_each_count(index: &NeighborIndex<f64>, search: Search<'_, f64>) -> f64 {
    let mut scratch = Scratch::new();
    index.count_among(search, &mut Vec::new(), &mut scratch).unwrap();
    scratch.count_memory.visits() as f64 / index.len() as f64
}

#[track_caller]
fn assert_clusters_in(most: f64, index: &NeighborIndex<f64>, radius: f64, min_count: usize) {
    let mut scratch = Scratch::new();
    index.clusters(radius, min_count, &mut Vec::new(), &mut scratch).unwrap();
    let visits = scratch.count_memory.visits() + scratch.cluster_memory.visits;
    let each = visits as f64 / index.len() as f64;
    assert!(each <= most, "{each} nodes for each target at a radius of {radius}");
}

#[test]
fn a_count_follows_the_edge_of_its_disc() {
    let [sparse, dense] = [LEN / 16, LEN].map(|len| indexes(town(len, 0.01)));
    for (sparse, dense) in sparse.iter().zip(&dense) {
        let [few, many] =
            [sparse, dense].map(|index| visits_for_each_count(index, Search::within(0.006)));
        // The disc holds 16 times as many, and its edge 4 times.
        assert!(many < 5.0 * few, "{many} against {few}");
        assert!(visits_for_each_count(dense, Search::anywhere()) < 1.0);
        assert!(visits_for_each_count(dense, Search::within(0.006).nearest(5)) < 1.0);
    }
}

#[test]
fn a_count_on_the_far_side_follows_the_edge_too() {
    let globe = |len| town(len, 3.0).zip([1.0, -1.0].iter().cycle()).map(|(at, side)| at * side);
    let [few, many] = [LEN / 32, LEN / 2]
        .map(|len| visits_for_each_count(&indexes(globe(len))[0], Search::within(2.5)));
    assert!(many < 6.0 * few, "{many} against {few}");
}

#[test]
fn stacks_that_are_just_the_radius_apart_are_taken_whole() {
    let spots = [DVec3::Y, DVec3::new(0.1, 1.0, 0.0)];
    for index in indexes(spots.into_iter().cycle().take(LEN + 3)) {
        let mut found = crate::Neighbors::new();
        index.nearest(spots[0], LEN, &mut found).unwrap();
        let apart = found.distances(0)[LEN - 1];
        for radius in [0.0, apart.next_down(), apart] {
            assert!(visits_for_each_count(&index, Search::within(radius)) < 5.0);
            for min_count in [1, 5, LEN / 2 + 2, LEN] {
                assert_clusters_in(8.0, &index, radius, min_count);
            }
        }
    }
}

#[test]
fn clusters_take_no_longer_as_the_crowd_gets_denser() {
    for index in indexes(town(LEN, 0.01)) {
        for radius in [1e-5, 1e-4, 2e-4, 4e-4] {
            assert_clusters_in(25.0, &index, radius, 5);
        }
        for radius in [1e-3, 1e-2, 1.0, f64::INFINITY] {
            assert_clusters_in(2.0, &index, radius, 5);
        }
    }
}

#[test]
fn a_ring_just_out_of_reach_of_a_crowd_is_not_tested_pair_by_pair() {
    let ring = (0..LEN).map(|at| {
        let (sin, cos) = (at as f64).sin_cos();
        DVec3::new(0.010_001 * sin, 1.0, 0.010_001 * cos).normalize()
    });
    for index in indexes(town(LEN, 1e-9).chain(ring)) {
        // The curve cuts the crowd into some dozens of cliques, each of which meets the ring once.
        // A walk that did not split the larger node of each pair would open hundreds for each target.
        assert_clusters_in(4.0, &index, 0.01, 5);
    }
}
