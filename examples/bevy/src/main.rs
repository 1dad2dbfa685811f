//! Flies birds round a planet in a `bevy_ecs` system, and times that against the per-entity glam
//! system that it replaces: `cargo run --release --manifest-path examples/bevy/Cargo.toml`.

use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use glam::{Mat3, Quat, Vec3};
use planetoid::{Planet, Quats, Threads, Vec3s};

const DT: f32 = 1.0 / 60.0;
const TICKS: usize = 200;
const RADIUS: f32 = 500.0;
const CEILING: f32 = 50.0;

/// The part of Bevy's `Transform` that a bird needs.
#[derive(Component)]
struct Transform {
    translation: Vec3,
    rotation: Quat,
}

#[derive(Component)]
struct Velocity(Vec3);

#[derive(Resource)]
struct Ground(Planet<f32>);

/// Kept between ticks, so that the system allocates nothing.
#[derive(Default)]
struct Buffers {
    positions: Vec3s<f32>,
    velocities: Vec3s<f32>,
    rotations: Quats<f32>,
}

fn fly_in_batches(
    ground: Res<Ground>,
    mut birds: Query<(&mut Transform, &mut Velocity)>,
    mut buffers: Local<Buffers>,
) -> Result {
    let (planet, Buffers { positions, velocities, rotations }) = (ground.0, &mut *buffers);
    positions.clear();
    velocities.clear();
    positions.extend(birds.iter().map(|(transform, _)| transform.translation));
    velocities.extend(birds.iter().map(|(_, velocity)| velocity.0));

    planet.advance(positions, velocities, DT)?;
    planet.clamp_heights(positions, 0.0, CEILING)?;
    planet.orientations(&positions, &velocities, rotations)?;

    // A query that nothing has changed visits its entities in the same order again.
    let results = positions.iter().zip(velocities.iter()).zip(rotations.iter());
    for ((mut transform, mut velocity), ((position, heading), rotation)) in
        birds.iter_mut().zip(results)
    {
        *transform =
            Transform { translation: position.into(), rotation: Quat::from_array(rotation) };
        velocity.0 = heading.into();
    }
    Ok(())
}

fn fly_one_by_one(mut birds: Query<(&mut Transform, &mut Velocity)>) {
    for (mut transform, mut velocity) in &mut birds {
        let (up, length) = transform.translation.normalize_and_length();
        let (axis, speed) = up.cross(velocity.0).normalize_and_length();
        let turn = Quat::from_axis_angle(axis, speed * DT / length);
        let length = (length + velocity.0.dot(up) * DT).clamp(RADIUS, RADIUS + CEILING);
        let (up, right) = (turn * up, -axis);
        let rotation = Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up)));
        *transform = Transform { translation: up * length, rotation };
        velocity.0 = turn * velocity.0;
    }
}

/// The quickest tick, and where the birds end up.
fn race(len: usize, mut schedule: Schedule) -> Result<(Duration, Vec<(Vec3, Quat)>)> {
    let (planet, mut world) = (Planet::new(RADIUS)?.with_threads(Threads::Single), World::new());
    world.insert_resource(Ground(planet));
    for bird in 0..len {
        let (turn, share) = (bird as f32 * 137.5, (bird as f32 + 0.5) / len as f32);
        let translation = Vec3::from(planet.destination(
            [0.0, 520.0, 0.0],
            turn,
            (1.0 - 2.0 * share).acos() * RADIUS,
        ));
        let velocity =
            Vec3::from(planet.turn_one(planet.frame(translation).north, translation, turn)) * 20.0;
        world.spawn((Transform { translation, rotation: Quat::IDENTITY }, Velocity(velocity)));
    }
    let tick = |_| {
        let start = Instant::now();
        schedule.run(&mut world);
        start.elapsed()
    };
    let best = (0..TICKS).map(tick).min().unwrap_or_default();
    Ok((
        best,
        world
            .query::<&Transform>()
            .iter(&world)
            .map(|bird| (bird.translation, bird.rotation))
            .collect(),
    ))
}

fn main() -> Result {
    for len in [100, 5_000, 50_000, 500_000] {
        let (mut batched, mut plain) = (Schedule::default(), Schedule::default());
        batched.add_systems(fly_in_batches);
        plain.add_systems(fly_one_by_one);
        let ((ours, got), (theirs, expected)) = (race(len, batched)?, race(len, plain)?);
        let agree = |(a, b): (&(Vec3, Quat), &(Vec3, Quat))| {
            a.0.distance(b.0) < 0.05 && a.1.dot(b.1).abs() > 0.9999
        };
        assert!(got.iter().zip(&expected).all(agree), "the two systems parted ways");
        let ratio = theirs.as_secs_f64() / ours.as_secs_f64();
        println!("{len:>7} birds: planetoid {ours:>9.1?}, glam {theirs:>9.1?}, {ratio:.1}x");
    }
    Ok(())
}
