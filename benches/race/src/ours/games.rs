//! Whole games, to race threads with: a dozen middling crowds, and the `armies` example.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use planetoid::{
    Error, Falloff, NeighborIndex, Neighbors, Planet, Quats, Scratch, Search, Sum, Terrain, Vec2s,
    Vec3s, gather,
};
use race::{Job, Request, data};

use crate::army::{Armies, Walkers};
use crate::islands::Islands;
use crate::timed;

/// The sizes of the three crowds on each of four planets.
const CROWDS: [[usize; 3]; 4] =
    [[22_000, 4000, 1500], [15_000, 6000, 2000], [11_000, 8000, 2500], [9000, 5000, 3000]];

pub fn job(settings: Planet<f32>, request: &Request) -> Option<Job> {
    let planet = Planet::new(1000.0).ok()?.with_threads(settings.threads());
    let planet = planet.with_backend(settings.backend()).ok()?;
    let mut tick: Box<dyn FnMut() -> Result<(), Error>> = match request.job() {
        "crowds" => {
            let mut worlds = CROWDS.map(|sizes| World::new(planet, sizes).unwrap());
            Box::new(move || worlds.iter_mut().try_for_each(World::tick))
        }
        "armies" => {
            let mut armies = Armies::new(Islands::new(planet).ok()?, 100_000).ok()?;
            let mut tick = move || armies.tick(|_| ());
            (0..100).try_for_each(|_| tick()).ok()?;
            Box::new(tick)
        }
        // A quarter of the walkers ask for their four nearest enemies in sight.
        "nearest_enemies" => {
            let mut armies = Armies::new(Islands::new(planet).ok()?, 100_000).ok()?;
            (0..50).try_for_each(|_| armies.tick(|_| ())).ok()?;
            let Walkers { positions, teams, .. } = armies.walkers;
            let mut index = NeighborIndex::in_space(&planet, &positions).ok()?;
            index.set_groups(&teams).ok()?;
            let askers: Vec3s<f32> = positions.iter().step_by(4).collect();
            let enemies: Vec<u32> = teams.iter().step_by(4).map(|team| !team).collect();
            let mut found = Neighbors::new();
            return timed(move || {
                index.find(&askers, Search::within(60.0).matching(&enemies).nearest(4), &mut found)
            });
        }
        _ => return None,
    };
    let others = request.has("busy").then(BusyThreads::start);
    timed(move || {
        let _running = &others;
        (0..race::GAME_TICKS).try_for_each(|_| tick())
    })
}

/// A program's own threads, one for each core, which spin until this is dropped.
struct BusyThreads(Arc<AtomicBool>);

impl BusyThreads {
    fn start() -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            let stop = stop.clone();
            std::thread::spawn(move || {
                while !stop.load(Relaxed) {
                    std::hint::spin_loop();
                }
            });
        }
        Self(stop)
    }
}

impl Drop for BusyThreads {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

struct World {
    planet: Planet<f32>,
    terrain: Terrain<f32>,
    crowds: Vec<Crowd>,
}

/// A herd that walks together over the ground, and of which each member looks for a beacon.
struct Crowd {
    positions: Vec3s<f32>,
    velocities: Vec3s<f32>,
    beacon: [f32; 3],
    index: NeighborIndex<f32>,
    scratch: Scratch<f32>,
    flow: Vec3s<f32>,
    crowding: Vec3s<f32>,
    heights: Vec<f32>,
    normals: Vec3s<f32>,
    rotations: Quats<f32>,
    sees_beacon: Vec<bool>,
}

impl World {
    fn new(planet: Planet<f32>, sizes: [usize; 3]) -> Result<Self, Error> {
        let hills = |[x, y, z]: [f32; 3]| 6.0 * (30.0 * x).sin() * (23.0 * y + 17.0 * z).sin();
        let homes = [planet.north_pole(), planet.east_pole(), [-600.0, -800.0, 0.0]];
        let crowds = sizes.into_iter().zip(homes).map(|(len, home)| Crowd::new(&planet, len, home));
        Ok(Self {
            planet,
            terrain: Terrain::from_fn(128, hills)?,
            crowds: crowds.collect::<Result<_, _>>()?,
        })
    }

    fn tick(&mut self) -> Result<(), Error> {
        self.crowds.iter_mut().try_for_each(|crowd| crowd.tick(&self.planet, &self.terrain))
    }
}

impl Crowd {
    /// Each member has about 16 others this near.
    const SIGHT: f32 = 8.0;

    fn new(planet: &Planet<f32>, len: usize, home: [f32; 3]) -> Result<Self, Error> {
        let fractions = data::fractions(2 * len);
        let random: Vec2s<f32> =
            fractions.chunks(2).map(|pair| [pair[0] as f32, pair[1] as f32]).collect();
        let (mut scattered, mut positions, mut velocities) =
            (Vec3s::new(), Vec3s::new(), Vec3s::new());
        planet.scatter(home, 2.0 * (len as f32).sqrt(), &random, &mut scattered)?;
        let index = NeighborIndex::in_space(planet, &scattered)?;
        gather(&scattered, index.order(), &mut positions)?;
        planet.directions(&positions, home, &mut velocities)?;
        Ok(Self {
            positions,
            velocities,
            beacon: home.map(|part| 1.02 * part),
            index,
            scratch: Scratch::new(),
            flow: Vec3s::new(),
            crowding: Vec3s::new(),
            heights: Vec::new(),
            normals: Vec3s::new(),
            rotations: Quats::new(),
            sees_beacon: Vec::new(),
        })
    }

    fn tick(&mut self, planet: &Planet<f32>, terrain: &Terrain<f32>) -> Result<(), Error> {
        let Self { positions, velocities, flow, crowding, heights, normals, .. } = self;
        self.index.rebuild(planet, &positions)?;
        let sums = &mut [
            Sum::vectors(&*velocities, flow).mean(),
            Sum::offsets(crowding).weighted(Falloff::InverseSquare { near: 1.0 }),
        ];
        self.index.sum_among(Search::within(Self::SIGHT), sums, &mut self.scratch)?;
        planet.add_scaled(velocities, &flow, 0.05)?;
        planet.add_scaled(velocities, &crowding, -0.05)?;
        planet.clamp_lengths(velocities, 1.0, 1.0)?;
        planet.advance(positions, velocities, 1.0 / 60.0)?;
        planet.ground(terrain, &positions, heights, normals)?;
        planet.set_heights(positions, &heights)?;
        planet.orientations_on(&normals, &velocities, &mut self.rotations)?;
        planet.visible(terrain, &positions, self.beacon, &mut self.sees_beacon)
    }
}
