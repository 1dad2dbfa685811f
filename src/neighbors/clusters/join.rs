//! Joins the cores that are in reach of each other, by a dual-tree walk.
//!
//! The walk has a stack of pairs of nodes. It splits the larger of a pair, and keeps the children that
//! are near the other. A pair of cliques is dropped as soon as they are in one set, and joined as soon
//! as they are wholly in reach. A target is a clique too, so that rule also ends every path.

use super::nodes::{MOST_WAITING, Node, Sizes};
use super::sets::Sets;
use crate::Real;
use crate::neighbors::box_test::BoxTest;
use crate::neighbors::ids::{NO_ROW, Pick, RowNumbers, SetLanes};
use crate::simd::{Lanes, Mask, Register, Task};

/// Joins each core in a node to those in its reach that have lower places. It gives the number of
/// nodes that it split.
pub(super) struct JoinCores<'a, T> {
    pub sizes: Sizes<'a, T>,
    /// By slot, the place of the first core in each node, or else `NO_ROW`.
    pub first_cores: &'a [u32],
    /// By place. The cores of each clique must be in one set already.
    pub sets: Sets<'a>,
    pub radius: T,
    pub node: Node,
}

impl<T: Real> Task<T> for JoinCores<'_, T> {
    type Output = usize;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> usize {
        self.join::<R::Leaf>(token)
    }
}

impl<T: Real> JoinCores<'_, T> {
    #[inline(always)]
    fn join<L: Lanes<Scalar = T>>(self, token: L::Token) -> usize {
        let Self { sizes, first_cores, sets, .. } = self;
        let (tree, radius) = (sizes.tree, L::splat(token, self.radius));
        let (box_test, root) = (BoxTest::new(tree.metric, radius, radius), Node::root(tree));
        let first_core = |node: Node| first_cores[node.slot(tree)];

        // Each pair of cores is met once, with the higher place under `later`.
        let mut stack = [[Node::default(); 2]; 2 * MOST_WAITING];
        stack[0] = [self.node, root];
        let (mut waiting, mut splits) = (1, 0);
        while waiting > 0 {
            waiting -= 1;
            let [later, earlier] = stack[waiting];
            let mut splits_later = false;
            if earlier.height < root.height {
                let are_cliques = sizes.is_clique(later) && sizes.is_clique(earlier);
                if u64::from(first_core(earlier)) >= later.last_place::<L>()
                    || are_cliques && sets.root(first_core(later)) == sets.root(first_core(earlier))
                {
                    continue;
                }
                splits_later = earlier.height == 0 || sizes.of(earlier) < sizes.of(later);
            }
            let (parent, other) = if splits_later { (later, earlier) } else { (earlier, later) };
            splits += 1;

            let their_cores = Pick::Consecutive(parent.child::<L>(0).slot(tree));
            let their_cores = their_cores.rows::<L>(token, first_cores);
            let end = later.last_place::<L>() + u64::from(splits_later);
            let has_core = their_cores.lt(RowNumbers::splat(token, end.min(NO_ROW.into()) as u32));
            let pairs = box_test.test(
                tree.metric,
                other.bounds::<L>(token, tree),
                parent.children(token, tree),
            );
            let near = (pairs.some & has_core).bits();
            let in_reach = if sizes.is_clique(other) { pairs.all.bits() } else { 0 };

            let (mut own_set, first_pushed) = (first_core(other), waiting);
            for lane in SetLanes(near) {
                let child = parent.child::<L>(lane);
                if in_reach >> lane & 1 == 1 && sizes.is_clique(child) {
                    own_set = sets.join(own_set, first_core(child));
                } else {
                    stack[waiting] = if splits_later { [child, other] } else { [other, child] };
                    waiting += 1;
                }
            }
            // Later nodes are taken in order, and each meets the earlier ones from the closest on the
            // curve. Most of those that are only just in reach are then in its set before their turn.
            if splits_later {
                stack[first_pushed..waiting].reverse();
            }
        }
        splits
    }
}
