//! Gravity and height.

use super::{Planet, check_ordered, finite};
use crate::buffers::{Sink, Source, common_len, make_room};
use crate::driver::{Context, flagged, single};
use crate::kernels::gravity::{ClampHeight, Constant, InverseSquare, Land, Ramp, SetHeight};
use crate::real::compiled;
use crate::{Error, Input, Output, Real};

/// How the strength of gravity depends on height. Each law reads the same on both faces.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Gravity<T> {
    /// This strength at every height.
    Constant(T),
    /// This strength at the surface. Above the surface, it is divided by `(1 + height / radius)²`.
    /// Below, it falls linearly to zero at a depth of one radius, as inside a uniform ball.
    InverseSquare(T),
    /// The strength is interpolated linearly between two heights, and is constant beyond each of
    /// them.
    Ramp {
        /// The lower height, then the higher.
        heights: [T; 2],
        /// The strength at each.
        strengths: [T; 2],
    },
}

impl<T: Real> Gravity<T> {
    #[inline]
    pub(super) fn check(self) -> Result<(), Error> {
        match self {
            Self::Constant(strength) | Self::InverseSquare(strength) => {
                Error::unless(strength.into().is_finite(), "gravity", "finite", self)
            }
            Self::Ramp { heights: [low, high], strengths } => {
                finite("strengths", strengths)?;
                Error::unless(
                    low < high && (high - low).into().is_finite(),
                    "heights",
                    "finite and rising",
                    [low, high],
                )
            }
        }
    }
}

/// # Gravity and height
impl<T: Real> Planet<T> {
    /// The acceleration due to gravity at each point, opposite to its up. It is finite everywhere,
    /// and zero at the centre.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut pull = Vec3s::default();
    /// planet.gravities([0.0, 200.0, 0.0], Gravity::InverseSquare(8.0), &mut pull)?;
    /// assert!((pull.y()[0] + 2.0).abs() < 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If a number in `gravity` is not finite, or a ramp's heights do not rise.
    #[doc(alias = "acceleration")]
    pub fn gravities(
        &self,
        points: impl Input<[T; 3]>,
        gravity: Gravity<T>,
        out: &mut impl Output<[T; 3]>,
    ) -> Result<(), Error> {
        gravity.check()?;
        let context = &self.context;
        let points = points.source();
        let out = out.sink();
        match gravity {
            Gravity::Constant(strength) => Constant::batch(context, points, strength.source(), out),
            Gravity::InverseSquare(strength) => {
                InverseSquare::batch(context, points, strength.source(), out)
            }
            Gravity::Ramp { heights, strengths } => Ramp::batch(
                context,
                points,
                Input::<[T; 2]>::source(&heights),
                Input::<[T; 2]>::source(&strengths),
                out,
            ),
        }
    }

    /// [`Self::gravities`] for one point.
    #[inline]
    pub fn gravity(&self, point: impl Into<[T; 3]>, gravity: Gravity<T>) -> Result<[T; 3], Error> {
        gravity.check()?;
        Ok(match gravity {
            Gravity::Constant(strength) => Constant::one(&self.context, point.into(), [strength]),
            Gravity::InverseSquare(strength) => {
                InverseSquare::one(&self.context, point.into(), [strength])
            }
            Gravity::Ramp { heights, strengths } => {
                Ramp::one(&self.context, point.into(), heights, strengths)
            }
        })
    }

    /// Moves each point straight up or down to a height. Height 0 is the closest point of the
    /// surface, and a height past the centre stops there.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut walkers = Vec3s::from_iter([[0.0, 128.0, 0.0], [64.0, 0.0, 0.0]]);
    /// let terrain = vec![2.0, -1.0];
    /// planet.set_heights(&mut walkers, &terrain)?;
    /// assert_eq!(walkers.to_rows(), [[0.0, 102.0, 0.0], [99.0, 0.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("at_heights", "project_to_surface", "snap_to_surface"))]
    pub fn set_heights(
        &self,
        points: &mut impl Output<[T; 3]>,
        heights: impl Input<T>,
    ) -> Result<(), Error> {
        SetHeight::batch(&self.context, heights.source(), points.sink())
    }

    /// [`Self::set_heights`] for one point.
    #[doc(alias("set_height", "set_height_one", "set_heights_one", "with_height"))]
    pub fn at_height(&self, point: impl Into<[T; 3]>, height: T) -> [T; 3] {
        SetHeight::one(&self.context, point.into(), [height])
    }

