//! The tree as clustering reads it, with each target as a box of no size.

use crate::Real;
use crate::neighbors::bounds::Bounds;
use crate::neighbors::build::tree::MAX_DEPTH;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::view::TreeView;
use crate::simd::{LANE_GROUP, Lanes, Register, Task};

/// The most nodes that wait on the stack while a depth-first walk goes from the root to a target.
pub(super) const MOST_WAITING: usize = (MAX_DEPTH + 1) * LANE_GROUP;

/// A target, a box or the root.
#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// 0 for a target, and 1 for a leaf. The root alone has no box.
    pub height: u32,
    /// Its number among those of its height. That of a target is its place.
    pub number: u32,
}

impl Node {
    #[inline(always)]
    pub fn root<T>(tree: &TreeView<'_, T>) -> Self {
        Self { height: tree.layout.depth as u32 + 1, number: 0 }
    }

    #[inline(always)]
    pub fn child<L: Lanes>(self, lane: usize) -> Self {
        Self { height: self.height - 1, number: self.number * L::LEN as u32 + lane as u32 }
    }

    /// Its slot in the tree's arrays. The root has none.
    #[inline(always)]
    pub fn slot<T>(self, tree: &TreeView<'_, T>) -> usize {
        let level = self.height.checked_sub(1);
        level.map_or(0, |level| tree.layout.levels[level as usize].start) + self.number as usize
    }

    /// The place of the last target that it has room for.
    #[inline(always)]
    pub fn last_place<L: Lanes>(self) -> u64 {
        ((u64::from(self.number) + 1) << (L::LEN.ilog2() * self.height)) - 1
    }

    /// Its box, in every lane.
    #[inline(always)]
    pub fn bounds<L: Lanes>(self, token: L::Token, tree: &TreeView<'_, L::Scalar>) -> Bounds<L> {
        load(token, tree, self.height, Pick::Broadcast(self.number as usize))
    }

    /// The box of one child in each lane.
    #[inline(always)]
    pub fn children<L: Lanes>(self, token: L::Token, tree: &TreeView<'_, L::Scalar>) -> Bounds<L> {
        load(token, tree, self.height - 1, Pick::Consecutive(self.number as usize * L::LEN))
    }
}

#[inline(always)]
fn load<L: Lanes>(
    token: L::Token,
    tree: &TreeView<'_, L::Scalar>,
    height: u32,
    numbers: Pick,
) -> Bounds<L> {
    match height.checked_sub(1) {
        None => Bounds::at(numbers.vectors(token, tree.points)),
        Some(level) => tree.level(level as usize).boxes(token, numbers).bounds,
    }
}

/// The size of each box, and which boxes are cliques.
#[derive(Clone, Copy)]
pub(super) struct Sizes<'a, T> {
    pub tree: &'a TreeView<'a, T>,
    /// The square of each box's diagonal, by slot from the first box's.
    pub diagonals: &'a [T],
    /// The most that this is for a clique.
    pub clique_diagonal: T,
}

impl<T: Real> Sizes<'_, T> {
    /// The square of its diagonal. It must not be the root.
    #[inline(always)]
    pub fn of(&self, node: Node) -> T {
        match node.height {
            0 => T::default(),
            _ => self.diagonals[node.slot(self.tree) - self.tree.layout.levels[0].start],
        }
    }

    #[inline(always)]
    pub fn is_clique(&self, node: Node) -> bool {
        self.of(node) <= self.clique_diagonal
    }

    /// The largest clique that `node` is in, or else `node` itself.
    pub fn clique_around(&self, mut node: Node) -> Node {
        let shift = self.tree.layout.width.ilog2();
        while node.height < self.tree.layout.depth as u32 {
            let parent = Node { height: node.height + 1, number: node.number >> shift };
            if !self.is_clique(parent) {
                break;
            }
            node = parent;
        }
        node
    }
}

/// Fills [`Sizes::diagonals`], and gives [`Sizes::clique_diagonal`].
pub(super) struct MeasureBoxes<'a, T> {
    pub tree: &'a TreeView<'a, T>,
    pub radius: T,
    pub diagonals: &'a mut [T],
}

impl<T: Real> Task<T> for MeasureBoxes<'_, T> {
    type Output = T;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> T {
        let Self { tree, radius, diagonals } = self;
        let levels = &tree.layout.levels[..tree.layout.depth];
        for (number, level) in levels.iter().enumerate() {
            let (boxes, diagonals) =
                (tree.level(number), &mut diagonals[level.start - levels[0].start..]);
            for first in (0..level.len).step_by(R::Leaf::LEN) {
                let bounds = boxes.boxes::<R::Leaf>(token, Pick::Consecutive(first)).bounds;
                bounds.farthest_square_to_box(bounds).store(&mut diagonals[first..]);
            }
        }
        tree.metric.square_surely_within(R::Leaf::splat(token, radius)).first()
    }
}
