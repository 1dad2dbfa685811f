//! The constructors that take an image of the whole world. `resample.rs` does the resampling.

use super::{Terrain, resample};
use crate::{Error, Planet, Real};

impl<T: Real> Terrain<T> {
    /// The terrain of an equirectangular image, `width` pixels wide and top row first, laid out as
    /// `planet`'s [`to_map`](Planet::to_map): longitude -180 is at the left edge, and the north
    /// pole at the top. It is not mirrored, outside or inside.
    ///
    /// The image wraps at its sides. The grid is as fine as the image is at the equator: its
    /// resolution is a quarter of the width or half of the rows, whichever is more.
    ///
    /// Each sample is a weighted mean of the image within a cell's width of it. So every pixel
    /// counts by its area, however the pixels crowd toward the poles, and no height is beyond those
    /// of the image. That blurs: a peak of one pixel keeps its volume, but spreads up to two cells
    /// each way and keeps as little as a quarter of its height at the equator, and less toward the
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
    #[doc(alias("from_image", "from_heightmap", "equirectangular"))]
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
        // Map coordinates are computed in `f64` even for an `f32` terrain, because `f32` resolves
        // positions within one pixel of a large image too coarsely.
        let globe =
            Planet::<f64>::new(1.0)?.with_axes(planet.axes()).with_backend(planet.backend())?;
        let globe = if planet.is_inverted() { globe.inverted() } else { globe };
        resample::terrain(&planet.context.sphere, &globe.context, width, heights, resolution)
    }
}
