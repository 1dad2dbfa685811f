//! What does not change: the ground, the camps, and each team's way to its enemies' camps.

use glam::Vec3;
use planetoid::{CubeGrid, Error, FlowField, Planet, Terrain, Vec3s};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

pub const TEAMS: usize = 4;
const CAMPS: usize = 60 * TEAMS;
pub const CAMP_RADIUS: f32 = 70.0;
/// The lowest ground that walkers choose to cross. The sea is at height 0.
const FORD: f32 = -1.0;
/// Deeper water costs this much, and more with depth. It is not blocked, so that walkers who are
/// pushed in have a way out.
const WATER_COST: f32 = 50.0;

pub struct Islands {
    pub planet: Planet<f32>,
    /// The land and the sea's bed.
    pub terrain: Terrain<f32>,
    /// The teams own them in turn. Recruits appear around them.
    pub camps: Vec<Vec3>,
    /// Each team's ways.
    pub fields: Vec<FlowField<f32>>,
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

        let inland: Vec<_> =
            (0..heights.len()).filter(|&cell| (6.0..20.0).contains(&heights[cell])).collect();
        let camps: Vec<Vec3> =
            (0..CAMPS).map(|_| centers[inland[rng.random_range(0..inland.len())]]).collect();

        let cost = |&height: &f32| if height > FORD { 1.0 } else { WATER_COST * height / FORD };
        let costs: Vec<f32> = heights.iter().map(cost).collect();
        let field = |team: usize| {
            let in_foreign_camp = |&cell: &usize| {
                let near = |camp: usize| centers[cell].distance(camps[camp]) < CAMP_RADIUS / 2.0;
                heights[cell] > FORD && (0..CAMPS).any(|camp| camp % TEAMS != team && near(camp))
            };
            let goals = (0..centers.len()).filter(in_foreign_camp).map(|cell| centers[cell]);
            FlowField::new(&planet, grid, &costs, &goals.collect::<Vec3s<f32>>())
        };
        let fields = (0..TEAMS).map(field).collect::<Result<_, _>>()?;
        Ok(Self { planet, terrain, camps, fields })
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
