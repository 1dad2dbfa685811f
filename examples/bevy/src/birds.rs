//! Flocks. Each bird is an entity. A tick gathers them into columns, moves them all in a few batch
//! calls, and writes them back.

use bevy::prelude::*;
use planetoid::{Falloff, Gravity, NeighborIndex, Quats, Scratch, Search, Sum, Vec3s};

use crate::{
    globe::Globe,
    models::{self, PINK, Paint},
};

const FLOCKS: usize = 100;
const BIRDS_IN_A_FLOCK: usize = 40;
const SPEED: f32 = 16.0;
const SIGHT: f32 = 18.0;
/// How strongly a bird flies as its neighbours do, is drawn to their middle, and keeps off each.
const ALIGNMENT: f32 = 1.5;
const COHESION: f32 = 1.0;
const SEPARATION: f32 = -25.0;
/// Weight minus lift, which draws a bird to a height of 40.
const PULL: Gravity<f32> = Gravity::Ramp { heights: [20.0, 60.0], strengths: [-8.0, 8.0] };
const CLEARANCE: f32 = 3.0;
/// The sideways acceleration at which a bird banks by 45 degrees.
const HARD_TURN: f32 = 6.0;

#[derive(Component)]
pub struct Bird {
    velocity: Vec3,
    bank_deg: f32,
}

/// These are kept between ticks, so that their memory is reused.
#[derive(Default)]
pub struct Columns {
    positions: Vec3s<f32>,
    velocities: Vec3s<f32>,
    flow: Vec3s<f32>,
    middle: Vec3s<f32>,
    crowding: Vec3s<f32>,
    pull: Vec3s<f32>,
    rights: Vec3s<f32>,
    floors: Vec<f32>,
    banks: Vec<f32>,
    rotations: Quats<f32>,
    scratch: Scratch<f32>,
}

/// Finds each bird's neighbours. It is rebuilt each tick, in the same memory.
#[derive(Resource)]
pub struct Index(NeighborIndex<f32>);

pub fn spawn(
    mut commands: Commands,
    globe: Res<Globe>,
    paint: Res<Paint>,
    mut meshes: ResMut<Assets<Mesh>>,
) -> Result {
    let (planet, mut rng) = (globe.planet, fastrand::Rng::with_seed(2));
    let mesh = meshes.add(models::bird(PINK)?);
    for _ in 0..FLOCKS {
        let home =
            planet.scatter_one(planet.north_pole(), f32::INFINITY, [rng.f32(), rng.f32()])?;
        let heading = planet.turn_one(planet.frame(home).north, home, 360.0 * rng.f32());
        for _ in 0..BIRDS_IN_A_FLOCK {
            let spot = planet.scatter_one(home, SIGHT, [rng.f32(), rng.f32()])?;
            commands.spawn((
                Bird { velocity: Vec3::from(heading) * SPEED, bank_deg: 0.0 },
                Transform::from_translation(planet.at_height(spot, 35.0 + 10.0 * rng.f32()).into()),
                Mesh3d(mesh.clone()),
                paint.material(),
            ));
        }
    }
    commands.insert_resource(Index(NeighborIndex::in_space(&planet, &Vec3s::new())?));
    Ok(())
}

pub fn fly(
    time: Res<Time>,
    globe: Res<Globe>,
    mut birds: Query<(&mut Transform, &mut Bird)>,
    mut index: ResMut<Index>,
    mut columns: Local<Columns>,
) -> Result {
    let (planet, dt, it) = (globe.planet, time.delta_secs(), &mut *columns);

    // Gather the entities into columns.
    it.positions.clear();
    it.positions.extend(birds.iter().map(|(transform, _)| transform.translation));
    it.velocities.clear();
    it.velocities.extend(birds.iter().map(|(_, bird)| bird.velocity));
    it.banks.clear();
    it.banks.extend(birds.iter().map(|(_, bird)| bird.bank_deg));

    // Find the unit vector to each bird's right, before it steers.
    it.rights.clone_from(&it.velocities);
    planet.flatten(&mut it.rights, &it.positions)?;
    planet.turn(&mut it.rights, &it.positions, 90.0)?;
    planet.clamp_lengths(&mut it.rights, 1.0, 1.0)?;

    // Steer by the neighbours and by the height.
    index.0.rebuild(&planet, &it.positions)?;
    let sums = &mut [
        Sum::vectors(&it.velocities, &mut it.flow).mean(),
        Sum::offsets(&mut it.middle).mean(),
        Sum::offsets(&mut it.crowding).weighted(Falloff::InverseSquare { near: 0.5 }),
    ];
    index.0.sum_among(Search::within(SIGHT), sums, &mut it.scratch)?;
    planet.gravities(&it.positions, PULL, &mut it.pull)?;
    planet.add_scaled(&mut it.pull, &it.flow, ALIGNMENT)?;
    planet.add_scaled(&mut it.pull, &it.middle, COHESION)?;
    planet.add_scaled(&mut it.pull, &it.crowding, SEPARATION)?;
    planet.add_scaled(&mut it.velocities, &it.pull, dt)?;
    planet.clamp_lengths(&mut it.velocities, SPEED, SPEED)?;

    // Bank toward the side that the bird is pulled to.
    for (bank, (pull, right)) in it.banks.iter_mut().zip(it.pull.iter().zip(&it.rights)) {
        let rightward = Vec3::from(pull).dot(right.into());
        bank.smooth_nudge(&(rightward / HARD_TURN).atan().to_degrees(), 4.0, dt);
    }

    // Move, and stay above the land and the sea.
    planet.advance(&mut it.positions, &mut it.velocities, dt)?;
    planet.ground_heights(&globe.land, &it.positions, &mut it.floors)?;
    it.floors.iter_mut().for_each(|floor| *floor = floor.max(0.0) + CLEARANCE);
    planet.clamp_heights(&mut it.positions, &it.floors, f32::INFINITY)?;
    planet.attitudes(&it.positions, &it.velocities, &it.banks, &mut it.rotations)?;

    // Write back. Within one run of a system, a query always visits its entities in one order.
    let rows = it.positions.iter().zip(&it.rotations).zip(it.velocities.iter().zip(&it.banks));
    for ((mut transform, mut bird), ((position, rotation), (velocity, &bank_deg))) in
        birds.iter_mut().zip(rows)
    {
        transform.translation = position.into();
        transform.rotation = Quat::from_array(rotation);
        *bird = Bird { velocity: velocity.into(), bank_deg };
    }
    Ok(())
}
