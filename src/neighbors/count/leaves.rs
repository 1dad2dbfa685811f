//! Counts for some leaves of queries.
//!
//! The queries of a leaf go down the tree together for as long as they have few nodes to open. In a
//! sparse crowd that is all the way. Each then goes on alone, and tests the leaves on its own edge.

use std::ops::Range;

use super::frontier::{Frontier, Walker};
use crate::Real;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::check::CheckedSearch;
use crate::neighbors::search::pair_test::{
    PairTest, Queries, QueryRows, SearchTask, Shape, admits, admits_once, hot_loop,
};
use crate::neighbors::search::queries::{QuerySet, StoredQueries};
use crate::simd::{LANE_GROUP, Lanes, Mask};

/// The most nodes on one level that the queries of a leaf open together.
const MOST_SHARED_NODES: usize = 12;

pub(super) struct CountLeaves<'a, T> {
    pub search: &'a CheckedSearch<'a, T>,
    pub set: &'a QuerySet<'a, T>,
    pub leaves: Range<usize>,
    /// Where a count stops.
    pub most: u64,
    pub frontier: &'a mut Frontier,
    /// By place, from the first of those leaves.
    pub counts: &'a mut [u32],
}

impl<T: Real> SearchTask<T> for CountLeaves<'_, T> {
    type Output = ();
    const FINDS_NEAREST: bool = false;

    #[inline(always)]
    fn run<L: Lanes<Scalar = T>, P: PairTest<T>>(self, token: L::Token, test: P) {
        let Self { search, set, leaves, most, frontier, counts } = self;
        let (tree, depth) = (&search.tree, search.tree.layout.depth);
        let takes_boxes = P::IS_BALL && tree.groups.is_none() && !search.once;
        // The height of the lowest nodes whose boxes each hold `most` targets besides a query.
        let enough_height = most.max(1).ilog(L::LEN as u64) as usize + 1;
        let shared_nodes = if set.walk_alone { 0 } else { MOST_SHARED_NODES };
        let mut stored = StoredQueries::default();
        let mut shared = [0; MOST_SHARED_NODES * LANE_GROUP];

        for (number, counts) in leaves.zip(counts.chunks_mut(set.leaf_width())) {
            let Some(leaf) = set.leaf::<L, P>(token, tree, &test, number) else { continue };
            let counts = &mut counts[..leaf.len];
            let shortest = (leaf.queries.reach + leaf.queries.radii).least();
            let together = Walker {
                scope: set.leaf_scope(tree, &test, &leaf),
                shortest_reach: takes_boxes.then_some(L::splat(token, shortest)),
                own_place: set.are_targets.then_some(leaf.first),
            };

            // In a dense crowd the boxes beside the queries' own are enough, which saves the way down.
            if takes_boxes && set.are_targets && enough_height < depth {
                let own_node = number >> (L::LEN.ilog2() as usize * enough_height);
                frontier.start_at(enough_height, &[own_node as u32]);
                if frontier.descend(tree, &test, &together, 1, most) >= most {
                    counts.fill(most as u32);
                    continue;
                }
            }

            frontier.start_at(depth, &[0]);
            let in_common = frontier.descend(tree, &test, &together, shared_nodes, most);
            let (height, shared) = (frontier.height, &mut shared[..frontier.numbers().len()]);
            shared.copy_from_slice(frontier.numbers());
            stored.store(&leaf.queries);
            let shapes = leaf.queries.shape.store();
            for (lane, result) in counts.iter_mut().enumerate() {
                let query = stored.broadcast::<L, P::Shape<L>>(token, &shapes, lane);
                let mut count = in_common;
                if height > 0 && count < most {
                    let alone = Walker {
                        scope: query.scope(tree, &test),
                        shortest_reach: takes_boxes.then_some(query.reach + query.radii),
                        ..together
                    };
                    frontier.start_at(height, shared);
                    count += frontier.descend(tree, &test, &alone, usize::MAX, most - count);
                }
                if count < most {
                    #[cfg(test)]
                    (frontier.visits += frontier.numbers().len());
                    count += count_in(search, &test, &query, frontier.numbers(), most - count);
                }
                *result = count.min(most) as u32;
            }
        }
    }
}

/// Counts one query's neighbours in some leaves, until it has `enough`.
#[inline(always)]
fn count_in<L: Lanes, P: PairTest<L::Scalar>>(
    search: &CheckedSearch<'_, L::Scalar>,
    test: &P,
    query: &Queries<L, P::Shape<L>>,
    leaves: &[u32],
    enough: u64,
) -> u64 {
    let token = query.reach.token();
    hot_loop::<L, P, _>(
        token,
        &search.tree,
        test,
        #[inline(always)]
        |tree, test| {
            let (query, once) = (*query, const { P::IS_BALL } && search.once);
            let mut count = 0;
            for &leaf in leaves {
                let targets = tree.targets(token, Pick::Consecutive(leaf as usize * L::LEN));
                let verdict = match once {
                    true => admits_once(
                        tree,
                        test,
                        &query,
                        &targets,
                        #[inline(always)]
                        || QueryRows::Each(targets.rows).groups(search.columns.masks),
                    ),
                    false => admits(tree, test, &query, &targets),
                };
                count += verdict.passes.count() as u64;
                if count >= enough {
                    break;
                }
            }
            count
        },
    )
}
