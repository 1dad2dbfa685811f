//! The least and the greatest of many values, kept up to date as a few of them change.

use std::ops::Range;

use crate::buffers::{copy_of, make_room};
use crate::{Error, Real};

/// The values under one leaf.
const RUN: usize = 256;

/// A binary tree in an array. Node 1 is the root, node `n` covers nodes `2n` and `2n + 1`, and the
/// second half are the leaves.
pub(in crate::terrain) struct Extremes<T>(Vec<[T; 2]>);

impl<T: Clone> Extremes<T> {
    pub fn try_clone(&self) -> Result<Self, Error> {
        copy_of(&self.0).map(Self)
    }
}

impl<T: Real> Extremes<T> {
    /// For `len` values that are all zero.
    pub fn new(len: usize) -> Result<Self, Error> {
        let mut nodes = Vec::new();
        make_room(&mut nodes, 2 * len.div_ceil(RUN))?;
        Ok(Self(nodes))
    }

    /// The least and the greatest.
    #[inline]
    pub fn get(&self) -> [T; 2] {
        self.0[1]
    }

    /// Takes in that the `changed` ones of `values` have.
    pub fn update(&mut self, values: &[T], changed: Range<usize>) {
        for leaf in changed.start / RUN..changed.end.div_ceil(RUN) {
            let run = &values[leaf * RUN..values.len().min((leaf + 1) * RUN)];
            let mut node = self.0.len() / 2 + leaf;
            self.0[node] = run.iter().fold([run[0]; 2], |both, &value| merge(both, [value; 2]));
            while node > 1 {
                node /= 2;
                self.0[node] = merge(self.0[2 * node], self.0[2 * node + 1]);
            }
        }
    }
}

fn merge<T: Real>(a: [T; 2], b: [T; 2]) -> [T; 2] {
    [if b[0] < a[0] { b[0] } else { a[0] }, if b[1] > a[1] { b[1] } else { a[1] }]
}
