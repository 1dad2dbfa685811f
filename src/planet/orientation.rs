//! Rotations for models.

use super::Planet;
use crate::kernels::orientation::{Attitude, Orientation, OrientationOn};
use crate::{Error, Input, Output, Real};

/// # Orientation
///
/// These give unit quaternions x, y, z, w. A model's own up and forward are those of the planet's
/// [`Axes`](crate::Axes). A heading within 0.001 rad of vertical counts as vertical, so that a
/// falling body does not twitch.
impl<T: Real> Planet<T> {
    /// Stands a model upright at each point, facing along the level part of its heading. A heading
    /// that is zero or vertical faces north.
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

    /// Stands a model on a slope: its up is the normal, of any length, and it faces along the part
    /// of its heading that lies in the slope. Where there is no such part, it faces as it would
    /// on level ground with that up: north.
    ///
    /// ```
    /// # use planetoid::*;
    /// use glam::{Quat, Vec3};
    ///
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut rotations = Quats::default();
    /// planet.orientations_on([0.0, 0.8, 0.6], Vec3::NEG_Z, &mut rotations)?;
    /// let uphill = Quat::from_array(rotations.get(0).unwrap()) * Vec3::NEG_Z;
    /// assert!(uphill.distance(Vec3::new(0.0, 0.6, -0.8)) < 1e-6);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn orientations_on(
        &self,
        normals: impl Input<[T; 3]>,
        headings: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        OrientationOn::batch(&self.context, normals.source(), headings.source(), out.sink())
    }

    /// [`Self::orientations_on`] for one entity.
    pub fn orientation_on(&self, normal: impl Into<[T; 3]>, heading: impl Into<[T; 3]>) -> [T; 4] {
        OrientationOn::one(&self.context, normal.into(), heading.into())
    }

    /// Points a flier's nose along each forward, of any length, with its wings level, and then
    /// banks it. A positive bank lowers the right wing. A forward that is zero flies level and
    /// north; one that is vertical has pitched up or down from there.
    ///
    /// With no bank a flier is never upside down, so in a loop it flips over as its nose passes the
    /// vertical. An aerobatic plane should keep a rotation of its own.
    ///
    /// ```
    /// # use planetoid::*;
    /// use glam::{Quat, Vec3};
    ///
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut rotations = Quats::default();
    /// planet.attitudes(planet.north_pole(), [0.0, 3.0, -4.0], 90.0, &mut rotations)?;
    /// let rotation = Quat::from_array(rotations.get(0).unwrap());
    /// assert!((rotation * Vec3::NEG_Z).distance(Vec3::new(0.0, 0.6, -0.8)) < 1e-6);
    /// assert!((rotation * Vec3::Y).distance(Vec3::X) < 1e-6); // its back is to the right
    /// # Ok::<(), Error>(())
    /// ```
    pub fn attitudes(
        &self,
        points: impl Input<[T; 3]>,
        forwards: impl Input<[T; 3]>,
        banks_deg: impl Input<T>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        Attitude::batch(
            &self.context,
            points.source(),
            forwards.source(),
            banks_deg.source(),
            out.sink(),
        )
    }

    /// [`Self::attitudes`] for one entity.
    pub fn attitude(
        &self,
        point: impl Into<[T; 3]>,
        forward: impl Into<[T; 3]>,
        bank_deg: T,
    ) -> [T; 4] {
        Attitude::one(&self.context, point.into(), forward.into(), [bank_deg])
    }
}
