//! Bearings and routes.

use super::Planet;
use crate::buffers::{Points, Source};
use crate::driver::{Context, reduce};
use crate::kernels::navigation::{Bearing, Destination, Direction, Interpolate, MeanTerms};
use crate::kernels::tracks::{AlongTrack, CrossTrack, NearestOnSegment};
use crate::real::Bits;
use crate::real::compiled;
use crate::{Error, Input, Output, Real};

/// # Navigation
///
/// Paths are great circles, the shorter way round. Between identical or antipodal points, the path
/// leaves on bearing 0.
impl<T: Real> Planet<T> {
    /// The initial bearing of each path from `from` to `to`, in degrees clockwise from north, in
    /// [0, 360).
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut out = Vec::new();
    /// planet.bearings([0.0, 0.0, 100.0], &Vec3s::from_iter([planet.north_pole(), planet.east_pole()]), &mut out)?;
    /// assert_eq!(out, [0.0, 90.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("azimuth", "heading", "course", "compass"))]
    pub fn bearings(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        Bearing::batch(&self.context, from.source(), to.source(), out.sink())
    }

    /// [`Self::bearings`] for one pair.
    pub fn bearing(&self, from: impl Into<[T; 3]>, to: impl Into<[T; 3]>) -> T {
        Bearing::one(&self.context, from.into(), to.into())[0]
    }

    /// The unit tangent along which each path leaves `from`. It is zero where `to` is the same
    /// place.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut out = Vec3s::default();
    /// planet.directions([0.0, 0.0, 128.0], [0.0, 128.0, 0.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([0.0, 1.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("tangent", "direction_to"))]
    pub fn directions(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        Direction::batch(&self.context, from.source(), to.source(), out.sink())
    }

    /// [`Self::directions`] for one pair.
    pub fn direction(&self, from: impl Into<[T; 3]>, to: impl Into<[T; 3]>) -> [T; 3] {
        Direction::one(&self.context, from.into(), to.into())
    }

    /// Where each point arrives after leaving on a bearing and covering a distance. Its height is
    /// kept, and the distance is measured at the surface.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut out = Vec3s::default();
    /// planet.destinations([0.0, 0.0, 110.0], 90.0, 50.0 * std::f32::consts::PI, &mut out)?;
    /// assert_eq!(out.get(0).unwrap().map(f32::round), [110.0, 0.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("dead_reckoning", "direct_geodesic"))]
    pub fn destinations(
        &self,
        from: impl Input<[T; 3]>,
        bearings_deg: impl Input<T>,
        distances: impl Input<T>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        Destination::batch(
            &self.context,
            from.source(),
            bearings_deg.source(),
            distances.source(),
            out.sink(),
        )
    }

    /// [`Self::destinations`] for one point.
    pub fn destination(&self, from: impl Into<[T; 3]>, bearing_deg: T, distance: T) -> [T; 3] {
        Destination::one(&self.context, from.into(), [bearing_deg], [distance])
    }

    /// The point a fraction of the way along each path. The direction is interpolated at constant
    /// angular speed, and the height linearly. Fractions 0 and 1 give the ends exactly, and
    /// fractions outside that range extrapolate. A path to or from the centre is straight.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut out = Vec3s::default();
    /// planet.interpolate([0.0, 0.0, 100.0], [0.0, 130.0, 0.0], 1.0 / 3.0, &mut out)?;
    /// let place = planet.coordinate(out.get(0).unwrap());
    /// assert_eq!((place.latitude_deg.round(), place.height.round()), (30.0, 10.0));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("slerp", "lerp", "midpoint", "intermediate_point", "waypoint"))]
    pub fn interpolate(
        &self,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
        fractions: impl Input<T>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        Interpolate::batch(
            &self.context,
            from.source(),
            to.source(),
            fractions.source(),
            out.sink(),
        )
    }

    /// [`Self::interpolate`] for one pair.
    pub fn interpolate_one(
        &self,
        from: impl Into<[T; 3]>,
        to: impl Into<[T; 3]>,
        fraction: T,
    ) -> [T; 3] {
        Interpolate::one(&self.context, from.into(), to.into(), [fraction])
    }

    /// How far each point is from the whole great circle through a start and an end: positive to
    /// the right of someone who travels it.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (start, end) = ([0.0, 0.0, 100.0], planet.north_pole());
    /// let mut out = Vec::new();
    /// planet.cross_track_distances(planet.destination(start, 90.0, 7.0), start, end, &mut out)?;
    /// assert!((out[0] - 7.0).abs() < 1e-3);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("xte", "distance_to_line"))]
    pub fn cross_track_distances(
        &self,
        points: impl Input<[T; 3]>,
        starts: impl Input<[T; 3]>,
        ends: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        CrossTrack::batch(
            &self.context,
            points.source(),
            starts.source(),
            ends.source(),
            out.sink(),
        )
    }

