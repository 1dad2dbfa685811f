//! The calls on a terrain that need a planet.

use super::{edit, map};
use crate::Planet;
use crate::planet::finite;
use crate::{Error, Real, Regions, Terrain};

impl<T: Real> Terrain<T> {
    /// The terrain of an equirectangular image, `width` pixels wide and top row first, laid out as
    /// `planet`'s [`to_map`](Planet::to_map): longitude -180 is at the left edge, and the north
    /// pole at the top. It is not mirrored on either face.
    ///
    /// The image wraps at its sides. The grid is as fine as the image is at the equator: its
    /// resolution is a quarter of the width or half of the rows, whichever is more.
    ///
    /// Each sample is a weighted mean of the image within a cell's width of it. So every pixel
    /// counts by its area, however the pixels crowd toward the poles, and no height is beyond those
    /// of the image. That blurs: a peak of one pixel keeps its volume, but spreads up to two cells
    /// each way and keeps a quarter to a half of its height at the equator, and less toward the
    /// poles. For sharper ground, use [`Self::from_map_with_resolution`].
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(500.0_f32)?;
    /// let image = [[9.0; 8], [9.0; 8], [-4.0; 8], [-4.0; 8]];
    /// let terrain = Terrain::from_map(&planet, 8, image.as_flattened())?;
    /// assert_eq!(planet.ground_height(&terrain, planet.north_pole())?, 9.0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `heights` is not one or more whole rows, or the image is more than 16,384 pixels wide or
    /// 8,192 high. If a height is not finite, is so large that its square is not, or reaches the
    /// planet's centre.
    pub fn from_map(planet: &Planet<T>, width: usize, heights: &[T]) -> Result<Self, Error> {
        Self::resampled(planet, width, heights, None)
    }

    /// [`Self::from_map`] on a grid with `resolution` cells along each edge of the cube.
    ///
    /// A coarser grid blurs more. On a finer one the ground tends to the bilinear blend of the
    /// pixels, in which each is the height at its middle.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut image) = (Planet::new(500.0_f32)?, [[0.0; 16]; 8]);
    /// image[3][8] = 100.0;
    /// let blurred = Terrain::from_map(&planet, 16, image.as_flattened())?;
    /// let sharp = Terrain::from_map_with_resolution(&planet, 16, image.as_flattened(), 64)?;
    /// assert!(blurred.highest() < 30.0 && sharp.highest() > 95.0);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::from_map`]. If `resolution` is 0 or above [`Self::MAX_RESOLUTION`].
    pub fn from_map_with_resolution(
        planet: &Planet<T>,
        width: usize,
        heights: &[T],
        resolution: u32,
    ) -> Result<Self, Error> {
        Self::resampled(planet, width, heights, Some(resolution))
    }

    fn resampled(
        planet: &Planet<T>,
        width: usize,
        heights: &[T],
        resolution: Option<u32>,
    ) -> Result<Self, Error> {
        // In `f64` even for `f32`, since a pixel of a large image is few of its steps wide.
        let globe =
            Planet::<f64>::new(1.0)?.with_axes(planet.axes()).with_backend(planet.backend())?;
        let globe = if planet.is_inverted() { globe.inverted() } else { globe };
        map::terrain(&planet.context.sphere, &globe.context, width, heights, resolution)
    }

    /// Gives a new height to each sample within `radius` of `center`, along the surface. `center`
    /// is in world space. `height` is called once for each, with the unit vector to it in planet
    /// space, its distance from `center`, and its present height.
    ///
    /// A disc that is narrower than a cell may hold no sample, and then changes nothing.
    ///
    /// The cost follows the area of the disc, and the result is that of building the terrain anew.
    /// It returns where a height or a normal may have changed, for a renderer to read again.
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
        edit::disc(self, &at_rest.context, center, radius, &mut height)
    }
}
