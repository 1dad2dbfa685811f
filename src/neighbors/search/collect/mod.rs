//! What becomes of the leaves that a walk finds: lists of all neighbours, or of the nearest.

mod best;
mod list;
mod nearest;

pub(in crate::neighbors) use list::{ListAll, ListScratch};
pub(in crate::neighbors) use nearest::{FindClosest, ListNearest, NearestScratch};
