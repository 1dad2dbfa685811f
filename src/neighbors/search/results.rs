//! The answer to a search.

use std::fmt;

use crate::Real;
use crate::buffers::{copy_of, or_panic, with_spare};
use crate::neighbors::build::Index;
use crate::neighbors::search::by_row::ByRow;
use crate::neighbors::search::collect::{ListMemory, NearestMemory};
use crate::neighbors::search::store::{Span, Store};
use crate::neighbors::search::walk::RangeWalk;

/// Each entity's neighbours and their distances, and the working memory that finds them. Keep one
/// and pass it to every tick's search: a steady loop on one thread then allocates nothing. Memory that
/// a spike in results took is given back within 256 calls that do not need it.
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
    pub(crate) lists: Lists<T>,
    /// The memory for sorting query points, or for the index that a shorthand on `Planet` builds.
    pub(crate) own_index: Option<Index<T>>,
}

/// The results, and each thread's memory.
#[derive(Default)]
pub(crate) struct Lists<T: Real> {
    pub limit: usize,
    /// The number of queries, and of results.
    pub len: usize,
    pub total: usize,
    /// The number of targets that were searched.
    pub targets: usize,
    /// By row.
    pub spans: Vec<Span>,
    /// Where several threads write the spans first. Writing by row would be false sharing: rows that
    /// are next to each other go to different threads.
    pub spans_by_place: Vec<Span>,
    /// Takes those back to `spans`.
    pub by_row: ByRow,
    pub workers: Vec<SearchWorker<T>>,
    /// The calls since shrinking was last considered, and the most results that any of them had.
    calls: usize,
    most: usize,
}

/// One thread's results and working memory. It is aligned so that threads share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct SearchWorker<T: Real> {
    /// Its index in [`Lists::workers`].
    pub number: usize,
    pub store: Store<T>,
    pub walk: RangeWalk,
    pub list_memory: ListMemory<T>,
    pub nearest_memory: NearestMemory<T>,
}

impl<T: Real> Lists<T> {
    /// The number of results that there is room for.
    pub fn room(&self) -> usize {
        self.workers.iter().map(|worker| worker.store.indices.len()).sum()
    }

    /// Call this after each search. Every so many calls, it frees memory that none of them needed.
    pub fn shrink_now_and_then(&mut self) {
        const CALLS: usize = 128;
        /// Room for so many results is not worth giving back.
        const NOT_WORTH_SHRINKING: usize = 1 << 17;
        self.calls += 1;
        self.most = self.most.max(self.total);
        if self.calls < CALLS {
            return;
        }
        if self.room() / 4 > self.most.max(NOT_WORTH_SHRINKING) {
            let share = self.most / self.workers.len();
            for SearchWorker { store, .. } in &mut self.workers {
                // If even the smaller copy cannot be had, the next time tries again.
                if let Ok(smaller) = store.copy(with_spare(share.max(store.len))) {
                    *store = smaller;
                }
            }
        }
        (self.calls, self.most) = (0, 0);
    }
}

impl<T: Real> Neighbors<T> {
    /// The most results that a search may have by default: 2²⁸, which take 2 GiB in `f32`.
    pub const DEFAULT_LIMIT: usize = 1 << 28;

    /// Empty, with the default limit.
    pub fn new() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }

    /// Empty. A search with more than `limit` results in all is refused with
    /// [`Error::TooManyResults`](crate::Error::TooManyResults).
    pub fn with_limit(limit: usize) -> Self {
        Self { lists: Lists { limit, ..Lists::default() }, own_index: None }
    }

    /// The most results that a search may have.
    pub fn limit(&self) -> usize {
        self.lists.limit
    }

    /// The number of entities that were asked about.
    pub fn len(&self) -> usize {
        self.lists.len
    }

    /// Whether no entities were asked about.
    pub fn is_empty(&self) -> bool {
        self.lists.len == 0
    }

    /// The number of rows in the index that was searched.
    pub(crate) fn targets(&self) -> usize {
        self.lists.targets
    }

    /// The number of results, over all entities.
    pub fn total(&self) -> usize {
        self.lists.total
    }

    /// The rows of `entity`'s neighbours.
    ///
    /// # Panics
    /// If `entity` is not below [`Self::len`].
    #[inline]
    pub fn indices(&self, entity: usize) -> &[u32] {
        let (worker, results) = self.lists.spans[..self.lists.len][entity].get();
        &self.lists.workers[worker].store.indices[results]
    }

    /// The distances to `entity`'s neighbours, in the order of [`Self::indices`].
    ///
    /// # Panics
    /// If `entity` is not below [`Self::len`].
    #[inline]
    pub fn distances(&self, entity: usize) -> &[T] {
        let (worker, results) = self.lists.spans[..self.lists.len][entity].get();
        &self.lists.workers[worker].store.distances[results]
    }

    /// Every result as `(entity, neighbour, distance)`, by rising entity.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32, T)> {
        (0..self.lists.len).flat_map(|entity| {
            let results = self.indices(entity).iter().zip(self.distances(entity));
            results.map(move |(&other, &distance)| (entity as u32, other, distance))
        })
    }
}

/// Copies the results and the limit, but not the working memory. Panics if memory runs out.
impl<T: Real> Clone for Neighbors<T> {
    fn clone(&self) -> Self {
        let Lists { limit, len, total, targets, ref spans, ref workers, .. } = self.lists;
        let copy = |worker: &SearchWorker<T>| SearchWorker {
            store: or_panic(worker.store.copy(0)),
            ..SearchWorker::default()
        };
        let spans = or_panic(copy_of(&spans[..len]));
        let workers = workers.iter().map(copy).collect();
        Self {
            lists: Lists { limit, len, total, targets, spans, workers, ..Lists::default() },
            own_index: None,
        }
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
            .entries(
                (0..self.lists.len).map(|entity| (self.indices(entity), self.distances(entity))),
            )
            .finish()
    }
}
