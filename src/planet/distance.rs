//! Great-circle distances.

use super::Planet;
use crate::buffers::{Points, Sink, Source, UpAxes, common_len, make_room};
use crate::driver::matrix::{self, Side};
use crate::driver::{Context, transforms};
use crate::kernels::distance::{Distance, Outward};
use crate::real::compiled;
use crate::{Error, Input, Output, Real, Transforms};

/// A block of a distance matrix, from [`Planet::distance_tiles`].
#[derive(Clone, Debug)]
pub struct Tile<'a, T> {
    /// Its rows in the whole matrix.
    pub rows: std::ops::Range<usize>,
    /// Its columns in the whole matrix.
    pub columns: std::ops::Range<usize>,
    /// Its distances, row-major.
    pub distances: &'a [T],
}

impl<'a, T> Tile<'a, T> {
    /// Each row's number in the whole matrix, with its distances to [`Self::columns`].
    pub fn iter(&self) -> impl Iterator<Item = (usize, &'a [T])> + use<'a, T> {
        self.rows.clone().zip(self.distances.chunks(self.columns.len().max(1)))
    }
}

/// # Distances
///
/// A distance is the arc at the planet's radius, whatever the two heights. A point is exactly 0
/// from itself, and swapping two points changes no bit. All forms of matrix agree bit for bit with
/// each other and with neighbour queries; [`Self::distances`] may differ from them in the last bits.
impl<T: Real> Planet<T> {
    /// The distance from each row of `from` to the same row of `to`.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 100.0, 0.0], [120.0, 0.0, 0.0]]);
    /// let mut out = Vec::new();
    /// planet.distances(&birds, planet.north_pole(), &mut out)?;
    /// assert_eq!(out, [0.0, 50.0 * std::f32::consts::PI]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias(
        "haversine",
        "great_circle",
        "great circle",
        "geodesic",
        "arc_length",
        "angle_between"
    ))]
    pub fn distances(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        Distance::batch(&self.context, from.source(), to.source(), out.sink())
    }

    /// [`Self::distances`] for one pair.
    #[doc(alias("distances_one", "distance_one"))]
    pub fn distance(&self, from: impl Into<[T; 3]>, to: impl Into<[T; 3]>) -> T {
        Distance::one(&self.context, from.into(), to.into())[0]
    }

    /// The distance from every row of `from` to every row of `to`, at `i * to.len() + j`.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 100.0, 0.0], [100.0, 0.0, 0.0]]);
    /// let nests = Vec3s::from_iter([[0.0, 0.0, 100.0], [0.0, -100.0, 0.0], [100.0, 0.0, 0.0]]);
    /// let mut out = Vec::new();
    /// planet.distance_matrix(&birds, &nests, &mut out)?;
    /// assert_eq!(out.iter().map(|d| d.round()).collect::<Vec<_>>(), [157.0, 314.0, 157.0, 157.0, 157.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("cdist", "all_pairs"))]
    pub fn distance_matrix(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        let (from, to) = (Points::new("from", from.source())?, Points::new("to", to.source())?);
        full(&self.context, Side::Points(from), Side::Points(to), out.sink())
    }

    /// The distance of each pair once, in the order of SciPy's `pdist`: 0 to 1, 0 to 2 and so on,
    /// then 1 to 2. Among `n` points, the pair `i < j` is at `i * (2 * n - i - 3) / 2 + j - 1`.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 100.0, 0.0], [100.0, 0.0, 0.0], [0.0, -100.0, 0.0]]);
    /// let mut out = Vec::new();
    /// planet.pairwise_distances(&birds, &mut out)?;
    /// assert_eq!(out.iter().map(|d| d.round()).collect::<Vec<_>>(), [157.0, 314.0, 157.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("pdist", "condensed"))]
    pub fn pairwise_distances(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        triangle(&self.context, points.source(), out.sink())
    }

    /// Computes [`Self::distance_matrix`] one tile at a time and passes each tile to `visit`. Use
    /// it for sets whose matrix does not fit in memory.
    ///
    /// `visit` runs on the caller's thread, and gets the tiles from left to right and then from top
    /// to bottom. Each is computed in `scratch`, which grows to at most four million values.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let birds = Vec3s::from_iter([[0.0, 100.0, 0.0], [100.0, 0.0, 0.0], [0.0, -100.0, 0.0]]);
    /// let mut farthest = [0.0_f32; 3];
    /// planet.distance_tiles(&birds, &birds, &mut Vec::new(), |tile| {
    ///     for (bird, distances) in tile.iter() {
    ///         farthest[bird] = distances.iter().copied().fold(farthest[bird], f32::max);
    ///     }
    /// })?;
    /// assert_eq!(farthest.map(f32::round), [314.0, 157.0, 314.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "chunked")]
    pub fn distance_tiles(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        scratch: &mut Vec<T>,
        mut visit: impl FnMut(Tile<'_, T>),
    ) -> Result<(), Error> {
        tiles(&self.context, from.source(), to.source(), scratch, &mut visit)
    }

    /// The distance between objects that stand upright, from their transforms alone: the angle
    /// between their up axes, times the radius. Up is Y, or Z under Z-up [`Axes`](crate::Axes).
    /// Translation, positive scale and the planet's centre have no effect. An up axis of zero
    /// length counts as pointing at latitude 0, longitude 0, as a point at the centre does.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// use glam::Mat4;
    ///
    /// let objects = [Mat4::IDENTITY, Mat4::from_rotation_x(0.5)].map(|m| m.to_cols_array());
    /// let mut out = Vec::new();
    /// planet.transform_distances(Transforms::column_major(&objects), Transforms::column_major(&objects[..1]), &mut out)?;
    /// assert!(out[0] == 0.0 && (out[1] - 50.0).abs() < 1e-4);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn transform_distances(
        &self,
        from: Transforms<'_, T>,
        to: Transforms<'_, T>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        between_axes(&self.at_origin(), self.up_axes(from), self.up_axes(to), out.sink())
    }

    /// [`Self::transform_distances`] for one pair of column-major matrices. For a row-major one,
    /// pass its transpose.
    pub fn transform_distance(&self, from: [T; 16], to: [T; 16]) -> T {
        let up = |matrix: [T; 16]| std::array::from_fn(|row| matrix[4 * self.up_axis() + row]);
        Distance::one(&self.at_origin(), up(from), up(to))[0]
    }

    /// [`Self::transform_distances`] from every row of `from` to every row of `to`, row-major.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let objects = [glam::Mat4::IDENTITY, glam::Mat4::from_rotation_x(0.5)].map(|m| m.to_cols_array());
    /// let (objects, mut out) = (Transforms::column_major(&objects), Vec::new());
    /// planet.transform_distance_matrix(objects, objects, &mut out)?;
    /// assert_eq!(out.iter().map(|d| d.round()).collect::<Vec<_>>(), [0.0, 50.0, 50.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn transform_distance_matrix(
        &self,
        from: Transforms<'_, T>,
        to: Transforms<'_, T>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        let (from, to) = (Side::UpAxes(self.up_axes(from)), Side::UpAxes(self.up_axes(to)));
        full(&self.at_origin(), from, to, out.sink())
    }

    fn up_axis(&self) -> usize {
        if self.axes.is_y_up() { 1 } else { 2 }
    }

    fn up_axes<'a>(&self, transforms: Transforms<'a, T>) -> UpAxes<'a, T> {
        transforms.axis(self.up_axis())
    }

    fn at_origin(&self) -> Context<T> {
        let mut context = self.context;
        context.sphere.center = [T::default(); 3];
        context
    }
}

