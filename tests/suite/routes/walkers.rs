//! Walkers arrive from wherever there is a way, and enter no blocked cell.

use glam::DVec3;
use planetoid::Real;

use super::scene::{BLOCKED, Scene, arc, waves};
use crate::support::generate::Generator;

in_both_precisions!(
    on_ragged_coasts,
    among_single_blocked_cells,
    over_mixed_costs,
    down_corridors_one_cell_wide,
    from_the_ridge_between_two_goals,
    along_a_wall_to_a_goal_on_its_edge,
    from_beyond_a_costly_band,
    straight_to_a_costly_bridge,
    on_the_coarsest_grids,
);

/// Set `PLANETOID_SCENES` to a number for that many more draws of each kind of ground.
fn seeds(first: u64) -> impl Iterator<Item = u64> {
    let more = std::env::var("PLANETOID_SCENES").map_or(0, |text| text.parse().unwrap());
    (0..=more).map(move |draw| first + 1000 * draw)
}

/// The cells that a flood fill over shared sides reaches from the goals.
fn joined_to<T: Real>(scene: &Scene<T>, costs: &[T], goals: &[DVec3]) -> Vec<bool> {
    let (mut joined, mut stack) = (vec![false; costs.len()], Vec::new());
    scene.planet.cells(scene.grid, &scene.points(goals), &mut stack).unwrap();
    while let Some(cell) = stack.pop() {
        if costs[cell as usize].into() < BLOCKED && !joined[cell as usize] {
            joined[cell as usize] = true;
            stack.extend(scene.grid.adjacent(cell));
        }
    }
    joined
}

/// Walks from many places, and returns how many had a way. Just those that are joined to a goal
/// must have one.
fn arrivals<T: Real>(scene: &mut Scene<T>, costs: &[T], goals: &[DVec3]) -> usize {
    let joined = joined_to(scene, costs, goals);
    let distances = scene.distances(&scene.field(costs, goals), &scene.centers);
    assert!(distances.iter().map(|&distance| distance < BLOCKED).eq(joined.iter().copied()));

    let starts = scene.places(300);
    let walks = scene.walk(costs, goals, &starts);
    for (&start, walk) in starts.iter().zip(&walks) {
        let cell = scene.planet.cell(scene.grid, scene.point(start));
        assert_eq!(walk.is_some(), joined[cell as usize], "from {start}");
    }
    walks.iter().flatten().count()
}

/// Draws ground from `cost` on a coarse grid and a fine one.
fn cross<T: Real>(first_seed: u64, cost: impl Fn(DVec3, &mut Generator) -> f64) {
    let mut arrived = 0;
    for (seed, resolution) in seeds(first_seed).flat_map(|seed| [(seed, 13), (seed + 500, 64)]) {
        let mut scene = Scene::<T>::new(seed, resolution);
        let (costs, goals) = (scene.costs(&cost), scene.places(8));
        arrived += arrivals(&mut scene, &costs, &goals);
    }
    assert!(arrived > 150, "only {arrived} had a way");
}

fn on_ragged_coasts<T: Real>() {
    for (seed, water) in [(100, BLOCKED), (101, 1000.0)] {
        cross::<T>(seed, |center, generator| {
            if waves(center) + generator.between(-0.2, 0.2) > 0.25 { water } else { 1.0 }
        });
    }
}

fn among_single_blocked_cells<T: Real>() {
    for (seed, share) in [(110, 0.02), (111, 0.15), (112, 0.33)] {
        cross::<T>(
            seed,
            |_, generator| if generator.between(0.0, 1.0) < share { BLOCKED } else { 1.0 },
        );
    }
}

fn over_mixed_costs<T: Real>() {
    cross::<T>(120, |center, _| 3_f64.powf(waves(center)));
    cross::<T>(121, |_, generator| generator.between(1.0, 1.25));
    cross::<T>(122, |_, generator| generator.between(1.0, 4.0));
    cross::<T>(123, |_, generator| 10_f64.powf(generator.between(0.0, 6.0)));
    cross::<T>(124, |_, generator| generator.pick(&[1e-12, 1.0, 1.0, 1.1, 2.0, 1e12, BLOCKED]));
}

/// A maze over the whole planet, in which no two corridors share a side.
fn down_corridors_one_cell_wide<T: Real>() {
    for (seed, resolution) in
        seeds(130).flat_map(|seed| [(seed, 5), (seed + 1, 16), (seed + 2, 64)])
    {
        let mut scene = Scene::<T>::new(seed, resolution);
        let (grid, goal) = (scene.grid, scene.place());
        let mut costs = scene.costs(|_, _| BLOCKED);
        let mut frontier = vec![scene.planet.cell(grid, scene.point(goal))];
        while !frontier.is_empty() {
            let at = scene.generator.between(0.0, frontier.len() as f64) as usize;
            let cell = frontier.swap_remove(at);
            let is_open = |cell: &u32| costs[*cell as usize].into() < BLOCKED;
            if !is_open(&cell) && grid.adjacent(cell).into_iter().filter(is_open).count() <= 1 {
                costs[cell as usize] = T::from(1.0);
                frontier.extend(grid.adjacent(cell));
            }
        }
        assert!(arrivals(&mut scene, &costs, &[goal]) > 100);
    }
}

