//! What a field refuses, and what it leaves out.

use planetoid::{Columns, ColumnsMut, CubeGrid, Error, FlowField, Real, Vec3s};

use super::consistency::answers;
use super::scene::{BLOCKED, Scene};

in_both_precisions!(
    a_refused_rebuild_names_its_cause_and_changes_nothing,
    too_fine_a_grid_is_refused,
    outputs_of_the_wrong_length_are_refused,
    goals_that_are_blocked_or_not_finite_are_left_out,
);

fn a_refused_rebuild_names_its_cause_and_changes_nothing<T: Real>() {
    let mut scene = Scene::<T>::new(1, 4);
    let (costs, goals) = (scene.costs(|_, generator| generator.between(1.0, 2.0)), scene.places(2));
    let (mut field, points) = (scene.field(&costs, &goals), scene.points(&scene.centers));
    let before = answers(&field, &points);
    let other = Scene::<T>::new(2, 4).planet;
    let (goal, text) = (other.north_pole(), |error: Error| error.to_string());

    let requirement = "`costs` must be above 0, or infinite for a blocked cell, but is";
    for (cell, bad) in [(0, f32::NAN), (95, 0.0), (40, -0.0), (7, -1.0), (8, f32::NEG_INFINITY)] {
        let mut costs = costs.clone();
        costs[cell] = T::from(bad);
        let expected = format!("{requirement} {bad:?} in cell {cell}");
        assert_eq!(field.rebuild(&other, &costs, goal).map_err(text), Err(expected.clone()));
        assert_eq!(text(FlowField::new(&other, scene.grid, &costs, goal).unwrap_err()), expected);
        let expected = format!("{requirement} {bad:?}");
        assert_eq!(field.rebuild(&other, T::from(bad), goal).map_err(text), Err(expected));
    }
    for len in [0, 1, 95, 97] {
        let expected =
            Error::LengthMismatch { argument: "costs", len, other: "grid", expected: 96 };
        assert_eq!(field.rebuild(&other, &vec![T::from(1.0); len], goal), Err(expected));
    }
    assert_eq!(
        field.rebuild(&other, &costs, Columns([&goal, &goal, &goal[..2]])).map_err(text),
        Err("the columns of `goals` differ in length: 3 and 2".into())
    );
    assert_eq!(answers(&field, &points), before);
}

fn too_fine_a_grid_is_refused<T: Real>() {
    let planet = Scene::<T>::new(3, 1).planet;
    for resolution in [FlowField::<T>::MAX_RESOLUTION + 1, CubeGrid::MAX_RESOLUTION] {
        let grid = CubeGrid::new(resolution).unwrap();
        let error = FlowField::new(&planet, grid, T::from(1.0), planet.north_pole()).unwrap_err();
        let expected = format!("`grid` must be of a resolution up to 4096, but is {resolution}");
        assert_eq!(error.to_string(), expected);
    }
}

fn outputs_of_the_wrong_length_are_refused<T: Real>() {
    let mut scene = Scene::<T>::new(4, 2);
    let (costs, places) = (scene.costs(|_, _| 1.0), scene.places(3));
    let (field, points) = (scene.field(&costs, &places[..1]), scene.points(&places));
    let expected =
        Err(Error::LengthMismatch { argument: "out", len: 2, other: "points", expected: 3 });
    let mut out = [[T::from(7.0); 2]; 3];
    let [x, y, z] = &mut out;
    assert_eq!(field.distances(&points, x), expected);
    assert_eq!(field.directions(&points, &mut ColumnsMut([x, y, z])), expected);
    assert_eq!(out, [[T::from(7.0); 2]; 3]);
}

fn goals_that_are_blocked_or_not_finite_are_left_out<T: Real>() {
    let mut scene = Scene::<T>::new(5, 6);
    let costs = scene.costs(|center, _| if center.y > 0.5 { BLOCKED } else { 1.0 });
    let points = scene.points(&scene.centers);
    let ask = |goals: &[[T; 3]]| {
        let field = FlowField::new(&scene.planet, scene.grid, &costs, &Vec3s::from(goals));
        answers(&field.unwrap(), &points)
    };
    let mut useless = vec![[T::from(f32::NAN); 3], [T::from(f32::INFINITY); 3]];
    useless.extend(
        points.iter().zip(&costs).filter(|row| (*row.1).into() == BLOCKED).map(|row| row.0),
    );

    let empty = vec![(BLOCKED.to_bits(), [0; 3]); points.len()];
    assert_eq!([ask(&[]), ask(&useless)], [empty.clone(), empty.clone()]);
    let goal = scene.point(glam::DVec3::NEG_Y);
    useless.push(goal);
    assert!(ask(&useless) == ask(&[goal]) && ask(&[goal]) != empty);
}
