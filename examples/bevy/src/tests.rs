//! The game's rules, run with no window.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use planetoid::Planet;

use crate::{LONGEST_TICK, birds, globe::Globe, ground, models::Paint, plane};

struct Game {
    world: World,
    planet: Planet<f32>,
}

impl Game {
    fn new(outside: bool) -> Self {
        let (mut world, globe) = (World::new(), Globe::new(outside).unwrap());
        let planet = globe.planet;
        world.insert_resource(globe);
        world.init_resource::<Assets<Mesh>>();
        world.init_resource::<Assets<StandardMaterial>>();
        world.init_resource::<Paint>();
        world.init_resource::<Time>();
        world.resource_mut::<Time>().advance_by(LONGEST_TICK);
        Self { world, planet }
    }

    fn run<M>(&mut self, system: impl IntoSystem<(), Result, M>) {
        self.world.run_system_once(system).unwrap().unwrap();
    }

    fn transforms(&mut self) -> Vec<Transform> {
        self.world.query::<&Transform>().iter(&self.world).copied().collect()
    }

    /// Where the plane is after each tick of a flight that holds these keys down.
    fn fly(&mut self, held: &[KeyCode], ticks: usize) -> Vec<Transform> {
        if self.transforms().is_empty() {
            self.run(plane::spawn);
        }
        let mut keys = ButtonInput::default();
        held.iter().for_each(|&key| keys.press(key));
        self.world.insert_resource(keys);
        let tick = |_| {
            self.run(plane::fly);
            self.transforms()[0]
        };
        (0..ticks).map(tick).collect()
    }

    fn up(&self, flier: &Transform) -> Vec3 {
        self.planet.up(flier.translation).into()
    }
}

fn both_faces() -> [Game; 2] {
    [false, true].map(Game::new)
}

#[test]
fn a_right_turn_from_north_banks_right_and_goes_east() {
    for mut game in both_faces() {
        let plane = game.fly(&[KeyCode::ArrowRight], 15)[14];
        assert!(plane.forward().dot(game.planet.frame(plane.translation).east.into()) > 0.5);
        assert!(plane.right().dot(game.up(&plane)) < -0.5);
        assert!(plane.forward().dot(game.up(&plane)).abs() < 0.01, "it should stay level");
    }
}

#[test]
fn the_plane_loops() {
    for mut game in both_faces() {
        let path = game.fly(&[KeyCode::ArrowUp], 48);
        let upright = |tick: usize| path[tick].up().dot(game.up(&path[tick]));
        assert!(upright(24) < -0.9 && upright(47) > 0.9);
    }
}

#[test]
fn the_plane_crosses_the_centre() {
    let mut game = Game::new(false);
    game.fly(&[KeyCode::ArrowUp], 12);
    let path = game.fly(&[KeyCode::Space], 50);
    assert!(path.iter().any(|plane| plane.translation.length() < 15.0));
    assert!(game.up(&path[0]).dot(game.up(&path[49])) < -0.9);
}

#[test]
fn a_dive_stops_at_the_ground() {
    for mut game in both_faces() {
        let mut least = f32::INFINITY;
        for plane in game.fly(&[KeyCode::ArrowDown, KeyCode::Space], 300) {
            let (surface, _) = game.world.resource::<Globe>().surface(plane.translation).unwrap();
            least = least.min(game.planet.height(plane.translation) - surface);
        }
        assert!((3.0..5.0).contains(&least), "{least}");
    }
}

#[test]
fn a_climb_levels_out_at_the_ceiling() {
    let mut game = Game::new(true);
    game.fly(&[KeyCode::ArrowUp], 10);
    let plane = game.fly(&[], 60)[59];
    assert!((game.planet.height(plane.translation) - 150.0).abs() < 1.0);
    assert!(plane.forward().dot(game.up(&plane)).abs() < 0.01);

    let plane = game.fly(&[KeyCode::ArrowRight], 15)[14];
    assert!(plane.right().dot(game.up(&plane)) < -0.5, "it should still bank");
}

#[test]
fn birds_bank_into_their_turns() {
    for mut game in both_faces() {
        game.run(birds::spawn);
        game.run(birds::fly);
        let before = game.transforms();
        game.run(birds::fly);
        let after = game.transforms();
        let agrees = |(old, new): &(&Transform, Transform)| {
            let turned_right = new.forward().dot(old.forward().cross(game.up(old))) > 0.0;
            turned_right == (new.right().dot(game.up(new)) < 0.0)
        };
        assert!(before.iter().zip(after).filter(agrees).count() > before.len() * 9 / 10);
    }
}

#[test]
fn a_crater_meshes_only_the_tiles_that_it_touches() {
    let mut game = Game::new(false);
    game.run(ground::spawn);
    game.world.add_observer(ground::dig);
    // Four tiles meet in the middle of a face, and three at a corner of the cube.
    for (point, tiles) in [(Vec3::Z, 4), (Vec3::ONE, 3)] {
        game.world.clear_trackers();
        game.world.trigger(ground::Dig(point));
        let mut changed = game.world.query_filtered::<(), Changed<Mesh3d>>();
        assert_eq!(changed.iter(&game.world).count(), tiles);
    }
}

#[test]
fn craters_leave_no_seams() {
    let mut game = Game::new(false);
    game.run(ground::spawn);
    game.world.add_observer(ground::dig);
    // The rims of these fall at every distance from the edges of tiles and of the cube's faces.
    for step in 0..12 {
        let (along, aside) = (0.15 * step as f32 - 0.8, 0.04 + 0.004 * step as f32);
        game.world.trigger(ground::Dig(vec3(along, aside, 1.0)));
        game.world.trigger(ground::Dig(vec3(-1.0, 2.0 * aside - 1.0, along)));
    }

    // A second set of tiles is meshed from the land as it now is.
    game.run(ground::spawn);
    let mut tiles = game.world.query_filtered::<&Mesh3d, With<ground::Tile>>();
    let meshes = game.world.resource::<Assets<Mesh>>();
    for attribute in [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL] {
        let values = |tile| meshes.get(tile).unwrap().attribute(attribute).unwrap().as_float3();
        let all: Vec<_> = tiles.iter(&game.world).flat_map(|tile| values(tile).unwrap()).collect();
        let (kept, fresh) = all.split_at(all.len() / 2);
        for (&&kept, &&fresh) in kept.iter().zip(fresh) {
            assert!(Vec3::from(kept).distance(fresh.into()) < 1e-3, "{}", attribute.name);
        }
    }
}
