//! Conversion between buffers and iterators. It has to be quick, because a game that copies from
//! its own entities does it every tick.

use std::ops::Range;

use super::{Buffer, Parts, Row, Table};

/// The rows of a [`Buffer`], by value.
#[derive(Clone)]
pub struct Rows<'a, R: Row> {
    values: &'a [R::Scalar],
    stride: usize,
    indices: Range<usize>,
}

impl<'a, R: Row> Rows<'a, R> {
    #[inline]
    pub(super) fn new(table: &'a Table<R::Scalar>) -> Self {
        let (values, stride) = table.strided();
        Self { values, stride, indices: 0..table.len() }
    }

    #[inline]
    fn row(&self, index: usize) -> R {
        R::from_parts(|column| self.values[column * self.stride + index])
    }
}

impl<R: Row> Iterator for Rows<'_, R> {
    type Item = R;

    #[inline]
    fn next(&mut self) -> Option<R> {
        self.indices.next().map(|index| self.row(index))
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<R> {
        self.indices.nth(skipped).map(|index| self.row(index))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<R: Row> DoubleEndedIterator for Rows<'_, R> {
    #[inline]
    fn next_back(&mut self) -> Option<R> {
        self.indices.next_back().map(|index| self.row(index))
    }
}

impl<R: Row> ExactSizeIterator for Rows<'_, R> {}

impl<'a, R: Row> IntoIterator for &'a Buffer<R> {
    type Item = R;
    type IntoIter = Rows<'a, R>;

    fn into_iter(self) -> Rows<'a, R> {
        self.iter()
    }
}

impl<R: Row, V: Into<R>> Extend<V> for Buffer<R> {
    fn extend<I: IntoIterator<Item = V>>(&mut self, rows: I) {
        let mut rows = rows.into_iter().fuse();
        let mut len = self.len();
        self.reserve(len.saturating_add(rows.size_hint().0));
        // Rows that fit in the reserved capacity are written directly. Any that are left are pushed
        // one at a time.
        let (values, stride) = self.table.strided_mut();
        while len < stride
            && let Some(row) = rows.next()
        {
            let row = row.into();
            for column in 0..R::WIDTH {
                values[column * stride + len] = row.part(column);
            }
            len += 1;
        }
        self.table.set_len(len);
        rows.for_each(|row| self.push(row));
    }
}

impl<R: Row, V: Into<R>> FromIterator<V> for Buffer<R> {
    fn from_iter<I: IntoIterator<Item = V>>(rows: I) -> Self {
        let mut buffer = Self::new();
        buffer.extend(rows);
        buffer
    }
}
