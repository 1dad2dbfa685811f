//! Distances, directions and the lengths that walkers go, against closed forms and the reference.

use std::f64::consts::{PI, TAU};

use glam::DVec3;
use planetoid::{FlowField, Real, reference};

use super::scene::{BLOCKED, Scene, arc, waves};
use crate::support::{on_every_backend, widen};

in_both_precisions!(
    open_ground_gives_great_circles,
    the_cheapest_goal_wins,
    a_lake_takes_two_tangents_and_an_arc,
    ways_refract_where_the_cost_changes,
    a_trace_of_noise_in_the_costs_bends_no_way,
    fields_match_the_reference,
);

/// Checks the field's distances, and what walkers pay, against `exact`. The bound is a share of
/// that, plus a number of cells at a cost of 1.
#[track_caller]
fn check<T: Real>(
    scene: &Scene<T>,
    costs: &[T],
    goals: &[DVec3],
    places: &[DVec3],
    [share, cells]: [f64; 2],
    exact: impl Fn(DVec3) -> f64,
) {
    let bound = |exact: f64| share * exact + cells * scene.cell_width();
    let distances = scene.distances(&scene.field(costs, goals), places);
    for (&place, distance) in places.iter().zip(distances) {
        let exact = exact(place);
        assert!((distance - exact).abs() <= bound(exact), "{distance}, not {exact}, at {place}");
    }
    let starts = &places[..places.len() / 8];
    for (&start, walk) in starts.iter().zip(scene.walk(costs, goals, starts)) {
        let (paid, exact) = (walk.map_or(0.0, |walk| walk.cost), exact(start));
        assert!((paid - exact).abs() <= bound(exact), "paid {paid}, not {exact}, from {start}");
    }
}

/// The mean error in degrees, away from the goal and its antipode.
fn direction_error<T: Real>(scene: &mut Scene<T>, costs: &[T], goal: DVec3) -> f64 {
    let mut places = scene.anywhere(1000);
    places.retain(|&place| (0.2..PI - 0.2).contains(&arc(place, goal)));
    let directions = scene.directions(&scene.field(costs, &[goal]), &places);
    let error = |(&place, direction)| arc(goal.reject_from(place).normalize(), direction);
    (places.iter().zip(directions).map(error).sum::<f64>() / places.len() as f64).to_degrees()
}

fn open_ground_gives_great_circles<T: Real>() {
    for (seed, resolution) in (0..).zip([64, 64, 64, 64, 64, 65, 97, 160]) {
        let mut scene = Scene::<T>::new(seed, resolution);
        let fixed = [DVec3::Y, DVec3::ONE.normalize(), DVec3::new(1.0, 0.0, -1.0).normalize()];
        let goal = fixed.get(seed as usize).copied().unwrap_or_else(|| scene.place());
        let (costs, mut places) = (scene.costs(|_, _| 1.0), scene.places(600));
        let reach = 3.0 * scene.cell_width();
        places.extend(scene.anywhere(200).iter().map(|way| (goal + way * reach).normalize()));
        check(&scene, &costs, &[goal], &places, [0.02, 1.5], |place| arc(place, goal));
        let error = direction_error(&mut scene, &costs, goal);
        assert!(error < 2.0, "{error} degrees toward {goal}");
    }
}

fn the_cheapest_goal_wins<T: Real>() {
    for (seed, count) in [(10, 2), (11, 7), (12, 100)] {
        let mut scene = Scene::<T>::new(seed, 64);
        let (costs, goals, places) =
            (scene.costs(|_, _| 1.0), scene.places(count), scene.places(800));
        let nearest = |place| goals.iter().map(|&goal| arc(place, goal)).fold(PI, f64::min);
        check(&scene, &costs, &goals, &places, [0.02, 1.5], nearest);
    }
}

/// The shortest way between two places that keeps `radius` away from `lake`.
fn round_lake(from: DVec3, to: DVec3, lake: DVec3, radius: f64) -> f64 {
    let ends = [from, to].map(|end| arc(end, lake));
    let acos = |cosine: f64| cosine.clamp(-1.0, 1.0).acos();
    let tangents: f64 = ends.iter().map(|end| acos(end.cos() / radius.cos())).sum();
    let turned: f64 = ends.iter().map(|end| acos(radius.tan() / end.tan())).sum();
    let along_shore = arc(from.reject_from(lake), to.reject_from(lake)) - turned;
    if along_shore > 0.0 { tangents + along_shore * radius.sin() } else { arc(from, to) }
}

