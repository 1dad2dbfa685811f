//! One world's birds. They live in planet space, where the ground stands still, and are taken to
//! world space only to be drawn.

use std::time::{Duration, Instant};

use glam::Vec3;
use planetoid::{Coordinate, Coordinates, Error, Gravity, Neighbors, Planet, Quats, Vec2s, Vec3s};
use rand::{Rng, SeedableRng, rngs::SmallRng};

const DT: f32 = 0.1;
const SPEED: f32 = 25.0;
/// How far a bird sees: about 16 others, once flocks have formed.
const SIGHT: f32 = 22.0;
const CRUISING_HEIGHT: f32 = 20.0;

/// The one stage that is the game's own work.
pub const STEERING: &str = "steering (the game's)";

pub struct Flock {
    /// The planet as it moves through the world.
    pub planet: Planet<f32>,
    /// The same planet at rest.
    pub ground: Planet<f32>,
    pub birds: Vec3s<f32>,
    pub velocities: Vec3s<f32>,
    pub found: Neighbors<f32>,
    pull: Vec3s<f32>,
    /// Each bird's position and velocity side by side, since steering reads them in no order.
    states: Vec<[Vec3; 2]>,
    /// What a renderer takes.
    pub in_world: Vec3s<f32>,
    rotations: Quats<f32>,
    pub marks: Vec2s<f32>,
    pub clock: Clock,
}

impl Flock {
    pub fn new(planet: Planet<f32>, len: usize, seed: u64) -> Result<Self, Error> {
        let mut rng = SmallRng::seed_from_u64(seed);
        let anywhere = |_| Coordinate {
            latitude_deg: rng.random_range(-1.0..1.0_f32).asin().to_degrees(),
            longitude_deg: rng.random_range(-180.0..180.0),
            height: CRUISING_HEIGHT,
        };
        let mut birds = Vec3s::new();
        planet.positions(&(0..len).map(anywhere).collect::<Coordinates<f32>>(), &mut birds)?;
        let mut velocities: Vec3s<f32> =
            (0..len).map(|_| [0; 3].map(|_| rng.random_range(-SPEED..SPEED))).collect();
        planet.flatten(&mut velocities, &birds)?;
        let (found, pull, states, in_world, rotations, marks, clock) = Default::default();
        Ok(Self {
            planet,
            ground: planet,
            birds,
            velocities,
            found,
            pull,
            states,
            in_world,
            rotations,
            marks,
            clock,
        })
    }

    pub fn tick(&mut self) -> Result<(), Error> {
        let ground = self.ground;
        self.clock.start();
        ground.neighbors_within(&self.birds, SIGHT, &mut self.found)?;
        self.clock.lap("neighbours");

        // Weight less lift: it pulls down above the cruising height, and up below it.
        let net = Gravity::Ramp { heights: [0.0, 2.0 * CRUISING_HEIGHT], strengths: [-9.8, 9.8] };
        ground.gravities(&self.birds, net, &mut self.pull)?;
        self.clock.lap("gravity");

        self.steer();
        self.clock.lap(STEERING);

        ground.advance(&mut self.birds, &mut self.velocities, DT)?;
        ground.clamp_heights(&mut self.birds, 1.0, 3.0 * CRUISING_HEIGHT)?;
        self.clock.lap("movement");

        ground.orientations(&self.birds, &self.velocities, &mut self.rotations)?;
        self.clock.lap("orientation");

        self.planet = self.planet.at(DT.into())?;
        self.planet.points_to_world(&self.birds, &mut self.in_world)?;
        ground.to_map(&self.birds, &mut self.marks)?;
        self.clock.lap("spin and map");
        Ok(())
    }

    /// Fly as the neighbours do, keep near them, and do not crowd them.
    fn steer(&mut self) {
        self.states.clear();
        self.states.extend(
            self.birds
                .iter()
                .zip(self.velocities.iter())
                .map(|(bird, velocity)| [bird.into(), velocity.into()]),
        );
        for (bird, (&[position, velocity], pull)) in
            self.states.iter().zip(self.pull.iter()).enumerate()
        {
            let (mut urge, neighbors) = (Vec3::ZERO, self.found.indices(bird));
            for (&other, &distance) in neighbors.iter().zip(self.found.distances(bird)) {
                let [there, heading] = self.states[other as usize];
                let attraction = 1.0 - (0.85 * SIGHT / distance.max(1.0)).powi(2);
                urge += (heading - velocity) * 5.0 + (there - position) * 2.5 * attraction;
            }
            let urge = Vec3::from(self.ground.flatten_one(urge, position));
            let acceleration = urge / neighbors.len().max(1) as f32 + Vec3::from(pull);
            self.velocities.set(bird, (velocity + acceleration * DT).normalize_or_zero() * SPEED);
        }
    }
}

/// The total time of each stage.
#[derive(Default)]
pub struct Clock {
    pub stages: Vec<(&'static str, Duration)>,
    last: Option<Instant>,
}

impl Clock {
    fn start(&mut self) {
        self.last = Some(Instant::now());
    }

    fn lap(&mut self, stage: &'static str) {
        let time = self.last.replace(Instant::now()).map_or(Duration::ZERO, |last| last.elapsed());
        match self.stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.stages.push((stage, time)),
        }
    }
}
