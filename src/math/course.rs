//! The great circle from one point to another. This is the only place that decides what happens
//! when the two are identical or antipodal.

use super::{AngleUnit, Atan2, PlaneRotation, Scaled, Site, Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

/// The shortest path over the sphere from one point to another.
#[derive(Clone, Copy)]
pub(crate) struct Course<L: Lanes> {
    /// The offsets of the start and the end from the centre.
    pub from: Scaled<L>,
    pub to: Scaled<L>,
    /// The unit vector from the centre to the start.
    pub outward: Vec3<L>,
    /// The direction in which the path leaves the start, not normalised. It is north if the
    /// shortest path is not unique.
    pub tangent: Vec3<L>,
    /// `tangent`, normalised.
    pub forward: Vec3<L>,
    /// Whether the two points are identical or antipodal, to within rounding.
    pub aligned: L::Mask,
    /// The components of `to.vector` along `forward` and along `outward`. They are the sine and
    /// cosine of the angle between the points, times that vector's length.
    sin: L,
    cos: L,
}

impl<L: Lanes> Course<L> {
    #[inline(always)]
    pub fn new(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        Self::between(world, world.offset(from), world.offset(to))
    }

    /// As [`Self::new`], for travel that also changes height. An end that is at the centre takes
    /// the direction of the other end, so that the path is a straight line.
    #[inline(always)]
    pub fn route(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        let (mut from, mut to) = (world.offset(from), world.offset(to));
        if (from.is_zero() | to.is_zero()).any() {
            rarely();
            from = from.or_direction_of(to);
            to = to.or_direction_of(from);
        }
        Self::between(world, from, to)
    }

    /// As [`Self::new`], from the points' offsets from the centre.
    #[inline(always)]
    pub fn between(world: World<'_, L>, from: Scaled<L>, to: Scaled<L>) -> Self {
        let mut tangent = from.horizontal(to.vector);
        let outward = from.direction();
        let mut square = tangent.square();
        let mut sin_factor = world.constant(1.0);
        let tolerance = 2.0 * L::Scalar::ULP;
        let aligned = square.lt(to.square * world.constant(tolerance * tolerance));
        if aligned.any() {
            rarely();
            tangent = Vec3::select(aligned, Site::new(world, from).north_east().0, tangent);
            (square, sin_factor) = (
                L::select(aligned, sin_factor, square),
                L::select(aligned, world.constant(0.0), sin_factor),
            );
        }
        let length = square.sqrt();
        let cos = outward.dot(to.vector);
        let forward = tangent * (world.constant(1.0) / length);
        Self { from, to, outward, tangent, forward, aligned, sin: length * sin_factor, cos }
    }

    /// The angle between the points.
    #[inline(always)]
    pub fn angle(self, unit: AngleUnit) -> L {
        Atan2::new(self.sin, self.cos).angle(self.cos, unit)
    }

    /// The rotation in the path's plane that takes the direction of the start to that of the end.
    #[inline(always)]
    pub fn rotation(self) -> PlaneRotation<L> {
        let inverse = self.to.inverse_norm();
        PlaneRotation::from_sin_cos(self.sin * inverse, self.cos * inverse)
    }
}
