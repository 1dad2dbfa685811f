//! All leaves that are within reach, in the order of the curve.
//!
//! The walk goes down a level at a time, with a list of the nodes to open. A whole node of queries
//! goes down together, and the leaves that it reaches are then dealt out to its own leaves. If it
//! is too spread out for that, each of its leaves goes down alone.

use crate::buffers::grow;
use crate::neighbors::ids::{Groups, Pick, append_lanes};
use crate::neighbors::search::queries::{Probe, Queries, QueryLeaf};
use crate::neighbors::search::rule::{Entities, Rule};
use crate::simd::{GROUP, Lanes, Mask};
use crate::{Error, Real};

/// The most leaves that a node of queries deals out.
const MOST_SHARED: usize = 512;
/// A leaf's box takes in much empty space if its askers are far apart, or differ in reach. So where
/// it is near more nodes or leaves than these, each of them is put to the askers themselves.
const MOST_NODES_UNASKED: usize = 6;
const MOST_LEAVES_UNASKED: usize = 64;

/// Numbers of nodes or leaves, with room to spare.
#[derive(Default)]
struct List {
    numbers: Vec<u32>,
    len: usize,
}

impl List {
    #[inline(always)]
    fn get(&self) -> &[u32] {
        &self.numbers[..self.len]
    }
}

#[derive(Default)]
pub(in crate::neighbors) struct RangeWalk {
    /// What was found on the last level, and on the one above it.
    found: List,
    above: List,
    /// For each leaf in `found`, a bit for each leaf of the node of queries that is near it.
    takers: Vec<u32>,
    /// What each leaf of the present node of queries was dealt, if `is_shared`.
    dealt: [List; GROUP],
    is_shared: bool,
}

impl RangeWalk {
    pub fn reserve<T: Real>(
        &mut self,
        rule: &Rule<'_, T>,
        queries: &Queries<'_, T>,
    ) -> Result<(), Error> {
        let leaves = rule.layout.len.div_ceil(rule.layout.width) + 2 * GROUP;
        grow(&mut self.found.numbers, leaves)?;
        grow(&mut self.above.numbers, leaves)?;
        if let Queries::Sorted(_) = queries {
            let shared = leaves.min(MOST_SHARED + GROUP);
            grow(&mut self.takers, shared)?;
            self.dealt.iter_mut().try_for_each(|list| grow(&mut list.numbers, shared))?;
        }
        self.is_shared = false;
        Ok(())
    }

    /// The leaves that may hold a neighbour of some asker in `leaf`. The leaves of a node of
    /// queries must come in order, from its first.
    #[inline(always)]
    pub fn leaves_near<L: Lanes>(
        &mut self,
        rule: &Rule<'_, L::Scalar>,
        queries: &Queries<'_, L::Scalar>,
        leaf: &QueryLeaf<L>,
        probe: &Probe<L>,
    ) -> &[u32] {
        let token = probe.scope.reach.token();
        let (node, lane) = (leaf.first / L::LEN / L::LEN, leaf.first / L::LEN % L::LEN);
        if let (Queries::Sorted(tree), 0) = (queries, lane) {
            self.is_shared = tree.layout.depth > 1
                && rule.in_loop::<L, _>(
                    token,
                    #[inline(always)]
                    |rule| {
                        let is_compact =
                            self.share::<L>(rule, &rule.probe(token, tree, 1, Pick::One(node)));
                        if is_compact {
                            self.deal::<L>(
                                rule,
                                &rule.probe(token, tree, 0, Pick::Run(node * L::LEN)),
                            );
                        }
                        is_compact
                    },
                );
        }
        if self.is_shared && self.dealt[lane].len <= MOST_LEAVES_UNASKED {
            return self.dealt[lane].get();
        }
        rule.in_loop::<L, _>(
            token,
            #[inline(always)]
            |rule| {
                if self.is_shared {
                    keep_wanted(rule, &leaf.askers, 0, &mut self.dealt[lane]);
                    return self.dealt[lane].get();
                }
                self.start();
                for level in (0..rule.layout.depth).rev() {
                    self.open(rule, probe, level);
                    if self.found.len
                        > if level == 0 { MOST_LEAVES_UNASKED } else { MOST_NODES_UNASKED }
                    {
                        keep_wanted(rule, &leaf.askers, level, &mut self.found);
                    }
                }
                self.found.get()
            },
        )
    }

