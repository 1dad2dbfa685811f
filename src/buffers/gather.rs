//! Copying rows by index.

use super::{Buffer, Row, reserve};
use crate::Error;
use crate::real::compiled;

mod sealed {
    pub trait CopyRows<Out> {
        fn len(&self) -> usize;
        /// The caller has checked that every index in `rows` is below `len`.
        fn gather(&self, rows: &[u32], out: &mut Out) -> Result<(), crate::Error>;
    }
}

/// What [`gather`] can copy rows from into an `Out`: a [`Buffer`] into another, and a slice, array
/// or `Vec` of anything `Clone` into a `Vec`.
pub trait Gather<Out>: sealed::CopyRows<Out> {}

impl<Out, S: sealed::CopyRows<Out> + ?Sized> Gather<Out> for S {}

/// Replaces the contents of `out` with the listed rows of `source`, which may come in any order and
/// more than once.
///
/// By [`NeighborIndex::order`](crate::NeighborIndex::order), this puts a crowd in spatial order.
/// Do it for every column of the crowd. The index is stale afterwards, until it is rebuilt.
///
/// ```
/// use planetoid::{Vec3s, gather};
///
/// let (birds, names) = (Vec3s::from_iter([[1.0_f32; 3], [2.0; 3]]), ["wren", "rook"]);
/// let (mut picked, mut their_names) = (Vec3s::new(), Vec::new());
/// gather(&birds, &[1, 0, 1], &mut picked)?;
/// gather(&names, &[1, 0, 1], &mut their_names)?;
/// assert_eq!((picked.x(), their_names), (&[2.0, 1.0, 2.0][..], vec!["rook", "wren", "rook"]));
/// # Ok::<(), planetoid::Error>(())
/// ```
///
/// # Errors
/// If a row is past the end. `out` is then as it was.
#[doc(alias("permute", "reorder", "take"))]
pub fn gather<Out>(
    source: &(impl Gather<Out> + ?Sized),
    rows: &[u32],
    out: &mut Out,
) -> Result<(), Error> {
    check_rows(rows, source.len())?;
    source.gather(rows, out)
}

#[inline(never)]
fn check_rows(rows: &[u32], len: usize) -> Result<(), Error> {
    // A loop with no early exit is auto-vectorised. So check all rows that way, and look for the
    // bad one only if there is one.
    let last = u32::try_from(len.saturating_sub(1)).unwrap_or(u32::MAX);
    if rows.is_empty() || len > 0 && rows.iter().fold(true, |all, &row| all & (row <= last)) {
        return Ok(());
    }
    let at = rows.iter().take_while(|&&row| (row as usize) < len).count();
    let bad_row = format_args!("{} at index {at}, where `source` has length {len}", rows[at]);
    Error::unless(false, "rows", "numbers of rows that exist", bad_row)
}

impl<R: Row> sealed::CopyRows<Self> for Buffer<R> {
    fn len(&self) -> usize {
        self.len()
    }

    fn gather(&self, rows: &[u32], out: &mut Self) -> Result<(), Error> {
        out.table.resize(rows.len())?;
        for (number, column) in out.table.columns_mut().enumerate() {
            gather_column(self.table.column(number), rows, column);
        }
        Ok(())
    }
}

compiled! {
    fn gather_column<T>(source: &[T], rows: &[u32], out: &mut [T]) -> () {
        out.iter_mut().zip(rows).for_each(|(to, &row)| *to = source[row as usize]);
    }
}

impl<V: Clone> sealed::CopyRows<Vec<V>> for [V] {
    fn len(&self) -> usize {
        self.len()
    }

    fn gather(&self, rows: &[u32], out: &mut Vec<V>) -> Result<(), Error> {
        reserve(out, rows.len())?;
        out.clear();
        out.extend(rows.iter().map(|&row| self[row as usize].clone()));
        Ok(())
    }
}

/// Implements gathering for each listed type by forwarding to the type that it holds or refers to.
macro_rules! forward {
    ($([$($generics:tt)*] $type:ty => $inner:ty;)*) => {$(
        impl<Out, $($generics)*> sealed::CopyRows<Out> for $type
        where
            $inner: sealed::CopyRows<Out>,
        {
            fn len(&self) -> usize {
                <$inner as sealed::CopyRows<Out>>::len(self)
            }

            fn gather(&self, rows: &[u32], out: &mut Out) -> Result<(), Error> {
                <$inner as sealed::CopyRows<Out>>::gather(self, rows, out)
            }
        }
    )*};
}

forward! {
    [V] Vec<V> => [V];
    [V, const N: usize] [V; N] => [V];
    [S: ?Sized] &S => S;
    [S: ?Sized] &mut S => S;
}
