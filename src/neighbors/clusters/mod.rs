//! DBSCAN on the tree, in memory that grows with the targets alone.
//!
//! A count that stops at the threshold finds the *cores*. Cores within the radius of each other are
//! then joined in a disjoint-set forest, and each other target takes the lowest label in its reach.
//!
//! A box so small that all its targets are within the radius of each other is a *clique*. Its cores
//! start out in one set, and one pair of cores joins two cliques. So a dense crowd costs less for each
//! target than a sparse one does.
//!
//! Threads join sets in any order, but the sets that result are the same, and labels depend on those
//! alone.
//!
//! | File | Job |
//! | --- | --- |
//! | [`call`] | A whole call: its memory, its passes and their threads |
//! | [`join`] | Joining the cores that are in reach of each other |
//! | [`borders`] | Labelling the targets that are not cores |
//! | [`nodes`] | The tree as those two read it, with each target as a box of no size |
//! | [`sets`] | The disjoint-set forest |

mod borders;
mod call;
mod join;
mod nodes;
mod sets;

pub(super) use call::{ClusterMemory, clusters};

/// The label of a target that is in no cluster, from
/// [`NeighborIndex::clusters`](crate::NeighborIndex::clusters).
pub const NO_CLUSTER: u32 = u32::MAX;
