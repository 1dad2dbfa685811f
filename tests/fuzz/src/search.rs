//! Any search on either kind of index. Its lists must equal brute force.

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use planetoid::{
    NO_ROW, NeighborIndex, Neighbors, Planet, Real, Scratch, Search, Terrain, Vec3s, reference,
};

use crate::support::bits;
use crate::{Number, column, count, limit, number, points, sums};

/// An argument that is one value for all rows, or a column.
pub enum PerRow<V> {
    One(V),
    Each(Vec<V>),
}

impl<V: Copy> PerRow<V> {
    pub fn new(
        input: &mut Unstructured<'_>,
        len: usize,
        value: fn(&mut Unstructured<'_>) -> Result<V>,
    ) -> Result<Self> {
        if input.arbitrary()? {
            Ok(Self::Each(column(input, len, value)?))
        } else {
            Ok(Self::One(value(input)?))
        }
    }

    pub fn get(&self, row: usize) -> V {
        match self {
            Self::One(value) => *value,
            Self::Each(values) => values[row],
        }
    }
}

/// Mostly zero or more, since one negative row has a whole column refused.
fn length<T: Number>(input: &mut Unstructured<'_>) -> Result<T> {
    let length = number::<T>(input)?;
    let keeps_sign = input.arbitrary::<u8>()? == u8::MAX;
    Ok(if length < T::default() && !keeps_sign { -length } else { length })
}

/// Sets of the lowest group, the next and the highest, so that masks often miss.
fn groups(input: &mut Unstructured<'_>) -> Result<u32> {
    Ok(input.int_in_range(0..=7_u32)?.rotate_right(1))
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Within,
    Touching,
    Anywhere,
}

/// An index, a search of it, and all that brute force needs to know of both.
pub struct Query<T: Real> {
    pub index: NeighborIndex<T>,
    /// Those who ask, unless the targets do.
    pub points: Option<Vec3s<T>>,
    planet: Planet<T>,
    in_space: bool,
    targets: Vec3s<T>,
    /// These two are `None` if the index was not given them, or refused them.
    radii: Option<PerRow<T>>,
    groups: Option<PerRow<u32>>,
    reach: Reach,
    reaches: PerRow<T>,
    nearest: Option<usize>,
    masks: Option<PerRow<u32>>,
    once: bool,
    aim: Option<Aim<T>>,
}

/// A cone or a ray for each asker.
struct Aim<T: Real> {
    is_ray: bool,
    vectors: Vec3s<T>,
    /// Half angles or ranges.
    numbers: Vec<T>,
}

impl<T: Number> Query<T> {
    /// The options come first, since the columns may use up the input.
    fn new(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<Self> {
        let [in_space, among, has_radii, has_groups, has_masks, has_nearest] = input.arbitrary()?;
        let reach = *input.choose(&[Reach::Within, Reach::Touching, Reach::Anywhere])?;
        let once = input.int_in_range(0..=3)? == 3;
        let [has_aim, is_ray] = input.arbitrary()?;
        let nearest = if has_nearest { Some(count(input)?) } else { None };

        let targets = points(input)?;
        let points = if among { None } else { Some(points(input)?) };
        let askers = points.as_ref().unwrap_or(&targets);
        let reaches = PerRow::new(input, askers.len(), length)?;
        let masks = if has_masks { Some(PerRow::new(input, askers.len(), groups)?) } else { None };

        let mut aim = None;
        if has_aim {
            let vector =
                |input: &mut Unstructured<'_>| Ok([number(input)?, number(input)?, number(input)?]);
            let vectors = column(input, askers.len(), vector)?.into_iter().collect();
            aim = Some(Aim { is_ray, vectors, numbers: column(input, askers.len(), length)? });
        }

        // A rebuilt index must keep nothing of the targets that it had.
        let new = if in_space { NeighborIndex::in_space } else { NeighborIndex::new };
        let mut index = new(planet, askers).unwrap();
        index.rebuild(planet, &targets).unwrap();

        let radii = Some(PerRow::new(input, targets.len(), length)?).filter(|radii| match radii {
            PerRow::One(radius) => has_radii && index.set_radii(*radius).is_ok(),
            PerRow::Each(radii) => has_radii && index.set_radii(radii).is_ok(),
        });
        let groups = Some(PerRow::new(input, targets.len(), groups)?).filter(|sets| match sets {
            PerRow::One(set) => has_groups && index.set_groups(*set).is_ok(),
            PerRow::Each(sets) => has_groups && index.set_groups(sets).is_ok(),
        });
        Ok(Self {
            index,
            points,
            planet: *planet,
            in_space,
            targets,
            radii,
            groups,
            reach,
            reaches,
            nearest,
            masks,
            once,
            aim,
        })
    }

    fn askers(&self) -> &Vec3s<T> {
        self.points.as_ref().unwrap_or(&self.targets)
    }

    pub fn search(&self) -> Search<'_, T> {
        let search = self.search_for_all();
        let search = self.nearest.map_or(search, |k| search.nearest(k));
        if self.once { search.once() } else { search }
    }

