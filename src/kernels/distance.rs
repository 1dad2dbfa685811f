//! Great-circle distance.

use crate::driver::matrix::PairKernel;
use crate::driver::{Pack, kernel, later, operation};
use crate::math::{Atan2, Chord, Scaled, Vec3, World};
use crate::real::Bits;
use crate::simd::{Lanes, Mask, rarely};

operation!(Distance = distance(from: 3, to: 3) -> (out: 1), cost 4);

/// Computes `atan2(|a x b|, a . b)`, which needs no unit vectors. Each point is used only once
/// here, so normalising it would cost more than all the rest.
#[inline(always)]
fn distance<L: Lanes>(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> impl Pack<L> {
    let (a, b) = (from - world.center(), to - world.center());
    let mut sin_square = a.cross(b).square();
    let mut cos = a.dot(b);
    let size = sin_square.max(cos * cos);
    let (low, high) = (Scaled::<L>::LOW, Scaled::<L>::HIGH);
    let safe = world.constant(low).lt(size) & size.lt(world.constant(high * high));
    if !safe.all() {
        rarely();
        let (a, b) =
            (a.rescaled(!safe, world.prime()).vector, b.rescaled(!safe, world.prime()).vector);
        (sin_square, cos) = (a.cross(b).square(), a.dot(b));
    }
    let reduced = Atan2::from_squares(sin_square, cos * cos).reduced(cos, world.surface());
    later!(reduced.angle(world.surface()))
}

kernel!(Outward = outward(point: 3) -> (out: 3), cost 2);

/// The unit vector from the centre. It uses no fused multiply-add, so that every back end gets the
/// same bits and sorts neighbours into the same order.
///
/// A component is flushed to 0 if it is so small that its difference from another could underflow
/// when squared. That moves the point by less than 1e-12 radii. It ensures that two points with a
/// distance of 0 between them are identical.
#[inline(always)]
pub(crate) fn outward<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Vec3<L> {
    let v = world.offset(point).vector;
    let Vec3 { x, y, z } = v * (world.constant(1.0) / v.unfused_square()).sqrt();
    let least = world.constant(L::Scalar::TINY.sqrt() / L::Scalar::ULP);
    Vec3::new(x.keep(!x.abs().lt(least)), y.keep(!y.abs().lt(least)), z.keep(!z.abs().lt(least)))
}

impl PairKernel for Outward {
    const PAIR_COST: usize = 2;

    #[inline(always)]
    fn pair<L: Lanes>(world: World<'_, L>, a: Vec3<L>, b: Vec3<L>) -> impl Pack<L> {
        let chord = Chord::between(a, b);
        later!(chord.arc(world.sphere.radius.into()))
    }
}
