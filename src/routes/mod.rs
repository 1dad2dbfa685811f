//! Flow fields: the cheapest way from everywhere to the nearest goal, over cells that have costs.
//!
//! | File | Job |
//! | --- | --- |
//! | `field.rs` | [`FlowField`]: its public calls, and the checks on their arguments |
//! | `stencil.rs` | The eight cells around each cell, and how far away they are |
//! | `node.rs` | What the march knows of a cell |
//! | `march.rs` | Fast marching from the goals outward, which gives each cell its distance |
//! | `update.rs` | Cells' distances from those of their neighbours, in SIMD lanes |
//! | `queue.rs` | The order in which cells are settled |
//! | `aims.rs` | The point that each cell's walkers head for, and why they arrive |
//! | `lookup.rs` | The direction and the distance at each point |
//!
//! The march adds up costs in `f64` in both precisions. Beyond ground that costs a million, `f32`
//! could not tell one cheap cell's distance from the next. Its lengths are angles, in radians.

mod aims;
mod field;
mod lookup;
mod march;
mod node;
mod queue;
mod stencil;
mod update;

pub use field::FlowField;
