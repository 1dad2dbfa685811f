//! The tree as a search reads it: its points and boxes, loaded into lanes.

use crate::Real;
use crate::math::Vec3;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::build::Index;
use crate::neighbors::build::directory::Directory;
use crate::neighbors::build::tree::{Corners, LevelCorners, TreeLayout};
use crate::neighbors::ids::{Groups, Pick, RowNumbers};
use crate::neighbors::metric::Metric;
use crate::simd::Lanes;

/// A borrowed tree of targets. It knows nothing of what is being searched for.
#[derive(Clone, Copy)]
pub(crate) struct TreeView<'a, T> {
    pub metric: &'a Metric<T>,
    pub layout: &'a TreeLayout,
    directory: &'a Directory<T>,
    corners: Corners<'a, T>,
    /// The stored points, by place.
    pub points: [&'a [T]; 3],
    /// These three are by slot. The last two are `None` unless the search reads them.
    pub rows: &'a [u32],
    pub radii: Option<&'a [T]>,
    pub groups: Option<&'a [u32]>,
    /// Whether [`Boxes`] come with their groups, so that they can be skipped by them.
    pub boxes_have_groups: bool,
}

/// One target in each lane.
#[derive(Clone, Copy)]
pub(crate) struct Targets<L> {
    /// As they are stored. Lanes past the last target hold NaN.
    pub points: Vec3<L>,
    pub rows: RowNumbers<L>,
    /// These two are `None` unless the search reads them.
    pub radii: Option<L>,
    pub groups: Option<Groups<L>>,
}

/// One box of the tree in each lane, with a summary of the targets in it.
#[derive(Clone, Copy)]
pub(crate) struct Boxes<L> {
    pub bounds: Bounds<L>,
    /// The largest of their radii. The box holds only their centres.
    pub radii: Option<L>,
    /// All the groups that any of them is in.
    pub groups: Option<Groups<L>>,
}

impl<'a, T: Real> TreeView<'a, T> {
    /// With no radii or groups.
    #[inline(always)]
    pub fn new(index: &'a Index<T>) -> Self {
        Self {
            metric: &index.metric,
            layout: &index.tree.layout,
            directory: &index.directory,
            corners: index.tree.corners(),
            points: index.tree.points.slices(),
            rows: &index.tree.rows,
            radii: None,
            groups: None,
            boxes_have_groups: true,
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn targets<L: Lanes<Scalar = T>>(&self, token: L::Token, places: Pick) -> Targets<L> {
        // With the length of the points, the other columns need no bounds checks of their own.
        let len = self.points[0].len();
        Targets {
            points: places.vectors(token, self.points),
            rows: places.rows(token, &self.rows[..len]),
            radii: places.optional_numbers(token, self.radii.map(|radii| &radii[..len])),
            groups: places.optional_groups(token, self.groups.map(|groups| &groups[..len])),
        }
    }

    /// Each target as a box of no size, for the quick test that boxes get.
    #[inline(always)]
    pub fn boxes_of<L: Lanes>(&self, targets: &Targets<L>) -> Boxes<L> {
        Boxes {
            bounds: Bounds::at(targets.points),
            radii: targets.radii,
            groups: if self.boxes_have_groups { targets.groups } else { None },
        }
    }

    /// The view of one leaf alone, whose places count from 0. Reading it needs no bounds checks.
    #[inline(always)]
    pub fn leaf<L: Lanes>(&self, leaf: usize) -> Self {
        let places = || leaf * L::LEN..leaf * L::LEN + L::LEN;
        let [x, y, z] = self.points;
        Self {
            points: [&x[places()], &y[places()], &z[places()]],
            rows: &self.rows[places()],
            radii: self.radii.map(|radii| &radii[places()]),
            groups: self.groups.map(|groups| &groups[places()]),
            ..*self
        }
    }

    /// The boxes of a level. Those of level 0 are around leaves.
    #[inline(always)]
    pub fn level(&self, level: usize) -> LevelView<'a, T> {
        let level = self.layout.levels[level];
        LevelView {
            len: level.len,
            first_slot: level.start,
            corners: self.corners.level(level),
            rows: self.rows,
            radii: self.radii,
            groups: if self.boxes_have_groups { self.groups } else { None },
        }
    }

    /// The square of the diagonal of a box on some level, in stored lengths.
    pub fn diagonal_squared(&self, level: usize, number: usize) -> f64 {
        let sides = self.corners.level(self.layout.levels[level]).sides(self.layout.width, number);
        sides.iter().map(|side| side * side).sum()
    }

    /// The largest radius of any finite target, or 0 if the search reads no radii.
    pub fn largest_radius(&self) -> f64 {
        let (Some(radii), Some(root)) =
            (self.radii, self.layout.levels[..self.layout.depth].last())
        else {
            return 0.0;
        };
        radii[root.start..][..root.len].iter().fold(0.0, |most, &radius| most.max(radius.into()))
    }

    /// A leaf that is likely to be near the stored point in the first lane.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn leaf_near<L: Lanes<Scalar = T>>(&self, Vec3 { x, y, z }: Vec3<L>) -> usize {
        self.leaf_at(self.directory.place_near([x.first(), y.first(), z.first()]))
    }

    /// The same for a position in world space, so that the lookup need not wait for a square root.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn leaf_near_position(&self, position: [T; 3]) -> usize {
        self.leaf_at(self.directory.place_near(self.metric.store_roughly(position)))
    }

    #[inline(always)]
    fn leaf_at(&self, place: usize) -> usize {
        // After a rebuild that failed, the directory may be that of the new points.
        (place >> self.layout.width.trailing_zeros()).min(self.layout.leaves() - 1)
    }
}

/// The boxes of one level of a [`TreeView`], by their numbers on that level.
#[derive(Clone, Copy)]
pub(crate) struct LevelView<'a, T> {
    /// The number of boxes, without the empty ones that pad the last node.
    pub len: usize,
    first_slot: usize,
    corners: LevelCorners<'a, T>,
    rows: &'a [u32],
    radii: Option<&'a [T]>,
    groups: Option<&'a [u32]>,
}

impl<T: Real> LevelView<'_, T> {
    /// Consecutive boxes must start at the first of a node.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn boxes<L: Lanes<Scalar = T>>(&self, token: L::Token, numbers: Pick) -> Boxes<L> {
        let slots = numbers.plus(self.first_slot);
        Boxes {
            bounds: self.corners.get(token, numbers),
            radii: slots.optional_numbers(token, self.radii),
            groups: slots.optional_groups(token, self.groups),
        }
    }

    /// The lowest row of the targets in each box.
    #[inline(always)]
    pub fn lowest_rows<L: Lanes<Scalar = T>>(
        &self,
        token: L::Token,
        numbers: Pick,
    ) -> RowNumbers<L> {
        numbers.plus(self.first_slot).rows(token, self.rows)
    }
}
