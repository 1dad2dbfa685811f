//! Where a point lies against the great circle through a start and an end.

use super::navigation::blend;
use crate::driver::{Pack, later, operation};
use crate::math::{Course, Slope, Unit, Vec3, World};
use crate::real::Bits;
use crate::simd::Lanes;

/// The direction of `point` as parts toward the start, along the track there, and to its right.
/// The last two come from a cross product, which is exactly zero at the start.
#[inline(always)]
fn beside_track<L: Lanes>(world: World<'_, L>, point: Vec3<L>, track: Course<L>) -> Vec3<L> {
    let Course { from, outward, forward, .. } = track;
    let v = world.offset(point).vector;
    let normal = from.vector.cross(v) * from.inverse_norm();
    Vec3::new(
        v.dot(outward).nan_unless_finite(forward.x),
        normal.dot(outward.cross(forward)),
        normal.dot(forward).times_sign_of(world.east_sign()),
    )
}

/// The signed angle from the start to the closest approach, from [`beside_track`].
#[inline(always)]
fn angle_along<L: Lanes>(Vec3 { x, y, .. }: Vec3<L>, unit: Unit) -> L {
    // A point a quarter circle from the whole track is as near its start as anywhere.
    let x = x + x.constant(L::Scalar::TINY);
    Slope::new(y, x).angle(x, unit).times_sign_of(y).unsigned_zero()
}

operation!(CrossTrack = cross_track(points: 3, starts: 3, ends: 3) -> (out: 1), cost 11);

#[inline(always)]
fn cross_track<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    start: Vec3<L>,
    end: Vec3<L>,
) -> impl Pack<L> {
    let Vec3 { x, y, z } = beside_track(world, point, Course::new(world, start, end));
    let z = L::select(point.eq(end), z * world.constant(0.0), z);
    later!({
        let size = Slope::from_squares(z * z, x.mul_add(x, y * y)).acute(world.surface());
        size.times_sign_of(z).unsigned_zero()
    })
}

operation!(AlongTrack = along_track(points: 3, starts: 3, ends: 3) -> (out: 1), cost 9);

#[inline(always)]
fn along_track<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    start: Vec3<L>,
    end: Vec3<L>,
) -> impl Pack<L> {
    let parts = beside_track(world, point, Course::new(world, start, end));
    later!(angle_along(parts, world.surface()))
}

operation!(NearestOnSegment = nearest_on_segment(points: 3, starts: 3, ends: 3) -> (out: 3), cost 28);

#[inline(always)]
fn nearest_on_segment<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    start: Vec3<L>,
    end: Vec3<L>,
) -> impl Pack<L> {
    let (zero, one) = (world.constant(0.0), world.constant(1.0));
    let track = Course::route(world, start, end);
    let span = track.angle(Unit::RADIANS);
    let along = angle_along(beside_track(world, point, track), Unit::RADIANS);
    // Behind the start, the end is the nearer from the antipode of the segment's middle onward.
    let antipode = span.mul_add(world.constant(0.5), world.constant(-std::f64::consts::PI));
    let at_end = along.lt(antipode) | point.eq(end);
    let fraction = L::select(at_end, one, (along / span).at_least(zero).at_most(one));
    let fraction = L::select(span.eq(zero), zero, fraction).nan_unless_finite(along);
    blend(world, track, [start, end], fraction)
}
