//! `Planet`'s calls for the cells of a grid and for random points.

use super::scatter::Scatter;
use super::{centers, locate};
use crate::planet::limits::{Limits, check_limits, lengths};
use crate::{CubeGrid, Error, Input, Output, Planet, Real};

const RADII: Limits = lengths!("radii");

/// The limits of one column of the `random` argument.
const fn random_numbers(column: usize) -> Limits {
    Limits {
        column,
        low: 0.0,
        high: 1.0,
        error: |row, number| Error::InvalidArgument {
            argument: "random",
            requirement: "from 0 to 1",
            value: format!("{number} in row {row}"),
        },
    }
}

/// # Cells and scattering
impl<T: Real> Planet<T> {
    /// The cell of `grid` that each point is over or under. A point on the line between two cells
    /// is in either, and one that is not finite is in [`NO_CELL`](crate::NO_CELL).
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut cells) = (Planet::new(100.0_f32)?, Vec::new());
    /// let points = Vec3s::from_iter([[0.0, 120.0, 0.0], [0.0, 0.0, -90.0], [f32::NAN; 3]]);
    /// planet.cells(CubeGrid::new(1)?, &points, &mut cells)?;
    /// assert_eq!(cells, [2, 5, NO_CELL]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("cell_ids", "binning"))]
    pub fn cells(
        &self,
        grid: CubeGrid,
        points: impl Input<[T; 3]>,
        out: &mut Vec<u32>,
    ) -> Result<(), Error> {
        locate::cells(&self.context, grid, points.source(), out)
    }

    /// [`Self::cells`] for one point.
    #[doc(alias("cells_one"))]
    pub fn cell(&self, grid: CubeGrid, point: impl Into<[T; 3]>) -> u32 {
        locate::cell(&self.context, grid, point.into())
    }

    /// The point of the surface in the middle of every cell of `grid`, in the order of their
    /// numbers.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut centers) = (Planet::new(100.0_f32)?, Vec3s::new());
    /// planet.cell_centers(CubeGrid::new(1)?, &mut centers)?;
    /// assert_eq!((centers.len(), centers.get(2)), (6, Some(planet.north_pole())));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn cell_centers(&self, grid: CubeGrid, out: &mut impl Output<[T; 3]>) -> Result<(), Error> {
        centers::centers(&self.context, grid, None, out.sink())
    }

    /// [`Self::cell_centers`] for some cells, such as those of a path. It is NaN where there is no
    /// such cell.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut path) = (Planet::new(100.0_f32)?, Vec3s::new());
    /// planet.centers_of_cells(CubeGrid::new(1)?, &[0, 2], &mut path)?;
    /// assert_eq!(path.to_rows(), [planet.east_pole(), planet.north_pole()]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn centers_of_cells(
        &self,
        grid: CubeGrid,
        cells: &[u32],
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        centers::centers(&self.context, grid, Some(cells), out.sink())
    }

    /// [`Self::centers_of_cells`] for one cell.
    #[doc(alias("cell_centers_one", "centers_of_cells_one"))]
    pub fn cell_center(&self, grid: CubeGrid, cell: u32) -> [T; 3] {
        centers::center(&self.context, grid, cell)
    }

    /// A point for each pair of `random` numbers from 0 to 1, within a radius of a centre along the
    /// surface, and at that centre's height. Uniform numbers spread evenly by area: the first is
    /// the fraction of the disc that is nearer to the centre, and the second the bearing in turns.
    ///
    /// Any radius from half the circumference to infinity covers the whole planet.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut points) = (Planet::new(100.0_f32)?, Vec3s::new());
    /// let random = Vec2s::from_iter([[0.5, 0.1], [0.0, 0.7]]);
    /// planet.scatter(planet.north_pole(), f32::INFINITY, &random, &mut points)?;
    /// assert_eq!(points.y(), [0.0, 100.0]); // half of the planet is north of the equator
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a finite radius is negative, or a finite random number is below 0 or above 1.
    #[doc(alias("random_points", "uniform sampling", "spawn"))]
    pub fn scatter(
        &self,
        centers: impl Input<[T; 3]>,
        radii: impl Input<T>,
        random: impl Input<[T; 2]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        check_limits(&self.context, radii.source(), RADII)?;
        for column in 0..2 {
            check_limits(&self.context, random.source(), random_numbers(column))?;
        }
        Scatter::batch(&self.context, centers.source(), radii.source(), random.source(), out.sink())
    }

    /// [`Self::scatter`] for one point.
    pub fn scatter_one(
        &self,
        center: impl Into<[T; 3]>,
        radius: T,
        random: impl Into<[T; 2]>,
    ) -> Result<[T; 3], Error> {
        let random = random.into();
        RADII.check(0, radius.into())?;
        for (column, &number) in random.iter().enumerate() {
            random_numbers(column).check(0, number.into())?;
        }
        Ok(Scatter::one(&self.context, center.into(), [radius], random))
    }
}