    /// Starts at the root.
    #[inline(always)]
    fn start(&mut self) {
        (self.found.numbers[0], self.found.len) = (0, 1);
    }

    /// Replaces the nodes of a level that were found with those of their boxes that are near `probe`.
    #[inline(always)]
    fn open<L: Lanes>(&mut self, rule: &Rule<'_, L::Scalar>, probe: &Probe<L>, level: usize) {
        std::mem::swap(&mut self.found, &mut self.above);
        let level = rule.layout.levels[level];
        let numbers = &mut self.found.numbers[..];
        let probe = *probe;
        let boxes = rule.boxes.level(level);
        let mut len = 0;
        for &node in self.above.get() {
            let first = node as usize * L::LEN;
            let gaps = probe.bounds.gap(boxes.get(probe.scope.reach.token(), Pick::Run(first)));
            let near = rule.may_admit(&probe.scope, Pick::Run(level.start + first), gaps);
            append_lanes::<L>(near.bits(), first, numbers, &mut len);
        }
        // An infinite reach takes in the empty boxes at the end of a level too.
        while len > 0 && numbers[len - 1] as usize >= level.len {
            len -= 1;
        }
        self.found.len = len;
    }

    /// Finds the leaves near a node of queries, unless there are too many.
    #[inline(always)]
    fn share<L: Lanes>(&mut self, rule: &Rule<'_, L::Scalar>, node: &Probe<L>) -> bool {
        self.start();
        for level in (0..rule.layout.depth).rev() {
            self.open(rule, node, level);
            if self.found.len > if level == 0 { MOST_SHARED } else { MOST_SHARED / 4 } {
                return false;
            }
        }
        true
    }

    /// Deals the leaves that were found to the leaves of queries, whose probes are in the lanes.
    #[inline(always)]
    fn deal<L: Lanes>(&mut self, rule: &Rule<'_, L::Scalar>, probes: &Probe<L>) {
        let token = probes.scope.reach.token();
        let level = rule.layout.levels[0];
        let boxes = rule.boxes.level(level);
        let padded = self.found.len.next_multiple_of(L::LEN);
        self.takers[self.found.len..][..L::LEN].fill(0);
        for (takers, &leaf) in self.takers.iter_mut().zip(self.found.get()) {
            let gaps = probes.bounds.gap(boxes.get(token, Pick::One(leaf as usize)));
            *takers = rule
                .may_admit(&probes.scope, Pick::One(level.start + leaf as usize), gaps)
                .bits() as u32;
        }
        let (takers, leaves) = (&self.takers[..padded], &self.found.numbers[..padded]);
        for (lane, list) in self.dealt[..L::LEN].iter_mut().enumerate() {
            let own = Groups::<L>::splat(token, 1 << lane);
            let numbers = &mut list.numbers[..];
            let mut len = 0_u32;
            for (takers, leaves) in takers.chunks_exact(L::LEN).zip(leaves.chunks_exact(L::LEN)) {
                let taken = own.meet(Pick::Run(0).groups(token, takers));
                L::load_ids(token, leaves)
                    .compress_ids(taken, &mut numbers[len as usize..len as usize + L::LEN]);
                len += taken.count() as u32;
            }
            list.len = len as usize;
        }
    }
}

/// Drops the boxes of a level that no asker is near.
#[inline(always)]
fn keep_wanted<L: Lanes>(
    rule: &Rule<'_, L::Scalar>,
    askers: &Entities<L>,
    level: usize,
    list: &mut List,
) {
    let level = rule.layout.levels[level];
    let boxes = rule.boxes.level(level);
    let scope = rule.scope_of(askers);
    let points = askers.points;
    let numbers = &mut list.numbers[..list.len];
    let mut kept = 0;
    for at in 0..numbers.len() {
        let number = numbers[at] as usize;
        let gaps = boxes.get(scope.reach.token(), Pick::One(number)).gap_to(points);
        numbers[kept] = numbers[at];
        kept += usize::from(rule.may_admit(&scope, Pick::One(level.start + number), gaps).any());
    }
    list.len = kept;
}
