//! Tests that pruning changes nothing for cones and rays, where that is hardest: for targets that are
//! within a few roundings of an edge. Brute force here is the same pair test, on every pair.

use glam::DVec3;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{PairTest, SearchTask, admits};
use crate::buffers::{Column, Source};
use crate::neighbors::build::{Index, indexable, set_radii};
use crate::neighbors::ids::{Pick, SetLanes};
use crate::neighbors::metric::MetricKind;
use crate::neighbors::search::call::{closest, find};
use crate::neighbors::search::check::{CheckedSearch, QuerySource};
use crate::real::Bits;
use crate::simd::{Element, Lanes, Mask};
use crate::{Backend, Input, Neighbors, Planet, Search, Vec3s};

type Hits = Vec<(f64, u32)>;

/// All that one point finds, with no pruning.
struct BruteForce<'a, T> {
    search: &'a CheckedSearch<'a, T>,
    point: [T; 3],
}

impl<T: Element> SearchTask<T> for BruteForce<'_, T> {
    type Output = Hits;
    const FINDS_NEAREST: bool = false;

    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) -> Hits {
        let CheckedSearch { tree, columns, .. } = self.search;
        let query = columns.broadcast::<L, P>(token, tree, &test, self.point, 0).unwrap();
        let mut hits = Vec::new();
        for leaf in 0..tree.layout.leaves() {
            let targets = tree.targets(token, Pick::Consecutive(leaf * L::LEN));
            let verdict = admits(tree, &test, &query, &targets);
            let distances = test.distance(tree.metric, verdict.measure).to_array();
            let hit = |lane: usize| (distances[lane].into(), targets.rows.to_array()[lane]);
            hits.extend(SetLanes(verdict.passes.bits()).map(hit));
        }
        sorted(hits)
    }
}

fn sorted(mut hits: Hits) -> Hits {
    hits.sort_by(|a, b| a.partial_cmp(b).unwrap());
    hits
}

fn narrow<T: Element>(vector: DVec3) -> [T; 3] {
    vector.to_array().map(T::from_f64)
}

fn direction(rng: &mut SmallRng) -> DVec3 {
    let any = DVec3::from([0; 3].map(|_| rng.random_range(-1.0..1.0))).normalize();
    if rng.random_bool(0.2) { DVec3::AXES[rng.random_range(0..3)] } else { any }
}

/// Compares every way to search from `point` with brute force. Returns how many of `places` it finds.
/// Each has a stack of targets, so that many boxes have no size.
fn count_found<T: Element>(
    kind: MetricKind,
    places: &[DVec3],
    radius: f64,
    point: DVec3,
    search: Search<'_, T>,
) -> usize {
    const STACK: usize = 24;
    let targets: &Vec3s<T> = &places.iter().flat_map(|&place| [narrow(place); STACK]).collect();
    let (point, mut found, mut count) = (narrow(point), Neighbors::new(), 0);
    for backend in Backend::supported() {
        let planet = Planet::new(T::from(1.0)).unwrap().with_backend(backend).unwrap();
        let mut index = Index::new(&planet.context, kind);
        index.build(&planet.context, kind, &indexable("", targets.source()).unwrap()).unwrap();
        set_radii(&mut index, Column::Value(T::from_f64(radius))).unwrap();
        let checked = &CheckedSearch::new(&index, &search, QuerySource::Others(1)).unwrap();
        let all = checked.test.dispatch(backend, BruteForce { search: checked, point });
        count = all.len() / STACK;

        let first = closest(&index, &point, &search).unwrap();
        assert_eq!(first.map(|(row, distance)| (distance.into(), row)), all.first().copied());
        for len in [1, 10, 50] {
            let points = &Vec3s::from_iter(vec![point; len]);
            for k in [None, Some(1), Some(STACK + 1), Some(targets.len())] {
                let search = k.map_or(search, |k| search.nearest(k));
                let source: Source<'_, T> = points.source();
                find(&index, Some(source), &search, &mut found).unwrap();
                let distances = found.distances(len - 1).iter().map(|&distance| distance.into());
                let hits = sorted(distances.zip(found.indices(len - 1).iter().copied()).collect());
                assert!(hits.iter().eq(all.iter().take(k.unwrap_or(all.len()))), "{search:?}");
            }
        }
    }
    count
}

const SCENES: usize = 24;
const PLACES: usize = 16;

/// The targets must be so near the edge that many are found, and many are not.
fn assert_on_the_edge(found: usize) {
    assert!((SCENES * PLACES / 5..SCENES * PLACES * 9 / 10).contains(&found), "{found}");
}

fn grazes<T: Element>() {
    let (rng, mut found) = (&mut SmallRng::seed_from_u64(1), 0);
    for scene in 0..SCENES {
        let (distance, radius) = [(1.0, 0.1), (1000.0, 0.01), (1e-3, 50.0)][scene % 3];
        let (way, range) = (direction(rng), [distance, f64::INFINITY][scene / 3 % 2]);
        let point = direction(rng) - way * distance;
        let mut place = |number: usize| {
            // The edge is a tube around the ray, with a cap at each end.
            let across = way.any_orthonormal_vector().rotate_axis(way, (number / 3) as f64);
            let jitter = direction(rng) * (T::ULP * (distance + radius));
            point
                + jitter
                + match number % 3 {
                    0 => way * distance * rng.random_range(0.5..1.0) + across * radius,
                    1 => way * (distance + radius),
                    _ => -way * radius,
                }
        };
        let places: Vec<_> = (0..PLACES).map(&mut place).collect();
        let search = Search::touching(T::default()).along(narrow::<T>(way), T::from_f64(range));
        found += count_found(MetricKind::Straight, &places, radius, point, search);
    }
    assert_on_the_edge(found);
}

fn cone_edges<T: Element>(kind: MetricKind) {
    let (rng, mut found) = (&mut SmallRng::seed_from_u64(2), 0);
    for scene in 0..SCENES {
        let half_angle: f64 = [0.01, 30.0, 45.0, 90.0, 150.0, 179.9][scene % 6];
        let up = direction(rng);
        let forward = up.any_orthonormal_vector().rotate_axis(up, scene as f64);
        let mut place = |number: usize| {
            let side = if number.is_multiple_of(2) { 1.0 } else { -1.0 };
            let edge = forward.rotate_axis(up, side * half_angle.to_radians());
            let roundings = if kind == MetricKind::Surface { 40.0 } else { 2.0 };
            up + edge * rng.random_range(0.01..2.0) + direction(rng) * (roundings * T::ULP)
        };
        let places: Vec<_> = (0..PLACES).map(&mut place).collect();
        let search = Search::anywhere().facing(narrow::<T>(forward), T::from_f64(half_angle));
        found += count_found(kind, &places, 0.0, up, search);
    }
    assert_on_the_edge(found);
}

#[test]
fn pruning_loses_no_graze() {
    grazes::<f32>();
    grazes::<f64>();
}

#[test]
fn pruning_loses_nothing_on_the_edge_of_a_cone() {
    for kind in [MetricKind::Straight, MetricKind::Surface] {
        cone_edges::<f32>(kind);
        cone_edges::<f64>(kind);
    }
}
