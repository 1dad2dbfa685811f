//! Rays and sight: chooses between the closed forms and the march, and runs either.

mod flat;
mod march;
mod step;

use self::flat::{FlatRay, FlatSight, StartRay, StartSight};
use self::march::March;
use self::step::{HIT_DEPTH, Setting};
use super::Terrain;
use crate::buffers::{Argument, Column, Sink, Source, make_room};
use crate::driver::batch::columns;
use crate::driver::rows::share;
use crate::driver::strips::with_constants;
use crate::driver::{Context, Kernel, rows::Run, single};
use crate::math::Sphere;
use crate::real::Bits;
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of marched rays, as [`Kernel::COST`].
const MARCH_COST: usize = 400;

/// See [`Planet::ray_tolerance`](crate::Planet::ray_tolerance).
#[inline]
pub(crate) fn tolerance<T: Real>(sphere: &Sphere<T>, terrain: &Terrain<T>) -> f64 {
    let farthest = sphere.center.iter().fold(0.0, |most, &part| part.into().abs().max(most));
    let outer = outer_radius(sphere, terrain);
    // Rays are marched through a shell that includes the tolerance, so that must stay small.
    (16.0 * T::ULP * (outer + farthest)).min(outer / 4.0)
}

/// Of the planet or of its ground, whichever is larger.
#[inline]
fn outer_radius<T: Real>(sphere: &Sphere<T>, terrain: &Terrain<T>) -> f64 {
    let outward = if sphere.face < T::default() { -terrain.lowest() } else { terrain.highest() };
    sphere.radius.into() + outward.into().max(0.0)
}

/// How to find what rays meet, with the sizes that the kernels of `kernels/rays.rs` take.
enum Method<'a, T> {
    /// The ground is a sphere.
    Flat {
        scale: T,
        surface: T,
        floor: T,
    },
    Marched {
        march: March<'a, T>,
        sizes: [T; 3],
    },
}

impl<'a, T: Real> Method<'a, T> {
    #[inline]
    fn new(context: &Context<T>, terrain: &'a Terrain<T>) -> Result<Self, Error> {
        let sphere = &context.sphere;
        terrain.check_fits(sphere)?;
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
            let floor = radius_at(lowest, -HIT_DEPTH * tolerance);
            return Ok(Self::Flat { scale: T::from_f64(scale), surface, floor });
        }
        let ceiling = radius_at(highest, tolerance);
        let setting = Setting {
            layout: terrain.levels.layout,
            scale: T::from_f64(scale),
            radius: radius_at(T::default(), 0.0),
            face: sphere.face,
            tolerance: T::from_f64(tolerance * scale),
            hollow: ceiling,
        };
        let march = March { setting, levels: &terrain.levels, backend: context.backend };
        Ok(Self::Marched { march, sizes: [setting.scale, radius_at(lowest, -tolerance), ceiling] })
    }
}

/// Marches the rays that `K` starts from `inputs`, and keeps what `result` makes of each distance.
fn march_all<T: Element, K: Kernel<I, 9>, V: Send, const I: usize>(
    context: &Context<T>,
    march: &March<'_, T>,
    inputs: &[Column<'_, T>; I],
    out: &mut [V],
    result: impl Fn(T) -> V + Sync,
) {
    share(context, MARCH_COST, [out], &|start, [out]| {
        march.batch(
            out.len(),
            |row, rays, slots| {
                rays.fill::<K, I>(context, &inputs.map(|column| column.skip(start + row)), slots)
            },
            |row, distance| out[row] = result(distance),
        );
    });
}

/// Whether a line of sight is clear, from the distance along it to the ground.
#[inline(always)]
fn is_clear<T: Real>(distance: T) -> bool {
    distance == T::from(f32::INFINITY)
}

compiled! {
    pub fn cast<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        origins: Source<'_, T>,
        directions: Source<'_, T>,
        ranges: Source<'_, T>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let method = Method::new(context, terrain)?;
        let arguments = [
            Argument { name: "origins", width: 3, source: &origins },
            Argument { name: "directions", width: 3, source: &directions },
            Argument { name: "ranges", width: 1, source: &ranges },
        ];
        let (rays, rows) = columns::<T, 7>(&arguments)?;
        let mut out = out;
        let out = out.single(rows, "out")?;
        match method {
            Method::Flat { scale, surface, floor } => {
                let inputs = with_constants(&rays, 0, &[scale, surface, floor]);
                FlatRay::run(context, &inputs, [out]);
            }
            Method::Marched { march, sizes } => {
                let inputs = with_constants(&rays, 0, &sizes);
                march_all::<T, StartRay, T, 10>(context, &march, &inputs, out, |distance| distance);
            }
        }
        Ok(())
    }
}

compiled! {
    pub fn cast_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        origin: [T; 3],
        direction: [T; 3],
        range: T,
    ) -> Result<T, Error> {
        Ok(match Method::new(context, terrain)? {
            Method::Flat { scale, surface, floor } => single::one::<T, FlatRay, 10, 1>(
                context,
                &[&origin, &direction, &[range, scale, surface, floor]],
                &[],
            )[0],
            Method::Marched { march, sizes } => march.one(single::one::<T, StartRay, 10, 9>(
                context,
                &[&origin, &direction, &[range], &sizes],
                &[],
            )),
        })
    }
}

compiled! {
    pub fn visible<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        from: Source<'_, T>,
        to: Source<'_, T>,
        out: &mut Vec<bool>,
    ) -> Result<(), Error> {
        let method = Method::new(context, terrain)?;
        let arguments = [
            Argument { name: "from", width: 3, source: &from },
            Argument { name: "to", width: 3, source: &to },
        ];
        let (ends, (_, len)) = columns::<T, 6>(&arguments)?;
        make_room(out, len)?;
        match method {
            Method::Flat { scale, floor, .. } => {
                let inputs = with_constants(&ends, 0, &[scale, floor]);
                FlatSight::run(context, &inputs, [&mut out[..]]);
            }
            Method::Marched { march, sizes } => {
                let inputs = with_constants(&ends, 0, &sizes);
                march_all::<T, StartSight, bool, 9>(context, &march, &inputs, out, is_clear);
            }
        }
        Ok(())
    }
}

compiled! {
    pub fn visible_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        from: [T; 3],
        to: [T; 3],
    ) -> Result<bool, Error> {
        Ok(match Method::new(context, terrain)? {
            Method::Flat { scale, floor, .. } => {
                single::one::<T, FlatSight, 8, 1>(context, &[&from, &to, &[scale, floor]], &[])[0]
                    >= 0.0
            }
            Method::Marched { march, sizes } => {
                is_clear(march.one(single::one::<T, StartSight, 9, 9>(
                    context,
                    &[&from, &to, &sizes],
                    &[],
                )))
            }
        })
    }
}