    /// [`Self::cross_track_distances`] for one point.
    pub fn cross_track_distance(
        &self,
        point: impl Into<[T; 3]>,
        start: impl Into<[T; 3]>,
        end: impl Into<[T; 3]>,
    ) -> T {
        CrossTrack::one(&self.context, point.into(), start.into(), end.into())[0]
    }

    /// How far along the great circle through a start and an end each point's closest approach is.
    /// The distance is negative behind the start, and is at most half the circumference either way.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (start, end) = ([0.0, 0.0, 100.0], planet.north_pole());
    /// let mut out = Vec::new();
    /// planet.along_track_distances(planet.destination(start, 180.0, 7.0), start, end, &mut out)?;
    /// assert!((out[0] + 7.0).abs() < 1e-3);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn along_track_distances(
        &self,
        points: impl Input<[T; 3]>,
        starts: impl Input<[T; 3]>,
        ends: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        AlongTrack::batch(
            &self.context,
            points.source(),
            starts.source(),
            ends.source(),
            out.sink(),
        )
    }

    /// [`Self::along_track_distances`] for one point.
    pub fn along_track_distance(
        &self,
        point: impl Into<[T; 3]>,
        start: impl Into<[T; 3]>,
        end: impl Into<[T; 3]>,
    ) -> T {
        AlongTrack::one(&self.context, point.into(), start.into(), end.into())[0]
    }

    /// The point of each segment that is nearest to each point, by distance along the surface.
    ///
    /// A segment is the path of [`Self::interpolate`] from a start to an end, heights included.
    /// Where an end is the nearest, it is returned exactly. A segment with no length along the
    /// surface gives its start.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (start, end) = ([0.0, 0.0, 100.0], planet.east_pole());
    /// let ships = Vec3s::from_iter([[30.0, 20.0, 40.0], [-10.0, 0.0, -90.0]]);
    /// let mut nearest = Vec3s::default();
    /// planet.nearest_on_segments(&ships, start, end, &mut nearest)?;
    /// assert_eq!(nearest.get(0).unwrap().map(f32::round), [60.0, 0.0, 80.0]);
    /// assert_eq!(nearest.get(1), Some(end));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("closest_point_on_segment", "closest_point_on_arc"))]
    pub fn nearest_on_segments(
        &self,
        points: impl Input<[T; 3]>,
        starts: impl Input<[T; 3]>,
        ends: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        NearestOnSegment::batch(
            &self.context,
            points.source(),
            starts.source(),
            ends.source(),
            out.sink(),
        )
    }

    /// [`Self::nearest_on_segments`] for one point.
    #[doc(alias = "nearest_on_segments_one")]
    pub fn nearest_on_segment(
        &self,
        point: impl Into<[T; 3]>,
        start: impl Into<[T; 3]>,
        end: impl Into<[T; 3]>,
    ) -> [T; 3] {
        NearestOnSegment::one(&self.context, point.into(), start.into(), end.into())
    }

    /// The point in the mean direction of `points`, at their mean height. Rows that are not finite
    /// are left out. `None` if no rows remain, or if their directions cancel.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let flock = Vec3s::from_iter([[1.0, 0.0, -100.0], [-1.0, 0.0, -100.0]]);
    /// assert_eq!(planet.mean_position(&flock)?.unwrap().map(f32::round), [0.0, 0.0, -100.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("centroid", "average", "spherical_mean"))]
    pub fn mean_position(&self, points: impl Input<[T; 3]>) -> Result<Option<[T; 3]>, Error> {
        mean(&self.context, points.source())
    }
}

compiled! {
    fn mean<T>(context: &Context<T>, points: Source<'_, T>) -> Result<Option<[T; 3]>, Error> {
        let [x, y, z, radii, count] = reduce::totals::<T, MeanTerms, 5>(context, Points::new("points", points)?);
        let norm = (x * x + y * y + z * z).sqrt();
        let sphere = &context.sphere;
        let scale = Into::<f64>::into(sphere.radius) * radii / count / norm;
        let part = |axis: usize| T::from_f64(Into::<f64>::into(sphere.center[axis]) + [x, y, z][axis] * scale);
        Ok((norm > 2.0 * T::ULP * count).then(|| std::array::from_fn(part)))
    }
}
