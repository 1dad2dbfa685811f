//! The last step of the broad phase: from the leaves near some queries to the targets near them.

use crate::Real;
use crate::neighbors::ids::Pick;
use crate::neighbors::search::pair_test::{PairTest, Scope, may_admit};
use crate::neighbors::search::view::TreeView;
use crate::simd::{Lanes, Mask};

/// The targets near a leaf of queries, side by side. They are padded to whole vectors with points
/// whose x is NaN.
pub(super) struct Candidates<'a, T> {
    pub points: [&'a mut [T]; 3],
    pub rows: &'a mut [u32],
    /// These two are filled only if the search reads them.
    pub radii: &'a mut [T],
    pub groups: &'a mut [u32],
    pub len: usize,
}

impl<'a, T: Real> Candidates<'a, T> {
    /// None yet. Each column needs room for all targets of the leaves, and for one vector more.
    #[inline(always)]
    pub fn new([x, y, z, rows, radii, groups]: [&'a mut [T]; 6]) -> Self {
        let ids = bytemuck::cast_slice_mut::<T, u32>;
        Self { points: [x, y, z], rows: ids(rows), radii, groups: ids(groups), len: 0 }
    }

    /// `tree` with these in place of its targets, so that they can be read as leaves. Its boxes
    /// then mean nothing.
    #[inline(always)]
    pub fn as_targets_of<'b>(&'b self, tree: &TreeView<'b, T>) -> TreeView<'b, T> {
        let mut view = *tree;
        let [x, y, z] = &self.points;
        view.points = [x, y, z];
        view.rows = self.rows;
        view.radii = tree.radii.and(Some(self.radii));
        view.groups = tree.groups.and(Some(self.groups));
        view
    }

    /// Copies the targets of `leaves` that may count for some query in `scope`.
    #[inline(always)]
    pub fn gather<L: Lanes<Scalar = T>, P: PairTest<T>>(
        &mut self,
        tree: &TreeView<'_, T>,
        test: &P,
        scope: &Scope<L, P::Shape<L>>,
        leaves: &[u32],
    ) {
        let token = scope.full_reach.token();
        let scope = *scope;
        let [x, y, z] = &mut self.points;
        let room = x.len();
        let (x, y, z, rows) = (&mut x[..], &mut y[..room], &mut z[..room], &mut self.rows[..room]);
        let mut len = 0_u32;
        for &leaf in leaves {
            let targets = tree.targets::<L>(token, Pick::Consecutive(leaf as usize * L::LEN));
            let box_squares = scope.bounds.square_to_point(targets.points);
            let near = may_admit(tree, test, &scope, &tree.boxes_of(&targets), box_squares).passes;
            let to = len as usize..len as usize + L::LEN;
            targets.points.x.compress(near, &mut x[to.clone()]);
            targets.points.y.compress(near, &mut y[to.clone()]);
            targets.points.z.compress(near, &mut z[to.clone()]);
            targets.rows.compress(near, &mut rows[to.clone()]);
            if let Some(radii) = targets.radii {
                radii.compress(near, &mut self.radii[to.clone()]);
            }
            if let Some(groups) = targets.groups {
                groups.compress(near, &mut self.groups[to]);
            }
            len += near.count() as u32;
        }
        L::splat(token, T::from(f32::NAN)).store(&mut x[len as usize..]);
        self.len = (len as usize).next_multiple_of(L::LEN);
    }
}
