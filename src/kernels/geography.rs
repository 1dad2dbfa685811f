//! Frames, heights and coordinates.

use crate::driver::operation;
use crate::math::{Site, Vec3, World, sin_cos, sin_cos_within_90};
use crate::simd::Lanes;

operation!(Up = up(points: 3) -> (out: 3), cost 2);

#[inline(always)]
fn up<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Vec3<L> {
    world.up(world.offset(point))
}

operation!(Height = height(points: 3) -> (out: 1), cost 1);

#[inline(always)]
fn height<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> L {
    world.height(world.offset(point))
}

type Frame<L> = (Vec3<L>, (Vec3<L>, Vec3<L>));

operation!(LocalFrame = frame(points: 3) -> (out: 9), cost 4);

#[inline(always)]
fn frame<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> Frame<L> {
    frame_at(world, Site::new(world, world.offset(point)))
}

#[inline(always)]
fn frame_at<L: Lanes>(world: World<'_, L>, site: Site<'_, L>) -> Frame<L> {
    (world.up(site.offset), site.north_east())
}

operation!(ToCoordinate = coordinate(points: 3) -> (out: 3), cost 5);

#[inline(always)]
fn coordinate<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> [L; 3] {
    coordinate_at(world, Site::new(world, world.offset(point)))
}

#[inline(always)]
fn coordinate_at<L: Lanes>(world: World<'_, L>, site: Site<'_, L>) -> [L; 3] {
    [site.latitude(180.0), site.longitude(180.0), world.height(site.offset)]
}

operation!(Survey = survey(points: 3) -> (frames: 9, coordinates: 3), cost 7);

#[inline(always)]
fn survey<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> (Frame<L>, [L; 3]) {
    let site = Site::new(world, world.offset(point));
    (frame_at(world, site), coordinate_at(world, site))
}

operation!(ToPosition = position(coordinates: 3) -> (out: 3), cost 4);

#[inline(always)]
pub(super) fn position<L: Lanes>(
    world: World<'_, L>,
    [latitude, longitude, height]: [L; 3],
) -> Vec3<L> {
    let (sin_latitude, cos_latitude) = sin_cos_within_90(latitude);
    let (sin_longitude, cos_longitude) = sin_cos(longitude);
    let length = world.length_at(height).nan_unless_finite(latitude + height + sin_longitude);
    let flat = length * cos_latitude;
    let east = (flat * sin_longitude).times_sign_of(world.east_sign());
    world.geographic_to_world(Vec3::new(flat * cos_longitude, east, length * sin_latitude))
        + world.center()
}