    /// Moves each point that is below `floor` or above `ceiling` to that height, and leaves the
    /// others exactly as they are. An infinite limit is no limit. Where terrain lifts a row's floor
    /// above its ceiling, the floor wins.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut birds = Vec3s::from_iter([[0.0, 128.0, 0.0], [64.0, 0.0, 0.0], [0.0, 0.0, 105.0]]);
    /// planet.clamp_heights(&mut birds, 1.0, 20.0)?;
    /// assert_eq!(birds.to_rows(), [[0.0, 120.0, 0.0], [101.0, 0.0, 0.0], [0.0, 0.0, 105.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If both limits are single values and `floor` is the higher.
    pub fn clamp_heights(
        &self,
        points: &mut impl Output<[T; 3]>,
        floor: impl Input<T>,
        ceiling: impl Input<T>,
    ) -> Result<(), Error> {
        check_ordered("floor", "no higher than `ceiling`", floor.source(), ceiling.source())?;
        ClampHeight::batch(&self.context, floor.source(), ceiling.source(), points.sink())
    }

    /// [`Self::clamp_heights`] for one point. If `floor` is above `ceiling`, the floor wins, and
    /// there is no error.
    #[doc(alias("clamp_heights_one", "clamp_height_one"))]
    pub fn clamp_height(&self, point: impl Into<[T; 3]>, floor: T, ceiling: T) -> [T; 3] {
        ClampHeight::one(&self.context, point.into(), [floor], [ceiling])
    }

    /// Puts each body that is at or below its floor on it, and takes away the downward part of its
    /// velocity. `grounded` says which those are. The others are left exactly as they are. Call it
    /// after [`Self::free_fall`].
    ///
    /// A body keeps its angular momentum about the centre, so a walker on level ground keeps its
    /// speed at any tick rate. One whose floor is the centre itself keeps its horizontal speed
    /// instead.
    ///
    /// A floor is a height, and negative infinity is no floor. A body that is not rising also
    /// counts as on its floor if rounding could have put it above: by up to five epsilons of its
    /// distance from the centre, plus one of each of the centre's coordinates. That is 0.3 mm on a
    /// 500 m planet at the origin in `f32`. A row that is NaN is not grounded.
    ///
    /// ```
    /// # use planetoid::*;
    /// let (planet, mut grounded) = (Planet::new(100.0_f32)?, Vec::new());
    /// let mut bodies = Vec3s::from_iter([[0.0, 64.0, 0.0], [0.0, 130.0, 0.0]]);
    /// let mut velocities = Vec3s::from_iter([[4.0, -9.0, 0.0]; 2]);
    /// planet.land(&mut bodies, &mut velocities, 28.0, &mut grounded)?;
    /// assert_eq!(grounded, [true, false]);
    /// assert_eq!(bodies.y(), [128.0, 130.0]);
    /// assert_eq!(velocities.to_rows(), [[2.0, 0.0, 0.0], [4.0, -9.0, 0.0]]);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("grounded", "ground_collision"))]
    pub fn land(
        &self,
        positions: &mut impl Output<[T; 3]>,
        velocities: &mut impl Output<[T; 3]>,
        floors: impl Input<T>,
        grounded: &mut Vec<bool>,
    ) -> Result<(), Error> {
        land(&self.context, positions.sink(), velocities.sink(), floors.source(), grounded)
    }

    /// [`Self::land`] for one body: its new position and velocity, and whether it is grounded.
    pub fn land_one(
        &self,
        position: impl Into<[T; 3]>,
        velocity: impl Into<[T; 3]>,
        floor: T,
    ) -> ([T; 3], [T; 3], bool) {
        let [x, y, z, velocity @ .., grounded] =
            land_one(&self.context, position.into(), velocity.into(), floor);
        ([x, y, z], velocity, grounded > T::default())
    }
}

compiled! {
    fn land<T>(
        context: &Context<T>,
        positions: Sink<'_, T>,
        velocities: Sink<'_, T>,
        floors: Source<'_, T>,
        grounded: &mut Vec<bool>,
    ) -> Result<(), Error> {
        let (mut positions, mut velocities, floors) = (positions, velocities, floors.column(0));
        let mut known = None;
        positions.check_len(&mut known, "positions", 3)?;
        velocities.check_len(&mut known, "velocities", 3)?;
        common_len(&mut known, "floors", floors.len())?;
        let (_, len) = known.expect("the length of the positions");
        make_room(grounded, len)?;

        let mut columns: [&mut [T]; 6] = Default::default();
        positions.lend(len, &mut columns[..3]);
        velocities.lend(len, &mut columns[3..]);
        flagged::run::<T, Land, 1, 6, 7>(context, [floors], columns, grounded);
        Ok(())
    }
}

compiled! {
    fn land_one<T>(context: &Context<T>, position: [T; 3], velocity: [T; 3], floor: T) -> [T; 7] {
        single::one::<T, Land, 1, 7>(context, &[&[floor]], &[&position, &velocity, &[0.0]])
    }
}
