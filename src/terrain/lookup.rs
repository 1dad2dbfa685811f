//! The cell and the ground under each point.
//!
//! A strip of points is located in lanes, and then read from the terrain in a short scalar loop,
//! which lets the processor wait for many distant samples at once.

use std::array::from_fn;
use std::ops::Range;

use crate::buffers::{Column, Points, Sink, Source, make_room};
use crate::driver::rows::{Run, share};
use crate::driver::strips::{STRIP, Strips, strips, with_constants};
use crate::driver::{Context, Kernel, single};
use crate::grid::numbering::Place;
use crate::grid::scatter::{CellCenter, Locate, Normal};
use crate::real::Bits;
use crate::real::compiled;
use crate::simd::{Element, Register, Task, dispatch};
use crate::{CubeGrid, Terrain};
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of rows, as [`Kernel::COST`].
const CENTERS_COST: usize = 40;
const HEIGHTS_COST: usize = 25;
const GROUND_COST: usize = 50;

/// One row of [`Locate`]'s results.
#[derive(Clone, Copy)]
struct Location<T> {
    /// Of the cell, or of the sample at its lowest corner.
    index: u32,
    across: [T; 2],
}

impl<T: Real> Location<T> {
    #[inline(always)]
    fn new([line, column, x, y]: [T; 4], stride: u32) -> Self {
        Self { index: line.to_id() * stride + column.to_id(), across: [x, y] }
    }

    /// The bilinear blend of the four samples around it, or NaN if it is nowhere.
    #[inline(always)]
    fn blend<const N: usize>(self, samples: &[[T; N]], stride: u32) -> [T; N] {
        let stride = stride as usize;
        let Some(block) =
            samples.get(self.index as usize..).and_then(|rest| rest.get(..stride + 2))
        else {
            return [T::from(f32::NAN); N];
        };
        let [x, y] = self.across;
        let mix =
            |from: [T; N], to: [T; N], share: T| from_fn(|i| from[i] + (to[i] - from[i]) * share);
        mix(mix(block[0], block[stride], y), mix(block[1], block[stride + 1], y), x)
    }
}

/// Finds points on a grid whose faces are `stride` by `stride` in memory.
#[derive(Clone, Copy)]
struct Locator<'a, T> {
    context: &'a Context<T>,
    grid: CubeGrid,
    stride: u32,
}

impl<'a, T: Element> Locator<'a, T> {
    fn of_cells(context: &'a Context<T>, grid: CubeGrid) -> Self {
        Self { context, grid, stride: grid.resolution() }
    }

    fn of_samples(context: &'a Context<T>, terrain: &Terrain<T>) -> Result<Self, Error> {
        terrain.check_fits(&context.sphere)?;
        Ok(Self { context, grid: terrain.grid(), stride: terrain.side() })
    }

    fn constants(self) -> [T; 2] {
        [self.grid.resolution_as(), T::from(self.stride as f32)]
    }

    fn one(self, point: [T; 3]) -> Location<T> {
        let row = single::one::<T, Locate, 5, 4>(self.context, &[&point, &self.constants()], &[]);
        Location::new(row, self.stride)
    }

    /// Locates points a strip at a time, and hands each strip to `read`.
    fn each_strip(self, points: Points<'_, T>, mut read: impl FnMut(Range<usize>, Located<'_, T>)) {
        let mut results = Strips::new();
        for rows in strips(points.len) {
            let inputs = with_constants(&points.columns, rows.start, &self.constants());
            results.fill::<Locate, 5>(self.context, &inputs, 0..rows.len());
            read(rows, Located { results: &results, stride: self.stride });
        }
    }
}

/// A strip of [`Location`]s.
#[derive(Clone, Copy)]
struct Located<'a, T> {
    results: &'a Strips<T, 4>,
    stride: u32,
}

impl<T: Real> Located<'_, T> {
    #[inline(always)]
    fn get(self, row: usize) -> Location<T> {
        Location::new(from_fn(|column| self.results.0[column][row]), self.stride)
    }
}

/// Blends a strip's samples. It has no lanes of its own, but gains from a back end's instructions.
struct Blend<'a, T, const N: usize> {
    located: Located<'a, T>,
    samples: &'a [[T; N]],
    out: [&'a mut [T]; N],
}

impl<T: Real, const N: usize> Task<T> for Blend<'_, T, N> {
    type Output = ();

    #[inline(always)]
    fn run<R: Register<Scalar = T>>(self, _: R::Token) {
        let Self { located, samples, mut out } = self;
        let len = out[0].len();
        assert!(len <= STRIP && out.iter().all(|column| column.len() == len));
        for row in 0..len {
            let blended = located.get(row).blend(samples, located.stride);
            for (column, value) in out.iter_mut().zip(blended) {
                column[row] = value;
            }
        }
    }
}

