//! Seeded terrains on seeded planets, and places on them that are weighted toward the cube's seams.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;
use planetoid::{Planet, Real, Terrain, Vec3s, reference};

use crate::support::generate::{Generator, Twins};
use crate::support::{narrow, widen};

pub fn epsilon<T: Real>() -> f64 {
    if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON }
}

pub fn columns<T: Real>(vectors: impl IntoIterator<Item = DVec3>) -> Vec3s<T> {
    vectors.into_iter().map(|vector| narrow::<T, 3>(vector.into())).collect()
}

pub fn vectors<T: Real>(columns: &Vec3s<T>) -> Vec<DVec3> {
    columns.iter().map(|row| widen(row).into()).collect()
}

/// A unit vector in planet space: anywhere, or at or near the lines of a grid or the cube's edges.
pub fn direction(generator: &mut Generator, resolution: u32) -> DVec3 {
    let cells = f64::from(resolution);
    let mut tangent = || {
        let anywhere = generator.between(0.0, cells);
        let line = generator.pick(&[anywhere.round(), anywhere.round(), 0.0, cells]);
        let gap = 10_f64.powf(generator.between(-15.0, 0.0)) * generator.pick(&[-1.0, 0.0, 1.0]);
        let position = generator.pick(&[anywhere, line + gap]);
        ((position / cells - 0.5) * FRAC_PI_2).tan()
    };
    let mut parts = [1.0, tangent(), tangent()];
    parts.rotate_right(generator.pick(&[0, 1, 2]));
    DVec3::from(parts).normalize() * generator.pick(&[-1.0, 1.0])
}

#[derive(Clone, Copy, Debug)]
pub enum Relief {
    /// The same height everywhere.
    Level,
    Hills,
    /// Each sample is random.
    Rough,
    /// Level, but for a few samples that are far above or below.
    Spikes,
    /// Heights from near the centre to twice the radius.
    Wild,
}

/// Resolutions with one, two and three levels of patches, whole and overhanging.
const SCENES: [(Relief, u32); 13] = [
    (Relief::Level, 1),
    (Relief::Level, 3),
    (Relief::Hills, 1),
    (Relief::Hills, 7),
    (Relief::Hills, 64),
    (Relief::Hills, 197),
    (Relief::Rough, 2),
    (Relief::Rough, 16),
    (Relief::Rough, 53),
    (Relief::Spikes, 9),
    (Relief::Spikes, 50),
    (Relief::Wild, 1),
    (Relief::Wild, 5),
];

/// A terrain on a planet, and the very same numbers in `f64` for the reference.
pub struct Scene<T: Real> {
    pub relief: Relief,
    pub planet: Planet<T>,
    pub terrain: Terrain<T>,
    pub exact: Planet<f64>,
    pub exact_terrain: Terrain<f64>,
}

/// Each kind of terrain on the outside and on the inside, but the finest on one face alone. Set
/// `PLANETOID_SCENES` to a number for another draw of them all.
pub fn scenes<T: Real>(seed: u64) -> impl Iterator<Item = (Scene<T>, Generator)> {
    let draw: u64 = std::env::var("PLANETOID_SCENES").map_or(0, |text| text.parse().unwrap());
    let seed = seed + 11 * draw;
    let kinds = SCENES.into_iter().flat_map(|kind| [(kind, false), (kind, true)]);
    let kinds =
        kinds.filter(move |&((_, cells), inverted)| cells < 100 || inverted == (seed % 2 == 1));
    kinds.zip(100 * seed..).map(|(((relief, resolution), inverted), seed)| {
        let mut generator = Generator::new(seed);
        (Scene::new(&mut generator, relief, resolution, inverted), generator)
    })
}