compiled! {
    fn between_axes<T>(context: &Context<T>, from: UpAxes<'_, T>, to: UpAxes<'_, T>, out: Sink<'_, T>) -> Result<(), Error> {
        let mut known = None;
        let mut out = out;
        common_len(&mut known, "from", Some(from.len()).filter(|&len| len != 1))?;
        common_len(&mut known, "to", Some(to.len()).filter(|&len| len != 1))?;
        let out = out.single(known.unwrap_or(("from", 1)), "out")?;
        transforms::between_axes::<T, Distance>(context, from, to, out);
        Ok(())
    }
}

/// Converts a number of pairs to `usize`. A number that does not fit is reported as out of memory.
fn pair_count<T>(count: u128) -> Result<usize, Error> {
    usize::try_from(count).map_err(|_| Error::out_of_memory::<T>(count))
}

compiled! {
    fn full<T>(context: &Context<T>, from: Side<'_, T>, to: Side<'_, T>, out: Sink<'_, T>) -> Result<(), Error> {
        let mut out = out;
        let len = pair_count::<T>(from.len() as u128 * to.len() as u128)?;
        matrix::full::<T, Outward>(context, from, to, out.single(("from x to", len), "out")?);
        Ok(())
    }
}

compiled! {
    fn triangle<T>(context: &Context<T>, points: Source<'_, T>, out: Sink<'_, T>) -> Result<(), Error> {
        let points = Points::new("points", points)?;
        let mut out = out;
        let len = pair_count::<T>(points.len as u128 * points.len.saturating_sub(1) as u128 / 2)?;
        matrix::triangle::<T, Outward>(context, Side::Points(points), out.single(("the pairs of points", len), "out")?);
        Ok(())
    }
}

compiled! {
    fn tiles<T>(
        context: &Context<T>,
        from: Source<'_, T>,
        to: Source<'_, T>,
        scratch: &mut Vec<T>,
        visit: &mut dyn FnMut(Tile<'_, T>),
    ) -> Result<(), Error> {
        // A tile of this size is worth sharing between threads, and still fits in the last-level
        // cache.
        const SIDE: usize = 2048;
        let (from, to) = (Points::new("from", from)?, Points::new("to", to)?);
        make_room(scratch, from.len.min(SIDE) * to.len.min(SIDE))?;
        for row in (0..from.len).step_by(SIDE) {
            for column in (0..to.len).step_by(SIDE) {
                let (a, b) = (from.part(row, SIDE), to.part(column, SIDE));
                let distances = &mut scratch[..a.len * b.len];
                matrix::full::<T, Outward>(context, Side::Points(a), Side::Points(b), distances);
                visit(Tile { rows: row..row + a.len, columns: column..column + b.len, distances });
            }
        }
        Ok(())
    }
}
