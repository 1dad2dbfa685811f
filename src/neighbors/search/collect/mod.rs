//! What becomes of the leaves that a walk finds: lists of all neighbours, or of the nearest.

mod best;
mod list;
mod nearest;

pub(super) use list::{ListAll, ListScratch};
pub(super) use nearest::{FindClosest, ListNearest, NearestScratch};
