//! Batch geometry for spherical worlds: little planets, and inverted ones lived on from inside.
//!
//! Hand a [`Planet`] columns of positions once a tick, and get columns of answers back.
//!
//! ```
//! use planetoid::{Coordinates, Neighbors, Planet, Vec3s};
//!
//! let planet = Planet::<f32>::new(500.0)?;
//! let mut birds = Vec3s::from_iter([[0.0, 510.0, 0.0], [9.0, 510.0, 0.0], [0.0, 0.0, 505.0]]);
//! let mut velocities = Vec3s::from_iter([[0.0, 0.0, 8.0], [0.0, 0.0, 8.0], [8.0, 0.0, 0.0]]);
//! let (mut places, mut found) = (Coordinates::default(), Neighbors::default());
//!
//! planet.advance(&mut birds, &mut velocities, 1.0 / 60.0)?;
//! planet.coordinates(&birds, &mut places)?;
//! planet.neighbors_within(&birds, 25.0, &mut found)?;
//! assert_eq!(found.indices(0), [1]);
//! # Ok::<(), planetoid::Error>(())
//! ```
//!
//! | To get | See |
//! | --- | --- |
//! | Great-circle distances, by row or as a matrix | [Distances](Planet#distances) |
//! | Up, north and east; latitude, longitude and height | [Frames and coordinates](Planet#frames-and-coordinates) |
//! | Acceleration; setting heights; landing on a floor with [`land`](Planet::land) | [Gravity and height](Planet#gravity-and-height) |
//! | Flight, throws, orbits and turning | [Movement](Planet#movement) |
//! | Rotations for models | [Orientation](Planet#orientation) |
//! | Bearings and routes | [Navigation](Planet#navigation) |
//! | Spinning planets, and several | [Planet space](Planet#planet-space), [`nearest_planets`] |
//! | A world map and a minimap | [Maps](Planet#maps) |
//! | Adding forces; limiting speeds | [Columns](Planet#columns) |
//! | Who is near, who touches, the nearest enemy | [Neighbours](Planet#neighbours), [`NeighborIndex`], [`Search`] |
//! | View cones; bullets and picking; the first enemy in sight | [`Search::facing`], [`Search::along`], [`first_visible`](Planet::first_visible) |
//! | Flocking, pushing apart, density | [`Sum`] |
//! | How many are near; flocks, squads and DBSCAN | [`NeighborIndex::count`], [`NeighborIndex::clusters`] |
//! | Terrain, rays and line of sight | [Ground, rays and sight](Planet#ground-rays-and-sight), [`Terrain`] |
//! | The way round water and cliffs, for a whole crowd | [`FlowField`] |
//! | Cells of a grid; random points | [Cells and scattering](Planet#cells-and-scattering), [`CubeGrid`] |
//!
//! For someone standing on either face and looking north, east is on the right, longitude grows
//! eastward, bearings run clockwise, and height grows upward. [`Axes`] matches that to an engine.
//!
//! # Features
//!
//! | Feature | Default | What it does |
//! | --- | --- | --- |
//! | `threads` | on | Spreads large batches over cores: see [`Threads`] |
//! | `deterministic` | off | Gives the same bits on every back end and processor, NaN payloads aside |
//! | `serde` | off | Stores [`Planet`] and the plain value types, and checks them on loading |
#![forbid(unsafe_code)]

#[doc(hidden)]
pub mod bindings;
mod buffers;
mod driver;
mod error;
mod kernels;
mod math;
mod real;
pub mod reference;
mod simd;

// These four have `impl Planet` blocks, which rustdoc lists in the order in which their modules are
// declared. Keep this order the same as that of the table above. The blank lines stop rustfmt from
// sorting it.
mod planet;

mod neighbors;

mod terrain;

mod grid;

mod routes;

pub use buffers::{
    Buffer, Columns, ColumnsMut, Coordinate, Coordinates, Frame, Frames, Gather, Input, Numbers,
    Output, Quats, Row, Rows, Transforms, Vec2s, Vec3s, Vectors, gather,
};
pub use driver::Threads;
pub use error::Error;
pub use grid::{CubeGrid, NO_CELL};
pub use neighbors::{Falloff, NO_CLUSTER, NO_ROW, NeighborIndex, Neighbors, Scratch, Search, Sum};
pub use planet::{Axes, Gravity, NO_PLANET, Planet, Tile, nearest_planet, nearest_planets};
pub use real::Real;
pub use routes::FlowField;
pub use simd::Backend;
pub use terrain::{Region, Regions, Terrain};

/// Runs the code in the README and the manual as tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/conventions.md")]
#[doc = include_str!("../docs/recipes.md")]
#[doc = include_str!("../docs/neighbors.md")]
#[doc = include_str!("../docs/sums.md")]
#[doc = include_str!("../docs/ground.md")]
#[doc = include_str!("../docs/routes.md")]
struct Manual;
