//! A small game whose every result goes into one hash. With the `deterministic` feature, the hash
//! is the same on every back end and processor.

mod ground;
mod routes;

use planetoid::{
    Backend, Coordinates, Error, Falloff, Frames, Gravity, NeighborIndex, Neighbors, Planet, Quats,
    Real, Scratch, Search, Sum, Vec2s, Vec3s,
};

use super::bits;

/// The hashes in `f32` and in `f64`.
pub const EXPECTED: [u64; 2] = [0x863af143dd42a3e7, 0x162e8b070bdc2c32];

const BIRDS: usize = 83;
const TICKS: usize = 1000;

struct Hash(u64);

impl Hash {
    fn add(&mut self, value: u64) {
        self.0 = (self.0.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn add_columns<T: Real, const N: usize>(&mut self, columns: [&[T]; N]) {
        columns.into_iter().flatten().for_each(|&value| self.add(bits(value)));
    }

    fn add_neighbors<T: Real>(&mut self, found: &Neighbors<T>) {
        for (entity, other, distance) in found.pairs() {
            self.add(u64::from(entity) << 32 | u64::from(other));
            self.add(bits(distance));
        }
    }

    /// From -1 to 1, by integer arithmetic alone.
    fn random<T: Real>(&mut self) -> T {
        self.add(1);
        T::from((self.0 >> 44) as f32 / (1 << 19) as f32 - 1.0)
    }
}

pub fn play<T: Real>(backend: Backend) -> Result<u64, Error> {
    let (real, mut hash) = (|value: f32| T::from(value), Hash(1));
    let start = Planet::new(real(100.0))?
        .with_center([3.0, -2.0, 1.0].map(real))?
        .with_angular_velocity([0.01, 0.2, 0.03].map(real))?
        .with_backend(backend)?;
    let mut planet = start;
    let mut random = |size| {
        (0..BIRDS).map(|_| [0; 3].map(|_| hash.random::<T>() * real(size))).collect::<Vec3s<T>>()
    };
    let (mut birds, mut velocities) = (random(100.0), random(20.0));
    birds.set(0, planet.north_pole());
    birds.set(1, planet.center());
    birds.set(2, planet.north_pole());
    let (mut found, mut frames, mut places) = (Neighbors::new(), Frames::new(), Coordinates::new());
    let (mut vectors, mut rotations, mut marks, mut numbers) =
        (Vec3s::new(), Quats::new(), Vec2s::new(), Vec::new());
    let (mut in_world, mut grounded) = (Quats::new(), Vec::new());
    let mut index = NeighborIndex::in_space(&planet, &birds)?;
    let teams: Vec<u32> = (0..BIRDS).map(|bird| 1 << (bird % 3)).collect();
    let (mut touching, mut scratch) = (Neighbors::new(), Scratch::new());
    let mut sums: [Vec3s<T>; 3] = Default::default();

    for tick in 1..=TICKS {
        planet.frames_and_coordinates(&birds, &mut frames, &mut places)?;
        hash.add_columns(frames.columns());
        hash.add_columns(places.columns());
        planet.positions(&places, &mut birds)?;

        planet.neighbors_within(&birds, real(40.0), &mut found)?;
        hash.add_neighbors(&found);
        planet.nearest_neighbors(&birds, 3, &mut found)?;
        hash.add_neighbors(&found);
        index.rebuild(&planet, &birds)?;
        index.set_groups(&teams)?;
        index.set_radii(real(15.0))?;
        index.find_among(Search::touching(real(5.0)).matching(0b11).once(), &mut touching)?;
        hash.add_neighbors(&touching);
        let on_surface = NeighborIndex::new(&planet, &birds)?;
        // These take a tenth of the ticks, which keeps the game quick under emulation.
        let cone = Search::within(real(70.0)).facing(&velocities, real(50.0));
        let ray = Search::touching(real(1.0)).along(&velocities, real(80.0));
        for (index, aim) in [(&index, cone), (&on_surface, cone), (&index, ray)] {
            for search in [aim, aim.nearest(2)].into_iter().filter(|_| tick % 10 == 0) {
                index.find_among(search, &mut touching)?;
                hash.add_neighbors(&touching);
            }
        }
        for (index, search) in [
            (&index, Search::within(real(50.0))),
            (&on_surface, Search::within(real(40.0))),
            (&index, Search::within(real(90.0)).nearest(5)),
        ] {
            let [flow, crowding, ways] = &mut sums;
            let terms = &mut [
                Sum::vectors(&velocities, flow).mean(),
                Sum::offsets(crowding).weighted(Falloff::InverseSquare { near: real(1.0) }),
                Sum::directions(ways).weighted(Falloff::Overlap),
                Sum::weights(&mut numbers).weighted(Falloff::Smooth(real(45.0))),
            ];
            index.sum_among(search, terms, &mut scratch)?;
            hash.add_columns([&numbers]);
            sums.iter().for_each(|sum| hash.add_columns(sum.columns()));
        }
        planet.add_scaled(&mut velocities, &sums[1], real(-5.0))?;
        planet.clamp_lengths(&mut velocities, real(1.0), real(30.0))?;
        let nearest: Vec3s<T> =
            (0..BIRDS).filter_map(|bird| birds.get(found.indices(bird)[0] as usize)).collect();
        planet.distances(&birds, &nearest, &mut numbers)?;
        hash.add_columns([&numbers]);
        planet.bearings(&birds, &nearest, &mut numbers)?;

        planet.turn(&mut velocities, &birds, &numbers)?;
        planet.advance(&mut birds, &mut velocities, real(0.05))?;
        planet.move_toward(
            &mut birds,
            planet.mean_position(&nearest)?.unwrap_or_default(),
            real(0.01),
        )?;
        planet.clamp_heights(&mut birds, real(1.0), real(30.0))?;
        planet.gravities(&birds, Gravity::InverseSquare(real(9.8)), &mut vectors)?;
        planet.orientations(&birds, &velocities, &mut rotations)?;
        planet.to_minimap(&birds, planet.east_pole(), planet.north_pole(), &mut marks)?;
        hash.add_columns(vectors.columns());
        hash.add_columns(rotations.columns());
        hash.add_columns(marks.columns());
        planet.attitudes(&birds, &velocities, &numbers, &mut rotations)?;
        planet.rotations_to_world(&rotations, &mut in_world)?;
        hash.add_columns(in_world.columns());
        planet.nearest_on_segments(&birds, &nearest, planet.north_pole(), &mut vectors)?;
        hash.add_columns(vectors.columns());
        planet.free_fall(&mut birds, &mut velocities, Gravity::Constant(real(0.5)), real(0.05))?;
        planet.land(&mut birds, &mut velocities, real(2.0), &mut grounded)?;
        grounded.iter().for_each(|&grounded| hash.add(grounded.into()));
        planet = start.at(tick as f64 * 0.05)?;
    }
    ground::play(&planet, &mut hash)?;
    ground::play(&planet.inverted(), &mut hash)?;
    routes::play(&planet, &mut hash)?;
    Ok(hash.0)
}
