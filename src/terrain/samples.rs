//! A terrain's samples, and what is derived from them.

use std::array::from_fn;
use std::fmt;

use super::bounds::min_max::Extremes;
use super::bounds::mipmap::Levels;
use crate::Region;
use crate::buffers::{copy_of, make_room, or_panic};
use crate::grid::{CubeGrid, CubePoint, FaceCoords};
use crate::math::Sphere;
use crate::real::compiled;
use crate::{Error, Real};

/// The height of the ground all over a planet.
///
/// It has a sample at each corner of a [`CubeGrid`]'s cells, and is bilinear between them in the
/// grid's two angles. Faces share the samples on their edges, so the ground has no seam. Heights
/// are along up: on an inverted planet, hills reach toward the centre.
///
/// It lies in planet space, so it turns and moves with whichever planet it is used with. It takes
/// about `40 * resolution²` values of `T`: 42 MB at 512 in `f32`.
///
/// ```
/// use planetoid::{Planet, Terrain};
///
/// let planet = Planet::new(500.0_f32)?;
/// let terrain = Terrain::from_fn(64, |[_, y, _]| 20.0 * y)?;
/// assert_eq!(planet.ground_height(&terrain, planet.north_pole())?, 20.0);
/// # Ok::<(), planetoid::Error>(())
/// ```
pub struct Terrain<T> {
    grid: CubeGrid,
    tangents: Vec<f64>,
    pub(super) levels: Levels<T>,
    /// Each sample's height again, then its gradient in planet space as height per radian. Unlike a
    /// normal, that is the same on a planet of any radius and on either face.
    pub(super) heights_and_gradients: Vec<[T; 4]>,
    extremes: Extremes<T>,
    /// The working memory of an edit.
    pub(super) pending: Vec<(CubePoint, T)>,
}

impl<T: Real> Terrain<T> {
    /// The most cells along an edge of the cube.
    pub const MAX_RESOLUTION: u32 = 4096;

    /// The bare sphere: height 0 everywhere. Rays and sight on it are closed forms. It has one cell
    /// a face, so start from [`Self::from_fn`] for level ground that is to be edited.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, sea) = (Planet::new(500.0_f32)?, Terrain::flat());
    /// assert_eq!(planet.cast_ray(&sea, [0.0, 600.0, 0.0], [0.0, -1.0, 0.0], 1000.0)?, 100.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flat() -> Self {
        Self::zeroed(1).expect("room for 24 samples")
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

    /// The grid at whose cells' corners the samples are.
    pub fn grid(&self) -> CubeGrid {
        self.grid
    }

    /// Every sample's height. The one at a column and row of a face, each from 0 to `resolution`,
    /// is at `(face * (resolution + 1) + row) * (resolution + 1) + column`. So a sample on an edge
    /// of the cube is there once for each face that has it.
    pub fn heights(&self) -> &[T] {
        self.levels.samples()
    }

    /// The unit vector in planet space to the sample at `index` in [`Self::heights`], or `None`
    /// past the end. Faces give the same bits for a sample that they share, so a mesh has no
    /// cracks.
    ///
    /// ```
    /// let terrain = planetoid::Terrain::<f32>::from_fn(2, |[x, _, _]| 7.0 * x)?;
    /// assert_eq!((terrain.direction(4), terrain.heights()[4]), (Some([1.0, 0.0, 0.0]), 7.0));
    /// # Ok::<(), planetoid::Error>(())
    /// ```
    pub fn direction(&self, index: usize) -> Option<[T; 3]> {
        let side = self.side();
        let index = (index < self.heights().len()).then_some(index as u32)?;
        let coords = FaceCoords {
            face: index / side / side,
            column: index % side,
            row: index / side % side,
        };
        Some(self.direction_to(CubePoint::corner(self.grid, coords)).map(T::from_f64))
    }

    /// The least height anywhere.
    pub fn lowest(&self) -> T {
        self.extremes.get()[0]
    }

    /// The greatest height anywhere.
    pub fn highest(&self) -> T {
        self.extremes.get()[1]
    }

    /// Checks that all of the ground stays short of a planet's centre.
    #[inline]
    pub(super) fn check_fits(&self, sphere: &Sphere<T>) -> Result<(), Error> {
        self.extremes.get().into_iter().try_for_each(|height| check_fits("terrain", sphere, height))
    }

    fn zeroed(resolution: u32) -> Result<Self, Error> {
        let grid = terrain_grid(resolution)?;
        let levels = Levels::new(grid)?;
        let mut heights_and_gradients = Vec::new();
        make_room(&mut heights_and_gradients, levels.samples().len())?;
        Ok(Self {
            grid,
            tangents: grid.tangents()?,
            extremes: Extremes::new(heights_and_gradients.len())?,
            levels,
            heights_and_gradients,
            pending: Vec::new(),
        })
    }

    /// The samples along the side of a face.
    #[inline]
    pub(super) fn side(&self) -> u32 {
        self.grid.resolution() + 1
    }

    fn index(&self, FaceCoords { face, column, row }: FaceCoords) -> usize {
        ((face * self.side() + row) * self.side() + column) as usize
    }

    fn faces(&self) -> [Region; 6] {
        from_fn(|face| Region { face: face as u32, columns: 0..self.side(), rows: 0..self.side() })
    }

    pub(super) fn direction_to(&self, corner: CubePoint) -> [f64; 3] {
        corner.direction(&self.tangents)
    }

    pub(super) fn height_at(&self, corner: CubePoint) -> T {
        self.heights()[self.index(corner.on_first_face())]
    }

