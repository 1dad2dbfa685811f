//! A cone and a ray, as examples of what a [`PairTest`] can be. They are only tests: they check that
//! the walks and collectors serve such searches as they are. They work in space, in `f32`, and on a
//! planet of ordinary size, where stored points are plain positions.

use glam::Vec3 as Point;
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::choice::WithTest;
use super::{PairTest, Queries, QueryBoxes, QueryRows, Scope, SearchTask, Verdict, pair_reach};
use crate::buffers::Column;
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::build::{Index, indexable};
use crate::neighbors::metric::{Metric, MetricKind};
use crate::neighbors::search::check::{CheckedSearch, QuerySource};
use crate::neighbors::search::collect::{FindClosest, ListAll, ListNearest};
use crate::neighbors::search::queries::QuerySet;
use crate::neighbors::search::store::{SharedOutput, Span, Store, Writer};
use crate::neighbors::search::view::{Boxes, Targets, TreeView};
use crate::simd::{Lanes, Task};
use crate::{Backend, Input, Planet, Search, Vec3s};

/// A unit vector for each query.
type Directions<'a> = [Column<'a, f32>; 3];

#[inline(always)]
fn load<L: Lanes<Scalar = f32>>(rows: QueryRows<L>, [x, y, z]: Directions<'_>) -> Vec3<L> {
    Vec3::new(rows.numbers(x), rows.numbers(y), rows.numbers(z))
}

/// Passes the targets within reach that are at most 60° from the query's forward. It narrows a ball
/// and reports the same distances, so the defaults prune for it.
#[derive(Clone, Copy)]
struct Cone<'a> {
    forwards: Directions<'a>,
}

impl PairTest<f32> for Cone<'_> {
    type Shape<L: Lanes<Scalar = f32>> = Vec3<L>;

    #[inline(always)]
    fn shapes<L: Lanes<Scalar = f32>>(&self, rows: QueryRows<L>) -> Vec3<L> {
        load(rows, self.forwards)
    }

    /// The default test of boxes does not read it.
    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = f32>>(&self, boxes: QueryBoxes<'_, L>) -> Vec3<L> {
        Vec3::splat(boxes.token, [0.0; 3])
    }

    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = f32>>(
        &self,
        metric: &Metric<f32>,
        queries: &Queries<L, Vec3<L>>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let distance = metric.distance(queries.points, targets.points);
        let in_reach = distance.le(pair_reach(queries.reach, queries.radii, targets.radii));
        let ahead = (targets.points - queries.points).dot(queries.shape);
        Verdict { passes: in_reach & (distance * ahead.constant(0.5)).le(ahead), measure: distance }
    }
}

/// Moves each query along its direction for up to `range`, and passes the targets that it comes
/// within reach of. It reports how far it had gone by then, so it must replace the defaults that
/// prune.
#[derive(Clone, Copy)]
struct Ray<'a> {
    directions: Directions<'a>,
    range: f32,
}

impl PairTest<f32> for Ray<'_> {
    /// The direction, which is zero for a box of queries, since theirs may differ.
    type Shape<L: Lanes<Scalar = f32>> = Vec3<L>;

    #[inline(always)]
    fn shapes<L: Lanes<Scalar = f32>>(&self, rows: QueryRows<L>) -> Vec3<L> {
        load(rows, self.directions)
    }

    #[inline(always)]
    fn shapes_around<L: Lanes<Scalar = f32>>(&self, boxes: QueryBoxes<'_, L>) -> Vec3<L> {
        Vec3::splat(boxes.token, [0.0; 3])
    }

    #[inline(always)]
    fn test_pairs<L: Lanes<Scalar = f32>>(
        &self,
        _: &Metric<f32>,
        queries: &Queries<L, Vec3<L>>,
        targets: &Targets<L>,
    ) -> Verdict<L> {
        let offset = targets.points - queries.points;
        let (ahead, zero) = (offset.dot(queries.shape), offset.x.constant(0.0));
        let aside = queries.shape.mul_add(-ahead, offset).square();
        let reach = pair_reach(queries.reach, queries.radii, targets.radii);
        let half_chord = (reach * reach - aside).at_least(zero).sqrt();
        let entry = (ahead - half_chord).at_least(zero);
        let passes = aside.le(reach * reach)
            & zero.le(ahead + half_chord)
            & entry.le(zero.constant(self.range.into()));
        Verdict { passes, measure: entry }
    }

    #[inline(always)]
    fn square_limit<L: Lanes<Scalar = f32>>(
        &self,
        tree: &TreeView<'_, f32>,
        reach: L,
        _: &Vec3<L>,
    ) -> L {
        tree.metric.square_upper_bound(reach.constant(self.range.into()))
    }

    /// A ray must go at least the distance to a box less its reach, and skips a box that is wholly behind it.
    #[inline(always)]
    fn test_boxes<L: Lanes<Scalar = f32>>(
        &self,
        _: &Metric<f32>,
        scope: &Scope<L, Vec3<L>>,
        boxes: &Boxes<L>,
        box_square: L,
    ) -> Verdict<L> {
        let radii = boxes.radii.unwrap_or(box_square.constant(0.0));
        let reach = (scope.full_reach + radii) * box_square.constant(1.01); // a margin for rounding
        let least_way = (box_square.sqrt() - reach).at_least(box_square.constant(0.0));
        let farthest_ahead = boxes.bounds.nearest_to(scope.shape * box_square.constant(1e30));
        let is_behind = (farthest_ahead - scope.bounds.low).dot(scope.shape).lt(-reach);
        let square = least_way * least_way;
        Verdict { passes: square.le(scope.square) & !is_behind, measure: square }
    }

    #[inline(always)]
    fn least_distance<L: Lanes<Scalar = f32>>(
        &self,
        _: &Metric<f32>,
        queries: &Queries<L, Vec3<L>>,
        _: Bounds<L>,
    ) -> L {
        queries.reach.constant(0.0)
    }
}

