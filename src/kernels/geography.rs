//! Frames, heights and coordinates.

use crate::driver::{Pack, later, operation};
use crate::math::{Site, Vec3, World, axis_scale, sin_cos_of_place};
use crate::simd::Lanes;

operation!(Up = up(points: 3) -> (out: 3), cost 3);

#[inline(always)]
pub(crate) fn up<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Vec3<L> {
    let offset = world.offset(point);
    world.up_by(offset.vector, axis_scale(offset.square))
}

operation!(Height = height(points: 3) -> (out: 1), cost 2);

#[inline(always)]
fn height<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> L {
    world.height(world.offset(point))
}

operation!(LocalFrame = frame(points: 3) -> (out: 9), cost 5);

#[inline(always)]
fn frame<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> impl Pack<L> {
    frame_at(world, Site::of(world, point))
}

#[inline(always)]
fn frame_at<L: Lanes>(world: World<'_, L>, site: Site<'_, L>) -> impl Pack<L> {
    let vector = site.offset.vector;
    let compass = site.compass();
    later!((world.up_by(vector, compass.inverse), compass.north_east(world)))
}

operation!(ToCoordinate = coordinate(points: 3) -> (out: 3), cost 5);

#[inline(always)]
fn coordinate<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> impl Pack<L> {
    coordinate_at(world, Site::of(world, point))
}

#[inline(always)]
fn coordinate_at<L: Lanes>(world: World<'_, L>, site: Site<'_, L>) -> impl Pack<L> {
    let angles = site.angles();
    let height = world.height(site.offset);
    later!([angles.latitude(180.0), angles.longitude(180.0), height])
}

operation!(FrameAndCoordinate = frame_and_coordinate(points: 3) -> (frames: 9, coordinates: 3), cost 10);

#[inline(always)]
fn frame_and_coordinate<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> impl Pack<L> {
    let site = Site::of(world, point);
    (frame_at(world, site), coordinate_at(world, site))
}

operation!(ToPosition = position(coordinates: 3) -> (out: 3), cost 5);

#[inline(always)]
pub(super) fn position<L: Lanes>(
    world: World<'_, L>,
    [latitude, longitude, height]: [L; 3],
) -> Vec3<L> {
    let length = world.length_at(height).nan_unless_finite(latitude + height + longitude);
    let [(sin_latitude, cos_latitude), (sin_longitude, cos_longitude)] =
        sin_cos_of_place(latitude, longitude);
    let equatorial = length * cos_latitude;
    let east = equatorial * sin_longitude.times_sign_of(world.east_sign());
    let offset = Vec3::new(equatorial * cos_longitude, east, length * sin_latitude);
    world.geographic_to_world(offset) + world.center()
}
