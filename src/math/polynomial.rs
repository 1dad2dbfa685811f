//! Polynomials with a set of coefficients for each precision.

use crate::simd::Lanes;

/// Coefficients from the constant term up.
pub(super) struct Polynomial {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Polynomial {
    /// `scale * P(x)`. The scale goes into the coefficients, which happens once, outside the loop.
    #[inline(always)]
    pub fn at<L: Lanes>(&self, x: L, scale: f64) -> L {
        self.tilted_at(x, scale, 0.0)
    }

    /// `scale * P(x) + tilt * x`, at the same cost.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn tilted_at<L: Lanes>(&self, x: L, scale: f64, tilt: f64) -> L {
        let terms = if size_of::<L::Scalar>() == 4 { self.single } else { self.double };
        // One long chain would wait on itself, so its small terms make two. The two largest come
        // last and in order either way, which keeps the rounding that of Horner's rule.
        let small = if terms.len() <= 8 {
            horner(&terms[2..], 1, x, scale)
        } else {
            horner(&terms[3..], 2, x * x, scale).mul_add(x, horner(&terms[2..], 2, x * x, scale))
        };
        small
            .mul_add(x, x.constant(terms[1] * scale + tilt))
            .mul_add(x, x.constant(terms[0] * scale))
    }
}

/// The polynomial whose coefficients are every `step`th of `terms`.
#[inline(always)]
fn horner<L: Lanes>(terms: &[f64], step: usize, x: L, scale: f64) -> L {
    let mut term = (terms.len() - 1) / step * step;
    let mut sum = x.constant(terms[term] * scale);
    while term > 0 {
        term -= step;
        sum = sum.mul_add(x, x.constant(terms[term] * scale));
    }
    sum
}
