//! Two vectors that act as one.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use super::{Lanes, Mask, snippet};

/// A vector with twice the lanes of `L`. Running a kernel on it unrolls the loop by two and
/// interleaves two independent dependency chains, so that each hides the other's latency.
#[derive(Clone, Copy)]
pub(crate) struct Pair<L>(pub L, pub L);

/// Defines methods that call the method of the same name on each half.
macro_rules! halves {
    ($($name:ident($($arg:ident),*) -> $result:ty;)*) => {$(
        #[cfg_attr(not(unoptimized), inline(always))]
        fn $name(self $(, $arg: Self)*) -> $result {
            snippet!(Self, self.token(), Pair(self.0.$name($($arg.0),*), self.1.$name($($arg.1),*)))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident::$name:ident($($arg:ident)?)),*) => {$(
        impl<L: Lanes> $operator for Pair<L> {
            type Output = Self;
            halves!($name($($arg)?) -> Self;);
        }
    )*};
}

macro_rules! mask_operators {
    ($($operator:ident::$name:ident($($arg:ident)?)),*) => {$(
        impl<M: Mask> $operator for Pair<M> {
            type Output = Self;

            #[inline(always)]
            fn $name(self $(, $arg: Self)?) -> Self {
                Pair(self.0.$name($($arg.0)?), self.1.$name($($arg.1)?))
            }
        }
    )*};
}

operators!(Add::add(other), Sub::sub(other), Mul::mul(other), Div::div(other), Neg::neg());
mask_operators!(BitAnd::bitand(other), BitOr::bitor(other), Not::not());

impl<L: Lanes> Lanes for Pair<L> {
    type Scalar = L::Scalar;
    type Mask = Pair<L::Mask>;
    type Token = L::Token;
    const LEN: usize = 2 * L::LEN;
    const REGISTERS: usize = 2 * L::REGISTERS;

    halves! {
        mul_add(factor, term) -> Self;
        sqrt() -> Self;
        abs() -> Self;
        min(other) -> Self;
        max(other) -> Self;
        at_least(floor) -> Self;
        at_most(ceiling) -> Self;
        lt(other) -> Self::Mask;
        le(other) -> Self::Mask;
        eq(other) -> Self::Mask;
        and_bits(other) -> Self;
        xor_bits(other) -> Self;
        low_bit_as_sign() -> Self;
        id_below(other) -> Self::Mask;
        id_eq(other) -> Self::Mask;
    }

    #[inline(always)]
    fn apart<R>(token: L::Token, work: impl FnOnce() -> R) -> R {
        L::apart(token, work)
    }

    #[inline(always)]
    fn snippet<R>(token: L::Token, work: impl FnOnce() -> R) -> R {
        // On more than two registers the expression would be too long to be sure of being inlined.
        if const { Self::REGISTERS <= 2 } { L::snippet(token, work) } else { work() }
    }

    #[inline(always)]
    fn token(&self) -> L::Token {
        self.0.token()
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn splat(token: L::Token, value: L::Scalar) -> Self {
        snippet!(Self, token, {
            let half = L::splat(token, value);
            Pair(half, half)
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn load(token: L::Token, values: &[L::Scalar]) -> Self {
        snippet!(Self, token, {
            let (low, high) = values[..Self::LEN].split_at(L::LEN);
            Pair(L::load(token, low), L::load(token, high))
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn store(self, values: &mut [L::Scalar]) {
        snippet!(Self, self.token(), {
            let (low, high) = values[..Self::LEN].split_at_mut(L::LEN);
            self.0.store(low);
            self.1.store(high);
        })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        snippet!(
            Self,
            yes.token(),
            Pair(L::select(mask.0, yes.0, no.0), L::select(mask.1, yes.1, no.1))
        )
    }

    #[inline(always)]
    fn compress(self, keep: Self::Mask, values: &mut [L::Scalar]) {
        let values = &mut values[..Self::LEN];
        self.0.compress(keep.0, values);
        self.1.compress(keep.1, &mut values[keep.0.count()..]);
    }

    #[inline(always)]
    fn compress_ids(self, keep: Self::Mask, ids: &mut [u32]) {
        let ids = &mut ids[..Self::LEN];
        self.0.compress_ids(keep.0, ids);
        self.1.compress_ids(keep.1, &mut ids[keep.0.count()..]);
    }

    #[inline(always)]
    fn keep(self, mask: Self::Mask) -> Self {
        Pair(self.0.keep(mask.0), self.1.keep(mask.1))
    }

    #[inline(always)]
    fn least(self) -> L::Scalar {
        self.0.min(self.1).least()
    }
}

impl<M: Mask> Mask for Pair<M> {
    const LEN: usize = 2 * M::LEN;

    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.bits() | self.1.bits() << M::LEN
    }

    #[inline(always)]
    fn any(self) -> bool {
        (self.0 | self.1).any()
    }

    #[inline(always)]
    fn all(self) -> bool {
        (self.0 & self.1).all()
    }
}
