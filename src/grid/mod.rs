//! The cube grid.

pub(crate) mod kernels;
pub(crate) mod numbering;
mod planet;
pub(crate) mod projection;

pub use kernels::NO_CELL;
pub use numbering::CubeGrid;
