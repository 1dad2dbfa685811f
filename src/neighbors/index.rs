//! The index that answers every question about a crowd.

use std::fmt;

use super::build::{self, Index};
use super::metric::MetricKind;
use super::search::call;
use super::{clusters, count, sums};
use crate::Planet;
use crate::{Error, Input, Neighbors, Numbers, Real, Scratch, Search, Sum};

/// Targets that can be searched, from other points or among themselves. Build it once for targets
/// that stay still, or rebuild it each tick in the same memory, and ask it all that tick's questions.
///
/// It holds a copy of the planet and of the targets' positions. Results are exactly those of brute
/// force, and a point that is not finite has no neighbours and is nobody's.
///
/// A search is refused if a radius or gap is negative or NaN, if a column has the wrong length, and
/// if [`Search`] says that its parts do not go together. Outputs are then as they were.
///
/// ```
/// # use planetoid::*;
/// let planet = Planet::new(100.0_f32)?;
/// let nests = Vec3s::from_iter([[0.0, 100.0, 0.0], [100.0, 0.0, 0.0]]);
/// let index = NeighborIndex::new(&planet, &nests)?;
/// let mut found = Neighbors::default();
/// index.nearest([90.0, 20.0, 0.0], 1, &mut found)?;
/// assert_eq!(found.indices(0), [1]);
/// index.within(&nests, 10.0, &mut found)?;
/// assert_eq!([found.indices(0), found.indices(1)], [[0], [1]]);
/// # Ok::<(), Error>(())
/// ```
#[doc(alias(
    "bvh",
    "kd_tree",
    "ball_tree",
    "spatial_hash",
    "spatial_index",
    "broad_phase",
    "NeighbourIndex"
))]
pub struct NeighborIndex<T> {
    planet: Planet<T>,
    pub(crate) index: Index<T>,
}

impl<T: Real> NeighborIndex<T> {
    /// Indexes `targets` by their distance along the surface, whatever their heights. Distances
    /// have the bits of [`Planet::distance_matrix`].
    ///
    /// # Errors
    /// If there are more targets than a `u32` can number.
    pub fn new(planet: &Planet<T>, targets: impl Input<[T; 3]>) -> Result<Self, Error> {
        Self::of_kind(MetricKind::Surface, planet, targets)
    }

