//! The calls on a terrain that need a planet.

use super::{Planet, finite};
use crate::ground::{edit, map};
use crate::{Error, Real, Region, Terrain};

impl<T: Real> Terrain<T> {
    /// The terrain of an equirectangular image, `width` pixels wide and top row first, laid out as
    /// `planet`'s [`to_map`](Planet::to_map): longitude -180 is at the left edge, and the north
    /// pole at the top. It is not mirrored on either face.
    ///
    /// Each pixel is the height at its middle. The image wraps at its sides, and each pole has the
    /// mean of the row beside it. The grid is as fine as the image is at the equator: its
    /// resolution is a quarter of the width or half of the rows, whichever is more.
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
        // In `f64` even for `f32`, since a pixel of a large image is few of its steps wide.
        let globe =
            Planet::<f64>::new(1.0)?.with_axes(planet.axes()).with_backend(planet.backend())?;
        let globe = if planet.is_inverted() { globe.inverted() } else { globe };
        map::terrain(&planet.context.sphere, &globe.context, width, heights)
    }

    /// Gives a new height to each sample within `radius` of `center`, along the surface. `center`
    /// is in world space. `height` is called once for each, with the unit vector to it in planet
    /// space, its distance from `center`, and its present height.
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
    ) -> Result<&[Region], Error> {
        let center = finite("center", planet.point_to_planet(finite("center", center.into())?))?;
        Error::unless(radius >= T::default(), "radius", "zero or more", radius)?;
        let identity = [0.0, 0.0, 0.0, 1.0].map(T::from);
        let at_rest = planet.with_center([T::default(); 3])?.with_rotation(identity)?;
        edit::disc(self, &at_rest.context, center, radius, &mut height)?;
        Ok(self.changed())
    }
}
