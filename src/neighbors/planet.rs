//! Neighbour searches within one set, for which no index is kept.

use super::search::call::find_in_set;
use crate::Planet;
use crate::{Error, Input, Neighbors, Real, Search};

/// # Neighbours
///
/// These search one set along the surface, and leave each entity out of its own result. Each is
/// short for building a [`NeighborIndex`](crate::NeighborIndex) and asking it one question; keep
/// an index to ask several, or any other kind.
///
/// Results are exactly those of brute force over [`Self::distance_matrix`]. A radius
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
    #[doc(alias("neighbours_within"))]
    pub fn neighbors_within(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        find_in_set(&self.context, points.source(), &Search::within(radius), found)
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
    #[doc(alias("knn", "nearest_neighbours"))]
    pub fn nearest_neighbors(
        &self,
        points: impl Input<[T; 3]>,
        k: usize,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        find_in_set(&self.context, points.source(), &Search::anywhere().nearest(k), found)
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
        find_in_set(&self.context, points.source(), &Search::within(radius).nearest(k), found)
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
    #[doc(alias("query_pairs", "collision_pairs"))]
    pub fn close_pairs(
        &self,
        points: impl Input<[T; 3]>,
        radius: T,
        found: &mut Neighbors<T>,
    ) -> Result<(), Error> {
        find_in_set(&self.context, points.source(), &Search::within(radius).once(), found)
    }
}
