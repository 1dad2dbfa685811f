//! Spinning planets, and several of them.

use super::Planet;
use super::rotation::{normalize, scaled_to_f64};
use crate::buffers::{Points, Sink, Source, make_room, reserve};
use crate::driver::{reduce, single};
use crate::kernels::spaces::{
    DirectionToPlanet, DirectionToWorld, NearerSurface, PointToPlanet, PointToWorld,
    RotationToPlanet, RotationToWorld, SinCos, VelocityToPlanet, VelocityToWorld,
};
use crate::math::AngleUnit;
use crate::real::compiled;
use crate::{Error, Input, Output, Real};

/// # Planet space
///
/// Planet space has its origin at the centre, and turns and moves with the planet. It is the world
/// space of the same planet with no centre, rotation or velocities, so a game can simulate there
/// and convert only to draw. That leaves out the centrifugal and Coriolis forces of a spin, so a
/// body that must feel them has to fall in world space.
impl<T: Real> Planet<T> {
    /// The planet as it is `seconds` later, having moved and spun. The unit of time is that of its
    /// velocities.
    ///
    /// Keep the starting planet and an `f64` clock, and call this with the whole time each tick.
    /// The angle is then good to a few `f64` roundings however long the game runs. Writing
    /// `planet = planet.at(dt)?` would add up each tick's rounding, and a slow spin would stop.
    ///
    /// The centre moves in a straight line. For a planet in orbit, call [`Self::with_center`] and
    /// [`Self::with_velocity`] on the result.
    ///
    /// ```
    /// # use planetoid::*;
    /// let start = Planet::new(100.0_f32)?.with_angular_velocity([0.0, 0.1, 0.0])?;
    /// let now = start.at(5.0 * std::f64::consts::PI)?;
    /// assert_eq!(now.east_pole().map(f32::round), [0.0, 0.0, -100.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If `seconds`, or the new centre or rotation, is not finite.
    pub fn at(&self, seconds: f64) -> Result<Self, Error> {
        Error::unless(seconds.is_finite(), "seconds", "finite", seconds)?;
        let moved = self.with_center(std::array::from_fn(|axis| {
            T::from_f64(self.center()[axis].into() + self.velocity()[axis].into() * seconds)
        }))?;
        let spin = self.angular_velocity();
        if spin == [T::default(); 3] || seconds == 0.0 {
            return Ok(moved);
        }
        let axis = normalize(spin);
        let rate: f64 = spin.iter().zip(axis).map(|(&part, unit)| part.into() * unit).sum();
        let [sin, cos] = sin_cos(rate * seconds * (AngleUnit::DEGREES.per_radian / 2.0))?;
        let [a, b, c] = axis.map(|part| part * sin);
        let [x, y, z, w] = scaled_to_f64(self.rotation);
        let product = [
            cos * x + a * w + (b * z - c * y),
            cos * y + b * w + (c * x - a * z),
            cos * z + c * w + (a * y - b * x),
            cos * w - (a * x + b * y + c * z),
        ];
        moved.with_rotation(product.map(T::from_f64))
    }

