//! Per-entity arguments.

use super::{Buffer, Coordinate, Row, Table};
use crate::{Error, Real};

/// A per-entity argument whose rows are `R`: a column, or one value for all rows.
///
/// | `R` | A column | One value |
/// | --- | --- | --- |
/// | `T` | `&[T]`, `&Vec<T>`, `&[T; N]` | `T` |
/// | `[T; 3]` | `&`[`Vec3s`](crate::Vec3s), [`Columns`] | anything that converts into `[T; 3]` |
/// | `[T; 2]` | `&`[`Vec2s`](crate::Vec2s), [`Columns`] | anything that converts into `[T; 2]` |
/// | `[T; 4]` | `&`[`Quats`](crate::Quats), [`Columns`] | anything that converts into `[T; 4]` |
/// | [`Coordinate`] | `&`[`Coordinates`](crate::Coordinates), [`Columns`] | a `Coordinate` |
///
/// A call whose arguments are all single values has one row.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of `{R}`, nor one such value",
    note = "a column of numbers is a `&[T]`; one of vectors is a `&Vec3s`, or `Columns([&x, &y, &z])`",
    note = "copy a slice of vectors into a buffer first: `let points: Vec3s<_> = slice.iter().copied().collect()`"
)]
pub trait Input<R: Row> {
    #[doc(hidden)]
    fn source(&self) -> Source<'_, R::Scalar>;
}

/// Borrowed columns of equal length and any alignment, read without a copy.
///
/// ```
/// use planetoid::{Columns, Planet};
///
/// let (x, y, z) = (vec![3.0, 0.0], vec![4.0, 0.0], vec![0.0, 2.0]);
/// let mut heights = Vec::new();
/// Planet::new(1.0_f32)?.heights(Columns([&x, &y, &z]), &mut heights)?;
/// assert_eq!(heights, [4.0, 1.0]);
/// # Ok::<(), planetoid::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Columns<'a, T, const N: usize>(pub [&'a [T]; N]);

/// An [`Input`] with its type erased, so that the functions which take it need not be generic over
/// it.
#[derive(Clone, Copy)]
pub enum Source<'a, T> {
    /// One row that is broadcast to all rows. It is padded to four components, the most that an
    /// input has.
    Value([T; 4]),
    Slice(&'a [T]),
    Slices(&'a [&'a [T]]),
    Table(&'a Table<T>),
}

impl<'a, T: Real> Source<'a, T> {
    /// A source that broadcasts `row` to all rows.
    #[inline(always)]
    pub(crate) fn value<const N: usize>(row: [T; N]) -> Self {
        let mut padded = [T::default(); 4];
        padded[..N].copy_from_slice(&row);
        Self::Value(padded)
    }

    #[inline(always)]
    pub(crate) fn column(&self, column: usize) -> Column<'a, T> {
        match *self {
            Self::Value(value) => Column::Value(value[column]),
            Self::Slice(slice) => Column::Slice(slice),
            Self::Slices(slices) => Column::Slice(slices[column]),
            Self::Table(table) => Column::Slice(table.column(column)),
        }
    }

    /// Puts the [values](Column::values) of each column in `to`, and checks their lengths against
    /// `known` as [`common_len`] does.
    #[inline(always)]
    pub(crate) fn checked_columns<'b>(
        &'b self,
        known: &mut Option<(&'static str, usize)>,
        name: &'static str,
        to: &mut [&'b [T]],
    ) -> Result<(), Error> {
        match self {
            Self::Value(row) => {
                to.iter_mut().zip(row).for_each(|(to, value)| *to = std::slice::from_ref(value));
                Ok(())
            }
            Self::Slice(slice) => {
                to[0] = slice;
                common_len(known, name, Some(slice.len()))
            }
            Self::Slices(slices) => to.iter_mut().zip(*slices).try_for_each(|(to, slice)| {
                *to = slice;
                common_len(known, name, Some(slice.len()))
            }),
            Self::Table(table) => {
                to.iter_mut().enumerate().for_each(|(column, to)| *to = table.column(column));
                common_len(known, name, Some(table.len()))
            }
        }
    }
}

/// One component of an argument: either a value that is broadcast to all rows, or a value for each
/// row.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a, T> {
    Value(T),
    Slice(&'a [T]),
}

impl<T: Copy> Column<'_, T> {
    /// The number of rows, or `None` for a broadcast value, which fits any number.
    #[inline(always)]
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Slice(slice) => Some(slice.len()),
        }
    }

    /// The rows from `start` on.
    #[inline(always)]
    pub fn skip(self, start: usize) -> Self {
        match self {
            Self::Value(_) => self,
            Self::Slice(slice) => Self::Slice(&slice[start..]),
        }
    }

    /// The rows as a slice. A broadcast value gives a slice of length 1.
    #[inline(always)]
    pub fn values(&self) -> &[T] {
        match self {
            Self::Value(value) => std::slice::from_ref(value),
            Self::Slice(slice) => slice,
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        match *self {
            Self::Value(value) => value,
            Self::Slice(slice) => slice[row],
        }
    }
}

