//! Bounds on the ground's height, which let rays skip empty space.
//!
//! | File | Job |
//! | --- | --- |
//! | `mipmap.rs` | The heights, and coarser and coarser surfaces that lie above them |
//! | `addressing.rs` | Where each patch of the mipmap is in memory |
//! | `min_max.rs` | The least and the greatest height of the whole terrain |

mod addressing;
mod min_max;
mod mipmap;

pub(super) use addressing::{BRANCHING, MipAddressing, PatchAddress};
pub(super) use min_max::MinMaxTree;
pub(super) use mipmap::{Mipmap, Patch};