    /// The search without `nearest` or `once`.
    fn search_for_all(&self) -> Search<'_, T> {
        let mut search = match (self.reach, &self.reaches) {
            (Reach::Within, PerRow::One(radius)) => Search::within(*radius),
            (Reach::Within, PerRow::Each(radii)) => Search::within(radii),
            (Reach::Touching, PerRow::One(gap)) => Search::touching(*gap),
            (Reach::Touching, PerRow::Each(gaps)) => Search::touching(gaps),
            (Reach::Anywhere, _) => Search::anywhere(),
        };
        search = match &self.masks {
            Some(PerRow::One(mask)) => search.matching(*mask),
            Some(PerRow::Each(masks)) => search.matching(masks),
            None => search,
        };
        match &self.aim {
            Some(Aim { is_ray: true, vectors, numbers }) => search.along(vectors, numbers),
            Some(Aim { is_ray: false, vectors, numbers }) => search.facing(vectors, numbers),
            None => search,
        }
    }

    /// What a cone or ray gives from each asker to one target: a distance, or NaN if the pair does not
    /// count. Nothing is pruned, since `closest` always tests the leaf that it starts from.
    fn aimed_distances(&self, aim: &Aim<T>, target: usize) -> impl Iterator<Item = T> {
        let new = if self.in_space { NeighborIndex::in_space } else { NeighborIndex::new };
        let index = new(&self.planet, self.targets.get(target).unwrap()).unwrap();
        self.askers().iter().enumerate().map(move |(asker, point)| {
            let search = Search::within(self.pair_reach(asker, target));
            let narrow = if aim.is_ray { Search::along } else { Search::facing };
            let search = narrow(search, aim.vectors.get(asker).unwrap(), aim.numbers[asker]);
            let found = index.closest(point, search).unwrap();
            found.map_or(T::from(f32::NAN), |(_, distance)| distance)
        })
    }

    /// From each asker to each target, row by row, and NaN where either is not finite. In space,
    /// these are the index's own distances, from a search that prunes nothing.
    fn distances(&self) -> Vec<T> {
        let mut matrix = vec![T::from(f32::NAN); self.askers().len() * self.targets.len()];
        if let Some(aim) = &self.aim {
            for target in 0..self.targets.len() {
                for (asker, distance) in self.aimed_distances(aim, target).enumerate() {
                    matrix[asker * self.targets.len() + target] = distance;
                }
            }
        } else if self.in_space {
            let mut all = Neighbors::new();
            self.index.find(self.askers(), Search::anywhere(), &mut all).unwrap();
            for (asker, target, distance) in all.pairs() {
                matrix[asker as usize * self.targets.len() + target as usize] = distance;
            }
        } else {
            self.planet.distance_matrix(self.askers(), &self.targets, &mut matrix).unwrap();
        }
        matrix
    }

    /// The distance up to which a pair counts.
    fn pair_reach(&self, asker: usize, target: usize) -> T {
        match self.reach {
            Reach::Within => self.reaches.get(asker),
            Reach::Touching => {
                let radii = self.radii.as_ref().expect("`touching` is refused without radii");
                let own = if self.points.is_none() { radii.get(asker) } else { T::default() };
                (own + radii.get(target)) + self.reaches.get(asker)
            }
            Reach::Anywhere => T::from(f32::INFINITY),
        }
    }

    /// Whether the search allows a pair, whatever its distance.
    fn allows(&self, asker: usize, target: usize) -> bool {
        let matches = |asker, target| {
            self.masks.as_ref().is_none_or(|masks| {
                let groups = self.groups.as_ref().expect("`matching` is refused without groups");
                masks.get(asker) & groups.get(target) != 0
            })
        };
        if self.once {
            asker < target && (matches(asker, target) || matches(target, asker))
        } else {
            (self.points.is_some() || asker != target) && matches(asker, target)
        }
    }

