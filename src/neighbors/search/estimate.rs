//! A guess at how many neighbours a query has, from the sizes of a few leaves. It chooses between ways
//! to search and decides how many threads pay. No result depends on it.

use super::check::CheckedSearch;
use super::pair_test::AnyTest;
use crate::Real;
use crate::buffers::Column;

/// How many leaves and reaches it looks at.
const SAMPLE: usize = 8;

/// The mean number of targets within reach of a query that is among them, whatever its mask, its
/// direction and its `nearest`. A ray reaches as far as its range. It takes the targets to lie on a surface, so it is too low for a crowd in depth.
pub(super) fn targets_in_reach<T: Real>(search: &CheckedSearch<'_, T>) -> usize {
    let tree = &search.tree;
    let (targets, width) = (tree.layout.finite, tree.layout.width);
    if targets < width {
        return targets;
    }
    let mut total = 0.0;
    for sample in 0..SAMPLE {
        let leaf = (2 * sample + 1) * (targets / width) / (2 * SAMPLE);
        let radius = tree.radii.map_or(0.0, |radii| radii[leaf * width].into());
        let mut reach = sampled(search.columns.reach, sample) + 2.0 * radius;
        if let AnyTest::Ray(rays) = search.test {
            reach += sampled(rays.ranges, sample);
        }
        let diagonal_squared = tree.leaf_diagonal_squared(leaf) * tree.metric.unit.into().powi(2);
        // A leaf's points take up about two thirds of the square of its diagonal. A disc's area is
        // π times the square of its reach, and π over two thirds is about 4.5.
        let count = 4.5 * width as f64 * reach * reach / diagonal_squared;
        // `min` also replaces the NaN that a stack with no reach gives.
        total += count.min(targets as f64);
    }
    total as usize / SAMPLE
}

/// Queries that walk together test every target within reach of any of them, all round. One that walks
/// alone pays for a walk of its own, but skips what is not ahead of it. That is quicker for long rays,
/// and for lists in long and narrow cones.
pub(super) fn should_walk_alone<T: Real>(search: &CheckedSearch<'_, T>, in_reach: usize) -> bool {
    /// The targets that a query must skip to repay its own walk.
    const SKIPPED_BY_RAY: usize = 150;
    const SKIPPED_BY_CONE: f64 = 800.0;
    match search.test {
        AnyTest::Ray(_) => in_reach > SKIPPED_BY_RAY,
        AnyTest::Cone(cones) | AnyTest::ShortCone(cones) if search.nearest.is_none() => {
            let total: f64 = (0..SAMPLE).map(|sample| sampled(cones.half_angles_deg, sample)).sum();
            // Alone, a target costs about twice as much, so a cone saves nothing from 90° up.
            in_reach as f64 * (1.0 - total / SAMPLE as f64 / 90.0) > SKIPPED_BY_CONE
        }
        _ => false,
    }
}

/// One of [`SAMPLE`] values that are spread through a column, or 0 if that is empty.
fn sampled<T: Real>(column: Column<'_, T>, sample: usize) -> f64 {
    let values = column.values();
    values.get(sample * values.len() / SAMPLE).map_or(0.0, |&value| value.into())
}
