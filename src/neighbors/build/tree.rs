//! The tree of bounding boxes over sorted points.
//!
//! The tree is implicit: it has no pointers, and box `n` of a level is around the `n`-th node of the
//! level below. Level 0 has the boxes around leaves.
//!
//! Rows, groups and radii are each one array, with a *slot* for every point and every box. A
//! point's slot is its place. The boxes of level 0 come next, then those of level 1, and so on up.
//! Each level is padded to whole nodes, so that one load takes a node's rows, groups or radii.

use std::ops::Range;

use super::items::SortItem;
use crate::buffers::{Column, Table, grow};
use crate::driver::{Workers, parallel};
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::ids::{NO_ROW, Pick};
use crate::neighbors::metric::Metric;
use crate::simd::{Element, LANE_GROUP, Lanes, Mask, Register, Task, dispatch};
use crate::{Backend, Error, Real, Threads};

/// Enough levels for as many points as a `u32` can number.
pub(crate) const MAX_DEPTH: usize = 10;

/// The boxes of one level.
#[derive(Clone, Copy, Default)]
pub(crate) struct Level {
    /// The slot of the first.
    pub start: usize,
    pub len: usize,
}

/// The size of each level of a tree, and where its slots are.
#[derive(Clone, Copy, Default)]
pub(crate) struct TreeLayout {
    /// The points in a leaf, and the boxes in a node.
    pub width: usize,
    /// The number of points, and of finite points. Those come first, and only they are in the boxes.
    pub len: usize,
    pub finite: usize,
    /// From the leaves' boxes up to the one node at the root. An empty tree has none.
    pub levels: [Level; MAX_DEPTH],
    pub depth: usize,
    /// The number of slots.
    slots: usize,
}

impl TreeLayout {
    fn new(width: usize, len: usize, finite: usize) -> Self {
        let mut layout =
            Self { width, len, finite, slots: len.next_multiple_of(width), ..Self::default() };
        let mut below = finite;
        while below > 0 && (layout.depth == 0 || below > width) {
            below = below.div_ceil(width);
            layout.levels[layout.depth] = Level { start: layout.slots, len: below };
            layout.slots += below.next_multiple_of(width);
            layout.depth += 1;
        }
        layout
    }

    #[inline(always)]
    pub fn leaves(&self) -> usize {
        self.levels[0].len
    }

    /// The room that a walk needs for a list of boxes, to which it appends whole vectors. It counts
    /// all points as finite, so that one which stops being NaN allocates nothing.
    pub fn room_for_boxes(&self) -> usize {
        self.len.div_ceil(self.width) + 2 * LANE_GROUP
    }

    /// For each level from the bottom, the slots of its boxes' children and of the boxes themselves.
    fn slots_by_level(&self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let mut below = 0;
        self.levels[..self.depth].iter().map(move |level| {
            let start = std::mem::replace(&mut below, level.start);
            (
                start..start + level.len * self.width,
                level.start..level.start + level.len.next_multiple_of(self.width),
            )
        })
    }

    /// Gives each box's slot the least of those of its points.
    pub fn fill_lowest(&self, slots: &mut [u32]) {
        let (points, boxes) = slots.split_at_mut(self.levels[0].start);
        combine_children(self.width, points, &mut boxes[..self.leaves()], u32::MAX, u32::min);
        self.summarize(slots, u32::MAX, u32::min);
    }

    /// Pads level 0, whose boxes have their slots filled, and fills those of all levels above it.
    fn summarize<V: Copy>(&self, slots: &mut [V], empty: V, combine: impl Fn(V, V) -> V) {
        for (level, (children, parents)) in self.slots_by_level().enumerate() {
            let (below, above) = slots[..parents.end].split_at_mut(parents.start);
            let (boxes, padding) = above.split_at_mut(self.levels[level].len);
            padding.fill(empty);
            if level > 0 {
                combine_children(self.width, &below[children], boxes, empty, &combine);
            }
        }
    }
}

/// Gives each parent what its `width` children combine to. The last may have fewer.
#[inline(always)]
fn combine_children<V: Copy>(
    width: usize,
    children: &[V],
    parents: &mut [V],
    empty: V,
    combine: impl Fn(V, V) -> V,
) {
    let fold = |values: &[V]| values.iter().fold(empty, |all, &value| combine(all, value));
    for (parent, children) in parents.iter_mut().zip(children.chunks(width)) {
        // A length that the compiler knows lets it unroll the loop.
        let (eights, rest) = children.as_chunks::<8>();
        *parent = eights.iter().fold(fold(rest), |all, eight| combine(all, fold(eight)));
    }
}

