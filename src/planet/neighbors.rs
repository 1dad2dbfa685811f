//! Neighbour queries, within one set and between two.

use std::fmt;

use super::Planet;
use crate::neighbors::{Index, Query, build, search, search_index};
use crate::{Error, Input, Neighbors, Real};

fn no_limit<T: Real>() -> T {
    T::from(f32::INFINITY)
}

/// # Neighbours
///
/// These search one set, and leave each entity out of its own result; [`NeighborIndex`] searches
/// between two. Results are exactly those of brute force over [`Self::distance_matrix`]. A radius
/// is inclusive, and a point that is not finite has no neighbours and is nobody's.
///
/// Each returns `Err` for a radius that is negative or NaN, for more points than a `u32` can index,
/// and for more results than [`Neighbors::limit`].
impl<T: Real> Planet<T> {
    /// Every other point within `radius` of each point, in an order that is arbitrary but always
    /// the same.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// planet.neighbors_within(&birds, 5.0, &mut found)?;
    /// assert_eq!([found.indices(0), found.indices(1), found.indices(2)], [&[1][..], &[0], &[]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn neighbors_within(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        search(&self.context, points.source(), Query::Within(radius), found)
    }

    /// The `k` other points nearest to each point, or all if there are fewer: closest first, and of
    /// equal distances the lower row first.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// planet.nearest_neighbors(&birds, 8, &mut found)?;
    /// assert_eq!(found.indices(2), [1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn nearest_neighbors(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        self.nearest_neighbors_within(points, k, no_limit(), found)
    }

    /// Those of [`Self::nearest_neighbors`] that are within `radius`: the query for flocking, whose
    /// cost stays bounded however the flock crowds.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// planet.nearest_neighbors_within(&birds, 8, 7.0, &mut found)?;
    /// assert_eq!([found.indices(1), found.indices(2)], [&[0, 2][..], &[1]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn nearest_neighbors_within(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        search(&self.context, points.source(), Query::Nearest(k, radius), found)
    }

    /// Each pair within `radius` once, under the lower of its two rows: the query for collisions.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 0.0, 100.0], [3.0, 0.0, 100.0], [9.0, 0.0, 100.0]]);
    /// let mut found = Neighbors::default();
    /// planet.close_pairs(&birds, 7.0, &mut found)?;
    /// assert_eq!(found.pairs().map(|(a, b, _)| (a, b)).collect::<Vec<_>>(), [(0, 1), (1, 2)]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn close_pairs(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        search(&self.context, points.source(), Query::Pairs(radius), found)
    }
}

/// Targets that other points can search for. Build it once for targets that stay still, or rebuild
/// it each tick in the same memory.
///
/// It holds a copy of the planet and of the targets' directions. Its queries follow the rules of
/// [those on one set](Planet#neighbours), and take a column of points or a single one.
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
pub struct NeighborIndex<T> {
    planet: Planet<T>,
    index: Index<T>,
}

impl<T: Real> NeighborIndex<T> {
    /// Indexes `targets` on `planet`.
    pub fn new(planet: &Planet<T>, targets: impl Input<[T; 3]>) -> Result<Self, Error> {
        let mut index = Self { planet: *planet, index: Index::default() };
        index.rebuild(planet, targets)?;
        Ok(index)
    }

    /// Replaces the planet and the targets, and reuses the memory.
    pub fn rebuild(
        &mut self,
        planet: &Planet<T>,
        targets: impl Input<[T; 3]>,
    ) -> Result<(), Error> {
        build(&mut self.index, &planet.context, targets.source())?;
        self.planet = *planet;
        Ok(())
    }

    /// The number of targets.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// Whether there are no targets.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Every target within `radius` of each point.
    pub fn within(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        search_index(
            &self.planet.context,
            &self.index,
            points.source(),
            Query::Within(radius),
            found,
        )
    }

    /// The `k` targets nearest to each point, closest first.
    pub fn nearest(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        self.nearest_within(points, k, no_limit(), found)
    }

    /// Those of [`Self::nearest`] that are within `radius`.
    pub fn nearest_within(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        search_index(
            &self.planet.context,
            &self.index,
            points.source(),
            Query::Nearest(k, radius),
            found,
        )
    }
}

impl<T: Real> fmt::Debug for NeighborIndex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NeighborIndex")
            .field("planet", &self.planet)
            .field("len", &self.len())
            .finish()
    }
}
