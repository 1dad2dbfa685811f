//! The kernels. Each is one function on SIMD vectors, which knows nothing of loops, threads or
//! instruction sets. The [driver](crate::driver) supplies those.

pub(crate) mod columns;
pub(crate) mod distance;
pub(crate) mod geography;
pub(crate) mod gravity;
pub(crate) mod maps;
pub(crate) mod motion;
pub(crate) mod navigation;
pub(crate) mod orientation;
pub(crate) mod spaces;
pub(crate) mod tracks;
