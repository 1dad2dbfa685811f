//! Batch geometry for spherical worlds.
#![forbid(unsafe_code)]

mod buffers;
mod driver;
mod error;
mod kernels;
mod math;
mod neighbors;
mod planet;
mod real;
pub mod reference;
mod simd;

pub use buffers::{
    Buffer, Columns, ColumnsMut, Coordinate, Coordinates, Frame, Frames, Input, Output, Quats, Row,
    Transforms, Vec2s, Vec3s,
};
pub use driver::Threads;
pub use error::Error;
pub use neighbors::Neighbors;
pub use planet::{
    Axes, Gravity, NO_PLANET, NeighborIndex, Planet, Tile, nearest_planet, nearest_planets,
};
pub use real::Real;
pub use simd::Backend;
