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
        let terms = if size_of::<L::Scalar>() == 4 { self.single } else { self.double };
        let mut term = terms.len() - 1;
        let mut sum = x.constant(terms[term] * scale);
        while term > 0 {
            term -= 1;
            sum = sum.mul_add(x, x.constant(terms[term] * scale));
        }
        sum
    }
}
