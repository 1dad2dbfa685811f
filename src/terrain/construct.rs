//! The constructors that need no planet: a terrain that is flat, or from a function, or from saved
//! heights.

use super::checks::check_height;
use super::{Region, Terrain};
use crate::grid::{CubeGrid, CubePoint};
use crate::real::compiled;
use crate::{Error, Real};

impl<T: Real> Terrain<T> {
    /// The bare sphere: height 0 everywhere. Rays and sight on it are computed in closed form. It
    /// has only one cell on each face, so use [`Self::from_fn`] for level ground that you will
    /// edit.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, sea) = (Planet::new(500.0_f32)?, Terrain::flat());
    /// assert_eq!(planet.cast_ray(&sea, [0.0, 600.0, 0.0], [0.0, -1.0, 0.0], 1000.0)?, 100.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flat() -> Self {
        CubeGrid::new(1).and_then(Self::zeroed).expect("room for 24 samples")
    }

    /// Samples `height` at the corners of a grid with `resolution` cells along each edge of the
    /// cube. It is called once for each corner, with the unit vector to it in planet space.
    ///
    /// ```
    /// let ridges = planetoid::Terrain::<f32>::from_fn(64, |[x, _, _]| 5.0 * (30.0 * x).sin())?;
    /// assert!(ridges.highest() > 4.99);
    /// # Ok::<(), planetoid::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `resolution` is 0 or above [`Self::MAX_RESOLUTION`]. If a height is not finite, or so
    /// large that its square is not.
    pub fn from_fn(resolution: u32, mut height: impl FnMut([T; 3]) -> T) -> Result<Self, Error> {
        sampled(resolution, &mut |direction| height(direction.map(T::from_f64)))
    }

    /// The terrain with these [`Self::heights`], as from a saved game.
    ///
    /// ```
    /// # use planetoid::Terrain;
    /// let terrain = Terrain::<f32>::from_fn(8, |[x, y, _]| x * y)?;
    /// assert_eq!(Terrain::from_heights(8, terrain.heights())?, terrain);
    /// # Ok::<(), planetoid::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`Self::from_fn`]. If there are not `6 * (resolution + 1)²` heights, or two faces
    /// disagree about a sample that they share.
    pub fn from_heights(resolution: u32, heights: &[T]) -> Result<Self, Error> {
        copied(resolution, heights)
    }
}

impl<T: Real> Default for Terrain<T> {
    /// [`Terrain::flat`].
    fn default() -> Self {
        Self::flat()
    }
}

/// The grid for a terrain, whose limit on resolution is lower than a bare grid's.
fn terrain_grid(resolution: u32) -> Result<CubeGrid, Error> {
    let valid = (1..=Terrain::<f32>::MAX_RESOLUTION).contains(&resolution);
    Error::unless(valid, "resolution", "from 1 to 4096", resolution)?;
    CubeGrid::new(resolution)
}

compiled! {
    /// Builds a terrain by calling `height` with the direction to each sample. A sample that faces
    /// share gets one call, from the first of them.
    pub(super) fn sampled<T>(
        resolution: u32,
        height: &mut dyn FnMut([f64; 3]) -> T,
    ) -> Result<Terrain<T>, Error> {
        let grid = terrain_grid(resolution)?;
        let mut terrain = Terrain::zeroed(grid)?;
        for coords in terrain.faces().iter().flat_map(Region::all_coords) {
            let corner = CubePoint::corner(grid, coords);
            if corner.on_first_face() == coords {
                let direction = terrain.direction_to(corner);
                let height = height(direction);
                check_height("height", height, format_args!("toward {direction:.4?}"))?;
                terrain.set_height(corner, height);
            }
        }
        Ok(terrain.refreshed())
    }
}

compiled! {
    /// The body of [`Terrain::from_heights`].
    fn copied<T>(resolution: u32, heights: &[T]) -> Result<Terrain<T>, Error> {
        let grid = terrain_grid(resolution)?;
        let expected = 6 * (resolution as usize + 1).pow(2);
        if heights.len() != expected {
            return Err(Error::LengthMismatch {
                argument: "heights",
                len: heights.len(),
                other: "resolution",
                expected,
            });
        }
        let mut terrain = Terrain::zeroed(grid)?;
        terrain.mipmap.samples_mut().copy_from_slice(heights);
        for (index, coords) in terrain.faces().iter().flat_map(Region::all_coords).enumerate() {
            let height = heights[index];
            check_height("heights", height, format_args!("at index {index}"))?;
            let first = terrain.index(CubePoint::corner(grid, coords).on_first_face());
            Error::unless(
                height == heights[first],
                "heights",
                "the same on each face that shares a sample",
                format_args!(
                    "{:?} at index {first} and {height:?} at index {index}",
                    heights[first]
                ),
            )?;
        }
        Ok(terrain.refreshed())
    }
}