    /// Points from world space to planet space.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_center([500.0, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.points_to_planet([510.0, 2.0, 3.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([-10.0, 2.0, -3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("world_to_local", "inverse_transform_point"))]
    pub fn points_to_planet(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        PointToPlanet::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::points_to_planet`] for one point.
    pub fn point_to_planet(&self, point: impl Into<[T; 3]>) -> [T; 3] {
        PointToPlanet::one(&self.context, point.into())
    }

    /// Points from planet space to world space.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_center([500.0, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.points_to_world([-10.0, 2.0, -3.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([510.0, 2.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("local_to_world", "transform_point"))]
    pub fn points_to_world(
        &self,
        points: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        PointToWorld::batch(&self.context, points.source(), out.sink())
    }

    /// [`Self::points_to_world`] for one point.
    pub fn point_to_world(&self, point: impl Into<[T; 3]>) -> [T; 3] {
        PointToWorld::one(&self.context, point.into())
    }

    /// Directions from world space to planet space. They are only turned, and keep their length.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_center([500.0, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.directions_to_planet([1.0, 2.0, 3.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([-1.0, 2.0, -3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "inverse_transform_direction")]
    pub fn directions_to_planet(
        &self,
        directions: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        DirectionToPlanet::batch(&self.context, directions.source(), out.sink())
    }

    /// [`Self::directions_to_planet`] for one direction.
    pub fn direction_to_planet(&self, direction: impl Into<[T; 3]>) -> [T; 3] {
        DirectionToPlanet::one(&self.context, direction.into())
    }

    /// Directions from planet space to world space. They are only turned, and keep their length.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_center([500.0, 0.0, 0.0])?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.directions_to_world([-1.0, 2.0, -3.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([1.0, 2.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "transform_direction")]
    pub fn directions_to_world(
        &self,
        directions: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        DirectionToWorld::batch(&self.context, directions.source(), out.sink())
    }

    /// [`Self::directions_to_world`] for one direction.
    pub fn direction_to_world(&self, direction: impl Into<[T; 3]>) -> [T; 3] {
        DirectionToWorld::one(&self.context, direction.into())
    }

    /// Rotations from world space to planet space, as quaternions x, y, z, w. They keep their length.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Quats::default();
    /// planet.rotations_to_planet([0.0, 1.0, 0.0, 0.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([0.0, 0.0, 0.0, 1.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rotations_to_planet(
        &self,
        rotations: impl Input<[T; 4]>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        RotationToPlanet::batch(&self.context, rotations.source(), out.sink())
    }

    /// [`Self::rotations_to_planet`] for one rotation.
    pub fn rotation_to_planet(&self, rotation: impl Into<[T; 4]>) -> [T; 4] {
        RotationToPlanet::one(&self.context, rotation.into())
    }

    /// Rotations from planet space to world space: what to draw a model with, given its
    /// orientation on the planet at rest.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_rotation([0.0, 1.0, 0.0, 0.0])?;
    /// let mut out = Quats::default();
    /// planet.rotations_to_world([1.0, 0.0, 0.0, 0.0], &mut out)?;
    /// assert_eq!(out.get(0), Some([0.0, 0.0, -1.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn rotations_to_world(
        &self,
        rotations: impl Input<[T; 4]>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        RotationToWorld::batch(&self.context, rotations.source(), out.sink())
    }

    /// [`Self::rotations_to_world`] for one rotation.
    pub fn rotation_to_world(&self, rotation: impl Into<[T; 4]>) -> [T; 4] {
        RotationToWorld::one(&self.context, rotation.into())
    }

    /// Velocities at points, both in world space, as velocities over the ground in planet space.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_angular_velocity([0.0, 0.5, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.velocities_to_planet([0.0, 0.0, 100.0], [0.0; 3], &mut out)?;
    /// assert_eq!(out.get(0), Some([-50.0, 0.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn velocities_to_planet(
        &self,
        points: impl Input<[T; 3]>,
        velocities: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        VelocityToPlanet::batch(&self.context, points.source(), velocities.source(), out.sink())
    }

    /// [`Self::velocities_to_planet`] for one entity.
    pub fn velocity_to_planet(
        &self,
        point: impl Into<[T; 3]>,
        velocity: impl Into<[T; 3]>,
    ) -> [T; 3] {
        VelocityToPlanet::one(&self.context, point.into(), velocity.into())
    }

    /// Velocities over the ground at points, both in planet space, as velocities in world space.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?.with_angular_velocity([0.0, 0.5, 0.0])?;
    /// let mut out = Vec3s::default();
    /// planet.velocities_to_world([0.0, 0.0, 100.0], [0.0; 3], &mut out)?;
    /// assert_eq!(out.get(0), Some([50.0, 0.0, 0.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn velocities_to_world(
        &self,
        points: impl Input<[T; 3]>,
        velocities: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        VelocityToWorld::batch(&self.context, points.source(), velocities.source(), out.sink())
    }

    /// [`Self::velocities_to_world`] for one entity.
    pub fn velocity_to_world(
        &self,
        point: impl Into<[T; 3]>,
        velocity: impl Into<[T; 3]>,
    ) -> [T; 3] {
        VelocityToWorld::one(&self.context, point.into(), velocity.into())
    }
}

/// The sine and cosine in `f64`, whatever the planet's precision.
fn sin_cos(degrees: f64) -> Result<[f64; 2], Error> {
    Ok(single::one::<f64, SinCos, 1, 2>(&Planet::new(1.0)?.context, &[&[degrees]], &[]))
}

/// What [`nearest_planets`] gives a point that is not finite.
pub const NO_PLANET: u32 = u32::MAX;

/// For each point, the index of the planet whose surface is nearest, from above or below, and its
/// height there. Of two equally near, the first wins. The first planet decides on threads.
///
/// All of space outside an inverted planet is under its ground: heights there are negative, its
/// gravity repels, and every ray hits at 0. For travellers outside it, list a twin that is not
/// inverted.
///
/// ```
/// # use planetoid::*;
/// let planets = [Planet::new(100.0_f32)?, Planet::new(10.0)?.with_center([200.0, 0.0, 0.0])?];
/// let ships = Vec3s::from_iter([[140.0, 0.0, 0.0], [150.0, 0.0, 0.0]]);
/// let (mut indices, mut heights) = (Vec::new(), Vec::new());
/// nearest_planets(&planets, &ships, &mut indices, &mut heights)?;
/// assert_eq!((indices, heights), (vec![0, 1], vec![40.0, 40.0]));
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If `planets` is empty.
pub fn nearest_planets<T: Real>(
    planets: &[Planet<T>],
    points: impl Input<[T; 3]>,
    indices: &mut Vec<u32>,
    heights: &mut (impl Output<T> + ?Sized),
) -> Result<(), Error> {
    find_nearest(planets, points.source(), indices, heights.sink())
}

/// [`nearest_planets`] for one point: the index and the height. `None` if there are no planets, or
/// the point is not finite.
pub fn nearest_planet<T: Real>(
    planets: &[Planet<T>],
    point: impl Into<[T; 3]>,
) -> Option<(usize, T)> {
    let point = point.into();
    let heights = planets.iter().map(|planet| planet.height(point)).enumerate();
    let size = |&(_, height): &(usize, T)| height.into().abs();
    heights.filter(|found| !size(found).is_nan()).min_by(|a, b| size(a).total_cmp(&size(b)))
}

compiled! {
    fn find_nearest<T>(planets: &[Planet<T>], points: Source<'_, T>, indices: &mut Vec<u32>, heights: Sink<'_, T>) -> Result<(), Error> {
        let count = planets.len();
        Error::unless((1..=NO_PLANET as usize).contains(&count), "planets", "at least one, and no more than a u32 can index", count)?;
        let points = Points::new("points", points)?;
        let mut heights = heights;
        reserve(indices, points.len)?;
        let heights = heights.single(("points", points.len), "heights")?;
        make_room(indices, points.len)?;
        reduce::best_context::<T, NearerSurface>(planets.iter().map(|planet| &planet.context), points, heights, indices);
        Ok(())
    }
}
