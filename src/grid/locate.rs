//! Finds the cell under each point, and where in that cell the point is.
//!
//! Values on the grid are stored as one row-major array, with the faces one after another. Each
//! face takes `stride` rows of `stride` values. The stride is the resolution where there is a value
//! for each cell, and one more where there is a value for each corner.

use std::array::from_fn;
use std::ops::Range;

use super::numbering::{CubeGrid, NO_CELL};
use super::projection::{CubeFace, as_id, clamp_to_face, face_position, face_tangents, round_down};
use crate::buffers::{Points, Source, make_room};
use crate::driver::rows::share;
use crate::driver::strips::{STRIP, Strips, strips, with_constants};
use crate::driver::{Context, Kernel, Pack, kernel, later, single};
use crate::math::{Vec3, World};
use crate::real::{Bits, compiled};
use crate::simd::{Element, Lanes};
use crate::{Error, Real};

/// Where a point is on the grid.
#[derive(Clone, Copy)]
pub(crate) struct Location<T> {
    /// The array index of the cell, or of the corner where its column and row start. It is
    /// [`NO_CELL`] for a point that is not finite.
    pub index: u32,
    /// How far across the cell the point is, from 0 to 1, as the columns and the rows count.
    pub x: T,
    pub y: T,
}

/// A [`Location`] as the kernel gives it. An index can be too large for `f32` lanes to compute
/// exactly, so it comes in two parts, which scalar code combines.
#[derive(Clone, Copy)]
struct RawLocation<V> {
    /// `face * stride + row`, as an id. It is 0 for a point that is not finite.
    array_row: V,
    /// An id too. It is [`NO_CELL`] for a point that is not finite.
    column: V,
    x: V,
    y: V,
}

impl<V> RawLocation<V> {
    #[inline(always)]
    fn from_columns([array_row, column, x, y]: [V; 4]) -> Self {
        Self { array_row, column, x, y }
    }
}

impl<L: Lanes> Pack<L> for RawLocation<L> {
    const WIDTH: usize = 4;

    #[inline(always)]
    fn pack(self, columns: &mut [L]) {
        [self.array_row, self.column, self.x, self.y].pack(columns);
    }
}

impl<T: Real> RawLocation<T> {
    #[inline(always)]
    fn to_location(self, stride: u32) -> Location<T> {
        let Self { array_row, column, x, y } = self;
        Location { index: array_row.to_id() * stride + column.to_id(), x, y }
    }
}

kernel!(Locate = locate(points: 3, resolution: 1, stride: 1) -> (raw_location: 4), cost 9);

#[inline(always)]
fn locate<L: Lanes>(world: World<'_, L>, point: Vec3<L>, resolution: L, stride: L) -> impl Pack<L> {
    let direction = world.world_to_planet(world.offset(point).vector);
    let face = CubeFace::of(direction);
    let tangents = face_tangents(face.to_local(direction));
    let face = face.number();
    later!({
        let [x, y] = face_position(tangents, resolution);
        let column = round_down(clamp_to_face(x, resolution));
        let row = round_down(clamp_to_face(y, resolution));
        let finite = x.eq(x);
        let array_row = L::select(finite, face.mul_add(stride, row), world.constant(0.0));
        let no_cell = L::splat(world.token, L::Scalar::from_id(NO_CELL));
        RawLocation {
            array_row: as_id(array_row),
            column: L::select(finite, as_id(column), no_cell),
            x: x - column,
            y: y - row,
        }
    })
}

/// Finds the [`Location`]s of points in one array of values on a grid.
#[derive(Clone, Copy)]
pub(crate) struct Locator<'a, T> {
    context: &'a Context<T>,
    grid: CubeGrid,
    pub stride: u32,
}

impl<'a, T: Element> Locator<'a, T> {
    /// For an array with a value for each cell, where an index is a cell's number.
    #[inline]
    pub fn of_cells(context: &'a Context<T>, grid: CubeGrid) -> Self {
        Self { context, grid, stride: grid.resolution() }
    }

    /// For an array with a value for each corner of each face.
    #[inline]
    pub fn of_corners(context: &'a Context<T>, grid: CubeGrid) -> Self {
        Self { context, grid, stride: grid.resolution() + 1 }
    }

    /// The arguments of [`locate`] that follow the point.
    #[inline]
    fn constants(self) -> [T; 2] {
        [self.grid.resolution_as(), T::from(self.stride as f32)]
    }

    /// Locates one point.
    #[inline]
    pub fn one(self, point: [T; 3]) -> Location<T> {
        let row = single::one::<T, Locate, 5, 4>(self.context, &[&point, &self.constants()], &[]);
        RawLocation::from_columns(row).to_location(self.stride)
    }

    /// Locates points a strip at a time. `read` gets each strip's rows and their locations.
    #[inline]
    pub fn each_strip(
        self,
        points: Points<'_, T>,
        mut read: impl FnMut(Range<usize>, Locations<'_, T>),
    ) {
        let mut results = Strips::new();
        for rows in strips(points.len) {
            let inputs = with_constants(&points.columns, rows.start, &self.constants());
            results.fill::<Locate, 5>(self.context, &inputs, 0..rows.len());
            read(rows, Locations { results: &results, stride: self.stride });
        }
    }
}

/// The [`Location`]s of one strip of points.
#[derive(Clone, Copy)]
pub(crate) struct Locations<'a, T> {
    results: &'a Strips<T, 4>,
    pub stride: u32,
}

impl<T: Real> Locations<'_, T> {
    /// `row` counts from the start of the strip.
    #[inline(always)]
    pub fn get(self, row: usize) -> Location<T> {
        let columns = from_fn(|column| self.results.0[column][row]);
        RawLocation::from_columns(columns).to_location(self.stride)
    }
}

compiled! {
    pub(super) fn cells<T>(
        context: &Context<T>,
        grid: CubeGrid,
        points: Source<'_, T>,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        let points = Points::new("points", points)?;
        make_room(out, points.len)?;
        share(context, Locate::COST, [out], &|start, [out]| {
            let locator = Locator::of_cells(context, grid);
            locator.each_strip(points.part(start, out.len()), |rows, locations| {
                for (cell, row) in out[rows].iter_mut().zip(0..STRIP) {
                    *cell = locations.get(row).index;
                }
            });
        });
        Ok(())
    }
}

compiled! {
    pub(super) fn cell<T>(context: &Context<T>, grid: CubeGrid, point: [T; 3]) -> u32 {
        Locator::of_cells(context, grid).one(point).index
    }
}
