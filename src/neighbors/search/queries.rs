//! The query points of a call, a leaf at a time.
//!
//! Many queries are sorted into a tree of their own, so that those in one leaf can share a walk, as
//! a packet of rays does. Queries that are few beside the targets lie too far apart to share
//! anything. They stay unsorted, and each walks the tree alone.

use std::ops::Range;

use super::check::{CheckedSearch, QueryColumns};
use super::estimate::{finds_few, should_walk_alone, targets_in_reach};
use super::pair_test::{AnyTest, PairTest, Queries, QueryBoxes, QueryRows, Scope, Shape};
use super::view::TreeView;
use crate::buffers::Points;
use crate::driver::{Context, Workers, interrupt, parallel};
use crate::math::Vec3;
use crate::neighbors::build::Index;
use crate::neighbors::build::tree::Tree;
use crate::neighbors::ids::{Groups, NO_ROW, Pick, RowNumbers, lane_numbers};
use crate::simd::{Element, LANE_GROUP, Lanes, Mask};
use crate::{Error, Real};

/// Queries stay unsorted if there are no more than this many.
const FEW_QUERIES: usize = 8;
/// They also stay unsorted if there are at least this many targets for each.
const TARGETS_PER_UNSORTED_QUERY: usize = 24;

/// Whether so many queries of `targets` are sorted.
pub(crate) fn are_worth_sorting<T>(queries: usize, targets: &Index<T>) -> bool {
    queries > FEW_QUERIES.max(targets.tree.layout.finite / TARGETS_PER_UNSORTED_QUERY)
}

