//! Helps the compiler with a search's inner loops. Nothing here changes a result.

use super::{Options, PairTest};
use crate::neighbors::search::view::TreeView;
use crate::simd::Lanes;

/// Runs `work`, which must be `#[inline(always)]`, as [a function of its own](Lanes::apart).
///
/// It gets local copies of the view and the test, which the compiler can see that no store changes,
/// and so keeps in registers. The loop is also unswitched by hand: it is compiled once for searches
/// with no radii or groups, where all checks for them fold away, and once for the rest.
#[inline(always)]
pub(crate) fn hot_loop<L: Lanes, P: PairTest<L::Scalar>, R>(
    token: L::Token,
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    work: impl FnOnce(&TreeView<'_, L::Scalar>, &P) -> R,
) -> R {
    if const { !matches!(P::OPTIONS, Options::None) }
        && (tree.radii.is_some() || tree.groups.is_some())
    {
        return L::apart(
            token,
            #[inline(always)]
            move || work(&local_copy(tree), &{ *test }),
        );
    }
    L::apart(
        token,
        #[inline(always)]
        move || {
            let mut tree = local_copy(tree);
            (tree.radii, tree.groups) = (None, None);
            work(&tree, &{ *test })
        },
    )
}

/// [`hot_loop`] for the loops that test pairs, which are the hottest. For the test that most searches
/// with options get, these are also compiled for radii alone and for groups alone. Doing that for
/// every loop and test would double the time that the crate takes to build.
#[inline(always)]
pub(crate) fn pair_loop<L: Lanes, P: PairTest<L::Scalar>, R>(
    token: L::Token,
    tree: &TreeView<'_, L::Scalar>,
    test: &P,
    work: impl FnOnce(&TreeView<'_, L::Scalar>, &P) -> R,
) -> R {
    if const { !matches!(P::OPTIONS, Options::AllButNearest) } {
        return hot_loop::<L, P, R>(token, tree, test, work);
    }
    match (tree.radii, tree.groups) {
        (Some(radii), None) => L::apart(
            token,
            #[inline(always)]
            move || {
                let mut tree = local_copy(tree);
                (tree.radii, tree.groups) = (Some(radii), None);
                work(&tree, &{ *test })
            },
        ),
        (None, Some(groups)) => L::apart(
            token,
            #[inline(always)]
            move || {
                let mut tree = local_copy(tree);
                (tree.radii, tree.groups) = (None, Some(groups));
                work(&tree, &{ *test })
            },
        ),
        _ => hot_loop::<L, P, R>(token, tree, test, work),
    }
}

/// Its columns of points visibly have one length, so that one bounds check serves all three.
#[inline(always)]
fn local_copy<'a, T: Copy>(tree: &TreeView<'a, T>) -> TreeView<'a, T> {
    let mut copy = *tree;
    let [x, y, z] = tree.points;
    copy.points = [x, &y[..x.len()], &z[..x.len()]];
    copy
}