pub(crate) struct Tree<T> {
    pub layout: TreeLayout,
    /// The stored points by place, padded with NaN.
    pub points: Table<T>,
    /// On a surface index, where those are unit vectors, their positions in space too. Sums need them.
    positions: Table<T>,
    /// For each node, the low x, y and z and then the high x, y and z of its boxes.
    corners: Table<T>,
    /// By slot: a point's row, or the lowest in a box.
    pub rows: Vec<u32>,
    /// By slot: a point's groups, or all those in a box.
    groups: Attribute<u32>,
    /// By slot: a point's radius, or the largest in a box.
    radii: Attribute<T>,
}

pub(crate) fn larger<T: Real>(a: T, b: T) -> T {
    if b > a { b } else { a }
}

/// Values that the caller may give the points. Their memory is kept while they are not set.
#[derive(Default)]
struct Attribute<V> {
    slots: Vec<V>,
    is_set: bool,
}

impl<V: Copy + Default + Send + Sync> Attribute<V> {
    fn get(&self) -> Option<&[V]> {
        self.is_set.then_some(&self.slots)
    }

    /// `V::default()` must be what `combine` ignores.
    fn set(
        &mut self,
        layout: &TreeLayout,
        order: &[u32],
        by_row: Column<'_, V>,
        combine: impl Fn(V, V) -> V + Sync,
        threads: Threads,
    ) -> Result<(), Error> {
        grow(&mut self.slots, layout.slots)?;
        let (width, padded) = (layout.width, layout.len.next_multiple_of(layout.width));
        let (points, boxes) = self.slots.split_at_mut(padded);
        points[layout.len..].fill(V::default());
        // A point takes about a nanosecond.
        let workers = parallel::workers(threads, layout.len);
        let step = parallel::job_len(layout.len, workers, LANE_GROUP);
        let mut leaves = boxes[..layout.leaves()].chunks_mut(step / width);
        let jobs = points[..layout.len].chunks_mut(step).zip(order.chunks(step));
        let jobs = jobs.map(|job| (job, leaves.next().unwrap_or_default()));
        parallel::for_each(workers, jobs, |((slots, rows), leaves)| {
            slots.iter_mut().zip(rows).for_each(|(slot, &row)| *slot = by_row.get(row as usize));
            combine_children(width, slots, leaves, V::default(), &combine);
        });
        layout.summarize(&mut self.slots, V::default(), combine);
        self.is_set = true;
        Ok(())
    }
}

impl<T: Real> Default for Tree<T> {
    fn default() -> Self {
        Self {
            layout: TreeLayout::default(),
            points: Table::new(3),
            positions: Table::new(3),
            corners: Table::new(1),
            rows: Vec::new(),
            groups: Attribute::default(),
            radii: Attribute::default(),
        }
    }
}

/// The corners of a tree's boxes.
#[derive(Clone, Copy)]
pub(crate) struct Corners<'a, T> {
    corners: &'a [T],
    first_slot: usize,
}

impl<'a, T> Corners<'a, T> {
    #[inline(always)]
    pub fn level(&self, level: Level) -> LevelCorners<'a, T> {
        LevelCorners(&self.corners[6 * (level.start - self.first_slot)..])
    }
}

/// The corners of one level's boxes, by their numbers on it.
#[derive(Clone, Copy)]
pub(crate) struct LevelCorners<'a, T>(&'a [T]);

impl<T: Real> LevelCorners<'_, T> {
    /// The lengths of one box's sides. `width` is the number of boxes in a node.
    pub fn sides(&self, width: usize, number: usize) -> [f64; 3] {
        let lane = number & (width - 1);
        let corner = |column: usize| self.0[6 * (number - lane) + column * width + lane].into();
        [0, 1, 2].map(|axis| corner(axis + 3) - corner(axis))
    }

    /// Consecutive boxes must start at the first of a node.
    #[inline(always)]
    pub fn get<L: Lanes<Scalar = T>>(&self, token: L::Token, pick: Pick) -> Bounds<L> {
        let (first, lane) = match pick {
            Pick::Consecutive(first) => (first, Pick::Consecutive(0)),
            Pick::Broadcast(number) => (number / L::LEN * L::LEN, Pick::Broadcast(number % L::LEN)),
        };
        let corners = &self.0[6 * first..6 * first + 6 * L::LEN];
        let column = |number: usize| &corners[number * L::LEN..];
        Bounds {
            low: lane.vectors(token, [column(0), column(1), column(2)]),
            high: lane.vectors(token, [column(3), column(4), column(5)]),
        }
    }
}

