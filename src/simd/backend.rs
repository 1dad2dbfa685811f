//! Detects the processor's instruction sets, and dispatches work to one of them at run time.

use std::fmt;

use super::Register;
use crate::Real;

/// An instruction set that the kernels run on. A new [`Planet`](crate::Planet) uses the best one.
///
/// ```
/// use planetoid::{Backend, Planet};
///
/// let planet = Planet::new(1.0_f32)?;
/// assert_eq!(planet.backend(), Backend::best());
/// for backend in Backend::supported() {
///     assert_eq!(planet.with_backend(backend)?.backend(), backend);
/// }
/// # Ok::<(), planetoid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// 128-bit vectors chosen at build time: SSE2, NEON or wasm `simd128`, or else plain scalars.
    Portable,
    /// 256-bit vectors with fused multiply-add, on x86-64.
    Avx2,
    /// 512-bit vectors, on AMD from Zen 4 on and on Intel's servers from Ice Lake on. Intel's
    /// consumer processors have not had them since Alder Lake.
    Avx512,
    /// Emulates the width of AVX-512 with portable vectors, for this crate's own tests.
    #[cfg(feature = "test-backend")]
    #[doc(hidden)]
    Sixteen,
}

impl Backend {
    /// The back ends that this processor can run, slowest first.
    pub fn supported() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(feature = "test-backend")]
            Self::Sixteen,
            Self::Portable,
            Self::Avx2,
            Self::Avx512,
        ];
        all.into_iter().filter(|backend| backend.is_supported())
    }

    /// The fastest back end that this processor can run.
    pub fn best() -> Self {
        Self::supported().last().unwrap_or(Self::Portable)
    }

    /// Whether this processor can run it.
    pub fn is_supported(self) -> bool {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => fearless_simd::Level::new().as_avx2().is_some(),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => fearless_simd::Level::new().as_avx512().is_some(),
            _ => !matches!(self, Self::Avx2 | Self::Avx512),
        }
    }

    /// The back end to use for a batch that is too short to fill this one's registers. Its results
    /// have the same bits.
    #[inline(always)]
    pub(crate) fn for_few_rows(self) -> Self {
        if self == Self::Avx512 { Self::Avx2 } else { self }
    }

    /// How many values of `T` one register holds.
    #[inline(always)]
    pub(crate) fn lanes<T>(self) -> usize {
        let bytes = match self {
            Self::Portable => 16,
            Self::Avx2 => 32,
            _ => 64,
        };
        bytes / size_of::<T>()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Portable => "portable",
            Self::Avx2 => "AVX2",
            Self::Avx512 => "AVX-512",
            #[cfg(feature = "test-backend")]
            Self::Sixteen => "16 portable lanes",
        })
    }
}

/// A precision, together with its native vector type on each back end.
///
/// The public API is generic over [`Real`] alone, which does not imply this trait. So a public call
/// can reach a kernel only through [`compiled!`](crate::real::compiled), and no kernel is ever
/// monomorphised in the caller's crate.
pub(crate) trait Element: Real {
    type Portable: Register<Scalar = Self, Token = ()>;
    #[cfg(feature = "test-backend")]
    type Sixteen: Register<Scalar = Self, Token = ()>;
    /// A 128-bit vector with AVX2's target features, for [`dispatch_narrow`].
    #[cfg(target_arch = "x86_64")]
    type Narrow: Register<Scalar = Self, Token = fearless_simd::Avx2>;
    #[cfg(target_arch = "x86_64")]
    type Avx2: Register<Scalar = Self, Token = fearless_simd::Avx2>;
    #[cfg(target_arch = "x86_64")]
    type Avx512: Register<Scalar = Self, Token = fearless_simd::Avx512>;
}

macro_rules! element {
    ($t:ty: $bits128:ident, $bits256:ident, $bits512:ident) => {
        impl Element for $t {
            type Portable = wide::$bits128;
            #[cfg(feature = "test-backend")]
            type Sixteen = super::Pair<super::Pair<wide::$bits128>>;
            #[cfg(target_arch = "x86_64")]
            type Narrow = fearless_simd::$bits128<fearless_simd::Avx2>;
            #[cfg(target_arch = "x86_64")]
            type Avx2 = fearless_simd::$bits256<fearless_simd::Avx2>;
            #[cfg(target_arch = "x86_64")]
            type Avx512 = fearless_simd::$bits512<fearless_simd::Avx512>;
        }
    };
}

element!(f32: f32x4, f32x8, f32x16);
element!(f64: f64x2, f64x4, f64x8);

/// Work that is generic over the back end. `run` must be `#[inline(always)]`.
pub(crate) trait Task<T> {
    type Output;

    fn run<R: Register<Scalar = T>>(self, token: R::Token) -> Self::Output;
}

/// Runs `task` on `backend`. Call it inside each parallel job and not around them, because a
/// closure that runs on another thread does not get the back end's target features.
#[inline(always)]
pub(crate) fn dispatch<T: Element, J: Task<T>>(backend: Backend, task: J) -> J::Output {
    debug_assert!(backend.is_supported());
    #[cfg(feature = "test-backend")]
    if backend == Backend::Sixteen {
        return run_portable::<T, T::Sixteen, J>(task);
    }
    #[cfg(target_arch = "x86_64")]
    if backend == Backend::Avx512
        && let Some(token) = fearless_simd::Level::new().as_avx512()
    {
        return super::x86::enter::<T::Avx512, J>(token, task);
    } else if let Some(token) = avx2(backend) {
        return super::x86::enter::<T::Avx2, J>(token, task);
    }
    run_portable::<T, T::Portable, J>(task)
}

/// Runs `task` on 128-bit registers, which is the quickest way to get a single result. It fuses
/// multiply-adds exactly where `backend` does, so the result has the same bits.
#[inline(always)]
pub(crate) fn dispatch_narrow<T: Element, J: Task<T>>(backend: Backend, task: J) -> J::Output {
    debug_assert!(backend.is_supported());
    #[cfg(target_arch = "x86_64")]
    if let Some(token) = avx2(backend) {
        return super::x86::enter::<T::Narrow, J>(token, task);
    }
    run_portable::<T, T::Portable, J>(task)
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn avx2(backend: Backend) -> Option<fearless_simd::Avx2> {
    fearless_simd::Level::new()
        .as_avx2()
        .filter(|_| matches!(backend, Backend::Avx2 | Backend::Avx512))
}

#[inline(always)]
fn run_portable<T, R: Register<Scalar = T, Token = ()>, J: Task<T>>(task: J) -> J::Output {
    R::apart(
        (),
        #[inline(always)]
        move || task.run::<R>(()),
    )
}
