//! Bearings, routes and the mean position.

use crate::driver::{Pack, kernel, later, operation};
use crate::math::{AngleUnit, Atan2, Course, Site, Vec3, World, sin_cos};
use crate::simd::Lanes;

operation!(Bearing = bearing(from: 3, to: 3) -> (out: 1), cost 10);

#[inline(always)]
fn bearing<L: Lanes>(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> impl Pack<L> {
    let Course { from, tangent, aligned, .. } = Course::new(world, from, to);
    let (north, east) = Site::new(world, from).north_east();
    let (northward, eastward) = (tangent.dot(north), tangent.dot(east));
    let atan2 = Atan2::new(eastward, northward);
    later!({
        let size = atan2.angle(northward, AngleUnit::DEGREES);
        let zero = world.constant(0.0);
        let full = world.constant(360.0);
        let bearing = L::select(eastward.lt(zero), full - size, size);
        L::select(aligned | full.le(bearing), zero, bearing)
    })
}

operation!(Direction = direction(from: 3, to: 3) -> (out: 3), cost 6);

#[inline(always)]
fn direction<L: Lanes>(world: World<'_, L>, from: Vec3<L>, to: Vec3<L>) -> impl Pack<L> {
    let course = Course::new(world, from, to);
    let zero = world.constant(0.0);
    let forward = course.forward;
    let same = course.aligned & zero.lt(course.from.vector.dot(course.to.vector));
    later!(Vec3::select(same, Vec3::all(zero), forward))
}

/// The point that is `length` from the centre, in the direction that is `angle` radians from
/// `outward` toward `forward`.
#[inline(always)]
pub(super) fn point_on_great_circle<L: Lanes>(
    world: World<'_, L>,
    outward: Vec3<L>,
    forward: Vec3<L>,
    angle: L,
    length: L,
) -> Vec3<L> {
    let (sin, cos) = sin_cos(angle * world.constant(AngleUnit::DEGREES.per_radian));
    forward.mul_add(sin, outward * cos).mul_add(length, world.center())
}

operation!(Destination = destination(from: 3, bearings_deg: 1, distances: 1) -> (out: 3), cost 11);

#[inline(always)]
fn destination<L: Lanes>(world: World<'_, L>, from: Vec3<L>, bearing: L, distance: L) -> Vec3<L> {
    let offset = world.offset(from);
    let (north, east) = Site::new(world, offset).north_east();
    let (sin, cos) = sin_cos(bearing);
    let forward = east.mul_add(sin, north * cos);
    let end = point_on_great_circle(
        world,
        offset.direction(),
        forward,
        distance * world.inverse_radius(),
        offset.length(),
    );
    Vec3::select(distance.nan_unless_finite(end.x).eq(world.constant(0.0)), from, end)
}

operation!(Interpolate = interpolate(from: 3, to: 3, fractions: 1) -> (out: 3), cost 19);

#[inline(always)]
fn interpolate<L: Lanes>(
    world: World<'_, L>,
    from: Vec3<L>,
    to: Vec3<L>,
    fraction: L,
) -> impl Pack<L> {
    point_along(world, Course::route(world, from, to), [from, to], fraction)
}

/// The point `fraction` of the way along `course`, which leads from `from` to `to`.
#[inline(always)]
pub(super) fn point_along<L: Lanes>(
    world: World<'_, L>,
    course: Course<L>,
    [from, to]: [Vec3<L>; 2],
    fraction: L,
) -> impl Pack<L> {
    let (zero, one) = (world.constant(0.0), world.constant(1.0));
    let length = course
        .to
        .length()
        .mul_add(fraction, course.from.length() * (one - fraction))
        .at_least(zero);
    let Course { outward, forward, .. } = course;
    let angle = course.angle(AngleUnit::RADIANS) * fraction;
    let fraction = fraction.nan_unless_finite(angle);
    let end = Vec3::select(fraction.eq(zero), from, to);
    let at_end = fraction.eq(zero) | fraction.eq(one);
    later!(Vec3::select(at_end, end, point_on_great_circle(world, outward, forward, angle, length)))
}

kernel!(MeanTerms = mean_terms(point: 3) -> (out: 5), cost 5);

/// What one point adds to a mean position: its direction, its distance from the centre in radii,
/// and a count of 1. A point that is not finite adds zeros.
#[inline(always)]
fn mean_terms<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> (Vec3<L>, [L; 2]) {
    let offset = world.offset(point);
    let zero = world.constant(0.0);
    let finite = offset.square.eq(offset.square);
    let radii = L::select(finite, offset.length() * world.inverse_radius(), zero);
    (
        Vec3::select(finite, offset.direction(), Vec3::all(zero)),
        [radii, L::select(finite, world.constant(1.0), zero)],
    )
}
