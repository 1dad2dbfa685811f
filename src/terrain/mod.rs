//! The cube grid, terrain on it, and the loops that read a terrain between kernels.
//!
//! | File | Job |
//! | --- | --- |
//! | `grid` | How cells are numbered and faces join |
//! | `terrain`, `map`, `edit`, `region` | The samples: making, reading and changing them |
//! | `levels`, `extremes` | Bounds on the height, over patches and over all |
//! | `lookup` | The cell and the ground under each point |
//! | `rays`, `march` | Rays and sight: in closed form, or patch by patch |

mod bounds;
mod edit;
mod from_map;
mod lookup;
mod map;
mod planet;
mod rays;
mod region;
mod samples;
#[cfg(feature = "serde")]
mod stored;

pub use region::{Region, Regions};
pub use samples::Terrain;
