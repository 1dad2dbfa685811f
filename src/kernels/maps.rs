//! Flat maps. On both, x runs to the right and y up the page.

use super::geography::position;
use super::navigation::travel;
use super::orientation::forward;
use crate::driver::{kernel, operation};
use crate::math::{Course, Site, Vec3, World};
use crate::simd::Lanes;

operation!(ToMap = to_map(points: 3) -> (out: 2), cost 5);

#[inline(always)]
fn to_map<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> [L; 2] {
    let (site, half) = (Site::new(world, world.offset(point)), world.constant(0.5));
    [half + site.longitude(0.5), half + site.latitude(1.0)]
}

operation!(FromMap = from_map(marks: 2, heights: 1) -> (out: 3), cost 5);

#[inline(always)]
fn from_map<L: Lanes>(world: World<'_, L>, [x, y]: [L; 2], height: L) -> Vec3<L> {
    let half = world.constant(0.5);
    position(
        world,
        [(y - half) * world.constant(180.0), (x - half) * world.constant(360.0), height],
    )
}

kernel!(Facing = facing(player: 3, heading: 3) -> (out: 3), cost 5);

/// The direction that is up the page on a minimap.
#[inline(always)]
fn facing<L: Lanes>(world: World<'_, L>, player: Vec3<L>, heading: Vec3<L>) -> Vec3<L> {
    forward(world, world.offset(player), heading)
}

operation!(ToMinimap = to_minimap(points: 3, player: 3, facing: 3) -> (out: 2), cost 8);

#[inline(always)]
fn to_minimap<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    player: Vec3<L>,
    facing: Vec3<L>,
) -> [L; 2] {
    let course = Course::new(world, player, point);
    let distance = course.chord.arc(world.sphere.radius.into());
    [
        course.forward.dot(world.right_of(facing, course.outward)) * distance,
        course.forward.dot(facing) * distance,
    ]
}

operation!(FromMinimap = from_minimap(marks: 2, heights: 1, player: 3, facing: 3) -> (out: 3), cost 8);

#[inline(always)]
fn from_minimap<L: Lanes>(
    world: World<'_, L>,
    [x, y]: [L; 2],
    height: L,
    player: Vec3<L>,
    facing: Vec3<L>,
) -> Vec3<L> {
    let outward = world.offset(player).direction();
    let way = world.right_of(facing, outward).mul_add(x, facing * y).scaled(world.prime());
    let length = world.length_at(height).nan_unless_finite(height);
    travel(world, outward, way.direction(), way.length() * world.inverse_radius(), length)
}
