//! Movement and orientation.

use super::Planet;
use crate::kernels::motion::{Advance, Carry, Flatten, MoveToward, TurnAboutUp};
use crate::kernels::orientation::Orientation;
use crate::{Error, Input, Output, Real};

/// # Movement and orientation
///
/// These change their `&mut` arguments in place. The forms for one entity return the new value.
impl<T: Real> Planet<T> {
    /// Moves each entity for a time `dt`: along its great circle at the tangent part of its
    /// velocity, measured at its own height, and up or down at the rest. The velocity is carried
    /// along, so level flight stays level and nothing spins at a pole. At the centre, flight is
    /// straight.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut birds = Vec3s::from_iter([[0.0, 0.0, 100.0]]);
    /// let mut velocities = Vec3s::from_iter([[0.0, 10.0, 0.0]]);
    /// planet.advance(&mut birds, &mut velocities, 5.0 * std::f32::consts::PI)?;
    /// assert_eq!(birds.get(0).unwrap().map(f32::round), [0.0, 100.0, 0.0]);
    /// assert_eq!(velocities.get(0).unwrap().map(f32::round), [0.0, 0.0, -10.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn advance(
        &self,
        positions: &mut impl Output<[T; 3]>,
        velocities: &mut impl Output<[T; 3]>,
        dt: impl Input<T>,
    ) -> Result<(), Error> {
        Advance::batch(&self.context, dt.source(), positions.sink(), velocities.sink())
    }

    /// [`Self::advance`] for one entity: its new position and velocity.
    pub fn advance_one(
        &self,
        position: impl Into<[T; 3]>,
        velocity: impl Into<[T; 3]>,
        dt: T,
    ) -> ([T; 3], [T; 3]) {
        let [x, y, z, velocity @ ..] =
            Advance::one(&self.context, position.into(), velocity.into(), [dt]);
        ([x, y, z], velocity)
    }

    /// Moves each point by `steps` toward its target, on the path of [`Self::interpolate`], and
    /// stops exactly there. A step is measured as distance is, together with any change of height.
    /// A negative one leads away.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut walkers = Vec3s::from_iter([[0.0, 0.0, 100.0], [0.0, 100.0, 1.0]]);
    /// planet.move_toward(&mut walkers, planet.north_pole(), 5.0)?;
    /// assert!((planet.distance(walkers.get(0).unwrap(), [0.0, 0.0, 100.0]) - 5.0).abs() < 1e-3);
    /// assert_eq!(walkers.get(1), Some(planet.north_pole()));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn move_toward(
        &self,
        points: &mut impl Output<[T; 3]>,
        targets: impl Input<[T; 3]>,
        steps: impl Input<T>,
    ) -> Result<(), Error> {
        MoveToward::batch(&self.context, targets.source(), steps.source(), points.sink())
    }

    /// [`Self::move_toward`] for one point.
    pub fn move_toward_one(
        &self,
        point: impl Into<[T; 3]>,
        target: impl Into<[T; 3]>,
        step: T,
    ) -> [T; 3] {
        MoveToward::one(&self.context, point.into(), target.into(), [step])
    }

    /// Carries each vector from one point to another along the great circle, without turning it:
    /// it keeps its length and its angles to up and to the path.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut headings = Vec3s::from_iter([[0.0, 1.0, 0.0]]);
    /// planet.carry(&mut headings, [0.0, 0.0, 100.0], planet.north_pole())?;
    /// assert_eq!(headings.get(0).unwrap().map(f32::round), [0.0, 0.0, -1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn carry(
        &self,
        vectors: &mut impl Output<[T; 3]>,
        from: impl Input<[T; 3]>,
        to: impl Input<[T; 3]>,
    ) -> Result<(), Error> {
        Carry::batch(&self.context, from.source(), to.source(), vectors.sink())
    }

    /// [`Self::carry`] for one vector.
    pub fn carry_one(
        &self,
        vector: impl Into<[T; 3]>,
        from: impl Into<[T; 3]>,
        to: impl Into<[T; 3]>,
    ) -> [T; 3] {
        Carry::one(&self.context, vector.into(), from.into(), to.into())
    }

    /// Turns each vector about the up at its point. A positive angle turns right, as bearings do.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let (point, mut headings) = ([0.0, 0.0, 100.0], Vec3s::default());
    /// headings.push(planet.frame(point).north);
    /// planet.turn(&mut headings, point, 90.0)?;
    /// assert_eq!(headings.get(0), Some(planet.frame(point).east));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn turn(
        &self,
        vectors: &mut impl Output<[T; 3]>,
        points: impl Input<[T; 3]>,
        angles_deg: impl Input<T>,
    ) -> Result<(), Error> {
        TurnAboutUp::batch(&self.context, points.source(), angles_deg.source(), vectors.sink())
    }

    /// [`Self::turn`] for one vector.
    pub fn turn_one(
        &self,
        vector: impl Into<[T; 3]>,
        point: impl Into<[T; 3]>,
        angle_deg: T,
    ) -> [T; 3] {
        TurnAboutUp::one(&self.context, vector.into(), point.into(), [angle_deg])
    }

    /// Removes from each vector its part along the up at its point.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut velocities = Vec3s::from_iter([[1.0, 2.0, 3.0]]);
    /// planet.flatten(&mut velocities, [0.0, 128.0, 0.0])?;
    /// assert_eq!(velocities.get(0), Some([1.0, 0.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn flatten(
        &self,
        vectors: &mut impl Output<[T; 3]>,
        points: impl Input<[T; 3]>,
    ) -> Result<(), Error> {
        Flatten::batch(&self.context, points.source(), vectors.sink())
    }

    /// [`Self::flatten`] for one vector.
    pub fn flatten_one(&self, vector: impl Into<[T; 3]>, point: impl Into<[T; 3]>) -> [T; 3] {
        Flatten::one(&self.context, vector.into(), point.into())
    }

    /// Unit quaternions x, y, z, w that stand a model upright at each point, facing along the level
    /// part of its heading. The model's own up and forward are those of the planet's
    /// [`Axes`](crate::Axes). A heading that is zero or vertical faces north.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut rotations = Quats::default();
    /// planet.orientations(planet.north_pole(), [0.0, 0.0, -1.0], &mut rotations)?;
    /// assert_eq!(rotations.get(0), Some([0.0, 0.0, 0.0, 1.0]));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn orientations(
        &self,
        points: impl Input<[T; 3]>,
        headings: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        Orientation::batch(&self.context, points.source(), headings.source(), out.sink())
    }

    /// [`Self::orientations`] for one entity.
    pub fn orientation(&self, point: impl Into<[T; 3]>, heading: impl Into<[T; 3]>) -> [T; 4] {
        Orientation::one(&self.context, point.into(), heading.into())
    }
}
