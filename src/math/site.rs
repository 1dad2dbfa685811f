//! Where a point is on the globe. The one place that decides what happens at a pole.

use super::{Scaled, Vec3, World, acute_of_squares, atan2};
use crate::real::Sealed;
use crate::simd::{Lanes, Mask, rarely};

#[derive(Clone, Copy)]
pub(crate) struct Site<'a, L: Lanes> {
    world: World<'a, L>,
    pub offset: Scaled<L>,
    /// The part of `offset.vector` along the polar axis.
    polar: L,
    /// The rest of it, in geographic space. On the axis it points along longitude 0.
    meridian: Scaled<L>,
    /// The squared length of that rest, which may have underflowed.
    level_square: L,
}

impl<'a, L: Lanes> Site<'a, L> {
    #[inline(always)]
    pub fn new(world: World<'a, L>, offset: Scaled<L>) -> Self {
        let local = world.world_to_geographic(offset.vector);
        let zero = world.constant(0.0);
        let mut meridian = Scaled {
            vector: Vec3::new(local.x, local.y, zero),
            square: local.y.mul_add(local.y, local.x * local.x),
            scale: world.constant(1.0),
        };
        let mut level_square = meridian.square;
        let rounding = 1.25 * L::Scalar::ULP;
        let near_axis = meridian.square.lt(offset.square * world.constant(rounding * rounding));
        if near_axis.any() {
            rarely();
            if world.sphere.rotated {
                // So near the axis, what the rotation leaves is rounding error and not a longitude.
                meridian.vector = Vec3::select(near_axis, Vec3::all(zero), meridian.vector);
                level_square = L::select(near_axis, zero, level_square);
            }
            meridian = meridian.vector.rescaled(near_axis, [1.0.into(), 0.0.into(), 0.0.into()]);
        }
        Self { world, offset, polar: local.z, meridian, level_square }
    }

    /// The latitude, in a unit of which `half_turn` make 180 degrees.
    #[inline(always)]
    pub fn latitude(self, half_turn: f64) -> L {
        acute_of_squares(self.polar * self.polar, self.level_square, half_turn).times_sign_of(self.polar)
    }

    /// The longitude, above `-half_turn` and up to `half_turn`.
    #[inline(always)]
    pub fn longitude(self, half_turn: f64) -> L {
        let (Vec3 { x, y, .. }, zero) = (self.meridian.vector, self.world.constant(0.0));
        let size = atan2(y, x, half_turn);
        let west =
            y.times_sign_of(self.world.east_sign()).lt(zero) & size.lt(size.constant(half_turn));
        L::select(west, zero - size, size)
    }

    /// North and east, as unit vectors in world space.
    #[inline(always)]
    pub fn north_east(self) -> (Vec3<L>, Vec3<L>) {
        let Vec3 { x: cos, y: sin, .. } = self.meridian.direction();
        let inverse = self.offset.inverse_norm();
        let descent = -(self.polar * inverse);
        let north = Vec3::new(descent * cos, descent * sin, self.meridian.length() * inverse);
        let sign = self.world.east_sign();
        let east = Vec3::new(
            (-sin).times_sign_of(sign),
            cos.times_sign_of(sign),
            sin.constant(0.0).nan_unless_finite(sin),
        );
        (self.world.geographic_to_world(north), self.world.geographic_to_world(east))
    }
}
