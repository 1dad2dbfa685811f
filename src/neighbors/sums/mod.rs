//! Weighted sums over each asker's neighbours, with no lists.
//!
//! The askers of a leaf each have a lane, and the targets near it come to all of them one by one,
//! in the order of the curve. A target that is not a lane's neighbour adds zero there. So every sum
//! runs in one order, whatever the width of a leaf and whichever thread has it.
//!
//! A call has three passes. It copies the caller's values into the order of the curve; works out
//! every asker's sums there, side by side; and only then, if all went well, writes the outputs.

mod accumulate;
mod call;
mod members;
mod plan;
mod terms;

pub use call::Scratch;
pub(crate) use call::sum;
pub use terms::{Falloff, Sum};
