//! The queries' side of a test, in lanes. `view.rs` has the targets' side.

use std::ops::BitOr;

use super::{Options, PairTest};
use crate::Real;
use crate::buffers::Column;
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::build::tree::{Tree, larger};
use crate::neighbors::ids::{Groups, Pick, RowNumbers};
use crate::neighbors::metric::Metric;
use crate::neighbors::search::view::{Boxes, TreeView};
use crate::simd::{LANE_GROUP, Lanes};

/// What a test needs of each query besides its point and its reach. It has one query's in each lane.
pub(crate) trait Shape<L: Lanes>: Copy {
    /// The shapes in memory, from which each in turn can be broadcast.
    type Stored;

    fn store(&self) -> Self::Stored;

    /// The shape that was in `lane`, in every lane.
    fn broadcast(token: L::Token, stored: &Self::Stored, lane: usize) -> Self;
}

impl<L: Lanes> Shape<L> for () {
    type Stored = ();

    #[inline(always)]
    fn store(&self) {}

    #[inline(always)]
    fn broadcast(_: L::Token, (): &(), _: usize) {}
}

/// `N` vectors in memory.
pub(super) struct StoredLanes<T, const N: usize>([[T; LANE_GROUP]; N]);

impl<T: Real, const N: usize> StoredLanes<T, N> {
    #[inline(always)]
    pub fn new<L: Lanes<Scalar = T>>(vectors: [L; N]) -> Self {
        let mut stored = [[T::default(); LANE_GROUP]; N];
        for (vector, to) in vectors.iter().zip(&mut stored) {
            vector.store(to);
        }
        Self(stored)
    }

    /// Each vector's value in `lane`, in every lane.
    #[inline(always)]
    pub fn broadcast<L: Lanes<Scalar = T>>(&self, token: L::Token, lane: usize) -> [L; N] {
        let mut vectors = [L::splat(token, T::default()); N];
        for (vector, from) in vectors.iter_mut().zip(&self.0) {
            *vector = L::splat(token, from[lane % LANE_GROUP]);
        }
        vectors
    }
}

/// One query in each lane. What the search does not use is zero. `S` is a [`PairTest::Shape`].
#[derive(Clone, Copy)]
pub(crate) struct Queries<L, S> {
    /// As they are stored. A lane with no query holds NaN.
    pub points: Vec3<L>,
    pub rows: RowNumbers<L>,
    /// The row of the target that each is, and so must not find, or else `NO_ROW`.
    pub own_rows: RowNumbers<L>,
    /// Each one's own radius and groups, if it is a target too.
    pub radii: L,
    pub groups: Groups<L>,
    /// The radius of `within`, or the gap of `touching`.
    pub reach: L,
    pub masks: Groups<L>,
    pub shape: S,
}

/// The distance between centres up to which each pair counts, from a query's reach and its own
/// radius, and from the target's radius if the search is for bodies that touch.
#[inline(always)]
pub(crate) fn pair_reach<L: Lanes>(reach: L, own_radii: L, target_radii: Option<L>) -> L {
    match target_radii {
        Some(radii) => (own_radii + radii) + reach,
        None => reach,
    }
}

/// What the broad phase knows of a query, or of all the queries in a box. There is one in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Scope<L, S> {
    /// The box around their points.
    pub bounds: Bounds<L>,
    /// The most that any of them reaches, its own radius included.
    pub full_reach: L,
    /// The squared distance beyond which they want nothing. It shrinks as `nearest` finds targets.
    pub square: L,
    /// All the groups that any of them asks for.
    pub masks: Groups<L>,
    /// Whether each lane is a single query, whose point is both corners of its box. Queries that share
    /// a box may face any way, so only a single one's direction prunes.
    pub is_one_query: bool,
    pub shape: S,
}

impl<L: Lanes, S: Copy> Queries<L, S> {
    /// Each query's own scope.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn scope<P: PairTest<L::Scalar, Shape<L> = S>>(
        &self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
    ) -> Scope<L, S> {
        let Self { points, masks, shape, .. } = *self;
        let reach = self.reach + self.radii;
        let square = test.square_limit(tree, reach, &shape);
        Scope {
            bounds: Bounds::at(points),
            full_reach: reach,
            square,
            masks,
            is_one_query: true,
            shape,
        }
    }

    /// The same queries with no shape, as a ball takes them.
    #[inline(always)]
    pub fn without_shape(&self) -> Queries<L, ()> {
        let Self { points, rows, own_rows, radii, groups, reach, masks, .. } = *self;
        Queries { points, rows, own_rows, radii, groups, reach, masks, shape: () }
    }
}

impl<L: Lanes, S> Scope<L, S> {
    /// The boxes that are within reach of the scope, all round it. `square` is the least square from
    /// the scope to each.
    #[inline(always)]
    pub fn reaches(&self, metric: &Metric<L::Scalar>, boxes: &Boxes<L>, square: L) -> L::Mask {
        let passes = square.le(self.square);
        match boxes.radii {
            Some(radii) => passes & square.le(metric.square_upper_bound(self.full_reach + radii)),
            None => passes,
        }
    }
}

/// The rows of the queries in the lanes, by which their values are read from the caller's columns.
#[derive(Clone, Copy)]
pub(crate) enum QueryRows<L: Lanes> {
    /// A row for each lane. A lane with no query gets an arbitrary value.
    Each(RowNumbers<L>),
    /// The same row for all lanes.
    One(L::Token, usize),
}

