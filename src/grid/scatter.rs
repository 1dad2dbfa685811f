//! Cells, the ground under a point, and scattering.

use super::projection::{CubeFace, as_id, face_position, face_tangents, inside_face, whole_below};
use crate::driver::{Pack, kernel, later, operation};
use crate::math::{Site, Vec3, World, sin_cos, sin_cos_within_90};
use crate::real::Bits;
use crate::simd::Lanes;

/// The cell of a point that is not finite.
pub const NO_CELL: u32 = u32::MAX;

kernel!(Locate = locate(points: 3, resolution: 1, stride: 1) -> (ids: 2, shares: 2), cost 9);

/// The line and the column of the cell under a point, as ids, where a face has `stride` lines. Then
/// how far across the cell the point is, both ways. A point that is not finite is in line 0, column
/// [`NO_CELL`].
#[inline(always)]
fn locate<L: Lanes>(world: World<'_, L>, point: Vec3<L>, resolution: L, stride: L) -> impl Pack<L> {
    let direction = world.world_to_planet(world.offset(point).vector);
    let face = CubeFace::of(direction);
    let tangents = face_tangents(face.to_local(direction));
    let face = face.number();
    later!({
        let [x, y] = face_position(tangents, resolution);
        let column = whole_below(inside_face(x, resolution));
        let row = whole_below(inside_face(y, resolution));
        let finite = x.eq(x);
        let line = L::select(finite, face.mul_add(stride, row), world.constant(0.0));
        let nowhere = L::splat(world.token, L::Scalar::from_id(NO_CELL));
        [as_id(line), L::select(finite, as_id(column), nowhere), x - column, y - row]
    })
}

kernel!(Normal = normal(points: 3, heights: 1, gradients: 3) -> (out: 3), cost 6);

/// Up, leaned away from the rise. `gradient` is in planet space, and in height per radian.
#[inline(always)]
fn normal<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    height: L,
    gradient: Vec3<L>,
) -> impl Pack<L> {
    let up = world.up(world.offset(point));
    later!({
        let rise = world.planet_to_world(gradient) * world.inverse_radius();
        let radii = (height * world.inverse_radius()).mul_add(world.face(), world.constant(1.0));
        // Between samples the gradient is not quite level. The dot product takes that part out.
        up.mul_add(radii + rise.dot(up), -rise).scaled(world.prime()).direction()
    })
}

kernel!(CellCenter = cell_center(face: 1, column: 1, row: 1, resolution: 1) -> (out: 3), cost 8);

#[inline(always)]
fn cell_center<L: Lanes>(
    world: World<'_, L>,
    face: L,
    column: L,
    row: L,
    resolution: L,
) -> Vec3<L> {
    let (sin_x, cos_x) = sin_cos_within_90(degrees_to_middle(column, resolution));
    let (sin_y, cos_y) = sin_cos_within_90(degrees_to_middle(row, resolution));
    let local = Vec3::new(sin_x * cos_y, cos_x * sin_y, cos_x * cos_y);
    let outward = world.planet_to_world(CubeFace::numbered(face).to_planet(local));
    outward.mul_add(world.radius() / local.square().sqrt(), world.center())
}

/// From the middle of a face to the middle of one of its columns or rows.
#[inline(always)]
fn degrees_to_middle<L: Lanes>(index: L, resolution: L) -> L {
    let half_cells = (index + index) + (index.constant(1.0) - resolution);
    half_cells * index.constant(45.0) / resolution
}

operation!(Scatter = scatter(centers: 3, radii: 1, random: 2) -> (out: 3), cost 12);

/// A disc's area goes as the squared sine of half its angle, so that is what `share` scales.
#[inline(always)]
fn scatter<L: Lanes>(
    world: World<'_, L>,
    center: Vec3<L>,
    radius: L,
    [share, turn]: [L; 2],
) -> Vec3<L> {
    let offset = world.offset(center);
    let (north, east) = Site::new(world, offset).north_east();
    let (sin, cos) = sin_cos(turn * world.constant(360.0));
    let forward = east.mul_add(sin, north * cos);

    let degrees = radius * world.inverse_radius() * world.constant(90.0 / std::f64::consts::PI);
    let (rim_sin, rim_cos) = sin_cos_within_90(degrees.at_most(world.constant(90.0)));
    let sin_square = (share * rim_sin * rim_sin).nan_unless_finite(radius.at_most(rim_sin) + share);
    // Not `1 - sin_square`, which would lose its digits near the antipode.
    let cos_square = (share * rim_cos).mul_add(rim_cos, world.constant(1.0) - share);
    let along = rim_sin * (share * cos_square).sqrt();
    let change = forward.mul_add(along, -offset.direction() * sin_square);
    change.mul_add(offset.length() * world.constant(2.0), center)
}