    fn check_lists(&self, found: &Neighbors<T>) {
        assert_eq!(found.len(), self.askers().len());
        let (matrix, width) = (self.distances(), self.targets.len());
        for asker in 0..found.len() {
            let distances = matrix[asker * width..][..width].iter().map(|&value| value.into());
            let counts = |target, distance| {
                let reach = self.pair_reach(asker, target).into();
                self.allows(asker, target)
                    && distance <= if self.aim.is_some() { f64::INFINITY } else { reach }
            };
            let want = reference::nearest_of(distances, self.nearest.unwrap_or(usize::MAX), counts);
            let mut got = listed(found, asker);
            if self.nearest.is_none() {
                got.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
            }
            assert_eq!(got, want, "asker {asker}");
        }
    }

    /// Over the sea, `first_visible` must agree with single lines of sight.
    fn check_first_visible(&self, found: &Neighbors<T>) {
        let (Self { planet, targets, .. }, sea, mut rows) = (self, Terrain::flat(), Vec::new());
        planet.first_visible(&sea, self.askers(), targets, found, &mut rows).unwrap();
        for (asker, eye) in self.askers().iter().enumerate() {
            let sees = |&row: &u32| {
                planet.visible_one(&sea, eye, targets.get(row as usize).unwrap()).unwrap()
            };
            assert_eq!(
                rows[asker],
                found.indices(asker).iter().copied().find(sees).unwrap_or(NO_ROW)
            );
        }
    }

    /// Counts must be the lengths of the lists, where those were found.
    fn check_counts(&self, found: Option<&Neighbors<T>>, scratch: &mut Scratch<T>) {
        let mut counts = Vec::new();
        let outcome = match &self.points {
            Some(points) => self.index.count(points, self.search(), &mut counts, scratch),
            None => self.index.count_among(self.search(), &mut counts, scratch),
        };
        if let Some(found) = found {
            outcome.unwrap();
            let lengths = (0..found.len()).map(|asker| found.indices(asker).len() as u32);
            assert_eq!(counts, lengths.collect::<Vec<_>>());
        }
    }

    /// Clusters must be those of the textbook over the lists, or be refused as those are.
    fn check_clusters(&self, radius: T, min_count: usize, scratch: &mut Scratch<T>) {
        let (mut labels, mut found) = (Vec::new(), Neighbors::new());
        let outcome = self.index.clusters(radius, min_count, &mut labels, scratch);
        assert_eq!(outcome, self.index.within(&self.targets, radius, &mut found));
        let rows = |asker| found.indices(asker).iter().map(|&row| row as usize).collect();
        let in_reach: Vec<_> = (0..found.len()).map(rows).collect();
        assert_eq!(labels, reference::clusters(&in_reach, min_count));
    }

    /// `closest` must give the first of the list for the same point, or the same refusal.
    fn check_closest(&self) {
        let Some(point) = self.askers().get(0) else { return };
        let closest = self.index.closest(point, self.search());
        if self.nearest == Some(0) {
            assert!(!matches!(closest, Ok(Some(_))));
            return;
        }
        let mut found = Neighbors::new();
        let outcome = self.index.find(point, self.search().nearest(1), &mut found);
        let first = found.pairs().next().map(|(_, row, distance)| (row, bits(distance)));
        let closest = closest.map(|closest| closest.map(|(row, distance)| (row, bits(distance))));
        assert_eq!(closest.ok(), outcome.ok().map(|()| first));
    }
}

/// One asker's neighbours, as rows and distances.
fn listed<T: Real>(found: &Neighbors<T>, asker: usize) -> Vec<(usize, f64)> {
    let pairs = found.indices(asker).iter().zip(found.distances(asker));
    pairs.map(|(&row, &distance)| (row as usize, distance.into())).collect()
}

pub fn exercise<T: Number>(planet: &Planet<T>, input: &mut Unstructured<'_>) -> Result<()> {
    let mut found = Neighbors::with_limit(limit(input)?);
    let mut sums = sums::Sums::new(input)?;
    let mut scratch = Scratch::new();
    // The second search meets whatever the first left in the working memory.
    for _ in 0..input.int_in_range(1..=2)? {
        let query = Query::new(planet, input)?;
        let outcome = match &query.points {
            Some(points) => query.index.find(points, query.search(), &mut found),
            None => query.index.find_among(query.search(), &mut found),
        };
        if outcome.is_ok() {
            query.check_lists(&found);
            query.check_first_visible(&found);
        }
        query.check_closest();
        query.check_counts(outcome.is_ok().then_some(&found), &mut scratch);
        query.check_clusters(length(input)?, count(input)?, &mut scratch);
        sums.exercise(&query, outcome.is_ok().then_some(&found), input)?;
    }
    Ok(())
}
