//! The ways down the tree. Neither knows what becomes of the leaves that it finds.

mod nearest;
mod range;

pub(super) use nearest::{Cutoff, Visitor, nearest_first};
pub(super) use range::RangeWalk;