/// All the queries of a call.
#[derive(Clone, Copy)]
pub(crate) struct QuerySet<'a, T> {
    pub points: QueryPoints<'a, T>,
    pub columns: QueryColumns<'a, T>,
    /// Whether they are the targets themselves.
    pub are_targets: bool,
    /// Whether none of them can have a neighbour, so that there are no leaves to search for.
    finds_nothing: bool,
    /// A guess at how many targets each has within reach.
    pub targets_in_reach: usize,
    /// Whether each walks the tree alone, as unsorted ones always do. See [`should_walk_alone`].
    pub walk_alone: bool,
    /// See [`finds_few`].
    pub finds_few: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum QueryPoints<'a, T> {
    Sorted(&'a Tree<T>),
    /// Positions in world space. Each counts as a leaf of one, and its place is its row.
    Unsorted([&'a [T]; 3]),
}

/// The queries of one leaf, one in each lane.
#[derive(Clone, Copy)]
pub(crate) struct QueryLeaf<L, S> {
    pub queries: Queries<L, S>,
    /// The place of the first.
    pub first: usize,
    pub len: usize,
}

impl<L: Lanes, S: Copy> QueryLeaf<L, S> {
    /// The query of a leaf of one, in every lane.
    #[inline(always)]
    fn broadcast_only_query(&self) -> Queries<L, S> {
        let Vec3 { x, y, z } = self.queries.points;
        Queries {
            points: Vec3::splat(x.token(), [x.first(), y.first(), z.first()]),
            ..self.queries
        }
    }
}

impl<'a, T: Element> QuerySet<'a, T> {
    /// `points` as queries of `targets`, or else the targets themselves. `memory` is where they are
    /// sorted, if that pays.
    pub fn new(
        targets: &'a Index<T>,
        search: &CheckedSearch<'a, T>,
        points: Option<&'a Points<'a, T>>,
        memory: &'a mut Option<Index<T>>,
    ) -> Result<Self, Error> {
        let are_sparse = points.is_some_and(|points| !are_worth_sorting(points.len, targets));
        // Sparse rays are sorted all the same, so that a whole leaf of them is set up at once.
        let are_rays = matches!(search.test, AnyTest::Ray(_));
        let arranged = match points {
            None => QueryPoints::Sorted(&targets.tree),
            Some(points) if are_sparse && (!are_rays || points.len <= FEW_QUERIES) => {
                QueryPoints::Unsorted(points.slices())
            }
            Some(points) => {
                let sorted = Index::build_in(memory, &targets.context, targets.kind(), points)?;
                QueryPoints::Sorted(&sorted.tree)
            }
        };
        // One query has nothing to choose by it.
        let targets_in_reach = match points {
            Some(points) if points.len <= 1 => 0,
            _ => targets_in_reach(search),
        };
        Ok(Self {
            points: arranged,
            columns: search.columns,
            are_targets: points.is_none(),
            finds_nothing: search.finds_nothing(),
            targets_in_reach,
            finds_few: finds_few(search, targets_in_reach),
            walk_alone: are_sparse || should_walk_alone(search, targets_in_reach),
        })
    }
}

impl<'a, T: Real> QuerySet<'a, T> {
    /// The number of queries, finite or not.
    pub fn len(&self) -> usize {
        match self.points {
            QueryPoints::Sorted(tree) => tree.layout.len,
            QueryPoints::Unsorted([x, ..]) => x.len(),
        }
    }

    #[inline(always)]
    pub fn is_sorted(&self) -> bool {
        matches!(self.points, QueryPoints::Sorted(_))
    }

    /// The number of leaves to search for.
    pub fn leaves(&self) -> usize {
        match self.points {
            _ if self.finds_nothing => 0,
            QueryPoints::Sorted(tree) => tree.layout.leaves(),
            QueryPoints::Unsorted(_) => self.len(),
        }
    }

    /// Those leaves, in runs of `step`.
    pub fn jobs(&self, step: usize) -> impl Iterator<Item = Range<usize>> {
        let leaves = self.leaves();
        (0..leaves).step_by(step).map(move |first| first..leaves.min(first + step))
    }

    /// The places in each leaf.
    pub fn leaf_width(&self) -> usize {
        match self.points {
            QueryPoints::Sorted(tree) => tree.layout.width,
            QueryPoints::Unsorted(_) => 1,
        }
    }

    /// The places whose results must be cleared beforehand, since a search may pass over them. Those
    /// are the places of the queries that are not finite. If the queries are unsorted, or nothing can
    /// be found, they are all places.
    pub fn places_to_clear(&self) -> Range<usize> {
        match self.points {
            QueryPoints::Sorted(tree) if !self.finds_nothing => tree.layout.finite..self.len(),
            _ => 0..self.len(),
        }
    }

    #[inline(always)]
    pub fn row(&self, place: usize) -> usize {
        match self.points {
            QueryPoints::Sorted(tree) => tree.rows[place] as usize,
            QueryPoints::Unsorted(_) => place,
        }
    }

    /// Threads take queries in *blocks* of this many places. Sorted queries share a walk by the
    /// node, so a block is one node. It is a power of two.
    #[inline(always)]
    pub fn block_len(&self) -> usize {
        self.leaf_width() * self.leaf_width()
    }

    /// The fewest places that are worth a job of their own. They are whole blocks.
    pub fn short_job_len(&self) -> usize {
        self.block_len().max(FEW_QUERIES)
    }

    /// The threads that should share the leaves, and the number of leaves in each of their jobs.
    pub fn split(&self, context: &Context<T>, search: &CheckedSearch<'_, T>) -> (Workers, usize) {
        /// The most places in a job. Some queries take far longer than others, so jobs are kept short.
        const LONGEST_JOB: usize = 1024;
        /// The guess at the results can be far too high, as with masks. It must not make a call seem
        /// long enough to be shared however busy the cores are.
        const MOST_NANOS_FOR_RESULTS: usize = 20_000_000;
        // Roughly the nanoseconds for one query's walk, and for its results.
        let walk = if self.is_sorted() { 16 } else { 200 };
        let results = match search.nearest {
            _ if self.walk_alone && self.is_sorted() => 400,
            None if self.finds_few => 50,
            None => self.targets_in_reach / 2,
            Some(k) => 40 + 10 * k.min(self.targets_in_reach),
        };
        let for_results = self.len().saturating_mul(results).min(MOST_NANOS_FOR_RESULTS);
        let nanos = self.len().saturating_mul(walk).saturating_add(for_results);
        let workers = match self.len().div_ceil(self.block_len()) {
            0 | 1 => Workers::ONE,
            blocks => parallel::workers(context.threads, nanos).at_most(blocks),
        };
        let width = self.leaf_width();
        if interrupt::is_possible() {
            return (workers, self.short_job_len() / width);
        }
        let places = parallel::job_len(self.leaves() * width, workers, self.block_len());
        (workers, if workers.count == 1 { places } else { places.min(LONGEST_JOB) } / width)
    }

    /// Loads a leaf. `None` for an unsorted query that is not finite.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn leaf<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        number: usize,
    ) -> Option<QueryLeaf<L, P::Shape<L>>> {
        match self.points {
            QueryPoints::Sorted(sorted) => {
                let first = number * L::LEN;
                let places = Pick::Consecutive(first);
                let points = places.vectors(token, sorted.points.slices());
                let rows = places.rows(token, &sorted.rows);
                let mut queries =
                    self.columns.load(tree, test, points, rows, QueryRows::Each(rows));
                if self.are_targets {
                    queries.own_rows = rows;
                    queries.radii =
                        places.optional_numbers(token, tree.radii).unwrap_or(queries.radii);
                    queries.groups =
                        places.optional_groups(token, tree.groups).unwrap_or(queries.groups);
                }
                Some(QueryLeaf { queries, first, len: L::LEN.min(sorted.layout.finite - first) })
            }
            QueryPoints::Unsorted([x, y, z]) => {
                let position = [x[number], y[number], z[number]];
                let mut queries =
                    self.columns.broadcast::<L, P>(token, tree, test, position, number)?;
                let is_first = lane_numbers::<L>(token).eq(queries.reach.constant(0.0));
                let no_query = Vec3::all(queries.reach.constant(f64::NAN));
                queries.points = Vec3::select(is_first, queries.points, no_query);
                Some(QueryLeaf { queries, first: number, len: 1 })
            }
        }
    }

    /// The positions in space of a leaf's queries, scaled as those of [`Tree::positions`] are.
    #[inline(always)]
    pub fn positions<L: Lanes<Scalar = T>, S: Copy>(
        &self,
        tree: &TreeView<'_, T>,
        leaf: &QueryLeaf<L, S>,
    ) -> Vec3<L> {
        let token = leaf.queries.reach.token();
        match self.points {
            QueryPoints::Sorted(sorted) => {
                Pick::Consecutive(leaf.first).vectors(token, sorted.positions(tree.metric))
            }
            QueryPoints::Unsorted(positions) if tree.metric.on_surface() => {
                Pick::Broadcast(leaf.first).vectors(token, positions)
            }
            QueryPoints::Unsorted(_) => leaf.broadcast_only_query().points,
        }
    }

    /// The one scope of all a leaf's queries, in every lane.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn leaf_scope<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &self,
        tree: &TreeView<'_, T>,
        test: &P,
        leaf: &QueryLeaf<L, P::Shape<L>>,
    ) -> Scope<L, P::Shape<L>> {
        match self.points {
            QueryPoints::Sorted(sorted) => {
                let Queries { reach, radii, masks, .. } = leaf.queries;
                let boxes =
                    QueryBoxes::new(reach.token(), sorted, 0, Pick::Broadcast(leaf.first / L::LEN));
                boxes.scope_around(tree, test, reach + radii, masks)
            }
            QueryPoints::Unsorted(_) => leaf.broadcast_only_query().scope(tree, test),
        }
    }

    /// The scopes of the leaves in a node of `sorted`, which is the queries' own tree, and then the
    /// one scope of the whole node.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn node_scopes<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        sorted: &Tree<T>,
        node: usize,
    ) -> [Scope<L, P::Shape<L>>; 2] {
        let leaves = QueryBoxes::<L>::new(token, sorted, 0, Pick::Consecutive(node * L::LEN));
        let (mut reach, masks) =
            (leaves.largest(self.columns.reach), leaves.union(self.columns.masks));
        if let Some(radii) = tree.radii.filter(|_| self.are_targets) {
            reach =
                reach + leaves.numbers.plus(sorted.layout.levels[0].start).numbers(token, radii);
        }
        let whole = QueryBoxes::new(token, sorted, 1, Pick::Broadcast(node));
        [leaves.scopes(tree, test, reach, masks), whole.scope_around(tree, test, reach, masks)]
    }
}

