//! Structure-of-arrays buffers that own their memory.

use std::fmt;

use super::{Columns, Coordinate, Frame, Parts, Row, Rows, Table, or_panic};
use crate::Real;

/// Rows stored as one column per component. Use it through [`Vec3s`], [`Frames`], [`Coordinates`],
/// [`Quats`] or [`Vec2s`].
///
/// As an output it is resized to fit and keeps its memory, so a steady loop allocates nothing.
///
/// ```
/// let mut birds: planetoid::Vec3s<f32> = [[1.0, 2.0, 3.0]].into_iter().collect();
/// birds.push([4.0, 5.0, 6.0]);
/// assert_eq!(birds.get(1), Some([4.0, 5.0, 6.0]));
/// assert_eq!(birds.y(), [2.0, 5.0]);
/// ```
#[doc(alias("SoA", "structure_of_arrays"))]
pub struct Buffer<R: Row> {
    pub(super) table: Table<R::Scalar>,
}

/// Points or vectors, as x, y and z columns.
pub type Vec3s<T> = Buffer<[T; 3]>;
/// Points on a map, as x and y columns.
pub type Vec2s<T> = Buffer<[T; 2]>;
/// Quaternions, as x, y, z and w columns.
pub type Quats<T> = Buffer<[T; 4]>;
/// [`Frame`]s, as x, y and z columns of up, then north, then east.
pub type Frames<T> = Buffer<Frame<T>>;
/// [`Coordinate`]s, as latitude, longitude and height columns.
pub type Coordinates<T> = Buffer<Coordinate<T>>;

impl<R: Row> Buffer<R> {
    /// An empty buffer.
    pub const fn new() -> Self {
        Self { table: Table::new(R::WIDTH) }
    }

    /// An empty buffer with room for `rows`.
    ///
    /// # Panics
    /// If memory runs out.
    pub fn with_capacity(rows: usize) -> Self {
        let mut buffer = Self::new();
        buffer.reserve(rows);
        buffer
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.table.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The row at `index`, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<R> {
        self.iter().nth(index)
    }

    /// The rows, by value.
    #[inline]
    pub fn iter(&self) -> Rows<'_, R> {
        Rows::new(&self.table)
    }

    /// Replaces the row at `index`.
    ///
    /// # Panics
    /// If `index` is past the end.
    #[inline]
    pub fn set(&mut self, index: usize, row: impl Into<R>) {
        let row = row.into();
        for column in 0..R::WIDTH {
            self.table.column_mut(column)[index] = row.part(column);
        }
    }

    /// Adds a row at the end.
    ///
    /// # Panics
    /// If memory runs out.
    #[inline]
    pub fn push(&mut self, row: impl Into<R>) {
        let index = self.len();
        self.set_len(index + 1);
        self.set(index, row);
    }

    /// Removes and returns the row at `index`, and moves the last row into its place.
    ///
    /// # Panics
    /// If `index` is past the end.
    pub fn swap_remove(&mut self, index: usize) -> R {
        let removed = self.row(index);
        let last = self.len() - 1;
        self.set(index, self.row(last));
        self.truncate(last);
        removed
    }

    /// Makes the length `len`, by dropping rows at the end or adding copies of `row`.
    ///
    /// ```
    /// let mut birds = planetoid::Vec3s::<f32>::with_capacity(100);
    /// birds.resize(2, [1.0, 2.0, 3.0]);
    /// assert_eq!(birds.y(), [2.0, 2.0]);
    /// ```
    ///
    /// # Panics
    /// If memory runs out.
    pub fn resize(&mut self, len: usize, row: impl Into<R>) {
        let row = row.into();
        let kept = len.min(self.len());
        self.set_len(len);
        for (number, column) in self.table.columns_mut().enumerate() {
            column[kept..].fill(row.part(number));
        }
    }

