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
//! 2. Give it a setter that writes a sample to every face that shares it, as `set_height` does, or
//!    the layer will have seams. Fill it from a new constructor in `construct.rs`. The existing ones,
//!    those in `from_map.rs` too, leave it at zero.
//! 3. To paint it, add a call to `edit.rs`. `around` there gives the samples that a disc may hold.
//! 4. Save it in `stored.rs`, and set it there after `from_heights` has made the terrain. Terrains
//!    that were saved without it must still load, which `tests/suite/stored.rs` checks. Formats with
//!    no field names need a new stored type for that, and JSON only `#[serde(default)]`.
//! 5. Read it in `lookup.rs`. For a number, follow `heights`: `Interpolate` blends any number of
//!    channels. For a value that cannot be blended, follow `cells` in `grid/locate.rs`, and pick a
//!    corner from the point's `Location`, whose index is `NO_CELL` for a point that is not finite.
//! 6. Add the public calls to `planet.rs`, their formulas to `reference/ground.rs`, and their
//!    allocations to `tests/memory.rs`. Update the memory that [`Terrain`] and `docs/ground.md` state.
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
