//! Particular cones and rays.

use glam::DVec3;
use planetoid::{NeighborIndex, Neighbors, Planet, Real, Search, Threads, Vec3s};

use super::crowds::{Shape, scatter};
use super::lists;
use crate::support::generate::Generator;
use crate::support::{assert_near, every_world, narrow, place, planets, widen};

in_both_precisions!(
    a_bird_has_a_blind_spot,
    what_lies_in_no_direction_is_seen,
    a_cone_on_the_surface_goes_by_bearing,
    rays_meet_bodies_in_awkward_ways,
    nothing_tunnels_at_any_speed,
    a_far_camera_picks_the_right_body,
    aims_in_a_deep_tree_are_the_same_on_any_threads,
);

fn crowd<T: Real>(points: &[[f64; 3]]) -> Vec3s<T> {
    points.iter().copied().map(narrow::<T, 3>).collect()
}

fn rows<T: Real>(index: &NeighborIndex<T>, point: [T; 3], search: Search<'_, T>) -> Vec<u32> {
    let mut found = Neighbors::new();
    index.find(point, search, &mut found).unwrap();
    let mut rows = found.indices(0).to_vec();
    rows.sort();
    rows
}

fn a_bird_has_a_blind_spot<T: Real>() {
    let others =
        crowd::<T>(&[[5.0, 0.0, 0.0], [0.0, 5.0, 0.0], [-5.0, 0.0, 4.0], [-5.0, 0.0, 0.0]]);
    for planet in planets::<T>(100.0) {
        let index = NeighborIndex::in_space(&planet, &others).unwrap();
        let seen = |half_angle: f32| {
            let search =
                Search::anywhere().facing([7.0, 0.0, 0.0].map(T::from), T::from(half_angle));
            rows(&index, planet.center(), search)
        };
        let expected = [&[0][..], &[0], &[0, 1], &[0, 1, 2], &[0, 1, 2], &[0, 1, 2, 3]];
        assert_eq!([0.0, 89.99, 90.0, 150.0, 179.99, 180.0].map(seen), expected);
    }
}

fn what_lies_in_no_direction_is_seen<T: Real>() {
    for planet in every_world::<T>(100.0) {
        for (latitude, longitude) in [(90.0, 0.0), (37.0, 11.0), (-63.0, 180.0)] {
            let here = place(&planet, latitude, longitude);
            let at = |factor: f64| narrow::<T, 3>(widen(here).map(|part| part * factor));
            let (up, frame) = (planet.up(here), planet.frame(here));
            let behind = planet.destination(here, T::from(180.0), T::from(1.0));
            let others = Vec3s::from_iter([here, at(1.3), at(0.7), at(-1.0), behind]);
            let index = NeighborIndex::new(&planet, &others).unwrap();
            let seen =
                |forward| rows(&index, here, Search::anywhere().facing(forward, T::default()));
            assert_eq!(seen(frame.north), [0, 1, 2, 3]);
            assert_eq!([seen(up), seen([T::default(); 3])], [[0, 1, 2, 3, 4]; 2]);
            assert_eq!(seen([T::from(f32::NAN); 3]), [0; 0]);
        }
    }
}

fn a_cone_on_the_surface_goes_by_bearing<T: Real>() {
    for planet in every_world::<T>(100.0) {
        let here = place(&planet, 89.0, 40.0);
        let others = [(0.0, 300.0), (29.0, 1.0), (-29.0, 200.0), (31.0, 1.0), (-31.0, 200.0)]
            .map(|(bearing, way)| planet.destination(here, T::from(bearing), T::from(way)));
        let index = NeighborIndex::new(&planet, &Vec3s::from_iter(others)).unwrap();
        let frame = planet.frame(here);
        let steep = DVec3::from(widen(frame.north)) + 20.0 * DVec3::from(widen(frame.up));
        let search = Search::anywhere().facing(narrow::<T, 3>(steep.into()), T::from(30.0));
        assert_eq!(rows(&index, here, search), [0, 1, 2]);
    }
}

fn rays_meet_bodies_in_awkward_ways<T: Real>() {
    let bodies =
        crowd::<T>(&[[10.0, 1.0, 0.0], [0.0, 0.0, 0.5], [0.0, -100.0, 0.0], [20.0, 0.0, 0.0]]);
    for planet in planets::<T>(100.0) {
        let mut index = NeighborIndex::in_space(&planet, &bodies).unwrap();
        index.set_radii(&[1.0, 1.0, 96.0, 0.0].map(T::from)).unwrap();
        let mut found = Neighbors::new();
        let mut hits = |direction: [f32; 3], range: f32| -> Vec<(u32, f64)> {
            let ray = Search::touching(T::default()).along(direction.map(T::from), T::from(range));
            index.find(planet.center(), ray.nearest(9), &mut found).unwrap();
            found.pairs().map(|(_, row, way)| (row, way.into())).collect()
        };
        // It starts inside one, grazes the next, and goes through one of no size.
        assert_eq!(hits([3.0, 0.0, 0.0], f32::INFINITY), [(1, 0.0), (0, 10.0), (3, 20.0)]);
        assert_eq!(hits([1e-40, 0.0, 0.0], 10.0), [(1, 0.0), (0, 10.0)]);
        assert_eq!(hits([0.0, -3e38, 0.0], 5.0), [(1, 0.0), (2, 4.0)]);
        assert_eq!(hits([0.0; 3], f32::INFINITY), [(1, 0.0)]);
        assert_eq!(hits([f32::INFINITY, 0.0, 0.0], 50.0), []);

        // Every target is within an infinite reach, even one whose offset overflows.
        let huge = T::from_f64(if size_of::<T>() == 4 { 2e38 } else { 1e308 });
        let far = NeighborIndex::in_space(&planet, [huge, T::default(), T::default()]).unwrap();
        let all = Search::within(T::from(f32::INFINITY)).along([T::from(1.0); 3], T::from(1.0));
        assert_eq!(rows(&far, [-huge, T::default(), T::default()], all), [0]);

        // Among the targets, the asker is a ball of its own radius.
        let sweep =
            Search::touching(T::from(0.5)).along([0.0, 0.0, -1.0].map(T::from), T::from(9.0));
        let pair = crowd::<T>(&[[0.0, 0.0, 10.0], [0.0; 3]]);
        index.rebuild(&planet, &pair).unwrap();
        index.set_radii(&[1.0, 2.0].map(T::from)).unwrap();
        index.find_among(sweep, &mut found).unwrap();
        assert_eq!(found.pairs().collect::<Vec<_>>(), [(0, 1, T::from(6.5))]);
    }
}

