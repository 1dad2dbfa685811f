//! The arguments that a call writes its results to.

use super::{Buffer, Coordinate, Frame, Row, Table, common_len, make_room, reserve};
use crate::{Error, Real};

/// Columns that receive rows of `R`, or that a call changes in place. Calls take one by `&mut`.
///
/// | `R` | Owned: resized to fit, and reused | Borrowed: must have the right length |
/// | --- | --- | --- |
/// | `T` | `Vec<T>` | `[T]`, `[T; N]` |
/// | any other | [`Buffer<R>`], such as [`Vec3s`](crate::Vec3s) | [`ColumnsMut`] |
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot receive a column of `{R}`",
    note = "pass `&mut` a `Vec` for numbers, or `&mut` a buffer such as `Vec3s` for anything wider",
    note = "for a `Vec` of arrays, use a buffer and copy: `copy_from_rows` before the call, `copy_to_rows` after"
)]
pub trait Output<R: Row> {
    #[doc(hidden)]
    fn sink(&mut self) -> Sink<'_, R::Scalar>;
}

/// Borrowed columns of equal length and any alignment, written without a copy.
///
/// ```
/// use planetoid::{ColumnsMut, Planet};
///
/// let (mut x, mut y, mut z) = ([9.0], [9.0], [9.0]);
/// Planet::new(1.0_f32)?.ups([0.0, 2.0, 0.0], &mut ColumnsMut([&mut x, &mut y, &mut z]))?;
/// assert_eq!([x, y, z], [[0.0], [1.0], [0.0]]);
/// # Ok::<(), planetoid::Error>(())
/// ```
#[derive(Debug)]
pub struct ColumnsMut<'a, T, const N: usize>(pub [&'a mut [T]; N]);

/// A [`ColumnsMut`] with its number of columns erased.
pub trait AnyColumnsMut<T>: Send {
    fn len(&self, column: usize) -> usize;
    fn lend<'a>(&'a mut self, to: &mut [&'a mut [T]]);
}

impl<T: Send, const N: usize> AnyColumnsMut<T> for ColumnsMut<'_, T, N> {
    fn len(&self, column: usize) -> usize {
        self.0[column].len()
    }

    fn lend<'a>(&'a mut self, to: &mut [&'a mut [T]]) {
        for (to, column) in to.iter_mut().zip(&mut self.0) {
            *to = column;
        }
    }
}

/// An [`Output`] with its type erased, so that the functions which take it need not be generic over
/// it.
pub enum Sink<'a, T> {
    Vec(&'a mut Vec<T>),
    Table(&'a mut Table<T>),
    Slice(&'a mut [T]),
    Slices(&'a mut dyn AnyColumnsMut<T>),
}

impl<T: Real> Sink<'_, T> {
    /// Reborrows the sink with a shorter lifetime, so that sinks with different lifetimes can go in
    /// one array.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Sink<'_, T> {
        match self {
            Self::Vec(vec) => Sink::Vec(vec),
            Self::Table(table) => Sink::Table(table),
            Self::Slice(slice) => Sink::Slice(slice),
            Self::Slices(slices) => Sink::Slices(*slices),
        }
    }

    /// Checks the current length of each of the `width` columns against `known`, as [`common_len`]
    /// does.
    #[inline(always)]
    pub(crate) fn check_len(
        &self,
        known: &mut Option<(&'static str, usize)>,
        name: &'static str,
        width: usize,
    ) -> Result<(), Error> {
        match self {
            Self::Vec(vec) => common_len(known, name, Some(vec.len())),
            Self::Table(table) => common_len(known, name, Some(table.len())),
            Self::Slice(slice) => common_len(known, name, Some(slice.len())),
            Self::Slices(slices) => {
                (0..width).try_for_each(|column| common_len(known, name, Some(slices.len(column))))
            }
        }
    }

    /// Allocates room in an owned output, or checks the length of a borrowed one, so that
    /// [`Self::lend`] cannot fail. `rows` is the name of the argument that sets the length, and
    /// that length.
    ///
    /// On `Err` the contents are unchanged. On `Ok` they are too, except that a `Vec` may have lost
    /// them. A call must leave all its outputs unchanged if any one fails, so a call with several
    /// outputs reserves a `Vec` last, or uses [`Self::prepare`].
    #[inline(always)]
    pub(crate) fn reserve(
        &mut self,
        rows: (&'static str, usize),
        name: &'static str,
        width: usize,
    ) -> Result<(), Error> {
        match self {
            Self::Vec(vec) => make_room(vec, rows.1),
            Self::Table(table) => table.reserve(rows.1),
            Self::Slice(_) | Self::Slices(_) => self.check_len(&mut Some(rows), name, width),
        }
    }

    /// As [`Self::reserve`], but even a `Vec` keeps its contents and its length.
    pub(crate) fn prepare(
        &mut self,
        rows: (&'static str, usize),
        name: &'static str,
        width: usize,
    ) -> Result<(), Error> {
        match self {
            Self::Vec(vec) => reserve(vec, rows.1),
            _ => self.reserve(rows, name, width),
        }
    }

    /// Puts a mutable slice of each column in `to`. `len` must be the length that was passed to
    /// [`Self::reserve`] or [`Self::prepare`], or that [`Self::check_len`] accepted.
    #[inline(always)]
    pub(crate) fn lend<'b>(&'b mut self, len: usize, to: &mut [&'b mut [T]]) {
        match self {
            Self::Vec(vec) => {
                vec.resize(len, T::default());
                to[0] = vec;
            }
            Self::Slice(slice) => to[0] = slice,
            Self::Slices(slices) => slices.lend(to),
            Self::Table(table) => {
                table.set_len(len);
                for (to, column) in to.iter_mut().zip(table.columns_mut()) {
                    *to = column;
                }
            }
        }
    }

    /// [`Self::reserve`] and [`Self::lend`] together, for an output that has one column.
    pub(crate) fn single(
        &mut self,
        rows: (&'static str, usize),
        name: &'static str,
    ) -> Result<&mut [T], Error> {
        self.reserve(rows, name, 1)?;
        let mut columns = [Default::default()];
        self.lend(rows.1, &mut columns);
        let [column] = columns;
        Ok(column)
    }
}

/// Implements `Output<$row>` for each listed type. The expression gives its [`Sink`].
macro_rules! outputs {
    ($([$($generics:tt)*] $type:ty as $row:ty: |$this:ident| $sink:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Output<$row> for $type {
            #[inline(always)]
            fn sink(&mut self) -> Sink<'_, <$row as Row>::Scalar> {
                let $this = self;
                $sink
            }
        }
    )*};
}

outputs! {
    [T: Real] Vec<T> as T: |vec| Sink::Vec(vec);
    [T: Real] [T] as T: |slice| Sink::Slice(slice);
    [T: Real, const N: usize] [T; N] as T: |array| Sink::Slice(array);
    [R: Row] Buffer<R> as R: |buffer| Sink::Table(&mut buffer.table);
    [R: Row, O: Output<R> + ?Sized] &mut O as R: |output| (**output).sink();
    [T: Real, const N: usize] ColumnsMut<'_, T, N> as [T; N]: |columns| Sink::Slices(columns);
    [T: Real] ColumnsMut<'_, T, 3> as Coordinate<T>: |columns| Sink::Slices(columns);
    [T: Real] ColumnsMut<'_, T, 9> as Frame<T>: |columns| Sink::Slices(columns);
}