    /// Keeps the rows for which `keep` is true, in their order. As with a `Vec`, `keep` sees each
    /// row once and in order, so one list of flags can filter all of a crowd's buffers alike.
    ///
    /// ```
    /// let mut birds = planetoid::Vec3s::from_iter([[1.0_f32; 3], [2.0; 3], [3.0; 3]]);
    /// let mut alive = [true, false, true].into_iter();
    /// birds.retain(|_| alive.next() == Some(true));
    /// assert_eq!(birds.x(), [1.0, 3.0]);
    /// ```
    pub fn retain(&mut self, mut keep: impl FnMut(R) -> bool) {
        let len = self.len();
        let mut kept = 0;
        let (values, stride) = self.table.strided_mut();
        for index in 0..len {
            let row = R::from_parts(|column| values[column * stride + index]);
            for column in 0..R::WIDTH {
                values[column * stride + kept] = row.part(column);
            }
            kept += usize::from(keep(row));
        }
        self.truncate(kept);
    }

    /// Keeps at most the first `len` rows.
    pub fn truncate(&mut self, len: usize) {
        self.table.set_len(len.min(self.len()));
    }

    /// Removes all rows and keeps the memory.
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    fn row(&self, index: usize) -> R {
        self.get(index).unwrap_or_else(|| panic!("there is no row {index} among {}", self.len()))
    }

    pub(super) fn reserve(&mut self, rows: usize) {
        or_panic(self.table.reserve(rows));
    }

    /// Sets the length. New rows hold stale values, which the caller must overwrite.
    pub(super) fn set_len(&mut self, len: usize) {
        or_panic(self.table.resize(len));
    }
}

/// Defines a named accessor for each column.
macro_rules! named_columns {
    ($($name:ident = $column:literal),*) => {$(
        #[doc = concat!("The `", stringify!($name), "` of every row.")]
        pub fn $name(&self) -> &[T] {
            self.table.column($column)
        }
    )*};
}

impl<T: Real, const N: usize> Buffer<[T; N]> {
    /// All columns.
    pub fn columns(&self) -> [&[T]; N] {
        self.table.slices()
    }

    /// All columns, to change in place.
    pub fn columns_mut(&mut self) -> [&mut [T]; N] {
        self.table.slices_mut()
    }
}

impl<T: Real> Vec2s<T> {
    named_columns!(x = 0, y = 1);
}

impl<T: Real> Vec3s<T> {
    named_columns!(x = 0, y = 1, z = 2);
}

impl<T: Real> Quats<T> {
    named_columns!(x = 0, y = 1, z = 2, w = 3);
}

impl<T: Real> Coordinates<T> {
    named_columns!(latitude_deg = 0, longitude_deg = 1, height = 2);

    /// Latitudes, longitudes and heights.
    pub fn columns(&self) -> [&[T]; 3] {
        self.table.slices()
    }

    /// Latitudes, longitudes and heights, to change in place.
    pub fn columns_mut(&mut self) -> [&mut [T]; 3] {
        self.table.slices_mut()
    }
}

impl<T: Real> Frames<T> {
    /// The x, y and z columns of up, then north, then east.
    pub fn columns(&self) -> [&[T]; 9] {
        self.table.slices()
    }

    /// The same columns, to change in place.
    pub fn columns_mut(&mut self) -> [&mut [T]; 9] {
        self.table.slices_mut()
    }

    /// The up vector of every row, in a form that any call takes as input.
    pub fn up(&self) -> Columns<'_, T, 3> {
        self.vectors(0)
    }

    /// The north vector of every row, in a form that any call takes as input.
    pub fn north(&self) -> Columns<'_, T, 3> {
        self.vectors(3)
    }

    /// The east vector of every row, in a form that any call takes as input.
    pub fn east(&self) -> Columns<'_, T, 3> {
        self.vectors(6)
    }

    fn vectors(&self, first: usize) -> Columns<'_, T, 3> {
        Columns(std::array::from_fn(|axis| self.table.column(first + axis)))
    }
}

impl<R: Row> Default for Buffer<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Row> Clone for Buffer<R> {
    fn clone(&self) -> Self {
        let mut copy = Self::new();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.set_len(source.len());
        for (index, column) in self.table.columns_mut().enumerate() {
            column.copy_from_slice(source.table.column(index));
        }
    }
}

impl<R: Row> PartialEq for Buffer<R> {
    fn eq(&self, other: &Self) -> bool {
        (0..R::WIDTH).all(|column| self.table.column(column) == other.table.column(column))
    }
}

impl<R: Row + fmt::Debug> fmt::Debug for Buffer<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