fn a_lake_takes_two_tangents_and_an_arc<T: Real>() {
    for (seed, (resolution, radius)) in
        (20..).zip([(64, 0.15), (64, 0.5), (64, 0.8), (64, 1.2), (101, 0.4)])
    {
        let mut scene = Scene::<T>::new(seed, resolution);
        let lake = if seed == 21 { DVec3::ONE.normalize() } else { scene.place() };
        let costs = scene.costs(|center, _| if arc(center, lake) < radius { BLOCKED } else { 1.0 });
        let outward = scene.generator.direction().reject_from(lake).normalize();
        let goal = lake * (radius + 0.1).cos() + outward * (radius + 0.1).sin();
        let mut places = scene.anywhere(1600);
        places.retain(|&place| arc(place, lake) > radius + scene.cell_width());
        let exact = |place| round_lake(place, goal, lake, radius);
        assert!(places.iter().any(|&place| exact(place) > arc(place, goal) + 0.05));
        check(&scene, &costs, &[goal], &places, [0.03, 2.0], exact);
    }
}

/// One half of the planet costs 1, and the goal is in the other, which is cheaper.
fn ways_refract_where_the_cost_changes<T: Real>() {
    for (seed, cheap) in [(30, 0.5), (31, 0.9), (32, 0.25)] {
        let mut scene = Scene::<T>::new(seed, 64);
        let pole = if seed == 30 { DVec3::Y } else { scene.generator.direction() };
        let costs = scene.costs(|center, _| if center.dot(pole) > 0.0 { cheap } else { 1.0 });
        let (x, y) = pole.any_orthonormal_pair();
        let goal = (pole + x).normalize();
        let on_boundary = |step| f64::from(step) / 360.0 * TAU;
        let boundary: Vec<_> =
            (0..360).map(on_boundary).map(|at| x * at.cos() + y * at.sin()).collect();
        // By Fermat's principle, a way crosses where its cost is least.
        let crossing = |place| {
            let through = |&at: &DVec3| (arc(place, at) + cheap * arc(at, goal), at);
            boundary.iter().map(through).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        };
        let mut places = scene.anywhere(400);
        places.retain(|place| place.dot(pole) < -0.1);
        check(&scene, &costs, &[goal], &places, [0.02, 1.5], |place| crossing(place).0);

        // Snell's law: the part of the cost's gradient that lies along the boundary is continuous.
        let directions = scene.directions(&scene.field(&costs, &[goal]), &places);
        let mismatch = |(&place, direction): (&DVec3, DVec3)| {
            let at = crossing(place).1;
            let sine_in_cheap = goal.reject_from(at).normalize().dot(pole.cross(at));
            // By Clairaut's relation, this is the sine where the great circle meets the boundary.
            let sine_in_dear = place.cross(direction).dot(pole);
            (sine_in_dear - cheap * sine_in_cheap).abs()
        };
        let mean = places.iter().zip(directions).map(mismatch).sum::<f64>() / places.len() as f64;
        assert!(mean < 2_f64.to_radians(), "the sines differ by {mean}");
    }
}

/// Costs from a terrain are never exactly equal.
fn a_trace_of_noise_in_the_costs_bends_no_way<T: Real>() {
    let mut scene = Scene::<T>::new(40, 64);
    let costs = scene.costs(|_, generator| generator.between(0.999, 1.001));
    let (goal, places) = (scene.place(), scene.places(800));
    check(&scene, &costs, &[goal], &places, [0.02, 1.5], |place| arc(place, goal));
    assert!(direction_error(&mut scene, &costs, goal) < 2.0);
}

fn fields_match_the_reference<T: Real>() {
    for seed in 50..54 {
        let mut scene = Scene::<T>::new(seed, 12);
        let is_smooth = seed == 50;
        let costs = scene.costs(|center, generator| match seed {
            50 => 1.0 + 0.15 * waves(center),
            51 => generator.pick(&[1.0, 1.0, BLOCKED]),
            52 => generator.between(1.0, 3.0),
            _ => generator.pick(&[0.01, 1.0, 1.0, 50.0, 1e6, BLOCKED]),
        });
        let goals = scene.anywhere(3);
        let goals = scene.points(&goals);
        let expected = reference::flow_field(
            &scene.exact,
            scene.grid,
            &costs.iter().map(|&cost| cost.into()).collect::<Vec<_>>(),
            &goals.iter().map(widen).collect::<Vec<_>>(),
        );
        assert!(expected.iter().filter(|way| way.0.is_finite()).count() > 300);
        for planet in on_every_backend(scene.planet) {
            let field = FlowField::new(&planet, scene.grid, &costs, &goals).unwrap();
            let mut errors = 0.0;
            for (&center, &(distance, direction)) in scene.centers.iter().zip(&expected) {
                let point = scene.point(center);
                let (got, way) = (field.distance(point).into(), widen(field.direction(point)));
                // The crate takes a cell's shape at its centre for that of its whole ring, and on a
                // grid as coarse as this they differ by several per cent.
                let is_near = got == distance || (got / distance - 1.0).abs() < 0.06;
                assert!(is_near, "{got}, not {distance}, at {center} with seed {seed}");
                assert_eq!(way == [0.0; 3], distance == BLOCKED);
                errors += arc(way.into(), direction.into()).to_degrees();
            }
            let mean = errors / expected.len() as f64;
            assert!(!is_smooth || mean < 3.0, "{mean} degrees");
        }
    }
}