impl<T: Real> Tree<T> {
    /// Every row, by place.
    pub fn order(&self) -> &[u32] {
        &self.rows[..self.layout.len]
    }

    #[inline(always)]
    pub fn corners(&self) -> Corners<'_, T> {
        Corners { corners: self.corners.column(0), first_slot: self.layout.levels[0].start }
    }

    /// The positions in space, by place. For straight distance they are the stored points, and so
    /// may be scaled.
    #[inline(always)]
    pub fn positions(&self, metric: &Metric<T>) -> [&[T]; 3] {
        if metric.on_surface() { self.positions.slices() } else { self.points.slices() }
    }

    pub fn groups(&self) -> Option<&[u32]> {
        self.groups.get()
    }

    pub fn radii(&self) -> Option<&[T]> {
        self.radii.get()
    }

    pub fn set_groups(&mut self, groups: Column<'_, u32>, threads: Threads) -> Result<(), Error> {
        self.groups.set(&self.layout, &self.rows, groups, |a, b| a | b, threads)
    }

    pub fn set_radii(&mut self, radii: Column<'_, T>, threads: Threads) -> Result<(), Error> {
        self.radii.set(&self.layout, &self.rows, radii, larger, threads)
    }
}

impl<T: Element> Tree<T> {
    /// Makes the tree of `positions` in the order of `items`, of which the first `finite` are finite. On
    /// `Err` the tree is as it was.
    pub fn build(
        &mut self,
        backend: Backend,
        metric: &Metric<T>,
        positions: [&[T]; 3],
        (items, finite): (&[SortItem], usize),
        workers: Workers,
    ) -> Result<(), Error> {
        let width = backend.lanes::<T>().max(8);
        let layout = TreeLayout::new(width, items.len(), finite);
        let places = layout.leaves() * width;
        // Reserve as if all points were finite, so that one which stops being NaN allocates nothing.
        let most = TreeLayout::new(width, items.len(), items.len());
        let most_places = most.leaves() * width;
        let corners = |layout: &TreeLayout| 6 * (layout.slots - most_places);
        grow(&mut self.rows, most.slots)?;
        self.points.reserve(most_places)?;
        self.positions.reserve(if metric.on_surface() { most_places } else { 0 })?;
        self.corners.reserve(corners(&most))?;

        self.layout = layout;
        (self.groups.is_set, self.radii.is_set) = (false, false);
        self.points.set_len(places);
        self.positions.set_len(if metric.on_surface() { places } else { 0 });
        self.corners.set_len(corners(&layout));
        for (place, row) in self.rows[..most_places].iter_mut().enumerate().skip(finite) {
            *row = items.get(place).map_or(NO_ROW, SortItem::row);
        }

        let step = parallel::job_len(places, workers, LANE_GROUP * LANE_GROUP).min(4096);
        let mut points = self.points.slices_mut::<3>().map(|column| column.chunks_mut(step));
        let mut kept_positions =
            self.positions.slices_mut::<3>().map(|column| column.chunks_mut(step));
        let corners = self.corners.column_mut(0).chunks_mut(6 * step / width);
        let (rows, of_boxes) = self.rows.split_at_mut(most_places);
        let jobs = items[..finite].chunks(step).zip(rows.chunks_mut(step));
        let jobs = jobs.zip(corners.zip(of_boxes[..layout.leaves()].chunks_mut(step / width)));
        let jobs = jobs.map(|((items, rows), (corners, lowest_rows))| FillLeaves {
            metric,
            positions,
            items,
            rows,
            points: points.each_mut().map(|chunks| chunks.next().unwrap_or_default()),
            kept_positions: kept_positions
                .each_mut()
                .map(|chunks| chunks.next().unwrap_or_default()),
            corners,
            lowest_rows,
        });
        parallel::for_each(workers, jobs, |job| dispatch(backend, job));
        dispatch(backend, StackLevels(self));
        Ok(())
    }
}

