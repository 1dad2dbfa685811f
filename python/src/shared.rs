//! Results that several threads write, each to rows that lie among the others'.

use std::sync::atomic::{AtomicIsize, AtomicU32, AtomicU64, Ordering::Relaxed};

/// A number whose arrays can be viewed as atomics. Their relaxed stores are plain stores.
pub trait Shared: Sized {
    type Atomic: Sync;

    fn share(values: &mut [Self]) -> &[Self::Atomic];
    fn store(self, to: &Self::Atomic);
}

macro_rules! shared {
    ($($number:ty: $atomic:ty),*) => {$(
        impl Shared for $number {
            type Atomic = $atomic;

            fn share(values: &mut [Self]) -> &[$atomic] {
                <$atomic>::from_mut_slice(bytemuck::cast_slice_mut(values))
            }

            fn store(self, to: &$atomic) {
                to.store(bytemuck::cast(self), Relaxed);
            }
        }
    )*};
}

shared!(f32: AtomicU32, f64: AtomicU64, isize: AtomicIsize);
