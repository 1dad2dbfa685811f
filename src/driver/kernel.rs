//! What the driver needs of a kernel, and the macros that derive it from a plain function.

use crate::math::{Vec3, World};
use crate::simd::Lanes;

/// A function from `I` input columns to `O` output columns.
pub(crate) trait Kernel<const I: usize, const O: usize> {
    /// Whether it reads its outputs before it writes them.
    const IN_PLACE: bool;
    /// Roughly the nanoseconds that one SIMD vector of rows takes. It is used only to decide
    /// whether a batch is worth sharing between threads.
    const COST: usize;
    /// For each input column, whether it is the first of its argument. Any other column has the
    /// same length as the one before it, so the loop needs only one length for each argument.
    const STARTS_ARGUMENT: [bool; I];

    fn apply<L: Lanes>(world: World<'_, L>, inputs: [L; I], outputs: [L; O]) -> impl Pack<L>;
}

/// Computes [`Kernel::STARTS_ARGUMENT`] from the number of columns in each argument.
pub(crate) const fn starts<const I: usize>(mut widths: &[usize]) -> [bool; I] {
    let (mut starts, mut column) = ([false; I], 0);
    while let [width, rest @ ..] = widths {
        starts[column] = true;
        column += *width;
        widths = rest;
    }
    starts
}

/// A type that a kernel can take as a parameter. `unpack` consumes as many columns as it needs.
pub(crate) trait Unpack<L> {
    fn unpack(columns: &mut &[L]) -> Self;
}

/// A type that a kernel can return. `pack` writes it to `WIDTH` columns.
pub(crate) trait Pack<L> {
    const WIDTH: usize;
    /// Whether the result holds a [`Later`](super::Later), so that `pack` runs the kernel's second
    /// stage.
    const LATER: bool = false;

    fn pack(self, columns: &mut [L]);

    /// Packs the result into a new array. `filler` only initialises the array, and can be any
    /// vector.
    #[inline(always)]
    fn columns<const N: usize>(self, filler: L) -> [L; N]
    where
        Self: Sized,
        L: Copy,
    {
        let mut columns = [filler; N];
        self.pack(&mut columns);
        columns
    }
}

impl<L: Lanes, const N: usize> Unpack<L> for [L; N] {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        let (taken, rest) = columns.split_first_chunk().expect("the declared widths");
        *columns = rest;
        *taken
    }
}

impl<L: Lanes> Unpack<L> for L {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        <[L; 1]>::unpack(columns)[0]
    }
}

impl<L: Lanes> Unpack<L> for Vec3<L> {
    #[inline(always)]
    fn unpack(columns: &mut &[L]) -> Self {
        let [x, y, z] = Unpack::unpack(columns);
        Self { x, y, z }
    }
}

impl<L: Lanes, const N: usize> Pack<L> for [L; N] {
    const WIDTH: usize = N;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        *columns.first_chunk_mut().expect("the declared widths") = self;
    }
}

impl<L: Lanes> Pack<L> for L {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        columns[0] = self;
    }
}

impl<L: Lanes> Pack<L> for Vec3<L> {
    const WIDTH: usize = 3;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        [self.x, self.y, self.z].pack(columns);
    }
}

impl<L, A: Pack<L>, B: Pack<L>> Pack<L> for (A, B) {
    const WIDTH: usize = A::WIDTH + B::WIDTH;
    const LATER: bool = A::LATER || B::LATER;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        self.0.pack(columns);
        self.1.pack(&mut columns[A::WIDTH..]);
    }
}

