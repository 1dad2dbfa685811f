//! Seeded planets and rows, weighted toward the places where formulas fail.

use std::f64::consts::PI;

use glam::DVec3;
use planetoid::{Axes, Planet, Real, Threads, reference};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::{narrow, widen};

pub const AXES: [Axes; 4] = [
    Axes::Y_UP_RIGHT_HANDED,
    Axes::Y_UP_LEFT_HANDED,
    Axes::Z_UP_RIGHT_HANDED,
    Axes::Z_UP_LEFT_HANDED,
];

/// What an argument means, and so what values to give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Often near the row's previous point or its antipode.
    Point,
    Vector,
    Rotation,
    Coordinate,
    MapMark,
    MinimapMark,
    Height,
    /// A height that may be infinite.
    Limit,
    Degrees,
    Length,
    Fraction,
}

impl Kind {
    pub fn width(self) -> usize {
        match self {
            Self::Point | Self::Vector | Self::Coordinate => 3,
            Self::Rotation => 4,
            Self::MapMark | Self::MinimapMark => 2,
            _ => 1,
        }
    }
}

/// A planet, and the very same numbers in `f64` for the reference.
#[derive(Clone, Copy, Debug)]
pub struct Twins<T: Real> {
    pub planet: Planet<T>,
    pub exact: Planet<f64>,
}

