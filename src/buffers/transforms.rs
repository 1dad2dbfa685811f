//! Objects' transform matrices, and the up axes that are read from them.

use crate::Real;

/// Objects' 4 x 4 transform matrices, each as 16 values. A single matrix is used for all rows.
///
/// The layouts are named for matrices that multiply column vectors, with the translation in the
/// last column. A row-major matrix for row vectors, as in Unreal and DirectX, has the same bytes
/// as a column-major one: what counts is where the translation lies.
#[derive(Clone, Copy, Debug)]
pub struct Transforms<'a, T> {
    matrices: &'a [[T; 16]],
    row_major: bool,
}

impl<'a, T: Real> Transforms<'a, T> {
    /// Matrices with the translation at 12, 13 and 14, as in glam, Bevy, Unity and Unreal.
    pub fn column_major(matrices: &'a [[T; 16]]) -> Self {
        Self { matrices, row_major: false }
    }

    /// Matrices with the translation at 3, 7 and 11.
    pub fn row_major(matrices: &'a [[T; 16]]) -> Self {
        Self { matrices, row_major: true }
    }

    /// The X, Y or Z basis vector of each matrix, for an `axis` of 0, 1 or 2.
    pub(crate) fn axis(&self, axis: usize) -> UpAxes<'a, T> {
        let first = if self.row_major { axis } else { 4 * axis };
        let step = if self.row_major { 4 } else { 1 };
        UpAxes { matrices: self.matrices, entries: [first, first + step, first + 2 * step] }
    }
}

/// A strided view that reads one basis vector from each matrix.
#[derive(Clone, Copy)]
pub(crate) struct UpAxes<'a, T> {
    matrices: &'a [[T; 16]],
    /// The indices of that vector's x, y and z within a matrix.
    entries: [usize; 3],
}

impl<T: Real> UpAxes<'_, T> {
    pub fn len(&self) -> usize {
        self.matrices.len()
    }

    /// At most `len` axes from `start` on.
    #[inline(always)]
    pub fn part(&self, start: usize, len: usize) -> Self {
        let rest = &self.matrices[start..];
        Self { matrices: &rest[..len.min(rest.len())], ..*self }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = [T; 3]> + Clone {
        let [x, y, z] = self.entries.map(|entry| entry % 16);
        self.matrices.iter().map(move |matrix| [matrix[x], matrix[y], matrix[z]])
    }
}
