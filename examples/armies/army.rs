//! The walkers, and each stage of their tick.

use std::ops::Range;

use planetoid::{
    Columns, ColumnsMut, Error, Falloff, Gather, NeighborIndex, Quats, Scratch, Search, Sum, Vec2s,
    Vec3s, gather,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::combat::Combat;
use crate::islands::{CAMP_RADIUS, Islands, TEAMS};

/// The length of a step, which is one tick.
pub const SPEED: f32 = 0.3;
/// The share of an overlap that each of the two gives way by in a tick.
const GIVE: f32 = 0.4;
const DROWNING_DEPTH: f32 = 4.0;
/// Walkers that are near each other are quicker to work on if they are near in memory too.
const TICKS_BETWEEN_SORTS: usize = 16;

type Stage = fn(&mut Armies) -> Result<(), Error>;

/// A tick.
pub const STAGES: [(&str, Stage); 8] = [
    ("sort now and then", Armies::sort_now_and_then),
    ("build the index", Armies::build_index),
    ("push apart", Armies::push_apart),
    ("look and shoot", Armies::look_and_shoot),
    ("fly the bullets", Armies::fly_bullets),
    ("follow the flow", Armies::follow_flow),
    ("die and spawn", Armies::die_and_spawn),
    ("stand on the slope", Armies::stand),
];

pub struct Armies {
    pub islands: Islands,
    pub ticks: usize,
    pub walkers: Walkers,
    /// What a renderer takes, beside the positions.
    pub rotations: Quats<f32>,
    pub tally: Tally,
    index: NeighborIndex<f32>,
    combat: Combat,
    rng: SmallRng,
    work: Work,
    /// The other half of each sort.
    spare: Walkers,
}

/// What each walker keeps from tick to tick. Each team's rows are together: see [`rows_of`].
#[derive(Default)]
pub struct Walkers {
    pub positions: Vec3s<f32>,
    /// One bit each.
    pub teams: Vec<u32>,
    sizes: Vec<f32>,
    /// The degrees by which each strays from the flow, which keeps an army from walking in file.
    strays: Vec<f32>,
    health: Vec<f32>,
    /// 0 for those who stand and shoot.
    pub speeds: Vec<f32>,
    /// From each to the enemy that it picked, or zero.
    pub aims: Vec3s<f32>,
    /// The way that each faces, of any length.
    pub forwards: Vec3s<f32>,
    /// Of the ground under each.
    heights: Vec<f32>,
}

/// Counts over the whole run.
#[derive(Default)]
pub struct Tally {
    pub sightings: usize,
    pub shots: usize,
    pub hits: usize,
    pub fallen: usize,
    pub drowned: usize,
}

/// What a tick works in.
#[derive(Default)]
struct Work {
    scratch: Scratch<f32>,
    overlaps: Vec3s<f32>,
    normals: Vec3s<f32>,
    /// Row numbers, and points for them.
    rows: Vec<u32>,
    points: Vec3s<f32>,
    random: Vec2s<f32>,
    camps: Vec3s<f32>,
}

/// A team's rows, of `len` in all.
fn rows_of(team: usize, len: usize) -> Range<usize> {
    team * len / TEAMS..(team + 1) * len / TEAMS
}

impl Armies {
    pub fn new(islands: Islands, len: usize) -> Result<Self, Error> {
        let mut rng = SmallRng::seed_from_u64(1);
        // With no health, all of them spawn.
        let walkers = Walkers {
            positions: Vec3s::from(&vec![[0.0; 3]; len][..]),
            teams: (0..TEAMS).flat_map(|team| rows_of(team, len).map(move |_| 1 << team)).collect(),
            sizes: (0..len).map(|_| rng.random_range(0.5..1.5)).collect(),
            strays: (0..len).map(|_| rng.random_range(-40.0..40.0)).collect(),
            health: vec![0.0; len],
            speeds: vec![0.0; len],
            aims: Vec3s::from(&vec![[0.0; 3]; len][..]),
            forwards: Vec3s::from(&vec![[0.0; 3]; len][..]),
            heights: vec![0.0; len],
        };
        let mut armies = Self {
            index: NeighborIndex::in_space(&islands.planet, &Vec3s::new())?,
            islands,
            ticks: 0,
            walkers,
            rotations: Quats::new(),
            tally: Tally::default(),
            combat: Combat::default(),
            rng,
            work: Work::default(),
            spare: Walkers::default(),
        };
        // Some land in deep water, and try again.
        for _ in 0..8 {
            armies.die_and_spawn()?;
            armies.stand()?;
        }
        armies.tally = Tally::default();
        Ok(armies)
    }

    /// Runs every stage, and calls `done` with its number after each.
    pub fn tick(&mut self, mut done: impl FnMut(usize)) -> Result<(), Error> {
        for (number, (_, stage)) in STAGES.iter().enumerate() {
            stage(self)?;
            done(number);
        }
        self.ticks += 1;
        Ok(())
    }

    /// Renumbers each team's walkers by the last tick's index, which is then stale.
    pub fn sort_now_and_then(&mut self) -> Result<(), Error> {
        fn sort<C: Gather<C>>(column: &mut C, order: &[u32], spare: &mut C) -> Result<(), Error> {
            gather(column, order, spare).map(|()| std::mem::swap(column, spare))
        }
        if self.ticks % TICKS_BETWEEN_SORTS == 1 {
            let Self { walkers, spare, work: Work { rows: order, .. }, .. } = self;
            let len = walkers.teams.len();
            let mut next_rows: [_; TEAMS] = std::array::from_fn(|team| rows_of(team, len).start);
            order.resize(len, 0);
            for &row in self.index.order() {
                let next = &mut next_rows[walkers.teams[row as usize].trailing_zeros() as usize];
                order[*next] = row;
                *next += 1;
            }
            sort(&mut walkers.positions, order, &mut spare.positions)?;
            sort(&mut walkers.sizes, order, &mut spare.sizes)?;
            sort(&mut walkers.strays, order, &mut spare.strays)?;
            sort(&mut walkers.health, order, &mut spare.health)?;
            sort(&mut walkers.speeds, order, &mut spare.speeds)?;
            sort(&mut walkers.aims, order, &mut spare.aims)?;
            sort(&mut walkers.forwards, order, &mut spare.forwards)?;
            sort(&mut walkers.heights, order, &mut spare.heights)?;
        }
        Ok(())
    }

    /// The one index that serves pushing, looking and bullets.
    pub fn build_index(&mut self) -> Result<(), Error> {
        self.index.rebuild(&self.islands.planet, &self.walkers.positions)?;
        self.index.set_groups(&self.walkers.teams)?;
        self.index.set_radii(&self.walkers.sizes)
    }

    pub fn push_apart(&mut self) -> Result<(), Error> {
        let Self { islands, walkers, index, work, .. } = self;
        let overlaps = Sum::directions(&mut work.overlaps).weighted(Falloff::Overlap);
        index.sum_among(Search::touching(0.0), &mut [overlaps], &mut work.scratch)?;
        islands.planet.add_scaled(&mut walkers.positions, &work.overlaps, -GIVE)
    }

    pub fn look_and_shoot(&mut self) -> Result<(), Error> {
        self.combat.look(&self.islands, &self.index, &self.walkers, self.ticks)?;
        self.combat.fire(&mut self.walkers, &mut self.rng, &mut self.tally);
        Ok(())
    }

    pub fn fly_bullets(&mut self) -> Result<(), Error> {
        self.combat.fly(&self.islands, &self.index, &mut self.walkers.health, &mut self.tally)
    }

    /// Each walks the way that its team's flow field runs, and faces whom it has picked.
    pub fn follow_flow(&mut self) -> Result<(), Error> {
        let Self { islands: Islands { planet, fields, .. }, walkers, .. } = self;
        for (team, field) in fields.iter().enumerate() {
            let rows = rows_of(team, walkers.teams.len());
            let positions = walkers.positions.columns().map(|column| &column[rows.clone()]);
            let forwards = walkers.forwards.columns_mut().map(|column| &mut column[rows.clone()]);
            field.directions(Columns(positions), &mut ColumnsMut(forwards))?;
        }
        planet.turn(&mut walkers.forwards, &walkers.positions, &walkers.strays)?;
        planet.add_scaled(&mut walkers.positions, &walkers.forwards, &walkers.speeds)?;
        // An aim is many units long, so it outweighs the unit vector that it is added to.
        planet.add_scaled(&mut walkers.forwards, &walkers.aims, 1.0)
    }

    /// A recruit at one of its team's camps takes the row of each who has fallen or drowned.
    pub fn die_and_spawn(&mut self) -> Result<(), Error> {
        let Self { islands: Islands { planet, camps, .. }, walkers, work, tally, rng, .. } = self;
        work.rows.clear();
        work.camps.clear();
        work.random.clear();
        for (row, (&health, &height)) in walkers.health.iter().zip(&walkers.heights).enumerate() {
            if health <= 0.0 || height < -DROWNING_DEPTH {
                *(if health <= 0.0 { &mut tally.fallen } else { &mut tally.drowned }) += 1;
                let team = walkers.teams[row].trailing_zeros() as usize;
                work.rows.push(row as u32);
                work.camps.push(camps[rng.random_range(0..camps.len() / TEAMS) * TEAMS + team]);
                work.random.push(rng.random::<[f32; 2]>());
            }
        }
        planet.scatter(&work.camps, CAMP_RADIUS, &work.random, &mut work.points)?;
        for (row, place) in work.rows.iter().map(|&row| row as usize).zip(&work.points) {
            walkers.positions.set(row, place);
            walkers.aims.set(row, [0.0; 3]);
            walkers.health[row] = 1.0;
            walkers.speeds[row] = SPEED;
        }
        Ok(())
    }

    pub fn stand(&mut self) -> Result<(), Error> {
        let Self { islands: Islands { planet, terrain, .. }, walkers, work, .. } = self;
        planet.ground(terrain, &walkers.positions, &mut walkers.heights, &mut work.normals)?;
        planet.set_heights(&mut walkers.positions, &walkers.heights)?;
        planet.orientations_on(&work.normals, &walkers.forwards, &mut self.rotations)
    }
}
