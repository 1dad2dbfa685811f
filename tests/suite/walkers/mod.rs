//! Landing, and the manual's tick for walkers as it is written there.

use glam::Vec3;

use crate::support::planets;

include!("recipe.rs");

#[test]
fn the_recipe_is_the_one_in_the_manual() {
    assert!(include_str!("../../../docs/recipes.md").contains(include_str!("recipe.rs")));
}

fn both_faces(radius: f64) -> impl Iterator<Item = Planet<f32>> {
    planets(radius).flat_map(|planet| [planet, planet.inverted()])
}

/// Walkers at 5 m/s on floors of height 2: along the equator, over the poles, and between.
fn walkers(planet: &Planet<f32>) -> Walkers {
    let mut walkers = Walkers::default();
    for bearing_deg in [90.0, 0.0, 37.0, 90.0, 0.0, 37.0] {
        let start = planet.at_height(planet.east_pole(), 2.0);
        let heading = planet.turn_one(planet.frame(start).north, start, bearing_deg);
        walkers.positions.push(start);
        walkers.velocities.push(Vec3::from(heading) * 5.0);
        walkers.headings.push(heading);
        walkers.floors.push(2.0);
    }
    walkers
}

/// The first three only walk, and the others jump every five seconds.
fn walk_for_an_hour(planet: Planet<f32>, rate: usize) -> Result<(), Error> {
    let (mut it, mut in_the_air) = (walkers(&planet), [0; 6]);
    for _ in 0..3600 / 5 {
        (3..6).for_each(|row| jump(&planet, &mut it, row, 4.0));
        for _ in 0..5 * rate {
            tick(&planet, &mut it, 1.0 / rate as f32)?;
            (0..6).for_each(|row| in_the_air[row] += usize::from(!it.grounded[row]));
        }
        for (row, position) in it.positions.iter().enumerate() {
            let [velocity, heading] =
                [&it.velocities, &it.headings].map(|column| Vec3::from(column.get(row).unwrap()));
            let case = format_args!("walker {row} at {rate} Hz on {planet:?}");
            assert!((velocity.length() / 5.0 - 1.0).abs() < 0.002, "{velocity} for {case}");
            assert!(heading.distance(velocity / 5.0) < 0.02, "{heading} for {case}");
            assert!((planet.height(position) - 2.0).abs() < 1e-3, "{position:?} for {case}");
        }
    }
    // A jump at 4 m/s lasts 0.82 s on a flat world, and the curve of this one changes that a little.
    let seconds_a_jump = in_the_air.map(|ticks| ticks as f32 / rate as f32 / 720.0);
    assert_eq!(in_the_air[..3], [0; 3]);
    assert!(seconds_a_jump[3..].iter().all(|s| (0.7..0.9).contains(s)), "{seconds_a_jump:?}");
    Ok(())
}

#[test]
fn walkers_keep_their_speed_for_an_hour_at_any_tick_rate() -> Result<(), Error> {
    for planet in both_faces(50.0) {
        walk_for_an_hour(planet, 60)?;
    }
    for (radius, rate) in [(50.0, 20), (50.0, 240), (500.0, 30), (500.0, 144), (5000.0, 60)] {
        let planet = Planet::new(radius)?;
        walk_for_an_hour(planet, rate)?;
        walk_for_an_hour(planet.inverted(), rate)?;
    }
    Ok(())
}

#[test]
fn walkers_who_stand_still_stay_put_for_an_hour() -> Result<(), Error> {
    let near = Planet::new(500.0)?;
    let far = Planet::new(50.0)?.with_center([1000.0, 300.0, -700.0])?;
    for planet in [near, near.inverted(), far, far.inverted()] {
        let mut it = Walkers::default();
        for row in 0..64 {
            let distance = planet.radius() * row as f32 / 20.0;
            it.positions.push(planet.destination(planet.east_pole(), 137.5 * row as f32, distance));
        }
        it.velocities.resize(64, [0.0; 3]);
        it.headings.resize(64, [0.0, 1.0, 0.0]);
        it.floors.resize(64, 0.0);
        let starts = it.positions.clone();
        for _ in 0..3600 * 60 {
            tick(&planet, &mut it, 1.0 / 60.0)?;
            assert_eq!(it.grounded, [true; 64]);
        }
        let mut crept = Vec::new();
        planet.distances(&starts, &it.positions, &mut crept)?;
        assert!(crept.iter().all(|&distance| distance < 0.01), "{crept:?} on {planet:?}");
    }
    Ok(())
}

/// So far from the origin, the first tick of a jump rises by less than rounding could account for.
#[test]
fn a_jump_leaves_the_ground_at_once() -> Result<(), Error> {
    let planet = Planet::new(500.0)?.with_center([30_000.0, 0.0, 0.0])?;
    let mut it = walkers(&planet);
    (0..100).try_for_each(|_| tick(&planet, &mut it, 1.0 / 1000.0))?;
    jump(&planet, &mut it, 0, 3.0);
    tick(&planet, &mut it, 1.0 / 1000.0)?;
    assert!(!it.grounded[0] && it.grounded[1]);
    Ok(())
}

#[test]
fn only_the_downward_part_of_a_velocity_is_lost() {
    for planet in both_faces(128.0) {
        let (position, up) = ([0.0, 128.0, 0.0], planet.up([0.0, 128.0, 0.0])[1]);
        let landed = |climb: f32, floor| planet.land_one(position, [3.0, climb * up, 0.0], floor);
        assert_eq!(landed(-2.0, 0.0), (position, [3.0, 0.0, 0.0], true));
        assert_eq!(landed(2.0, 0.0), (position, [3.0, 2.0 * up, 0.0], true));
        for floor in [-0.01, f32::NEG_INFINITY] {
            assert_eq!(landed(-2.0, floor), (position, [3.0, -2.0 * up, 0.0], false));
        }
        let (position, velocity, grounded) = landed(-2.0, f32::INFINITY);
        assert!(position.iter().chain(&velocity).all(|part| part.is_nan()) && !grounded);
    }
    let hollow = Planet::new(128.0_f32).unwrap().inverted();
    let at_the_center = hollow.land_one([0.0, 64.0, 0.0], [3.0, 2.0, 0.0], 200.0);
    assert_eq!(at_the_center, ([0.0; 3], [3.0, 0.0, 0.0], true));
}

#[test]
fn columns_of_different_lengths_change_nothing() {
    let planet = Planet::new(50.0).unwrap();
    let (mut it, before) = (walkers(&planet), walkers(&planet));
    let mut grounded = vec![true];
    let error = planet.land(&mut it.positions, &mut it.velocities, &[9.0; 2], &mut grounded);
    assert!(error.unwrap_err().to_string().contains("`floors` has length 2"));
    let error = planet.land(&mut it.positions, &mut Vec3s::new(), 9.0, &mut grounded);
    assert!(error.unwrap_err().to_string().contains("`velocities` has length 0"));
    assert!(it.positions == before.positions && it.velocities == before.velocities);
    assert_eq!(grounded, [true]);
}
