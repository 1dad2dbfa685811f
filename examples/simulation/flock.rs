//! One world's birds. They live in planet space, where the ground stands still, and are taken to
//! world space only to be drawn.

use glam::Vec3;
use planetoid::{
    Error, Falloff, Gravity, NeighborIndex, Planet, Quats, Scratch, Search, Sum, Vec2s, Vec3s,
    gather,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::rules::*;

/// Where a world's birds may fly.
#[derive(Clone, Copy)]
pub struct Sky {
    /// Weight minus lift, as a function of height.
    pub pull: Gravity<f32>,
    pub floor: f32,
    pub ceiling: f32,
}

impl Sky {
    /// A layer over the ground, whose birds are drawn to a height of 20.
    pub const LOW: Self = Self {
        pull: Gravity::Ramp { heights: [0.0, 40.0], strengths: [-20.0, 20.0] },
        floor: 1.0,
        ceiling: 40.0,
    };

    /// All of a hollow planet, whose birds are pushed away only from the ground.
    pub const OPEN: Self = Self {
        pull: Gravity::Ramp { heights: [0.0, 60.0], strengths: [-30.0, 0.0] },
        floor: 1.0,
        ceiling: f32::INFINITY,
    };
}

pub struct Flock {
    /// The planet at time 0, when world space and planet space are the same.
    pub ground: Planet<f32>,
    sky: Sky,
    ticks: u32,
    pub birds: Vec3s<f32>,
    pub velocities: Vec3s<f32>,
    index: NeighborIndex<f32>,
    pub work: Work,
    pub drawn: Drawn,
}

/// Intermediate columns, which are kept between ticks so that a tick does not allocate.
#[derive(Default)]
pub struct Work {
    scratch: Scratch<f32>,
    pub counts: Vec<f32>,
    flow: Vec3s<f32>,
    nearness: Vec3s<f32>,
    crowding: Vec3s<f32>,
    pull: Vec3s<f32>,
    before: Vec3s<f32>,
    pub banks: Vec<f32>,
    attitudes: Quats<f32>,
}

/// A tick's results, ready for a renderer.
#[derive(Default)]
pub struct Drawn {
    pub positions: Vec3s<f32>,
    pub rotations: Quats<f32>,
    pub marks: Vec2s<f32>,
}

impl Flock {
    pub fn tick(&mut self) -> Result<(), Error> {
        self.sort_now_and_then()?;
        let Self { ground, sky, birds, velocities, index, work, drawn, .. } = self;
        index.rebuild(ground, &birds)?;
        let sums = &mut [
            Sum::weights(&mut work.counts),
            Sum::vectors(&velocities, &mut work.flow).mean(),
            Sum::offsets(&mut work.nearness),
            Sum::offsets(&mut work.crowding).weighted(Falloff::InverseSquare { near: 1.0 }),
        ];
        index.sum_among(Search::within(SIGHT), sums, &mut work.scratch)?;
        ground.gravities(&birds, sky.pull, &mut work.pull)?;

        // Fly as the neighbours do, keep near them, and do not crowd them.
        work.before.clone_from(velocities);
        ground.add_scaled(velocities, &work.flow, ALIGNMENT * DT)?;
        ground.add_scaled(velocities, &work.nearness, COHESION * DT)?;
        ground.add_scaled(velocities, &work.crowding, SEPARATION * DT)?;
        ground.add_scaled(velocities, &work.pull, DT)?;
        ground.clamp_lengths(velocities, SPEED, SPEED)?;
        bank_into_turns(ground, birds, &work.before, velocities, &mut work.banks);

        ground.advance(birds, velocities, DT)?;
        ground.clamp_heights(birds, sky.floor, sky.ceiling)?;
        ground.attitudes(&birds, &velocities, &work.banks, &mut work.attitudes)?;

        self.ticks += 1;
        let now = ground.at(f64::from(self.ticks) * f64::from(DT))?;
        now.points_to_world(&birds, &mut drawn.positions)?;
        now.rotations_to_world(&work.attitudes, &mut drawn.rotations)?;
        ground.to_map(&birds, &mut drawn.marks)
    }

    /// Every few ticks, puts the birds in the spatial order of the last tick's index. That leaves
    /// the index stale until it is rebuilt.
    fn sort_now_and_then(&mut self) -> Result<(), Error> {
        if self.ticks % TICKS_BETWEEN_SORTS == 1 {
            for column in [&mut self.birds, &mut self.velocities] {
                gather(column, self.index.order(), &mut self.work.before)?;
                std::mem::swap(column, &mut self.work.before);
            }
        }
        Ok(())
    }

    /// Birds spread evenly through the sky, flying every way.
    pub fn new(ground: Planet<f32>, sky: Sky, len: usize) -> Result<Self, Error> {
        let mut rng = SmallRng::seed_from_u64(1);
        let mut in_a_ball = |radius: f32| -> Vec3s<f32> {
            let cube = std::iter::repeat_with(|| [0; 3].map(|_| rng.random_range(-1.0..1.0)));
            let ball = cube.map(Vec3::from).filter(|point| point.length() < 1.0);
            ball.take(len).map(|point| point * radius).collect()
        };
        let (mut birds, velocities) = (in_a_ball(ground.radius()), in_a_ball(SPEED));
        ground.clamp_heights(&mut birds, sky.floor, sky.ceiling)?;
        Ok(Self {
            ground,
            sky,
            ticks: 0,
            index: NeighborIndex::in_space(&ground, &birds)?,
            birds,
            velocities,
            work: Work::default(),
            drawn: Drawn::default(),
        })
    }
}

/// Sets each bird's bank, in degrees, by how far its velocity has turned to the right in this tick.
///
/// It assumes a planet at the origin with right-handed axes, and new velocities of length
/// [`SPEED`].
fn bank_into_turns(
    ground: &Planet<f32>,
    birds: &Vec3s<f32>,
    old_velocities: &Vec3s<f32>,
    new_velocities: &Vec3s<f32>,
    banks: &mut Vec<f32>,
) {
    let len = birds.len();
    banks.resize(len, 0.0);
    // With every slice cut to one length, the loop needs no bounds checks and is auto-vectorised.
    let banks = &mut banks[..len];
    let [birds, old, new] = [birds, old_velocities, new_velocities]
        .map(|vectors| [&vectors.x()[..len], &vectors.y()[..len], &vectors.z()[..len]]);
    let up_sign = if ground.is_inverted() { -1.0 } else { 1.0 };

    for row in 0..len {
        let vector = |[x, y, z]: [&[f32]; 3]| Vec3::new(x[row], y[row], z[row]);
        let right = vector(old).cross(vector(birds) * up_sign);
        // A bird that was flying straight up or down has no right, and gets no bank.
        let rightward_speed = vector(new).dot(right) / right.length().max(f32::MIN_POSITIVE);
        banks[row] = rightward_speed * (BANKING / SPEED);
    }
}
