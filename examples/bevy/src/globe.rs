//! The planet, with its hills and its sea. It is at rest at the origin, so planet space is world
//! space.

use bevy::prelude::*;
use planetoid::{Error, Planet, Terrain, Vec3s};

const RADIUS: f32 = 300.0;

pub const WATER: Srgba = Srgba::rgb(0.1, 0.4, 0.8);
const SAND: Srgba = Srgba::rgb(0.85, 0.78, 0.52);
const GRASS: Srgba = Srgba::rgb(0.36, 0.62, 0.2);
const ROCK: Srgba = Srgba::rgb(0.62, 0.62, 0.56);
const SOIL: Srgba = Srgba::rgb(0.5, 0.24, 0.12);

#[derive(Resource)]
pub struct Globe {
    pub planet: Planet<f32>,
    pub land: Terrain<f32>,
    /// Level at height 0, on a grid that is fine enough to draw.
    pub sea: Terrain<f32>,
    /// The land before any crater was dug, from which to colour the craters.
    untouched: Terrain<f32>,
}

impl Globe {
    pub fn new(outside: bool) -> Result<Self, Error> {
        let planet = Planet::new(RADIUS)?;
        let land = Terrain::from_fn(128, hills)?;
        Ok(Self {
            planet: if outside { planet } else { planet.inverted() },
            sea: Terrain::from_fn(64, |_| 0.0)?,
            untouched: land.clone(),
            land,
        })
    }

    /// The height of the land or the sea under a point, whichever is higher, and its normal.
    pub fn surface(&self, point: Vec3) -> Result<(f32, [f32; 3]), Error> {
        let (height, normal) = self.planet.ground_one(&self.land, point)?;
        Ok(if height > 0.0 { (height, normal) } else { (0.0, self.planet.up(point)) })
    }

    /// The height and the colour of the land under each point.
    pub fn survey(&self, points: &Vec3s<f32>) -> Result<Vec<(f32, Srgba)>, Error> {
        let (mut heights, mut originals) = (Vec::new(), Vec::new());
        self.planet.ground_heights(&self.land, points, &mut heights)?;
        self.planet.ground_heights(&self.untouched, points, &mut originals)?;
        // Sand gives way to grass and then rock with height, and dug land shows its soil.
        let past = |value: f32, from, to| f32::inverse_lerp(from, to, value).clamp(0.0, 1.0);
        let sample = |(height, original)| {
            let color = SAND.mix(&GRASS, past(height, 1.0, 3.0));
            let color = color.mix(&ROCK, past(height, 20.0, 30.0));
            (height, color.mix(&SOIL, past(original - height, 0.0, 1.5)))
        };
        Ok(heights.into_iter().zip(originals).map(sample).collect())
    }
}

/// Five octaves of waves, each turned so that it does not line up with the last.
fn hills(direction: [f32; 3]) -> f32 {
    let (mut at, mut amplitude, mut height) = (Vec3::from(direction) * 4.0, 20.0, 2.0);
    for _ in 0..5 {
        height += amplitude * (at.x + at.y.sin()).sin() * (at.z + at.y.cos()).cos();
        at = vec3(0.8 * at.y + 0.6 * at.z, at.x + 1.0, 0.8 * at.z - 0.6 * at.y) * 2.0;
        amplitude *= 0.52;
    }
    height
}