/// A bullet is moved by one step each tick, and asks what it meets in that step.
fn nothing_tunnels_at_any_speed<T: Real>() {
    let (way, body) = (DVec3::new(0.48, 0.6, 0.64), DVec3::new(3.0, 100.0, -7.0));
    for planet in planets::<T>(100.0) {
        let mut index = NeighborIndex::in_space(&planet, narrow::<T, 3>(body.into())).unwrap();
        index.set_radii(T::from(0.01)).unwrap();
        for step in [0.07, 1.0, 49.99, 1e3, 1e9] {
            let hit = |tick: u32| {
                let bullet = body + way * (f64::from(tick) * step - 50.0);
                let ray = Search::touching(T::default())
                    .along(narrow::<T, 3>(way.into()), T::from_f64(step));
                let (_, gone) = index.closest(narrow::<T, 3>(bullet.into()), ray).unwrap()?;
                Some(f64::from(tick) * step + gone.into())
            };
            assert_near((0..1000).find_map(hit).unwrap(), 49.99, 1e-4);
        }
    }
}

fn a_far_camera_picks_the_right_body<T: Real>() {
    let random = &mut Generator::new(6);
    let bodies = scatter::<T>(random, &Planet::new(100.0).unwrap(), Shape::Uniform, 300);
    for planet in planets::<T>(100.0) {
        let mut index = NeighborIndex::in_space(&planet, &bodies).unwrap();
        index.set_radii(T::from(0.1)).unwrap();
        for (row, body) in (0..).zip(&bodies) {
            let body = DVec3::from(widen(body));
            let camera = narrow::<T, 3>((body * 1000.0).into());
            let toward = body - DVec3::from(widen(camera));
            let pick = Search::touching(T::default())
                .along(narrow::<T, 3>(toward.into()), T::from(f32::INFINITY));
            let (picked, way) = index.closest(camera, pick).unwrap().unwrap();
            assert_eq!(picked, row);
            assert_near(way, toward.length() - 0.1, 0.05);
        }
    }
}

/// Each way that a batch has to search is taken for some of these, and must agree with single points.
fn aims_in_a_deep_tree_are_the_same_on_any_threads<T: Real>() {
    const LEN: usize = 20_003;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let (random, unit) = (&mut Generator::new(7), Planet::new(1.0).unwrap());
    let targets = scatter::<T>(random, &unit, Shape::Ball, LEN);
    let backends: Vec<_> = planets::<T>(1.0).collect();
    for (planet, len) in backends.iter().rev().cycle().zip([300, 1500]) {
        let askers = scatter::<T>(random, &unit, Shape::Ball, len);
        let ways = scatter::<T>(random, &unit, Shape::Uniform, len);
        let real = |value: f32| T::from(value);
        for (is_ray, reach, number) in [
            (true, 0.02, 0.05),
            (true, 0.003, 2.0),
            (true, 0.05, 2.0),
            (false, 0.1, 30.0),
            (false, 0.3, 30.0),
            (false, 2.0, 3.0),
        ] {
            for k in [None, Some(1), Some(3)] {
                let all_round = Search::within(real(reach));
                let all_round = k.map_or(all_round, |k| all_round.nearest(k));
                let run = |threads| {
                    let index =
                        NeighborIndex::in_space(&planet.with_threads(threads), &targets).unwrap();
                    let aim = if is_ray { Search::along } else { Search::facing };
                    let mut found = Neighbors::new();
                    index.find(&askers, aim(all_round, &ways, real(number)), &mut found).unwrap();
                    (lists(&found), index)
                };
                let (expected, index) = run(Threads::Single);
                assert!(pool.install(|| run(Threads::CurrentPool)).0 == expected);
                assert!(expected.iter().filter(|list| !list.is_empty()).count() > len / 20);
                let mut found = Neighbors::new();
                for row in (0..len).step_by(7) {
                    let aim = if is_ray { Search::along } else { Search::facing };
                    let search = aim(all_round, ways.get(row).unwrap(), real(number));
                    index.find(askers.get(row).unwrap(), search, &mut found).unwrap();
                    assert_eq!(lists(&found)[0], expected[row]);
                }
            }
        }
    }
}
