//! The least and the greatest of many values, kept up to date as a few of them change.

use std::ops::Range;

use crate::buffers::{copy_of, make_room};
use crate::{Error, Real};

/// The number of consecutive values that one leaf covers.
const LEAF_LEN: usize = 256;

/// A segment tree in an array, whose nodes are `[min, max]`. Node 1 is the root, the children of
/// node `n` are `2n` and `2n + 1`, and the second half of the array holds the leaves.
pub(in crate::terrain) struct MinMaxTree<T>(Vec<[T; 2]>);

impl<T: Clone> MinMaxTree<T> {
    pub fn try_clone(&self) -> Result<Self, Error> {
        copy_of(&self.0).map(Self)
    }
}

impl<T: Real> MinMaxTree<T> {
    /// For `len` values that are all zero.
    pub fn new(len: usize) -> Result<Self, Error> {
        let mut nodes = Vec::new();
        make_room(&mut nodes, 2 * len.div_ceil(LEAF_LEN))?;
        Ok(Self(nodes))
    }

    #[inline]
    pub fn min(&self) -> T {
        let [min, _] = self.0[1];
        min
    }

    #[inline]
    pub fn max(&self) -> T {
        let [_, max] = self.0[1];
        max
    }

    /// Updates the tree after the values in the range `changed` have changed. `values` is all of
    /// them, since a leaf is recomputed from every value that it covers.
    pub fn update(&mut self, values: &[T], changed: Range<usize>) {
        for leaf in changed.start / LEAF_LEN..changed.end.div_ceil(LEAF_LEN) {
            let chunk = &values[leaf * LEAF_LEN..values.len().min((leaf + 1) * LEAF_LEN)];
            let mut node = self.0.len() / 2 + leaf;
            self.0[node] = chunk.iter().fold([chunk[0]; 2], |both, &value| merge(both, [value; 2]));
            while node > 1 {
                node /= 2;
                self.0[node] = merge(self.0[2 * node], self.0[2 * node + 1]);
            }
        }
    }
}

fn merge<T: Real>([a_min, a_max]: [T; 2], [b_min, b_max]: [T; 2]) -> [T; 2] {
    [if b_min < a_min { b_min } else { a_min }, if b_max > a_max { b_max } else { a_max }]
}
