//! A guess at how many neighbours a query has, from the sizes of a few leaves. It chooses between ways
//! to search and decides how many threads pay. No result depends on it.

use super::check::CheckedSearch;
use crate::Real;

/// How many leaves and reaches it looks at.
const SAMPLE: usize = 8;

/// The mean number of targets within reach of a query that is among them, whatever its mask and its
/// `nearest`. It takes the targets to lie on a surface, so it is too low for a crowd in depth.
pub(super) fn targets_in_reach<T: Real>(search: &CheckedSearch<'_, T>) -> usize {
    let tree = &search.tree;
    let (targets, width) = (tree.layout.finite, tree.layout.width);
    let reaches = search.columns.reach.values();
    if targets < width || reaches.is_empty() {
        return targets;
    }
    let mut total = 0.0;
    for sample in 0..SAMPLE {
        let leaf = (2 * sample + 1) * (targets / width) / (2 * SAMPLE);
        let radius = tree.radii.map_or(0.0, |radii| radii[leaf * width].into());
        let reach = reaches[sample * reaches.len() / SAMPLE].into() + 2.0 * radius;
        let diagonal_squared = tree.leaf_diagonal_squared(leaf) * tree.metric.unit.into().powi(2);
        // A leaf's points take up about two thirds of the square of its diagonal. A disc's area is
        // π times the square of its reach, and π over two thirds is about 4.5.
        let count = 4.5 * width as f64 * reach * reach / diagonal_squared;
        // `min` also replaces the NaN that a stack with no reach gives.
        total += count.min(targets as f64);
    }
    total as usize / SAMPLE
}
