//! Per-entity arguments.

use super::{Buffer, Coordinate, Row, Table};
use crate::{Error, Real};

/// A per-entity argument whose rows are `R`: a column, or one value that stands for all rows.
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

/// Objects' 4 x 4 transform matrices, each as 16 values. A single matrix stands for all rows.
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

    /// Each matrix's image of the X, Y or Z axis.
    pub(crate) fn axis(&self, axis: usize) -> Source<'a, T> {
        let first = if self.row_major { axis } else { 4 * axis };
        let step = if self.row_major { 4 } else { 1 };
        let entries = [first, first + step, first + 2 * step];
        match self.matrices {
            [only] => Source::value(entries.map(|entry| only[entry])),
            matrices => Source::Matrices(matrices, entries),
        }
    }
}

/// Any [`Input`], in a form that code compiled in this crate can take.
#[derive(Clone, Copy)]
pub enum Source<'a, T> {
    /// One row, padded to the widest.
    Value([T; 4]),
    Slice(&'a [T]),
    Slices(&'a [&'a [T]]),
    Table(&'a Table<T>),
    Matrices(&'a [[T; 16]], [usize; 3]),
}

impl<'a, T: Real> Source<'a, T> {
    /// One row that stands for all.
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
            Self::Matrices(matrices, entries) => Column::Entry(matrices, entries[column]),
        }
    }
}

/// One component of an argument.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a, T> {
    Value(T),
    Slice(&'a [T]),
    /// The same entry of each matrix.
    Entry(&'a [[T; 16]], usize),
}

impl<T: Copy> Column<'_, T> {
    #[inline(always)]
    pub fn len(&self) -> Option<usize> {
        match self {
            Self::Value(_) => None,
            Self::Slice(slice) => Some(slice.len()),
            Self::Entry(matrices, _) => Some(matrices.len()),
        }
    }

    /// The rows from `start` on.
    #[inline(always)]
    pub fn skip(self, start: usize) -> Self {
        match self {
            Self::Value(_) => self,
            Self::Slice(slice) => Self::Slice(&slice[start..]),
            Self::Entry(matrices, entry) => Self::Entry(&matrices[start..], entry),
        }
    }

    /// Fills `to` with the first rows.
    #[inline(always)]
    pub fn copy_to(&self, to: &mut [T]) {
        match *self {
            Self::Value(value) => to.fill(value),
            Self::Slice(slice) => to.copy_from_slice(&slice[..to.len()]),
            Self::Entry(matrices, entry) => {
                to.iter_mut().zip(matrices).for_each(|(to, matrix)| *to = matrix[entry])
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> T {
        match *self {
            Self::Value(value) => value,
            Self::Slice(slice) => slice[row],
            Self::Entry(matrices, entry) => matrices[row][entry],
        }
    }
}

/// A [`Source`] with the name that errors call it by.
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

    /// The columns, of points that come from an [`Input`].
    #[inline]
    pub fn slices(&self) -> [&[T]; 3] {
        self.columns.each_ref().map(|column| match column {
            Column::Value(value) => std::slice::from_ref(value),
            Column::Slice(slice) => slice,
            Column::Entry(..) => unreachable!("transforms are not an input"),
        })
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

/// Checks a column's length against the first one seen, which `known` holds with its name.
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

/// `Input<$row>` for each listed type, from its expression.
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
    // `&birds` works too where `birds` is itself a reference, as a function's parameter is.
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
