//! Polynomials with a set of coefficients for each precision.

use std::ops::Range;

use crate::Real;
use crate::real::Bits;
use crate::simd::Lanes;

/// Coefficients from the constant term up.
pub(crate) struct Polynomial {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Polynomial {
    #[inline(always)]
    pub fn terms<T: Real>(&self) -> &'static [f64] {
        if T::IS_SINGLE { self.single } else { self.double }
    }

    /// `scale * P(x)`. The scale goes into the coefficients, which happens once, outside the loop.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, x: L, scale: f64) -> L {
        let terms = self.terms::<L::Scalar>();
        evaluate(
            x,
            terms.len(),
            #[inline(always)]
            |term| x.constant(terms[term] * scale),
        )
    }
}

/// The polynomial with `len` coefficients, from the constant term up.
#[inline(always)]
pub(super) fn evaluate<L: Lanes>(x: L, len: usize, coefficient: impl Fn(usize) -> L + Copy) -> L {
    // One long chain would wait on itself, so its small terms make two. The two largest come last
    // and in order either way, which keeps the rounding that of Horner's rule.
    let small = if const { L::Scalar::IS_SINGLE } || len <= 8 {
        horner(x, 2..len, 1, coefficient)
    } else {
        horner(x * x, 3..len, 2, coefficient).mul_add(x, horner(x * x, 2..len, 2, coefficient))
    };
    small.mul_add(x, coefficient(1)).mul_add(x, coefficient(0))
}

/// The polynomial whose coefficients are every `step`th of `terms`.
#[inline(always)]
fn horner<L: Lanes>(x: L, terms: Range<usize>, step: usize, coefficient: impl Fn(usize) -> L) -> L {
    let mut term = terms.start + (terms.end - terms.start - 1) / step * step;
    let mut sum = coefficient(term);
    while term > terms.start {
        term -= step;
        sum = sum.mul_add(x, coefficient(term));
    }
    sum
}
