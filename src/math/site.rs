//! Where a point is on the globe. The one place that decides what happens at a pole.

use super::coefficients::DOUBLE_ARCTANGENT;
use super::{Scaled, Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, Pair, rarely};

#[derive(Clone, Copy)]
pub(crate) struct Site<'a, L: Lanes> {
    world: World<'a, L>,
    pub offset: Scaled<L>,
    /// The part of `offset.vector` along the polar axis.
    polar: L,
    /// The rest of it, in geographic space. On the axis it points along longitude 0.
    meridian: Scaled<L>,
}

impl<'a, L: Lanes> Site<'a, L> {
    /// The squared angle from the axis within which rounding hides the longitude.
    const ON_AXIS: f64 = (1.25 * L::Scalar::ULP) * (1.25 * L::Scalar::ULP);

    /// [`Self::new`] from a point. One branch clears it of the axis and of extreme sizes.
    #[inline(always)]
    pub fn of(world: World<'a, L>, point: Vec3<L>) -> Self {
        let vector = point - world.center();
        let offset = Scaled { vector, square: vector.square(), scale: world.constant(1.0) };
        let site = Self::off_axis(world, offset);
        let least = offset
            .square
            .mul_add(world.constant(2.0 * Self::ON_AXIS), world.constant(Scaled::<L>::LOW));
        let most = world.constant(Scaled::<L>::HIGH);
        if (least.lt(site.meridian.square) & offset.square.lt(most)).all() {
            return site;
        }
        rarely();
        Self::new(world, vector.scaled(world.prime()))
    }

    #[inline(always)]
    pub fn new(world: World<'a, L>, offset: Scaled<L>) -> Self {
        let mut site = Self::off_axis(world, offset);
        let on_axis = site.meridian.square.lt(offset.square * world.constant(Self::ON_AXIS));
        if on_axis.any() {
            rarely();
            let mut equatorial = site.meridian.vector;
            if world.sphere.rotated {
                // So near the axis, what the rotation leaves is rounding error and not a longitude.
                equatorial = equatorial.keep(!on_axis);
            }
            site.meridian = equatorial.rescaled(on_axis, [1.0.into(), 0.0.into(), 0.0.into()]);
        }
        site
    }

    #[inline(always)]
    fn off_axis(world: World<'a, L>, offset: Scaled<L>) -> Self {
        let Vec3 { x, y, z } = world.world_to_geographic(offset.vector);
        let meridian = Scaled {
            vector: Vec3::new(x, y, world.constant(0.0)),
            square: y.mul_add(y, x * x),
            scale: world.constant(1.0),
        };
        Self { world, offset, polar: z, meridian }
    }

    #[inline(always)]
    pub fn angles(self) -> Angles<L> {
        let Self { world, offset, polar, meridian } = self;
        let equatorial = meridian.length();
        // Near a pole this must be the length of the very parts that it is compared with.
        let length = match world.sphere.rotated {
            true => polar.mul_add(polar, equatorial * equatorial).sqrt(),
            false => offset.square.sqrt(),
        };
        let x = meridian.vector.x;
        let eastward = meridian.vector.y.times_sign_of(world.east_sign());
        let run = x + meridian.square.sqrt().times_sign_of(x);
        let behind = world.constant(1.0).times_sign_of(eastward).keep(run.lt(world.constant(0.0)));
        Angles {
            latitude: polar / (length + equatorial),
            longitude: eastward / run,
            half_turns: behind,
        }
    }

    #[inline(always)]
    pub fn compass(self) -> Compass<L> {
        let Self { offset, meridian, polar, .. } = self;
        // As a pair, since the divider loses a cycle each time it changes between roots and divisions.
        let Pair(inverse, inverse_meridian) = axis_scale(Pair(offset.square, meridian.square));
        Compass {
            polar,
            equatorial: meridian.length(),
            inverse,
            meridian: (meridian.vector.x, meridian.vector.y),
            inverse_meridian,
        }
    }

    /// North and east, as unit vectors in world space.
    #[inline(always)]
    pub fn north_east(self) -> (Vec3<L>, Vec3<L>) {
        self.compass().north_east(self.world)
    }
}

/// What brings an axis of a frame with this squared length to unit length.
#[inline(always)]
pub(crate) fn axis_scale<L: Lanes>(square: L) -> L {
    let one = square.constant(1.0);
    // In `f64` it is worth a rounding more that the division need not wait for the root.
    if const { L::Scalar::IS_SINGLE } {
        one / square.sqrt()
    } else {
        square.sqrt() * (one / square)
    }
}

/// North and east up to their divisions, after which a kernel may wait.
#[derive(Clone, Copy)]
pub(crate) struct Compass<L> {
    /// The offset's parts along the axis and from it, and the inverse of its length.
    polar: L,
    equatorial: L,
    pub inverse: L,
    /// Geographic x and y, and the inverse of their length.
    meridian: (L, L),
    inverse_meridian: L,
}

impl<L: Lanes> Compass<L> {
    #[inline(always)]
    pub fn north_east(self, world: World<'_, L>) -> (Vec3<L>, Vec3<L>) {
        let (rise, run) = (self.polar * self.inverse, self.equatorial * self.inverse);
        let (x, y) = self.meridian;
        let (cos, sin) = (x * self.inverse_meridian, y * self.inverse_meridian);
        let sign = world.east_sign();
        let north = Vec3::new(-rise * cos, -rise * sin, run);
        // The last part is zero, or NaN with the others.
        let east = Vec3::new(sin * -sign, cos * sign, run * world.constant(0.0));
        (world.geographic_to_world(north), world.geographic_to_world(east))
    }
}

/// A latitude and a longitude as tangents of half the angle, which need no folding into octants.
#[derive(Clone, Copy)]
pub(crate) struct Angles<L> {
    latitude: L,
    /// From the nearer of longitudes 0 and ±180.
    longitude: L,
    /// Which that is: -1, 0 or 1.
    half_turns: L,
}

impl<L: Lanes> Angles<L> {
    /// In a unit that has `half_turn` to half a turn.
    #[inline(always)]
    pub fn latitude(self, half_turn: f64) -> L {
        add_angle(self.latitude.constant(0.0), self.latitude, half_turn)
    }

    /// Above `-half_turn`, and up to `half_turn`.
    #[inline(always)]
    pub fn longitude(self, half_turn: f64) -> L {
        let seam = self.longitude.constant(half_turn);
        let angle = add_angle(self.half_turns * seam, self.longitude, half_turn);
        L::select(angle.eq(-seam), seam, angle)
    }
}

/// `start`, plus the angle whose half has this tangent.
#[inline(always)]
fn add_angle<L: Lanes>(start: L, tangent: L, half_turn: f64) -> L {
    let rest = tangent.mul_add(-tangent, tangent.constant(1.0));
    tangent.mul_add(DOUBLE_ARCTANGENT.at(rest, half_turn / 2.0), start)
}
