//! Frames, heights and coordinates.

use super::Planet;
use super::limits::{Limits, check_limits};
use crate::buffers::Parts;
use crate::kernels::geography::{
    FrameAndCoordinate, Height, LocalFrame, ToCoordinate, ToPosition, Up,
};
use crate::{Coordinate, Error, Frame, Input, Output, Real};

/// # Frames and coordinates
///
/// On the polar axis the longitude is 0, and the frame is the limit of those along longitude 0. The
/// centre counts as lying in the direction of latitude 0, longitude 0.
impl<T: Real> Planet<T> {
    /// Up, north and east at each point.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut frames = Frames::default();
    /// planet.frames([0.0, 0.0, 100.0], &mut frames)?;
    /// let expected = Frame { up: [0.0, 0.0, 1.0], north: [0.0, 1.0, 0.0], east: [1.0, 0.0, 0.0] };
    /// assert_eq!(frames.get(0), Some(expected));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("ENU", "NED", "tangent_frame", "local_tangent_plane", "basis"))]
    pub fn frames(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<Frame<T>>,
    ) -> Result<(), Error> {
        LocalFrame::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::frames`] for one point.
    pub fn frame(&self, point: impl Into<[T; 3]>) -> Frame<T> {
        let parts = LocalFrame::one(&self.context, point.into());
        Frame::from_parts(|column| parts[column])
    }

    /// Only the up vectors of [`Self::frames`], at a fraction of the cost.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut ups = Vec3s::default();
    /// planet.inverted().ups([64.0, 0.0, 0.0], &mut ups)?;
    /// assert_eq!(ups.get(0), Some([-1.0, 0.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("surface_normal", "zenith"))]
    pub fn ups(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        Up::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::ups`] for one point.
    pub fn up(&self, point: impl Into<[T; 3]>) -> [T; 3] {
        Up::one(&self.context, point.into())
    }

    /// Only the heights of [`Self::coordinates`], at a fraction of the cost.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut heights = Vec::new();
    /// planet.heights(&Vec3s::from_iter([[0.0, 110.0, 0.0], [95.0, 0.0, 0.0]]), &mut heights)?;
    /// assert_eq!(heights, [10.0, -5.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("altitude", "elevation"))]
    pub fn heights(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut (impl Output<T> + ?Sized),
    ) -> Result<(), Error> {
        Height::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::heights`] for one point.
    pub fn height(&self, point: impl Into<[T; 3]>) -> T {
        Height::one(&self.context, point.into())[0]
    }

    /// The latitude, longitude and height of each point.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut coordinates = Coordinates::default();
    /// planet.coordinates([110.0, 0.0, 0.0], &mut coordinates)?;
    /// assert_eq!(coordinates.get(0), Some(Coordinate { latitude_deg: 0.0, longitude_deg: 90.0, height: 10.0 }));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("lat_lon", "latitude", "longitude", "to_spherical"))]
    pub fn coordinates(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<Coordinate<T>>,
    ) -> Result<(), Error> {
        ToCoordinate::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::coordinates`] for one point.
    pub fn coordinate(&self, point: impl Into<[T; 3]>) -> Coordinate<T> {
        let parts = ToCoordinate::one(&self.context, point.into());
        Coordinate::from_parts(|column| parts[column])
    }

    /// [`Self::frames`] and [`Self::coordinates`] in one pass, which is quicker than two.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (mut frames, mut coordinates) = (Frames::default(), Coordinates::default());
    /// planet.frames_and_coordinates([0.0, 128.0, 0.0], &mut frames, &mut coordinates)?;
    /// assert_eq!((frames.get(0).unwrap().up, coordinates.latitude_deg()[0]), ([0.0, 1.0, 0.0], 90.0));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn frames_and_coordinates(
        &self,
        points: impl Input<[T; 3]>,
        frames: &mut impl Output<Frame<T>>,
        coordinates: &mut impl Output<Coordinate<T>>,
    ) -> Result<(), Error> {
        FrameAndCoordinate::batch(&self.context, points.source(), frames.sink(), coordinates.sink())
    }

    /// [`Self::frames_and_coordinates`] for one point.
    #[doc(alias = "frames_and_coordinates_one")]
    pub fn frame_and_coordinate(&self, point: impl Into<[T; 3]>) -> (Frame<T>, Coordinate<T>) {
        let parts = FrameAndCoordinate::one(&self.context, point.into());
        (
            Frame::from_parts(|column| parts[column]),
            Coordinate::from_parts(|column| parts[9 + column]),
        )
    }

    /// The point at each coordinate. Longitudes wrap, and a height past the centre stops there.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut points = Vec3s::default();
    /// planet.positions(Columns([&[90.0, 0.0], &[0.0, 450.0], &[0.0, 10.0]]), &mut points)?;
    /// assert_eq!(points.to_rows(), [[0.0, 100.0, 0.0], [110.0, 0.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::LatitudeOutOfRange`] for a finite latitude beyond ±90.
    #[doc(alias("from_lat_lon", "to_cartesian", "from_spherical"))]
    pub fn positions(
        &self,
        coordinates: impl Input<Coordinate<T>>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        check_limits(&self.context, coordinates.source(), LATITUDES)?;
        ToPosition::batch(&self.context, coordinates.source(), out.sink())
    }

    /// [`Self::positions`] for one coordinate.
    pub fn position(&self, coordinate: Coordinate<T>) -> Result<[T; 3], Error> {
        let Coordinate { latitude_deg, longitude_deg, height } = coordinate;
        LATITUDES.check(0, latitude_deg.into())?;
        Ok(ToPosition::one(&self.context, [latitude_deg, longitude_deg, height]))
    }

    /// The point of the surface at latitude 90.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// assert_eq!(planet.north_pole(), [0.0, 100.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn north_pole(&self) -> [T; 3] {
        ToPosition::one(&self.context, [90.0, 0.0, 0.0].map(T::from))
    }

    /// The point of the surface at latitude 0, longitude 90.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// assert_eq!(planet.east_pole(), [100.0, 0.0, 0.0]);
    /// assert_eq!(planet.inverted().east_pole(), [-100.0, 0.0, 0.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn east_pole(&self) -> [T; 3] {
        ToPosition::one(&self.context, [0.0, 90.0, 0.0].map(T::from))
    }
}

const LATITUDES: Limits = Limits {
    column: 0,
    low: -90.0,
    high: 90.0,
    error: |row, latitude_deg| Error::LatitudeOutOfRange { row, latitude_deg },
};
