//! What does not change: the ground, the camps, and each team's way to its enemies' camps.

use std::collections::VecDeque;

use glam::Vec3;
use planetoid::{CubeGrid, Error, Planet, Terrain, Vec3s};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

pub const TEAMS: usize = 4;
const CAMPS: usize = 60 * TEAMS;
pub const CAMP_RADIUS: f32 = 70.0;
/// The lowest ground that walkers choose to cross. The sea is at height 0.
const FORD: f32 = -1.0;
/// More steps than any path has.
const UNREACHED: u32 = 1 << 30;

pub struct Islands {
    pub planet: Planet<f32>,
    /// The land and the sea's bed.
    pub terrain: Terrain<f32>,
    /// Coarser than the terrain's own.
    pub grid: CubeGrid,
    /// The teams own them in turn. Recruits appear around them.
    pub camps: Vec<Vec3>,
    /// A unit vector for each cell of the grid: all of the first team's, then the second's.
    pub flow: Vec3s<f32>,
}

impl Islands {
    pub fn new(planet: Planet<f32>) -> Result<Self, Error> {
        let mut rng = SmallRng::seed_from_u64(3);
        let terrain = hills(&mut rng)?;
        let grid = CubeGrid::new(128)?;
        let (mut centers, mut heights) = (Vec3s::new(), Vec::new());
        planet.cell_centers(grid, &mut centers)?;
        planet.ground_heights(&terrain, &centers, &mut heights)?;
        let centers: Vec<Vec3> = centers.iter().map(Vec3::from).collect();
        let dry: Vec<bool> = heights.iter().map(|&height| height > FORD).collect();

        let inland: Vec<_> =
            (0..heights.len()).filter(|&cell| (6.0..20.0).contains(&heights[cell])).collect();
        let camps: Vec<Vec3> =
            (0..CAMPS).map(|_| centers[inland[rng.random_range(0..inland.len())]]).collect();

        let offshore = steps_from(grid, |cell| dry[cell], |_| true);
        let mut flow = Vec3s::new();
        for team in 0..TEAMS {
            let in_foreign_camp = |cell: usize| {
                let near = |camp: usize| centers[cell].distance(camps[camp]) < CAMP_RADIUS / 2.0;
                dry[cell] && (0..CAMPS).any(|camp| camp % TEAMS != team && near(camp))
            };
            let mut steps = steps_from(grid, in_foreign_camp, |cell| dry[cell]);
            // All water is farther than any land, and more so away from the shore.
            steps.iter_mut().zip(&offshore).for_each(|(steps, offshore)| *steps += offshore);
            flow.extend((0..steps.len()).map(|cell| downhill(grid, &centers, &steps, cell)));
        }
        Ok(Self { planet, terrain, grid, camps, flow })
    }
}

/// A sum of waves that run every way, the shorter ones lower.
fn hills(rng: &mut SmallRng) -> Result<Terrain<f32>, Error> {
    let wave = |number: i32| {
        let frequency = 11.0 * 1.05_f32.powi(number);
        let way = Vec3::from([0; 3].map(|_| rng.random_range(-1.0..1.0))).normalize();
        (way * frequency, rng.random_range(0.0..6.3), 60.0 / frequency)
    };
    let waves: Vec<(Vec3, f32, f32)> = (0..56).map(wave).collect();
    Terrain::from_fn(256, |direction| {
        let height = |&(way, phase, size): &(Vec3, f32, f32)| {
            size * (way.dot(direction.into()) + phase).sin()
        };
        waves.iter().map(height).sum::<f32>() - 1.0
    })
}

/// How many steps over `open` cells each cell is from a `goal`, by a breadth-first search.
fn steps_from(
    grid: CubeGrid,
    goal: impl Fn(usize) -> bool,
    open: impl Fn(usize) -> bool,
) -> Vec<u32> {
    let mut queue: VecDeque<_> = (0..grid.cell_count()).filter(|&cell| goal(cell)).collect();
    let mut steps = vec![UNREACHED; grid.cell_count()];
    queue.iter().for_each(|&cell| steps[cell] = 0);
    while let Some(cell) = queue.pop_front() {
        for next in grid.adjacent(cell as u32).map(|next| next as usize) {
            if steps[next] == UNREACHED && open(next) {
                steps[next] = steps[cell] + 1;
                queue.push_back(next);
            }
        }
    }
    steps
}

/// The direction in which the steps fall fastest, or zero where they are level.
fn downhill(grid: CubeGrid, centers: &[Vec3], steps: &[u32], cell: usize) -> Vec3 {
    let pull = |next: u32| {
        let fall = steps[cell].cmp(&steps[next as usize]) as i8;
        (centers[next as usize] - centers[cell]) * f32::from(fall)
    };
    grid.adjacent(cell as u32).map(pull).iter().sum::<Vec3>().normalize_or_zero()
}
