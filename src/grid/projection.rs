//! The equiangular cube map projection in SIMD lanes: which face a direction passes through, and
//! where. `seams.rs` gives the faces the same axes in integers, and the two must agree.

use std::f64::consts::FRAC_2_PI;

use crate::math::{ARCTANGENT, Vec3};
use crate::real::Bits;
use crate::simd::Lanes;

/// One of +X, -X, +Y, -Y, +Z and -Z.
#[derive(Clone, Copy)]
pub(crate) struct CubeFace<L: Lanes> {
    /// Whether it is ±X.
    on_x: L::Mask,
    /// Whether it is ±Y. This is ignored in lanes where `on_x` is set.
    on_y: L::Mask,
    /// Any number with the face's sign.
    sign: L,
}

impl<L: Lanes> CubeFace<L> {
    /// The face that `direction` passes through. On an edge, it is the lowest-numbered one.
    #[inline(always)]
    pub fn of(direction: Vec3<L>) -> Self {
        let size = Vec3::new(direction.x.abs(), direction.y.abs(), direction.z.abs());
        let on_x = size.y.le(size.x) & size.z.le(size.x);
        let on_y = size.z.le(size.y);
        let sign = L::select(on_x, direction.x, L::select(on_y, direction.y, direction.z));
        Self { on_x, on_y, sign }
    }

    /// The inverse of [`Self::number`].
    #[inline(always)]
    pub(super) fn numbered(number: L) -> Self {
        let axis = round_down(number * number.constant(0.5) + number.constant(0.25));
        Self {
            on_x: axis.eq(axis.constant(0.0)),
            on_y: axis.eq(axis.constant(1.0)),
            sign: (axis + axis) - number,
        }
    }

    /// The face's number, from 0 to 5.
    #[inline(always)]
    pub fn number(self) -> L {
        let sign = self.sign;
        let middle = self.pick(sign.constant(0.5), sign.constant(2.5), sign.constant(4.5));
        middle - sign.constant(0.5).times_sign_of(sign)
    }

    /// `v` in the face's own axes: columns count along x, rows along y, and z is outward.
    #[inline(always)]
    pub fn to_local(self, v: Vec3<L>) -> Vec3<L> {
        Vec3::new(
            self.pick(v.y, v.z, v.x).times_sign_of(self.sign),
            self.pick(v.z, v.x, v.y),
            self.pick(v.x, v.y, v.z).times_sign_of(self.sign),
        )
    }

    /// The inverse of [`Self::to_local`].
    #[inline(always)]
    pub(super) fn to_planet(self, local: Vec3<L>) -> Vec3<L> {
        let x = local.x.times_sign_of(self.sign);
        let z = local.z.times_sign_of(self.sign);
        Vec3::new(self.pick(z, local.y, x), self.pick(x, z, local.y), self.pick(local.y, x, z))
    }

    #[inline(always)]
    fn pick(self, on_x: L, on_y: L, on_z: L) -> L {
        L::select(self.on_x, on_x, L::select(self.on_y, on_y, on_z))
    }
}

/// The tangents of the grid's two angles, for a direction in its face's own axes.
#[inline(always)]
pub(crate) fn face_tangents<L: Lanes>(local: Vec3<L>) -> [L; 2] {
    let inverse = local.z.constant(1.0) / local.z;
    [local.x * inverse, local.y * inverse]
}

/// Converts [`face_tangents`] to a fractional column and row, counted in cells from the start of
/// the face. Rounding may leave either just outside `0..=resolution`.
#[inline(always)]
pub(crate) fn face_position<L: Lanes>([x, y]: [L; 2], resolution: L) -> [L; 2] {
    [cells_to(x, resolution), cells_to(y, resolution)]
}

#[inline(always)]
fn cells_to<L: Lanes>(tangent: L, resolution: L) -> L {
    (tangent * resolution)
        .mul_add(ARCTANGENT.at(tangent * tangent, FRAC_2_PI), resolution * resolution.constant(0.5))
}

/// Clamps a fractional column or row to be at least 0 and just below `resolution`, so that it is in
/// one of the face's cells. The result for NaN is unspecified.
#[inline(always)]
pub(crate) fn clamp_to_face<L: Lanes>(position: L, resolution: L) -> L {
    let last = resolution * resolution.constant(1.0 - L::Scalar::ULP / 2.0);
    position.min(last).max(resolution.constant(0.0))
}

/// A fast `floor` for a `value` from 0 to 2²². Unlike a true `floor`, it may round a whole number
/// above 0 down to the one before.
#[inline(always)]
pub(crate) fn round_down<L: Lanes>(value: L) -> L {
    let rounder = value.constant(1.5 / L::Scalar::ULP);
    ((value - value.constant(0.5)) + rounder) - rounder
}

/// Converts a whole number from 0 to 2²³ to an id: an integer stored in the bits of the lane.
/// Scalar code reads that with [`Bits::to_id`], which needs no conversion from floating point.
#[inline(always)]
pub(crate) fn as_id<L: Lanes>(whole: L) -> L {
    let shifter = whole.constant(1.0 / L::Scalar::ULP);
    (whole + shifter).xor_bits(shifter)
}
