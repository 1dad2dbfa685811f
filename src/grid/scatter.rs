//! Random points in a disc on the sphere, spread evenly by area.

use crate::driver::operation;
use crate::math::{Site, Vec3, World, sin_cos, sin_cos_within_90};
use crate::simd::Lanes;

operation!(Scatter = scatter(centers: 3, radii: 1, random: 2) -> (out: 3), cost 12);

/// The area of a spherical cap is proportional to the squared sine of half its angular radius. So
/// scaling that squared sine by a uniform `area_fraction` spreads points evenly by area.
#[inline(always)]
fn scatter<L: Lanes>(
    world: World<'_, L>,
    center: Vec3<L>,
    radius: L,
    [area_fraction, bearing_turns]: [L; 2],
) -> Vec3<L> {
    let offset = world.offset(center);
    let (north, east) = Site::new(world, offset).north_east();
    let (sin, cos) = sin_cos(bearing_turns * world.constant(360.0));
    let forward = east.mul_add(sin, north * cos);

    let degrees = radius * world.inverse_radius() * world.constant(90.0 / std::f64::consts::PI);
    let (rim_sin, rim_cos) = sin_cos_within_90(degrees.at_most(world.constant(90.0)));
    let sin_square = (area_fraction * rim_sin * rim_sin)
        .nan_unless_finite(radius.at_most(rim_sin) + area_fraction);
    // This equals `1 - sin_square`, but that form would suffer cancellation near the antipode.
    let cos_square =
        (area_fraction * rim_cos).mul_add(rim_cos, world.constant(1.0) - area_fraction);
    let along = rim_sin * (area_fraction * cos_square).sqrt();
    let change = forward.mul_add(along, -offset.direction() * sin_square);
    change.mul_add(offset.length() * world.constant(2.0), center)
}
