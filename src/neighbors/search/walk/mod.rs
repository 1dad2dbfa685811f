//! The ways down the tree. Neither knows what becomes of the leaves that it finds.

mod nearest;
mod range;

pub(in crate::neighbors) use nearest::{Cutoff, Visitor, nearest_first};
pub(in crate::neighbors) use range::RangeWalk;
