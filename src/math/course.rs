//! The great circle from one point to another. The one place that decides what happens when they
//! are identical or antipodal.

use super::{Scaled, Site, Slope, Turn, Unit, Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

#[derive(Clone, Copy)]
pub(crate) struct Course<L: Lanes> {
    pub from: Scaled<L>,
    pub to: Scaled<L>,
    /// The unit vector from the centre to the start.
    pub outward: Vec3<L>,
    /// The tangent on which the path leaves, of any length: north, if no one way is the shortest.
    pub tangent: Vec3<L>,
    /// The same at unit length.
    pub forward: Vec3<L>,
    /// Whether the two points are identical or antipodal, to within rounding.
    pub aligned: L::Mask,
    /// The parts of `to.vector` along `forward` and along `outward`.
    sin: L,
    cos: L,
}

impl<L: Lanes> Course<L> {
    #[inline(always)]
    pub fn new(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        Self::between(world, world.offset(from), world.offset(to))
    }

    /// As [`Self::new`], for travel that changes height too. To or from the centre, that is straight.
    #[inline(always)]
    pub fn route(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        let (mut from, mut to) = (world.offset(from), world.offset(to));
        if (from.is_zero() | to.is_zero()).any() {
            rarely();
            from = from.or_toward(to);
            to = to.or_toward(from);
        }
        Self::between(world, from, to)
    }

    /// From the points' offsets from the centre.
    #[inline(always)]
    pub fn between(world: World<'_, L>, from: Scaled<L>, to: Scaled<L>) -> Self {
        let mut tangent = from.horizontal(to.vector);
        let outward = from.direction();
        let mut square = tangent.square();
        let mut share = world.constant(1.0);
        let rounding = 2.0 * L::Scalar::ULP;
        let aligned = square.lt(to.square * world.constant(rounding * rounding));
        if aligned.any() {
            rarely();
            tangent = Vec3::select(aligned, Site::new(world, from).north_east().0, tangent);
            (square, share) =
                (L::select(aligned, share, square), L::select(aligned, world.constant(0.0), share));
        }
        let length = square.sqrt();
        let cos = outward.dot(to.vector);
        let forward = tangent * (world.constant(1.0) / length);
        Self { from, to, outward, tangent, forward, aligned, sin: length * share, cos }
    }

    /// The angle between the points.
    #[inline(always)]
    pub fn angle(self, unit: Unit) -> L {
        Slope::new(self.sin, self.cos).angle(self.cos, unit)
    }

    /// The rotation that takes `outward` to the end.
    #[inline(always)]
    pub fn turn(self) -> Turn<L> {
        let inverse = self.to.inverse_norm();
        Turn::from_sin_cos(self.sin * inverse, self.cos * inverse)
    }
}
