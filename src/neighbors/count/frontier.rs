//! One walk down the tree, which counts the boxes that are wholly in reach and opens those on the edge.
//!
//! It is breadth first. So it meets the largest whole boxes first, and a count that may stop at some
//! number does so before it has followed the edge down to the leaves.

use crate::Error;
use crate::buffers::grow;
use crate::neighbors::box_test::BoxTest;
use crate::neighbors::build::tree::TreeLayout;
use crate::neighbors::ids::{Pick, append_lanes};
use crate::neighbors::search::pair_test::{PairTest, Scope, hot_loop, may_admit};
use crate::neighbors::search::view::TreeView;
use crate::simd::{Lanes, Mask};

/// The query that walks, or the queries of a leaf that walk as one.
#[derive(Clone, Copy)]
pub(super) struct Walker<L, S> {
    pub scope: Scope<L, S>,
    /// The least that any of them reaches, its own radius included. It is `None` if a target in reach
    /// need not count, so that no box can be taken whole.
    pub shortest_reach: Option<L>,
    /// If they are targets, the place of any one of them. Each is left out of its own count.
    pub own_place: Option<usize>,
}

/// The boxes that a walk has yet to look into. It is aligned so that threads share no cache line.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Frontier {
    /// Their numbers on their level. Only the first `len` are in use.
    numbers: Vec<u32>,
    len: usize,
    /// The levels of boxes beneath them. At 0 they are leaves.
    pub height: usize,
    /// The numbers on the level above, while those are opened.
    above: Vec<u32>,
    #[cfg(test)]
    pub visits: usize,
}

impl Frontier {
    /// Makes room for any walk of a tree.
    pub fn reserve(&mut self, layout: &TreeLayout) -> Result<(), Error> {
        let room = layout.room_for_boxes();
        grow(&mut self.numbers, room)?;
        grow(&mut self.above, room)
    }

    #[inline(always)]
    pub fn start_at(&mut self, height: usize, numbers: &[u32]) {
        self.numbers[..numbers.len()].copy_from_slice(numbers);
        (self.height, self.len) = (height, numbers.len());
    }

    #[inline(always)]
    pub fn numbers(&self) -> &[u32] {
        &self.numbers[..self.len]
    }

    /// Goes down a level at a time, and returns the number of neighbours in the boxes that it took
    /// whole. It stops at the leaves, when it has counted `enough`, or when it has more than
    /// `most_nodes` to open.
    #[inline(always)]
    pub fn descend<L: Lanes, P: PairTest<L::Scalar>>(
        &mut self,
        tree: &TreeView<'_, L::Scalar>,
        test: &P,
        walker: &Walker<L, P::Shape<L>>,
        most_nodes: usize,
        enough: u64,
    ) -> u64 {
        let token = walker.scope.full_reach.token();
        hot_loop::<L, P, _>(
            token,
            tree,
            test,
            #[inline(always)]
            |tree, test| {
                let Walker { scope, shortest_reach, own_place } = *walker;
                let box_test = match shortest_reach {
                    Some(shortest) if const { P::IS_BALL } => {
                        // A target's radius adds to the reach, which only `may_admit` allows for.
                        let longest = match tree.radii {
                            Some(_) => shortest.constant(f64::INFINITY),
                            None => scope.full_reach,
                        };
                        Some(BoxTest::new(tree.metric, shortest, longest))
                    }
                    _ => None,
                };
                let mut count = 0;
                while self.height > 0 && self.len <= most_nodes && count < enough {
                    std::mem::swap(&mut self.numbers, &mut self.above);
                    let sizes = BoxSizes::new::<L>(tree.layout, self.height, own_place);
                    self.height -= 1;
                    #[cfg(test)]
                    (self.visits += self.len);
                    let level = tree.level(self.height);
                    let (numbers, mut len) = (&mut self.numbers[..], 0);
                    for &node in &self.above[..self.len] {
                        let first = node as usize * L::LEN;
                        let boxes = level.boxes(token, Pick::Consecutive(first));
                        let square = scope.bounds.square_to_box(boxes.bounds);
                        // The empty boxes that pad a level pass if the reach is infinite.
                        let in_use = (1 << (level.len - first).min(L::LEN)) - 1;
                        let near = may_admit(tree, test, &scope, &boxes, square).passes;
                        let mut on_edge = near.bits() & in_use;
                        if let Some(box_test) = &box_test {
                            let pairs = box_test.test(tree.metric, scope.bounds, boxes.bounds);
                            count += sizes.total(first, pairs.all.bits() & in_use);
                            on_edge &= (pairs.some & !pairs.all).bits();
                        }
                        append_lanes::<L>(on_edge, first, numbers, &mut len);
                    }
                    self.len = len;
                }
                count
            },
        )
    }
}

/// How many targets the boxes of one level hold, other than the query itself.
struct BoxSizes {
    /// The base 2 logarithm of the size of a full box.
    shift: u32,
    /// The number of the last box, which alone may not be full, and how many targets it lacks.
    last: u64,
    shortfall: u64,
    /// The number of the box that holds the query, or one that no box has.
    own: u64,
}

impl BoxSizes {
    #[inline(always)]
    fn new<L: Lanes>(layout: &TreeLayout, height: usize, own_place: Option<usize>) -> Self {
        let shift = L::LEN.ilog2() * height as u32;
        let boxes = layout.levels[height - 1].len as u64;
        Self {
            shift,
            last: boxes - 1,
            shortfall: (boxes << shift) - layout.finite as u64,
            own: own_place.map_or(u64::MAX, |place| place as u64 >> shift),
        }
    }

    /// The targets in those boxes of a node whose `bits` are set. `first` is its first box.
    #[inline(always)]
    fn total(&self, first: usize, bits: u64) -> u64 {
        let bit = |number: u64| bits >> number.wrapping_sub(first as u64).min(63) & 1;
        (u64::from(bits.count_ones()) << self.shift)
            - bit(self.last) * self.shortfall
            - bit(self.own)
    }
}
