//! Maps.

use super::Planet;
use super::limits::{Limits, check_limits};
use crate::buffers::Source;
use crate::driver::{Context, single};
use crate::kernels::maps::{FromMap, FromMinimap, MinimapBasis, ToMap, ToMinimap};
use crate::real::compiled;
use crate::{Error, Input, Output, Real};

const MAP_Y: Limits = Limits {
    column: 1,
    low: 0.0,
    high: 1.0,
    error: |row, y| Error::InvalidArgument {
        argument: "marks",
        requirement: "on the map, with y from 0 to 1",
        value: format!("at y = {y} in row {row}"),
    },
};

/// # Maps
///
/// On both maps x runs to the right and y up the page, as seen by someone on the inhabited face,
/// so neither is mirrored on the inside.
impl<T: Real> Planet<T> {
    /// Where each point is on an equirectangular map: x from 0 at longitude -180 to 1 at 180, and y
    /// from 0 at the south pole to 1 at the north pole.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut marks = Vec2s::default();
    /// planet.to_map(planet.east_pole(), &mut marks)?;
    /// assert_eq!(marks.get(0), Some([0.75, 0.5]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("equirectangular", "plate_carree", "uv"))]
    pub fn to_map(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 2]>,
    ) -> Result<(), Error> {
        ToMap::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::to_map`] for one point.
    pub fn to_map_one(&self, point: impl Into<[T; 3]>) -> [T; 2] {
        ToMap::one(&self.context, point.into())
    }

    /// The inverse of [`Self::to_map`]: the point at each mark on the map, at the given height. An
    /// x outside 0 to 1 wraps round.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut points = Vec3s::default();
    /// planet.from_map([0.75, 0.5], 0.0, &mut points)?;
    /// assert_eq!(points.get(0), Some(planet.east_pole()));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a finite y is below 0 or above 1.
    pub fn from_map(
        &self,
        marks: impl Input<[T; 2]>,
        heights: impl Input<T>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        check_limits(&self.context, marks.source(), MAP_Y)?;
        FromMap::batch(&self.context, marks.source(), heights.source(), out.sink())
    }

    /// [`Self::from_map`] for one mark.
    pub fn from_map_one(&self, mark: impl Into<[T; 2]>, height: T) -> Result<[T; 3], Error> {
        let mark = mark.into();
        MAP_Y.check(0, mark[1].into())?;
        Ok(FromMap::one(&self.context, mark, [height]))
    }

    /// Where each point is on an azimuthal equidistant map with `player` at the origin and
    /// `heading` up the page. A mark's distance from the origin is the point's distance from the
    /// player. If the heading is zero or vertical, north is up the page.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (player, heading) = ([0.0, 0.0, 100.0], [1.0, 0.0, 0.0]);
    /// let mut marks = Vec2s::default();
    /// planet.to_minimap(planet.north_pole(), player, heading, &mut marks)?;
    /// assert_eq!(marks.get(0).unwrap().map(f32::round), [-157.0, 0.0]); // facing east, north is on the left
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("azimuthal_equidistant", "radar"))]
    pub fn to_minimap(
        &self,
        points: impl Input<[T; 3]>,
        player: impl Into<[T; 3]>,
        heading: impl Into<[T; 3]>,
        out: &mut impl Output<[T; 2]>,
    ) -> Result<(), Error> {
        let [outward, facing] =
            minimap_basis(&self.context, player.into(), heading.into()).map(Source::value);
        ToMinimap::batch(&self.context, points.source(), outward, facing, out.sink())
    }

    /// [`Self::to_minimap`] for one point.
    pub fn to_minimap_one(
        &self,
        point: impl Into<[T; 3]>,
        player: impl Into<[T; 3]>,
        heading: impl Into<[T; 3]>,
    ) -> [T; 2] {
        let [outward, facing] = minimap_basis(&self.context, player.into(), heading.into());
        ToMinimap::one(&self.context, point.into(), outward, facing)
    }

    /// The inverse of [`Self::to_minimap`]: the point at each mark on the minimap, at the given
    /// height.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (player, heading) = ([0.0, 0.0, 100.0], [1.0, 0.0, 0.0]);
    /// let mut points = Vec3s::default();
    /// planet.from_minimap([0.0, 157.08], 0.0, player, heading, &mut points)?;
    /// assert_eq!(points.get(0).unwrap().map(f32::round), planet.east_pole());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn from_minimap(
        &self,
        marks: impl Input<[T; 2]>,
        heights: impl Input<T>,
        player: impl Into<[T; 3]>,
        heading: impl Into<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        let [outward, facing] =
            minimap_basis(&self.context, player.into(), heading.into()).map(Source::value);
        FromMinimap::batch(
            &self.context,
            marks.source(),
            heights.source(),
            outward,
            facing,
            out.sink(),
        )
    }

    /// [`Self::from_minimap`] for one mark.
    pub fn from_minimap_one(
        &self,
        mark: impl Into<[T; 2]>,
        height: T,
        player: impl Into<[T; 3]>,
        heading: impl Into<[T; 3]>,
    ) -> [T; 3] {
        let [outward, facing] = minimap_basis(&self.context, player.into(), heading.into());
        FromMinimap::one(&self.context, mark.into(), [height], outward, facing)
    }
}

compiled! {
    /// Runs [`MinimapBasis`] for one player. A batch call does this once, and broadcasts the
    /// result.
    fn minimap_basis<T>(context: &Context<T>, player: [T; 3], heading: [T; 3]) -> [[T; 3]; 2] {
        let [x, y, z, facing @ ..] = single::one::<T, MinimapBasis, 6, 6>(context, &[&player, &heading], &[]);
        [[x, y, z], facing]
    }
}
