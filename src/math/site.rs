//! Where a point is on the globe. The one place that decides what happens at a pole.

use super::{Scaled, Slope, Unit, Vec3, World};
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
    #[cfg_attr(not(unoptimized), inline(always))]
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

    #[inline(always)]
    pub fn angles(self) -> Angles<L> {
        let Vec3 { x, y, .. } = self.meridian.vector;
        Angles {
            latitude: Slope::from_squares(self.polar * self.polar, self.level_square),
            longitude: Slope::new(y, x),
            polar: self.polar,
            x,
            west: y.times_sign_of(self.world.east_sign()).lt(self.world.constant(0.0)),
        }
    }

    #[inline(always)]
    pub fn compass(self) -> Compass<L> {
        let (Vec3 { x: cos, y: sin, .. }, inverse) =
            (self.meridian.direction(), self.offset.inverse_norm());
        Compass {
            longitude: (sin, cos),
            latitude: (self.polar * inverse, self.meridian.length() * inverse),
        }
    }

    /// North and east, as unit vectors in world space.
    #[inline(always)]
    pub fn north_east(self) -> (Vec3<L>, Vec3<L>) {
        self.compass().north_east(self.world)
    }
}

/// The sine and cosine of the latitude, and of the angle from geographic x toward y.
#[derive(Clone, Copy)]
pub(crate) struct Compass<L> {
    latitude: (L, L),
    longitude: (L, L),
}

impl<L: Lanes> Compass<L> {
    #[inline(always)]
    pub fn north_east(self, world: World<'_, L>) -> (Vec3<L>, Vec3<L>) {
        let (Self { latitude: (rise, run), longitude: (sin, cos) }, sign) =
            (self, world.east_sign());
        let north = Vec3::new(-rise * cos, -rise * sin, run);
        // The last part is zero, or NaN with the others.
        let east = Vec3::new(sin * -sign, cos * sign, run * world.constant(0.0));
        (world.geographic_to_world(north), world.geographic_to_world(east))
    }
}

/// A latitude and a longitude, short of their arctangents.
#[derive(Clone, Copy)]
pub(crate) struct Angles<L: Lanes> {
    latitude: Slope<L>,
    longitude: Slope<L>,
    polar: L,
    x: L,
    west: L::Mask,
}

impl<L: Lanes> Angles<L> {
    #[inline(always)]
    pub fn latitude(self, unit: Unit) -> L {
        self.latitude.acute(unit).times_sign_of(self.polar).unsigned_zero()
    }

    /// Above minus half a turn, and up to half a turn.
    #[inline(always)]
    pub fn longitude(self, unit: Unit) -> L {
        let size = self.longitude.angle(self.x, unit);
        L::select(
            self.west & size.lt(size.constant(unit.half_turn)),
            size.constant(0.0) - size,
            size,
        )
    }
}
