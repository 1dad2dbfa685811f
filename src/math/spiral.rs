//! Flight at a constant speed and pitch, which follows a logarithmic spiral about the centre.

use super::coefficients::INVERSE_TANH;
use super::{PlaneRotation, Vec3, World};
use crate::simd::{Lanes, Mask, rarely};

/// A position and a velocity, in polar form in the plane that they span.
#[derive(Clone, Copy)]
pub(crate) struct Spiral<L> {
    /// The unit vector from the centre to the position.
    pub outward: Vec3<L>,
    /// The distance from the centre.
    pub length: L,
    /// The radial speed: the velocity's component along `outward`.
    pub climb: L,
    /// The direction of the horizontal part of the velocity.
    pub forward: Vec3<L>,
    pub horizontal_speed: L,
}

impl<L: Lanes> Spiral<L> {
    /// `offset` is the position relative to the centre.
    #[inline(always)]
    pub fn new(world: World<'_, L>, offset: Vec3<L>, velocity: Vec3<L>) -> Self {
        let offset = offset.scaled(world.prime());
        let outward = offset.direction();
        let climb = velocity.dot(outward);
        let horizontal = outward.mul_add(-climb, velocity).scaled(world.prime());
        Self {
            outward,
            length: offset.length(),
            climb,
            forward: horizontal.direction(),
            horizontal_speed: horizontal.length(),
        }
    }

    /// The angle in radians that the flight sweeps about the centre in a time `dt`, after which it
    /// is `end_length` from the centre. Both that and the current length must be above 0.
    #[inline(always)]
    pub fn angle(self, dt: L, end_length: L) -> L {
        self.horizontal_speed * dt * mean_inverse(self.length, end_length)
    }

    /// The vector with these components along `outward` and `forward`.
    #[inline(always)]
    pub fn vector(self, (out, along): (L, L)) -> Vec3<L> {
        self.forward.mul_add(along, self.outward * out)
    }

    /// The change in the velocity when it is rotated about the centre along with the position.
    #[inline(always)]
    pub fn velocity_change(self, rotation: PlaneRotation<L>) -> Vec3<L> {
        self.vector(rotation.change(self.climb, self.horizontal_speed))
    }
}

/// The mean of `1 / r` for `r` from `a` to `b`. That is `ln(b / a) / (b - a)`, the reciprocal of
/// their logarithmic mean.
#[inline(always)]
fn mean_inverse<L: Lanes>(mut a: L, mut b: L) -> L {
    let mut far_apart = are_far_apart(a, b);
    while far_apart.any() {
        rarely();
        // Range reduction. Moving each value half way to their geometric mean leaves the result
        // unchanged, and replaces their ratio with its square root.
        let geometric = a.sqrt() * b.sqrt();
        a = L::select(far_apart, (a + geometric) * a.constant(0.5), a);
        b = L::select(far_apart, (b + geometric) * a.constant(0.5), b);
        far_apart = are_far_apart(a, b);
    }
    let inverse_sum = a.constant(1.0) / (a + b);
    let spread = (b - a) * inverse_sum;
    inverse_sum * INVERSE_TANH.at(spread * spread, 2.0)
}

/// Whether `(b - a) / (b + a)` is outside the range that [`INVERSE_TANH`] covers.
#[inline(always)]
fn are_far_apart<L: Lanes>(a: L, b: L) -> L::Mask {
    (a + b).lt((b - a).abs() * a.constant(16.0))
}
