//! A back end for tests: as wide as AVX-512, but made of portable vectors, so that any machine can
//! run the code paths of that width.

use wide::{f32x4, f64x2};

use super::portable::permute_by_ids;
use super::{Pair, Register};
use crate::real::Bits;

macro_rules! register {
    ($vector:ident of $t:ident, group $group:ty) => {
        impl Register for Pair<Pair<$vector>> {
            type LaneGroup = $group;
            type Leaf = Self;

            #[inline(always)]
            fn selector(source: usize) -> $t {
                $t::from_id(source as u32)
            }

            #[inline(always)]
            fn permute(self, selectors: Self) -> Self {
                permute_by_ids(self, selectors)
            }
        }
    };
}

register!(f32x4 of f32, group Self);
register!(f64x2 of f64, group Pair<Self>);
