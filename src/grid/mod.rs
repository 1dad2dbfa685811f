//! The cube grid, an equiangular cube map that divides the sphere into cells, and random points.
//!
//! | File | Job |
//! | --- | --- |
//! | `planet.rs` | The public calls on `Planet` |
//! | `numbering.rs` | [`CubeGrid`]: how cells are numbered, and which are adjacent |
//! | `seams.rs` | How faces join: the corners that they share, and the neighbours of those |
//! | `projection.rs` | From a direction to a face and a position on it, in SIMD lanes |
//! | `locate.rs` | From points to cells |
//! | `centers.rs` | From cells to points |
//! | `scatter.rs` | Random points, spread evenly by area |
//! | `stored.rs` | The `serde` form |
//!
//! The grid holds no values. Topics that keep values on it, such as `terrain`, use the crate-wide
//! exports below. It imports none of those topics.

mod centers;
mod locate;
mod numbering;
mod planet;
mod projection;
mod scatter;
mod seams;
#[cfg(feature = "serde")]
mod stored;

pub(crate) use locate::{Location, Locations, Locator};
pub(crate) use numbering::FaceCoords;
pub use numbering::{CubeGrid, NO_CELL};
pub(crate) use projection::{
    CubeFace, as_id, clamp_to_face, face_position, face_tangents, round_down,
};
pub(crate) use seams::{CubePoint, from_face, to_face};