impl<T: Real> Scene<T> {
    pub fn new(generator: &mut Generator, relief: Relief, resolution: u32, inverted: bool) -> Self {
        let Twins { planet, exact } = std::iter::repeat_with(|| generator.planet::<T>())
            .find(|twins| twins.exact.is_inverted() == inverted)
            .unwrap();
        let terrain = Terrain::from_fn(resolution, |direction: [T; 3]| {
            let [x, y, z] = widen(direction);
            let radii = match relief {
                Relief::Level => f64::from(resolution - 1) * 0.01,
                Relief::Hills => {
                    0.03 * (5.0 * x + 3.0 * y * z).sin() + 0.006 * (31.0 * y - 17.0 * z).sin()
                }
                Relief::Rough => generator.between(-0.04, 0.04),
                Relief::Spikes if generator.between(0.0, 1.0) < 0.04 => {
                    generator.pick(&[-0.3, 0.3])
                }
                Relief::Spikes => 0.0,
                Relief::Wild => generator.between(-0.98, 0.98),
            };
            T::from_f64(radii * exact.radius())
        })
        .unwrap();
        let heights: Vec<f64> = terrain.heights().iter().map(|&height| height.into()).collect();
        let exact_terrain = Terrain::from_heights(resolution, &heights).unwrap();
        Self { relief, planet, terrain, exact, exact_terrain }
    }

    pub fn resolution(&self) -> u32 {
        self.terrain.grid().resolution()
    }

    pub fn center(&self) -> DVec3 {
        self.exact.center().into()
    }

    /// A point of the bare sphere, toward a [`direction`].
    pub fn place(&self, generator: &mut Generator) -> DVec3 {
        let local = direction(generator, self.resolution()) * self.exact.radius();
        reference::point_to_world(&self.exact, local.into()).into()
    }

    pub fn ground_height(&self, point: DVec3) -> f64 {
        reference::ground_height(&self.exact, &self.exact_terrain, point.into())
    }

    /// The point `clearance` above the ground at `place`.
    pub fn above(&self, place: DVec3, clearance: f64) -> DVec3 {
        reference::at_height(&self.exact, place.into(), self.ground_height(place) + clearance)
            .into()
    }

    pub fn clearance(&self, point: DVec3) -> f64 {
        reference::height(&self.exact, point.into()) - self.ground_height(point)
    }

    /// The rise for each radian of the steepest side of the cell at `point`, or of an adjacent one.
    pub fn steepest(&self, point: DVec3) -> f64 {
        let (grid, cells) = (self.terrain.grid(), self.resolution() as usize);
        let rise = |cell: u32| {
            let (line, column) = (cell as usize / cells, cell as usize % cells);
            let heights =
                &self.exact_terrain.heights()[(line + line / cells) * (cells + 1) + column..];
            let ring = [0, 1, cells + 2, cells + 1, 0].map(|at| heights[at]);
            ring.windows(2).map(|side| (side[0] - side[1]).abs()).fold(0.0, f64::max)
        };
        // A point on the line between two cells is in either.
        let blur = 0.25 * self.planet.ray_tolerance(&self.terrain).into();
        let ground = self.above(point, 0.0);
        let steepest_from = |corner: u32| {
            let shift = [1, 2, 4].map(|bit| if corner & bit == 0 { -blur } else { blur });
            let cell = reference::cell(&self.exact, grid, (ground + DVec3::from(shift)).into());
            grid.adjacent(cell).map(rise).into_iter().fold(rise(cell), f64::max)
        };
        (0..8).map(steepest_from).fold(0.0, f64::max) * cells as f64 / FRAC_PI_2
    }

    /// The stated tolerance at `point`, for a ray from `origin`.
    pub fn tolerance(&self, point: DVec3, origin: DVec3) -> f64 {
        let afar = (origin.distance(self.center()) - 2.0 * self.exact.radius()).max(0.0);
        let level = self.planet.ray_tolerance(&self.terrain).into() + 16.0 * epsilon::<T>() * afar;
        level * (1.0 + self.steepest(point) / point.distance(self.center()))
    }
}

impl<T: Real> std::fmt::Display for Scene<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} {:?} on {:?}", self.relief, self.terrain, self.planet)
    }
}
