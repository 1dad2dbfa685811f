//! A random search of a random crowd, and its answer by brute force.

use planetoid::{NeighborIndex, Neighbors, Planet, Real, Search, Vec3s, reference};
use rand::RngExt;

use super::aim::Aim;
use super::crowds::{SHAPES, scatter};
use crate::support::generate::{Generator, Twins};
use crate::support::{bits, widen};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Within,
    Touching,
    Anywhere,
}

/// A column, or one value for all.
#[derive(Debug)]
pub enum PerAsker<V> {
    One(V),
    Each(Vec<V>),
}

impl<V: Copy> PerAsker<V> {
    pub fn get(&self, row: usize) -> V {
        match self {
            Self::One(value) => *value,
            Self::Each(values) => values[row],
        }
    }
}

pub struct Model<T: Real> {
    pub twins: Twins<T>,
    pub in_space: bool,
    pub targets: Vec3s<T>,
    /// Those who ask, unless the targets do.
    pub points: Option<Vec3s<T>>,
    radii: Vec<T>,
    groups: Vec<u32>,
    pub reach: Reach,
    reaches: PerAsker<T>,
    pub nearest: Option<usize>,
    masks: Option<PerAsker<u32>>,
    pub once: bool,
    pub aim: Option<Aim<T>>,
}

impl<T: Real> Model<T> {
    pub fn new(seed: u64) -> Self {
        let random = &mut Generator::new(seed);
        let twins = random.planet::<T>();
        let mut crowd = |sizes: &[u32]| {
            let (shape, most) = (random.pick(&SHAPES), random.pick(sizes));
            let len = random.rng.random_range(0..=most) as usize;
            // Half the time two crowds have their clusters in the same places.
            scatter::<T>(&mut Generator::new(seed ^ (len as u64 % 2)), &twins.exact, shape, len)
        };
        let (targets, points) = (crowd(&[20, 150, 600, 600]), crowd(&[8, 40, 300]));
        let points = random.pick(&[false, true]).then_some(points);
        let askers = points.as_ref().unwrap_or(&targets).len();
        let mut model = Self {
            twins,
            in_space: random.pick(&[false, true]),
            radii: Vec::new(),
            groups: Vec::new(),
            reach: random.pick(&[Reach::Within, Reach::Within, Reach::Touching, Reach::Anywhere]),
            reaches: PerAsker::One(T::from(f32::INFINITY)),
            nearest: random.pick(&[
                None,
                None,
                None,
                None,
                None,
                Some(0),
                Some(1),
                Some(3),
                Some(8),
                Some(30),
                Some(130),
                Some(usize::MAX),
            ]),
            masks: None,
            once: false,
            aim: None,
            targets,
            points,
        };

        // Giants among dwarfs, and radii that are distances which occur.
        let size = twins.exact.radius() * random.pick(&[0.0, 1e-5, 0.02, 0.1, 0.1, 0.3, 2.0]);
        let occurring = model
            .targets
            .get(0)
            .map(|first| model.distances(&twins.planet, first))
            .unwrap_or_default();
        let length = |random: &mut Generator| match random.rng.random_range(0..40) {
            0 => T::from_f64(size * 10.0),
            1..10 if !occurring.is_empty() => {
                Some(random.pick(&occurring)).filter(|&d| d >= T::default()).unwrap_or_default()
            }
            _ => T::from_f64(size * random.between(0.4, 1.0)),
        };
        model.radii = (0..model.targets.len()).map(|_| length(random) * T::from(0.25)).collect();
        match (model.reach, random.pick(&[false, false, true])) {
            (Reach::Anywhere, _) => {}
            (_, true) => {
                model.reaches = PerAsker::Each((0..askers).map(|_| length(random)).collect())
            }
            (_, false) => model.reaches = PerAsker::One(length(random)),
        }

        let teams = [0, 1, 1, 2, 4, 5, 1 << 31];
        let by_side = random.pick(&[false, true]);
        let center = twins.planet.center();
        let team = |point: [T; 3]| {
            if by_side { 1 << u32::from(point[0] > center[0]) } else { random.pick(&teams) }
        };
        model.groups = model.targets.iter().map(team).collect();
        model.masks = match random.rng.random_range(0..5) {
            0 => Some(PerAsker::One(random.pick(&teams))),
            1 => Some(PerAsker::Each((0..askers).map(|_| random.pick(&teams)).collect())),
            _ => None,
        };
        let symmetric = model.points.is_none()
            && model.nearest.is_none()
            && matches!(model.reaches, PerAsker::One(_));
        model.once = symmetric && random.pick(&[false, true]);
        model
    }

    /// The same, narrowed to a cone or moved along a ray.
    pub fn aimed(seed: u64) -> Self {
        let (mut model, random) = (Self::new(seed), &mut Generator::new(!seed));
        let is_ray = model.reach != Reach::Anywhere && random.pick(&[false, true]);
        (model.once, model.in_space) = (false, model.in_space || is_ray);
        model.aim = Some(Aim::new(random, &model, is_ray));
        model
    }

    pub fn askers(&self) -> &Vec3s<T> {
        self.points.as_ref().unwrap_or(&self.targets)
    }

    pub fn index(&self, planet: &Planet<T>) -> NeighborIndex<T> {
        let new = if self.in_space { NeighborIndex::in_space } else { NeighborIndex::new };
        let mut index = new(planet, self.askers()).unwrap();
        index.rebuild(planet, &self.targets).unwrap();
        index.set_groups(&self.groups).unwrap();
        index.set_radii(&self.radii).unwrap();
        index
    }