/// A [`Source`], with its number of columns and the name that error messages use for it.
#[derive(Clone, Copy)]
pub(crate) struct Argument<'a, T> {
    pub name: &'static str,
    pub width: usize,
    pub source: &'a Source<'a, T>,
}

/// A set of points that need not match any other argument's length.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a, T> {
    pub columns: [Column<'a, T>; 3],
    pub len: usize,
}

impl<'a, T: Real> Points<'a, T> {
    #[inline(always)]
    pub fn new(name: &'static str, source: Source<'a, T>) -> Result<Self, Error> {
        let mut known = None;
        let columns = [source.column(0), source.column(1), source.column(2)];
        for column in &columns {
            common_len(&mut known, name, column.len())?;
        }
        Ok(Self { columns, len: known.map_or(1, |(_, len)| len) })
    }

    #[inline]
    pub fn slices(&self) -> [&[T]; 3] {
        self.columns.each_ref().map(Column::values)
    }

    /// At most `len` points from `start` on.
    #[inline(always)]
    pub fn part(&self, start: usize, len: usize) -> Self {
        let [x, y, z] = &self.columns;
        Self {
            columns: [x.skip(start), y.skip(start), z.skip(start)],
            len: len.min(self.len - start),
        }
    }
}

/// Checks that all of a call's columns have the same length. The first call records its argument's
/// name and length in `known`, and later calls compare with that. A `len` of `None` is a broadcast
/// value, which always passes.
#[inline(always)]
pub(crate) fn common_len(
    known: &mut Option<(&'static str, usize)>,
    argument: &'static str,
    len: Option<usize>,
) -> Result<(), Error> {
    let Some(len) = len else { return Ok(()) };
    let (other, expected) = *known.get_or_insert((argument, len));
    if len == expected {
        Ok(())
    } else {
        Err(Error::LengthMismatch { argument, len, other, expected })
    }
}

/// Implements `Input<$row>` for each listed type. The expression gives its [`Source`].
macro_rules! inputs {
    ($([$($generics:tt)*] $type:ty as $row:ty: |$this:ident| $source:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Input<$row> for $type {
            #[inline(always)]
            fn source(&self) -> Source<'_, <$row as Row>::Scalar> {
                let $this = self;
                $source
            }
        }
    )*};
}

inputs! {
    [T: Real] T as T: |value| Source::value([*value]);
    [T: Real] &[T] as T: |slice| Source::Slice(slice);
    [T: Real] &Vec<T> as T: |vec| Source::Slice(vec);
    [T: Real, const N: usize] &[T; N] as T: |array| Source::Slice(*array);
    [T: Real, V: Into<[T; 3]> + Clone] V as [T; 3]: |vector| Source::value(vector.clone().into());
    [T: Real, V: Into<[T; 2]> + Clone] V as [T; 2]: |vector| Source::value(vector.clone().into());
    [T: Real, V: Into<[T; 4]> + Clone] V as [T; 4]: |vector| Source::value(vector.clone().into());
    [T: Real] Coordinate<T> as Coordinate<T>: |c| Source::value([c.latitude_deg, c.longitude_deg, c.height]);
    [R: Row] &Buffer<R> as R: |buffer| Source::Table(&buffer.table);
    // These let a caller write `&birds` where `birds` is already a reference, as a function's
    // parameter often is.
    [R: Row] &&Buffer<R> as R: |buffer| Source::Table(&buffer.table);
    [R: Row] &&mut Buffer<R> as R: |buffer| Source::Table(&buffer.table);
    [R: Row] &mut Buffer<R> as R: |buffer| Source::Table(&buffer.table);
    [T: Real] &&[T] as T: |slice| Source::Slice(slice);
    [T: Real] &&mut [T] as T: |slice| Source::Slice(slice);
    [T: Real] &&Vec<T> as T: |vec| Source::Slice(vec);
    [T: Real, const N: usize] &Columns<'_, T, N> as [T; N]: |columns| Source::Slices(&columns.0);
    [T: Real] &&mut Vec<T> as T: |vec| Source::Slice(vec);
    [T: Real, const N: usize] Columns<'_, T, N> as [T; N]: |columns| Source::Slices(&columns.0);
    [T: Real] Columns<'_, T, 3> as Coordinate<T>: |columns| Source::Slices(&columns.0);
}
