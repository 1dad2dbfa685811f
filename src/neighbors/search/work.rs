//! Tests of what changes only speed. They count the leaves that a search looks at.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::check::{CheckedSearch, QuerySource};
use super::collect::{ListNearest, NearestMemory};
use super::estimate::targets_in_reach;
use super::pair_test::{PairTest, SearchTask};
use super::queries::QuerySet;
use super::store::Store;
use super::view::TreeView;
use super::walk::RangeWalk;
use crate::buffers::{Column, Source};
use crate::neighbors::build::{Index, indexable, set_groups, set_radii};
use crate::neighbors::metric::MetricKind;
use crate::simd::Lanes;
use crate::{Backend, Input, Planet, Search, Threads, Vec3s};

const LEN: usize = 20_000;
/// The radii within which a point of the unit shell, or ball, has 18 neighbours.
const ON_SHELL: f32 = 0.06;
const IN_BALL: f32 = 0.0965;
const BOTH: [MetricKind; 2] = [MetricKind::Surface, MetricKind::Straight];

fn ball() -> impl Iterator<Item = glam::Vec3> {
    let mut rng = SmallRng::seed_from_u64(1);
    let cube = std::iter::repeat_with(move || [0; 3].map(|_| rng.random_range(-1.0..1.0)));
    cube.map(glam::Vec3::from).filter(|point| point.length() < 1.0).take(LEN)
}

fn shell() -> impl Iterator<Item = glam::Vec3> {
    ball().map(glam::Vec3::normalize)
}

/// With leaves of 8.
fn index(kind: MetricKind, points: impl Iterator<Item = glam::Vec3>) -> Index<f32> {
    let planet = Planet::new(1.0).unwrap().with_backend(Backend::Portable).unwrap();
    let context = planet.with_threads(Threads::Single).context;
    let points = &points.collect::<Vec3s<f32>>();
    let mut index = Index::new(&context, kind);
    index.build(&context, kind, &indexable("points", points.source()).unwrap()).unwrap();
    index
}

/// The mean number of leaves that a leaf of the targets looks at, or that `point` does.
fn leaves_seen(index: &Index<f32>, point: Option<[f32; 3]>, search: Search<'_, f32>) -> f64 {
    let point = point.map(|point| indexable("point", Source::value(point)).unwrap());
    let source = point.map_or(QuerySource::Targets, |_| QuerySource::Others(1));
    let search = &CheckedSearch::new(index, &search, source).unwrap();
    let query_memory = &mut None;
    let set = &QuerySet::new(index, search, point.as_ref(), query_memory).unwrap();
    let tree = &search.tree;
    let seen = match search.nearest {
        None => search.test.dispatch(search.backend, CountLeavesNear { tree, set }),
        Some(k) => {
            let (memory, store) = (&mut NearestMemory::default(), &mut Store::default());
            let visited = |leaf| {
                let task = ListNearest { tree, set, leaf, k, records_leaves: true, memory, store };
                search.test.dispatch(search.backend, task).unwrap().leaves.len()
            };
            (0..set.leaves()).map(visited).sum()
        }
    };
    seen as f64 / set.leaves() as f64
}

struct CountLeavesNear<'a> {
    tree: &'a TreeView<'a, f32>,
    set: &'a QuerySet<'a, f32>,
}

impl SearchTask<f32> for CountLeavesNear<'_> {
    type Output = usize;
    const FINDS_NEAREST: bool = false;

    fn run<L: Lanes<Scalar = f32>, P: PairTest<f32>>(self, token: L::Token, test: P) -> usize {
        let Self { tree, set } = self;
        let mut walk = RangeWalk::default();
        walk.prepare(tree, set).unwrap();
        let near = |number| {
            let leaf = set.leaf::<L, P>(token, tree, &test, number).unwrap();
            walk.leaves_near(tree, &test, set, &leaf, &set.leaf_scope(tree, &test, &leaf)).len()
        };
        (0..set.leaves()).map(near).sum()
    }
}

#[track_caller]
fn assert_at_most(seen: f64, most: f64) {
    assert!(seen <= most, "{seen} leaves, against at most {most}");
}

#[test]
fn the_curves_never_jump() {
    let spacing = (4.0 * std::f32::consts::PI / LEN as f32).sqrt();
    let cases = [
        (shell().collect::<Vec<_>>(), 6.0 * spacing),
        (ball().map(|point| point / point.abs().max_element() * point.length()).collect(), 0.45),
    ];
    for (points, longest) in cases {
        let index = index(MetricKind::Straight, points.iter().copied());
        let step = |pair: &[u32]| points[pair[0] as usize].distance(points[pair[1] as usize]);
        let step = index.order().windows(2).map(step).fold(0.0, f32::max);
        assert!(step < longest, "{step}");
    }
}