    pub fn search(&self) -> Search<'_, T> {
        let search = self.search_for_all();
        let search = self.nearest.map_or(search, |k| search.nearest(k));
        if self.once { search.once() } else { search }
    }

    /// The search without `nearest` or `once`.
    fn search_for_all(&self) -> Search<'_, T> {
        let mut search = match (self.reach, &self.reaches) {
            (Reach::Anywhere, _) => Search::anywhere(),
            (Reach::Within, PerAsker::One(radius)) => Search::within(*radius),
            (Reach::Within, PerAsker::Each(radii)) => Search::within(radii),
            (Reach::Touching, PerAsker::One(gap)) => Search::touching(*gap),
            (Reach::Touching, PerAsker::Each(gaps)) => Search::touching(gaps),
        };
        search = match &self.masks {
            None => search,
            Some(PerAsker::One(mask)) => search.matching(*mask),
            Some(PerAsker::Each(masks)) => search.matching(masks),
        };
        self.aim.as_ref().map_or(search, |aim| aim.apply(search))
    }

    /// The same search for one of the askers alone.
    pub fn search_from(&self, asker: usize) -> Search<'_, T> {
        let reach = self.reaches.get(asker);
        let search = if self.reach == Reach::Touching {
            Search::touching(reach)
        } else {
            Search::within(reach)
        };
        let search = self.masks.as_ref().map_or(search, |masks| search.matching(masks.get(asker)));
        let search = self.aim.as_ref().map_or(search, |aim| aim.apply_from(search, asker));
        self.nearest.map_or(search, |k| search.nearest(k))
    }

    /// From a point to every target, by the formulas that results are promised in.
    pub fn distances(&self, planet: &Planet<T>, point: [T; 3]) -> Vec<T> {
        let mut distances = Vec::new();
        if !self.in_space {
            planet.distance_matrix(point, &self.targets, &mut distances).unwrap();
            return distances;
        }
        let radius = self.twins.exact.radius();
        let is_extreme = size_of::<T>() == 4 && !(1e-6..1e12).contains(&radius);
        let unit = T::from_f64(if is_extreme { radius.log2().floor().exp2() } else { 1.0 });
        let is_finite = |point| widen(point).iter().all(|part| part.is_finite());
        let distance = |target: [T; 3]| {
            let [x, y, z] = [0, 1, 2].map(|axis| point[axis] / unit - target[axis] / unit);
            // A root in `f64` rounds to the right one in `f32`.
            let distance = T::from_f64((x * x + y * y + z * z).into().sqrt()) * unit;
            if is_finite(point) && is_finite(target) { distance } else { T::from(f32::NAN) }
        };
        self.targets.iter().map(distance).collect()
    }

    /// The distance up to which a pair counts.
    pub fn pair_reach(&self, asker: usize, target: usize) -> T {
        let own = if self.points.is_none() { self.radii[asker] } else { T::default() };
        match self.reach {
            Reach::Touching => (own + self.radii[target]) + self.reaches.get(asker),
            _ => self.reaches.get(asker),
        }
    }

    /// Each asker's neighbours, closest first.
    ///
    /// With an aim, a pair near an edge may go either way. So that starts from the index's own list
    /// of all neighbours, and checks it against the reference for every pair.
    pub fn brute_force(&self, planet: &Planet<T>) -> super::Lists {
        let wants = |a: usize, b: usize| {
            self.masks.as_ref().is_none_or(|masks| masks.get(a) & self.groups[b] != 0)
        };
        let mut all = Neighbors::new();
        match (&self.aim, &self.points) {
            (None, _) => {}
            (_, None) => self.index(planet).find_among(self.search_for_all(), &mut all).unwrap(),
            (_, Some(points)) => {
                self.index(planet).find(points, self.search_for_all(), &mut all).unwrap();
            }
        }
        let list = |(asker, point)| {
            let is_allowed = |target: usize| match (self.once, &self.points) {
                (true, _) => asker < target && (wants(asker, target) || wants(target, asker)),
                (false, None) => asker != target && wants(asker, target),
                (false, Some(_)) => wants(asker, target),
            };
            let in_reach =
                |target, distance: f64| distance <= self.pair_reach(asker, target).into();
            let k = self.nearest.unwrap_or(usize::MAX);
            let distances = self.distances(planet, point).into_iter().map(Into::<f64>::into);
            let found = if let Some(aim) = &self.aim {
                let mut listed = vec![None; self.targets.len()];
                for (&row, &distance) in all.indices(asker).iter().zip(all.distances(asker)) {
                    assert!(listed[row as usize].replace(distance.into()).is_none());
                }
                for (target, distance) in distances.enumerate() {
                    match is_allowed(target) && !distance.is_nan() {
                        true => aim.check(self, (asker, target), distance, listed[target]),
                        false => assert_eq!(listed[target], None),
                    }
                }
                let distances = listed.iter().map(|distance| distance.unwrap_or_default());
                reference::nearest_of(distances, k, |target, _| listed[target].is_some())
            } else {
                reference::nearest_of(distances, k, |target, distance| {
                    is_allowed(target) && in_reach(target, distance)
                })
            };
            found.into_iter().map(|(row, distance)| (bits(distance), row as u32)).collect()
        };
        self.askers().iter().enumerate().map(list).collect()
    }
}
