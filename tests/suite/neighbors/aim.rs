//! A random cone or ray for each asker, and whether its verdict on a pair agrees with the reference.

use glam::DVec3;
use planetoid::{Real, Search, Vec3s, reference};
use rand::RngExt;

use super::model::{Model, PerAsker};
use crate::support::generate::Generator;
use crate::support::{narrow, widen};

/// The roundings by which a pair may be on the wrong side of an edge.
const ROUNDINGS: f64 = 8.0;

pub struct Aim<T: Real> {
    pub is_ray: bool,
    /// A forward or a direction for each asker, or just one for all.
    vectors: Vec3s<T>,
    /// Half angles or ranges.
    numbers: PerAsker<T>,
}

impl<T: Real> Aim<T> {
    pub fn new(random: &mut Generator, model: &Model<T>, is_ray: bool) -> Self {
        let (askers, planet) = (model.askers(), &model.twins.exact);
        let vector = |random: &mut Generator, asker: [T; 3]| {
            let (asker, any) = (DVec3::from(widen(asker)), random.direction());
            let target = model.targets.get(random.rng.random_range(0..=model.targets.len()));
            let vector = match random.rng.random_range(0..20) {
                0 => DVec3::ZERO,
                1 => any * random.pick(&[f64::NAN, f64::INFINITY]),
                2 => any * random.pick(&[1e-42, 1e-30, 1e30, 3e38]),
                3 => asker - DVec3::from(planet.center()),
                4..7 => random.pick(&DVec3::AXES) * random.pick(&[-1.0, 3.0]),
                7..13 => target.map_or(any, |target| DVec3::from(widen(target)) - asker),
                _ => any,
            };
            narrow::<T, 3>(vector.into())
        };
        let number = |random: &mut Generator| {
            let angles = [0.0, 1e-3, 5.0, 30.0, 30.0, 45.0, 90.0, 150.0, 179.999, 180.0];
            let ranges = [0.0, 1e-5, 0.05, 0.05, 0.5, 3.0, f64::INFINITY];
            T::from_f64(match is_ray {
                true => random.pick(&ranges) * planet.radius(),
                false => random.pick(&angles),
            })
        };
        let count = random.pick(&[1, usize::MAX, usize::MAX]);
        Self {
            is_ray,
            vectors: askers.iter().take(count).map(|asker| vector(random, asker)).collect(),
            numbers: match random.pick(&[false, true]) {
                true => PerAsker::Each(askers.iter().map(|_| number(random)).collect()),
                false => PerAsker::One(number(random)),
            },
        }
    }

    pub fn apply<'a>(&'a self, search: Search<'a, T>) -> Search<'a, T> {
        macro_rules! aim {
            ($vectors:expr) => {
                match (&self.numbers, self.is_ray) {
                    (PerAsker::One(range), true) => search.along($vectors, *range),
                    (PerAsker::Each(ranges), true) => search.along($vectors, ranges),
                    (PerAsker::One(angle), false) => search.facing($vectors, *angle),
                    (PerAsker::Each(angles), false) => search.facing($vectors, angles),
                }
            };
        }
        if self.vectors.len() == 1 { aim!(self.vector(0)) } else { aim!(&self.vectors) }
    }

    /// The same for one of the askers alone.
    pub fn apply_from<'a>(&self, search: Search<'a, T>, asker: usize) -> Search<'a, T> {
        let (vector, number) = (self.vector(asker), self.numbers.get(asker));
        if self.is_ray { search.along(vector, number) } else { search.facing(vector, number) }
    }

    fn vector(&self, asker: usize) -> [T; 3] {
        self.vectors.get(asker.min(self.vectors.len() - 1)).unwrap()
    }

    /// Checks the distance that a pair is `listed` at, if any. `distance` is that between the two.
    pub fn check(
        &self,
        model: &Model<T>,
        (asker, target): (usize, usize),
        distance: f64,
        listed: Option<f64>,
    ) {
        let (epsilon, underflow) =
            if size_of::<T>() == 4 { (f32::EPSILON.into(), 1e-18) } else { (f64::EPSILON, 1e-150) };
        let (rounding, planet) = (ROUNDINGS * epsilon, &model.twins.exact);
        let underflow = underflow * planet.radius().max(1.0);
        let (vector, number) = (widen(self.vector(asker)), self.numbers.get(asker).into());
        let from = widen(model.askers().get(asker).unwrap());
        let to = widen(model.targets.get(target).unwrap());
        let reach: f64 = model.pair_reach(asker, target).into();

        let is_right = if !DVec3::from(vector).is_finite() {
            listed.is_none()
        } else if self.is_ray && distance <= reach {
            listed == Some(0.0)
        } else if self.is_ray {
            let doubt = rounding * distance + underflow;
            let soonest = reference::way_to_reach(from, vector, to, reach + doubt) - doubt;
            let latest = reference::way_to_reach(from, vector, to, reach - doubt) + doubt;
            match listed {
                Some(way) => vector != [0.0; 3] && soonest <= way && way <= latest.min(number),
                None => latest >= number,
            }
        } else {
            let (angle, doubt) = if model.in_space {
                (reference::angle_off_forward(from, vector, to), rounding + underflow / distance)
            } else {
                // A bearing is less sure as the forward or the way to the target nears the vertical.
                let up = DVec3::from(reference::up(planet, from));
                let level = |vector: DVec3| {
                    up.cross(vector.normalize_or(up.any_orthonormal_vector())).length()
                };
                let levels = [level(vector.into()), level(reference::up(planet, to).into())];
                let doubt =
                    |level: f64| if level > 3.0 * rounding { 3.0 * rounding / level } else { 4.0 };
                (
                    reference::bearing_off_forward(planet, from, vector, to),
                    doubt(levels[0]) + doubt(levels[1]),
                )
            };
            let is_surely_seen = number == 180.0 || vector == [0.0; 3] || from == to;
            let outside = (angle - number).to_radians();
            match listed {
                Some(listed) => listed == distance && distance <= reach && outside <= doubt,
                None => distance > reach || !is_surely_seen && outside >= -doubt,
            }
        };
        assert!(
            is_right,
            "{listed:?} from {from:?} to {to:?}, with {vector:?}, {number} and {reach}"
        );
    }
}
