//! Traversals of the tree. Neither knows the kind of search, nor what becomes of the leaves it finds.

mod nearest;
mod range;

pub(crate) use nearest::{Best, Hits, nearest_first};
pub(crate) use range::{RangeWalk, copy_marked};