/// Defines a [`Kernel`] type from a function. Each number is how many columns that argument has.
///
/// ```text
/// kernel!(Distance = distance(from: 3, to: 3) -> (out: 1), cost 4);
/// kernel!(Advance = advance(dt: 1) -> (mut positions: 3, mut velocities: 3), cost 12);
/// ```
///
/// The function takes the [`World`], then the current values of any `mut` outputs, then the inputs.
macro_rules! kernel {
    ($kernel:ident = $function:ident $inputs:tt -> ($(mut $output:ident: $o:literal),+), cost $cost:literal) => {
        $crate::driver::kernel!(@define $kernel, $function, $inputs, [$($output)+], 0 $(+ $o)+, true, $cost);
    };
    ($kernel:ident = $function:ident $inputs:tt -> ($($output:ident: $o:literal),+), cost $cost:literal) => {
        $crate::driver::kernel!(@define $kernel, $function, $inputs, [], 0 $(+ $o)+, false, $cost);
    };
    (@define $kernel:ident, $function:ident, ($($input:ident: $i:literal),+), [$($old:ident)*], $o:expr, $in_place:literal, $cost:literal) => {
        pub(crate) struct $kernel;

        impl $crate::driver::Kernel<{ 0 $(+ $i)+ }, { $o }> for $kernel {
            const IN_PLACE: bool = $in_place;
            const COST: usize = $cost;
            const STARTS_ARGUMENT: [bool; 0 $(+ $i)+] = $crate::driver::starts(&[$($i),+]);

            #[inline(always)]
            fn apply<L: $crate::simd::Lanes>(
                world: $crate::math::World<'_, L>,
                inputs: [L; 0 $(+ $i)+],
                outputs: [L; $o],
            ) -> impl $crate::driver::Pack<L> {
                let mut _columns = &outputs[..];
                $(let $old = $crate::driver::Unpack::unpack(&mut _columns);)*
                let mut columns = &inputs[..];
                $(let $input = $crate::driver::Unpack::unpack(&mut columns);)+
                $function(world, $($old,)* $($input),+)
            }
        }
    };
}
pub(crate) use kernel;

/// Defines a [`kernel!`] with two entry points for public calls: `batch` runs it on columns, and
/// `one` runs it on a single entity. Error messages use the argument names that are given here.
macro_rules! operation {
    ($kernel:ident = $function:ident $inputs:tt -> ($(mut $output:ident: $o:literal),+), cost $cost:literal) => {
        $crate::driver::kernel!($kernel = $function $inputs -> ($(mut $output: $o),+), cost $cost);
        $crate::driver::operation!(@define $kernel, $inputs, ($($output: $o),+), ($($output: $o),+));
    };
    ($kernel:ident = $function:ident $inputs:tt -> ($($output:ident: $o:literal),+), cost $cost:literal) => {
        $crate::driver::kernel!($kernel = $function $inputs -> ($($output: $o),+), cost $cost);
        $crate::driver::operation!(@define $kernel, $inputs, ($($output: $o),+), ());
    };
    (@define $kernel:ident, ($($input:ident: $i:literal),+), ($($output:ident: $o:literal),+), ($($old:ident: $w:literal),*)) => {
        impl $kernel {
            $crate::real::compiled! {
                pub fn batch<T>(
                    context: &$crate::driver::Context<T>,
                    $($input: $crate::buffers::Source<'_, T>,)+
                    $($output: $crate::buffers::Sink<'_, T>,)+
                ) -> Result<(), $crate::Error> {
                    $crate::driver::batch::batch::<T, $kernel, _, _>(
                        context,
                        &[$($crate::buffers::Argument { name: stringify!($input), width: $i, source: &$input }),+],
                        &mut [$((stringify!($output), $o, { $output }.reborrow())),+],
                    )
                }
            }

            $crate::real::compiled! {
                pub fn one<T>(
                    context: &$crate::driver::Context<T>,
                    $($old: [T; $w],)*
                    $($input: [T; $i],)+
                ) -> [T; 0 $(+ $o)+] {
                    $crate::driver::single::one::<T, $kernel, _, _>(context, &[$(&$input),+], &[$(&$old),*])
                }
            }
        }
    };
}
pub(crate) use operation;
