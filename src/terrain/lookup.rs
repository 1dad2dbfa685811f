//! The height and the normal of the ground under each point.
//!
//! A batch goes a strip of points at a time, in three stages. A SIMD kernel finds their cells. A
//! scalar loop reads and interpolates the samples there: it is kept short, so that the processor
//! can overlap many cache misses. Then another kernel turns gradients into normals.

use std::array::from_fn;
use std::slice;

use super::Terrain;
use crate::buffers::{Column, Points, Sink, Source};
use crate::driver::rows::{Run, share};
use crate::driver::strips::{STRIP, Strips};
use crate::driver::{Context, Pack, kernel, later, single};
use crate::grid::{Location, Locations, Locator};
use crate::math::{Vec3, World};
use crate::real::compiled;
use crate::simd::{Element, Lanes, Register, Task, dispatch};
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of points. They decide only when threads pay.
const HEIGHTS_COST: usize = 25;
const GROUND_COST: usize = 50;

/// Checks that the terrain fits the planet, and gives the locator for its arrays of samples.
fn sample_locator<'a, T: Element>(
    context: &'a Context<T>,
    terrain: &Terrain<T>,
) -> Result<Locator<'a, T>, Error> {
    terrain.check_fits(&context.sphere)?;
    Ok(Locator::of_corners(context, terrain.grid()))
}

/// Interpolates between the four samples around a location, each of which has `N` channels. The
/// result is NaN for a point that is not finite, since its index is past the end of `samples`.
#[inline(always)]
fn bilinear<T: Real, const N: usize>(
    Location { index, x, y }: Location<T>,
    samples: &[[T; N]],
    stride: u32,
) -> [T; N] {
    let stride = stride as usize;
    let Some(block) = samples.get(index as usize..).and_then(|rest| rest.get(..stride + 2)) else {
        return [T::from(f32::NAN); N];
    };
    let lerp = |from: [T; N], to: [T; N], t: T| from_fn(|i| from[i] + (to[i] - from[i]) * t);
    lerp(lerp(block[0], block[stride], y), lerp(block[1], block[stride + 1], y), x)
}

/// Runs [`bilinear`] for a strip of points, and writes each channel to its own column. The code is
/// scalar, but as a [`Task`] it is compiled with the back end's instruction set, which is faster.
struct Interpolate<'a, T, const N: usize> {
    locations: Locations<'a, T>,
    samples: &'a [[T; N]],
    out: [&'a mut [T]; N],
}

impl<T: Real, const N: usize> Task<T> for Interpolate<'_, T, N> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        let Self { locations, samples, mut out } = self;
        let len = out[0].len();
        assert!(len <= STRIP && out.iter().all(|column| column.len() == len));
        for row in 0..len {
            let channels = bilinear(locations.get(row), samples, locations.stride);
            for (column, value) in out.iter_mut().zip(channels) {
                column[row] = value;
            }
        }
    }
}

kernel!(Normal = normal(points: 3, heights: 1, gradients: 3) -> (out: 3), cost 6);

/// The unit normal in world space: the up vector, tilted downhill. `gradient` is in planet space,
/// and in height per radian.
#[inline(always)]
fn normal<L: Lanes>(
    world: World<'_, L>,
    point: Vec3<L>,
    height: L,
    gradient: Vec3<L>,
) -> impl Pack<L> {
    let up = world.up(world.offset(point));
    later!({
        let slope = world.planet_to_world(gradient) * world.inverse_radius();
        let relative_radius =
            (height * world.inverse_radius()).mul_add(world.face(), world.constant(1.0));
        // An interpolated gradient is not quite horizontal. The dot product removes its vertical
        // part.
        up.mul_add(relative_radius + slope.dot(up), -slope).scaled(world.prime()).direction()
    })
}

compiled! {
    pub(super) fn heights<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        points: Source<'_, T>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let locator = sample_locator(context, terrain)?;
        let points = Points::new("points", points)?;
        let mut out = out;
        let out = out.single(("points", points.len), "out")?;
        let samples = terrain.heights().as_chunks().0;
        share(context, HEIGHTS_COST, [out], &|start, [out]| {
            locator.each_strip(points.part(start, out.len()), |rows, locations| {
                let out = [&mut out[rows]];
                dispatch(context.backend, Interpolate { locations, samples, out });
            });
        });
        Ok(())
    }
}

compiled! {
    pub(super) fn height<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        point: [T; 3],
    ) -> Result<T, Error> {
        let locator = sample_locator(context, terrain)?;
        let samples = terrain.heights().as_chunks().0;
        let [height] = bilinear(locator.one(point), samples, locator.stride);
        Ok(height)
    }
}

compiled! {
    pub(super) fn ground<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        points: Source<'_, T>,
        heights: Sink<'_, T>,
        normals: Sink<'_, T>,
    ) -> Result<(), Error> {
        let locator = sample_locator(context, terrain)?;
        let points = Points::new("points", points)?;
        let mut heights = heights;
        let mut normals = normals;
        // An error must leave both outputs as they were. Sizing a `Vec` of heights changes it, so
        // that is the last step that can fail.
        normals.reserve(("points", points.len), "normals", 3)?;
        let heights = heights.single(("points", points.len), "heights")?;
        let mut outputs = [heights, &mut [], &mut [], &mut []];
        normals.lend(points.len, &mut outputs[1..]);

        share(
            context,
            GROUND_COST,
            outputs,
            &|start, [heights, mut normals @ ..]| {
                let points = points.part(start, heights.len());
                let mut gradients = Strips::<T, 3>::new();
                locator.each_strip(points, |rows, locations| {
                    let heights = &mut heights[rows.clone()];
                    let [x, y, z] = gradients.0.each_mut().map(|column| &mut column[..rows.len()]);
                    let samples = &terrain.heights_and_gradients;
                    let out = [&mut *heights, x, y, z];
                    dispatch(context.backend, Interpolate { locations, samples, out });
                    let [height, x, y, z] = [heights, x, y, z].map(|column| Column::Slice(column));
                    let points = points.columns.map(|column| column.skip(rows.start));
                    let inputs = [points[0], points[1], points[2], height, x, y, z];
                    let outputs = normals.each_mut().map(|column| &mut column[rows.clone()]);
                    Normal::run_here(context, &inputs, outputs);
                });
            },
        );
        Ok(())
    }
}

compiled! {
    pub(super) fn ground_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        point: [T; 3],
    ) -> Result<(T, [T; 3]), Error> {
        let locator = sample_locator(context, terrain)?;
        let [height, gradient @ ..] =
            &bilinear(locator.one(point), &terrain.heights_and_gradients, locator.stride);
        let inputs = [&point, slice::from_ref(height), gradient];
        Ok((*height, single::one::<T, Normal, 7, 3>(context, &inputs, &[])))
    }
}