#[test]
fn leaves_are_compact_in_any_crowd() {
    for kind in BOTH {
        assert_at_most(leaves_seen(&index(kind, shell()), None, Search::within(ON_SHELL)), 12.5);
        for size in [1e-2, 1e-4] {
            let patch = ball().map(|point| (glam::Vec3::Y + point.with_y(0.0) * size).normalize());
            assert_at_most(
                leaves_seen(&index(kind, patch), None, Search::within(0.028 * size)),
                15.0,
            );
        }
    }
    let search = Search::within(IN_BALL);
    assert_at_most(leaves_seen(&index(MetricKind::Straight, ball()), None, search), 35.0);
    let outlier = ball().chain([glam::Vec3::splat(1e6)]);
    assert_at_most(leaves_seen(&index(MetricKind::Straight, outlier), None, search), 35.0);
}

#[test]
fn a_crowd_that_closes_on_an_axis_gets_no_slower() {
    for kind in BOTH {
        let search = Search::anywhere().nearest(8);
        let at_first = leaves_seen(&index(kind, shell()), None, search);
        assert_at_most(at_first, 12.0);
        for ticks in [100, 200, 400, 450, 470, 500, 600] {
            let share = 0.9_f32.powi(ticks);
            let crowd = shell().map(|point| glam::Vec3::Y + (point - glam::Vec3::Y) * share);
            // In space, squares then have only a few bits left, so that whole discs tie.
            let times = if (kind, ticks) == (MetricKind::Straight, 470) { 3.0 } else { 1.5 };
            assert_at_most(leaves_seen(&index(kind, crowd), None, search), times * at_first);
        }
    }
}

#[test]
fn a_far_stack_or_crowd_is_not_all_looked_at() {
    let hub = glam::Vec3::new(0.6, 0.0, 0.8);
    let search = Search::anywhere().nearest(8);
    for kind in BOTH {
        let stack = index(kind, std::iter::repeat_n(hub, LEN));
        for point in [hub, glam::Vec3::X, glam::Vec3::NEG_X, -hub] {
            assert_at_most(leaves_seen(&stack, Some(point.into()), search), 4.0);
        }
    }
    let crowd = index(MetricKind::Surface, ball().map(|point| hub + point * 1e-3));
    assert_at_most(leaves_seen(&crowd, Some((-hub).into()), search), (LEN / 8 / 10) as f64);
}

#[test]
fn a_few_giants_slow_little() {
    let mut index = index(MetricKind::Surface, shell());
    let mut seen = |giant: f32| {
        let radii: Vec<_> =
            (0..LEN).map(|row| 0.007 * if row % 1000 == 0 { giant } else { 1.0 }).collect();
        set_radii(&mut index, Column::Slice(&radii)).unwrap();
        leaves_seen(&index, None, Search::touching(0.0))
    };
    assert_at_most(seen(6.0), 1.1 * seen(1.0));
}

#[test]
fn friends_are_not_looked_at_for_the_nearest_enemy() {
    let mut index = index(MetricKind::Surface, shell());
    let teams: Vec<u32> = shell().map(|point| 1 << u32::from(point.x + point.y > 0.1)).collect();
    let enemies: Vec<_> = teams.iter().map(|team| !team).collect();
    set_groups(&mut index, Column::Slice(&teams)).unwrap();
    assert_at_most(
        leaves_seen(&index, None, Search::anywhere().nearest(1).matching(&enemies)),
        12.0,
    );
    assert_at_most(leaves_seen(&index, None, Search::within(ON_SHELL).matching(&enemies)), 1.0);
}

#[test]
fn one_point_looks_at_few_leaves() {
    for kind in BOTH {
        let index = index(kind, shell());
        let seen = |point: glam::Vec3| {
            leaves_seen(&index, Some((-point).into()), Search::anywhere().nearest(1))
        };
        assert_at_most(shell().take(200).map(seen).sum::<f64>() / 200.0, 2.2);
    }
}

