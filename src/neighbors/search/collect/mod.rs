//! What becomes of the leaves that a walk finds: lists of all neighbours, or of the nearest k.

mod aimed;
mod best;
mod candidates;
mod list;
mod nearest;
mod sorted_lists;

pub(crate) use list::{ListAll, ListMemory};
pub(crate) use nearest::{FindClosest, ListNearest, NearestMemory};