    /// Indexes `targets` by their distance in a straight line: for fliers, at any height.
    ///
    /// That is `sqrt((dx² + dy²) + dz²)` with each step rounded, on every processor. On a planet so
    /// large or small that the squares might not fit, positions are first scaled by a power of two.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [0.0, 0.0, 150.0], [3.0, 0.0, 104.0]]);
    /// let mut found = Neighbors::default();
    /// NeighborIndex::in_space(&planet, &birds)?.find_among(Search::within(10.0), &mut found)?;
    /// assert_eq!((found.indices(0), found.distances(0)), (&[2][..], &[5.0][..]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn in_space(planet: &Planet<T>, targets: impl Input<[T; 3]>) -> Result<Self, Error> {
        Self::of_kind(MetricKind::Straight, planet, targets)
    }

    fn of_kind(
        kind: MetricKind,
        planet: &Planet<T>,
        targets: impl Input<[T; 3]>,
    ) -> Result<Self, Error> {
        let mut index = Self { planet: *planet, index: Index::new(&planet.context, kind) };
        index.rebuild(planet, targets)?;
        Ok(index)
    }

    /// Replaces the planet and the targets, and reuses the memory. The index keeps its kind of
    /// distance, and forgets its groups and radii.
    pub fn rebuild(
        &mut self,
        planet: &Planet<T>,
        targets: impl Input<[T; 3]>,
    ) -> Result<(), Error> {
        build::build(&mut self.index, &planet.context, targets.source())?;
        self.planet = *planet;
        Ok(())
    }

    /// Puts each target in the groups whose bits it is given, for [`Search::matching`].
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut index = NeighborIndex::in_space(&planet, &units)?;
    /// index.set_groups(&[0b01, 0b01, 0b10])?;
    /// assert_eq!(index.closest([0.0, 0.0, 100.0], Search::anywhere().matching(0b10))?, Some((2, 9.0)));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("collision_layers", "teams"))]
    pub fn set_groups<'a>(&mut self, groups: impl Numbers<'a, u32>) -> Result<(), Error> {
        build::set_groups(&mut self.index, groups.lend()[0])
    }

    /// Makes each target a disc on the surface, or a ball in space, for [`Search::touching`].
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut index = NeighborIndex::in_space(&planet, &units)?;
    /// index.set_radii(&[1.0, 1.0, 5.0])?;
    /// let mut found = Neighbors::default();
    /// index.find_among(Search::touching(0.0).once(), &mut found)?;
    /// assert_eq!(found.pairs().collect::<Vec<_>>(), [(1, 2, 6.0)]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a radius is negative or NaN. The error names its row.
    pub fn set_radii(&mut self, radii: impl Input<T>) -> Result<(), Error> {
        build::set_radii(&mut self.index, radii.source().column(0))
    }

    /// The number of targets.
    pub fn len(&self) -> usize {
        self.order().len()
    }

    /// Whether there are no targets.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every row once, with near ones together and any that are not finite last. It is the same on
    /// any back end and any threads.
    ///
    /// A crowd that is [gathered](crate::gather) in this order now and then is quicker to
    /// index and search. That renumbers its rows, so the index is stale until it is rebuilt.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [0.0, 0.0, -100.0], [1.0, 0.0, 100.0]]);
    /// let index = NeighborIndex::new(&planet, &units)?;
    /// assert_ne!(index.order()[1], 1); // the far one does not come between the other two
    /// # Ok::<(), Error>(())
    /// ```
    pub fn order(&self) -> &[u32] {
        self.index.order()
    }

    /// Lists the neighbours of each of `points`, which may be a column or a single one.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let blasts = Vec3s::from_iter([[1.0, 0.0, 100.0], [9.0, 0.0, 103.0]]);
    /// let mut found = Neighbors::default();
    /// NeighborIndex::in_space(&planet, &units)?.find(&blasts, Search::within(&[1.5, 3.0]), &mut found)?;
    /// assert_eq!([found.indices(0), found.indices(1)], [[0], [2]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooManyResults`] past [`Neighbors::limit`], which leaves `found` empty.
    pub fn find(
        &self,
        points: impl Input<[T; 3]>,
        search: Search<'_, T>,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        call::find(&self.index, Some(points.source()), &search, found)
    }

    /// As [`Self::find`] from the targets themselves, each left out of its own result.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// NeighborIndex::new(&planet, &units)?.find_among(Search::anywhere().nearest(1), &mut found)?;
    /// assert_eq!([found.indices(0), found.indices(1), found.indices(2)], [[1], [0], [1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn find_among(&self, search: Search<'_, T>, found: &mut Neighbors<T>) -> Result<(), Error> {
        call::find(&self.index, None, &search, found)
    }

    /// The row and distance of the nearest target that `search` finds from one point. It needs no
    /// memory, so any number of threads can ask at once.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let index = NeighborIndex::in_space(&planet, &units)?;
    /// assert_eq!(index.closest([3.0, 2.0, 100.0], Search::anywhere())?, Some((1, 2.0)));
    /// assert_eq!(index.closest([3.0, 2.0, 100.0], Search::within(1.0))?, None);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("find_one", "nearest_one"))]
    pub fn closest(
        &self,
        point: impl Into<[T; 3]>,
        search: Search<'_, T>,
    ) -> Result<Option<(u32, T)>, Error> {
        call::closest(&self.index, &point.into(), &search)
    }

    /// Works out `sums` over the neighbours that [`Self::find`] would list for each of `points`,
    /// in one pass and with no lists.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let stations = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0]]);
    /// let (rainfall, mut estimate) = ([10.0, 20.0], Vec::new());
    /// let by_nearness = Sum::values(&rainfall, &mut estimate).weighted(Falloff::InverseSquare { near: 0.01 }).mean();
    /// let index = NeighborIndex::in_space(&planet, &stations)?;
    /// index.sum([1.0, 0.0, 100.0], Search::anywhere().nearest(4), &mut [by_nearness], &mut Scratch::new())?;
    /// assert_eq!(estimate, [12.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::TooManyPairs`] past [`Scratch::limit`]. A search with [`Search::once`] or
    /// [`Search::along`] is refused, as is a [`Falloff`](crate::Falloff) that means nothing. On any error, all outputs are as they were.
    pub fn sum(
        &self,
        points: impl Input<[T; 3]>,
        search: Search<'_, T>,
        sums: &mut [Sum<'_, T>],
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        sums::sum(&self.index, Some(points.source()), &search, sums, scratch)
    }

    /// As [`Self::sum`] from the targets themselves, each left out of its own sums.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let (index, mut pull) = (NeighborIndex::new(&planet, &units)?, Vec3s::new());
    /// index.sum_among(Search::within(7.0), &mut [Sum::offsets(&mut pull).mean()], &mut Scratch::new())?;
    /// assert_eq!(pull.x(), [3.0, 1.5, -6.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("boids", "flocking", "sph"))]
    pub fn sum_among(
        &self,
        search: Search<'_, T>,
        sums: &mut [Sum<'_, T>],
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        sums::sum(&self.index, None, &search, sums, scratch)
    }

    /// The length of the list that [`Self::find`] would give each of `points`, with no limit on pairs.
    ///
    /// Targets that are well within reach are counted many at a time, so the cost follows the edge
    /// of the reach and not its area. That holds for `within`, `touching` and `anywhere`, narrowed by
    /// nothing but [`Search::nearest`], which stops each count at `k`.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let flags = Vec3s::from_iter([[1.0, 0.0, 100.0], [0.0, 50.0, 90.0]]);
    /// let mut counts = Vec::new();
    /// NeighborIndex::new(&planet, &units)?.count(&flags, Search::within(5.0), &mut counts, &mut Scratch::new())?;
    /// assert_eq!(counts, [2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("count_within", "range_count"))]
    pub fn count(
        &self,
        points: impl Input<[T; 3]>,
        search: Search<'_, T>,
        counts: &mut Vec<u32>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        let Scratch { query_index, count_memory, .. } = scratch;
        count::count(&self.index, Some(points.source()), &search, counts, query_index, count_memory)
    }

    /// As [`Self::count`] from the targets themselves, each left out of its own count.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut counts = Vec::new();
    /// NeighborIndex::new(&planet, &units)?.count_among(Search::within(7.0), &mut counts, &mut Scratch::new())?;
    /// assert_eq!(counts, [1, 2, 1]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn count_among(
        &self,
        search: Search<'_, T>,
        counts: &mut Vec<u32>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        count::count(&self.index, None, &search, counts, &mut None, &mut scratch.count_memory)
    }

    /// Labels each target with its cluster by DBSCAN, or with [`NO_CLUSTER`](crate::NO_CLUSTER).
    ///
    /// A target with at least `min_count` targets within `radius`, itself included, is a *core*. Cores
    /// within `radius` of each other share a cluster, and clusters are numbered from 0 in the order of
    /// their lowest core rows. Any other target joins the lowest-numbered cluster that has a core within
    /// `radius` of it. Those are scikit-learn's labels. A target that is not finite is in no cluster.
    ///
    /// With a `min_count` of 1, it finds the groups that are connected by steps of `radius`: flocks,
    /// squads, or with a radius of 0 duplicates. Memory grows with the targets alone. Time grows with
    /// them and slowly with `min_count`, but not with how dense they are.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let units = Vec3s::from_iter([40.0, 0.0, 3.0, 6.0, 42.0].map(|x| [x, 0.0, 100.0]));
    /// let (index, mut scratch) = (NeighborIndex::in_space(&planet, &units)?, Scratch::new());
    /// let mut labels = Vec::new();
    /// index.clusters(4.0, 1, &mut labels, &mut scratch)?;
    /// assert_eq!(labels, [0, 1, 1, 1, 0]);
    /// index.clusters(4.0, 3, &mut labels, &mut scratch)?;
    /// assert_eq!(labels, [NO_CLUSTER, 0, 0, 0, NO_CLUSTER]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `radius` is negative or NaN.
    #[doc(alias("dbscan", "connected_components", "friends_of_friends"))]
    pub fn clusters(
        &self,
        radius: T,
        min_count: usize,
        labels: &mut Vec<u32>,
        scratch: &mut Scratch<T>,
    ) -> Result<(), Error> {
        let Scratch { count_memory, cluster_memory, .. } = scratch;
        clusters::clusters(&self.index, radius, min_count, labels, count_memory, cluster_memory)
    }

    /// [`Self::find`] for every target within `radius`.
    #[doc(alias("query_radius", "query_ball_point", "range_query"))]
    pub fn within(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        self.find(points, Search::within(radius), found)
    }

    /// [`Self::find`] for the `k` nearest targets, closest first.
    #[doc(alias("knn"))]
    pub fn nearest(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        self.find(points, Search::anywhere().nearest(k), found)
    }

    /// [`Self::find`] for those of the `k` nearest targets that are within `radius`.
    pub fn nearest_within(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        self.find(points, Search::within(radius).nearest(k), found)
    }
}

impl<T: Real> fmt::Debug for NeighborIndex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NeighborIndex")
            .field("planet", &self.planet)
            .field("distance", &self.index.kind())
            .field("len", &self.len())
            .finish()
    }
}