impl<T: Real> QueryColumns<'_, T> {
    /// The query of one row in every lane, or `None` if its position is not finite.
    #[inline(always)]
    pub fn broadcast<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &self,
        token: L::Token,
        tree: &TreeView<'_, T>,
        test: &P,
        position: [T; 3],
        row: usize,
    ) -> Option<Queries<L, P::Shape<L>>> {
        let point = tree.metric.store(Vec3::<L>::splat(token, position));
        let rows = RowNumbers::splat(token, row as u32);
        let query = self.load(tree, test, point, rows, QueryRows::One(token, row));
        point.x.eq(point.x).any().then_some(query)
    }

    /// The queries at some stored points, as if they were not targets. `read` is their `rows` again,
    /// in the form that is quickest to read columns by.
    #[inline(always)]
    fn load<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &self,
        tree: &TreeView<'_, T>,
        test: &P,
        points: Vec3<L>,
        rows: RowNumbers<L>,
        read: QueryRows<L>,
    ) -> Queries<L, P::Shape<L>> {
        let token = points.x.token();
        Queries {
            points,
            rows,
            own_rows: RowNumbers::splat(token, NO_ROW),
            radii: points.x.constant(0.0),
            groups: Groups::splat(token, 0),
            reach: read.numbers(self.reach),
            masks: read.groups(self.masks),
            shape: test.shapes(tree.metric, read, points),
        }
    }
}

