//! [`Terrain`]: the arrays that it stores, how to read them, and how they are kept up to date.

use std::array::from_fn;
use std::fmt;

use super::bounds::{MinMaxTree, Mipmap};
use super::checks::check_fits;
use super::region::Region;
use crate::buffers::{copy_of, make_room, or_panic};
use crate::grid::{CubeGrid, CubePoint, FaceCoords};
use crate::math::Sphere;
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
#[doc(alias("heightmap", "heightfield", "height map", "height field", "elevation", "DEM"))]
pub struct Terrain<T> {
    grid: CubeGrid,
    /// [`CubeGrid::tangents`], kept so that the direction to a sample needs no trigonometry.
    tangents: Vec<f64>,
    /// The heights themselves, as its finest level, and the upper bounds that rays march over.
    pub(super) mipmap: Mipmap<T>,
    /// For each sample, a copy of its height and then the x, y and z of its gradient, so that one
    /// interpolation gives both. The gradient is in planet space, and in height per radian. Unlike
    /// a normal, that is the same on a planet of any radius, inverted or not.
    pub(super) heights_and_gradients: Vec<[T; 4]>,
    min_max: MinMaxTree<T>,
    /// The new heights of an edit, held until all have been checked. It is a field so that the next
    /// edit can reuse the allocation.
    pub(super) pending_edits: Vec<(CubePoint, T)>,
}

impl<T: Real> Terrain<T> {
    /// The most cells along an edge of the cube.
    pub const MAX_RESOLUTION: u32 = 4096;

    /// The grid at whose cells' corners the samples are.
    pub fn grid(&self) -> CubeGrid {
        self.grid
    }

    /// Every sample's height. The one at a column and row of a face, each from 0 to `resolution`,
    /// is at `(face * (resolution + 1) + row) * (resolution + 1) + column`. So a sample on an edge
    /// of the cube appears once for each face that shares it.
    pub fn heights(&self) -> &[T] {
        self.mipmap.samples()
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
        self.min_max.min()
    }

    /// The greatest height anywhere.
    pub fn highest(&self) -> T {
        self.min_max.max()
    }

    /// Checks that all of the ground stays short of a planet's centre.
    #[inline]
    pub(super) fn check_fits(&self, sphere: &Sphere<T>) -> Result<(), Error> {
        check_fits("terrain", sphere, self.lowest())?;
        check_fits("terrain", sphere, self.highest())
    }

    /// A terrain whose heights are all 0.
    pub(super) fn zeroed(grid: CubeGrid) -> Result<Self, Error> {
        let mipmap = Mipmap::new(grid)?;
        let mut heights_and_gradients = Vec::new();
        make_room(&mut heights_and_gradients, mipmap.samples().len())?;
        Ok(Self {
            grid,
            tangents: grid.tangents()?,
            min_max: MinMaxTree::new(heights_and_gradients.len())?,
            mipmap,
            heights_and_gradients,
            pending_edits: Vec::new(),
        })
    }

    /// The number of samples along the side of a face.
    #[inline]
    fn side(&self) -> u32 {
        self.grid.resolution() + 1
    }

    /// Where a sample is in [`Self::heights`], and in every other array of samples.
    #[inline]
    pub(super) fn index(&self, FaceCoords { face, column, row }: FaceCoords) -> usize {
        ((face * self.side() + row) * self.side() + column) as usize
    }

    /// A region for the whole of each face.
    pub(super) fn faces(&self) -> [Region; 6] {
        from_fn(|face| Region { face: face as u32, columns: 0..self.side(), rows: 0..self.side() })
    }

    /// The unit vector to a sample, in planet space.
    #[inline]
    pub(super) fn direction_to(&self, corner: CubePoint) -> [f64; 3] {
        corner.direction(&self.tangents)
    }

    pub(super) fn height_at(&self, corner: CubePoint) -> T {
        self.heights()[self.index(corner.on_first_face())]
    }

    /// Sets a sample's height on every face that shares it. Call [`Self::refresh`] afterwards.
    #[inline]
    pub(super) fn set_height(&mut self, corner: CubePoint, height: T) {
        for coords in corner.on_each_face() {
            let index = self.index(coords);
            self.mipmap.samples_mut()[index] = height;
        }
    }

    /// Recomputes the gradients and the bounds in a region, after heights have changed.
    ///
    /// The region must hold every sample of its face that has changed or is next to one that has,
    /// even where that changed neighbour is on another face.
    pub(super) fn refresh(&mut self, region: &Region) {
        for coords in region.all_coords() {
            let index = self.index(coords);
            let [x, y, z] = self.gradient(CubePoint::corner(self.grid, coords)).map(T::from_f64);
            self.heights_and_gradients[index] = [self.heights()[index], x, y, z];
        }
        for row in region.rows.clone() {
            let start =
                self.index(FaceCoords { face: region.face, column: region.columns.start, row });
            self.min_max.update(self.mipmap.samples(), start..start + region.columns.len());
        }
        self.mipmap.refit(region);
    }

    /// The gradient at a sample, by finite differences. It is the vector, tangent to the sphere,
    /// whose dot product with each chord of the [stencil](CubePoint::stencil) is the change in
    /// height along that chord.
    fn gradient(&self, corner: CubePoint) -> [f64; 3] {
        let difference = |[from, to]: [CubePoint; 2]| {
            let (start, end) = (self.direction_to(from), self.direction_to(to));
            let chord = [end[0] - start[0], end[1] - start[1], end[2] - start[2]];
            (chord, self.height_at(to).into() - self.height_at(from).into())
        };
        let [first, second] = corner.stencil();
        let (first, first_rise) = difference(first);
        let (second, second_rise) = difference(second);
        // Solve by Cramer's rule. The third equation is that `gradient · outward` is 0.
        let outward = self.direction_to(corner);
        let [by_first, by_second] = [cross(second, outward), cross(outward, first)];
        let inverse = 1.0 / (0..3).map(|axis| first[axis] * by_first[axis]).sum::<f64>();
        from_fn(|axis| (by_first[axis] * first_rise + by_second[axis] * second_rise) * inverse)
    }

    /// [`Self::refresh`] for the whole of a new terrain.
    pub(super) fn refreshed(mut self) -> Self {
        self.faces().iter().for_each(|face| self.refresh(face));
        self
    }
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

impl<T: Clone> Terrain<T> {
    fn try_clone(&self) -> Result<Self, Error> {
        Ok(Self {
            grid: self.grid,
            tangents: copy_of(&self.tangents)?,
            mipmap: self.mipmap.try_clone()?,
            heights_and_gradients: copy_of(&self.heights_and_gradients)?,
            min_max: self.min_max.try_clone()?,
            pending_edits: Vec::new(),
        })
    }
}

/// Panics if memory runs out.
impl<T: Clone> Clone for Terrain<T> {
    fn clone(&self) -> Self {
        or_panic(self.try_clone())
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
