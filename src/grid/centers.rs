//! The point of the surface in the middle of a cell.

use super::numbering::{CubeGrid, FaceCoords};
use super::projection::CubeFace;
use crate::buffers::Sink;
use crate::driver::rows::{Run, share};
use crate::driver::strips::{Strips, strips, with_constants};
use crate::driver::{Context, kernel, single};
use crate::math::{Vec3, World, sin_cos_within_90};
use crate::real::compiled;
use crate::simd::Lanes;
use crate::{Error, Real};

/// Roughly the nanoseconds for a vector of cells. It decides only when threads pay.
const CENTERS_COST: usize = 40;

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

/// The angle from the middle of a face to the middle of one of its columns or rows.
#[inline(always)]
fn degrees_to_middle<L: Lanes>(index: L, resolution: L) -> L {
    let half_cells = (index + index) + (index.constant(1.0) - resolution);
    half_cells * index.constant(45.0) / resolution
}

/// A cell's face, column and row as arguments for [`CellCenter`]. They are NaN if there is no such
/// cell.
fn float_coords<T: Real>(grid: CubeGrid, cell: u32) -> [T; 3] {
    let numbers =
        |FaceCoords { face, column, row }| [face, column, row].map(|number| number as f32);
    grid.coords_of(cell).map_or([f32::NAN; 3], numbers).map(T::from)
}

compiled! {
    /// The centres of `cells`, or of every cell if that is `None`.
    pub(super) fn centers<T>(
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
            let mut coords = Strips::<T, 3>::new();
            for rows in strips(columns[0].len()) {
                for (at, row) in (start + rows.start..start + rows.end).enumerate() {
                    let cell = cells.map_or(row as u32, |cells| cells[row]);
                    coords.set(at, float_coords(grid, cell));
                }
                let inputs = with_constants(&coords.columns(), 0, &[grid.resolution_as()]);
                let outputs = columns.each_mut().map(|column| &mut column[rows.clone()]);
                CellCenter::run_here(context, &inputs, outputs);
            }
        });
        Ok(())
    }
}

compiled! {
    pub(super) fn center<T>(context: &Context<T>, grid: CubeGrid, cell: u32) -> [T; 3] {
        single::one::<T, CellCenter, 4, 3>(
            context,
            &[&float_coords(grid, cell), &[grid.resolution_as()]],
            &[],
        )
    }
}
