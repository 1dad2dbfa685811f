//! Searching.

pub(super) mod call;
pub(super) mod collect;
pub(super) mod description;
pub(super) mod queries;
pub(super) mod results;
pub(super) mod rule;
pub(super) mod store;
pub(super) mod walk;
#[cfg(test)]
mod work;
