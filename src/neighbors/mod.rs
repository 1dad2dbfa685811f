//! The spatial index and the questions that it answers.
//!
//! Points are sorted along a Hilbert curve. Every 8 or 16 in that order, as many as the back end
//! has lanes, make a *leaf*, and the bounding boxes of as many leaves or nodes make a *node*. So
//! the tree adapts to any density, and knows nothing of poles or seams. An entity's *row* is its
//! number in the caller's columns, and its *place* is its number along the curve.
//!
//! Imports run one way, down this list.
//!
//! | Part | Knows |
//! | --- | --- |
//! | [`find`], [`sums`] | A whole call: its checks, its limit and its threads |
//! | [`collect`] | What becomes of candidates: a list, or the best k |
//! | [`walk`] | Which leaves are near a leaf of queries, or one point |
//! | [`queries`] | Who is asking, a leaf at a time |
//! | [`rule`], [`search`] | What is asked: which pairs count |
//! | [`index`], [`tree`], [`sort`], [`directory`], [`curve`] | Order, leaves and boxes; each box's groups, largest radius and lowest row |
//! | [`metric`], [`bounds`], [`ids`] | How a position is stored, and how a distance becomes a squared reach |
//!
//! # Why pruning is exact
//!
//! Only [`Rule::admits`](rule::Rule::admits) decides that a pair counts, from the distance that
//! [`Metric::distance`](metric::Metric::distance) gives. All else skips only pairs that it would
//! refuse, or takes only pairs that it would admit, because:
//!
//! 1. A box holds every point beneath it. Its groups include theirs, its radius is at least
//!    theirs, and its row is at most theirs. Spare places hold NaN, which passes no comparison.
//! 2. Rounding is monotonic, so on each axis the gap to a box is no larger than the difference from
//!    any point in it. Their squared lengths differ from that order only by fusing, a few roundings.
//! 3. A pair whose distance is at most `d` has a square of at most `outer_square(d)`, which has a
//!    margin of many times those roundings. For a plain radius, `exact_square` needs no margin.
//! 4. The nearest k are the least by distance and then row. A box that can only tie with the k-th
//!    is skipped if its lowest row is higher, by a bound on its distance that has no margin.
//!
//! Debug assertions check the first as a tree is built, and the third on the leaves that a lone
//! point visits.
//!
//! The order of the curve depends on neither threads nor the back end, and lists and sums run in
//! that order. So the width of a leaf changes only how much is skipped.

mod bounds;
mod build;
mod ids;
mod index;
mod metric;
mod planet;
mod search;
mod sums;

pub use index::NeighborIndex;
pub use search::description::Search;
pub use search::results::Neighbors;
pub use sums::{Falloff, Scratch, Sum};
