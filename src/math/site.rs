//! Latitude, longitude, north and east at a point. This is the only place that decides what happens
//! at a pole.

use super::coefficients::DOUBLE_ARCTANGENT;
use super::{Scaled, Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, Pair, rarely};

/// A point's offset from the centre, split into components along the polar axis and across it.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a, L: Lanes> {
    world: World<'a, L>,
    pub offset: Scaled<L>,
    /// The component of `offset.vector` along the polar axis.
    polar: L,
    /// Its projection onto the equatorial plane, in geographic space. For a point on the axis, this
    /// has the direction of longitude 0.
    meridian: Scaled<L>,
}

impl<'a, L: Lanes> Site<'a, L> {
    /// The square of the angle from the polar axis below which the longitude is lost in rounding
    /// error.
    const ON_AXIS: f64 = (1.25 * L::Scalar::ULP) * (1.25 * L::Scalar::ULP);

    /// As [`Self::new`], from a point instead of its offset. A single branch checks both that the
    /// point is off the axis and that its offset needs no rescaling.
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
                // This close to the axis, what is left after the rotation is rounding error, and
                // not a longitude.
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
    pub fn angles(self) -> HalfAngleTangents<L> {
        let Self { world, offset, polar, meridian } = self;
        let equatorial = meridian.length();
        // Near a pole, the length must be computed from the same rounded components that it is
        // compared with below. On a rotated planet, `offset.square` is from before the rotation.
        let length = match world.sphere.rotated {
            true => polar.mul_add(polar, equatorial * equatorial).sqrt(),
            false => offset.square.sqrt(),
        };
        let x = meridian.vector.x;
        let eastward = meridian.vector.y.times_sign_of(world.east_sign());
        let denominator = x + meridian.square.sqrt().times_sign_of(x);
        let half_turns =
            world.constant(1.0).times_sign_of(eastward).keep(denominator.lt(world.constant(0.0)));
        HalfAngleTangents {
            latitude: polar / (length + equatorial),
            longitude: eastward / denominator,
            half_turns,
        }
    }

    #[inline(always)]
    pub fn compass(self) -> Compass<L> {
        let Self { offset, meridian, polar, .. } = self;
        // A `Pair` puts the two square roots together and the two divisions together. The
        // processor's divider loses a cycle each time that it switches between the two operations.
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

/// The reciprocal square root that normalises one of a frame's axes, given its squared length.
#[inline(always)]
pub(crate) fn axis_scale<L: Lanes>(square: L) -> L {
    let one = square.constant(1.0);
    // In `f64`, the square root and the division are made independent so that their latencies
    // overlap. That is worth the extra rounding.
    if const { L::Scalar::IS_SINGLE } {
        one / square.sqrt()
    } else {
        square.sqrt() * (one / square)
    }
}

/// The first stage of computing north and east: everything up to the square roots and divisions. A
/// pipelined kernel calls [`Self::north_east`] in its second stage.
#[derive(Clone, Copy)]
pub(crate) struct Compass<L> {
    /// The offset's component along the polar axis.
    polar: L,
    /// Its distance from that axis.
    equatorial: L,
    /// The reciprocal of its length.
    pub inverse: L,
    /// Its geographic x and y.
    meridian: (L, L),
    /// The reciprocal of the length of `meridian`.
    inverse_meridian: L,
}

impl<L: Lanes> Compass<L> {
    #[inline(always)]
    pub fn north_east(self, world: World<'_, L>) -> (Vec3<L>, Vec3<L>) {
        let (sin_latitude, cos_latitude) =
            (self.polar * self.inverse, self.equatorial * self.inverse);
        let (x, y) = self.meridian;
        let (cos, sin) = (x * self.inverse_meridian, y * self.inverse_meridian);
        let sign = world.east_sign();
        let north = Vec3::new(-sin_latitude * cos, -sin_latitude * sin, cos_latitude);
        // The last component is zero. It is computed by a multiplication so that it is NaN whenever
        // the others are.
        let east = Vec3::new(sin * -sign, cos * sign, cos_latitude * world.constant(0.0));
        (world.geographic_to_world(north), world.geographic_to_world(east))
    }
}

/// A latitude and a longitude, each as the tangent of half the angle. Those lie in [-1, 1], so
/// their arctangents need no reduction to an octant.
#[derive(Clone, Copy)]
pub(crate) struct HalfAngleTangents<L> {
    latitude: L,
    /// Measured from longitude 0 or from ±180, whichever is nearer.
    longitude: L,
    /// The longitude that it is measured from, in half turns: -1, 0 or 1.
    half_turns: L,
}

impl<L: Lanes> HalfAngleTangents<L> {
    /// The latitude, in a unit in which 180° is `half_turn`.
    #[inline(always)]
    pub fn latitude(self, half_turn: f64) -> L {
        add_angle(self.latitude.constant(0.0), self.latitude, half_turn)
    }

    /// The longitude in the same unit, in the range `(-half_turn, half_turn]`.
    #[inline(always)]
    pub fn longitude(self, half_turn: f64) -> L {
        let seam = self.longitude.constant(half_turn);
        let angle = add_angle(self.half_turns * seam, self.longitude, half_turn);
        L::select(angle.eq(-seam), seam, angle)
    }
}

/// `start + 2 atan(tangent)`, in a unit in which 180° is `half_turn`.
#[inline(always)]
fn add_angle<L: Lanes>(start: L, tangent: L, half_turn: f64) -> L {
    let rest = tangent.mul_add(-tangent, tangent.constant(1.0));
    tangent.mul_add(DOUBLE_ARCTANGENT.at(rest, half_turn / 2.0), start)
}
