//! Gives each target that is not a core the lowest label of the cores in its reach.

use super::NO_CLUSTER;
use super::nodes::{MOST_WAITING, Node};
use crate::Real;
use crate::neighbors::box_test::BoxTest;
use crate::neighbors::ids::{Pick, RowNumbers, SetLanes};
use crate::neighbors::search::view::TreeView;
use crate::simd::{Lanes, Mask, Register, Task};

/// Labels a run of targets. It gives the number of nodes that it opened.
pub(super) struct LabelTargets<'a, T> {
    pub tree: &'a TreeView<'a, T>,
    /// By slot, the lowest label of any core in each node.
    pub core_labels: &'a [u32],
    pub radius: T,
    pub first_place: usize,
    /// Each target's count of neighbours, which is replaced by its label.
    pub counts: &'a mut [u32],
}

impl<T: Real> Task<T> for LabelTargets<'_, T> {
    type Output = usize;

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> usize {
        self.label::<R::Leaf>(token)
    }
}

impl<T: Real> LabelTargets<'_, T> {
    #[inline(always)]
    fn label<L: Lanes<Scalar = T>>(self, token: L::Token) -> usize {
        let Self { tree, core_labels, .. } = self;
        let radius = L::splat(token, self.radius);
        let box_test = BoxTest::new(tree.metric, radius, radius);
        let (mut stack, mut opened) = ([Node::default(); MOST_WAITING], 0);
        for (place, count) in (self.first_place..).zip(self.counts) {
            let has_neighbors = std::mem::replace(count, core_labels[place]) > 0;
            let label = count;
            if *label != NO_CLUSTER || !has_neighbors {
                continue;
            }
            let target = Node { height: 0, number: place as u32 }.bounds::<L>(token, tree);
            let (mut node, mut waiting) = (Node::root(tree), 0);
            loop {
                opened += 1;
                let first = node.child::<L>(0).slot(tree);
                let theirs = Pick::Consecutive(first).rows::<L>(token, core_labels);
                let is_lower = theirs.lt(RowNumbers::splat(token, *label));
                let pairs = box_test.test(tree.metric, target, node.children(token, tree));
                for lane in SetLanes((is_lower & pairs.all).bits()) {
                    *label = core_labels[first + lane].min(*label);
                }
                for lane in SetLanes((is_lower & pairs.some & !pairs.all).bits()) {
                    stack[waiting] = node.child::<L>(lane);
                    waiting += 1;
                }
                let can_lower = |node: &Node| core_labels[node.slot(tree)] < *label;
                let Some(next) = stack[..waiting].iter().rposition(can_lower) else { break };
                (node, waiting) = (stack[next], next);
            }
        }
        opened
    }
}