impl<L: Lanes> QueryRows<L> {
    #[inline(always)]
    pub fn numbers(self, column: Column<'_, L::Scalar>) -> L {
        match (self, column) {
            (Self::Each(rows), Column::Slice(values)) => {
                L::load(rows.token(), &gather(values, rows))
            }
            (Self::Each(rows), Column::Value(value)) => L::splat(rows.token(), value),
            (Self::One(token, row), _) => L::splat(token, column.get(row)),
        }
    }

    #[inline(always)]
    pub fn vectors(self, [x, y, z]: [Column<'_, L::Scalar>; 3]) -> Vec3<L> {
        Vec3::new(self.numbers(x), self.numbers(y), self.numbers(z))
    }

    #[inline(always)]
    pub fn groups(self, column: Column<'_, u32>) -> Groups<L> {
        match (self, column) {
            (Self::Each(rows), Column::Slice(values)) => {
                Pick::Consecutive(0).groups(rows.token(), &gather(values, rows))
            }
            (Self::Each(rows), Column::Value(value)) => Groups::splat(rows.token(), value),
            (Self::One(token, row), _) => Groups::splat(token, column.get(row)),
        }
    }
}

#[inline(always)]
fn gather<V: Copy + Default, L: Lanes>(column: &[V], rows: RowNumbers<L>) -> [V; LANE_GROUP] {
    let mut values = [V::default(); LANE_GROUP];
    for (value, row) in values[..L::LEN].iter_mut().zip(rows.to_array()) {
        *value = column.get(row as usize).copied().unwrap_or_default();
    }
    values
}

/// Some boxes of the queries' own tree, over whose queries the caller's columns can be summarised.
#[derive(Clone, Copy)]
pub(crate) struct QueryBoxes<'a, L: Lanes> {
    pub token: L::Token,
    sorted: &'a Tree<L::Scalar>,
    level: usize,
    /// The boxes' numbers on their level.
    pub numbers: Pick,
}

impl<'a, T: Real, L: Lanes<Scalar = T>> QueryBoxes<'a, L> {
    #[inline(always)]
    pub fn new(token: L::Token, sorted: &'a Tree<T>, level: usize, numbers: Pick) -> Self {
        Self { token, sorted, level, numbers }
    }

    /// The boxes' scopes, given the longest reach and all the masks of each one's queries.
    #[inline(always)]
    pub fn scopes<P: PairTest<T>>(
        self,
        tree: &TreeView<'_, T>,
        test: &P,
        full_reach: L,
        masks: Groups<L>,
    ) -> Scope<L, P::Shape<L>> {
        let level = self.sorted.layout.levels[self.level];
        let bounds = self.sorted.corners().level(level).get(self.token, self.numbers);
        let shape = test.shapes_around(self);
        let square = test.square_limit(tree, full_reach, &shape);
        Scope { bounds, full_reach, square, masks, is_one_query: false, shape }
    }

    /// The scope of one box, given the reach and the masks of each of its children.
    #[inline(always)]
    pub fn scope_around<P: PairTest<T>>(
        self,
        tree: &TreeView<'_, T>,
        test: &P,
        mut full_reach: L,
        mut masks: Groups<L>,
    ) -> Scope<L, P::Shape<L>> {
        if const { !matches!(P::OPTIONS, Options::None) } {
            full_reach = L::splat(self.token, full_reach.greatest());
            masks = masks.union_of_lanes();
        }
        self.scopes(tree, test, full_reach, masks)
    }

    /// Combines a column over the queries of each box. Returns the results, and how to load them into
    /// lanes.
    #[inline(always)]
    fn fold<V: Copy + Default>(
        self,
        column: &[V],
        combine: impl Fn(V, V) -> V,
    ) -> ([V; LANE_GROUP], Pick) {
        let (first, count, pick) = match self.numbers {
            Pick::Consecutive(first) => (first, L::LEN, Pick::Consecutive(0)),
            Pick::Broadcast(number) => (number, 1, Pick::Broadcast(0)),
        };
        let size = L::LEN.pow(self.level as u32 + 1);
        let rows = &self.sorted.rows[first * size..self.sorted.layout.finite];
        (fold_rows(column, rows, size, count, combine), pick)
    }

    /// The largest value in each box, of a column whose values are zero or more.
    #[inline(always)]
    pub fn largest(self, column: Column<'_, T>) -> L {
        let Column::Slice(values) = column else { return L::splat(self.token, column.get(0)) };
        let (largest, pick) = self.fold(values, larger);
        pick.numbers(self.token, &largest)
    }

    /// The union of the masks in each box.
    #[inline(always)]
    pub fn union(self, column: Column<'_, u32>) -> Groups<L> {
        let Column::Slice(masks) = column else { return Groups::splat(self.token, column.get(0)) };
        let (all, pick) = self.fold(masks, u32::bitor);
        pick.groups(self.token, &all)
    }
}

/// Combines a column over each of the first `count` runs of `size` rows.
#[inline(never)]
fn fold_rows<V: Copy + Default>(
    column: &[V],
    rows: &[u32],
    size: usize,
    count: usize,
    combine: impl Fn(V, V) -> V,
) -> [V; LANE_GROUP] {
    let mut results = [V::default(); LANE_GROUP];
    for (result, rows) in results[..count].iter_mut().zip(rows.chunks(size)) {
        *result = rows.iter().fold(V::default(), |all, &row| combine(all, column[row as usize]));
    }
    results
}
