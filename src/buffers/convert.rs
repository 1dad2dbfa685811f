//! Conversion between an array of structures (AoS) and a structure of arrays (SoA). These are plain
//! loops, which the compiler auto-vectorises with the shuffles of the back end that runs them.

use super::{Buffer, Table, collect, or_panic};
use crate::real::compiled;
use crate::simd::{Register, Task, dispatch};
use crate::{Backend, Error, Real};

impl<T: Real, const N: usize> Buffer<[T; N]> {
    /// Replaces the contents with `rows`, several times faster than collecting them.
    ///
    /// ```
    /// let mut birds = planetoid::Vec3s::<f32>::new();
    /// birds.copy_from_rows(&[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    /// assert_eq!(birds.x(), [1.0, 4.0]);
    /// ```
    ///
    /// # Panics
    /// If memory runs out.
    pub fn copy_from_rows(&mut self, rows: &[[T; N]]) {
        const { assert!(2 <= N && N <= 4) };
        self.set_len(rows.len());
        transpose(Transpose::ToColumns(rows.as_flattened(), &mut self.table), N);
    }

    /// Writes the contents to `rows`, which must have the same length.
    ///
    /// ```
    /// let birds = planetoid::Vec3s::<f32>::from(&[[1.0, 2.0, 3.0]][..]);
    /// let mut rows = [[0.0; 3]];
    /// birds.copy_to_rows(&mut rows)?;
    /// assert_eq!(rows, [[1.0, 2.0, 3.0]]);
    /// # Ok::<(), planetoid::Error>(())
    /// ```
    pub fn copy_to_rows(&self, rows: &mut [[T; N]]) -> Result<(), Error> {
        const { assert!(2 <= N && N <= 4) };
        if rows.len() != self.len() {
            return Err(Error::LengthMismatch {
                argument: "rows",
                len: rows.len(),
                other: "self",
                expected: self.len(),
            });
        }
        transpose(Transpose::ToRows(&self.table, rows.as_flattened_mut()), N);
        Ok(())
    }

    /// The contents as a new vector of rows.
    ///
    /// # Panics
    /// If memory runs out.
    pub fn to_rows(&self) -> Vec<[T; N]> {
        let mut rows = or_panic(collect(std::iter::repeat_n([T::default(); N], self.len())));
        self.copy_to_rows(&mut rows).expect("equal lengths");
        rows
    }
}

impl<T: Real, const N: usize> From<&[[T; N]]> for Buffer<[T; N]> {
    fn from(rows: &[[T; N]]) -> Self {
        let mut buffer = Self::new();
        buffer.copy_from_rows(rows);
        buffer
    }
}

enum Transpose<'a, T> {
    ToColumns(&'a [T], &'a mut Table<T>),
    ToRows(&'a Table<T>, &'a mut [T]),
}

compiled! {
    fn transpose<T>(job: Transpose<'_, T>, width: usize) -> () {
        match width {
            2 => dispatch(Backend::best(), TransposeTask::<_, 2>(job)),
            3 => dispatch(Backend::best(), TransposeTask::<_, 3>(job)),
            _ => dispatch(Backend::best(), TransposeTask::<_, 4>(job)),
        }
    }
}

/// A [`Transpose`] of rows with `N` components. A constant `N` lets the loops be vectorised.
struct TransposeTask<'a, T, const N: usize>(Transpose<'a, T>);

impl<T: Real, const N: usize> Task<T> for TransposeTask<'_, T, N> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        match self.0 {
            Transpose::ToColumns(rows, table) => {
                let rows = rows.as_chunks::<N>().0;
                let mut columns = table.columns_mut();
                let mut columns: [_; N] =
                    std::array::from_fn(|_| &mut columns.next().expect("a column")[..rows.len()]);
                for (index, row) in rows.iter().enumerate() {
                    for (column, &value) in columns.iter_mut().zip(row) {
                        column[index] = value;
                    }
                }
            }
            Transpose::ToRows(table, rows) => {
                let rows = rows.as_chunks_mut::<N>().0;
                let columns: [_; N] =
                    std::array::from_fn(|column| &table.column(column)[..rows.len()]);
                for (index, row) in rows.iter_mut().enumerate() {
                    for (column, value) in columns.iter().zip(row) {
                        *value = column[index];
                    }
                }
            }
        }
    }
}