/// Sets box `number`, among one level's `corners`, to the box around all lanes of `bounds`.
#[inline(always)]
fn enclose<L: Lanes>(corners: &mut [L::Scalar], number: usize, bounds: Bounds<L>) {
    let node = &mut corners[number / L::LEN * 6 * L::LEN..][..6 * L::LEN];
    for (column, value) in bounds.corners().into_iter().enumerate() {
        node[column * L::LEN + number % L::LEN] = value;
    }
}

/// Copies the points of some whole nodes into their places, and makes the boxes of their leaves.
struct FillLeaves<'a, T> {
    metric: &'a Metric<T>,
    positions: [&'a [T]; 3],
    items: &'a [SortItem],
    rows: &'a mut [u32],
    points: [&'a mut [T]; 3],
    /// Empty unless this is a surface index.
    kept_positions: [&'a mut [T]; 3],
    corners: &'a mut [T],
    lowest_rows: &'a mut [u32],
}

impl<T: Real> Task<T> for FillLeaves<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let Self { metric, items, points: [x, y, z], .. } = self;
        let rows = &mut self.rows[..items.len()];
        let len = self.positions[0].len();
        let [from_x, from_y, from_z] = self.positions;
        let (from_y, from_z) = (&from_y[..len], &from_z[..len]);
        let places = x.iter_mut().zip(&mut *y).zip(&mut *z);
        for ((item, row), ((x, y), z)) in items.iter().zip(&mut *rows).zip(places) {
            let from = item.row();
            (*x, *y, *z, *row) =
                (from_x[from as usize], from_y[from as usize], from_z[from as usize], from);
        }
        combine_children(R::Leaf::LEN, rows, self.lowest_rows, NO_ROW, u32::min);
        for (column, kept_positions) in
            [&mut *x, &mut *y, &mut *z].into_iter().zip(self.kept_positions)
        {
            column[items.len()..].fill(T::from(f32::NAN));
            kept_positions.copy_from_slice(&column[..kept_positions.len()]);
        }
        let metric = *metric;
        for leaf in 0..x.len() / R::Leaf::LEN {
            let at = leaf * R::Leaf::LEN;
            let points = metric.store(Vec3::<R::Leaf>::load(token, [x, y, z], at));
            points.store([x, y, z], at);
            let full = at + R::Leaf::LEN <= items.len();
            enclose(self.corners, leaf, if full { Bounds::at(points) } else { Bounds::of(points) });
        }
    }
}

/// Makes the boxes of all levels above level 0, and pads each level with empty boxes.
struct StackLevels<'a, T>(&'a mut Tree<T>);

impl<T: Real> Task<T> for StackLevels<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) {
        let Tree { layout, corners, rows, .. } = self.0;
        debug_assert_eq!(layout.width, R::Leaf::LEN);
        let first_slot = layout.levels[0].start;
        for (level, (children, parents)) in layout.slots_by_level().enumerate() {
            let (below, above) =
                corners.column_mut(0).split_at_mut(6 * (parents.start - first_slot));
            let below = LevelCorners(&below[6 * children.start.saturating_sub(first_slot)..]);
            let len = layout.levels[level].len;
            for number in if level == 0 { len } else { 0 }..parents.len() {
                let node = Pick::Consecutive(number * R::Leaf::LEN);
                let bounds = if number < len {
                    below.get(token, node)
                } else {
                    Bounds::<R::Leaf>::empty(token)
                };
                enclose(above, number, bounds);
            }
        }
        layout.summarize(rows, NO_ROW, u32::min);
        debug_assert!(self.0.boxes_hold_their_points::<R::Leaf>(token));
    }
}

impl<T: Real> Tree<T> {
    #[inline(always)]
    fn boxes_hold_their_points<L: Lanes<Scalar = T>>(&self, token: L::Token) -> bool {
        let mut holds = true;
        for leaf in 0..self.layout.leaves() {
            let places = Pick::Consecutive(leaf * L::LEN);
            let points = places.vectors::<L>(token, self.points.slices());
            let finite = (self.layout.finite - leaf * L::LEN).min(L::LEN);
            for (height, level) in self.layout.levels[..self.layout.depth].iter().enumerate() {
                let above = Pick::Broadcast(leaf / L::LEN.pow(height as u32));
                let inside =
                    self.corners().level(*level).get(token, above).nearest_to(points).eq(points);
                let lower = places
                    .rows::<L>(token, &self.rows)
                    .lt(above.plus(level.start).rows(token, &self.rows));
                holds &= inside.count() == finite && !(lower & inside).any();
            }
        }
        holds
    }
}
