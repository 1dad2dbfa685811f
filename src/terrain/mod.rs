//! The cube grid, terrain on it, and the loops that read a terrain between kernels.
//!
//! | File | Job |
//! | --- | --- |
//! | `grid` | How cells are numbered and faces join |
//! | `terrain`, `map`, `edit`, `region` | The samples: making, reading and changing them |
//! | `levels`, `extremes` | Bounds on the height, over patches and over all |
//! | `lookup` | The cell and the ground under each point |
//! | `rays`, `march` | Rays and sight: in closed form, or patch by patch |

pub(crate) mod edit;
mod extremes;
mod grid;
mod levels;
pub(crate) mod lookup;
pub(crate) mod map;
mod march;
pub(crate) mod rays;
mod region;
#[cfg(feature = "serde")]
mod stored;
mod terrain;

pub use crate::kernels::ground::NO_CELL;
pub use grid::CubeGrid;
pub use region::{Region, Regions};
pub use terrain::Terrain;