pub struct Generator {
    pub rng: SmallRng,
    /// The chance that a value is an awkward one.
    pub awkward: f64,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { rng: SmallRng::seed_from_u64(seed), awkward: 0.6 }
    }

    /// Only the values of an ordinary game, for timing.
    pub fn ordinary(seed: u64) -> Self {
        Self { awkward: 0.0, ..Self::new(seed) }
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.random::<f64>()
    }

    pub fn pick<V: Copy>(&mut self, options: &[V]) -> V {
        options[self.rng.random_range(0..options.len() as u32) as usize]
    }

    /// Of either sign, and from `10^low` to `10^high` in size.
    fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        self.pick(&[-1.0, 1.0]) * (self.between(low, high) * std::f64::consts::LN_10).exp()
    }

    /// 0 for an ordinary value, or one of `cases` awkward kinds from 1 up.
    fn case(&mut self, cases: u32) -> u32 {
        if self.rng.random_bool(self.awkward) { self.rng.random_range(1..=cases) } else { 0 }
    }

    pub fn direction(&mut self) -> DVec3 {
        loop {
            let v = DVec3::from_array([0; 3].map(|_| self.between(-1.0, 1.0)));
            if (0.01..1.0).contains(&v.length_squared()) {
                return v.normalize();
            }
        }
    }

    pub fn planet<T: Real>(&mut self) -> Twins<T> {
        let any = self.magnitude(-15.0, 15.0).abs();
        let radius = T::from_f64(self.pick(&[1.0, 500.0, 6_371_008.8, 1e-15, 1e15, any, any]));
        let mut vector =
            |sizes: &[f64]| narrow::<T, 3>((self.direction() * self.pick(sizes)).into());
        let center = vector(&[0.0, 0.0, 0.3, 2.0, 100.0].map(|size| size * radius.into()))
            .map(|part| part + T::default());
        let (velocity, spin) = (vector(&[0.0, radius.into()]), vector(&[0.0, 0.7]));
        let turned = [0; 4].map(|_| self.between(-2.0, 2.0));
        let rotation = narrow::<T, 4>(self.pick(&[[0.0, 0.0, 0.0, 1.0], turned]));
        let (axes, inverted) = (self.pick(&AXES), self.pick(&[false, true]));
        fn build<T: Real>(
            radius: T,
            [center, velocity, spin]: [[T; 3]; 3],
            rotation: [T; 4],
            axes: Axes,
            inverted: bool,
        ) -> Planet<T> {
            let planet = Planet::new(radius)
                .unwrap()
                .with_center(center)
                .unwrap()
                .with_rotation(rotation)
                .unwrap();
            let planet =
                planet.with_velocity(velocity).unwrap().with_angular_velocity(spin).unwrap();
            (if inverted { planet.inverted() } else { planet })
                .with_axes(axes)
                .with_threads(Threads::Single)
        }
        let vectors = [center, velocity, spin];
        Twins {
            planet: build(radius, vectors, rotation, axes, inverted),
            exact: build(radius.into(), vectors.map(widen), widen(rotation), axes, inverted),
        }
    }

    /// A direction from the centre, in world space.
    fn outward(&mut self, planet: &Planet<f64>, previous: Option<DVec3>) -> DVec3 {
        let mut v = self.direction();
        let axis = self.pick(&[0, 1, 2]);
        match (self.case(if previous.is_some() { 6 } else { 3 }), previous) {
            (0, _) => return v,
            // Near or on a plane of the planet's axes: the equator, the seam, the prime meridian.
            (1, _) => v[axis] *= self.magnitude(-20.0, 0.0) * self.pick(&[0.0, 1.0, 1.0]),
            // Near or on an axis, such as a pole.
            (2, _) => {
                v = v * (self.magnitude(-20.0, 0.0) * self.pick(&[0.0, 1.0, 1.0]))
                    + DVec3::AXES[axis] * v.x.signum()
            }
            // Where the octants meet.
            (3, _) => v[axis] = v[(axis + 1) % 3] * (1.0 + self.magnitude(-9.0, -1.0)),
            (_, previous) => {
                let gap = self.magnitude(-17.0, 0.0) * self.pick(&[0.0, 1.0, 1.0, 1.0]);
                return (previous.unwrap() * self.pick(&[-1.0, 1.0]) + v * gap).normalize_or(v);
            }
        }
        DVec3::from(reference::direction_to_world(planet, v.normalize().into()))
    }

    fn radii(&mut self) -> f64 {
        match self.case(20) {
            0 => self.between(0.9, 1.2),
            1 => 0.0,
            2..=6 => self.magnitude(-6.0, 6.0).abs(),
            7..=11 => self.between(0.0, 3.0),
            // In and around the core, where flight is straight.
            12 => self.between(0.0, 0.2),
            _ => 1.0,
        }
    }

    fn degrees(&mut self, limit: f64) -> f64 {
        let whole = 45.0 * self.between(-limit / 45.0, limit / 45.0).round();
        match self.case(3) {
            1 => whole,
            2 => (whole + self.magnitude(-14.0, 0.0)).clamp(-limit, limit),
            3 if limit > 90.0 => self.magnitude(0.0, 30.0),
            _ => self.between(-limit, limit),
        }
    }

    fn height(&mut self, planet: &Planet<f64>) -> f64 {
        (self.radii() - 1.0) * planet.radius() * self.pick(&[-1.0, 1.0])
    }

    fn length(&mut self, planet: &Planet<f64>) -> f64 {
        let radians = [
            self.between(-1.0, 1.0) * 2.0,
            0.0,
            self.magnitude(-9.0, 0.0),
            PI,
            self.between(-9.0, 9.0),
        ];
        radians[self.case(4) as usize] * planet.radius()
    }

    /// Appends one row's arguments to `row`.
    pub fn row(&mut self, planet: &Planet<f64>, kinds: &[Kind], row: &mut Vec<f64>) {
        let mut previous = None;
        for kind in kinds {
            match kind {
                Kind::Point => {
                    let outward = *previous.insert(self.outward(planet, previous));
                    row.extend(
                        (outward * (self.radii() * planet.radius()) + DVec3::from(planet.center()))
                            .to_array(),
                    );
                }
                Kind::Vector => {
                    let size = [0.1, 0.0, self.magnitude(-6.0, 1.0), self.between(0.0, 3.0)]
                        [self.case(3) as usize];
                    row.extend(
                        (self.outward(planet, previous) * (size * planet.radius())).to_array(),
                    );
                }
                Kind::Rotation => {
                    let (sin, cos) = (self.degrees(360.0) / 2.0).to_radians().sin_cos();
                    row.extend((self.outward(planet, None) * sin).extend(cos).to_array());
                }
                Kind::Coordinate => {
                    row.extend([self.degrees(90.0), self.degrees(180.0), self.height(planet)])
                }
                Kind::MapMark => {
                    row.extend([self.degrees(90.0) / 90.0 + 0.5, self.degrees(90.0) / 180.0 + 0.5])
                }
                Kind::MinimapMark => row.extend([self.length(planet), self.length(planet)]),
                Kind::Height | Kind::Limit => row.push(self.height(planet)),
                Kind::Degrees => row.push(self.degrees(360.0)),
                Kind::Length => row.push(self.length(planet)),
                Kind::Fraction => row.push(
                    [self.between(0.0, 1.0), 0.0, 1.0, self.between(-0.5, 1.5)]
                        [self.case(3) as usize],
                ),
            }
        }
    }

    /// `len` rows, as a column for each component of each argument.
    pub fn columns<T: Real>(
        &mut self,
        planet: &Planet<f64>,
        kinds: &[Kind],
        len: usize,
    ) -> Vec<Vec<T>> {
        let mut columns =
            vec![Vec::with_capacity(len); kinds.iter().map(|kind| kind.width()).sum()];
        let mut row = Vec::new();
        for _ in 0..len {
            self.row(planet, kinds, &mut row);
            columns
                .iter_mut()
                .zip(row.drain(..))
                .for_each(|(column, value)| column.push(T::from_f64(value)));
        }
        columns
    }

    pub fn points<T: Real>(&mut self, planet: &Planet<f64>, len: usize) -> Vec<[T; 3]> {
        let columns = self.columns::<T>(planet, &[Kind::Point], len);
        (0..len).map(|row| [columns[0][row], columns[1][row], columns[2][row]]).collect()
    }
}
