//! Rotations for models: upright, on a slope, and in flight.

use crate::driver::{Pack, later, operation};
use crate::math::{Scaled, Site, Vec3, World, sin_cos};
use crate::simd::{Lanes, Mask, rarely};

/// The sine of 0.001 rad. A heading within that angle of vertical counts as vertical. The
/// horizontal part of a falling body's velocity is only rounding error, which can be large far from
/// the origin, and the body must not turn to follow it.
const VERTICAL: f64 = 9.999_998_333_333_417e-4;

/// The unit tangent nearest to `heading`, or north if that is zero or vertical.
#[inline(always)]
pub(super) fn forward<L: Lanes>(
    world: World<'_, L>,
    offset: Scaled<L>,
    heading: Vec3<L>,
) -> Vec3<L> {
    let heading = heading.scaled([L::Scalar::default(); 3]);
    let horizontal = offset.horizontal(heading.vector);
    let square = horizontal.square();
    let mut forward = horizontal * (world.constant(1.0) / square.sqrt());
    let vertical = square.le(heading.square * world.constant(VERTICAL * VERTICAL));
    if vertical.any() {
        rarely();
        forward = Vec3::select(vertical, Site::new(world, offset).north_east().0, forward);
    }
    forward
}

operation!(Orientation = orientation(points: 3, headings: 3) -> (out: 4), cost 10);

#[inline(always)]
fn orientation<L: Lanes>(world: World<'_, L>, point: Vec3<L>, heading: Vec3<L>) -> impl Pack<L> {
    upright_rotation(world, world.offset(point), heading)
}

operation!(OrientationOn = orientation_on(normals: 3, headings: 3) -> (out: 4), cost 10);

/// Standing on a slope is the same as standing on level ground at the place where up equals the
/// slope's normal.
#[inline(always)]
fn orientation_on<L: Lanes>(
    world: World<'_, L>,
    normal: Vec3<L>,
    heading: Vec3<L>,
) -> impl Pack<L> {
    upright_rotation(world, normal.times_sign_of(world.face()).scaled(world.prime()), heading)
}

/// The rotation of a model that stands upright at `offset` and faces along `heading`.
#[inline(always)]
fn upright_rotation<L: Lanes>(
    world: World<'_, L>,
    offset: Scaled<L>,
    heading: Vec3<L>,
) -> impl Pack<L> {
    let up = world.up(offset);
    let forward = forward(world, offset, heading);
    later!(model_rotation(world, up, forward))
}

operation!(Attitude = attitude(points: 3, forwards: 3, banks_deg: 1) -> (out: 4), cost 16);

#[inline(always)]
fn attitude<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    heading: Vec3<L>,
    bank: L,
) -> impl Pack<L> {
    // Everything that can branch comes first, so that the long computation after it is one basic
    // block.
    let offset = world.offset(point);
    let scaled = heading.scaled(world.prime());
    let (sin, cos) = sin_cos(bank);
    let horizontal = forward(world, offset, heading);
    let nose = Vec3::select(scaled.is_zero(), horizontal, scaled.direction());
    let top = nose.cross(world.up(offset).cross(horizontal));
    // `top` is a unit vector unless the heading counts as vertical, and then it is short by about a
    // millionth. So a short Taylor series of the reciprocal square root is enough to normalise it.
    let deficit = world.constant(1.0) - top.square();
    let top =
        top.mul_add(deficit * deficit.mul_add(world.constant(0.375), world.constant(0.5)), top);
    later!({
        let right = nose.cross(top).times_sign_of(L::splat(world.token, world.sphere.hand));
        model_rotation(world, right.mul_add(sin, top * cos), nose)
    })
}

/// The rotation that takes a model's own up and forward to these, which must be orthonormal.
#[inline(always)]
fn model_rotation<L: Lanes>(world: World<'_, L>, up: Vec3<L>, forward: Vec3<L>) -> [L; 4] {
    let side = up.cross(forward);
    let (x, y, z) = if world.sphere.y_up {
        // Right-handed models look along -Z, left-handed ones along +Z.
        let sign = -L::splat(world.token, world.sphere.hand);
        (side.times_sign_of(sign), up, forward.times_sign_of(sign))
    } else {
        (forward, side, up)
    };
    quaternion(x, y, z)
}

/// Converts a rotation matrix with columns `x`, `y` and `z` to a quaternion, without branches.
///
/// Sums and differences of the matrix's entries give four candidates, each of which is the
/// quaternion scaled by one of its own components. For accuracy, this picks a candidate where that
/// component is at least a half, and normalises it.
#[inline(always)]
fn quaternion<L: Lanes>(x: Vec3<L>, y: Vec3<L>, z: Vec3<L>) -> [L; 4] {
    let (zero, one) = (x.x.constant(0.0), x.x.constant(1.0));
    // Where `z.z` is negative, a half turn about X makes it positive, and is undone at the end.
    // Then either the quaternion's w or its z is large, which leaves only two candidates.
    let flipped = z.z.lt(zero);
    let sign = L::select(flipped, -one, one);
    let (y, z) = (y.times_sign_of(sign), z.times_sign_of(sign));
    let trace = x.x + y.y;
    let large = one + z.z + trace.abs();
    let twist = x.y - y.x;
    let use_w = zero.le(trace);
    let q = [
        L::select(use_w, y.z - z.y, x.z + z.x),
        L::select(use_w, z.x - x.z, y.z + z.y),
        L::select(use_w, twist, large),
        L::select(use_w, large, twist),
    ];
    let scale = one / q[3].mul_add(q[3], Vec3::new(q[0], q[1], q[2]).square()).sqrt();
    [
        L::select(flipped, q[3], q[0]) * scale,
        L::select(flipped, q[2], q[1]) * scale,
        L::select(flipped, -q[1], q[2]) * scale,
        L::select(flipped, -q[0], q[3]) * scale,
    ]
}
