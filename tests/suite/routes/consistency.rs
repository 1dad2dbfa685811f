//! What holds for every row, and what must make no difference to it.

use glam::DVec3;
use planetoid::{ColumnsMut, CubeGrid, FlowField, Planet, Real, Threads, Vec3s};

use super::scene::{BLOCKED, Scene, arc, waves};
use crate::support::{bits, bound, narrow, on_every_backend, widen};

in_both_precisions!(
    a_row_equals_the_call_for_one_point,
    directions_are_level_unit_vectors,
    a_goals_own_cell_leads_to_the_goal_itself,
    cells_that_share_only_a_corner_are_not_joined,
    a_rebuilt_field_equals_a_new_one,
    a_field_is_the_same_on_any_threads,
    distances_are_in_proportion_to_costs,
);

fn islands<T: Real>(scene: &mut Scene<T>) -> Vec<T> {
    scene.costs(|center, _| if waves(center) > 0.4 { BLOCKED } else { 2.0 + waves(center) })
}

/// The bits of each point's distance and direction.
pub fn answers<T: Real>(field: &FlowField<T>, points: &Vec3s<T>) -> Vec<(u64, [u64; 3])> {
    let (mut distances, mut directions) = (Vec::new(), Vec3s::new());
    field.distances(points, &mut distances).unwrap();
    field.directions(points, &mut directions).unwrap();
    assert_eq!([distances.len(), directions.len()], [points.len(); 2]);
    distances.into_iter().map(bits).zip(directions.iter().map(|way| way.map(bits))).collect()
}

fn a_row_equals_the_call_for_one_point<T: Real>() {
    for seed in 0..4 {
        let mut scene = Scene::<T>::new(seed, 20);
        let (costs, goals) = (islands(&mut scene), scene.places(4));
        let mut rows = scene.generator.points::<T>(&scene.exact, 530);
        for (row, awful) in [(3, f32::NAN), (17, f32::INFINITY), (256, f32::NEG_INFINITY)] {
            rows[row][row % 3] = T::from(awful);
        }
        for planet in on_every_backend(scene.planet) {
            let field = FlowField::new(&planet, scene.grid, &costs, &scene.points(&goals)).unwrap();
            let alone = |&row| (bits(field.distance(row)), field.direction(row).map(bits));
            let expected: Vec<_> = rows.iter().map(alone).collect();
            for (row, &(distance, direction)) in rows.iter().zip(&expected) {
                let is_finite = DVec3::from(widen(*row)).is_finite();
                let is_nan = |value| value == bits(f32::NAN);
                assert_eq!(
                    (is_nan(distance), direction.map(is_nan)),
                    (!is_finite, [!is_finite; 3])
                );
            }
            for len in (0..40).chain([255, 256, 257, 530]) {
                assert_eq!(answers(&field, &Vec3s::from(&rows[..len])), expected[..len]);
            }

            let (mut distance, mut direction) = ([T::default()], [[T::default()]; 3]);
            let [x, y, z] = &mut direction;
            field.distances(rows[0], &mut distance).unwrap();
            field.directions(rows[0], &mut ColumnsMut([x, y, z])).unwrap();
            assert_eq!((bits(distance[0]), direction.map(|[part]| bits(part))), expected[0]);
        }
    }
}

fn directions_are_level_unit_vectors<T: Real>() {
    for seed in 10..16 {
        let mut scene = Scene::<T>::new(seed, 20);
        let (costs, goals) = (islands(&mut scene), scene.anywhere(4));
        for planet in on_every_backend(scene.planet) {
            let field = FlowField::new(&planet, scene.grid, &costs, &scene.points(&goals)).unwrap();
            for point in scene.generator.points::<T>(&scene.exact, 300) {
                let direction = DVec3::from(widen(field.direction(point)));
                let has_way = field.distance(point).into() < BLOCKED;
                assert!((direction.length() - f64::from(has_way)).abs() < bound::<T>());
                assert!(direction.dot(widen(planet.up(point)).into()).abs() < bound::<T>());
            }
        }
    }
}

