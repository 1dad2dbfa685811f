//! The spatial index, and the searches and sums that it answers.
//!
//! The index is a bounding volume hierarchy. Its points are sorted along a Hilbert curve. Every 8 or
//! 16 in that order, as many as the back end has lanes, make a *leaf*. The bounding boxes of as many
//! leaves make a *node*, the boxes of as many nodes another, and so on up to the root. So the tree
//! adapts to any density, and knows nothing of poles or seams.
//!
//! | Word | Meaning |
//! | --- | --- |
//! | Target | A point in the index |
//! | Query | A point whose neighbours are wanted. The manual calls it an asker |
//! | Row | A point's number in the caller's columns |
//! | Place | Its number in the order of the curve |
//! | Stored point | Its position as the tree holds it: see [`metric`] |
//! | Square | The squared length of the difference of two stored points. To a box, it is the least for any point in it |
//! | Reach | The distance up to which a query wants targets |
//!
//! Imports run one way, down this list.
//!
//! | Part | Job |
//! | --- | --- |
//! | [`index`], [`planet`] | The public calls: [`NeighborIndex`], and the shorthands on `Planet` |
//! | [`sums`] | The third stage: adding things up over the neighbours that a search finds |
//! | [`clusters`], [`count`] | DBSCAN, and counting neighbours. Both take a box that is wholly in reach at once |
//! | [`search`] | The second stage: finding neighbours. A new kind of search goes in [`search::pair_test`] |
//! | [`build`] | The first stage: sorting the points and making the tree |
//! | [`box_test`], [`metric`], [`bounds`], [`ids`] | What all stages share: distances, boxes, and integers in lanes |
//!
//! # Why pruning is exact
//!
//! In a search all round a point, a pair is near enough if the distance that
//! [`Metric::distance`](metric::Metric::distance) gives is within its reach. Every short cut skips
//! only pairs that are not, or takes only pairs that are, because:
//!
//! 1. A box holds every point beneath it. Its groups include theirs, its radius is at least
//!    theirs, and its row is at most theirs. Unused places hold NaN, which passes no comparison.
//! 2. Rounding is monotonic, so on each axis the distance to a box is no larger than that to any
//!    point in it. Fused multiply-adds can put the square to the box above such a point's square, but only by a few
//!    roundings.
//! 3. A pair whose distance is at most `d` has a square of at most `square_upper_bound(d)`, which
//!    has a margin of many times those roundings. `exact_square_limit`, for one fixed radius, needs
//!    no margin.
//! 4. The nearest k are the least by distance and then row. A box that can only tie with the k-th
//!    is skipped if its lowest row is higher, by a bound on its distance that has no margin.
//! 5. On each axis the distance between the far sides of two boxes is no smaller than that between any
//!    of their points. A pair whose square is at most `square_surely_within(d)` is within `d`, by a
//!    margin like that of the third.
//!
//! Debug assertions check the first as a tree is built, and the third on the leaves that a single
//! query visits.
//!
//! The order of the curve depends on neither threads nor the back end, and lists and sums run in
//! that order. So the width of a leaf changes only how much is skipped.

mod bounds;
mod box_test;
mod build;
mod clusters;
mod count;
mod ids;
mod index;
mod metric;
mod planet;
mod search;
mod sums;
#[cfg(test)]
mod work;

pub use clusters::NO_CLUSTER;
pub use ids::NO_ROW;
pub use index::NeighborIndex;
pub use search::description::Search;
pub use search::results::Neighbors;
pub(crate) use search::stream::for_each_list;
pub use sums::{Falloff, Scratch, Sum};