/// Between two goals the ways run in opposite directions, and a walker could go back and forth.
fn from_the_ridge_between_two_goals<T: Real>() {
    for seed in seeds(140).chain((1..=2).map(|draw| 140 + 1000 * draw)).flat_map(|at| at..at + 4) {
        let mut scene = Scene::<T>::new(seed, 64);
        let (costs, width) = (scene.costs(|_, _| 1.0), scene.cell_width());
        let (mut goals, mut starts) = (Vec::new(), Vec::new());
        for middle in scene.places(40) {
            let across = scene.generator.direction().reject_from(middle).normalize();
            let apart = scene.generator.between(1.0, 8.0) * width;
            goals.extend([-apart, apart].map(|by| (middle + across * by).normalize()));
            for _ in 0..50 {
                let along = middle.cross(across) * scene.generator.between(-1.5, 1.5);
                let off = scene.generator.pick(&[0.0, 1.0]) * scene.generator.between(-1.0, 1.0);
                starts.push((middle + (along + across * off) * width).normalize());
            }
        }
        for (&start, walk) in starts.iter().zip(scene.walk(&costs, &goals, &starts)) {
            let nearest = goals.iter().map(|&goal| arc(start, goal)).fold(BLOCKED, f64::min);
            let walked = walk.unwrap().length;
            let excess = (walked - 1.02 * nearest) / width;
            assert!(excess <= 1.5, "{excess} cells too far from {start}");
        }
    }
}

/// The equator is a grid line, and all that is south of it is blocked. Rounding decides which side
/// the goal and each start are on.
fn along_a_wall_to_a_goal_on_its_edge<T: Real>() {
    let mut arrived = 0;
    for seed in seeds(170).flat_map(|seed| seed..seed + 30) {
        let mut scene = Scene::<T>::new(seed, 8);
        let costs = scene.costs(|center, _| if center.y < 0.0 { BLOCKED } else { 1.0 });
        let width = scene.cell_width();
        let on_equator = |cells: f64| DVec3::new((cells * width).sin(), 0.0, (cells * width).cos());
        let starts: Vec<_> = (0..40).map(|at| on_equator(1.02 + 0.0173 * f64::from(at))).collect();
        arrived += scene.walk(&costs, &[on_equator(1.97)], &starts).iter().flatten().count();
    }
    assert!(arrived > 100, "only {arrived} had a way");
}

/// Beyond the band, a cell's step is less than a rounding of its distance in `f32`. Beyond the
/// costlier band, it is in `f64` too.
fn from_beyond_a_costly_band<T: Real>() {
    for (seed, cost) in seeds(150).flat_map(|seed| [(seed, 1e6), (seed + 1, 1e20)]) {
        let mut scene = Scene::<T>::new(seed, 64);
        let goal = scene.place();
        let costs = scene.costs(|center, _| if center.dot(goal).abs() < 0.4 { cost } else { 1.0 });
        let mut starts = scene.places(300);
        starts.retain(|start| start.dot(goal) < -0.45);
        assert!(starts.len() > 30);
        let crossing = 2.0 * 0.4_f64.asin();
        for walk in scene.walk(&costs, &[goal], &starts) {
            let crossed = walk.unwrap().cost / cost;
            assert!(crossed <= 1.03 * crossing + 2.0 * scene.cell_width(), "{crossed}");
        }
    }
}

/// The only bridge over a moat costs a million, and the cheap ground beyond it has straight ways.
fn straight_to_a_costly_bridge<T: Real>() {
    for seed in seeds(160).flat_map(|seed| seed..seed + 3) {
        let mut scene = Scene::<T>::new(seed, 64);
        let (goal, width) = (scene.place(), scene.cell_width());
        let bridge = scene.generator.direction().reject_from(goal).normalize();
        let costs = scene.costs(|center, _| match center.dot(goal) {
            across if !(0.0..0.3).contains(&across) => 1.0,
            _ if arc(center.reject_from(goal), bridge) < 1.5 * width => 1e6,
            _ => BLOCKED,
        });
        let mut places = scene.anywhere(600);
        places.retain(|&place| place.dot(goal) < -0.2 && (0.7..2.4).contains(&arc(place, bridge)));
        let directions = scene.directions(&scene.field(&costs, &[goal]), &places);
        let error = |(&place, direction)| arc(bridge.reject_from(place), direction).to_degrees();
        let mean = places.iter().zip(directions).map(error).sum::<f64>() / places.len() as f64;
        // The bridge's own half width subtends up to 3 degrees.
        assert!(mean < 2.0 + 3.0, "{mean} degrees");
        assert!(scene.walk(&costs, &[goal], &places[..30]).iter().all(Option::is_some));
    }
}

fn on_the_coarsest_grids<T: Real>() {
    for seed in seeds(200).flat_map(|seed| seed..seed + 36) {
        let mut scene = Scene::<T>::new(seed, 1 + seed as u32 % 4);
        let kinds: [&[f64]; 3] = [&[1.0], &[1.0, 1.0, 1.0, BLOCKED], &[1.0, 1.2, 9.0, BLOCKED]];
        let costs = scene.costs(|_, generator| generator.pick(kinds[seed as usize % 3]));
        let goals = scene.places(1 + seed as usize % 5 / 3);
        let arrived = arrivals(&mut scene, &costs, &goals);
        assert!(arrived > 250 || seed % 3 != 0);
    }
}
