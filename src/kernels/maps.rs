//! Flat maps. On both, x runs to the right and y up the page.

use super::geography::position;
use super::navigation::point_on_great_circle;
use super::orientation::forward;
use crate::driver::{Pack, kernel, later, operation};
use crate::math::{Course, Scaled, Site, Vec3, World};
use crate::simd::Lanes;

operation!(ToMap = to_map(points: 3) -> (out: 2), cost 5);

#[inline(always)]
fn to_map<L: Lanes>(world: World<'_, L>, point: Vec3<L>) -> impl Pack<L> {
    let angles = Site::of(world, point).angles();
    let half = world.constant(0.5);
    later!([half + angles.longitude(0.5), half + angles.latitude(1.0)])
}

operation!(FromMap = from_map(marks: 2, heights: 1) -> (out: 3), cost 5);

#[inline(always)]
fn from_map<L: Lanes>(world: World<'_, L>, [x, y]: [L; 2], height: L) -> Vec3<L> {
    let half = world.constant(0.5);
    // Wrap x first, while that is exact. Multiplying a large x by 360 would round.
    let x = x - x.whole();
    position(
        world,
        [(y - half) * world.constant(180.0), (x - half) * world.constant(360.0), height],
    )
}

kernel!(MinimapBasis = minimap_basis(player: 3, heading: 3) -> (out: 6), cost 5);

/// Two unit vectors: from the centre to the player, and the direction that is up the page on the
/// minimap.
#[inline(always)]
fn minimap_basis<L: Lanes>(
    world: World<'_, L>,
    player: Vec3<L>,
    heading: Vec3<L>,
) -> (Vec3<L>, Vec3<L>) {
    let offset = world.offset(player);
    (offset.direction(), forward(world, offset, heading))
}

operation!(ToMinimap = to_minimap(points: 3, outward: 3, facing: 3) -> (out: 2), cost 8);

#[inline(always)]
fn to_minimap<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    outward: Vec3<L>,
    facing: Vec3<L>,
) -> impl Pack<L> {
    let course = Course::between(world, Scaled::unit(outward), world.offset(point));
    let (x, y) = (course.forward.dot(world.right_of(facing, outward)), course.forward.dot(facing));
    later!({
        let distance = course.angle(world.surface());
        [(x * distance).unsigned_zero(), (y * distance).unsigned_zero()]
    })
}

operation!(FromMinimap = from_minimap(marks: 2, heights: 1, outward: 3, facing: 3) -> (out: 3), cost 8);

#[inline(always)]
fn from_minimap<L: Lanes>(
    world: World<'_, L>,
    [x, y]: [L; 2],
    height: L,
    outward: Vec3<L>,
    facing: Vec3<L>,
) -> impl Pack<L> {
    let displacement = world.right_of(facing, outward).mul_add(x, facing * y).scaled(world.prime());
    let forward = displacement.direction();
    let angle = displacement.length() * world.inverse_radius();
    later!(point_on_great_circle(
        world,
        outward,
        forward,
        angle,
        world.length_at(height).nan_unless_finite(height)
    ))
}