#[test]
fn a_region_is_as_quick_to_search_from_afar_on_the_surface_as_in_space() {
    let region = || ball().map(|point| (glam::Vec3::Y + point.with_y(0.0) * 0.1).normalize());
    let [on_surface, in_space] = BOTH.map(|kind| {
        let index = index(kind, region());
        let seen = |point: glam::Vec3| {
            leaves_seen(&index, Some(point.into()), Search::anywhere().nearest(1))
        };
        shell().take(200).map(seen).sum::<f64>() / 200.0
    });
    assert_at_most(on_surface, 1.5 * in_space);
}

#[test]
fn outliers_do_not_spoil_the_guess_of_where_to_start() {
    for distance in [1e3, 1e8] {
        let crowd = [glam::Vec3::X * distance].into_iter().chain(shell());
        let index = index(MetricKind::Straight, crowd);
        let seen = |point: glam::Vec3| {
            leaves_seen(&index, Some((-point).into()), Search::anywhere().nearest(1))
        };
        assert_at_most(shell().take(200).map(seen).sum::<f64>() / 200.0, 2.2);
    }
}

#[test]
fn the_number_in_reach_is_guessed_within_a_factor_of_two() {
    for kind in BOTH {
        let mut index = index(kind, shell());
        set_radii(&mut index, Column::Value(ON_SHELL)).unwrap();
        for (search, count) in [
            (Search::within(ON_SHELL), 18),
            (Search::touching(ON_SHELL), 162),
            (Search::anywhere(), LEN),
        ] {
            let guess = targets_in_reach(
                &CheckedSearch::new(&index, &search, QuerySource::Targets).unwrap(),
            );
            assert!((count / 2..count * 2).contains(&guess), "{guess} for {count}");
        }
    }
    let (index, search) = (index(MetricKind::Straight, ball()), Search::within(2.0 * IN_BALL));
    let search = CheckedSearch::new(&index, &search, QuerySource::Targets).unwrap();
    let guess = targets_in_reach(&search);
    assert!((8 * 18 / 2..8 * 18 * 2).contains(&guess), "{guess} in a ball");
}

#[test]
fn the_order_does_not_depend_on_the_sign_of_nan() {
    let [plus, minus] = [f32::NAN, -f32::NAN].map(|nan| {
        let crowd = [glam::Vec3::splat(nan), glam::Vec3::splat(1e6)].into_iter().chain(ball());
        index(MetricKind::Straight, crowd)
    });
    assert!(plus.order() == minus.order());
}

#[test]
fn a_narrow_cone_looks_at_few_leaves() {
    for kind in BOTH {
        let index = index(kind, shell());
        let seen = |search| leaves_seen(&index, Some([0.0, 1.0, 0.0]), search);
        let all_round = Search::within(0.6);
        assert_at_most(seen(all_round.facing([1.0, -0.15, 0.0], 10.0)), seen(all_round) / 6.0);
        assert_at_most(seen(Search::anywhere().facing([f32::NAN; 3], 10.0)), 0.0);
    }
}

#[test]
fn a_beam_looks_only_along_itself_and_stops_at_its_first_hit() {
    let mut index = index(MetricKind::Straight, ball());
    set_radii(&mut index, Column::Value(0.02)).unwrap();
    let mean = |k: Option<usize>, distance: f32| {
        let seen = |point: glam::Vec3| {
            let beam = Search::touching(0.0).along(-point, f32::INFINITY);
            leaves_seen(
                &index,
                Some((point * distance).into()),
                k.map_or(beam, |k| beam.nearest(k)),
            )
        };
        shell().take(100).map(seen).sum::<f64>() / 100.0
    };
    for distance in [1.0, 1000.0] {
        assert_at_most(mean(None, distance), 60.0);
        assert!((1.0..=10.0).contains(&mean(Some(1), distance)));
    }
}

#[test]
fn a_ray_into_a_stack_does_not_look_at_it_all() {
    let mut stack = index(MetricKind::Straight, std::iter::repeat_n(glam::Vec3::Y, LEN));
    set_radii(&mut stack, Column::Value(0.1)).unwrap();
    let beam = Search::touching(0.0).along([0.0, 1.0, 0.0], 9.0).nearest(2);
    for start in [[0.05, 0.0, 0.0], [0.0, 1.0, 0.0]] {
        assert_at_most(leaves_seen(&stack, Some(start), beam), 4.0);
    }
    let aslant = Search::touching(0.0).along([1.0, 1.0, 1.0], 9.0);
    assert_at_most(leaves_seen(&stack, Some([-1.0, 0.0, -1.0]), aslant.nearest(1)), 4.0);
    let just_past = [-0.91, 0.0, -1.09];
    assert_at_most(leaves_seen(&stack, Some(just_past), aslant), 0.0);
}
