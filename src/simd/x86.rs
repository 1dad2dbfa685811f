//! The back ends on `fearless_simd`, which are chosen at run time.

use std::arch::x86_64::{__m256, __m256i, _mm256_permutevar8x32_ps};

use fearless_simd::{
    Avx2, Avx512, Bytes, ExtractToken, Select, Simd, SimdBase, SimdFloat, SimdFrom, SimdMask,
};
use fearless_simd::{f32x4, f32x8, f32x16, f64x2, f64x4, f64x8};
use fearless_simd::{mask32x4, mask32x8, mask32x16, mask64x2, mask64x4, mask64x8};

use super::{
    Aligned, Lanes, MAY_FUSE, Mask, Pair, Register, SET_BITS, Task, codegen_unit, snippet,
};

/// Runs `task` inside a function that is compiled for the token's instruction set.
#[inline(always)]
pub(super) fn enter<R: Register, J: Task<R::Scalar>>(token: R::Token, task: J) -> J::Output {
    R::apart(
        token,
        #[inline(always)]
        move || {
            // A local that is aligned to a cache line forces the stack frame to be aligned too.
            // Otherwise the slots that registers are spilled to can straddle cache lines.
            std::hint::black_box(&mut Aligned(0_u8));
            task.run::<R>(token)
        },
    )
}

fearless_simd::kernel! {
    #[inline(always)]
    fn permute_8(token: Avx2, values: __m256, sources: __m256i) -> __m256 {
        _mm256_permutevar8x32_ps(values, sources)
    }
}

/// A left-pack of eight lanes. The one in `fearless_simd` also zeroes the unused lanes, which costs
/// a fifth of the time of scanning for a list of neighbours.
#[inline(always)]
fn compress_8(values: f32x8<Avx2>, keep: mask32x8<Avx2>) -> f32x8<Avx2> {
    let token = Lanes::token(&values);
    let sources = bytemuck::must_cast(SET_BITS.0[keep.bits() as usize % 256]);
    f32x8::simd_from(token, permute_8(token, values.into(), sources))
}

/// Defines methods that forward to their equivalents in `fearless_simd`.
macro_rules! forward {
    ($($name:ident($($arg:ident),*) -> $result:ty = $target:path;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $arg: Self)*) -> $result {
            $target(self $(, $arg)*)
        }
    )*};
}

/// Calls an intrinsic on two vectors.
macro_rules! instruction {
    ($token:ident, $name:ident($a:expr, $b:expr) on $raw:ident) => {{
        use std::arch::x86_64::{$name, $raw};
        fearless_simd::kernel! {
            #[inline(always)]
            fn call(token: $token, a: $raw, b: $raw) -> $raw {
                $name(a, b)
            }
        }
        let token = Lanes::token(&$a);
        Self::simd_from(token, call(token, $a.into(), $b.into()))
    }};
}