fn a_goals_own_cell_leads_to_the_goal_itself<T: Real>() {
    for seed in 20..28 {
        let mut scene = Scene::<T>::new(seed, 8);
        let center = scene.generator.pick(&scene.centers);
        let near: Vec<_> = scene.anywhere(20).iter().map(|way| center + way * 0.03).collect();
        let farther = center + center.any_orthonormal_vector() * 0.04;
        let goal = near[0].normalize();
        let costs = scene.costs(|_, _| 3.0);
        // Neither the order nor the heights of the goals matter.
        for goals in [[goal, farther], [farther, goal * 2.0]] {
            let field = scene.field(&costs, &goals);
            let answers =
                scene.distances(&field, &near).into_iter().zip(scene.directions(&field, &near));
            for (place, (distance, direction)) in
                near.iter().map(|at| at.normalize()).zip(answers).skip(1)
            {
                assert!((distance - 3.0 * arc(place, goal)).abs() < 1e-4);
                assert!(arc(direction, goal.reject_from(place)) < 0.02);
            }
        }
        let (field, at_goal) = (scene.field(&costs, &[goal]), scene.point(goal));
        assert_eq!((field.distance(at_goal), field.direction(at_goal)), Default::default());
    }
}

fn cells_that_share_only_a_corner_are_not_joined<T: Real>() {
    let scene = Scene::<T>::new(30, 4);
    for home in 0..scene.centers.len() {
        let mut costs = vec![T::from(1.0); scene.centers.len()];
        for side in scene.grid.adjacent(home as u32) {
            costs[side as usize] = T::from_f64(BLOCKED);
        }
        let field = scene.field(&costs, &[scene.centers[home]]);
        let distances = scene.distances(&field, &scene.centers);
        assert!(
            (0..).zip(distances).all(|(cell, distance)| (distance < BLOCKED) == (cell == home))
        );
    }
}

fn a_rebuilt_field_equals_a_new_one<T: Real>() {
    let grid = CubeGrid::new(20).unwrap();
    let first = Planet::new(T::from(3.0)).unwrap();
    let mut field = FlowField::new(&first, grid, T::from(0.001), first.north_pole()).unwrap();
    for (seed, count) in (40..).zip([5, 0, 3000, 1]) {
        let mut scene = Scene::<T>::new(seed, grid.resolution());
        let (costs, goals) = (islands(&mut scene), scene.places(count));
        field.rebuild(&scene.planet, &costs, &scene.points(&goals)).unwrap();
        let points = scene.points(&scene.centers);
        assert_eq!(answers(&field, &points), answers(&scene.field(&costs, &goals), &points));
        assert_eq!(field.grid(), grid);
    }
}

fn a_field_is_the_same_on_any_threads<T: Real>() {
    let mut scene = Scene::<T>::new(50, 96);
    let (costs, goals) = (islands(&mut scene), scene.places(4));
    let (goals, points) = (scene.points(&goals), scene.points(&scene.centers));
    let [one, all] = [Threads::Single, Threads::Auto].map(|threads| {
        let planet = scene.planet.with_threads(threads);
        answers(&FlowField::new(&planet, scene.grid, &costs, &goals).unwrap(), &points)
    });
    assert!(one == all);
}

fn distances_are_in_proportion_to_costs<T: Real>() {
    let planet = Planet::new(T::from(1.0)).unwrap();
    let (goal, walker) = (narrow::<T, 3>([0.3, 1.0, 0.2]), narrow::<T, 3>([1.0, -0.4, 0.7]));
    let ask = |cost: f64| {
        let field = FlowField::new(&planet, CubeGrid::new(16).unwrap(), T::from_f64(cost), goal);
        let field = field.unwrap();
        (field.distance(walker).into() / cost, field.direction(walker))
    };
    let exponent = if size_of::<T>() == 4 { 120 } else { 900 };
    assert_eq!([-exponent, exponent].map(|exponent| ask(2_f64.powi(exponent))), [ask(1.0); 2]);
}