/// The queries of a leaf, stored in memory so that each in turn can be broadcast to all lanes.
#[derive(Default)]
pub(crate) struct StoredQueries<T> {
    points: [[T; LANE_GROUP]; 3],
    radii: [T; LANE_GROUP],
    reach: [T; LANE_GROUP],
    rows: [u32; LANE_GROUP],
    own_rows: [u32; LANE_GROUP],
    groups: [u32; LANE_GROUP],
    masks: [u32; LANE_GROUP],
}

impl<T: Real> StoredQueries<T> {
    #[inline(always)]
    pub fn store<L: Lanes<Scalar = T>, S>(&mut self, queries: &Queries<L, S>) {
        let [x, y, z] = &mut self.points;
        queries.points.store([x, y, z], 0);
        queries.radii.store(&mut self.radii);
        queries.reach.store(&mut self.reach);
        queries.rows.store(&mut self.rows);
        queries.own_rows.store(&mut self.own_rows);
        queries.groups.store(&mut self.groups);
        queries.masks.store(&mut self.masks);
    }

    /// The query that was in `lane`, in every lane. That lane must have held one. `shapes` are those of
    /// the queries that were stored.
    #[inline(always)]
    pub fn broadcast<L: Lanes<Scalar = T>, S: Shape<L>>(
        &self,
        token: L::Token,
        shapes: &S::Stored,
        lane: usize,
    ) -> Queries<L, S> {
        let one = Pick::Broadcast(lane);
        let [x, y, z] = &self.points;
        Queries {
            points: one.vectors(token, [x, y, z]),
            rows: one.rows(token, &self.rows),
            own_rows: one.rows(token, &self.own_rows),
            radii: one.numbers(token, &self.radii),
            groups: one.groups(token, &self.groups),
            reach: one.numbers(token, &self.reach),
            masks: one.groups(token, &self.masks),
            shape: S::broadcast(token, shapes, lane),
        }
    }
}
