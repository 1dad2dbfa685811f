//! Cross-track and along-track distances: where a point lies relative to the great circle through a
//! start and an end.

use super::navigation::point_along;
use crate::driver::{Pack, later, operation};
use crate::math::{AngleUnit, Atan2, Course, Vec3, World};
use crate::real::Bits;
use crate::simd::Lanes;

/// The components of the offset of `point`, in the track's frame: x is toward the start, y is along
/// the track there, and z is to its right. The last two come from a cross product, so they are
/// exactly zero for a point at the start.
#[inline(always)]
fn in_track_frame<L: Lanes>(world: World<'_, L>, point: Vec3<L>, track: Course<L>) -> Vec3<L> {
    let Course { from, outward, forward, .. } = track;
    let v = world.offset(point).vector;
    let normal = from.vector.cross(v) * from.inverse_norm();
    Vec3::new(
        v.dot(outward).nan_unless_finite(forward.x),
        normal.dot(outward.cross(forward)),
        normal.dot(forward).times_sign_of(world.east_sign()),
    )
}

/// The signed angle from the start to the closest approach, from [`in_track_frame`].
#[inline(always)]
fn angle_along<L: Lanes>(Vec3 { x, y, .. }: Vec3<L>, unit: AngleUnit) -> L {
    // At a pole of the track, x and y are both zero, and every point of the track is equally near.
    // This nudge avoids 0 / 0, and picks the start.
    let x = x + x.constant(L::Scalar::TINY);
    Atan2::new(y, x).angle(x, unit).times_sign_of(y).unsigned_zero()
}

operation!(CrossTrack = cross_track(points: 3, starts: 3, ends: 3) -> (out: 1), cost 11);

#[inline(always)]
fn cross_track<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    start: Vec3<L>,
    end: Vec3<L>,
) -> impl Pack<L> {
    let Vec3 { x, y, z } = in_track_frame(world, point, Course::new(world, start, end));
    let z = L::select(point.eq(end), z * world.constant(0.0), z);
    later!({
        let size = Atan2::from_squares(z * z, x.mul_add(x, y * y)).acute(world.surface());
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
    let components = in_track_frame(world, point, Course::new(world, start, end));
    later!(angle_along(components, world.surface()))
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
    let span = track.angle(AngleUnit::RADIANS);
    let along = angle_along(in_track_frame(world, point, track), AngleUnit::RADIANS);
    // For a point behind the start, the end becomes the nearer of the two beyond the antipode of
    // the segment's midpoint.
    let antipode = span.mul_add(world.constant(0.5), world.constant(-std::f64::consts::PI));
    let at_end = along.lt(antipode) | point.eq(end);
    let fraction = L::select(at_end, one, (along / span).at_least(zero).at_most(one));
    let fraction = L::select(span.eq(zero), zero, fraction).nan_unless_finite(along);
    point_along(world, track, [start, end], fraction)
}