fn run<J: SearchTask<f32>>(task: J, test: impl PairTest<f32>) -> J::Output {
    WithTest { task, test }.run::<wide::f32x4>(())
}

/// Some random points in a cube of side 2.
fn random_points(seed: u64, len: usize) -> Vec<Point> {
    let mut rng = SmallRng::seed_from_u64(seed);
    (0..len).map(|_| [0; 3].map(|_| rng.random_range(-1.0..1.0)).into()).collect()
}

fn directions(len: usize) -> Vec3s<f32> {
    random_points(3, len).into_iter().map(Point::normalize).collect()
}

/// Compares all three collectors with brute force, for sorted and for unsorted queries. `distance`
/// takes a query's row and the offset to a target, and gives its distance if the pair counts.
fn assert_equals_brute_force(
    test: impl PairTest<f32>,
    reach: f32,
    distance: impl Fn(usize, Point) -> Option<f32>,
) {
    let planet = Planet::new(1.0).unwrap().with_backend(Backend::Portable).unwrap();
    let targets = random_points(1, 1500);
    let (mut index, columns) =
        (Index::new(&planet.context, MetricKind::Straight), &Vec3s::from_iter(targets.clone()));
    let points = indexable("targets", columns.source()).unwrap();
    index.build(&planet.context, MetricKind::Straight, &points).unwrap();

    for len in [8, 200] {
        let (queries, query_memory) = (random_points(2, len), &mut None);
        let columns = &Vec3s::from_iter(queries.clone());
        let points = indexable("points", columns.source()).unwrap();
        let source = QuerySource::Others(len);
        let search = &CheckedSearch::new(&index, &Search::within(reach), source).unwrap();
        let set = &QuerySet::new(&index, search, Some(&points), query_memory).unwrap();
        let tree = &search.tree;

        let lists = |k: Option<usize>| -> Vec<Vec<u32>> {
            let (spans, mut store) = (&vec![Span::default(); len], Store::default());
            let (total, most_stored, limit) = (Default::default(), usize::MAX, usize::MAX);
            let output = SharedOutput { spans, by_place: false, total, most_stored, limit };
            let (out, leaves) = (&mut Writer::new(&mut store, 0, &output), 0..set.leaves());
            if let Some(k) = k {
                let memory = &mut Default::default();
                for leaf in leaves {
                    let task = ListNearest {
                        tree,
                        set,
                        leaf,
                        k,
                        records_leaves: false,
                        memory,
                        store: out.store,
                    };
                    let nearest = run(task, test).unwrap();
                    out.commit(set, nearest.first, nearest.counts()).unwrap();
                }
            } else {
                let (walk, memory) = (&mut Default::default(), &mut Default::default());
                run(ListAll { tree, set, leaves, once: false, walk, memory, out }, test).unwrap();
            }
            spans.iter().map(|span| store.indices[span.get().1].to_vec()).collect()
        };
        let (mut all, nearest) = (lists(None), lists(Some(3)));
        assert!(all.concat().len() > 3 * len);

        for (row, &query) in queries.iter().enumerate() {
            let hit = |(target, &at)| Some((distance(row, at - query)?, target));
            let mut hits: Vec<(f32, u32)> = (0..).zip(&targets).filter_map(hit).collect();
            all[row].sort();
            assert!(all[row].iter().eq(hits.iter().map(|(_, target)| target)));

            hits.sort_by(|a, b| a.partial_cmp(b).unwrap());
            assert!(nearest[row].iter().eq(hits.iter().take(3).map(|(_, target)| target)));
            let task =
                FindClosest { tree, columns: &search.columns, position: query.as_ref(), row };
            assert_eq!(run(task, test).map(|(target, _)| target), nearest[row].first().copied());
        }
    }
}

#[test]
fn a_cone_needs_only_a_pair_test() {
    let forwards = directions(200);
    let cone = Cone { forwards: forwards.columns().map(Column::Slice) };
    assert_equals_brute_force(cone, 0.4, |row, offset| {
        let angle = offset.angle_between(forwards.get(row).unwrap().into());
        (offset.length() <= 0.4 && angle.to_degrees() <= 60.0).then(|| offset.length())
    });
}

#[test]
fn a_ray_needs_only_a_pair_test() {
    let directions = directions(200);
    let ray = Ray { directions: directions.columns().map(Column::Slice), range: 1.0 };
    assert_equals_brute_force(ray, 0.15, |row, offset| {
        // The roots of |offset - t * direction|² = 0.15².
        let middle = offset.dot(directions.get(row).unwrap().into());
        let spread = (middle * middle - offset.length_squared() + 0.15 * 0.15).sqrt();
        (middle + spread >= 0.0 && middle - spread <= 1.0).then(|| (middle - spread).max(0.0))
    });
}
