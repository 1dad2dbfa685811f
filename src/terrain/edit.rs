//! Changing the heights within a disc.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::region::{Region, Regions};
use super::samples::{Terrain, check_fits, check_height};
use crate::buffers::push;
use crate::driver::Context;
use crate::grid::{CubeGrid, CubePoint, FaceCoords, to_face};
use crate::kernels::distance::Distance;
use crate::kernels::geography::Up;
use crate::real::compiled;
use crate::{Error, Real};

compiled! {
    /// `center` is in planet space, and `at_rest` is the planet unrotated at the origin.
    pub fn disc<T>(
        terrain: &mut Terrain<T>,
        at_rest: &Context<T>,
        center: [T; 3],
        radius: T,
        height: &mut dyn FnMut([T; 3], T, T) -> T,
    ) -> Result<Regions, Error> {
        let sphere = &at_rest.sphere;
        let outward = Up::one(at_rest, center).map(|part| Into::<f64>::into(part * sphere.face));
        let angle = Into::<f64>::into(radius) / Into::<f64>::into(sphere.radius);

        // Every new height is checked before any is set.
        let grid = terrain.grid();
        terrain.pending.clear();
        for coords in (0..6).flat_map(|face| around(grid, face, outward, angle).all_coords()) {
            let corner = CubePoint::corner(grid, coords);
            let direction = terrain.direction_to(corner).map(T::from_f64);
            let [distance] = Distance::one(at_rest, center, direction);
            if distance <= radius && corner.on_first_face() == coords {
                let new = height(direction, distance, terrain.height_at(corner));
                check_height("height", new, format_args!("toward {direction:.4?}"))?;
                check_fits("height", sphere, new)?;
                push(&mut terrain.pending, (corner, new))?;
            }
        }
        Ok(commit(terrain))
    }
}

/// Sets the pending heights, and brings up to date all that depends on them.
fn commit<T: Real>(terrain: &mut Terrain<T>) -> Regions {
    let mut regions = [const { None }; 6];
    for at in 0..terrain.pending.len() {
        let (corner, height) = terrain.pending[at];
        terrain.set_height(corner, height);
        // A sample's gradient depends on those next to it, on any face.
        let nearby = corner.stencil().into_iter().flatten().chain([corner]);
        for coords in nearby.flat_map(CubePoint::on_each_face) {
            include(&mut regions[coords.face as usize], coords);
        }
    }
    let regions = Regions::new(regions);
    regions.iter().for_each(|region| terrain.refresh(region));
    regions
}

/// Grows `region` to hold `place`.
fn include(region: &mut Option<Region>, FaceCoords { face, column, row }: FaceCoords) {
    let region = region.get_or_insert(Region { face, columns: column..column, rows: row..row });
    for (range, index) in [(&mut region.columns, column), (&mut region.rows, row)] {
        *range = range.start.min(index)..range.end.max(index + 1);
    }
}

/// A rectangle that holds every sample of a face within `angle` of the unit vector `center`. It has
/// a margin, so that the standard library's rounding decides nothing.
fn around(grid: CubeGrid, face: u32, center: [f64; 3], angle: f64) -> Region {
    let [x, y, outward] = to_face(face, center);
    let resolution = f64::from(grid.resolution());
    let line_at = |radians: f64| (radians / FRAC_PI_2 + 0.5) * resolution;
    let reach = (angle + 1e-5).min(FRAC_PI_2).sin();
    // Each of the grid's angles is a longitude, about the axis that the other one counts along.
    let lines = |along: f64| -> Range<u32> {
        let from_axis = along.hypot(outward);
        if reach >= from_axis * 0.999 {
            return 0..grid.resolution() + 1;
        }
        let middle = along.atan2(outward);
        let spread = (reach / from_axis).asin();
        let [start, end] = [line_at(middle - spread), line_at(middle + spread) + 2.0];
        start as u32..end.min(resolution + 1.0) as u32
    };
    Region { face, columns: lines(x), rows: lines(y) }
}
