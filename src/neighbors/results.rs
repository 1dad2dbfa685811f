//! The answer to a neighbour query.

use std::fmt;

use super::query::Worker;
use super::store::Span;
use super::tree::Index;
use crate::Real;

/// Each entity's neighbours and their distances, and the working memory that finds them. Keep one
/// and pass it to every tick's query: a steady loop on one thread then allocates nothing.
///
/// ```
/// use planetoid::{Neighbors, Planet, Vec3s};
///
/// let planet = Planet::new(100.0_f32)?;
/// let birds: Vec3s<f32> = [[100.0, 0.0, 0.0], [0.0, 100.0, 0.0], [100.0, 1.0, 0.0]].into_iter().collect();
/// let mut found = Neighbors::default();
/// planet.neighbors_within(&birds, 5.0, &mut found)?;
/// assert_eq!(found.indices(0), [2]);
/// assert!((found.distances(0)[0] - 1.0).abs() < 1e-3);
/// assert!(found.indices(1).is_empty());
/// # Ok::<(), planetoid::Error>(())
/// ```
pub struct Neighbors<T: Real> {
    pub(super) limit: usize,
    pub(super) len: usize,
    pub(super) total: usize,
    pub(super) spans: Vec<Span>,
    pub(super) workers: Vec<Worker<T>>,
    /// The entities that were asked about, in the order in which they are searched for.
    pub(super) queries: Index<T>,
}

impl<T: Real> Neighbors<T> {
    /// The most results that a query may have by default: 2²⁸, which take 2 GiB in `f32`.
    pub const DEFAULT_LIMIT: usize = 1 << 28;

    /// Empty, with the default limit.
    pub fn new() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }

    /// Empty. A query with more than `limit` results in all is refused with
    /// [`Error::TooManyResults`](crate::Error::TooManyResults).
    pub fn with_limit(limit: usize) -> Self {
        Self {
            limit,
            len: 0,
            total: 0,
            spans: Vec::new(),
            workers: Vec::new(),
            queries: Index::default(),
        }
    }

    /// The most results that a query may have.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// The number of entities that were asked about.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no entities were asked about.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of results, over all entities.
    pub fn total(&self) -> usize {
        self.total
    }

    /// The rows of `entity`'s neighbours.
    ///
    /// # Panics
    /// If `entity` is not below [`Self::len`].
    #[inline]
    pub fn indices(&self, entity: usize) -> &[u32] {
        let (worker, results) = self.spans[..self.len][entity].get();
        &self.workers[worker].store.indices[results]
    }

    /// The distances to `entity`'s neighbours, in the order of [`Self::indices`].
    ///
    /// # Panics
    /// If `entity` is not below [`Self::len`].
    #[inline]
    pub fn distances(&self, entity: usize) -> &[T] {
        let (worker, results) = self.spans[..self.len][entity].get();
        &self.workers[worker].store.distances[results]
    }

    /// Every result as `(entity, neighbour, distance)`, by rising entity.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32, T)> {
        (0..self.len).flat_map(|entity| {
            let results = self.indices(entity).iter().zip(self.distances(entity));
            results.map(move |(&other, &distance)| (entity as u32, other, distance))
        })
    }
}

/// Copies the results and the limit, but not the working memory.
impl<T: Real> Clone for Neighbors<T> {
    fn clone(&self) -> Self {
        let workers =
            self.workers.iter().map(|worker| Worker::holding(worker.store.clone())).collect();
        let spans = self.spans[..self.len].to_vec();
        Self { spans, workers, queries: Index::default(), ..*self }
    }
}

impl<T: Real> Default for Neighbors<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Real> fmt::Debug for Neighbors<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries((0..self.len).map(|entity| (self.indices(entity), self.distances(entity))))
            .finish()
    }
}
