//! Looking for enemies, and the bullets that are fired at them.

use glam::Vec3;
use planetoid::{Error, NO_ROW, NeighborIndex, Neighbors, Search, Vec3s, gather};
use rand::{RngExt, rngs::SmallRng};

use crate::army::{SPEED, Tally, Walkers};
use crate::islands::Islands;

const EYE_HEIGHT: f32 = 1.7;
/// On level ground, the horizon is 58 away from an eye.
const SIGHT: f32 = 60.0;
const HALF_VIEW_DEG: f32 = 60.0;
/// Each walker looks once in this many ticks, at this many of the nearest enemies ahead of it.
const TICKS_BETWEEN_LOOKS: usize = 4;
const CANDIDATES: usize = 4;
/// A walker that sees an enemy this near stands, and fires with this chance.
const RANGE: f32 = 14.0;
const CHANCE_OF_FIRING: f64 = 0.2;
/// The most that a shot strays along each axis, for each unit that it flies.
const SPREAD: f32 = 0.12;
/// A bullet flies this far in a tick, which is several bodies' widths, and for this many ticks.
const BULLET_STEP: f32 = 10.0;
const BULLET_TICKS: u32 = 2;
/// It takes 1 to fall.
const DAMAGE: f32 = 0.25;

struct Bullet {
    position: Vec3,
    /// Of unit length.
    direction: Vec3,
    /// The teams that it can hit.
    enemies: u32,
    ticks_left: u32,
}

/// The bullets in flight, and the columns that a tick works in.
#[derive(Default)]
pub struct Combat {
    bullets: Vec<Bullet>,
    ups: Vec3s<f32>,
    eyes: Vec3s<f32>,
    /// The rows of those who look in this tick.
    lookers: Vec<u32>,
    /// These three are for each looker, and then for each bullet.
    points: Vec3s<f32>,
    directions: Vec3s<f32>,
    enemies: Vec<u32>,
    found: Neighbors<f32>,
    picked: Vec<u32>,
    to_ground: Vec<f32>,
}

impl Combat {
    /// Some of the walkers each pick the first that they can see of the nearest enemies ahead.
    pub fn look(
        &mut self,
        Islands { planet, terrain, .. }: &Islands,
        index: &NeighborIndex<f32>,
        walkers: &Walkers,
        ticks: usize,
    ) -> Result<(), Error> {
        let rows = (ticks % TICKS_BETWEEN_LOOKS) as u32..walkers.teams.len() as u32;
        self.lookers.clear();
        self.lookers.extend(rows.step_by(TICKS_BETWEEN_LOOKS));
        self.eyes.clone_from(&walkers.positions);
        planet.ups(&walkers.positions, &mut self.ups)?;
        planet.add_scaled(&mut self.eyes, &self.ups, EYE_HEIGHT)?;
        gather(&self.eyes, &self.lookers, &mut self.points)?;
        gather(&walkers.forwards, &self.lookers, &mut self.directions)?;
        gather(&walkers.teams, &self.lookers, &mut self.enemies)?;
        self.enemies.iter_mut().for_each(|team| *team = !*team);

        let ahead = Search::within(SIGHT).facing(&self.directions, HALF_VIEW_DEG);
        let search = ahead.matching(&self.enemies).nearest(CANDIDATES);
        index.find(&self.points, search, &mut self.found)?;
        planet.first_visible(terrain, &self.points, &self.eyes, &self.found, &mut self.picked)
    }

    /// Those who have looked turn to whom they picked. If that enemy is near, they stand and may fire.
    pub fn fire(&mut self, walkers: &mut Walkers, rng: &mut SmallRng, tally: &mut Tally) {
        for ((&row, &picked), eye) in self.lookers.iter().zip(&self.picked).zip(&self.points) {
            let (row, position) = (row as usize, Vec3::from(eye));
            // `NO_ROW` has no position. A body is a ball round the feet, so a crest can hide it from
            // bullets while its eyes show.
            let enemy = walkers.positions.get(picked as usize);
            let aim = enemy.map_or(Vec3::ZERO, |enemy| Vec3::from(enemy) - position);
            let stands = picked != NO_ROW && aim.length_squared() < RANGE * RANGE;
            walkers.aims.set(row, aim);
            walkers.speeds[row] = if stands { 0.0 } else { SPEED };
            tally.sightings += usize::from(picked != NO_ROW);
            if stands && rng.random_bool(CHANCE_OF_FIRING) {
                let error = Vec3::from([0; 3].map(|_| rng.random_range(-SPREAD..SPREAD)));
                let direction = (aim.normalize_or_zero() + error).normalize_or_zero();
                let enemies = !walkers.teams[row];
                self.bullets.push(Bullet {
                    position,
                    direction,
                    enemies,
                    ticks_left: BULLET_TICKS,
                });
                tally.shots += 1;
            }
        }
    }

    /// Each bullet flies one step, unless a body or the ground stops it.
    pub fn fly(
        &mut self,
        Islands { planet, terrain, .. }: &Islands,
        index: &NeighborIndex<f32>,
        health: &mut [f32],
        tally: &mut Tally,
    ) -> Result<(), Error> {
        let Self { bullets, points, directions, enemies, found, to_ground, .. } = self;
        points.clear();
        directions.clear();
        enemies.clear();
        for bullet in &*bullets {
            points.push(bullet.position);
            directions.push(bullet.direction);
            enemies.push(bullet.enemies);
        }
        let step = Search::touching(0.0).along(&*directions, BULLET_STEP);
        index.find(&points, step.matching(&*enemies).nearest(1), found)?;
        planet.cast_rays(terrain, &points, &directions, BULLET_STEP, to_ground)?;

        for (number, (bullet, &ground)) in bullets.iter_mut().zip(&*to_ground).enumerate() {
            let hits = found.distances(number).first().is_some_and(|&way| way <= ground);
            if hits {
                health[found.indices(number)[0] as usize] -= DAMAGE;
                tally.hits += 1;
            }
            bullet.position += bullet.direction * BULLET_STEP;
            bullet.ticks_left = if hits || ground.is_finite() { 0 } else { bullet.ticks_left - 1 };
        }
        bullets.retain(|bullet| bullet.ticks_left > 0);
        Ok(())
    }
}
