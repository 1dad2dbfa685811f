//! Ray casts and line of sight. This file has their entry points, for batches and for single rays.
//!
//! Over a terrain of one height, both have closed forms. Otherwise each ray is clipped to the shell
//! that holds the ground, and then marched through the terrain's mipmap.
//!
//! | File | Job |
//! | --- | --- |
//! | `method.rs` | Sets up a call: its tolerance and scale, and which of the two methods it uses |
//! | `flat.rs` | The closed forms |
//! | `clip.rs` | Clips a caller's ray to the shell |
//! | `line.rs` | Where lines meet spheres, for the two files above |
//! | `ray.rs` | A clipped ray, and its progress |
//! | `march.rs` | The loops that step a pool of rays, or a single one |
//! | `step.rs` | One step, and why it cannot pass through the ground |
//! | `first_visible.rs` | Lines of sight down each of the lists that a search has found |
//! | `work.rs` | Tests that count steps, and so notice if rays stop skipping empty space |
//!
//! A *scaled* length is a true length times a power of two that brings the planet's size near 1.
//! That adds no rounding error, and keeps squares in range on a planet of any size. It is one factor
//! for the whole planet, unlike `Vec3::scaled`, which picks one for each vector to normalise it.

mod clip;
mod first_visible;
mod flat;
mod line;
mod march;
mod method;
mod ray;
mod step;
#[cfg(test)]
mod work;

use self::clip::{ClipRay, ClipSight};
pub(super) use self::first_visible::first_visible;
use self::flat::{FlatRay, FlatSight};
use self::march::Marcher;
use self::method::Method;
pub(super) use self::method::tolerance;
use self::ray::RAY_COLUMNS;
use super::Terrain;
use crate::buffers::{Argument, Column, Sink, Source, make_room};
use crate::driver::batch::columns;
use crate::driver::rows::share;
use crate::driver::strips::with_constants;
use crate::driver::{Context, Kernel, rows::Run, single};
use crate::real::compiled;
use crate::simd::Element;
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of marched rays, as [`Kernel::COST`].
const MARCH_COST: usize = 400;

/// Clips each row of `inputs` with the kernel `K`, marches the ray, and stores `result(distance)`
/// in that row of `out`.
fn march_all<T: Element, K: Kernel<I, RAY_COLUMNS>, V: Send, const I: usize>(
    context: &Context<T>,
    marcher: &Marcher<'_, T>,
    inputs: &[Column<'_, T>; I],
    out: &mut [V],
    result: impl Fn(T) -> V + Sync,
) {
    share(context, MARCH_COST, [out], &|start, [out]| {
        marcher.batch(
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
    pub(super) fn cast<T>(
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
            Method::Flat(ground) => {
                let inputs = with_constants(&rays, 0, &ground.into_columns());
                FlatRay::run(context, &inputs, [out]);
            }
            Method::March { shell, marcher } => {
                let inputs = with_constants(&rays, 0, &shell.into_columns());
                march_all::<T, ClipRay, _, _>(context, &marcher, &inputs, out, |distance| distance);
            }
        }
        Ok(())
    }
}

compiled! {
    pub(super) fn cast_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        origin: [T; 3],
        direction: [T; 3],
        range: T,
    ) -> Result<T, Error> {
        Ok(match Method::new(context, terrain)? {
            Method::Flat(ground) => {
                let inputs: [&[T]; 4] = [&origin, &direction, &[range], &ground.into_columns()];
                let [distance] = single::one::<T, FlatRay, _, _>(context, &inputs, &[]);
                distance
            }
            Method::March { shell, marcher } => {
                marcher.one(shell.clip_one_ray(context, &origin, &direction, range))
            }
        })
    }
}

compiled! {
    pub(super) fn visible<T>(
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
            Method::Flat(ground) => {
                let inputs = with_constants(&ends, 0, &ground.occluder().into_columns());
                FlatSight::run(context, &inputs, [&mut out[..]]);
            }
            Method::March { shell, marcher } => {
                let inputs = with_constants(&ends, 0, &shell.into_columns());
                march_all::<T, ClipSight, _, _>(context, &marcher, &inputs, out, is_clear);
            }
        }
        Ok(())
    }
}

compiled! {
    pub(super) fn visible_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        from: [T; 3],
        to: [T; 3],
    ) -> Result<bool, Error> {
        Ok(match Method::new(context, terrain)? {
            Method::Flat(ground) => {
                let inputs: [&[T]; 3] = [&from, &to, &ground.occluder().into_columns()];
                let [margin] = single::one::<T, FlatSight, _, _>(context, &inputs, &[]);
                margin >= 0.0
            }
            Method::March { shell, marcher } => {
                is_clear(marcher.one(shell.clip_one_sight(context, &from, &to)))
            }
        })
    }
}
