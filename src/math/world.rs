//! The planet's geometry, in the form that kernels use.

use super::{AngleUnit, Scaled, Vec3};
use crate::Real;
use crate::simd::Lanes;

/// A planet's size, position, motion and conventions, as scalars.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sphere<T> {
    pub radius: T,
    pub center: [T; 3],
    pub velocity: [T; 3],
    pub angular_velocity: [T; 3],
    /// The planet's own X, Y and Z in world space.
    pub basis: [[T; 3]; 3],
    /// The same rotation as a unit quaternion.
    pub rotation: [T; 4],
    /// Whether `basis` is other than the identity.
    pub rotated: bool,
    /// Whether the north pole is the planet's +Y. Otherwise it is +Z.
    pub y_up: bool,
    /// 1 for right-handed axes, -1 for left-handed.
    pub hand: T,
    /// 1 if people live outside, -1 if inside.
    pub face: T,
}

/// A [`Sphere`] together with a back end's token, so that its values can be broadcast to SIMD
/// vectors.
///
/// There are three coordinate systems:
///
/// - World space is the one that callers use.
/// - Planet space turns with the planet.
/// - Geographic space is planet space with its axes permuted, so that x points at latitude 0,
///   longitude 0, and z points at the north pole.
#[derive(Clone, Copy)]
pub(crate) struct World<'a, L: Lanes> {
    pub token: L::Token,
    pub sphere: &'a Sphere<L::Scalar>,
}

impl<L: Lanes> World<'_, L> {
    #[inline(always)]
    pub fn constant(self, value: f64) -> L {
        L::splat(self.token, L::Scalar::from_f64(value))
    }

    #[inline(always)]
    pub fn vector(self, value: [L::Scalar; 3]) -> Vec3<L> {
        Vec3::splat(self.token, value)
    }

    #[inline(always)]
    pub fn radius(self) -> L {
        L::splat(self.token, self.sphere.radius)
    }

    #[inline(always)]
    pub fn inverse_radius(self) -> L {
        self.constant(1.0 / self.sphere.radius.into())
    }

    /// The unit that measures an angle as a distance along the surface.
    #[inline(always)]
    pub fn surface(self) -> AngleUnit {
        AngleUnit::arc(self.sphere.radius.into())
    }

    #[inline(always)]
    pub fn center(self) -> Vec3<L> {
        self.vector(self.sphere.center)
    }

    /// 1 where up is outward, -1 where it is inward.
    #[inline(always)]
    pub fn face(self) -> L {
        L::splat(self.token, self.sphere.face)
    }

    /// 1 where longitude +90 is geographic +y, -1 where it is -y.
    #[inline(always)]
    pub fn east_sign(self) -> L {
        L::splat(self.token, self.sphere.hand * self.sphere.face)
    }

    /// The vector from the centre to `point`. The centre itself gets the direction of latitude 0,
    /// longitude 0.
    #[inline(always)]
    pub fn offset(self, point: Vec3<L>) -> Scaled<L> {
        (point - self.center()).scaled(self.prime())
    }

    /// The direction of latitude 0 on the prime meridian, in world space. It is the fallback
    /// direction for zero vectors.
    #[inline(always)]
    pub fn prime(self) -> [L::Scalar; 3] {
        if self.sphere.y_up { self.sphere.basis[2] } else { self.sphere.basis[0] }
    }

    #[inline(always)]
    pub fn up(self, offset: Scaled<L>) -> Vec3<L> {
        self.up_by(offset.vector, offset.inverse_norm())
    }

    /// The up vector, from an offset and the reciprocal of its length.
    #[inline(always)]
    pub fn up_by(self, offset: Vec3<L>, inverse: L) -> Vec3<L> {
        offset * inverse.times_sign_of(self.face())
    }

    #[inline(always)]
    pub fn height(self, offset: Scaled<L>) -> L {
        // Each term gets its sign before the subtraction, so that the surface is +0 on both faces.
        // Negating the difference would give -0 on the inside.
        offset.length().mul_add(self.face(), -self.radius() * self.face())
    }

    /// The distance from the centre at `height`. It is 0 for a height that lies past the centre.
    #[inline(always)]
    pub fn length_at(self, height: L) -> L {
        height.mul_add(self.face(), self.radius()).at_least(self.constant(0.0))
    }

    /// The direction to the right of someone who stands on the inhabited face and looks along
    /// `forward`. `outward` points from the centre to them.
    #[inline(always)]
    pub fn right_of(self, forward: Vec3<L>, outward: Vec3<L>) -> Vec3<L> {
        forward.cross(outward).times_sign_of(self.east_sign())
    }

    #[inline(always)]
    pub fn world_to_planet(self, v: Vec3<L>) -> Vec3<L> {
        if !self.sphere.rotated {
            return v;
        }
        let [x, y, z] = self.sphere.basis;
        Vec3::new(v.dot(self.vector(x)), v.dot(self.vector(y)), v.dot(self.vector(z)))
    }

    #[inline(always)]
    pub fn planet_to_world(self, v: Vec3<L>) -> Vec3<L> {
        if !self.sphere.rotated {
            return v;
        }
        let [x, y, z] = self.sphere.basis;
        self.vector(z).mul_add(v.z, self.vector(y).mul_add(v.y, self.vector(x) * v.x))
    }

    #[inline(always)]
    pub fn world_to_geographic(self, v: Vec3<L>) -> Vec3<L> {
        let v = self.world_to_planet(v);
        if self.sphere.y_up { Vec3::new(v.z, v.x, v.y) } else { v }
    }

    #[inline(always)]
    pub fn geographic_to_world(self, v: Vec3<L>) -> Vec3<L> {
        self.planet_to_world(if self.sphere.y_up { Vec3::new(v.y, v.z, v.x) } else { v })
    }
}
