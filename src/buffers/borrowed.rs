//! Per-entity arguments that a [`Search`](crate::Search) or a [`Sum`](crate::Sum) stores until it
//! is run. Unlike [`Input`](crate::Input), these traits name the lifetime of the borrow.

use super::{Column, Columns, Vec3s};
use crate::Real;

mod sealed {
    pub trait Lend<'a, V, const N: usize> {
        fn lend(self) -> [super::Column<'a, V>; N];
    }
}
use sealed::Lend;

/// A number `V` for each entity: `&[V]`, `&Vec<V>` or `&[V; N]`, or one `V` for all of them.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of `{V}`, nor one such value",
    note = "pass one number, or a slice or `Vec` by reference; masks are `u32`"
)]
pub trait Numbers<'a, V>: Lend<'a, V, 1> {}

/// A vector for each entity: `&`[`Vec3s`] or [`Columns`], or one for all of them, which may be
/// anything that converts into `[T; 3]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a column of `[{T}; 3]`, nor one such value",
    note = "pass a `&Vec3s`, or `Columns([&x, &y, &z])`"
)]
pub trait Vectors<'a, T>: Lend<'a, T, 3> {}

/// Implements `$trait` and [`Lend`] for each listed type. The expression gives its columns.
macro_rules! lend {
    ($trait:ident<$value:ty, $width:literal>: $([$($generics:tt)*] $type:ty: |$this:ident| $columns:expr;)*) => {$(
        impl<'a, $($generics)*> Lend<'a, $value, $width> for $type {
            #[inline]
            fn lend(self) -> [Column<'a, $value>; $width] {
                let $this = self;
                $columns
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'a, $($generics)*> $trait<'a, $value> for $type {}
    )*};
}

lend!(Numbers<T, 1>: [T: Real] T: |value| [Column::Value(value)];);
lend!(Numbers<u32, 1>: [] u32: |value| [Column::Value(value)];);

lend! { Numbers<V, 1>:
    [V] &'a [V]: |slice| [Column::Slice(slice)];
    [V] &'a Vec<V>: |vec| [Column::Slice(vec)];
    [V, const N: usize] &'a [V; N]: |array| [Column::Slice(array)];
    // These let a caller write `&sizes` where `sizes` is already a reference, as a function's
    // parameter often is.
    [V] &'a &[V]: |slice| [Column::Slice(slice)];
    [V] &'a &mut [V]: |slice| [Column::Slice(slice)];
    [V] &'a &Vec<V>: |vec| [Column::Slice(vec)];
    [V] &'a &mut Vec<V>: |vec| [Column::Slice(vec)];
}

lend! { Vectors<T, 3>:
    [T: Real, V: Into<[T; 3]>] V: |vector| vector.into().map(Column::Value);
    [T: Real] Columns<'a, T, 3>: |columns| columns.0.map(Column::Slice);
    [T: Real] &Columns<'a, T, 3>: |columns| columns.0.map(Column::Slice);
    [T: Real] &'a Vec3s<T>: |buffer| buffer.columns().map(Column::Slice);
    [T: Real] &'a &Vec3s<T>: |buffer| buffer.columns().map(Column::Slice);
    [T: Real] &'a mut Vec3s<T>: |buffer| buffer.columns().map(Column::Slice);
    [T: Real] &'a &mut Vec3s<T>: |buffer| buffer.columns().map(Column::Slice);
}
