//! Bounds on the ground's height.

pub(super) mod extremes;
pub(super) mod layout;
pub(super) mod levels;
