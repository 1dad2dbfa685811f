//! The setup for one call: its tolerance and scale, and whether it uses closed forms or a march.

use super::clip::Shell;
use super::flat::FlatGround;
use super::march::Marcher;
use super::step::{HIT_DEPTH, MarchConstants};
use crate::driver::Context;
use crate::math::Sphere;
use crate::real::Bits;
use crate::terrain::Terrain;
use crate::{Error, Real};

/// See [`Planet::ray_tolerance`](crate::Planet::ray_tolerance).
#[inline]
pub(in crate::terrain) fn tolerance<T: Real>(sphere: &Sphere<T>, terrain: &Terrain<T>) -> f64 {
    let farthest = sphere.center.iter().fold(0.0, |most, &part| part.into().abs().max(most));
    let outer = outer_radius(sphere, terrain);
    // Rays are marched through a shell that includes the tolerance, so that must stay small.
    (16.0 * T::ULP * (outer + farthest)).min(outer / 4.0)
}

/// The planet's radius, or the greatest distance of the ground from the centre if that is more.
#[inline]
fn outer_radius<T: Real>(sphere: &Sphere<T>, terrain: &Terrain<T>) -> f64 {
    let outward = if sphere.face < T::default() { -terrain.lowest() } else { terrain.highest() };
    sphere.radius.into() + outward.into().max(0.0)
}

/// How to intersect rays with one terrain on one planet.
pub(super) enum Method<'a, T> {
    /// The ground has one height, so there are closed forms.
    Flat(FlatGround<T>),
    /// Rays are clipped to `shell`, and then marched.
    March { shell: Shell<T>, marcher: Marcher<'a, T> },
}

impl<'a, T: Real> Method<'a, T> {
    /// Fails if the terrain reaches the planet's centre.
    #[inline]
    pub fn new(context: &Context<T>, terrain: &'a Terrain<T>) -> Result<Self, Error> {
        let sphere = &context.sphere;
        terrain.check_fits(sphere)?;
        // The power of two that brings the outer radius to between 1/2 and 1.
        let exponent = outer_radius(sphere, terrain).to_bits() & f64::INFINITY.to_bits();
        let scale = 0.5 / f64::from_bits(exponent);
        let tolerance = tolerance(sphere, terrain);
        let radius_at = |height: T, above: f64| {
            let radius = sphere.radius.into() + sphere.face.into() * (height.into() + above);
            T::from_f64(radius.max(0.0) * scale)
        };
        let (lowest, highest) = (terrain.lowest(), terrain.highest());
        if lowest == highest {
            let surface = radius_at(lowest, 0.0);
            let hit_radius = radius_at(lowest, -HIT_DEPTH * tolerance);
            return Ok(Self::Flat(FlatGround { scale: T::from_f64(scale), surface, hit_radius }));
        }
        let ceiling = radius_at(highest, tolerance);
        let constants = MarchConstants {
            addressing: terrain.mipmap.addressing,
            scale: T::from_f64(scale),
            radius: radius_at(T::default(), 0.0),
            up_sign: sphere.face,
            tolerance: T::from_f64(tolerance * scale),
            hollow_radius: ceiling,
        };
        let marcher = Marcher { constants, mipmap: &terrain.mipmap, backend: context.backend };
        let shell = Shell { scale: constants.scale, floor: radius_at(lowest, -tolerance), ceiling };
        Ok(Self::March { shell, marcher })
    }
}
