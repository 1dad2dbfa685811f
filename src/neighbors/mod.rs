//! The spatial index and its queries.
//!
//! Points become unit vectors and are sorted along a Hilbert curve. Every 16 in that order make a
//! leaf, and every 16 leaves or nodes a node that holds their bounding boxes, so the tree adapts
//! to any density and knows nothing of poles or seams. Queries are sorted the same way and go down
//! the tree a leaf at a time. Boxes only prune: what is kept is decided by the same distance, bit
//! for bit, as a matrix holds.

mod best;
mod curve;
mod nearest;
mod query;
mod results;
mod sort;
mod store;
mod tree;
mod within;

pub(crate) use query::{Query, search, search_index};
pub use results::Neighbors;
pub(crate) use tree::{Index, build};
