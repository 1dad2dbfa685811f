//! The back end on `wide`, which picks its instructions at build time.

use bytemuck::cast;
use wide::{f32x4, f64x2, u32x4, u64x2};

use super::{Lanes, MAY_FUSE, Mask, Pair, Register, codegen_unit};
use crate::real::Bits;

/// Methods that `wide` has under another name or as an operator.
macro_rules! forward {
    ($($name:ident($($arg:ident),*) = $target:path;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $arg: Self)*) -> Self {
            $target(self $(, $arg)*)
        }
    )*};
}

/// [`Lanes::compress`] as a branchless scalar loop.
#[inline(always)]
fn compress<V: Copy, const N: usize>(lanes: [V; N], keep: u64, out: &mut [V]) {
    let out = &mut out[..N];
    let mut at = 0;
    for (lane, value) in lanes.into_iter().enumerate() {
        out[at] = value;
        at += (keep >> lane) as usize & 1;
    }
}

/// [`Register::permute`] as a scalar loop. Each selector holds the index of its source lane as an
/// id.
#[inline(always)]
pub(super) fn permute_by_ids<L: Lanes>(lanes: L, selectors: L) -> L {
    let (values, mut picked) = (lanes.to_array(), selectors.to_array());
    for lane in &mut picked[..L::LEN] {
        *lane = values[lane.to_id() as usize % L::LEN];
    }
    L::load(lanes.token(), &picked)
}

macro_rules! portable {
    ($vector:ident of $len:literal $t:ident in $module:ident, bits $bits:ident, group $group:ty, leaf $leaf:ty) => {
        codegen_unit!($module);

        impl Lanes for $vector {
            type Scalar = $t;
            type Mask = Self;
            type Token = ();
            const LEN: usize = $len;

            forward! {
                sqrt() = $vector::sqrt;
                abs() = $vector::abs;
                min(other) = $vector::fast_min;
                max(other) = $vector::fast_max;
                lt(other) = $vector::simd_lt;
                le(other) = $vector::simd_le;
                eq(other) = $vector::simd_eq;
                keep(mask) = std::ops::BitAnd::bitand;
                and_bits(other) = std::ops::BitAnd::bitand;
                xor_bits(other) = std::ops::BitXor::bitxor;
            }

            #[inline(always)]
            fn apart<R>((): (), work: impl FnOnce() -> R) -> R {
                $module::run(work)
            }

            #[inline]
            fn snippet<R>((): (), work: impl FnOnce() -> R) -> R {
                work()
            }

            #[inline(always)]
            fn token(&self) {}

            #[inline(always)]
            fn splat((): (), value: $t) -> Self {
                $vector::splat(value)
            }

            #[inline(always)]
            fn load((): (), values: &[$t]) -> Self {
                $vector::from_array(*values.first_chunk().expect("a whole vector"))
            }

            #[inline(always)]
            fn store(self, values: &mut [$t]) {
                *values.first_chunk_mut().expect("a whole vector") = self.to_array();
            }

            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                if const { MAY_FUSE } {
                    $vector::mul_add(self, factor, term)
                } else {
                    self * factor + term
                }
            }

            #[inline(always)]
            fn select(mask: Self, yes: Self, no: Self) -> Self {
                mask.select(yes, no)
            }

            #[inline(always)]
            fn low_bit_as_sign(self) -> Self {
                cast(cast::<_, $bits>(self) << (8 * size_of::<$t>() as u32 - 1))
            }

            #[inline(always)]
            fn id_below(self, other: Self) -> Self {
                cast(cast::<_, $bits>(self).simd_lt(cast::<_, $bits>(other)))
            }

            #[inline(always)]
            fn id_eq(self, other: Self) -> Self {
                cast(cast::<_, $bits>(self).simd_eq(cast::<_, $bits>(other)))
            }

            #[inline(always)]
            fn compress(self, keep: Self, values: &mut [$t]) {
                compress($vector::to_array(self), Mask::bits(keep), values);
            }

            #[inline(always)]
            fn compress_ids(self, keep: Self, ids: &mut [u32]) {
                let mut all = [0; $len];
                self.store_ids(&mut all);
                compress(all, Mask::bits(keep), ids);
            }

            #[inline(always)]
            fn least(self) -> $t {
                self.fast_reduce_min()
            }
        }

        impl Mask for $vector {
            const LEN: usize = $len;

            #[inline(always)]
            fn bits(self) -> u64 {
                self.to_bitmask().into()
            }

            #[inline(always)]
            fn any(self) -> bool {
                $vector::any(self)
            }

            #[inline(always)]
            fn all(self) -> bool {
                $vector::all(self)
            }
        }

        impl Register for $vector {
            type LaneGroup = $group;
            type Leaf = $leaf;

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

portable!(f32x4 of 4 f32 in portable_f32, bits u32x4, group Pair<Pair<Self>>, leaf Pair<Self>);
portable!(f64x2 of 2 f64 in portable_f64, bits u64x2, group Pair<Pair<Pair<Self>>>, leaf Pair<Pair<Self>>);
