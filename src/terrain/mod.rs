//! A heightfield on the cube grid: building and editing it, sampling it, and casting rays at it.
//!
//! | File | Job |
//! | --- | --- |
//! | `planet.rs` | The public calls on `Planet` |
//! | `samples.rs` | [`Terrain`]: the arrays that it stores, and keeping them up to date |
//! | `construct.rs` | Building one from a function or from saved heights |
//! | `from_map.rs`, `resample.rs` | Building one from an image: the constructors, and the resampling |
//! | `edit.rs`, `region.rs` | Changing the heights in a disc, and reporting what changed |
//! | `checks.rs` | Which heights are valid |
//! | `stored.rs` | The `serde` form |
//! | `lookup.rs` | The interpolated height and normal under each point |
//! | `bounds/` | Bounds on the height: a mipmap for rays, and the overall least and greatest |
//! | `rays/` | Ray casts and line of sight |
//!
//! # Adding a layer
//!
//! A second value for each sample, such as a material or a water level, is one more array in the
//! order of [`Terrain::heights`].
//!
//! 1. In `samples.rs`, make it a field of [`Terrain`]. Allocate it in `zeroed`, and include it in
//!    `try_clone` and `eq`. If it is computed from the heights, as gradients are, fill it in
//!    `refresh` and skip the next step.
//! 2. Fill it in `construct.rs`, change it in `edit.rs` and save it in `stored.rs`. Write a sample
//!    to every face that shares it, as `set_height` does, or the layer will have seams.
//! 3. Read it in `lookup.rs`, as `heights` does. `Interpolate` blends any number of channels. For a
//!    value that cannot be blended, pick one corner of the cell from the point's `Location`.
//! 4. Add the public calls to `planet.rs`.
//!
//! `bounds/` and `rays/` know only the heights. A layer that rays must hit needs a `Mipmap` and a
//! `MinMaxTree` of its own, so it is simplest as a second [`Terrain`].

// Rustdoc lists `Terrain`'s methods in the order of these modules, so the constructors come first.
// The blank lines stop rustfmt from sorting them.
mod construct;
mod from_map;

mod samples;

mod bounds;
mod checks;
mod edit;
mod lookup;
mod planet;
mod rays;
mod region;
mod resample;
#[cfg(feature = "serde")]
mod stored;

pub use region::{Region, Regions};
pub use samples::Terrain;
