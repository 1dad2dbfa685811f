//! Changing the heights within a disc.

use std::f64::consts::FRAC_PI_2;
use std::ops::Range;

use super::Terrain;
use super::checks::{check_fits, check_height};
use super::region::{Region, Regions};
use crate::buffers::push;
use crate::driver::Context;
use crate::grid::{CubeGrid, CubePoint, FaceCoords, to_face};
use crate::kernels::distance::Distance;
use crate::kernels::geography::Up;
use crate::planet::finite;
use crate::real::compiled;
use crate::{Error, Planet, Real};

impl<T: Real> Terrain<T> {
    /// Gives a new height to each sample within `radius` of `center`, along the surface. `center`
    /// is in world space. `height` is called once for each, with the unit vector to it in planet
    /// space, its distance from `center`, and its present height.
    ///
    /// A disc that is narrower than a cell's diagonal may hold no sample, and then changes nothing.
    ///
    /// The cost is proportional to the area of the disc, and the result is the same as building a
    /// new terrain from the new heights. It returns the regions where a height or a normal may have
    /// changed, for a renderer to read again.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut terrain) = (Planet::new(500.0_f32)?, Terrain::from_fn(128, |_| 10.0)?);
    /// let impact = planet.north_pole();
    /// terrain.edit(&planet, impact, 20.0, |_, distance, height| {
    ///     height - 6.0 * (1.0 - (distance / 20.0).powi(2))
    /// })?;
    /// assert_eq!(planet.ground_height(&terrain, impact)?, 4.0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `center` is not finite, or `radius` is negative or NaN. If a new height is not finite, is
    /// so large that its square is not, or reaches the planet's centre. The terrain is then as it
    /// was.
    #[doc(alias("deform", "sculpt", "crater", "brush"))]
    pub fn edit(
        &mut self,
        planet: &Planet<T>,
        center: impl Into<[T; 3]>,
        radius: T,
        mut height: impl FnMut([T; 3], T, T) -> T,
    ) -> Result<Regions, Error> {
        let center = finite("center", planet.point_to_planet(finite("center", center.into())?))?;
        Error::unless(radius >= T::default(), "radius", "zero or more", radius)?;
        let identity = [0.0, 0.0, 0.0, 1.0].map(T::from);
        let at_rest = planet.with_center([T::default(); 3])?.with_rotation(identity)?;
        edit_disc(self, &at_rest.context, center, radius, &mut height)
    }
}

compiled! {
    /// `center` is in planet space, and `at_rest` is the planet unrotated at the origin.
    fn edit_disc<T>(
        terrain: &mut Terrain<T>,
        at_rest: &Context<T>,
        center: [T; 3],
        radius: T,
        height: &mut dyn FnMut([T; 3], T, T) -> T,
    ) -> Result<Regions, Error> {
        let sphere = &at_rest.sphere;
        let outward = Up::one(at_rest, center).map(|part| Into::<f64>::into(part * sphere.face));
        let angle = Into::<f64>::into(radius) / Into::<f64>::into(sphere.radius);

        // Every new height is checked before any is set, so that an error changes nothing.
        let grid = terrain.grid();
        terrain.pending_edits.clear();
        let regions = (0..6).map(|face| bounding_region(grid, face, outward, angle));
        for coords in regions.flat_map(|region| region.all_coords()) {
            let corner = CubePoint::corner(grid, coords);
            let direction = terrain.direction_to(corner).map(T::from_f64);
            let [distance] = Distance::one(at_rest, center, direction);
            if distance <= radius && corner.on_first_face() == coords {
                let new = height(direction, distance, terrain.height_at(corner));
                check_height("height", new, format_args!("toward {direction:.4?}"))?;
                check_fits("height", sphere, new)?;
                push(&mut terrain.pending_edits, (corner, new))?;
            }
        }
        Ok(apply_pending_edits(terrain))
    }
}

/// Sets the pending heights, and brings up to date all that depends on them.
fn apply_pending_edits<T: Real>(terrain: &mut Terrain<T>) -> Regions {
    let mut regions = [const { None }; 6];
    for at in 0..terrain.pending_edits.len() {
        let (corner, height) = terrain.pending_edits[at];
        terrain.set_height(corner, height);
        // A sample's gradient depends on those next to it, on any face.
        let nearby = corner.stencil().into_iter().flatten().chain([corner]);
        for coords in nearby.flat_map(CubePoint::on_each_face) {
            extend_region(&mut regions[coords.face as usize], coords);
        }
    }
    let regions = Regions::new(regions);
    regions.iter().for_each(|region| terrain.refresh(region));
    regions
}

/// Grows `region` to hold `coords`.
fn extend_region(region: &mut Option<Region>, FaceCoords { face, column, row }: FaceCoords) {
    let region = region.get_or_insert(Region { face, columns: column..column, rows: row..row });
    for (range, index) in [(&mut region.columns, column), (&mut region.rows, row)] {
        *range = range.start.min(index)..range.end.max(index + 1);
    }
}

/// A rectangle that holds every sample of a face within `angle` of the unit vector `center`. It has
/// a margin, so that an edit's result cannot depend on the standard library's trigonometry, whose
/// rounding differs between platforms.
fn bounding_region(grid: CubeGrid, face: u32, center: [f64; 3], angle: f64) -> Region {
    let [x, y, outward] = to_face(face, center);
    let resolution = f64::from(grid.resolution());
    let line_at = |radians: f64| (radians / FRAC_PI_2 + 0.5) * resolution;
    let sin_angle = (angle + 1e-5).min(FRAC_PI_2).sin();
    // A column's angle is a longitude about the axis that rows count along, and the reverse. So
    // each range is the span of longitudes that the disc covers, which is all of them if the disc
    // comes close to that axis.
    let lines = |along: f64| -> Range<u32> {
        let from_axis = along.hypot(outward);
        if sin_angle >= from_axis * 0.999 {
            return 0..grid.resolution() + 1;
        }
        let middle = along.atan2(outward);
        let half_width = (sin_angle / from_axis).asin();
        let [start, end] = [line_at(middle - half_width), line_at(middle + half_width) + 2.0];
        start as u32..end.min(resolution + 1.0) as u32
    };
    Region { face, columns: lines(x), rows: lines(y) }
}
