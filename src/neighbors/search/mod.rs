//! The second stage: finding the neighbours of query points in a built tree.
//!
//! Imports run one way, down this list.
//!
//! | Part | Job |
//! | --- | --- |
//! | [`stream`] | A call that hands its lists over as it finds them, for the Python package |
//! | [`call`] | A whole call: the limit on results, and the split between threads |
//! | [`results`] | [`Neighbors`](crate::Neighbors): the lists, and each thread's memory |
//! | [`by_row`] | The way back from the order of the curve to that of the rows, on several threads |
//! | [`collect`] | What becomes of the leaves that a walk finds: a list of all neighbours, or the nearest k |
//! | [`store`] | The memory that lists are written to |
//! | [`walk`] | Traversals of the tree, which find the leaves that may hold a neighbour |
//! | [`queries`] | The query points of a call, a leaf at a time |
//! | [`estimate`] | A guess at the number of neighbours, for choices that change only speed |
//! | [`check`], [`description`] | A [`Search`](crate::Search) as the caller wrote it, and its validation |
//! | [`pair_test`] | The geometry of each kind of search: which pairs count, and which boxes can be skipped |
//! | [`view`] | The tree as a search reads it |
//!
//! Walks and collectors are generic over the [`PairTest`](pair_test::PairTest), so they serve a new
//! kind of search as they are.

pub(super) mod by_row;
pub(super) mod call;
pub(super) mod check;
pub(super) mod collect;
pub(super) mod description;
mod estimate;
pub(super) mod pair_test;
pub(super) mod queries;
pub(super) mod results;
pub(super) mod store;
pub(super) mod stream;
pub(super) mod view;
pub(super) mod walk;
#[cfg(test)]
mod work;
