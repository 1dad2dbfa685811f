//! Flight at a constant speed and pitch, which follows a logarithmic spiral about the centre.

use super::coefficients::INVERSE_TANH;
use super::{Turn, Vec3, World};
use crate::simd::{Lanes, Mask, rarely};

/// A position and a velocity, in the plane that they span.
#[derive(Clone, Copy)]
pub(crate) struct Spiral<L> {
    /// The unit vector from the centre, and the distance from it.
    pub outward: Vec3<L>,
    pub length: L,
    /// The velocity's part along `outward`.
    pub climb: L,
    /// The direction and size of the rest of it.
    pub forward: Vec3<L>,
    pub horizontal_speed: L,
}

impl<L: Lanes> Spiral<L> {
    /// `offset` leads from the centre.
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

    /// The radians swept in a time `dt`, which ends at `end_length` from the centre. Both that and
    /// the present length must be above 0.
    #[inline(always)]
    pub fn angle(self, dt: L, end_length: L) -> L {
        self.horizontal_speed * dt * mean_inverse(self.length, end_length)
    }

    /// The vector with these parts along `outward` and `forward`.
    #[inline(always)]
    pub fn vector(self, (out, along): (L, L)) -> Vec3<L> {
        self.forward.mul_add(along, self.outward * out)
    }

    /// What is added to the velocity by carrying it through `turn`.
    #[inline(always)]
    pub fn velocity_change(self, turn: Turn<L>) -> Vec3<L> {
        self.vector(turn.change(self.climb, self.horizontal_speed))
    }
}

/// The mean of `1 / r` from `a` to `b`, which is `ln(b / a) / (b - a)`.
#[inline(always)]
fn mean_inverse<L: Lanes>(mut a: L, mut b: L) -> L {
    let mut wide = are_far_apart(a, b);
    while wide.any() {
        rarely();
        // Moving both half way to their geometric mean keeps the result, and takes the square root
        // of their ratio.
        let geometric = a.sqrt() * b.sqrt();
        a = L::select(wide, (a + geometric) * a.constant(0.5), a);
        b = L::select(wide, (b + geometric) * a.constant(0.5), b);
        wide = are_far_apart(a, b);
    }
    let inverse_sum = a.constant(1.0) / (a + b);
    let spread = (b - a) * inverse_sum;
    inverse_sum * INVERSE_TANH.at(spread * spread, 2.0)
}

/// Whether their spread is beyond the range of [`INVERSE_TANH`].
#[inline(always)]
fn are_far_apart<L: Lanes>(a: L, b: L) -> L::Mask {
    (a + b).lt((b - a).abs() * a.constant(16.0))
}
