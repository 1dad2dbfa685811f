//! A ray that is being marched, and its progress.
//!
//! `V` is a SIMD vector for a ray in each lane, a scalar for a single ray, or a reference to a
//! whole column. Kernels and the pool of rays store each field as a column, in the order given
//! here.

use crate::Real;
use crate::driver::Pack;
use crate::math::Vec3;
use crate::simd::Lanes;
use crate::terrain::bounds::MipAddressing;

/// The part of a caller's ray that has to be marched. It does not change from step to step.
#[derive(Clone, Copy)]
pub(super) struct Ray<V> {
    /// Where the march starts: in planet space, and scaled.
    pub origin: Vec3<V>,
    /// Of unit length, in planet space.
    pub direction: Vec3<V>,
    /// How far to march, scaled. It is negative if the answer is known without a march.
    pub length: V,
    /// The distance from the caller's origin to `origin`, not scaled. If `length` is negative, this
    /// holds the answer instead.
    pub skipped: V,
    /// The greatest distance that counts as a hit, not scaled.
    pub range: V,
}

/// The number of columns that a [`Ray`] takes.
pub(super) const RAY_COLUMNS: usize = 9;

impl<V> Ray<V> {
    #[inline(always)]
    pub fn from_columns([x, y, z, dx, dy, dz, length, skipped, range]: [V; RAY_COLUMNS]) -> Self {
        let (origin, direction) = (Vec3 { x, y, z }, Vec3 { x: dx, y: dy, z: dz });
        Self { origin, direction, length, skipped, range }
    }

    #[inline(always)]
    pub fn into_columns(self) -> [V; RAY_COLUMNS] {
        let Self { origin, direction, length, skipped, range } = self;
        [
            origin.x,
            origin.y,
            origin.z,
            direction.x,
            direction.y,
            direction.z,
            length,
            skipped,
            range,
        ]
    }
}

impl<L: Lanes> Ray<L> {
    /// The point that is `travelled` along the ray.
    #[inline(always)]
    pub fn at(self, travelled: L) -> Vec3<L> {
        self.direction.mul_add(travelled, self.origin)
    }
}

impl<L: Lanes> Pack<L> for Ray<L> {
    const WIDTH: usize = RAY_COLUMNS;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        self.into_columns().pack(columns);
    }
}

/// The state of a ray that each step changes.
#[derive(Clone, Copy)]
pub(super) struct Progress<V> {
    /// The scaled distance from [`Ray::origin`]. It is infinite once the ray has ended.
    pub travelled: V,
    /// The ray's mip level, as one over the width of that level's patches in cells. It is a power
    /// of two, and 1 at the finest level.
    pub inverse_size: V,
    /// The distance to report if the ray turns out to have hit: the last point at which it was
    /// above the ground, from the caller's origin and not scaled. Once the ray has ended, it is the
    /// answer.
    pub distance: V,
}

impl<T: Real> Progress<T> {
    /// A new ray starts at the coarsest level. `skipped` is its [`Ray::skipped`].
    #[inline(always)]
    pub fn start(addressing: MipAddressing, skipped: T) -> Self {
        let inverse_size = T::from(1.0 / addressing.coarsest_size as f32);
        Self { travelled: T::default(), inverse_size, distance: skipped }
    }
}

impl<V> Progress<V> {
    #[inline(always)]
    pub fn from_columns([travelled, inverse_size, distance]: [V; 3]) -> Self {
        Self { travelled, inverse_size, distance }
    }

    #[inline(always)]
    pub fn into_columns(self) -> [V; 3] {
        [self.travelled, self.inverse_size, self.distance]
    }
}
