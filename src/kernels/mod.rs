//! Each operation as one function of lanes: no loop, no thread, no instruction set.

pub(crate) mod columns;
pub(crate) mod distance;
pub(crate) mod geography;
pub(crate) mod gravity;
pub(crate) mod maps;
pub(crate) mod motion;
pub(crate) mod navigation;
pub(crate) mod orientation;
pub(crate) mod spaces;
pub(crate) mod tracks;
