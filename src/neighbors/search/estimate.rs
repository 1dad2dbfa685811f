//! A guess at how many neighbours a query has, from the sizes of a few leaves. It chooses between ways
//! to search and decides how many threads pay. No result depends on it.

use super::check::CheckedSearch;
use super::pair_test::{AnyTest, Cones};
use super::view::TreeView;
use crate::Real;
use crate::buffers::Column;

/// A ray counts as short if no more targets than this are within its range, all round.
const IN_REACH_OF_SHORT_RAY: usize = 300;

/// How many leaves and reaches it looks at.
const SAMPLE: usize = 8;

/// The mean number of targets within reach of a query that is among them, all round, whatever its
/// mask and its `nearest`. For a ray, that is the whole ball out to its range.
pub(super) fn targets_in_reach<T: Real>(search: &CheckedSearch<'_, T>) -> usize {
    let tree = &search.tree;
    let (targets, width) = (tree.layout.finite, tree.layout.width);
    if targets < width {
        return targets;
    }
    let leaves: [usize; SAMPLE] =
        std::array::from_fn(|sample| (2 * sample + 1) * (targets / width) / (2 * SAMPLE));
    let is_in_depth = is_in_depth(tree, leaves);
    let mut total = 0.0;
    for (sample, leaf) in leaves.into_iter().enumerate() {
        let radius = tree.radii.map_or(0.0, |radii| radii[leaf * width].into());
        let mut reach = sampled(search.columns.reach, sample) + 2.0 * radius;
        if let AnyTest::Ray(rays) = search.test {
            reach += sampled(rays.ranges, sample);
        }
        let diagonals = reach / tree.metric.unit.into() / tree.diagonal_squared(0, leaf).sqrt();
        // On a surface, a leaf's points take up about two thirds of the square of its diagonal, and π
        // over two thirds is about 4.5. In depth they take up about a third of its cube.
        let leaves = diagonals * diagonals * if is_in_depth { 12.0 * diagonals } else { 4.5 };
        // `min` also replaces the NaN that a stack with no reach gives.
        total += (leaves * width as f64).min(targets as f64);
    }
    total as usize / SAMPLE
}

/// Whether the crowd around some leaves fills a volume, and not a surface. The square of a node's
/// diagonal is then less than the sum of those of its leaves.
fn is_in_depth<T: Real>(tree: &TreeView<'_, T>, leaves: [usize; SAMPLE]) -> bool {
    let width = tree.layout.width;
    if tree.metric.on_surface() || tree.layout.depth < 2 {
        return false;
    }
    let ratio = |leaf: usize| {
        let node = leaf / width;
        let siblings = node * width..tree.layout.leaves().min((node + 1) * width);
        tree.diagonal_squared(1, node)
            / siblings.map(|leaf| tree.diagonal_squared(0, leaf)).sum::<f64>()
    };
    leaves.into_iter().filter(|&leaf| ratio(leaf) < 1.0).count() > SAMPLE / 2
}

/// Queries that walk together test every target within reach of any of them, all round. One that walks
/// alone pays for a walk of its own, but skips what is not ahead of it. That is quicker for long rays,
/// and for lists in long and narrow cones.
pub(super) fn should_walk_alone<T: Real>(search: &CheckedSearch<'_, T>, in_reach: usize) -> bool {
    /// The targets that a cone must skip to repay its own walk.
    const SKIPPED_BY_CONE: f64 = 3000.0;
    match search.test {
        AnyTest::Ray(_) => in_reach > IN_REACH_OF_SHORT_RAY,
        AnyTest::Cone(cones) | AnyTest::ShortCone(cones) if search.nearest.is_none() => {
            in_reach as f64 * (1.0 - 2.0 * share_seen(cones)) > SKIPPED_BY_CONE
        }
        _ => false,
    }
}

/// Whether the search is for cones or rays that each find so few targets that the quickest way to the
/// nearest is to list them all.
pub(super) fn finds_few<T: Real>(search: &CheckedSearch<'_, T>, in_reach: usize) -> bool {
    const IN_REACH_OF_SHORT_CONE: usize = 100;
    const FEW: f64 = 16.0;
    match search.test {
        AnyTest::Ray(_) => in_reach <= IN_REACH_OF_SHORT_RAY,
        AnyTest::Cone(cones) => {
            in_reach <= IN_REACH_OF_SHORT_CONE && in_reach as f64 * share_seen(cones) <= FEW
        }
        _ => false,
    }
}

/// The mean share of a full turn that the cones take in.
fn share_seen<T: Real>(cones: &Cones<'_, T>) -> f64 {
    let total: f64 = (0..SAMPLE).map(|sample| sampled(cones.half_angles_deg, sample)).sum();
    total / SAMPLE as f64 / 180.0
}

/// One of [`SAMPLE`] values that are spread through a column, or 0 if that is empty.
fn sampled<T: Real>(column: Column<'_, T>, sample: usize) -> f64 {
    let values = column.values();
    values.get(sample * values.len() / SAMPLE).map_or(0.0, |&value| value.into())
}
