//! The cube grid.

pub(crate) mod numbering;
mod planet;
pub(crate) mod projection;
pub(crate) mod scatter;

pub use numbering::CubeGrid;
pub use scatter::NO_CELL;
