//! The third stage: weighted sums over each query's neighbours, with no lists.
//!
//! The queries of a leaf each have a lane. The targets near that leaf are broadcast to all lanes one
//! by one, in the order of the curve, and a target that is not a lane's neighbour adds zero there.
//! So every sum is added up in one order, whatever the width of a leaf and whichever thread has it.
//!
//! A call has three passes. It copies the caller's values into the order of the curve, unless the
//! queries are too few to repay that. It works out every query's sums in that order. Only then, if
//! nothing has failed, does it write the outputs.
//!
//! | File | Job |
//! | --- | --- |
//! | [`call`] | A whole call: its limit, its passes and their threads |
//! | [`reorder`] | The first and last passes, between the caller's order and the curve's |
//! | [`leaves`] | The middle pass, a leaf of queries at a time |
//! | [`accumulate`] | The weights and the running totals |
//! | [`members`] | Which queries of a leaf each target near it is a neighbour of |
//! | [`plan`], [`terms`] | The sums as the caller wrote them, and their validation |

mod accumulate;
mod call;
mod leaves;
mod members;
mod plan;
mod reorder;
mod terms;

pub use call::Scratch;
pub(crate) use call::sum;
pub use terms::{Falloff, Sum};
