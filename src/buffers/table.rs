//! The storage behind a [`Buffer`](crate::Buffer).

use super::memory::zeroed;
use crate::{Error, Real};

const LINE_BYTES: usize = 64;

/// Columns of equal length in one allocation, each aligned to a cache line.
pub struct Table<T> {
    values: Vec<T>,
    /// The index in `values` of the first column: the first that is aligned to a cache line.
    start: usize,
    /// The distance from the start of one column to the next. It is also the capacity in rows.
    stride: usize,
    /// The number of columns.
    width: usize,
    len: usize,
}

impl<T: Real> Table<T> {
    pub(crate) const fn new(width: usize) -> Self {
        Self { values: Vec::new(), start: 0, stride: 0, width, len: 0 }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn column(&self, column: usize) -> &[T] {
        &self.values[self.start + column * self.stride..][..self.len]
    }

    #[inline]
    pub(crate) fn column_mut(&mut self, column: usize) -> &mut [T] {
        &mut self.values[self.start + column * self.stride..][..self.len]
    }

    #[inline]
    pub(crate) fn columns_mut(&mut self) -> impl Iterator<Item = &mut [T]> {
        let mut rest = &mut self.values[self.start..];
        let stride = self.stride;
        let len = self.len;
        (0..self.width).map(move |_| &mut rest.split_off_mut(..stride).expect("a column")[..len])
    }

    /// All columns as one slice, and the distance from each to the next.
    #[inline]
    pub(super) fn strided(&self) -> (&[T], usize) {
        (&self.values[self.start..], self.stride)
    }

    #[inline]
    pub(super) fn strided_mut(&mut self) -> (&mut [T], usize) {
        (&mut self.values[self.start..], self.stride)
    }

    /// The first `N` columns.
    #[inline(always)]
    pub(crate) fn slices<const N: usize>(&self) -> [&[T]; N] {
        let mut slices = [&[][..]; N];
        slices.iter_mut().enumerate().for_each(|(column, slice)| *slice = self.column(column));
        slices
    }

    /// The first `N` columns.
    #[inline(always)]
    pub(crate) fn slices_mut<const N: usize>(&mut self) -> [&mut [T]; N] {
        let mut slices: [&mut [T]; N] = std::array::from_fn(|_| Default::default());
        for (slice, column) in slices.iter_mut().zip(self.columns_mut()) {
            *slice = column;
        }
        slices
    }

    /// Sets the length. New rows hold stale values.
    #[inline(always)]
    pub(crate) fn resize(&mut self, len: usize) -> Result<(), Error> {
        self.reserve(len).map(|()| self.set_len(len))
    }

    /// Ensures a total capacity of `rows`, and keeps the contents.
    #[inline]
    pub(crate) fn reserve(&mut self, rows: usize) -> Result<(), Error> {
        if rows <= self.stride { Ok(()) } else { self.reallocate(rows) }
    }

    /// Sets a length that [`Self::reserve`] has made room for. New rows hold stale values.
    #[inline]
    pub(crate) fn set_len(&mut self, len: usize) {
        debug_assert!(len <= self.stride);
        self.len = len;
    }

    #[cold]
    fn reallocate(&mut self, rows: usize) -> Result<(), Error> {
        let line = LINE_BYTES / size_of::<T>();
        let mut lines = rows.max(self.stride + self.stride / 2).div_ceil(line) as u128;
        // Columns that are a multiple of 4 KiB apart map to the same cache sets, and evict each
        // other. So the stride of long columns is padded to 7 cache lines more than such a
        // multiple.
        if lines >= 64 {
            lines += (64 + 7 - lines % 64) % 64;
        }
        let values = zeroed::<T>((lines * self.width as u128 + 1) * line as u128)?;
        let start = values.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<T>();
        let mut grown = Self { values, start, stride: lines as usize * line, ..*self };
        for (index, column) in grown.columns_mut().enumerate() {
            column.copy_from_slice(self.column(index));
        }
        *self = grown;
        Ok(())
    }
}
