//! Counting each query's neighbours, with no lists.
//!
//! A box whose targets are all neighbours adds its size and is not opened. So the work follows the
//! edge of a query's reach, and not its area.
//!
//! | File | Job |
//! | --- | --- |
//! | [`call`] | A whole call: its checks, its memory and its threads |
//! | [`leaves`] | The counts of a leaf of queries, which go down the tree together and then alone |
//! | [`frontier`] | One walk down the tree |

mod call;
mod frontier;
mod leaves;

pub(super) use call::{CountMemory, count};