    /// Sets a sample on every face that has it. Follow with [`Self::refresh`].
    pub(super) fn set_height(&mut self, corner: CubePoint, height: T) {
        for coords in corner.on_each_face() {
            let index = self.index(coords);
            self.levels.samples_mut()[index] = height;
        }
    }

    /// Derives everything again from the heights in a region, which must also hold each sample of
    /// its face that is next to a changed one, on any face.
    pub(super) fn refresh(&mut self, region: &Region) {
        for coords in region.all_coords() {
            let index = self.index(coords);
            let [x, y, z] = self.gradient(CubePoint::corner(self.grid, coords)).map(T::from_f64);
            self.heights_and_gradients[index] = [self.heights()[index], x, y, z];
        }
        for row in region.rows.clone() {
            let start =
                self.index(FaceCoords { face: region.face, column: region.columns.start, row });
            self.extremes.update(self.levels.samples(), start..start + region.columns.len());
        }
        self.levels.refit(region);
    }

    /// The level vector that accounts for the rise along two chords past `corner`.
    fn gradient(&self, corner: CubePoint) -> [f64; 3] {
        let difference = |[from, to]: [CubePoint; 2]| {
            let (start, end) = (self.direction_to(from), self.direction_to(to));
            let chord = [end[0] - start[0], end[1] - start[1], end[2] - start[2]];
            (chord, self.height_at(to).into() - self.height_at(from).into())
        };
        let [first, second] = corner.stencil();
        let (first, first_rise) = difference(first);
        let (second, second_rise) = difference(second);
        // Cramer's rule, with the third equation that the gradient has no part along `outward`.
        let outward = self.direction_to(corner);
        let [by_first, by_second] = [cross(second, outward), cross(outward, first)];
        let inverse = 1.0 / (0..3).map(|axis| first[axis] * by_first[axis]).sum::<f64>();
        from_fn(|axis| (by_first[axis] * first_rise + by_second[axis] * second_rise) * inverse)
    }

    fn refreshed(mut self) -> Self {
        self.faces().iter().for_each(|face| self.refresh(face));
        self
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn terrain_grid(resolution: u32) -> Result<CubeGrid, Error> {
    let valid = (1..=Terrain::<f32>::MAX_RESOLUTION).contains(&resolution);
    Error::unless(valid, "resolution", "from 1 to 4096", resolution)?;
    CubeGrid::new(resolution)
}

/// Checks a height, which `place` says where to find.
#[inline]
pub(super) fn check_height<T: Real>(
    argument: &'static str,
    height: T,
    whereabouts: fmt::Arguments<'_>,
) -> Result<(), Error> {
    let requirement =
        if height.into().is_finite() { "of a size that can be squared" } else { "finite" };
    let valid = (height * height).into().is_finite();
    Error::unless(valid, argument, requirement, format_args!("{height:?} {whereabouts}"))
}

/// Checks that a height stays short of a planet's centre.
#[inline]
pub(super) fn check_fits<T: Real>(
    argument: &'static str,
    sphere: &Sphere<T>,
    height: T,
) -> Result<(), Error> {
    let radius = sphere.radius;
    if -height * sphere.face < radius {
        return Ok(());
    }
    Err(Error::InvalidArgument {
        argument,
        requirement: "short of the planet's centre",
        value: format!("at height {height:?} where the radius is {radius:?}"),
    })
}

compiled! {
    pub(super) fn sampled<T>(
        resolution: u32,
        height: &mut dyn FnMut([f64; 3]) -> T,
    ) -> Result<Terrain<T>, Error> {
        let mut terrain = Terrain::zeroed(resolution)?;
        for coords in terrain.faces().iter().flat_map(Region::all_coords) {
            let corner = CubePoint::corner(terrain.grid, coords);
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
    fn copied<T>(resolution: u32, heights: &[T]) -> Result<Terrain<T>, Error> {
        let expected = 6 * (terrain_grid(resolution)?.resolution() as usize + 1).pow(2);
        if heights.len() != expected {
            return Err(Error::LengthMismatch {
                argument: "heights",
                len: heights.len(),
                other: "resolution",
                expected,
            });
        }
        let mut terrain = Terrain::zeroed(resolution)?;
        terrain.levels.samples_mut().copy_from_slice(heights);
        for (index, coords) in terrain.faces().iter().flat_map(Region::all_coords).enumerate() {
            let height = heights[index];
            check_height("heights", height, format_args!("at index {index}"))?;
            let first = terrain.index(CubePoint::corner(terrain.grid, coords).on_first_face());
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

impl<T: Clone> Terrain<T> {
    fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            grid: self.grid,
            tangents: copy_of(&self.tangents)?,
            levels: self.levels.try_clone()?,
            heights_and_gradients: copy_of(&self.heights_and_gradients)?,
            extremes: self.extremes.try_clone()?,
            pending: Vec::new(),
        })
    }
}

/// Panics if memory runs out.
impl<T: Clone> Clone for Terrain<T> {
    fn clone(&self) -> Self {
        or_panic(self.try_clone())
    }
}

impl<T: Real> Default for Terrain<T> {
    /// [`Terrain::flat`].
    fn default() -> Self {
        Self::flat()
    }
}

impl<T: Real> PartialEq for Terrain<T> {
    fn eq(&self, other: &Self) -> bool {
        self.heights() == other.heights()
    }
}

impl<T: Real> fmt::Debug for Terrain<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Terrain")
            .field("resolution", &self.grid.resolution())
            .field("lowest", &self.lowest())
            .field("highest", &self.highest())
            .finish_non_exhaustive()
    }
}
