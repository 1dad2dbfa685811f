//! The great circle from one point to another. The one place that decides what happens when they
//! are identical or antipodal.

use super::{Chord, Scaled, Site, Turn, Vec3, World};
use crate::real::Sealed;
use crate::simd::{Lanes, Mask, rarely};

#[derive(Clone, Copy)]
pub(crate) struct Course<L: Lanes> {
    pub from: Scaled<L>,
    pub to: Scaled<L>,
    /// The unit vector from the centre to the start.
    pub outward: Vec3<L>,
    /// The unit tangent on which the path leaves: north, if no one direction is the shortest.
    pub forward: Vec3<L>,
    /// Whether the two points are identical or antipodal, to within rounding.
    pub aligned: L::Mask,
    pub chord: Chord<L>,
    /// The rotation that takes `outward` to the end.
    pub turn: Turn<L>,
}

impl<L: Lanes> Course<L> {
    #[inline(always)]
    pub fn new(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> Self {
        let (from, to) = (world.offset(from), world.offset(to));
        let (outward, end) = (from.direction(), to.direction());
        let cos = outward.dot(end);
        // The shorter chord is exact where it is short, so its tangent part is a true tangent.
        let chord = end - outward.times_sign_of(cos);
        let tangent = chord.reject(outward);
        let square = tangent.square();
        let sin = square.sqrt();
        let mut forward = tangent * (world.constant(1.0) / sin);

        let rounding = 2.0 * L::Scalar::ULP;
        let aligned = square.lt(world.constant(rounding * rounding));
        if aligned.any() {
            rarely();
            forward = Vec3::select(aligned, Site::new(world, from).north_east().0, forward);
        }

        let chord = Chord { square: chord.square(), far: cos.lt(world.constant(0.0)) };
        let versine =
            L::select(chord.far, world.constant(1.0) - cos, chord.square * world.constant(0.5));
        Self { from, to, outward, forward, aligned, chord, turn: Turn { sin, versine } }
    }
}