macro_rules! x86 {
    ($token:ident: $vector:ident of $len:literal $t:ident in $module:ident, raw $raw:ident by $min:ident and $max:ident, mask $mask:ident, group $group:ty, leaf $leaf:ty, $compress:path) => {
        codegen_unit!($module);

        impl Lanes for $vector<$token> {
            type Scalar = $t;
            type Mask = $mask<$token>;
            type Token = $token;
            const LEN: usize = $len;

            forward! {
                sqrt() -> Self = SimdFloat::sqrt;
                abs() -> Self = SimdBase::abs;
                min(other) -> Self = SimdBase::min;
                max(other) -> Self = SimdBase::max;
                lt(other) -> $mask<$token> = SimdBase::simd_lt;
                le(other) -> $mask<$token> = SimdBase::simd_le;
                eq(other) -> $mask<$token> = SimdBase::simd_eq;
                least() -> $t = SimdBase::reduce_min;
            }

            #[inline(always)]
            fn apart<R>(token: $token, work: impl FnOnce() -> R) -> R {
                $module::run(
                    #[inline(always)]
                    move || token.vectorize(work),
                )
            }

            #[inline(always)]
            fn snippet<R>(token: $token, work: impl FnOnce() -> R) -> R {
                token.vectorize(work)
            }

            #[inline(always)]
            fn token(&self) -> $token {
                ExtractToken::token(self)
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn splat(token: $token, value: $t) -> Self {
                snippet!(Self, token, SimdBase::splat(token, value))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn load(token: $token, values: &[$t]) -> Self {
                snippet!(Self, token, {
                    // Straight from the array, a build with debug assertions would go through the stack.
                    let values: [$t; $len] = *values.first_chunk().expect("a whole vector");
                    Self::simd_from(token, bytemuck::must_cast::<_, std::arch::x86_64::$raw>(values))
                })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn store(self, values: &mut [$t]) {
                snippet!(Self, self.simd, {
                    self.store_array(values.first_chunk_mut().expect("a whole vector"));
                })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                snippet!(Self, self.simd, {
                    if const { MAY_FUSE } {
                        SimdFloat::mul_add(self, factor, term)
                    } else {
                        self * factor + term
                    }
                })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn select(mask: $mask<$token>, yes: Self, no: Self) -> Self {
                snippet!(Self, yes.simd, mask.select(yes, no))
            }

            // x86's `max` and `min` return their second operand unless the first is strictly
            // greater or strictly less. So with `self` second, they keep its NaN and its sign of
            // zero.
            #[inline(always)]
            fn at_least(self, floor: Self) -> Self {
                instruction!($token, $max(floor, self) on $raw)
            }

            #[inline(always)]
            fn at_most(self, ceiling: Self) -> Self {
                instruction!($token, $min(ceiling, self) on $raw)
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn and_bits(self, other: Self) -> Self {
                snippet!(Self, self.simd, (self.to_bits() & other.to_bits()).bitcast())
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn xor_bits(self, other: Self) -> Self {
                snippet!(Self, self.simd, (self.to_bits() ^ other.to_bits()).bitcast())
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn low_bit_as_sign(self) -> Self {
                snippet!(Self, self.simd, (self.to_bits() << (8 * size_of::<$t>() as u32 - 1)).bitcast())
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn id_below(self, other: Self) -> $mask<$token> {
                snippet!(Self, self.simd, self.to_bits().simd_lt(other.to_bits()))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn compress(self, keep: $mask<$token>, values: &mut [$t]) {
                snippet!(Self, self.simd, {
                    $compress(self, keep).store(values);
                })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn compress_ids(self, keep: $mask<$token>, ids: &mut [u32]) {
                snippet!(Self, self.simd, {
                    $compress(self, keep).store_ids(ids);
                })
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn id_eq(self, other: Self) -> $mask<$token> {
                snippet!(Self, self.simd, self.to_bits().simd_eq(other.to_bits()))
            }

            #[cfg_attr(not(unoptimized), inline(always))]
            fn keep(self, mask: $mask<$token>) -> Self {
                snippet!(Self, self.simd, self.and_bits(mask.to_vector().bitcast()))
            }
        }

        impl Mask for $mask<$token> {
            const LEN: usize = $len;

            forward! {
                bits() -> u64 = SimdMask::to_bitmask;
                any() -> bool = SimdMask::any_true;
                all() -> bool = SimdMask::all_true;
            }
        }

        impl Register for $vector<$token> {
            type LaneGroup = $group;
            type Leaf = $leaf;

            /// The indices of the source lane's bytes, since `swizzle_dyn` is a byte shuffle.
            #[inline(always)]
            fn selector(source: usize) -> $t {
                let bytes = 0x0706_0504_0302_0100
                    + 0x0101_0101_0101_0101 * (source * size_of::<$t>()) as u64;
                $t::from_bits(bytes as _)
            }

            #[inline(always)]
            fn permute(self, selectors: Self) -> Self {
                self.swizzle_dyn(selectors.to_bytes())
            }
        }
    };
}

x86!(Avx2: f32x4 of 4 f32 in avx2_f32x4, raw __m128 by _mm_min_ps and _mm_max_ps, mask mask32x4, group Pair<Pair<Self>>, leaf Pair<Self>, SimdBase::compress);
x86!(Avx2: f64x2 of 2 f64 in avx2_f64x2, raw __m128d by _mm_min_pd and _mm_max_pd, mask mask64x2, group Pair<Pair<Pair<Self>>>, leaf Pair<Pair<Self>>, SimdBase::compress);
x86!(Avx2: f32x8 of 8 f32 in avx2_f32x8, raw __m256 by _mm256_min_ps and _mm256_max_ps, mask mask32x8, group Pair<Self>, leaf Self, compress_8);
x86!(Avx2: f64x4 of 4 f64 in avx2_f64x4, raw __m256d by _mm256_min_pd and _mm256_max_pd, mask mask64x4, group Pair<Pair<Self>>, leaf Pair<Self>, SimdBase::compress);
x86!(Avx512: f32x16 of 16 f32 in avx512_f32x16, raw __m512 by _mm512_min_ps and _mm512_max_ps, mask mask32x16, group Self, leaf Self, SimdBase::compress);
x86!(Avx512: f64x8 of 8 f64 in avx512_f64x8, raw __m512d by _mm512_min_pd and _mm512_max_pd, mask mask64x8, group Pair<Self>, leaf Self, SimdBase::compress);