compiled! {
    pub fn cells<T>(
        context: &Context<T>,
        grid: CubeGrid,
        points: Source<'_, T>,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let points = Points::new("points", points)?;
        make_room(out, points.len)?;
        share(context, Locate::COST, [out], &|start, [out]| {
            Locator::of_cells(context, grid).each_strip(points.part(start, out.len()), |rows, located| {
                for (cell, row) in out[rows].iter_mut().zip(0..STRIP) {
                    *cell = located.get(row).index;
                }
            });
        });
        Ok(())
    }
}

compiled! {
    pub fn cell<T>(context: &Context<T>, grid: CubeGrid, point: [T; 3]) -> u32 {
        Locator::of_cells(context, grid).one(point).index
    }
}

/// [`CellCenter`]'s first three arguments, which are NaN if there is no such cell.
fn place_of<T: Real>(grid: CubeGrid, cell: u32) -> [T; 3] {
    let numbers = |Place { face, column, row }| [face, column, row].map(|number| number as f32);
    grid.place(cell).map_or([f32::NAN; 3], numbers).map(T::from)
}

compiled! {
    /// The centres of `cells`, or of every cell.
    pub fn centers<T>(
        context: &Context<T>,
        grid: CubeGrid,
        cells: Option<&[u32]>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let rows = cells.map_or(("grid", grid.cell_count()), |cells| ("cells", cells.len()));
        let mut out = out;
        out.reserve(rows, "out", 3)?;
        let mut columns: [&mut [T]; 3] = Default::default();
        out.lend(rows.1, &mut columns);
        share(context, CENTERS_COST, columns, &|start, mut columns| {
            let mut places = Strips::<T, 3>::new();
            for rows in strips(columns[0].len()) {
                for (at, row) in (start + rows.start..start + rows.end).enumerate() {
                    places.set(at, place_of(grid, cells.map_or(row as u32, |cells| cells[row])));
                }
                let inputs = with_constants(&places.columns(), 0, &[grid.resolution_as()]);
                let outputs = columns.each_mut().map(|column| &mut column[rows.clone()]);
                CellCenter::run_here(context, &inputs, outputs);
            }
        });
        Ok(())
    }
}

compiled! {
    pub fn center<T>(context: &Context<T>, grid: CubeGrid, cell: u32) -> [T; 3] {
        single::one::<T, CellCenter, 4, 3>(
            context,
            &[&place_of(grid, cell), &[grid.resolution_as()]],
            &[],
        )
    }
}

compiled! {
    pub fn heights<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        points: Source<'_, T>,
        out: Sink<'_, T>,
    ) -> Result<(), Error> {
        let locator = Locator::of_samples(context, terrain)?;
        let points = Points::new("points", points)?;
        let mut out = out;
        let out = out.single(("points", points.len), "out")?;
        let samples = terrain.heights().as_chunks().0;
        share(context, HEIGHTS_COST, [out], &|start, [out]| {
            locator.each_strip(points.part(start, out.len()), |rows, located| {
                dispatch(context.backend, Blend { located, samples, out: [&mut out[rows]] });
            });
        });
        Ok(())
    }
}

compiled! {
    pub fn height<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        point: [T; 3],
    ) -> Result<T, Error> {
        let locator = Locator::of_samples(context, terrain)?;
        let [height] = locator.one(point).blend(terrain.heights().as_chunks().0, locator.stride);
        Ok(height)
    }
}

compiled! {
    pub fn ground<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        points: Source<'_, T>,
        heights: Sink<'_, T>,
        normals: Sink<'_, T>,
    ) -> Result<(), Error> {
        let locator = Locator::of_samples(context, terrain)?;
        let points = Points::new("points", points)?;
        let mut heights = heights;
        let mut normals = normals;
        // Making room in a `Vec` changes it, so the heights come last.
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
                locator.each_strip(points, |rows, located| {
                    let heights = &mut heights[rows.clone()];
                    let [x, y, z] = gradients.0.each_mut().map(|column| &mut column[..rows.len()]);
                    dispatch(
                        context.backend,
                        Blend { located, samples: &terrain.slopes, out: [heights, x, y, z] },
                    );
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
    pub fn ground_one<T>(
        context: &Context<T>,
        terrain: &Terrain<T>,
        point: [T; 3],
    ) -> Result<(T, [T; 3]), Error> {
        let locator = Locator::of_samples(context, terrain)?;
        let slope = locator.one(point).blend(&terrain.slopes, locator.stride);
        Ok((slope[0], single::one::<T, Normal, 7, 3>(context, &[&point, &slope], &[])))
    }
}
