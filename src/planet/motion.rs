//! Movement.

use super::Planet;
use crate::kernels::gravity::{FallConstant, FallInverseSquare, FallRamp};
use crate::kernels::motion::{Advance, Carry, Flatten, MoveToward, TurnAboutUp};
use crate::{Error, Gravity, Input, Output, Real};

/// # Movement
///
/// These change their `&mut` arguments in place. The forms for one entity return the new value.
impl<T: Real> Planet<T> {
    /// Moves each entity for a time `dt` at a constant speed and pitch, as suits something that
    /// steers itself. The horizontal part of its velocity moves it along a great circle, measured
    /// at its own height, and the vertical part moves it up or down. The velocity is parallel
    /// transported, so level flight stays level and nothing spins at a pole. Within a tenth of the
    /// radius from the centre, flight is straight.
    ///
    /// One long step ends in the same place as many short ones. For projectiles, use
    /// [`Self::free_fall`].
    ///
    /// Keeping the pitch bends a climb or a dive toward the centre, so a plane that is aimed across
    /// a hollow planet spirals inward. To fly straight, add the velocity with [`Self::add_scaled`].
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
    #[doc(alias("fly", "exponential_map"))]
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

    /// Moves each body ballistically under `gravity` for a time `dt`, as suits something that is
    /// thrown, jumps or orbits. With no gravity it flies in a straight line.
    ///
    /// This is one step of the leapfrog method, which is second order and symplectic. So an orbit
    /// is stable as long as `dt` is a small part of its period. The ground does not stop a body:
    /// [`Self::land`] does that. A body that passes through the centre stays finite.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut moons = Vec3s::from_iter([[0.0, 0.0, 200.0]]);
    /// let mut velocities = Vec3s::from_iter([[20.0, 0.0, 0.0]]);
    /// for _ in 0..6000 {
    ///     planet.free_fall(&mut moons, &mut velocities, Gravity::InverseSquare(8.0), 1.0 / 60.0)?;
    /// }
    /// assert!((planet.height(moons.get(0).unwrap()) - 100.0).abs() < 0.01);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a number in `gravity` is not finite, or a ramp's heights do not rise.
    #[doc(alias("ballistic", "projectile", "orbit", "leapfrog", "verlet"))]
    pub fn free_fall(
        &self,
        positions: &mut impl Output<[T; 3]>,
        velocities: &mut impl Output<[T; 3]>,
        gravity: Gravity<T>,
        dt: impl Input<T>,
    ) -> Result<(), Error> {
        gravity.check()?;
        let context = &self.context;
        let dt = dt.source();
        let (positions, velocities) = (positions.sink(), velocities.sink());
        match gravity {
            Gravity::Constant(strength) => {
                FallConstant::batch(context, dt, strength.source(), positions, velocities)
            }
            Gravity::InverseSquare(strength) => {
                FallInverseSquare::batch(context, dt, strength.source(), positions, velocities)
            }
            Gravity::Ramp { heights, strengths } => {
                let [heights, strengths] = [&heights, &strengths].map(Input::<[T; 2]>::source);
                FallRamp::batch(context, dt, heights, strengths, positions, velocities)
            }
        }
    }

    /// [`Self::free_fall`] for one body: its new position and velocity.
    #[inline]
    pub fn free_fall_one(
        &self,
        position: impl Into<[T; 3]>,
        velocity: impl Into<[T; 3]>,
        gravity: Gravity<T>,
        dt: T,
    ) -> Result<([T; 3], [T; 3]), Error> {
        gravity.check()?;
        let context = &self.context;
        let (position, velocity) = (position.into(), velocity.into());
        let [x, y, z, velocity @ ..] = match gravity {
            Gravity::Constant(strength) => {
                FallConstant::one(context, position, velocity, [dt], [strength])
            }
            Gravity::InverseSquare(strength) => {
                FallInverseSquare::one(context, position, velocity, [dt], [strength])
            }
            Gravity::Ramp { heights, strengths } => {
                FallRamp::one(context, position, velocity, [dt], heights, strengths)
            }
        };
        Ok(([x, y, z], velocity))
    }

    /// Moves each point a distance of `steps` toward its target, on the path of
    /// [`Self::interpolate`], and stops exactly at the target. A step is measured at the point's
    /// own height, together with any change of height. A negative step moves away from the target.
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
    #[doc(alias("move_towards", "seek"))]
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

    /// Parallel transport: moves each vector from one point to another along the great circle,
    /// without turning it. It keeps its length, and its angles to up and to the path.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut headings = Vec3s::from_iter([[0.0, 1.0, 0.0]]);
    /// planet.carry(&mut headings, [0.0, 0.0, 100.0], planet.north_pole())?;
    /// assert_eq!(headings.get(0).unwrap().map(f32::round), [0.0, 0.0, -1.0]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("parallel_transport", "parallel transport"))]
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
    #[doc(alias("yaw", "rotate_about_up"))]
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

    /// Projects each vector onto the tangent plane at its point, which removes its component along
    /// up.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut velocities = Vec3s::from_iter([[1.0, 2.0, 3.0]]);
    /// planet.flatten(&mut velocities, [0.0, 128.0, 0.0])?;
    /// assert_eq!(velocities.get(0), Some([1.0, 0.0, 3.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("project_on_plane", "reject_from", "tangent_plane"))]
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
}
