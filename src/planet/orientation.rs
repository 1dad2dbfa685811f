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
    /// Stands a model upright at each point, facing along the horizontal part of its heading. If
    /// the heading is zero or vertical, the model faces north.
    ///
    /// ```
    /// # use planetoid::*;
    /// let planet = Planet::new(100.0_f32)?;
    /// let mut rotations = Quats::default();
    /// planet.orientations(planet.north_pole(), [0.0, 0.0, -1.0], &mut rotations)?;
    /// assert_eq!(rotations.get(0), Some([0.0, 0.0, 0.0, 1.0]));
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias("look_at", "look_rotation", "looking_to", "upright"))]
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

    /// Stands a model on a slope. Its up is the normal, which may have any length, and it faces
    /// along its heading projected onto the slope. If that projection is zero, it faces north, as
    /// it would on level ground at the place whose up is this normal.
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
    #[doc(alias = "align_to_normal")]
    pub fn orientations_on(
        &self,
        normals: impl Input<[T; 3]>,
        headings: impl Input<[T; 3]>,
        out: &mut impl Output<[T; 4]>,
    ) -> Result<(), Error> {
        OrientationOn::batch(&self.context, normals.source(), headings.source(), out.sink())
    }

    /// [`Self::orientations_on`] for one entity.
    #[doc(alias = "orientations_on_one")]
    pub fn orientation_on(&self, normal: impl Into<[T; 3]>, heading: impl Into<[T; 3]>) -> [T; 4] {
        OrientationOn::one(&self.context, normal.into(), heading.into())
    }

    /// Points a flier's nose along each forward vector, which may have any length, with its wings
    /// level, and then banks it. A positive bank lowers the right wing. If the forward vector is
    /// zero, the flier is level and faces north. If it is vertical, the flier has pitched up or
    /// down from that attitude.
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
    #[doc(alias("bank", "roll", "pitch"))]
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
