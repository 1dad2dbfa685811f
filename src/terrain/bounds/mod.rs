//! Bounds on the ground's height.

pub(super) mod addressing;
pub(super) mod min_max;
pub(super) mod mipmap;
