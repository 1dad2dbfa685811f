//! Polynomials with a set of coefficients for each precision.

use std::ops::Range;

use crate::Real;
use crate::real::Bits;
use crate::simd::Lanes;

/// A polynomial's coefficients for `f32` and for `f64`, each from the constant term up.
pub(crate) struct Polynomial {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Polynomial {
    #[inline(always)]
    pub fn terms<T: Real>(&self) -> &'static [f64] {
        if T::IS_SINGLE { self.single } else { self.double }
    }

    /// Evaluates `scale * P(x)`. The scale is multiplied into the coefficients, which the compiler
    /// hoists out of the loop.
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

/// Evaluates a polynomial with `len` coefficients, where `coefficient(0)` is the constant term.
#[inline(always)]
pub(super) fn evaluate<L: Lanes>(x: L, len: usize, coefficient: impl Fn(usize) -> L + Copy) -> L {
    // Horner's rule is one long dependency chain. So in a long polynomial, the higher terms are
    // split into odd and even chains that run in parallel. The two lowest terms are the largest,
    // and are always added last and in order, which keeps the rounding error that of Horner's rule.
    let higher_terms = if const { L::Scalar::IS_SINGLE } || len <= 8 {
        horner(x, 2..len, 1, coefficient)
    } else {
        horner(x * x, 3..len, 2, coefficient).mul_add(x, horner(x * x, 2..len, 2, coefficient))
    };
    higher_terms.mul_add(x, coefficient(1)).mul_add(x, coefficient(0))
}

/// Horner's rule, using every `step`th coefficient in the range `terms`.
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
