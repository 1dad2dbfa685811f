//! `Planet`'s calls for the ground under points, and for rays and sight over it.

use super::{lookup, rays};
use crate::planet::limits::{Limits, check_limits, lengths};
use crate::{Error, Input, Neighbors, Output, Planet, Real, Terrain};

const RANGES: Limits = lengths!("ranges");

/// # Ground, rays and sight
///
/// Each call returns `Err` for a terrain that reaches this planet's centre. All that is below the
/// ground is solid: on an inverted planet, that is all of space beyond it.
impl<T: Real> Planet<T> {
    /// The height of the ground under or over each point, and its unit normal in world space.
    /// Normals are blended between the samples' own, as for shading, so they never jump.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let terrain = Terrain::from_fn(32, |[x, _, _]| 5.0 + 20.0 * x)?;
    /// let mut walkers = Vec3s::from_iter([planet.north_pole()]);
    /// let (mut heights, mut normals, mut rotations) = (Vec::new(), Vec3s::new(), Quats::new());
    ///
    /// planet.ground(&terrain, &walkers, &mut heights, &mut normals)?;
    /// planet.set_heights(&mut walkers, &heights)?;
    /// planet.orientations_on(&normals, [0.0, 0.0, 1.0], &mut rotations)?;
    /// assert!(heights == [5.0] && normals.x()[0] < -0.18); // it leans downhill
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("terrain_normals", "ground_normals", "slope"))]
    pub fn ground(
        &self,
        terrain: &Terrain<T>,
        points: impl Input<[T; 3]>,
        heights: &mut (impl Output<T> + ?Sized),
        normals: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        lookup::ground(&self.context, terrain, points.source(), heights.sink(), normals.sink())
    }

    /// [`Self::ground`] for one point: the height and the normal.
    pub fn ground_one(
        &self,
        terrain: &Terrain<T>,
        point: impl Into<[T; 3]>,
    ) -> Result<(T, [T; 3]), Error> {
        lookup::ground_one(&self.context, terrain, point.into())
    }

    /// The heights of [`Self::ground`] alone: the same bits, in less time.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let terrain = Terrain::from_fn(32, |[_, y, _]| 8.0 * y)?;
    /// let (mut planes, mut floors) = (Vec3s::from_iter([[0.0, 101.0, 0.0]]), Vec::new());
    /// planet.ground_heights(&terrain, &planes, &mut floors)?;
    /// planet.clamp_heights(&mut planes, &floors, f32::INFINITY)?;
    /// assert_eq!(planes.y()[0].round(), 108.0);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("terrain_heights", "elevations", "sample_heightmap"))]
    pub fn ground_heights(
        &self,
        terrain: &Terrain<T>,
        points: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        lookup::heights(&self.context, terrain, points.source(), out.sink())
    }

    /// [`Self::ground_heights`] for one point.
    #[doc(alias("ground_heights_one"))]
    pub fn ground_height(
        &self,
        terrain: &Terrain<T>,
        point: impl Into<[T; 3]>,
    ) -> Result<T, Error> {
        lookup::height(&self.context, terrain, point.into())
    }

    /// How far each straight ray goes before it enters the ground, or infinity if that is beyond
    /// its range or never. Distances and ranges are true lengths, whatever a direction's length is.
    /// A range may be infinite.
    ///
    /// A hit is within [`Self::ray_tolerance`] of the ground. A ray never passes deeper than that
    /// under the ground before its hit, and nor does a ray that misses.
    ///
    /// | A ray | Gives |
    /// | --- | --- |
    /// | From under the ground | 0 |
    /// | From on the ground, into it | 0, to within the tolerance |
    /// | From on the ground, along it or away | The next ground that it meets, if any |
    /// | With a direction of zero | 0 from under the ground, and otherwise infinity |
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let terrain = Terrain::from_fn(32, |[_, y, _]| 8.0 * y)?;
    /// let directions = Vec3s::from_iter([[0.0, -2.0, 0.0], [1.0, 0.0, 0.0]]);
    /// let mut distances = Vec::new();
    /// planet.cast_rays(&terrain, [0.0, 150.0, 0.0], &directions, 1000.0, &mut distances)?;
    /// assert_eq!([distances[0].round(), distances[1]], [42.0, f32::INFINITY]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a finite range is negative.
    #[doc(alias("raycast", "ray cast", "ray march", "intersect", "pick"))]
    pub fn cast_rays(
        &self,
        terrain: &Terrain<T>,
        origins: impl Input<[T; 3]>,
        directions: impl Input<[T; 3]>,
        ranges: impl Input<T>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        check_limits(&self.context, ranges.source(), RANGES)?;
        let [origins, directions] = [origins.source(), directions.source()];
        rays::cast(&self.context, terrain, origins, directions, ranges.source(), out.sink())
    }

    /// [`Self::cast_rays`] for one ray.
    #[doc(alias("cast_rays_one", "raycast"))]
    pub fn cast_ray(
        &self,
        terrain: &Terrain<T>,
        origin: impl Into<[T; 3]>,
        direction: impl Into<[T; 3]>,
        range: T,
    ) -> Result<T, Error> {
        RANGES.check(0, range.into())?;
        rays::cast_one(&self.context, terrain, origin.into(), direction.into(), range)
    }

    /// Whether the straight line between each pair of points stays out of the ground, to within
    /// [`Self::ray_tolerance`]. On [`Terrain::flat`] that is the horizon test.
    ///
    /// Sight is mutual. Points that stand exactly on the ground see each other if nothing rises
    /// between them; the bulge of a ball does, so give eyes a height. A point that is under the
    /// ground, or not finite, sees nothing.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, sea, mut seen) = (Planet::new(100.0_f32)?, Terrain::flat(), Vec::new());
    /// let ships = Vec3s::from_iter([[0.0, 100.0, 0.0], [100.0, 0.0, 0.0]]);
    /// planet.visible(&sea, [0.0, 300.0, 0.0], &ships, &mut seen)?;
    /// assert_eq!(seen, [true, false]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("line of sight", "line_of_sight", "occlusion", "horizon culling", "linecast"))]
    pub fn visible(
        &self,
        terrain: &Terrain<T>,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        out: &mut Vec<bool>,
    ) -> Result<(), Error> {
        rays::visible(&self.context, terrain, from.source(), to.source(), out)
    }

    /// [`Self::visible`] for one pair.
    pub fn visible_one(
        &self,
        terrain: &Terrain<T>,
        from: impl Into<[T; 3]>,
        to: impl Into<[T; 3]>,
    ) -> Result<bool, Error> {
        rays::visible_one(&self.context, terrain, from.into(), to.into())
    }

    /// For each asker in `found`, the first row in its list that it can [see](Self::visible), or
    /// [`NO_ROW`](crate::NO_ROW). No line after that one is tried. Lists are closest first only with
    /// [`Search::nearest`](crate::Search::nearest).
    ///
    /// `eyes` has a row for each asker, and `targets` one for each row of the index that was searched.
    /// They are the ends of the lines of sight, and need not be the points of the search. For one
    /// entity, search from one point and pass one eye.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, sea) = (Planet::new(100.0_f32)?, Terrain::flat());
    /// let (diver, ship, lookout) = ([3.0, 98.0, 0.0], [9.0, 101.0, 0.0], [0.0, 102.0, 0.0]);
    /// let (foes, mut found) = (Vec3s::from_iter([diver, ship]), Neighbors::default());
    /// NeighborIndex::in_space(&planet, &foes)?.nearest(lookout, 4, &mut found)?;
    /// let mut rows = Vec::new();
    /// planet.first_visible(&sea, lookout, &foes, &found, &mut rows)?;
    /// assert_eq!((found.indices(0), rows), (&[0, 1][..], vec![1]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("first_visible_one", "target selection", "nearest_visible"))]
    pub fn first_visible(
        &self,
        terrain: &Terrain<T>,
        eyes: impl Input<[T; 3]>,
        targets: impl Input<[T; 3]>,
        found: &Neighbors<T>,
        rows: &mut Vec<u32>,
    ) -> Result<(), Error> {
        rays::first_visible(&self.context, terrain, eyes.source(), targets.source(), found, rows)
    }

    /// The greatest error in height that rays and sight make over level ground: 16 times `T`'s
    /// epsilon times the planet's size. That size is the radius, including any ground outside it,
    /// plus the largest coordinate of the centre.
    ///
    /// The tolerance is capped at a quarter of that radius. A planet far enough from the origin to
    /// reach the cap spans only a few representable values of `T`, and nothing is promised for it.
    ///
    /// On a slope, multiply it by 1 plus the rise over the run of the steepest side of the cell
    /// or an adjacent one. For a ray that starts far away, add the origin's distance to the size.
    ///
    /// ```
    /// # use planetoid::*;
    /// let tolerance = Planet::new(1000.0_f32)?.ray_tolerance(&Terrain::flat());
    /// assert!(0.0019 < tolerance && tolerance < 0.002);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn ray_tolerance(&self, terrain: &Terrain<T>) -> T {
        T::from_f64(rays::tolerance(&self.context.sphere, terrain))
    }
}
